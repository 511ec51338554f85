"""The answers and keys that a run has been given, and how far it has got through them."""

from harness.replay.history.history import History
from harness.replay.history.position import Position
from harness.run.journal.journal import Key
from harness.systems.devices import Stroke


class TypedInput:
    """Keys are named as a browser names them."""

    def __init__(self, history: History, position: Position) -> None:
        self._history, self._machine, self._position = history, history.machine, position

    @property
    def answers(self) -> tuple[bytes, ...]:
        """All of them, read or not. An empty one is the end of input."""
        return tuple(self._machine.kernel.outside.chunks)

    @property
    def answers_read(self) -> int:
        """How many the program has read by now, in whole or in part."""
        chunk, offset = self._position.machine().kernel.state.input
        return chunk + 1 if offset else chunk

    @property
    def presses(self) -> int:
        return sum(key.stroke != Stroke.UP for key in self._keys)

    @property
    def last_key_moment(self) -> int:
        return max(self._machine.key_times, default=0)

    @property
    def last_edit_moment(self) -> int:
        return max(self._history.edits, default=0)

    def has_key(self, name: str) -> bool:
        peripherals = self._machine.peripherals
        return peripherals is not None and peripherals.encode(name) is not None

    def is_left_down(self, name: str) -> bool:
        """Whether the last that the run was told of a key is that it went down."""
        peripherals = self._machine.peripherals
        code = peripherals and peripherals.encode(name)
        strokes = (key.stroke for key in reversed(self._keys) if key.code == code)
        return next(strokes, None) == Stroke.DOWN

    @property
    def _keys(self) -> list[Key]:
        return self._machine.peripherals.keys if self._machine.peripherals else []

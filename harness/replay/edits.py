"""Edits to a run at its current moment: registers, memory and keys. Each drops the future."""

from harness.replay.cpu.memory import WRITE
from harness.replay.history.edited import EditLog, MemoryEdit, RegisterEdit
from harness.replay.history.history import History
from harness.replay.history.position import Position
from harness.replay.history.steps import Steps
from harness.replay.record import ReplayRecord
from harness.systems.devices import Stroke


class RunEditor:
    def __init__(
        self, history: History, steps: Steps, position: Position, record: ReplayRecord
    ) -> None:
        self._history, self._steps, self._machine = history, steps, history.machine
        self._position, self._record = position, record
        self.log = EditLog()
        history.on_forget.append(self.log.forget_after)

    @property
    def first(self) -> int | None:
        """The earliest moment at which a register or memory was changed."""
        return min(self._history.edits, default=None)

    def moment_of(self, what: str | range) -> int | None:
        """When, up to now, a register or any of some bytes was last set."""
        return self.log.latest(what, self._position.now)

    def set_register(self, name: str, value: int) -> None:
        """The pc can only be set to the start of a step."""
        if name == "pc" and value not in self._steps.spans:
            raise ValueError(f"no line of the program starts at {value:#x}")
        self.drop_future()
        edit = RegisterEdit(self._position.now, name, self._machine.register(name))
        self.log.registers.append(edit)
        self._machine.set_register(name, value)
        self._history.note_edit(self._position.now)

    def write(self, address: int, content: bytes) -> None:
        if self._position.machine().memory.accessible(address, len(content), WRITE) < len(content):
            raise ValueError(f"the memory at {address:#x} cannot be written")
        self.drop_future()
        edit = MemoryEdit(self._position.now, address, self._machine.read(address, len(content)))
        self.log.memory.append(edit)
        self._machine.memory.write(address, content)
        self._history.note_edit(self._position.now)

    def undo(self) -> None:
        """Take back every change of a register or memory, and go to the start."""
        if self._history.edits:
            self._history.undo_edits()
            self.log.clear()
            self._record.truncate()
        self._position.now = self._position.start

    def press(self, key: str) -> None:
        """A key goes down. It is named as a browser names it."""
        self._strike(key, Stroke.DOWN)

    def release(self, key: str) -> None:
        self._strike(key, Stroke.UP)

    def drop_future(self) -> None:
        """What was typed from here on is asked for again. Random numbers stay the same."""
        now = self._position.now = self._position.current_step
        self._history.seek(now)
        self._history.forget_after(now)
        self._record.truncate()
        if self._machine.peripherals:
            self._machine.peripherals.drop_after(now)
        if self._machine.kernel.outside.is_terminal:
            self.drop_input()

    def drop_input(self) -> None:
        """Of a run whose future has just been dropped: the input that it has not begun to read."""
        chunk, offset = self._machine.kernel.state.input
        del self._machine.kernel.outside.chunks[chunk + 1 if offset else chunk :]

    def _strike(self, name: str, stroke: Stroke) -> None:
        peripherals, position = self._machine.peripherals, self._position
        if peripherals and not position.has_ended and (key := peripherals.encode(name)):
            self.drop_future()
            peripherals.add(key, stroke, position.now)
            self._history.play_again(position.now)

"""The console of a timeline: its output and input up to the current moment, and more input."""

from harness.replay.history import changes
from harness.replay.history.emulator import Emulator
from harness.replay.history.history import History
from harness.replay.history.navigation import Navigator
from harness.replay.history.position import Position
from harness.replay.kernel.state import OUTPUT, Piece


class ReplayConsole:
    def __init__(self, history: History, position: Position, navigator: Navigator) -> None:
        self._history, self._position, self._navigator = history, position, navigator
        self._machine = history.machine

    @property
    def is_terminal(self) -> bool:
        """Whether input is typed as the run goes, rather than taken from a file."""
        return self._machine.kernel.outside.is_terminal

    @property
    def uses_keyboard(self) -> bool:
        """Whether the machine has the keyboard device, which a program may poll unnoticed."""
        return self._machine.peripherals is not None

    @property
    def expects_keys(self) -> bool:
        """Kernel code alone brings a keyboard too, but is no sign that it will be used."""
        executable = self._machine.image.executable
        return self.uses_keyboard and (executable.names_device or executable.display is not None)

    @property
    def slept(self) -> float:
        """The seconds that the program has asked to sleep by now."""
        return self._position.machine().kernel.state.slept / 1e9

    @property
    def size(self) -> int:
        return changes.console_size(self._with_prompt())

    def pieces(self, start: int = 0) -> list[Piece]:
        """What has been printed and read, from an offset. A waiting step's prompt is included."""
        return changes.console(self._with_prompt(), start)

    @property
    def buffered(self) -> bytes:
        """What has been printed, and waits in the C library. At the end of the run it is lost."""
        return b"" if self._position.has_ended else self._with_prompt().buffered_output()

    def with_buffered(self, start: int = 0) -> list[Piece]:
        """The pieces, and then what is buffered, as if it had been written."""
        size = self.size
        pieces, rest = self.pieces(start), self.buffered[max(start - size, 0) :]
        return [*pieces, Piece(OUTPUT, max(start, size), rest)] if rest else pieces

    def printer(self, offset: int) -> int:
        """The moment of the step that printed or read a byte of those."""
        start, index = self._position.start, offset - self.size
        if 0 <= index < len(self.buffered):
            flushes = self._with_prompt().kernel.state.flushes
            return self._navigator.buffering_step(flushes, index, start)
        return self._navigator.printer(offset, start)

    def feed(self, content: bytes) -> None:
        """Add input, which one read can take at most. No bytes are the end of input."""
        self._machine.kernel.outside.chunks.append(content)
        self._history.reopen()

    def _with_prompt(self) -> Emulator:
        end, position = self._history.end, self._position
        self._history.seek(end.time if end and position.is_waiting else position.now)
        return self._machine

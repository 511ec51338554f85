"""A game that a test plays a frame at a time."""

from harness.diagnostics import render
from harness.inferior.protocol import GameInferior
from harness.run.outcome import Outcome, Pause, Reason
from harness.run.script import ScriptError
from harness.testing.blame import WrongValueError
from harness.testing.results import as_text
from harness.testing.subject import ProgramUnderTest
from harness.testing.trial import RunRecord
from harness.text import encode


class RunningGame:
    """It stands still between two calls of `frames`."""

    def __init__(self, subject: ProgramUnderTest, inferior: GameInferior, timeout: float) -> None:
        self._subject, self._inferior, self._timeout = subject, inferior, timeout
        self._event: Outcome | Pause = Pause.STARTED
        self._has_new_keys = False

    @property
    def trial(self) -> RunRecord | None:
        """Not public."""
        return self._subject.trial

    @property
    def is_over(self) -> bool:
        return isinstance(self._event, Outcome)

    @property
    def output(self) -> str:
        return as_text(self._inferior.streams.stdout)

    @property
    def screen(self) -> list[list[int]]:
        """The display now, as rows of 0xRRGGBB."""
        __tracebackhide__ = True
        return self._subject.screen()

    def read(self, label: str | int, size: int) -> bytes:
        __tracebackhide__ = True
        return self._subject.read(label, size)

    def press(self, keys: str) -> None:
        """Each character is a key, which waits until the game has read the one before it."""
        self._inferior.streams.send(encode(keys))
        self._has_new_keys |= bool(keys)

    def frames(self, number: int = 1) -> None:
        """Fewer pass if the game exits, or waits in a syscall for a key."""
        __tracebackhide__ = True
        if not isinstance(number, int) or number < 0:
            raise WrongValueError(f"frames() takes a whole number, not {number!r}")
        try:
            for _ in range(number):
                if self.is_over or (self._event is Pause.WAITING and not self._has_new_keys):
                    break
                self._event, self._has_new_keys = self._inferior.advance(self._timeout), False
        except ScriptError as error:
            raise AssertionError(f"the game could not go on: {error}") from None
        self._subject.note(output=self.output)
        self._subject.keep_episode(self._event)
        if isinstance(event := self._event, Outcome) and event.reason is not Reason.EXIT:
            verb = "crashed" if event.reason is Reason.CRASH else "had to be stopped"
            raise self._subject.failure(f"the game {verb}\n{render(self._subject.explain(event))}")

"""A dialogue with a program on a terminal."""

import codecs
import re
import time
from typing import Any

from harness.diagnostics import render
from harness.run.outcome import Outcome, Pause, Reason
from harness.run.script import ScriptError
from harness.run.streams import CTRL_C, CTRL_D
from harness.testing.results import Result, as_text, excerpt
from harness.testing.subject import ProgramUnderTest
from harness.testing.trial import RunRecord
from harness.text import encode

MAX_LINE = 4095  # a terminal drops the rest


class Dialogue:
    def __init__(self, subject: ProgramUnderTest, timeout: float) -> None:
        self._subject, self._inferior, self._timeout = subject, subject.inferior, timeout
        self._typed = b""
        self._event: Outcome | Pause = Pause.PRINTED
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._text, self._decoded, self._matched = "", 0, 0
        self._echoes: list[tuple[int, str]] = []  # what was typed, and the earliest that it shows

    @property
    def transcript(self) -> str:
        """All that the terminal has shown so far, with what was typed."""
        return as_text(self._inferior.streams.stdout)

    @property
    def trial(self) -> RunRecord | None:
        """Not public."""
        return self._subject.trial

    def expect(self, expected: "str | re.Pattern[str]", timeout: float | None = None) -> Any:
        """Wait for text and give what came before it, or for a pattern and give its match."""
        __tracebackhide__ = True
        pattern = expected if isinstance(expected, re.Pattern) else re.compile(re.escape(expected))
        wanted = f"expected {expected.pattern if isinstance(expected, re.Pattern) else expected!r}"
        if (match := self._wait(pattern, timeout, wanted)) is None:
            raise self._failure(wanted)
        self._matched += match.end()
        return match if pattern is expected else match.string[: match.start()]

    def send(self, line: object = "") -> None:
        """Type a line and press Enter; or press Ctrl-C or Ctrl-D, as its control character."""
        __tracebackhide__ = True
        text = str(line)
        if isinstance(self._event, Outcome):
            raise self._failure(f"wanted to send {text!r}")
        is_control = encode(text) in (CTRL_C, CTRL_D)
        content = encode(text if is_control or text.endswith("\n") else f"{text}\n")
        if max(map(len, content.split(b"\n"))) >= MAX_LINE:
            raise ValueError(f"a terminal cuts lines at {MAX_LINE} bytes; use asm.run(stdin=...)")
        streams = self._inferior.streams
        if streams.echoes and not is_control:
            self._echoes.append((len(self.transcript), as_text(content)))
        try:
            streams.send(content)
        except BlockingIOError:
            raise AssertionError(
                "the program is not reading what is sent; expect its prompt first"
            ) from None
        self._event = Pause.PRINTED
        self._typed += b"" if is_control else content
        self._subject.note(stdin=self._typed)

    def finish(self, timeout: float | None = None) -> Result:
        """Wait for the program to exit, with any status. Its `stdout` is the transcript."""
        __tracebackhide__ = True
        wanted = "expected the program to finish"
        self._wait(None, timeout, wanted)
        event = self._event
        if not isinstance(event, Outcome) or event.reason not in (Reason.EXIT, Reason.INTERRUPT):
            raise self._failure(wanted)
        return self._subject.result(event)

    def _wait(
        self, pattern: "re.Pattern[str] | None", timeout: float | None, wanted: str
    ) -> "re.Match[str] | None":
        """Until a match, or until the program prints no more."""
        __tracebackhide__ = True
        inferior, began = self._inferior, time.monotonic()
        while not (match := pattern and self._search(pattern)) and self._event is Pause.PRINTED:
            try:
                self._event = inferior.advance(
                    timeout or self._timeout, since=began, until_output=True
                )
            except ScriptError as error:
                shown = excerpt("transcript", self.transcript)
                raise AssertionError(f"{wanted}, but {error}\n{shown}") from None
        self._subject.keep_episode(self._event)
        return match

    def _search(self, pattern: "re.Pattern[str]") -> "re.Match[str] | None":
        """What lies wholly within the echo of the test's own typing is not the program's."""
        output = self._inferior.streams.stdout
        self._text += self._decoder.decode(bytes(output[self._decoded :]))
        self._decoded, echoes, free = len(output), [], 0
        for earliest, typed in self._echoes:
            if (start := self._text.find(typed, max(earliest, free))) >= 0:
                free = start + len(typed)
                echoes.append((start - self._matched, free - self._matched))
        for match in pattern.finditer(self._text[self._matched :]):
            if not match[0] or not any(a <= match.start() and match.end() <= b for a, b in echoes):
                return match
        return None

    def _failure(self, wanted: str) -> Exception:
        event = self._event
        said = render(self._subject.explain(event)) if isinstance(event, Outcome) else ""
        state = _describe(event)
        parts = (f"{wanted}, but the program {state}", said, excerpt("transcript", self.transcript))
        return self._subject.failure("\n".join(filter(None, parts)))


def _describe(event: Outcome | Pause) -> str:
    if isinstance(event, Pause):
        return "is waiting for input"
    if event.reason is Reason.EXIT:
        return f"exited with status {event.status}"
    if event.reason is Reason.CRASH:
        return "crashed"
    if event.reason is Reason.INTERRUPT:
        return "was interrupted"
    return "is waiting for input" if event.is_waiting_for_input else "is looping"

"""Random numbers that a test dictates."""

from collections.abc import Callable, Iterable
from typing import Any

from harness.arch.target import Target
from harness.run.frame import Frame
from harness.systems.system import Draw

Answer = int | float | bytes
Answers = Iterable[Answer] | Callable[[Any], Answer]

_FIRST_INVALID_FLAGS = 6  # GRND_CONFLICT in protocol.inc


def has_invalid_flags(flags: int) -> bool:
    return flags & 0xFFFF_FFFF >= _FIRST_INVALID_FLAGS


class ScriptError(Exception):
    """The program asked for something that the script does not have."""


class Script:
    """Each request takes the next answer, or what a function gives for its exclusive bound.

    A `bytes` object is a stream instead, of which each `getrandom` takes as much as it asks for.
    """

    def __init__(self, answers: Answers) -> None:
        self._function = answers if callable(answers) else None
        self._stream = bytearray(answers) if isinstance(answers, bytes | bytearray) else None
        self._answers = iter(() if callable(answers) else answers)
        self._requests = 0
        self._given: list[Answer] = []

    def rewind(self) -> None:
        """Give the same answers again, to a run that has been started afresh."""
        self._requests = 0

    def _next(self, bound: float, size: int | None = None) -> Answer:
        self._requests += 1
        if self._requests > len(self._given):
            self._given.append(self._new(bound, size))
        return self._given[self._requests - 1]

    def _new(self, bound: float, size: int | None) -> Answer:
        if self._stream and size is not None:
            taken, self._stream[:size], self._answers = bytes(self._stream[:size]), b"", iter(())
            return taken
        answer = self._function(bound) if self._function else next(self._answers, None)
        if answer is None:
            raise ScriptError(f"request {self._requests} for a random number has no answer left")
        return answer

    def _misfit(self, answer: Answer, wanted: str) -> ScriptError:
        return ScriptError(f"random answer {self._requests} is {answer!r}, but must be {wanted}")

    def answer_draw(self, draw: Draw, frame: Frame) -> None:
        low, bound, register, is_single = draw
        answer = self._next(bound)
        if not isinstance(answer, int | type(bound)) or not low <= answer < bound:
            raise self._misfit(answer, f"a number from {low} up to, and not including, {bound}")
        if isinstance(bound, int):
            frame[register] = int(answer)
        elif is_single:
            frame.set_single(register, answer)
        else:
            frame.set_double(register, answer)

    def answer_getrandom(self, size: int, target: Target) -> bytes | int:
        """Fewer bytes than `size` make a short read; a negative number, an error."""
        answer = self._next(256 ** min(size, 64), size)
        if isinstance(answer, int) and answer < 0:
            return answer
        if isinstance(answer, int) and answer.bit_length() <= 8 * size:
            answer = answer.to_bytes(size, target.byte_order)
        if not isinstance(answer, bytes) or len(answer) > size:
            raise self._misfit(answer, f"something that fits in {size} bytes")
        return answer

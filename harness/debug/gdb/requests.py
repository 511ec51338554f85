"""The requests of our script in GDB, beyond the remote protocol. Answers are of JSON's types."""

import json

from harness.debug.gdb.screen import render
from harness.debug.gdb.views import Views
from harness.debug.goal import Move, Unit
from harness.debug.session import DebugSession
from harness.diagnostics import Refusal, refuse
from harness.run.outcome import Reason
from harness.text import decode, printable

_MOVES = {"step": Move.STEP, "next": Move.OVER, "finish": Move.OUT}


class RequestHandler:
    def __init__(self, session: DebugSession) -> None:
        self._timeline, self._session = session.timeline, session
        self._views = Views(session.timeline)

    def answer(self, line: bytes) -> bytes:
        """A line of JSON names one of the methods below, and gives its arguments."""
        question, *arguments = json.loads(line)
        try:
            answer = {"value": getattr(self, question)(*arguments)}
        except Refusal as refusal:
            answer = {"error": refusal.diagnostics[0].message}
        return json.dumps(answer).encode() + b"\n"

    def stop(self) -> dict[str, object]:
        """The user is back at the prompt, so whatever they asked for is over."""
        ending = self._timeline.ending
        screen = self._views.screen(self._session.last_stop)
        self._session.pause()
        return {
            "text": render(screen),
            "depth": len(self._timeline.calls()) + 1,
            "status": ending.status if ending and ending.reason is Reason.EXIT else None,
        }

    def aim(self, command: str, times: int, level: int, backward: bool) -> None:
        """Set where the next resumption ends. `level` is that of GDB's selected frame."""
        if (move := _MOVES[command]) is Move.OUT:
            times = level + max(times, 1)
        self._session.begin(move, backward=backward, unit=Unit.LINE, times=times)

    def origin_of_register(self, word: str) -> bool:
        """False if the word names no register."""
        register = self._views.register_named(word)
        if register:
            self._go_to_last_write(word, register)
        return register is not None

    def origin_of_memory(self, words: str, address: int, size: int) -> None:
        self._go_to_last_write(words, range(address, address + size))

    def _go_to_last_write(self, words: str, what: str | range) -> None:
        if not self._timeline.to_last_write(what):
            raise refuse("usage", f"No line so far has been found to write `{words}`.")
        self._session.begin(Move.STEP, backward=True, times=0)  # so the next resumption stays here

    def unwind(self, level: int) -> dict[str, object]:
        """What tells a frame from all others, and the registers of its caller."""
        timeline, target = self._timeline, self._timeline.target
        calls, name = timeline.calls(limit=level + 1), target.convention.stack_pointer
        if level >= len(calls):
            top = 256**target.word - target.convention.stack_alignment
            return {"id": [top, 0, level - len(calls)], "caller": {"pc": 0}}
        site, stack, moment = calls[level]
        stack = timeline.register(name) if stack is None else stack
        caller = self._views.kept_for_caller(level) | {name: stack, "pc": site + target.call_size}
        return {
            "id": [stack, site, level if moment is None else moment % 256**target.word],
            "caller": {
                target.gdb_names.get(each, each.lstrip("$")): value
                for each, value in caller.items()
            },
        }

    def frames(self) -> str:
        return printable("\n".join(self._views.stack()))

    def console(self) -> str:
        text = decode(b"".join(each.text for each in self._session.output()))
        return printable(text.removesuffix("\n"))

"""The requests of our script in GDB, beyond the remote protocol. Answers are of JSON's types."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness.debug.gdb import symbols
from harness.debug.gdb.echo import OutputEcho
from harness.debug.gdb.expressions import ExpressionTranslator, gdb_name
from harness.debug.gdb.views import Views
from harness.debug.goal import Move, Unit
from harness.debug.label_types import LabelTypes
from harness.debug.session import DebugSession
from harness.debug.why import Derivation, to_cause
from harness.diagnostics import Refusal, refuse
from harness.observe.calls.outline import Outline, as_lines
from harness.present.names import Names
from harness.replay.timeline import Timeline
from harness.run.outcome import Reason
from harness.text import count, decode, encode, printable

Rebuild = Callable[[DebugSession], Timeline | None]  # a new build's run, if the source has changed

_MOVES = {"step": Move.STEP, "next": Move.OVER, "finish": Move.OUT}
_CALL_ROWS, _CALLS_SECONDS = 40, 5.0


class RequestHandler:
    """`successor` is the run that takes this one's place, after a rebuild."""

    def __init__(
        self,
        session: DebugSession,
        echo: OutputEcho,
        rebuild: Rebuild,
        scratch: Path,
        *,
        reads_stdin: bool,
    ) -> None:
        self._timeline, self._session, self._echo = session.timeline, session, echo
        self._rebuild, self._scratch, self._reads_stdin = rebuild, scratch, reads_stdin
        self._views = Views(session.timeline)
        presenter = self._views.presenter
        self._translator = ExpressionTranslator(session.timeline, presenter)
        self._types, self._names = LabelTypes(session.timeline, presenter), presenter.names
        self._known_variables = list(self._names.variables)
        self.successor: Timeline | None = None
        self._cause: Derivation | None = None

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
        self._echo.end_line()
        self._types.learn()
        text = self._views.text(self._session.last_stop, self._session.notices)
        self._session.notices.clear()
        self._session.pause()
        return {
            "text": text,
            "types": self._new_types(),
            "depth": len(self._timeline.calls()) + 1,
            "status": ending.status if ending and ending.reason is Reason.EXIT else None,
        }

    def _new_types(self) -> str | None:
        """A file to take the place of the last, if the run has told the type of a label."""
        variables = list(self._names.variables)
        if variables == self._known_variables:
            return None
        self._known_variables = variables
        return str(symbols.types_of_variables(self._timeline.image, self._names, self._folder()))

    def _folder(self) -> Path:
        """GDB may still read the files that it was given earlier, so none is overwritten."""
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def rebuild(self) -> dict[str, str] | None:
        """The files of a new build, if the source has changed."""
        if (timeline := self._rebuild(self._session)) is None:
            return None
        image, folder = timeline.image, self._folder()
        program = symbols.with_functions_marked(image, folder)
        types = symbols.types_of_variables(image, Names(image), folder)
        self.successor = timeline
        return {"program": str(program), "types": str(types)}

    def translate(self, expression: str, level: int) -> str:
        """`level` is that of the frame whose line says what an alias means."""
        calls = self._timeline.calls(limit=level) if level else []
        return self._translator.translate(
            expression, calls[-1].site if calls else self._timeline.pc
        )

    def answer_again(self, text: str) -> None:
        """Go to the step that reads the last answer, or this step's, and take that answer back."""
        if not self._reads_stdin:
            raise refuse("usage", "This run takes its input from the file that --stdin named.")
        self._session.take_back_answer(encode(text) + b"\n" if text else None)
        self._echo.start_here()
        self._stay()

    def aim(self, command: str, times: int, level: int, backward: bool) -> None:
        """Set where the next resumption ends. `level` is that of GDB's selected frame."""
        if (move := _MOVES[command]) is Move.OUT:
            times = level + max(times, 1)
        self._session.begin(move, backward=backward, unit=Unit.LINE, times=times)

    def origin_of_register(self, word: str) -> bool:
        """False if the word names no register."""
        register = self._views.register_named(word)
        if register:
            self._go_to_origin(register)
        return register is not None

    def origin_of_memory(self, address: int, size: int) -> None:
        self._go_to_origin(range(address, address + size))

    def origin_of_source(self) -> None:
        """Go on to the first value that the last one came from."""
        if not (self._cause and self._cause.sources and self._cause.moment == self._timeline.now):
            raise refuse("usage", "`origin` takes a variable or a register, as in `origin count`.")
        self._go_to_origin(self._cause.sources[0].where)

    def _go_to_origin(self, what: str | range) -> None:
        _, sentence, sources = self._cause = to_cause(self._session, self._views.presenter, what)
        onward = f" `origin` alone goes on to `{sources[0].name}`." if sources else ""
        self._session.notices.append(printable(sentence + onward))
        self._stay()

    def _stay(self) -> None:
        """The next resumption ends where the timeline is, which is how GDB learns of a move."""
        self._session.begin(Move.STEP, backward=True, times=0)

    def unwind(self, level: int) -> dict[str, object]:
        """What tells a frame from all others, and the registers of its caller."""
        timeline, target = self._timeline, self._timeline.target
        calls, name = timeline.calls(limit=level + 1), target.convention.stack_pointer
        if level >= len(calls):
            top = 256**target.word - target.convention.stack_alignment
            return {"id": [top, 0, level - len(calls)], "caller": {"pc": 0}}
        site, stack, moment = calls[level]
        stack = timeline.register(name) if stack is None else stack
        caller = self._views.kept_for_caller(level) | {name: stack, "pc": timeline.code.after(site)}
        if instruction_set := timeline.image.instruction_set_at(site):  # GDB decodes by its state
            caller[target.frame.status[0][0]] = instruction_set.state
        return {
            "id": [stack, site, level if moment is None else moment % 256**target.word],
            "caller": {gdb_name(target, each): value for each, value in caller.items()},
        }

    def calls(self) -> str:
        """The tree of the whole run as far as it is known, open around the current call."""
        tree = self._session.scan.follow_calls(_CALLS_SECONDS)
        moment = self._timeline.position.current_step
        outline = Outline(self._timeline, self._views.presenter, tree)
        rows = outline.rows(_CALL_ROWS, _CALL_ROWS, moment if moment < tree.time else None)
        lines = list(as_lines(rows))
        if not tree.is_whole:
            lines.append(f"The run has been followed for {count(len(tree), 'call')} so far.")
        return "\n".join(lines) or "The program makes no calls."

    def frames(self, start: str) -> str:
        """From a level, or from the newest call of a function."""
        if start.isdecimal() or not start:
            level = int(start or 0)
        elif start in (names := self._views.presenter.stack.frames.names()):
            level = names.index(start)
        else:
            raise refuse("usage", f"No call of `{start}` is under way.")
        return printable("\n".join(self._views.stack(level)) or "There are not that many calls.")

    def heap(self, start: str) -> str:
        if not (number := start.removeprefix("heap#") or "1").isdecimal():
            raise refuse("usage", "`heap` takes the number of a block, as in `heap 3`.")
        return printable("\n".join(self._views.heap(int(number))) or "There is no such block.")

    def console(self) -> str:
        text = decode(b"".join(each.text for each in self._session.output()))
        return printable(text.removesuffix("\n"))

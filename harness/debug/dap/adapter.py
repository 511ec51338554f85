"""The adapter's one loop: a request if one has come, or else a slice of the move under way."""

import contextlib
import functools
import itertools
import traceback
from collections.abc import Callable, Iterator

from harness.debug.dap.breakpoints import Wish
from harness.debug.dap.control import THREAD, RunControl
from harness.debug.dap.inspection import Inspection
from harness.debug.dap.places import EditorPlaces
from harness.debug.dap.wire import EditorLink, field, objects
from harness.debug.goal import Move, Unit
from harness.diagnostics import Refusal, refuse, render
from harness.host.streams import Json
from harness.replay.timeline import Timeline

Launcher = Callable[[Json], Timeline]  # from the arguments of `launch`

_IDLE = 0.5  # seconds; on Windows a longer wait would hold up Ctrl-C
_CAPABILITIES = """
    supportsConfigurationDoneRequest supportsConditionalBreakpoints supportsFunctionBreakpoints
    supportsInstructionBreakpoints supportsDataBreakpoints supportsStepBack
    supportsSteppingGranularity supportsSetVariable supportsSetExpression supportsEvaluateForHovers
    supportsValueFormattingOptions supportsDelayedStackTraceLoading supportsDisassembleRequest
    supportsExceptionInfoRequest
""".split()
_MOVES = {  # with whether each goes backward
    "continue": (Move.CONTINUE, False),
    "next": (Move.OVER, False),
    "stepIn": (Move.STEP, False),
    "stepOut": (Move.OUT, False),
    "reverseContinue": (Move.CONTINUE, True),
    "stepBack": (Move.OVER, True),
    "asmlab/stepBackInto": (Move.STEP, True),
    "asmlab/stepBackOut": (Move.OUT, True),
}
_BREAKPOINTS = (
    "setBreakpoints setFunctionBreakpoints setInstructionBreakpoints setDataBreakpoints"
).split()
_INSPECTIONS: dict[str, Callable[[Inspection, Json], Json | None]] = {
    "stackTrace": Inspection.stack_trace,
    "exceptionInfo": Inspection.exception_info,
    "disassemble": Inspection.disassemble,
    "scopes": Inspection.scopes,
    "variables": Inspection.variables,
    "evaluate": Inspection.evaluate,
    "dataBreakpointInfo": Inspection.data_breakpoint_info,
    "setVariable": Inspection.set_value,
    "setExpression": Inspection.set_value,
    "asmlab/origin": Inspection.origin,
    "asmlab/hex": Inspection.show_hex,
}


class DebugAdapter:
    """The program starts once it is both launched and configured, in either order."""

    def __init__(self, link: EditorLink, launcher: Launcher) -> None:
        self._link, self._launcher, self._places = link, launcher, EditorPlaces()
        self._launched: tuple[RunControl, Inspection] | None = None
        self._early: dict[tuple[str, str], list[Wish]] = {}  # breakpoints set before the launch
        self._ids = itertools.count(1)
        self._is_configured = self._stops_on_entry = self._is_debugging = self._has_terminal = False

    def serve(self) -> None:
        """Until `disconnect`, or the end of the editor's input."""
        with contextlib.suppress(EOFError):
            while True:
                rest = self._launched[0].rest if self._launched else None
                if request := self._link.receive(_IDLE if rest is None else min(rest, _IDLE)):
                    self._answer(request)
                    if request["command"] == "disconnect":
                        return
                elif rest is not None and rest <= _IDLE:
                    self._work()

    @property
    def _control(self) -> RunControl:
        return self._run[0]

    @property
    def _run(self) -> tuple[RunControl, Inspection]:
        if self._launched is None:
            raise refuse("usage", "No program has been launched.")
        return self._launched

    def _work(self) -> None:
        try:
            with _faults_as_refusals():
                self._control.work()
        except Refusal as refusal:
            self._control.give_up(str(refusal))

    def _answer(self, request: Json) -> None:
        with self._link.holding_events():
            try:
                with _faults_as_refusals():
                    body = self._obey(request["command"], field(request, "arguments", dict, {}))
            except Refusal as refusal:
                self._refuse(request, refusal)
            else:
                self._link.respond(request, success=True, body=body or {})

    def _refuse(self, request: Json, refusal: Refusal) -> None:
        message, body = refusal.diagnostics[0].message, {}
        if request["command"] == "launch":
            self._link.event("output", category="stderr", output=f"{refusal}\n")
            errors = [each for each in refusal.diagnostics if each.severity == "error"]
            message = render((errors or refusal.diagnostics)[:1], brief=True)
            # A client with a terminal shows it there, in place of a dialog about launch.json.
            body = {"error": {"id": 1, "format": message, "showUser": not self._has_terminal}}
        self._link.respond(request, success=False, message=message, body=body)

    def _obey(self, command: str, arguments: Json) -> Json | None:
        match command:
            case "initialize":
                self._places.first_line = int(field(arguments, "linesStartAt1", bool, True))
                self._places.first_column = int(field(arguments, "columnsStartAt1", bool, True))
                self._link.event("initialized")
                return dict.fromkeys(_CAPABILITIES, True)
            case "launch":
                self._launch(arguments)
            case "configurationDone":
                was_configured, self._is_configured = self._is_configured, True
                if self._launched and not was_configured:
                    self._start()
            case "threads":
                return {"threads": [{"id": THREAD, "name": "program"}]}
            case "pause":
                self._control.pause()
            case "asmlab/input":
                self._control.feed(field(arguments, "text", str))
            case _ if command in _BREAKPOINTS:
                return {"breakpoints": self._set_breakpoints(command, arguments)}
            case _ if command in _MOVES:
                move, backward = _MOVES[command]
                unit = Unit.STEP if arguments.get("granularity") == "instruction" else Unit.LINE
                self._control.move(move, backward=backward, unit=unit)
                if command.startswith("asmlab/"):
                    self._control.tell_of_move()
                return {"allThreadsContinued": True}
            case _ if command in _INSPECTIONS:
                return _INSPECTIONS[command](self._run[1], arguments)
            case _ if command not in ("disconnect", "setExceptionBreakpoints"):
                raise refuse("usage", f"asmlab does not know the request `{command}`.")
        return None

    def _launch(self, arguments: Json) -> None:
        if self._launched:
            raise refuse("usage", "A program has been launched already.")
        switch = functools.partial(field, arguments, kind=bool, default=False)
        self._is_debugging, self._has_terminal = not switch("noDebug"), switch("asmlabTerminal")
        self._stops_on_entry = self._is_debugging and switch("stopOnEntry")
        timeline = self._launcher(arguments)
        control = RunControl(timeline, self._link, self._places, has_terminal=self._has_terminal)
        control.stops_at_crash = self._is_debugging
        self._launched = control, Inspection(control, self._link, self._places)
        for group, wishes in self._early.items() if self._is_debugging else ():
            for each in control.breakpoints.replace(group, wishes):
                self._link.event("breakpoint", reason="changed", breakpoint=each)
        if self._is_configured:
            self._start()

    def _start(self) -> None:
        if self._stops_on_entry:
            self._control.session.stop_at_start()  # or a breakpoint here would stop it twice
            self._control.stop("entry")
        else:
            self._control.move(Move.CONTINUE)

    def _set_breakpoints(self, command: str, arguments: Json) -> list[Json]:
        path = field(field(arguments, "source", dict, {}), "path", str, "")
        wishes = [Wish(next(self._ids), each, path) for each in objects(arguments, "breakpoints")]
        if self._launched and self._is_debugging:
            return self._control.breakpoints.replace((command, path), wishes)
        self._early[command, path] = wishes
        return [{"id": each.id, "verified": False, "reason": "pending"} for each in wishes]


@contextlib.contextmanager
def _faults_as_refusals() -> Iterator[None]:
    """No request may end the session, so even a fault of ours becomes an answer."""
    try:
        yield
    except (Refusal, BrokenPipeError):
        raise
    except OSError as error:
        raise refuse("bad-file", f"{error.filename}: {error.strerror}") from None
    except Exception as error:  # noqa: BLE001
        traceback.print_exc()
        raise refuse("usage", f"asmlab could not do that: {error!r}") from None

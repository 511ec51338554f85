"""The requests that look at a stopped program, or change its values. Each gives its answer."""

from harness.debug.dap.breakpoints import ACCESSES, address_from, data_id
from harness.debug.dap.control import RunControl
from harness.debug.dap.disassembly import Disassembly
from harness.debug.dap.evaluation import Evaluator, Value, extent_of
from harness.debug.dap.expressions import parse_expression
from harness.debug.dap.places import EditorPlaces
from harness.debug.dap.wire import EditorLink, field
from harness.debug.edits import set_value
from harness.debug.why import to_cause
from harness.diagnostics import refuse, render
from harness.host.streams import Json
from harness.present.frames import MAX_FRAMES, StackFrame
from harness.present.values import ShownValue

_END_OF_INPUT = "^D"


class Inspection:
    """A frame's id is its level plus 1."""

    def __init__(self, control: RunControl, link: EditorLink, places: EditorPlaces) -> None:
        self._control, self._link, self._places = control, link, places
        self._timeline, self._presenter = control.timeline, control.presenter
        self._session, self._tree = control.session, control.tree
        self._disassembly = Disassembly(control.timeline, places)

    # The stack

    def stack_trace(self, arguments: Json) -> Json:
        """The editor asks for further pages while the total is beyond what it has."""
        first = max(field(arguments, "startFrame", int, 0), 0)
        wanted = field(arguments, "levels", int, 0)
        limit = wanted if 0 < wanted < MAX_FRAMES else MAX_FRAMES
        frames = self._presenter.stack.frames.now(limit + 1, first)
        return {
            "stackFrames": [self._frame(*each) for each in enumerate(frames[:limit], first)],
            "totalFrames": first + len(frames),
        }

    def _frame(self, level: int, frame: StackFrame) -> Json:
        """It is at the line that uses a macro, unless the macro's own line has a breakpoint."""
        origin, marked = self._timeline.image.origin(frame.pc), self._session.breakpoints.places
        place = next((each for each in reversed(origin) if each in marked), frame.place)
        return {
            "id": level + 1,
            "name": frame.function,
            "instructionPointerReference": hex(frame.pc),
            **(self._places.location(place) if place else {"line": 0, "column": 0}),
        }

    def _level(self, arguments: Json) -> int:
        level = max(field(arguments, "frameId", int, 1) - 1, 0)
        if level and not self._presenter.stack.frames.now(1, level):
            raise refuse("usage", "That call has returned.")
        return level

    def exception_info(self, _: Json) -> Json:
        if not (failure := self._control.failure):
            raise refuse("usage", "The program has not crashed here.")
        crash = failure[-1]
        return {"exceptionId": crash.code, "description": render(failure), "breakMode": "always"}

    def disassemble(self, arguments: Json) -> Json:
        address = address_from(field(arguments, "memoryReference", str))
        rows = self._disassembly.window(
            address + field(arguments, "offset", int, 0),
            field(arguments, "instructionOffset", int, 0),
            field(arguments, "instructionCount", int),
        )
        return {"instructions": rows}

    # Values

    def scopes(self, arguments: Json) -> Json:
        return {"scopes": self._tree.scopes(self._level(arguments))}

    def variables(self, arguments: Json) -> Json:
        reference = field(arguments, "variablesReference", int)
        if arguments.get("filter") == "named" and self._tree.branch(reference).is_indexed:
            return {"variables": []}
        start, count = (field(arguments, each, int, 0) for each in ("start", "count"))
        return {"variables": self._tree.variables(reference, start, count, is_hex=_hex(arguments))}

    def evaluate(self, arguments: Json) -> Json:
        """A line that is typed while the program runs is its input."""
        text = field(arguments, "expression", str)
        if arguments.get("context") == "repl" and not self._control.is_stopped:
            self._control.feed("" if text == _END_OF_INPUT else f"{text}\n")
            return {"result": "", "variablesReference": 0}
        entry = self._tree.describe(*self._subject(arguments), is_hex=_hex(arguments))
        return {"result": entry.pop("value"), **entry}

    def show_hex(self, arguments: Json) -> None:
        self._tree.is_hex = field(arguments, "hex", bool)
        self._link.event("invalidated", areas=["variables"])

    def _subject(self, arguments: Json) -> tuple[Value, int]:
        """The child or the expression that a request names, and the level of its frame."""
        if reference := field(arguments, "variablesReference", int, 0):
            child = self._tree.child(reference, field(arguments, "name", str))
            return child, self._tree.branch(reference).level
        text = field(arguments, "expression" if "expression" in arguments else "name", str)
        level = self._level(arguments)
        return Evaluator(self._timeline, self._presenter, level).value(
            parse_expression(text)
        ), level

    def data_breakpoint_info(self, arguments: Json) -> Json:
        value, _ = self._subject(arguments)
        if not (extent := extent_of(value)):
            reason = "Only memory can be watched. For a register, give a breakpoint a condition."
            return {"dataId": None, "description": reason}
        name = getattr(value, "name", "")
        return {"dataId": data_id(extent), "description": name, "accessTypes": ACCESSES}

    def set_value(self, arguments: Json) -> Json:
        (value, level), text = self._subject(arguments), field(arguments, "value", str)
        if not (isinstance(value, ShownValue) and value.where):
            raise refuse("usage", "Only a register or one element of memory can be changed.")
        if level and isinstance(value.where, str):
            raise refuse("usage", "A register can be changed only in the innermost frame.")
        changes = self._parsed(value, text.removesuffix(f" <{value.pointer}>"))
        self._control.leave_end()
        for where, bits in changes:
            set_value(self._session, where, bits)
        self._control.console.start_here()
        self._control.tell_notices()
        self._link.event("invalidated", areas=["variables"])
        return self._tree.describe(*self._subject(arguments), is_hex=_hex(arguments))

    def _parsed(self, value: ShownValue, text: str) -> list[tuple[str | range, int]]:
        presenter, where = self._presenter, value.where
        if isinstance(where, range):
            held = self._timeline.read(where.start, len(where))
            return [(where, presenter.parse_cell(value.type, text, held))]
        is_constant = where in self._timeline.target.convention.constant
        if is_constant or presenter.value(where).type == value.type:
            return list(presenter.parse_register(where, text).items())
        return [(where, presenter.parse_cell(value.type, text))]  # it was named at another width

    def origin(self, arguments: Json) -> Json:
        """Go back to the step that wrote a value."""
        value, level = self._subject(arguments)
        register = value.where if isinstance(value, ShownValue) and not level else None
        if not (what := extent_of(value) or register):
            raise refuse(
                "usage", "Choose something in memory, or a register of the innermost frame."
            )
        sentence = to_cause(self._session, self._presenter, what).sentence
        self._control.console.say(sentence)
        self._control.tell_of_move()
        self._control.stop("goto", description="Paused at the write")
        return {"sentence": sentence}


def _hex(arguments: Json) -> bool:
    return field(field(arguments, "format", dict, {}), "hex", bool, False)

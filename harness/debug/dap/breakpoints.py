"""The editor's breakpoints and watchpoints, and their conditions."""

from typing import NamedTuple

from harness.debug.dap.evaluation import Evaluator
from harness.debug.dap.expressions import Expression, names_in, parse_expression
from harness.debug.dap.places import EditorPlaces
from harness.debug.dap.wire import field
from harness.debug.session import DebugSession
from harness.diagnostics import Place, Refusal, refuse
from harness.host.streams import Json
from harness.present.presenter import Presenter
from harness.replay.timeline import Watch

ACCESSES = ("write", "read", "readWrite")


class Wish(NamedTuple):
    """One entry of a request that sets breakpoints. `path` is the file of those set by line."""

    id: int
    entry: Json
    path: str = ""


class _Bound(NamedTuple):
    id: int
    where: Place | int | Watch
    condition: Expression


class EditorBreakpoints:
    def __init__(self, session: DebugSession, presenter: Presenter, places: EditorPlaces) -> None:
        self._session, self._timeline, self._presenter = session, session.timeline, presenter
        self._places, self._breakpoints = places, session.breakpoints
        self._groups: dict[tuple[str, str], list[_Bound]] = {}

    def replace(self, group: tuple[str, str], wishes: list[Wish]) -> list[Json]:
        """A group is a command and a file. Each wish gets an answer, which may be a refusal."""
        answers, self._groups[group] = [], []
        for each in wishes:
            try:
                where = self._where(each)
                place = self._timeline.image.place(where) if isinstance(where, int) else where
                condition = self._condition(field(each.entry, "condition", str, ""), place)
            except Refusal as refusal:
                message = refusal.diagnostics[0].message
                answers.append({"id": each.id, "verified": False, "message": message})
                continue
            self._groups[group].append(_Bound(each.id, where, condition))
            location = self._places.location(place) if isinstance(place, Place) else {}
            location.pop("column", None)  # or the editor would mark a place inside the line
            answers.append({"id": each.id, "verified": True, **location})
        wanted = [each.where for bound in self._groups.values() for each in bound]
        self._breakpoints.places = {each for each in wanted if isinstance(each, Place)}
        self._breakpoints.instructions = {each for each in wanted if isinstance(each, int)}
        self._breakpoints.watches = {each for each in wanted if isinstance(each, Watch)}
        return answers

    def hits(self, watch: Watch | None) -> list[int]:
        """The ids of those that stop the run now. So does a condition that has no value."""
        found, pc, evaluator = [], self._timeline.pc, Evaluator(self._timeline, self._presenter)
        for each in (it for bound in self._groups.values() for it in bound):
            where, entries = each.where, self._breakpoints.entries
            if where in (watch, pc) or (isinstance(where, Place) and pc in entries[where]):
                try:
                    if not evaluator.holds(each.condition):
                        continue
                except Refusal as refusal:
                    reason = refusal.diagnostics[0].message
                    self._session.notices.append(f"The condition has no value here. {reason}")
                found.append(each.id)
        return found

    def _where(self, wish: Wish) -> Place | int | Watch:
        match wish.entry:
            case {"line": int(line)} if wish.path:
                files = {each.file for each in self._breakpoints.entries}
                place = self._places.place(wish.path, line, files)
                if found := self._breakpoints.with_code(place):
                    return found
                raise refuse("usage", "This program has no code on that line or after it.")
            case {"name": str(label)}:
                return self._step_at(self._timeline.image.labels.get(label, -1))
            case {"instructionReference": str(address)}:
                return self._step_at(address_from(address) + field(wish.entry, "offset", int, 0))
            case {"dataId": str(name)}:
                return self._watch(name, field(wish.entry, "accessType", str, "write"))
        raise refuse("usage", "That breakpoint does not say where it is.")

    def _step_at(self, address: int) -> int:
        for start, end in self._timeline.steps.items():
            if start <= address < end:
                return start
        raise refuse("usage", "This program has no code of its own there.")

    def _watch(self, name: str, access: str) -> Watch:
        address, _, size = name.partition("+")
        writes, reads = access != "read", access != "write"
        return Watch(address_from(address), address_from(size), writes=writes, reads=reads)

    def _condition(self, text: str, place: Place | Watch | None) -> Expression:
        condition = parse_expression(text.strip() or "1")
        evaluator = Evaluator(self._timeline, self._presenter)
        for name in names_in(condition):
            if not evaluator.knows(name, place if isinstance(place, Place) else Place("", 0)):
                raise refuse(
                    "usage", f"`{name}` is no register, label or constant of this program."
                )
        return condition


def data_id(extent: range) -> str:
    return f"{extent.start:#x}+{len(extent)}"


def address_from(text: str) -> int:
    try:
        if 0 <= (address := int(text, 0)) < 2**64:
            return address
    except ValueError:
        pass
    raise refuse("usage", f"`{text}` is not an address.")

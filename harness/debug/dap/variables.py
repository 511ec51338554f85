"""The editor's tree of values. A reference to one of its branches lapses with the next move."""

import json
from collections.abc import Callable, Iterator
from typing import NamedTuple

from harness.debug.dap.evaluation import Evaluator, Value, extent_of
from harness.diagnostics import refuse
from harness.host.streams import Json
from harness.present.areas import Area, label_area
from harness.present.presenter import Presenter
from harness.present.values import FLAGS, ShownValue
from harness.replay.timeline import Timeline
from harness.source_map import FLOAT, TEXT

MAX_CHILDREN = 1000  # in one answer
_PREVIEWED, _PREVIEWED_TEXT = 8, 80  # elements


class Child(NamedTuple):
    name: str
    value: Value
    remark: str = ""


class Branch(NamedTuple):
    """`children` takes the indexes that are wanted."""

    children: Callable[[range], list[Child]]
    level: int
    is_indexed: bool = False


class VariableTree:
    def __init__(self, timeline: Timeline, presenter: Presenter) -> None:
        self._timeline, self._presenter = timeline, presenter
        self._branches: dict[int, Branch] = {}
        self._listed: dict[tuple[int, str], int] = {}  # the index of each child that was sent
        self._last_reference = 0
        self.is_hex = False

    def forget(self) -> None:
        self._branches.clear()
        self._listed.clear()

    def scopes(self, level: int) -> list[Json]:
        """The editor opens only the first."""

        def scope(name: str, children: Callable[[], Iterator[Child]], **more: str) -> Json:
            branch = Branch(lambda it: _unique(children())[it.start : it.stop], level)
            return {
                "name": name,
                "variablesReference": self._add(branch),
                "expensive": False,
            } | more

        found = [
            scope("Registers", lambda: self._registers(level), presentationHint="registers"),
            scope("Locals", lambda: self._locals(level), presentationHint="locals"),
            scope("Data", self._labels),
        ]
        if heap := self._timeline.heap():
            blocks = self._add(Branch(self._blocks, level, is_indexed=True))
            found.append({**found[-1], "name": "Heap", "variablesReference": blocks})
            found[-1] |= {"indexedVariables": len(heap)}
        if not level:
            found.append(scope("Other registers", lambda: self._registers(0, are_used=False)))
        return found

    def variables(self, reference: int, start: int, count: int, *, is_hex: bool) -> list[Json]:
        branch, start = self.branch(reference), max(start, 0)
        wanted = range(start, start + (count if 0 < count < MAX_CHILDREN else MAX_CHILDREN))
        found = []
        for index, (name, value, remark) in enumerate(branch.children(wanted), start):
            self._listed[reference, name] = index
            entry = {"name": name, **self.describe(value, branch.level, is_hex=is_hex)}
            found.append(entry | {"value": entry["value"] + remark})
        return found

    def branch(self, reference: int) -> Branch:
        if reference not in self._branches:
            raise refuse("usage", "The program has moved since those values were listed.")
        return self._branches[reference]

    def child(self, reference: int, name: str) -> Value:
        start = self._listed.get((reference, name), 0)
        length = 1 if (reference, name) in self._listed else MAX_CHILDREN
        for each in self.branch(reference).children(range(start, start + length)):
            if each.name == name or length == 1:
                return each.value
        raise refuse("usage", f"There is no `{name}` here.")

    def describe(self, value: Value, level: int, *, is_hex: bool = False) -> Json:
        """The fields that a variable and the result of an expression share."""
        entry: Json = {
            "value": self._text(value, level, is_hex or self.is_hex),
            "variablesReference": 0,
        }
        if isinstance(value, Area):
            branch = Branch(
                lambda wanted: self._members(value, wanted, level), level, not value.fields
            )
            entry["variablesReference"] = self._add(branch)
            if not value.fields:
                entry["indexedVariables"] = value.length
        elif isinstance(value, ShownValue):
            entry["type"] = self._type(value)
            if value.pointer and self._is_data(value.bits):
                branch = Branch(
                    lambda wanted: self._target(value.bits, level)[wanted.start :], level
                )
                entry["variablesReference"] = self._add(branch)
        if expression := _expression_for(value):
            entry["evaluateName"] = expression
        return entry

    def _add(self, branch: Branch) -> int:
        self._last_reference += 1
        self._branches[self._last_reference] = branch
        return self._last_reference

    def _evaluator(self, level: int = 0) -> Evaluator:
        return Evaluator(self._timeline, self._presenter, level)

    # Children

    def _registers(self, level: int, *, are_used: bool = True) -> Iterator[Child]:
        presenter, views = self._presenter, self._presenter.views
        if level:
            caller = self._evaluator(level)
            kept, around = caller.registers, caller.around
            values = [presenter.register(views.plain(each), kept, around) for each in kept]
        else:
            values = presenter.registers()
        for each in values:
            if views.is_used(str(each.where)) == are_used:
                yield Child(each.name, each)

    def _locals(self, level: int) -> Iterator[Child]:
        """One with no name is named by the frame's own stack pointer, as its lines would."""
        evaluator = self._evaluator(level)
        for frame in self._presenter.stack.now(1, level):
            for slot in frame.slots:
                remark = " (overwritten)" if slot.is_damaged else ""
                offset = self._presenter.names.address(slot.area.extent.start, evaluator.around)
                area = slot.area._replace(name=slot.name or f"[{offset}]")
                yield Child(slot.role or area.name, evaluator.simplest(area), remark)

    def _labels(self) -> Iterator[Child]:
        simplest = self._evaluator().simplest
        for each in self._presenter.names.variables:
            yield Child(each.name, simplest(label_area(self._timeline, each)))

    def _blocks(self, wanted: range) -> list[Child]:
        heap, simplest = self._timeline.heap(), self._evaluator().simplest
        blocks = sorted(heap, key=lambda each: each.number)[wanted.start : wanted.stop]
        return [
            Child(block.name, simplest(area), " (freed)" if block.is_freed else "")
            for block, area in zip(
                blocks, self._presenter.structures.areas(blocks, heap), strict=True
            )
        ]

    def _members(self, area: Area, wanted: range, level: int) -> list[Child]:
        evaluator = self._evaluator(level)
        if area.fields:
            return [
                Child(each.name.removeprefix(area.name).removeprefix("."), evaluator.simplest(each))
                for each in area.fields[wanted.start : wanted.stop]
            ]
        values = self._presenter.memory(area, wanted, evaluator.around)
        return [Child(each.name.removeprefix(area.name) or each.name, each) for each in values]

    def _is_data(self, address: int) -> bool:
        return self._timeline.image.row_at(address) is None

    def _target(self, address: int, level: int) -> list[Child]:
        """The fields of the structure that a pointer leads to, or else the array or cell."""
        heap = self._timeline.heap()
        blocks = self._presenter.structures.areas(
            [it for it in heap if it.address == address], heap
        )
        if blocks and blocks[0].fields:
            return self._members(blocks[0], range(MAX_CHILDREN), level)
        area = self._presenter.area_at(address)
        return [Child(area.name, self._evaluator(level).simplest(area))] if area else []

    # Text

    def _type(self, value: ShownValue) -> str:
        """The editor shows it when the pointer rests on a name."""
        is_register = isinstance(value.where, str) and value.where
        home = f" in {self._presenter.names.register(str(value.where)).name}" if is_register else ""
        return f"{8 * value.type.width}-bit {value.type.kind}{home}"

    def _text(self, value: Value, level: int, is_hex: bool) -> str:
        if isinstance(value, Area):
            return self._preview(value, level, is_hex)
        if not isinstance(value, ShownValue):
            return hex(value) if is_hex and isinstance(value, int) else str(value)
        if is_hex and value.type.kind not in (FLOAT, FLAGS):
            return hex(value.bits)
        # Beside a line, `pointer = total` would seem to speak of what the label holds.
        return f"{value.bits:#x} <{value.pointer}>" if value.pointer else value.literal

    def _preview(self, area: Area, level: int, is_hex: bool) -> str:
        is_text = area.type.kind == TEXT and not area.fields
        limit = _PREVIEWED_TEXT if is_text else _PREVIEWED
        members = self._members(area, range(limit), level)
        is_cut = (len(area.fields) or area.length) > limit
        if is_text:
            characters = (it.value.character for it in members if isinstance(it.value, ShownValue))
            text, terminator, _ = "".join(characters).partition("\0")
            return json.dumps(text, ensure_ascii=False) + (
                "..." if is_cut and not terminator else ""
            )
        texts = [
            (f"{name}: " if area.fields else "") + self._text(value, level, is_hex)
            for name, value, _ in members
        ]
        return f"{{{', '.join([*texts, '...'] if is_cut else texts)}}}"


def _expression_for(value: Value) -> str | None:
    """For a watch. The stack pointer moves, so a cell with no name is given by its address."""
    if not isinstance(value, ShownValue | Area) or value.type.kind == FLAGS:
        return None
    if not (value.name.startswith("[") or "+" in value.name):
        return value.name
    is_cell = isinstance(value, ShownValue) and isinstance(value.where, range)
    return f"[{extent.start:#x}]" if is_cell and (extent := extent_of(value)) else None


def _unique(children: Iterator[Child]) -> list[Child]:
    """The editor tells children apart by name, and two files may each have a label of one name."""
    found: dict[str, Child] = {}
    for each in children:
        name = f"{each.name} ({len(found) + 1})" if each.name in found else each.name
        found[name] = each._replace(name=name)
    return list(found.values())

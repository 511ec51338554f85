"""Areas on the page: labels, heap blocks, fields and slots, each a page of cells at a time."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.diagnostics import refuse
from harness.present.areas import BYTE, CHARACTER, Area, label_area
from harness.present.names import AddressContext
from harness.present.presenter import Presenter
from harness.present.values import HEX, UNSIGNED
from harness.present.variables import Variable
from harness.replay.kernel.heap import HeapBlock
from harness.replay.timeline import Timeline
from harness.source_map import FLOAT, INTEGER, Element
from harness.text import count
from harness.view.panels.cells import Cells
from harness.view.wire import Json, Locate

MAX_AREAS = 100  # labels, and as many heap blocks
MAX_CELLS = 128  # of one area at a time, or else one row of a table
MAX_COLUMNS = 1024
TYPES = {  # the menu
    "int8": BYTE,
    "uint8": Element(UNSIGNED, 1),
    "int16": Element(INTEGER, 2),
    "uint16": Element(UNSIGNED, 2),
    "int32": Element(INTEGER, 4),
    "int64": Element(INTEGER, 8),
    "hex8": Element(HEX, 1),
    "hex32": Element(HEX, 4),
    "float": Element(FLOAT, 4),
    "double": Element(FLOAT, 8),
    "text": CHARACTER,
}
_TYPE_NAMES = {each: name for name, each in TYPES.items()}


class AreaChoice(NamedTuple):
    """The user's, for one area. A structure that is given a type is shown as an array of it."""

    type: Element | None = None
    columns: int = 0


class Areas:
    """An area's page turns to a cell that a step has just touched, or that a pointer has led to.

    An area's id is its name, with a number after a label that several files have. `choices` are
    by id. With a `query`, only the labels and blocks whose names hold it are shown.
    """

    def __init__(
        self,
        timeline: Timeline,
        presenter: Presenter,
        choices: dict[str, AreaChoice],
        locate: Locate,
    ) -> None:
        self._timeline, self._presenter, self._locate = timeline, presenter, locate
        self._choices, self.query = choices, ""
        self._shown: dict[str, Area] = {}
        self._firsts: dict[str, int] = {}
        self._targets = deque[int](maxlen=MAX_AREAS)  # of pointers, which keep their areas in sight
        self._target: int | None = None  # of the one just followed
        self._drawn: int | None = None  # the moment of the last message
        self._has_moved = False

    def shown(self, id: str) -> Area | None:
        return self._shown.get(id)

    def with_cell(self, cell: range) -> Area | None:
        """The area, of those that are shown, in which some bytes are one element."""
        for area in self._shown.values():
            if len(cell) == area.type.width and cell.start in area.extent[:: len(cell)]:
                if not area.fields:
                    return area
        return None

    # The user's choices, each for an area that is shown

    def turn(self, id: str, first: int) -> None:
        self._firsts[id] = first

    def choose_type(self, id: str, element: Element | None) -> None:
        area = self._shown[id]
        if element and element.width > len(area.extent):
            size = count(len(area.extent), "byte")
            raise refuse(
                "usage", f"That type takes {element.width} bytes, and `{area.name}` has {size}."
            )
        self._choices[id] = AreaChoice(element, area.columns)
        self.turn(id, 0)

    def choose_columns(self, id: str, columns: int) -> None:
        if not 0 <= columns <= MAX_COLUMNS:
            raise refuse("usage", f"A row can have from 1 to {MAX_COLUMNS} elements.")
        self._choices[id] = self._choices.get(id, AreaChoice())._replace(columns=columns)

    def reveal(self, address: int) -> None:
        self._targets.append(address)
        self._target, self.query = address, ""

    # Messages

    def message(self, cells: Cells, around: AddressContext) -> Json:
        """It comes before any `member` of one state."""
        timeline, self._shown = self._timeline, {}
        self._has_moved, self._drawn = self._drawn != timeline.now, timeline.now
        labels, heap = list(self._labels()), sorted(around.heap, key=lambda it: it.number)
        named = [(it.name, range(it.address, it.end)) for _, it in labels]
        data = [labels[index] for index in self._some(named, cells, range(MAX_AREAS))]
        newest = range(len(heap) - MAX_AREAS, len(heap))
        blocks = [
            heap[at] for at in self._some([(it.name, it.extent) for it in heap], cells, newest)
        ]
        areas = self._presenter.structures.areas(blocks, heap)
        return {
            "data": [self._area(id, label_area(timeline, it), cells, around) for id, it in data],
            "heap": [self._block(*it, cells, around) for it in zip(blocks, areas, strict=True)],
            "hiddenAreas": len(labels) + len(heap) - len(data) - len(blocks),
            "query": self.query,
        }

    def member(self, id: str, area: Area, cells: Cells, around: AddressContext) -> Json:
        """A field or a slot, which is one cell or an array."""
        if area.length > 1:
            return {"id": id, "array": self._area(id, area, cells, around)}
        self._shown[id] = area
        values = self._presenter.memory(area, range(1), around)
        return {"id": id, "cell": cells.message(values[0]) if values else None}

    def take_target(self) -> Json | None:
        """Where a pointer has just led. It is told once, after all the areas."""
        target, self._target = self._target, None
        if target is None:
            return None
        is_code = target in self._timeline.code.instructions
        place = self._timeline.image.place(target) if is_code else None
        return {"address": hex(target), "place": self._locate(place)}

    def _labels(self) -> Iterator[tuple[str, Variable]]:
        seen = Counter[str]()
        for each in self._presenter.names.variables:
            yield f"{each.name} {seen[each.name]}" if seen[each.name] else each.name, each
            seen[each.name] += 1

    def _some(self, named: Sequence[tuple[str, range]], cells: Cells, usual: range) -> list[int]:
        """The indexes of those to show. The shortest names are the closest matches."""
        if query := self.query.casefold():
            matches = [index for index, it in enumerate(named) if query in it[0].casefold()]
            return sorted(sorted(matches, key=lambda index: len(named[index][0]))[:MAX_AREAS])
        return [
            index
            for index, (_, extent) in enumerate(named)
            if index in usual or cells.touched(extent) or any(it in extent for it in self._targets)
        ][-3 * MAX_AREAS :]

    def _block(self, block: HeapBlock, area: Area, cells: Cells, around: AddressContext) -> Json:
        message = self._area(block.name, area, cells, around)
        place = None if block.freed_at is None else self._timeline.image.place(block.freed_at)
        fields = [
            {
                **self.member(f"{block.name} {each.extent.start}", each, cells, around),
                "name": each.name,
                "offset": f"+{each.extent.start - block.address}",
                "role": each.name.partition(".")[2],
            }
            for each in self._shown[block.name].fields
        ]
        return {
            **message,
            "fields": fields,
            "isFreed": block.is_freed,
            "freedAt": self._locate(place),
        }

    def _area(self, id: str, natural: Area, cells: Cells, around: AddressContext) -> Json:
        area = self._shown[id] = self._as_chosen(id, natural)
        page = range(0) if area.fields else self._page(id, area, cells)
        return {
            "id": id,
            "name": area.name,
            "address": hex(area.extent.start),
            "size": len(area.extent),
            "type": "fields" if area.fields else _TYPE_NAMES[area.type],
            "hasFields": bool(natural.fields),
            "length": area.length,
            "columns": area.columns,
            "first": page.start,
            "end": page.stop,
            "pageLength": _page_length(area),
            "cells": [cells.message(each) for each in self._presenter.memory(area, page, around)],
            "place": self._locate(area.place),
        }

    def _as_chosen(self, id: str, area: Area) -> Area:
        """A choice lapses where a rebuild has made the area too small for it."""
        chosen, columns = self._choices.get(id, AreaChoice())
        if chosen and chosen.width <= len(area.extent):
            area = area._replace(type=chosen, fields=())
        if area.type not in _TYPE_NAMES:
            area = area._replace(type=BYTE)
        return area._replace(columns=columns if area.length > 1 else 0)

    def _page(self, id: str, area: Area, cells: Cells) -> range:
        length, access = _page_length(area), cells.touched(area.extent) if self._has_moved else None
        wanted = max(access.start, area.extent.start) if access else self._target
        if wanted is not None and wanted in area.extent:
            index = (wanted - area.extent.start) // area.type.width
            if not 0 <= index - self._firsts.get(id, 0) < length:
                self.turn(id, index - index % length)
        first = max(min(self._firsts.get(id, 0), area.length - 1), 0)
        first = self._firsts[id] = first - first % (area.columns or 1)
        return range(first, min(first + length, area.length))


def _page_length(area: Area) -> int:
    """A page of a table has whole rows."""
    return max(MAX_CELLS - MAX_CELLS % (area.columns or 1), area.columns)

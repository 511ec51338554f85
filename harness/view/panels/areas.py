"""The page's panel of labels and heap blocks: rows of cells, a page at a time."""

from collections import Counter
from collections.abc import Iterator

from harness.present.areas import BYTE, CHARACTER, Area, block_area, label_area
from harness.present.names import AddressContext
from harness.present.presenter import Presenter
from harness.present.values import HEX, UNSIGNED
from harness.present.variables import Variable
from harness.replay.timeline import Timeline
from harness.source_map import FLOAT, INTEGER, Element
from harness.view.panels.cells import Cells
from harness.view.wire import Json, Locate

MAX_AREAS = 100  # labels, and as many heap blocks
MAX_CELLS = 128  # of one area at a time
TYPES = {  # the menu
    "int8": BYTE,
    "uint8": Element(UNSIGNED, 1),
    "int16": Element(INTEGER, 2),
    "int32": Element(INTEGER, 4),
    "int64": Element(INTEGER, 8),
    "hex8": Element(HEX, 1),
    "hex32": Element(HEX, 4),
    "float": Element(FLOAT, 4),
    "double": Element(FLOAT, 8),
    "text": CHARACTER,
}
_TYPE_NAMES = {each: name for name, each in TYPES.items()}


class Areas:
    """An area's page turns to a cell that a step has just touched.

    An area's id is its name, with a number after a label that several files have. `types` has
    the user's choices from the menu, by id.
    """

    def __init__(
        self, timeline: Timeline, presenter: Presenter, types: dict[str, Element], locate: Locate
    ) -> None:
        self._timeline, self._presenter, self._locate = timeline, presenter, locate
        self.types = types
        self._shown: dict[str, Area] = {}
        self._firsts: dict[str, int] = {}
        self._followed: int | None = None  # the moment at which pages last turned by themselves

    def shown(self, id: str) -> Area | None:
        return self._shown.get(id)

    def with_cell(self, cell: range) -> Area | None:
        """The area, of those that are shown, in which some bytes are one element."""
        for area in self._shown.values():
            if len(cell) == area.type.width and cell.start in area.extent[:: len(cell)]:
                return area
        return None

    def turn(self, id: str, first: int) -> None:
        self._firsts[id] = first

    def message(self, cells: Cells, around: AddressContext) -> Json:
        timeline = self._timeline
        labels, blocks = list(self._labels()), timeline.heap()
        data = [
            (id, label_area(timeline, it))
            for index, (id, it) in enumerate(labels)
            if index < MAX_AREAS or cells.touched(range(it.address, it.end))
        ][: 2 * MAX_AREAS]
        heap = [
            block_area(timeline, number, blocks[number - 1])
            for number, extent in enumerate(around.heap, 1)
            if number > len(blocks) - MAX_AREAS or cells.touched(extent)
        ][: 2 * MAX_AREAS]
        areas = [*data, *((each.name, each) for each in heap)]
        self._shown = {id: self._retyped(id, area) for id, area in areas}
        if self._followed != timeline.now:
            self._followed = timeline.now
            self._follow(cells)
        return {
            "data": [self._area(id, cells, around) for id, _ in data],
            "heap": [self._area(each.name, cells, around) for each in heap],
            "hiddenAreas": len(labels) + len(blocks) - len(self._shown),
        }

    def _labels(self) -> Iterator[tuple[str, Variable]]:
        seen = Counter[str]()
        for each in self._presenter.names.variables:
            yield f"{each.name} {seen[each.name]}" if seen[each.name] else each.name, each
            seen[each.name] += 1

    def _retyped(self, id: str, area: Area) -> Area:
        wanted = self.types.get(id, area.type)
        fits = wanted in _TYPE_NAMES and wanted.width <= len(area.extent)
        return area._replace(type=wanted if fits else BYTE)

    def _follow(self, cells: Cells) -> None:
        for id, area in self._shown.items():
            if access := cells.touched(area.extent):
                index = max(access.start - area.extent.start, 0) // area.type.width
                if not 0 <= index - self._firsts.get(id, 0) < MAX_CELLS:
                    self.turn(id, index - index % MAX_CELLS)

    def _area(self, id: str, cells: Cells, around: AddressContext) -> Json:
        area = self._shown[id]
        first = max(min(self._firsts.get(id, 0), area.length - 1), 0)
        page = range(first, min(first + MAX_CELLS, area.length))
        return {
            "id": id,
            "name": area.name,
            "address": hex(area.extent.start),
            "size": len(area.extent),
            "type": _TYPE_NAMES[area.type],
            "length": area.length,
            "first": page.start,
            "end": page.stop,
            "cells": [cells.message(each) for each in self._presenter.memory(area, page, around)],
            "place": self._locate(area.place),
        }

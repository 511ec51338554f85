"""Labels and heap blocks as rows of cells, a page at a time."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from harness.debug.session import DebugSession
from harness.diagnostics import Place
from harness.present.declarations import INTEGER, TEXT, declarations_of
from harness.present.names import Names
from harness.present.variables import Variable
from harness.systems.system import Block
from harness.text import KEEP_BYTES, legible
from harness.view.panels.cells import Cells
from harness.view.values import TYPE_NAMES, TYPES, Type
from harness.view.wire import Json, Locate

MAX_AREAS = 100  # labels, and as many heap blocks
MAX_CELLS = 128  # of one area at a time


class Area(NamedTuple):
    """`id` is the name, but for a label that several files have."""

    id: str
    name: str
    extent: range
    type: Type
    place: Place | None

    @property
    def length(self) -> int:
        return len(self.extent) // self.type.width


class Areas:
    """An area's page turns to a cell that a step has just touched."""

    def __init__(
        self, session: DebugSession, names: Names, types: dict[str, Type], locate: Locate
    ) -> None:
        self._names, self.types = names, types
        self._timeline, self._locate = session.timeline, locate
        self._declared = declarations_of(self._timeline.image)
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

    def message(self, cells: Cells) -> Json:
        labels, blocks = list(self._labels()), cells.blocks
        data = [
            self._label(id, it)
            for index, (id, it) in enumerate(labels)
            if index < MAX_AREAS or cells.touched(range(it.address, it.end))
        ][: 2 * MAX_AREAS]
        heap = [
            self._block(number, blocks[number - 1])
            for number, extent in enumerate(cells.around.heap, 1)
            if number > len(blocks) - MAX_AREAS or cells.touched(extent)
        ][: 2 * MAX_AREAS]
        self._shown = {each.id: each for each in (*data, *heap)}
        if self._followed != self._timeline.now:
            self._followed = self._timeline.now
            self._follow(cells)
        return {
            "data": [self._area(each, cells) for each in data],
            "heap": [self._area(each, cells) for each in heap],
            "hiddenAreas": len(labels) + len(blocks) - len(self._shown),
        }

    def _labels(self) -> Iterator[tuple[str, Variable]]:
        seen = Counter[str]()
        for each in self._names.variables:
            yield f"{each.name} {seen[each.name]}" if seen[each.name] else each.name, each
            seen[each.name] += 1

    def _label(self, id: str, variable: Variable) -> Area:
        extent, usual = range(variable.address, variable.end), Type(variable.kind, variable.width)
        if usual == TYPES["int8"] and self._is_reserved(variable) and self._holds_text(extent, 1):
            usual = TYPES["text"]
        return Area(id, variable.name, extent, self._type(id, usual, extent), variable.place)

    def _block(self, number: int, block: Block) -> Area:
        name, extent = f"heap#{number}", range(block.address, block.address + block.size)
        width = next(it for it in (self._timeline.target.word, 4, 1) if block.size % it == 0)
        usual = Type(TEXT, 1) if self._holds_text(extent, width) else Type(INTEGER, width)
        place = self._timeline.image.place(block.site) if block.site else None
        return Area(name, name, extent, self._type(name, usual, extent), place)

    def _is_reserved(self, variable: Variable) -> bool:
        """Whether its directives give it only a size."""
        return not any(map(self._declared.element, self._declared.labels.get(variable.name, ())))

    def _holds_text(self, extent: range, width: int) -> bool:
        """Whether it starts with a string that is too long to be one number."""
        start = self._timeline.read(extent.start, min(len(extent), MAX_CELLS)).partition(b"\0")[0]
        words = legible(start.decode(errors=KEEP_BYTES)).split()
        is_plain = any(map(str.isascii, "".join(words))) and all(map(str.isprintable, words))
        return len(start) > width and is_plain

    def _type(self, id: str, usual: Type, extent: range) -> Type:
        wanted = self.types.get(id, usual)
        return wanted if wanted in TYPE_NAMES and wanted.width <= len(extent) else TYPES["int8"]

    def _follow(self, cells: Cells) -> None:
        for area in self._shown.values():
            if access := cells.touched(area.extent):
                index = max(access.start - area.extent.start, 0) // area.type.width
                if not 0 <= index - self._firsts.get(area.id, 0) < MAX_CELLS:
                    self.turn(area.id, index - index % MAX_CELLS)

    def _area(self, area: Area, cells: Cells) -> Json:
        first = max(min(self._firsts.get(area.id, 0), area.length - 1), 0)
        end, width = min(first + MAX_CELLS, area.length), area.type.width
        return {
            "id": area.id,
            "name": area.name,
            "address": hex(area.extent.start),
            "size": len(area.extent),
            "type": TYPE_NAMES[area.type],
            "length": area.length,
            "first": first,
            "end": end,
            "cells": cells.row(area.extent[first * width : end * width], area.type, area.extent),
            "place": self._locate(area.place),
        }

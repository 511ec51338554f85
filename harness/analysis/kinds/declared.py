"""The kinds that a program's source gives to its constants and its variables."""

import bisect
import functools
from typing import NamedTuple

from harness.analysis.code import Code
from harness.analysis.kinds.rule import CELL, Cell, Filler, Held, is_plain_integer
from harness.arch.instruction import Flow
from harness.arch.kinds import ValueKind
from harness.diagnostics import Place
from harness.source_map import FLOAT, INTEGER, Element

_KINDS = {
    Element(FLOAT, 4): ValueKind.SINGLE,
    Element(FLOAT, 8): ValueKind.DOUBLE,
    Element(INTEGER, 4): ValueKind.INT32,
    Element(INTEGER, 8): ValueKind.INT64,
}
_LOW_PART = 0x10000  # of an address, which a second instruction may add
_SAMPLE = 4096  # bytes of a variable that are read to tell what it holds


class DeclaredData(NamedTuple):
    """A label's data. It has no kind if its directives differ, or give bit patterns."""

    label: str
    extent: range
    kind: ValueKind | None
    is_zero: bool


class DeclaredKinds:
    def __init__(self, code: Code) -> None:
        self.code, self._image = code, code.image
        self.floats = frozenset(code.target.convention.float_registers)
        self.constant = functools.cache(self._constant)

    @functools.cached_property
    def telling(self) -> frozenset[int]:
        """The instructions that can start a confusion. Most programs have none."""
        return frozenset(
            at
            for at, each in self.code.instructions.items()
            if not self.floats.isdisjoint((*each.writes, *each.reads))
            or (each.flow is Flow.CALL and self.code.callee_name(at).endswith("scanf"))
        )

    @functools.cached_property
    def saturations(self) -> frozenset[int]:
        """Where a pseudo-instruction that converts a float gives a limit in place of its result."""
        found = set()
        for at, each in self.code.instructions.items():
            converts = any(it.kind.is_float for it in each.takes) and each.gives
            if converts and self.code.target.expands_instructions:
                row = self._image.row_at(at)
                parts = self.code.within(row.start, row.end) if row else {}
                found |= {it for it in parts if it != at and parts[it].writes == each.writes}
        return frozenset(found)

    def data_at(self, address: int) -> DeclaredData | None:
        index = bisect.bisect_right(self._data, address, key=lambda each: each.extent.start)
        return self._data[index - 1] if index and address in self._data[index - 1].extent else None

    def cell(self, address: int, site: int) -> Cell:
        """What a load at `site` gets from memory that is as the source left it."""
        data = self.data_at(address)
        if data is None:
            return None
        if data.kind:
            start = address - (address - data.extent.start) % data.kind.size
            if not any(self._image.read(start, data.kind.size)):
                return Filler.ZERO
        return self.element(data, site)

    def element(self, data: DeclaredData, site: int) -> Cell:
        """The same, for a load from somewhere in an array."""
        return Filler.ZERO if data.is_zero else data.kind and Held(data.kind, site, data.label)

    def _constant(self, number: int, site: int) -> Cell:
        if not number:
            return Filler.ZERO
        if self._is_address(number, site):
            return Held(ValueKind.ADDRESS, site)
        if not is_plain_integer(number) or any(map(self._spells_bits, self._image.origin(site))):
            return None
        return Held(ValueKind.INTEGER, site)

    def _is_address(self, number: int, site: int) -> bool:
        """Whether a constant is the address of a label on its line, or the high part of that."""
        words = (it for at in self._image.origin(site) for it in self._image.source_map.words(at))
        labels = filter(self._image.section_at, filter(None, map(self._image.labels.get, words)))
        return any(abs(number - each) < _LOW_PART for each in labels)

    def _spells_bits(self, place: Place) -> bool:
        source = self._image.source_map
        words = (source.resolve(word, place) for word in source.words(place))
        return any(word.lower().startswith(("0x", "0b")) for word in words)

    @functools.cached_property
    def _data(self) -> list[DeclaredData]:
        found = []
        for label, (declaration, *others) in self._image.source_map.labels.items():
            start = self._image.labels.get(label)
            if start is None or others or not declaration.size:
                continue
            content = self._image.read(start, min(declaration.size, _SAMPLE))
            kind = _KINDS.get(declaration.element) if declaration.element else None
            if kind and not kind.is_float and self._holds_bits(content, kind, declaration.place):
                kind = None
            extent = range(start, start + declaration.size)
            if not start % CELL:
                found.append(DeclaredData(label, extent, kind, not any(content)))
        return sorted(found, key=lambda each: each.extent.start)

    def _holds_bits(self, content: bytes, kind: ValueKind, place: Place) -> bool:
        if not self._image.source_map.words(place):  # the label has a line to itself
            place = place._replace(line=place.line + 1)
        numbers = (
            int.from_bytes(content[at : at + kind.size], self.code.target.byte_order, signed=True)
            for at in range(0, len(content), kind.size)
        )
        return self._spells_bits(place) or not all(map(is_plain_integer, numbers))

"""The members of a frame or a heap block: their names, their types, and which are arrays."""

import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from harness.analysis.code import Code
from harness.present.pointers import Reach
from harness.present.values import DOUBLE, UNSIGNED, accessed_as
from harness.source_map import FLOAT, INTEGER, Element, plain_number

_MAX_LOOSE = 4  # words that nothing uses and that are listed one by one; more make an array
_INT = 4


class Member(NamedTuple):
    """`name` is the program's for its offset, if it has one. If it is not typed, it is in words."""

    offset: int
    size: int
    type: Element
    name: str = ""
    is_typed: bool = True
    is_pointed_at: bool = False


class _Usage(NamedTuple):
    """All that the code does at one offset. It has no `type` if only its address is taken."""

    type: Element | None
    name: str
    is_indexed: bool
    is_pointed_at: bool


class MemberLayout:
    def __init__(self, code: Code, reaches: Iterable[Reach]) -> None:
        self._code, self._word = code, code.target.word
        by_offset = defaultdict[int, list[Reach]](list)
        for each in reaches:
            if not self._is_upper_half(each):
                by_offset[each.where.offset].append(each)
        self._usages = {at: self._usage(each) for at, each in sorted(by_offset.items())}

    def indexed_types(self, span: range) -> set[Element]:
        """Those of the arrays that start in a span."""
        usages = (it for at, it in self._usages.items() if at in span and it.is_indexed)
        return {it.type for it in usages if it.type}

    def members(self, span: range, fixed: Mapping[int, Member]) -> Iterator[Member]:
        """They fill the span, in order. Those that are `fixed` are among them."""
        starts = sorted({*(at for at in (*self._usages, *fixed) if at in span), span.stop})
        offset = span.start
        while offset < span.stop:
            later = starts[bisect.bisect_right(starts, offset) :]
            member = fixed.get(offset) or self._member(offset, later, fixed)
            yield member._replace(size=min(member.size, span.stop - offset))
            offset += member.size

    def _member(self, offset: int, later: list[int], fixed: Mapping[int, Member]) -> Member:
        usage, room = self._usages.get(offset), later[0] - offset
        if usage is None or usage.type is None or usage.type.width > room:
            return self._untyped(offset, room, usage)
        width = usage.type.width
        is_buffer = usage.is_pointed_at and width == 1 and room > self._word
        if not (usage.is_indexed or is_buffer):
            return Member(offset, width, usage.type, usage.name)
        last = offset
        for end in later:
            other = self._usages.get(end)
            if end in fixed or other is None or not _continues(usage, other, end - last):
                break
            last = end
        return Member(offset, (end - offset) // width * width, usage.type, usage.name)

    def _untyped(self, offset: int, room: int, usage: _Usage | None) -> Member:
        word, name = self._word, usage.name if usage else ""
        if usage and room > word:
            width = next(it for it in (word, _INT, 1) if room % it == offset % it == 0)
            return Member(offset, room, Element(INTEGER, width), name, False, is_pointed_at=True)
        if room > _MAX_LOOSE * word and offset % word == 0:
            return Member(offset, room - room % word, Element(INTEGER, word), is_typed=False)
        size = min(room, word - offset % word)
        return Member(offset, size, Element(INTEGER, size), name, is_typed=False)

    def _usage(self, reaches: list[Reach]) -> _Usage:
        """Loads tell more than stores, which may clear or copy several members at once."""
        accesses = [(it.access, self._type(it)) for it in reaches if it.access]
        loads = [(access, element) for access, element in accesses if not access.is_store]
        types = {element for _, element in loads or accesses}
        chosen = min(types, key=lambda it: it.width, default=None)
        if chosen and (as_float := Element(FLOAT, chosen.width)) in (it for _, it in accesses):
            chosen = as_float
        elif chosen and chosen.width < _INT and loads and not any(it.signed for it, _ in loads):
            chosen = Element(UNSIGNED, chosen.width)
        names = (self._name(each) for each in sorted(reaches, key=self._is_indirect))
        return _Usage(
            chosen,
            next(filter(None, names), ""),
            any(it.where.varies for it in reaches if it.access),
            len(accesses) < len(reaches),
        )

    def _is_indirect(self, reach: Reach) -> bool:
        convention = self._code.target.convention
        own = (convention.stack_pointer, convention.frame_pointer)
        return reach.access is not None and reach.access.base not in own

    def _type(self, reach: Reach) -> Element:
        assert reach.access
        is_float = reach.access.register in self._code.target.convention.float_registers
        is_double = self._code.instructions[reach.address].moves_doubles
        return accessed_as(DOUBLE if is_double else reach.access.size, is_float=is_float)

    def _is_upper_half(self, reach: Reach) -> bool:
        instruction = self._code.instructions[reach.address]
        return instruction.moves_doubles and reach.access in instruction.accesses[1::2]

    def _name(self, reach: Reach) -> str:
        """The constants on its line, if they have names and add up to the offset that it adds."""
        image, instruction = self._code.image, self._code.instructions[reach.address]
        place, access = image.place(reach.address), reach.access
        if place is None or (access and access.base in instruction.writes[1 - access.is_store :]):
            return ""  # a constant that moves the base is a size
        if access and reach.where.varies and reach.written_offset <= access.size:
            return ""  # it leads to a neighbour
        terms = [
            (word, number)
            for word in image.source_map.words(place)
            if (alias := image.source_map.alias(word, place)) or plain_number(word) is not None
            if (number := alias.number if alias else plain_number(word)) is not None
        ]
        is_named = any(plain_number(word) is None for word, _ in terms)
        is_whole = abs(sum(number for _, number in terms)) == abs(reach.written_offset)
        return "+".join(word for word, _ in terms) if is_named and is_whole else ""


def _continues(array: _Usage, other: _Usage, distance: int) -> bool:
    """Whether what is used at some distance from an array's last known element is another one."""
    assert array.type
    if other.name:
        return bool(array.name) and other.name.startswith(f"{array.name}+")
    is_alike = other.type is not None and other.type.width == array.type.width
    return is_alike and distance == array.type.width

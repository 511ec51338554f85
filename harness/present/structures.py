"""Heap blocks as structures or arrays, by the use that the code makes of them."""

import functools
from collections.abc import Sequence

from harness.analysis.program import analyse
from harness.present.areas import Area, member_area
from harness.present.layouts import Member, MemberLayout
from harness.present.pointers import PointsTo
from harness.present.variables import Variables
from harness.replay.kernel.heap import HeapBlock
from harness.replay.timeline import Timeline
from harness.source_map import INTEGER, Element

_MAX_FIELDS = 64  # a block with more is an array


class Structures:
    """Make one for a timeline, and ask it at any moment."""

    def __init__(self, timeline: Timeline, variables: Variables) -> None:
        self._timeline, self._variables = timeline, variables
        self._analysis = analyse(timeline.image)
        self._layouts = functools.cache(self._layouts_of)
        self._members = functools.lru_cache(self._members_of)

    def areas(self, blocks: Sequence[HeapBlock], heap: Sequence[HeapBlock]) -> list[Area]:
        """Of some among all the blocks. A field is named as in `heap#2.next` or `heap#2+8`."""
        layouts = self._layouts(frozenset(each.site for each in heap)) if blocks else {}
        return [self._area(each, self._members(layouts[each.site], each.size)) for each in blocks]

    def area_at(self, address: int) -> Area | None:
        """That of the field, or else of the block, which holds an address."""
        heap = self._timeline.heap()
        blocks = self.areas([each for each in heap if address in each.extent], heap)
        areas = (area for each in blocks for area in each.fields or [each])
        return next((each for each in areas if address in each.extent), None)

    def _area(self, block: HeapBlock, members: list[Member]) -> Area:
        def area(member: Member, suffix: str = "") -> Area:
            return member_area(self._timeline, block.name + suffix, block.address, member)

        place = self._timeline.image.place(block.site)
        if len(members) == 1:
            return area(members[0])._replace(place=place)
        fields = tuple(area(it, f".{it.name}" if it.name else f"+{it.offset}") for it in members)
        return area(self._plain(block.size))._replace(place=place, fields=fields)

    def _layouts_of(self, sites: frozenset[int]) -> dict[int, MemberLayout]:
        found = PointsTo(self._analysis, self._analysis.functions, sites, self._variables)
        return {it: MemberLayout(self._analysis.code, found.of_blocks(it)) for it in sites}

    def _members_of(self, layout: MemberLayout, size: int) -> list[Member]:
        """A block that is indexed from its start is one array, whatever else is done with it."""
        members = [part for each in layout.members(range(size), {}) for part in _parts(each)]
        is_named = any(each.name for each in members)
        if not is_named and layout.indexed_types(range(1)):
            element, *others = layout.indexed_types(range(size))
            is_uniform = not others and size % element.width == 0
            return [Member(0, size, element) if is_uniform else self._plain(size)]
        if len(members) > _MAX_FIELDS or not any(each.is_typed for each in members):
            return [self._plain(size)]
        return members

    def _plain(self, size: int) -> Member:
        width = next(it for it in (self._timeline.target.word, 4, 1) if size % it == 0)
        return Member(0, size, Element(INTEGER, width), is_typed=False)


def _parts(member: Member) -> list[Member]:
    """Two links that one pointer leads to in turn, as a tree's do, look like an array of two."""
    width = member.type.width
    if member.name or member.size != 2 * width:
        return [member]
    return [member._replace(offset=member.offset + at, size=width) for at in (0, width)]

"""Labels, heap blocks and their members as arrays, each with the type that it is first shown in."""

from typing import NamedTuple

from harness.diagnostics import Place
from harness.present.layouts import Member
from harness.present.variables import Variable
from harness.replay.timeline import Timeline
from harness.source_map import INTEGER, TEXT, Element
from harness.text import KEEP_BYTES, legible

BYTE, CHARACTER = Element(INTEGER, 1), Element(TEXT, 1)
_SAMPLED = 128  # the bytes at the start of an area that tell whether it holds text


class Area(NamedTuple):
    """`place` is where it is declared or allocated.

    A structure has `fields`, which fill it. An array with `columns` is a table, stored by rows.
    """

    name: str
    extent: range
    type: Element
    place: Place | None
    fields: tuple["Area", ...] = ()
    columns: int = 0

    @property
    def length(self) -> int:
        return len(self.extent) // self.type.width

    def name_at(self, address: int) -> str:
        """Of an element: `hand[2]`, `board[1][2]`, or `count` if there is only one."""
        index = (address - self.extent.start) // self.type.width
        if self.columns:
            return f"{self.name}[{index // self.columns}][{index % self.columns}]"
        return self.name if self.length == 1 else f"{self.name}[{index}]"


def label_area(timeline: Timeline, variable: Variable) -> Area:
    extent, element = range(variable.address, variable.end), Element(variable.kind, variable.width)
    if element == BYTE and _is_reserved(timeline, variable) and _holds_text(timeline, extent, 1):
        element = CHARACTER
    return Area(variable.name, extent, element, variable.place)


def member_area(timeline: Timeline, name: str, base: int, member: Member) -> Area:
    """An array is text while it holds some, unless the code works on wider elements of it."""
    extent, element = range(base + member.offset, base + member.offset + member.size), member.type
    may_be_text = member.size > element.width and (element.width == 1 or not member.is_typed)
    if may_be_text and _holds_text(timeline, extent, 1 if member.is_pointed_at else element.width):
        element = CHARACTER
    return Area(name, extent, element, None)


def _is_reserved(timeline: Timeline, variable: Variable) -> bool:
    """Whether its directives give it only a size."""
    declarations = timeline.image.source_map.labels.get(variable.name, ())
    return not any(each.element for each in declarations)


def _holds_text(timeline: Timeline, extent: range, width: int) -> bool:
    """Whether it starts with a string that is too long to be one number."""
    start = timeline.read(extent.start, min(len(extent), _SAMPLED)).partition(b"\0")[0]
    words = legible(start.decode(errors=KEEP_BYTES)).split()
    is_plain = any(map(str.isascii, "".join(words))) and all(map(str.isprintable, words))
    return len(start) > width and is_plain

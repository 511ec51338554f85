"""Values as the page shows them at one moment, with a mark on those that the last step touched."""

from collections.abc import Iterator

from harness.debug.session import DebugSession
from harness.present.declarations import FLOAT, TEXT
from harness.present.names import AddressContext, Names, floating, signed
from harness.replay.history.changes import Step
from harness.text import KEEP_BYTES, encode, legible
from harness.view.values import ADDRESS, HEX, UNSIGNED, Type
from harness.view.wire import Json

_CONTINUATION = 3  # the most bytes that follow the first of a character


class Cells:
    def __init__(self, session: DebugSession, names: Names, previous: Step | None) -> None:
        timeline, display = session.timeline, session.display
        self._timeline, self._names, self._target = timeline, names, timeline.target
        self._pixels = range(display.base, display.base + display.size) if display else range(0)
        self.blocks = timeline.heap()
        self.around = AddressContext(
            timeline.register(self._target.convention.stack_pointer),
            [range(each.address, each.address + each.size) for each in self.blocks],
        )
        self._marks: dict[range, str] = {}
        if previous:
            written = (range(it.address, it.address + len(it.new)) for it in previous.writes)
            self._marks = dict.fromkeys(written, "written")
            self._marks.update((it, "read") for it in previous.reads if it not in self._marks)

    def touched(self, extent: range) -> range | None:
        """The first access of the last step that overlaps some memory."""
        for access in self._marks:
            if access.start < extent.stop and extent.start < access.stop:
                return access
        return None

    def number(self, bits: int, size: int, *, is_address: bool = False) -> str:
        """Signed, unless it is known to be an address."""
        return hex(bits) if is_address or bits in self._pixels else str(signed(bits, size))

    def pointer(self, bits: int, size: int) -> str | None:
        is_word = bits and size == self._target.word
        return self._names.pointer(bits, self.around) if is_word else None

    def row(self, extent: range, of: Type, within: range) -> list[Json]:
        """The cells of a part of an area. A character that crosses an end of it is whole."""
        if of.kind == TEXT:
            return list(self._characters(extent, within))
        content, width = self._timeline.read(extent.start, len(extent)), of.width
        offsets = range(0, len(content) - width + 1, width)
        return [self.cell(extent.start + at, content[at : at + width], of.kind) for at in offsets]

    def cell(self, address: int, content: bytes, kind: str) -> Json:
        bits, size, pointer = int.from_bytes(content, self._target.byte_order), len(content), None
        if kind == TEXT:
            value = legible(content.decode(errors=KEEP_BYTES))
        elif kind == FLOAT:
            value = repr(floating(bits, size))
        elif kind == HEX:
            value = f"{bits:0{2 * size}x}"
        elif kind == UNSIGNED:
            value = str(bits)
        else:
            pointer = self.pointer(bits, size)
            value = pointer or self.number(bits, size, is_address=kind == ADDRESS)
        access = self.touched(range(address, address + size))
        return {
            "address": hex(address),
            "size": size,
            "value": value,
            "mark": self._marks[access] if access else "",
            "pointer": pointer is not None,
        }

    def _characters(self, extent: range, within: range) -> Iterator[Json]:
        address = max(extent.start - _CONTINUATION, within.start)
        end = min(extent.stop + _CONTINUATION, within.stop)
        text = self._timeline.read(address, end - address).decode(errors=KEEP_BYTES)
        for content in map(encode, text):
            if extent.start - len(content) < address < extent.stop:
                yield self.cell(address, content, TEXT)
            address += len(content)

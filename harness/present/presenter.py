"""The presenter of values: a timeline's registers, memory and stack, as data for any face."""

import functools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from harness.arch.instruction import Flow, Instruction
from harness.diagnostics import refuse
from harness.present.areas import Area, label_area
from harness.present.names import AddressContext, Names
from harness.present.parsing import parse
from harness.present.registers import RegisterView, RegisterViews
from harness.present.stack import ShownStack
from harness.present.structures import Structures
from harness.present.values import (
    ADDRESS,
    FLAGS,
    HEX,
    UNSIGNED,
    ShownValue,
    floating,
    quoted,
    signed,
)
from harness.replay.history.changes import StepVerdict
from harness.replay.timeline import Timeline
from harness.source_map import FLOAT, INTEGER, TEXT, Element
from harness.text import KEEP_BYTES, encode, legible

_CONTINUATION = 3  # the most bytes that follow the first of a character
_CHARACTERS = {code: chr(code) for code in (*b"\t\n", *range(ord(" "), ord("~") + 1))}


class ShownFlag(NamedTuple):
    name: str
    is_set: bool
    has_changed: bool


class Presenter:
    """Make one for a timeline, and ask it at any moment.

    `before` holds earlier values of registers, against which changes are marked. `around` is
    from `context`, which a caller that shows many values asks for once.
    """

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._image, self._target = timeline, timeline.image, timeline.target
        self._emulation, self.names = self._target.emulation, Names(self._image)
        self.views = RegisterViews(timeline, self.names)
        self._lowest = min(it.start for it in self._image.sections)  # no address is below it
        # The stack pointer would be named after itself, and half of a product is no pointer.
        self._unnamed = {self._target.convention.stack_pointer, *self._emulation.analysed_as}
        # A word that points into these is an address, even where it has no name.
        sections = (it for it in self._image.sections if it.writable and not it.is_runtime)
        self._data = [range(it.start, it.end) for it in sections]
        if display := self._image.executable.display:
            self._data.append(range(display.base, display.base + display.size))

    @functools.cached_property
    def stack(self) -> ShownStack:
        return ShownStack(self._timeline, self.names, self.views)

    @functools.cached_property
    def structures(self) -> Structures:
        return Structures(self._timeline, self.names.variables)

    def context(self) -> AddressContext:
        """The stack pointer and the heap blocks now."""
        stack_pointer = self._timeline.register(self._target.convention.stack_pointer)
        return AddressContext(stack_pointer, self._timeline.heap())

    def value(self, what: str | range) -> ShownValue:
        """A register, or some bytes with the name and type that their area gives them."""
        around = self.context()
        if isinstance(what, str):
            return self.register(self.views.current(what), self._timeline.registers(), around)
        area, content = self.area_at(what.start), self._timeline.read(what.start, len(what))
        if len(content) < len(what):
            raise refuse("usage", f"The program has no memory at {what.start:#x}.")
        if area and len(what) == area.type.width and what.start in area.extent[:: len(what)]:
            return self.element(area, what.start, content, around)
        return self.cell(what.start, content, around)

    # Registers

    def registers(self, before: Mapping[str, int] | None = None) -> list[ShownValue]:
        now, around = self._timeline.registers(), self.context()
        earlier, found = {**now, **(before or {})}, []
        for view in self.views.shown():
            shown = self.register(view, now, around)
            # A change to the part that is not shown counts too, except beside the flags.
            has_changed = self._bits(view, earlier) != self._bits(view, now) or (
                view.type.kind != FLAGS and earlier[view.register] != now[view.register]
            )
            found.append(shown._replace(has_changed=True) if has_changed else shown)
        return found

    def register(
        self, view: RegisterView, values: Mapping[str, int], around: AddressContext
    ) -> ShownValue:
        """One of them, given the values of the registers at some moment."""
        view = view.fitted_to(values)
        bits = self._bits(view, values)
        context = None if view.is_number and view.type.kind == INTEGER else around
        shown = self._show(view.name, view.register, view.type, bits, context)
        is_misnamed = shown.pointer and view.register in self._unnamed
        return shown._replace(pointer=None) if is_misnamed else shown

    def flags(self, before: Mapping[str, int] | None = None) -> list[ShownFlag]:
        """None, unless the program uses them."""
        found = []
        for name, (register, bit) in self._emulation.flags.items():
            if self.views.is_used(register):
                now = self._timeline.register(register)
                changed = now ^ (before or {}).get(register, now)
                found.append(ShownFlag(name, bool(now >> bit & 1), bool(changed >> bit & 1)))
        return found

    def _bits(self, view: RegisterView, values: Mapping[str, int]) -> int:
        """A register that holds the flags may hold more, which is left out."""
        if view.type.kind != FLAGS:
            return view.bits(values)
        flags = self._emulation.flags.values()
        return values[view.register] & sum(1 << bit for _, bit in flags)

    # Memory

    def area_at(self, address: int) -> Area | None:
        """The label, block, field or slot that a pointer leads to."""
        if variable := self.names.variables.at(address):
            return label_area(self._timeline, variable)
        return self.structures.area_at(address) or self.stack.area_at(address)

    def memory(self, area: Area, indexes: range, around: AddressContext) -> list[ShownValue]:
        """Some elements of an area. A character that crosses an end of them is whole."""
        width = area.type.width
        extent = area.extent[indexes.start * width : indexes.stop * width]
        if area.type.kind == TEXT:
            return [self.element(area, *it, around) for it in self._characters(extent, area.extent)]
        content = self._timeline.read(extent.start, len(extent))
        return [
            self.element(area, extent.start + at, content[at : at + width], around)
            for at in range(0, len(content) - width + 1, width)
        ]

    def element(
        self, area: Area, address: int, content: bytes, around: AddressContext
    ) -> ShownValue:
        """Some bytes, with the name and kind that an area gives them."""
        return self._stored(area.name_at(address), address, content, area.type.kind, around)

    def cell(self, address: int, content: bytes, around: AddressContext) -> ShownValue:
        """Some bytes anywhere. They are an integer unless they are one element of a variable."""
        variable, size = self.names.variables.at(address), len(content)
        kind = variable.kind if variable and variable.width == size else INTEGER
        return self._stored(self.names.cell(address, size, around), address, content, kind, around)

    def _characters(self, extent: range, within: range) -> Iterator[tuple[int, bytes]]:
        address = max(extent.start - _CONTINUATION, within.start)
        end = min(extent.stop + _CONTINUATION, within.stop)
        text = self._timeline.read(address, end - address).decode(errors=KEEP_BYTES)
        for content in map(encode, text):
            if extent.start - len(content) < address < extent.stop:
                yield address, content
            address += len(content)

    # The current step

    def instructions(self, address: int) -> list[Instruction]:
        """Those of the step at an address."""
        span = range(address, self._timeline.steps[address])
        return list(filter(None, map(self._timeline.code.instructions.get, span)))

    def verdict(self) -> StepVerdict | None:
        """Only a branch is tried out, since any other step may be a long call of a library."""
        own = self.instructions(self._timeline.pc)
        if any(each.flow is Flow.BRANCH for each in own):
            step = self._timeline.describe()
            return step.verdict if step else None
        is_skipped = any(each.predicate for each in own) and self._timeline.is_skipped
        return StepVerdict.SKIPPED if is_skipped else None

    # Values that the user types

    def parse_register(self, register: str, text: str, *, is_hex: bool = False) -> dict[str, int]:
        """The new values of the one or two registers that a shown register stands for."""
        view = self.views.current(register).fitted_to(self._timeline.registers())
        if register in self._target.convention.constant or view.type.kind == FLAGS:
            raise refuse("usage", "That register cannot be changed.")
        kind, width = view.type
        return view.split(self.parse_cell(Element(HEX if is_hex else kind, width), text))

    def parse_cell(self, element: Element, text: str, held: bytes = b"") -> int:
        """`held` is what the cell holds now."""
        address_named = functools.partial(self.names.address_named, around=self.context())
        return parse(text, element, self._image, address_named, held)

    # The written form of every value

    def _stored(
        self, name: str, address: int, content: bytes, kind: str, around: AddressContext
    ) -> ShownValue:
        where, element = range(address, address + len(content)), Element(kind, len(content))
        bits = int.from_bytes(content, self._target.byte_order)
        if kind == TEXT:
            character = legible(content.decode(errors=KEEP_BYTES))
            return ShownValue(name, where, element, bits, quoted(content), character=character)
        return self._show(name, where, element, bits, around)

    def _show(
        self,
        name: str,
        where: str | range,
        element: Element,
        bits: int,
        around: AddressContext | None,
    ) -> ShownValue:
        """`around` is None for a number that is known to be no address."""
        (kind, width), pointer, character = element, None, ""
        if kind == FLOAT:
            literal = repr(floating(bits, width))
        elif kind == HEX:
            literal = f"{bits:0{2 * width}x}"
        elif kind == UNSIGNED:
            literal = str(bits)
        elif kind == FLAGS:
            flags = self._emulation.flags.items()
            literal = "".join(flag for flag, (_, bit) in flags if bits >> bit & 1) or "none"
        else:
            is_address = kind == ADDRESS
            if around is not None and bits >= self._lowest and width == self._target.word:
                pointer = self.names.pointer(bits, around)
                for each in self._data:
                    is_address |= bits in each
            literal = hex(bits) if bits and is_address else str(signed(bits, width))
            character = _CHARACTERS.get(bits, "")
        return ShownValue(name, where, element, bits, literal, pointer, character)

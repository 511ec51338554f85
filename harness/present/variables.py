"""The user's data labels, each with a size and a type."""

import bisect
import os
from collections.abc import Iterator
from typing import NamedTuple

from harness.analysis.code import Code
from harness.arch.instruction import Access, Combine, Copy, Flow, Term
from harness.diagnostics import Place
from harness.source_map import FLOAT, INTEGER, Declaration, Element
from harness.toolchain.assemble.objects import OBJECT
from harness.toolchain.elf.image import Image, Symbol

_WIDTHS = (1, 2, 4, 8)


class Variable(NamedTuple):
    """`is_typed` is false while nothing has told what it holds; it then counts as bytes."""

    name: str
    address: int
    size: int
    kind: str  # INTEGER, FLOAT or TEXT
    width: int  # of one element
    place: Place | None
    is_typed: bool = True

    @property
    def end(self) -> int:
        return self.address + self.size

    @property
    def length(self) -> int:
        return self.size // self.width


class Variables:
    """In the order of their addresses. Two labels of one address are two variables."""

    def __init__(self, image: Image) -> None:
        self._image = image
        self._all = list(self._find())
        self._addresses = [each.address for each in self._all]
        self._indexes = {each.name: index for index, each in enumerate(self._all)}
        if not all(each.is_typed for each in self._all):
            floats = image.target.convention.float_registers
            for address, access in _accesses(Code(image), self):
                self.refine(address, access.size, is_float=access.register in floats)

    def __iter__(self) -> Iterator[Variable]:
        return iter(self._all)

    def named(self, name: str) -> Variable | None:
        return self._all[self._indexes[name]] if name in self._indexes else None

    def at(self, address: int) -> Variable | None:
        """The one that holds an address."""
        index = bisect.bisect_right(self._addresses, address)
        return self._all[index - 1] if index and address < self._all[index - 1].end else None

    def refine(self, address: int, size: int, *, is_float: bool = False) -> None:
        """Take in a load or store of the user's. The first one types what has no type yet."""
        found = self.at(address)
        if not found or found.is_typed or size not in _WIDTHS or size > found.size:
            return
        if (address - found.address) % size == 0:
            kind = FLOAT if is_float and size in _WIDTHS[2:] else INTEGER
            first = bisect.bisect_left(self._addresses, found.address)
            for index in range(first, bisect.bisect_right(self._addresses, found.address)):
                self._all[index] = self._all[index]._replace(kind=kind, width=size, is_typed=True)

    def _find(self) -> Iterator[Variable]:
        image = self._image
        places_data_itself = image.executable.system.places_data_itself
        starts = sorted({each.address for each in image.symbols if not each.is_internal})
        for symbol in image.symbols:
            # Space reserved at the end of a data segment may lie beyond its section.
            section = image.section_at(symbol.address)
            is_open_ended = places_data_itself and not (section and section.executable)
            if image.in_runtime(symbol.address) or not self._is_users(symbol):
                continue
            declaration, element, size = self._declaration(symbol.name)
            if section and section.executable and not image.is_data(symbol.address):
                if image.row_at(symbol.address) or not (element or size):
                    continue
            index = bisect.bisect_right(starts, symbol.address)
            end = section.end if section else symbol.address
            if is_open_ended:
                end = max(end, symbol.address + (size or 1))
            room = min([*starts[index : index + 1], end]) - symbol.address
            if not room or (size == 0 and not symbol.size):
                continue  # it only marks where something ends
            size = min(symbol.size or size or room, room)
            kind, width = element if element and element.width <= size else Element(INTEGER, 1)
            place = declaration.place if declaration else None
            yield Variable(symbol.name, symbol.address, size, kind, width, place, bool(element))

    def _is_users(self, symbol: Symbol) -> bool:
        """Beside the C library, the user's symbols are made local to their own objects."""
        executable = self._image.executable
        if symbol.is_internal or symbol.is_function:
            return False
        if not executable.libc:
            return symbol.name != "_GLOBAL_OFFSET_TABLE_"
        if not symbol.file:
            return symbol.name in executable.exports
        return symbol.file in (OBJECT, "user.o", *map(os.path.basename, executable.sources))

    def _declaration(self, name: str) -> tuple[Declaration | None, Element | None, int | None]:
        """Several files may declare one name. What they differ in is left open."""
        found = self._image.source_map.labels.get(name, ())
        elements, sizes = {each.element for each in found}, {each.size for each in found}
        return (
            next(iter(found), None),
            elements.pop() if len(elements) == 1 else None,
            sizes.pop() if len(sizes) == 1 else None,
        )


def _accesses(code: Code, variables: Variables) -> Iterator[tuple[int, Access]]:
    """Loads and stores with the address that each starts from, reading the code from top to bottom.

    An index counts as zero. The data-flow analysis would forget a pointer that a loop moves.
    """
    image, convention = code.image, code.target.convention
    known: dict[str, int] = {}

    def value(term: Term) -> int | None:
        return known.get(term) if isinstance(term, str) else term

    def address_in(term: Term) -> int | None:
        number = value(term)
        return (
            number
            if number is not None and (image.section_at(number) or variables.at(number))
            else None
        )

    for _, instruction in sorted(code.instructions.items()):
        for access in instruction.whole_accesses:
            if (base := value(access.base)) is not None:
                yield base + access.offset, access
        for effect in instruction.effects:
            result = None
            if isinstance(effect, Access):
                if (base := value(effect.base)) is not None:
                    section = image.section_at(base + effect.offset)
                    if section and not section.writable:  # a literal pool
                        result = image.number(base + effect.offset, effect.size)
                if effect.is_store:
                    continue
            elif isinstance(effect, Copy) and (source := value(effect.source)) is not None:
                result = source + effect.offset
            elif isinstance(effect, Combine) and effect.operation in ("add", "index", "or"):
                result = address_in(effect.left) or address_in(effect.right)
                if result and isinstance(effect.right, int):
                    result += effect.right
            target = str(effect.register if isinstance(effect, Access) else effect.to)
            known.pop(target, None)
            if result is not None:
                known[target] = result
        if instruction.flow in (Flow.RETURN, Flow.JUMP):
            known.clear()
        elif instruction.flow in (Flow.CALL, Flow.SYSTEM_CALL):
            for register in convention.results:
                known.pop(register, None)

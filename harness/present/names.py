"""The user's names for addresses, cells and registers."""

import bisect
import functools
import operator
from collections.abc import Sequence
from typing import NamedTuple

from harness.arch.target import Spelling
from harness.diagnostics import Place
from harness.host.process import MIB
from harness.present.values import FREED
from harness.present.variables import Variables
from harness.replay.kernel.heap import HeapBlock
from harness.source_map import plain_number
from harness.toolchain.elf.image import Image

_STACK_BELOW, _STACK_ABOVE = 4096, 8 * MIB  # how far from the stack pointer the stack is seen


class AddressContext(NamedTuple):
    """The stack and the heap at one moment, which name the addresses that have no label."""

    stack_pointer: int | None = None
    heap: Sequence[HeapBlock] = ()  # in the order of their addresses, freed ones too


class Written(NamedTuple):
    """A register as a line of source has it."""

    name: str
    size: int  # in bytes, from its low end


_NOWHERE = AddressContext()
_START = operator.attrgetter("address")


class Names:
    def __init__(self, image: Image) -> None:
        self._image, self._target = image, image.target
        self._spell, self._source_map = image.executable.system.spell, image.source_map
        self.variables = Variables(image)
        self._static_end = max(
            [it.end for it in self.variables] + [it.end for it in image.rows], default=0
        )
        self._largest = 256**self._target.word // 2 - 1  # a search for a minimum starts with it
        convention = self._target.convention
        plain = (*convention.registers, *convention.float_registers)
        spellings = {name: Spelling(name, self._target.word) for name in plain}
        spellings.update(self._target.spellings)
        spelled = {self._spell(name): it for name, it in spellings.items()}
        # A dialect that drops the sign before a register keeps it before a number.
        self._spellings = spellings | {k: it for k, it in spelled.items() if not k.isdigit()}
        self._on_line = functools.cache(self._registers_on_line)

    # Memory

    def address(self, address: int, around: AddressContext = _NOWHERE) -> str:
        """As in `deck+13`, `main+8`, `sp+16` or `heap#2+4`; failing those, in hexadecimal."""
        return self.pointer(address, around) or hex(address)

    def pointer(self, address: int, around: AddressContext = _NOWHERE) -> str | None:
        """The name of an address, if it is in something of the user's, or just past a variable."""
        if address <= self._static_end:
            if variable := self.variables.at(address) or self.variables.at(address - 1):
                return _offset(variable.name, address - variable.address)
            if self._image.row_at(address) and (label := self._image.label_at(address)):
                return _offset(label.name, address - label.address)
        index = bisect.bisect_right(around.heap, address, key=_START)
        if index and address <= (block := around.heap[index - 1]).extent.stop:
            return _offset(block.name, address - block.address) + (FREED if block.is_freed else "")
        stack = around.stack_pointer
        if address == self._largest or not stack:
            return None
        if stack > _STACK_ABOVE and -_STACK_BELOW <= address - stack < _STACK_ABOVE:
            return _offset(self._spell(self._target.convention.stack_pointer), address - stack)
        return None

    def address_named(self, name: str, around: AddressContext = _NOWHERE) -> int | None:
        """The reverse of `pointer`, for a name without an offset."""
        if name in self._image.labels:
            return self._image.labels[name]
        if self.typed_register(name) == {self._target.convention.stack_pointer}:
            return around.stack_pointer
        return next((each.address for each in around.heap if each.name == name), None)

    def cell(self, address: int, size: int, around: AddressContext = _NOWHERE) -> str:
        """Some bytes of memory: `count`, `hand[2]`, or if they are not one element, `[sp+16]`."""
        variable = self.variables.at(address)
        if variable and size == variable.width and (address - variable.address) % size == 0:
            index = (address - variable.address) // size
            return variable.name if variable.length == 1 else f"{variable.name}[{index}]"
        return f"[{self.address(address, around)}]"

    # Registers

    def register(self, register: str, origin: Sequence[Place] = ()) -> Written:
        """As the lines of an instruction name it, or else as the dialect does."""
        return self.written(register, origin) or Written(self._spell(register), self._target.word)

    def written(self, register: str, origin: Sequence[Place]) -> Written | None:
        """As the lines of an instruction name it, if they do."""
        return next(filter(None, (self._on_line(place).get(register) for place in origin)), None)

    def part(self, register: str, size: int) -> str | None:
        """The architecture's name for the low bytes of a register, as in `w0`."""
        wanted = Spelling(register, size)
        if size == self._target.word:
            return None
        return next((name for name, it in self._target.spellings.items() if it == wanted), None)

    def meanings(self, word: str) -> set[str]:
        """The registers that a word stands for, anywhere in the program."""
        aliases = self._source_map.aliases.get(word, ())
        found = [self._resolve(it.text, it.place) for it in aliases] or [
            self._spellings.get(word.lower())
        ]
        return {each.register for each in found if each}

    def typed_register(self, word: str) -> set[str]:
        """The same, with or without `$`: GDB puts one before any register, and a shell eats it."""
        bare = word.removeprefix("$")
        return self.meanings(bare) or self.meanings(f"${bare}")

    def spelling(self, word: str, place: Place) -> Spelling | None:
        """What a typed word stands for at a line or, if it is not defined there, elsewhere."""
        bare = word.removeprefix("$")
        places = (place, *(each.place for each in self._source_map.aliases.get(bare, ())))
        found = (self._resolve(each, at) for at in places for each in (bare, f"${bare}"))
        return next(filter(None, found), None)

    def constant(self, word: str, place: Place) -> int | None:
        """The number that an alias stands for, in the same way."""
        source_map = self._source_map
        alias = source_map.alias(word, place) or next(iter(source_map.aliases.get(word, ())), None)
        if alias is None:
            return None
        if alias.number is not None:
            return alias.number
        text = source_map.resolve(word, alias.place)
        other = source_map.alias(alias.text, alias.place)
        return other.number if other and other.number is not None else plain_number(text)

    def _registers_on_line(self, place: Place) -> dict[str, Written]:
        found: dict[str, Written] = {}
        for word in (each.partition(".")[0] for each in self._source_map.words(place)):  # v0.4s
            if spelling := self._resolve(word, place):
                for register in self._target.covered_by(spelling):
                    found.setdefault(register, Written(word, spelling.size))
        return found

    def _resolve(self, word: str, place: Place) -> Spelling | None:
        return self._spellings.get(self._source_map.resolve(word, place).lower())


def _offset(name: str, offset: int) -> str:
    return f"{name}{offset:+}" if offset else name

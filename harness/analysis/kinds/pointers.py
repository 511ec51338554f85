"""Constant propagation that also follows a pointer as it walks an array, and through the stack."""

from typing import NamedTuple

from harness.analysis.kinds.declared import DeclaredKinds
from harness.analysis.kinds.memory import Location
from harness.arch.instruction import Access, Combine, Copy, Effect, Instruction, Term


class Known(NamedTuple):
    """A number or, unless it is exact, an address plus some index."""

    number: int
    is_exact: bool = True


class Pointers:
    """`values` are by register, and by address for those that were saved."""

    def __init__(self, declared: DeclaredKinds, values: dict[Term, Known]) -> None:
        self._declared, self._image, self.values = declared, declared.code.image, values

    def copy(self) -> "Pointers":
        return Pointers(self._declared, self.values.copy())

    def exact(self, register: str) -> int | None:
        known = self.values.get(register)
        return known.number if known and known.is_exact else None

    def read(self, register: str, size: int) -> bytes:
        address = self.exact(register)
        return b"" if address is None else self._image.read(address, size)

    def locate(self, base: Term, offset: int, size: int, *, is_indexed: bool = False) -> Location:
        """An index may lead from the end of one variable into the next, as in `table-4($t0)`."""
        known = self._of(base)
        if known is None:
            return None
        address = known.number + offset
        if known.is_exact and not is_indexed:
            return address
        data = self._declared.data_at(address)
        return (
            data if data and 2 * (address + size - data.extent.start) <= len(data.extent) else None
        )

    def accessed(self, access: Access) -> Location:
        return self.locate(access.base, access.offset, access.size, is_indexed=access.indexed)

    def execute(self, instruction: Instruction) -> None:
        for effect in instruction.effects:
            to: Location | str
            if not isinstance(effect, Access):
                to, value = effect.to, self._computed(effect)
            elif effect.is_store:
                to, value = self.accessed(effect), self._of(effect.register)
            else:
                to, value = str(effect.register), self._loaded(effect)
            if isinstance(effect, Access) and effect.size != self._image.target.word:
                value = None
            if isinstance(to, int | str):
                self.values.pop(to, None)
                self.values.update({to: value} if value else {})

    def join(self, other: "Pointers") -> bool:
        """Merge `other` into this one, and tell whether that changed anything."""
        before, self.values = self.values, {}
        for name, ours in before.items():
            theirs = other.values.get(name)
            if ours == theirs:
                self.values[name] = ours
            elif theirs and (data := self._declared.data_at(ours.number)):
                if theirs.number in data.extent:
                    self.values[name] = Known(data.extent.start, is_exact=False)
        return before != self.values

    def _of(self, term: Term) -> Known | None:
        return Known(term) if isinstance(term, int) else self.values.get(term)

    def _loaded(self, access: Access) -> Known | None:
        address = self.accessed(access)
        if not isinstance(address, int):
            return None
        section = self._image.section_at(address)
        if section is None:
            return self.values.get(address)
        number = None if section.writable else self._image.number(address, access.size)
        return None if number is None else Known(number)

    def _computed(self, effect: Effect) -> Known | None:
        if isinstance(effect, Copy):
            source = self._of(effect.source)
            return source and source._replace(number=source.number + effect.offset)
        if not isinstance(effect, Combine):
            return None
        left, right = self._of(effect.left), self._of(effect.right)
        if left and right and left.is_exact and right.is_exact:
            if effect.operation in ("add", "sub"):
                sign = 1 if effect.operation == "add" else -1
                return Known(left.number + sign * right.number)
            if effect.operation == "or":
                return Known(left.number | right.number)
        bases = [it for it in (left, right) if it and self._image.section_at(it.number)]
        if effect.operation in ("add", "index") and len(bases) == 1:
            return Known(bases[0].number, is_exact=False)
        return None

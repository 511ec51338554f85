"""The kinds in registers and memory at one moment, and what instructions and calls do to them."""

from collections.abc import Callable, Iterable

from harness.analysis.kinds.declared import DeclaredKinds
from harness.analysis.kinds.memory import Location, MemoryKinds
from harness.analysis.kinds.rule import (
    CELL,
    INTEGERS,
    UNKNOWN_CELLS,
    Cell,
    Cells,
    Filler,
    Held,
    Mismatch,
    either,
    misuse,
)
from harness.arch.instruction import Access, Combine, Compute, Copy, Instruction, Term
from harness.arch.kinds import Operand, ValueKind

WRONG_KIND = "wrong-kind"


class KindState:
    """What is computed from a misused value has no kind, so that a mistake is told once."""

    def __init__(self, declared: DeclaredKinds) -> None:
        self._declared = declared
        self.registers: dict[str, Cells] = {}
        self.memory = MemoryKinds(declared)

    @classmethod
    def at_start(cls, declared: DeclaredKinds) -> "KindState":
        state = cls(declared)
        state.registers = dict.fromkeys(declared.floats, (Filler.BLANK, Filler.BLANK))
        return state

    def copy(self) -> "KindState":
        copy = KindState(self._declared)
        copy.registers, copy.memory = self.registers.copy(), self.memory.copy()
        return copy

    def join(self, other: "KindState", site: int) -> bool:
        """Merge `other` into this one, and tell whether that changed anything."""
        before = self.registers
        self.registers = {
            name: (either(low, theirs[0]), either(high, theirs[1]))
            for name, (low, high) in before.items()
            if (theirs := other.registers.get(name))
        }
        return self.memory.join(other.memory, site) or before != self.registers

    def forget(self, registers: Iterable[str]) -> None:
        for name in registers:
            self.registers.pop(name, None)

    def judge(self, site: int, operands: Iterable[Operand], callee: str = "") -> Mismatch | None:
        for each in operands:
            is_float = each.kind.is_float or each.register in self._declared.floats
            if found := misuse(each.kind, self._cells(each), in_float_register=is_float):
                return Mismatch(site, each, *found, callee)
        return None

    # Calls

    def receive(self, site: int, results: Iterable[Operand]) -> None:
        for each in results:
            self._set(each, Held(each.kind, site, is_input=not each.kind.is_float))

    def scan(self, site: int, kind: ValueKind, where: Location, *, is_short: bool) -> None:
        """A call has stored a number. With `is_short`, a load of 64 bits would get another."""
        held = Held(kind, site, is_input=not kind.is_float, is_short=is_short)
        for offset in reversed(range(0, kind.size, CELL)):
            self.memory.store(_shifted(where, offset), held)

    # Instructions

    def execute(
        self, site: int, instruction: Instruction, locate: Callable[[Access], Location]
    ) -> Mismatch | None:
        mismatch = self.judge(site, instruction.takes)
        result = None if mismatch else self._result(site, instruction)
        for effect in instruction.effects:
            if isinstance(effect, Access):
                self._access(site, instruction, effect, locate(effect))
            elif instruction.gives and (source := self._carried(effect)) is not None:
                self._move(instruction, effect.to, self._read(site, source), _is_narrow(effect))
                result = None
            else:
                self.registers.pop(effect.to, None)
        if result:
            self._set(instruction.gives[0], *result)
        return mismatch

    def _carried(self, effect: Copy | Combine | Compute) -> Term | None:
        """The register or the constant whose kind an effect moves. An offset keeps an address."""
        match effect:
            case Copy(_, int(source), offset):
                return source + offset
            case Copy(_, term, 0) | Combine(_, "or", term, 0) | Combine(_, "or", 0, term):
                return term
            case Copy(_, str(base)) | Combine(_, "or", str(base), int()):
                return base if _is_address(self.registers.get(base, UNKNOWN_CELLS)[0]) else None
        return None

    def _result(self, site: int, instruction: Instruction) -> tuple[Cell, Cell] | None:
        """What arithmetic or a conversion gives, and the stray high half that goes with it."""
        if not instruction.gives or instruction.access:
            return None
        kind, operands = instruction.gives[0].kind, [self._cells(it) for it in instruction.takes]
        is_floating = any(it.kind.is_float for it in (*instruction.takes, *instruction.gives))
        if is_floating:
            is_zero = operands and all(low is Filler.ZERO for low, _ in operands)
            return Filler.ZERO if is_zero else Held(kind, site), None
        is_shifted = any(isinstance(it, Combine) and it.shift for it in instruction.effects)
        if is_shifted or not operands or not all(_is_integer(low) for low, _ in operands):
            return None
        strays = (high for _, high in operands if _is_short(high))
        return Held(kind, site), next(strays, None)

    def _access(self, site: int, instruction: Instruction, access: Access, where: Location) -> None:
        is_whole = access.size >= CELL and not (access.indexed and len(instruction.uses) < 2)
        if access.is_store:
            cells = self._read(site, access.register) if is_whole else UNKNOWN_CELLS
            for index, offset in enumerate(range(0, access.size, CELL)):
                self.memory.store(_shifted(where, offset), cells[index] if index < 2 else None)
        elif isinstance(access.register, str):
            cells = self._load(site, access, where) if is_whole else UNKNOWN_CELLS
            is_narrow = access.size == CELL and not access.signed
            self._move(
                instruction,
                access.register,
                cells if instruction.gives else UNKNOWN_CELLS,
                is_narrow,
            )

    def _load(self, site: int, access: Access, where: Location) -> Cells:
        image = self._declared.code.image
        if isinstance(access.base, int) and not self._declared.data_at(access.base + access.offset):
            literal = image.number(access.base + access.offset, access.size)
            return UNKNOWN_CELLS if literal is None else self._read(site, literal)
        low = self.memory.load(where, site)
        high = low if access.size == CELL else self.memory.load(_shifted(where, CELL), site)
        if isinstance(low, Held) and low.label:
            low = low._replace(site=site)
        if isinstance(low, Held) and low.is_input and (_is_short(low) or _is_short(high)):
            low = low._replace(is_short=False)
            return low, low if access.size == CELL else Held(low.kind, site, is_short=True)
        return low, high

    def _move(self, instruction: Instruction, to: str, cells: Cells, is_narrow: bool) -> None:
        low, high = cells
        if isinstance(low, Held) and low.kind is ValueKind.DOUBLE and instruction.gives:
            low = low._replace(is_split=instruction.gives[0].kind.size == CELL)
        if is_narrow:
            high = Filler.BLANK if to in self._declared.floats else Filler.ZERO
        self.registers[to] = low, high

    def _read(self, site: int, term: Term) -> Cells:
        if isinstance(term, int):
            cell = self._declared.constant(self._declared.code.target.signed(term), site)
            return cell, cell
        if site in self._declared.saturations:
            return Filler.ZERO, None  # it suits the kind that the other paths give
        return self.registers.get(term, UNKNOWN_CELLS)

    def _cells(self, operand: Operand) -> Cells:
        low, high = self.registers.get(operand.register, UNKNOWN_CELLS)
        return low, self.registers.get(operand.upper, UNKNOWN_CELLS)[0] if operand.upper else high

    def _set(self, operand: Operand, cell: Cell, stray: Cell = None) -> None:
        high: Cell = Filler.BLANK if operand.register in self._declared.floats else Filler.ZERO
        if operand.kind.size > CELL:
            high = stray or cell
        self.registers.update(dict.fromkeys(operand.registers, (cell, high)))


def _is_narrow(effect: Copy | Combine | Compute) -> bool:
    return not isinstance(effect, Compute) and effect.narrow


def _is_address(cell: Cell) -> bool:
    return isinstance(cell, Held) and cell.kind is ValueKind.ADDRESS


def _is_integer(cell: Cell) -> bool:
    return cell is Filler.ZERO or (isinstance(cell, Held) and cell.kind in INTEGERS)


def _is_short(cell: Cell) -> bool:
    return isinstance(cell, Held) and cell.is_short


def _shifted(where: Location, offset: int) -> Location:
    return where + offset if isinstance(where, int) else where

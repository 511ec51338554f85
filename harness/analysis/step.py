"""The effect of one instruction on a state, short of calls and returns."""

from collections.abc import Hashable

from harness.analysis import conditions
from harness.analysis.code import Code
from harness.analysis.events import Event, What
from harness.analysis.instruction import FLAGS, Access, Combine, Compute, Copy, Instruction, Term
from harness.analysis.values import Kind, Opaque, Relation, Slot, State, Taken, Value

# Marks on a path. A register's name as a mark is where its entry value was lost.
LAST_BRANCH = "last branch"
LAST_CLAIM = "last lowering of sp"
MISALIGNED = "where sp became misaligned"
PRINTED = "first output that is still buffered"
FLUSHED = "has flushed"


class Stepper:
    """Steps through one function. `given` are the registers that mean something on entry."""

    def __init__(self, code: Code, given: frozenset[str], *, has_caller: bool) -> None:
        self.code, self.convention = code, code.target.convention
        self.sp = self.convention.stack_pointer
        self.given = given
        self.owed = (*self.convention.callee_saved, self.convention.link) if has_caller else ()
        self._precious = frozenset((*self.convention.callee_saved, self.convention.link))
        self.events: list[Event] = []
        self.needs: set[str] = set()
        self.touches: set[str] = set()
        self.uses_stack = False

    def initial_state(self) -> State:
        names = (*self.convention.registers, *self.convention.float_registers, FLAGS)
        return State({name: Value(name) for name in names})

    def report(
        self, state: State, what: What, address: int, register: str = "", *more: int | None
    ) -> None:
        event = Event(what, address, register, *more)
        self.events.append(event._replace(branch=state.marks.get(LAST_BRANCH)))

    def is_missing(self, value: Value) -> bool:
        """Whether using the value would be a mistake."""
        if isinstance(value.base, str):
            return value.base not in self.given and not value.reloaded
        return isinstance(value.base, Taken)

    def value(self, state: State, term: Term) -> Value:
        if isinstance(term, int):
            return Value(None, term)
        value = state.registers[term]
        if isinstance(value.base, str):
            self.touches.add(value.base)
        return value

    def use(self, state: State, register: str, address: int) -> None:
        value = self.value(state, register)
        if isinstance(value.base, str) and not value.reloaded:
            self.needs.add(value.base)
        if not self.is_missing(value):
            return
        if isinstance(value.base, Taken):
            what = What.OVERWRITTEN if value.base.certain else What.MAYBE_OVERWRITTEN
            self.report(state, what, address, register, value.base.call)
            state.registers[register] = Value(Opaque(address, register, Kind.UNTRACKED), 0, address)
        else:
            self.report(state, What.UNSET, address, str(value.base))
            state.registers[register] = value._replace(reloaded=True)  # one finding is enough

    def use_as_handle(self, state: State, register: str, address: int) -> None:
        value = state.registers[register]
        if isinstance(value.base, Opaque) and value.kind is Kind.COUNT and not value.offset:
            if value.base.register == register:
                self.report(state, What.STALE_RESULT, address, register, value.base.address)

    def execute(self, state: State, instruction: Instruction, address: int) -> None:
        for register in instruction.uses:
            self.use(state, register, address)
        for effect in instruction.effects:
            if isinstance(effect, Copy):
                self._copy(state, effect, address)
            elif isinstance(effect, Access):
                self._access(state, effect, address)
            elif isinstance(effect, Compute):
                self.write(state, effect.to, self.fresh(state, address, effect.to), address)
            else:
                self.write(state, effect.to, self._combine(state, effect, address), address)

    def fresh(
        self, state: State, address: int, register: str, kind: Kind = Kind.PLAIN, where: int = 0
    ) -> Value:
        base = Opaque(address, register, kind, where)
        if state.facts:
            conditions.forget(base, state.facts)
        return Value(base)

    def write(self, state: State, register: str, value: Value, address: int) -> None:
        old = state.registers[register]
        state.registers[register] = Value(value.base, value.offset, address, value.reloaded)
        if register == self.sp:
            self._move_stack(state, old, value, address)
        elif (
            register in self.owed
            and old.is_entry_of(register)
            and not self._is_kept(state, register)
        ):
            state.marks[register] = address
            if register != self.convention.link:
                self.report(state, What.UNSAVED, address, register)

    def _is_kept(self, state: State, register: str) -> bool:
        in_register = any(value.is_entry_of(register) for value in state.registers.values())
        return in_register or state.slot_holding(register) is not None

    def _move_stack(self, state: State, old: Value, new: Value, address: int) -> None:
        if new.base == old.base and new.offset < old.offset:
            state.marks[LAST_CLAIM] = address
        if new.base != self.sp or new.offset % self.stack_unit == 0:
            state.marks.pop(MISALIGNED, None)
        else:
            state.marks.setdefault(MISALIGNED, address)
        for at, slot in state.slots.items():
            if slot.below and slot.call is None and at[0] == new.base and at[1] >= new.offset:
                state.slots[at] = slot._replace(below=False)  # stored first and claimed after

    @property
    def stack_unit(self) -> int:
        convention = self.convention
        return (
            convention.stack_alignment
            if convention.faults_on_misaligned_sp
            else self.code.target.word
        )

    def _copy(self, state: State, copy: Copy, address: int) -> None:
        value = self.value(state, copy.source)
        if isinstance(copy.source, str) and self.is_missing(value):
            if value.base not in self._precious or not self.owed:  # else it is being saved
                self.use(state, copy.source, address)
                value = state.registers[copy.source]
        value = value._replace(offset=value.offset + copy.offset)
        if value.base is None:
            value = Value(None, self._wrap(value.offset, copy.narrow))
        elif copy.narrow and value.base in self._precious:
            value = self.fresh(state, address, copy.to, Kind.HALF)
        elif isinstance(value.base, Opaque) and value.kind is Kind.COUNT:
            value = self.fresh(state, address, copy.to)  # the user knows that it is a result
        self.write(state, copy.to, value, address)

    def _wrap(self, number: int, narrow: bool) -> int:
        half = 1 << (31 if narrow else 8 * self.code.target.word - 1)
        return (number + half) % (2 * half) - half

    def _combine(self, state: State, combine: Combine, address: int) -> Value:
        left, right = self.value(state, combine.left), self.value(state, combine.right)
        operation = combine.operation
        if operation in ("compare", "lt", "lo"):
            if operation == "compare" and right.base is None:
                right = Value(None, self._wrap(right.offset, combine.narrow))
            relation = Relation(operation, _shallow(left), _shallow(right))
            known = None if operation == "compare" else conditions.answer(relation, state.facts)
            return Value(relation) if known is None else Value(None, int(known))
        if operation == "add" and left.base is None:
            left, right = right, left
        if right.base is None and operation in ("add", "sub"):
            offset = left.offset + (right.offset if operation == "add" else -right.offset)
            offset = self._wrap(offset, combine.narrow) if left.base is None else offset
            return left._replace(offset=offset)
        if operation == "or" and right.base is None and (left.base is None or not right.offset):
            return left._replace(offset=left.offset | right.offset)
        start = left.offset if operation == "index" and left.base is None else 0
        return self.fresh(state, address, combine.to)._replace(offset=start)

    def _access(self, state: State, access: Access, address: int) -> None:
        base = self.value(state, access.base)
        stack = state.registers[self.sp]
        at = (base.base, base.offset + access.offset)
        on_stack = base.base in (self.sp, stack.base)
        self.uses_stack |= on_stack
        if isinstance(access.base, str):
            self.use_as_handle(state, access.base, address)
        if access.base == self.sp and MISALIGNED in state.marks:
            if self.convention.faults_on_misaligned_sp or at[1] % access.size:
                self.report(state, What.MISALIGNED, state.marks[MISALIGNED], self.sp, address)
        if access.is_store:
            below = base.base == stack.base and at[1] < stack.offset
            self._store(state, access, at, address, on_stack=on_stack, below=below)
        elif isinstance(access.register, str):
            self.write(state, access.register, self._load(state, access, at, address), address)

    def _store(
        self,
        state: State,
        access: Access,
        at: tuple[Hashable, int],
        address: int,
        *,
        on_stack: bool,
        below: bool,
    ) -> None:
        value = self.value(state, access.register)
        is_save = value.base in self._precious and bool(self.owed)
        if isinstance(access.register, str) and not (on_stack or is_save):
            self.use(state, access.register, address)
        if access.indexed and not is_save:
            return
        overwrites = False
        for start, slot in list(state.slots.items()):
            if start[0] == at[0] and -slot.size < start[1] - at[1] < access.size:
                state.slots[start] = Slot(Value(Opaque(address, "slot"), 0, address), slot.size)
                overwrites = True
        # A callee may change any slot through a pointer, so only entry values are worth keeping.
        if isinstance(value.base, str) and (on_stack or is_save):
            state.slots[at] = Slot(value._replace(origin=address), access.size, below)
        elif below or (overwrites and at in state.slots):
            state.slots[at] = Slot(Value(Opaque(address, "slot"), 0, address), access.size, below)

    def _load(self, state: State, access: Access, at: tuple[Hashable, int], address: int) -> Value:
        register, word = str(access.register), self.code.target.word
        slot = None if access.indexed else state.slots.get(at)
        if slot and slot.below and slot.value.origin is not None:
            self.report(state, What.BELOW_STACK, slot.value.origin, "", address, slot.call)
        if slot and isinstance(slot.value.base, str):
            if min(slot.size, access.size) < word:
                return self.fresh(state, address, register, Kind.HALF)
            return slot.value._replace(reloaded=True)
        if at[0] == self.sp and not access.indexed:
            return self.fresh(state, address, register, where=(slot and slot.value.origin) or 0)
        section = self.code.image.section_at(at[1]) if at[1] > 0xFFFF else None
        if section and access.size == word and register not in self.owed:
            if at[0] is None and not access.indexed and not section.writable:
                return Value(None, self._wrap(self.code.image.number(at[1], word) or 0, False))
            return self.fresh(state, address, register, Kind.TABLE, at[1])
        if section and at[0] is None and not access.indexed:
            constant = None if section.writable else self.code.image.number(at[1], access.size)
            return (
                self.fresh(state, address, register) if constant is None else Value(None, constant)
            )
        return self.fresh(state, address, register, Kind.UNTRACKED)


def _shallow(value: Value) -> tuple[Hashable, int]:
    """A value's identity, without letting relations nest in a loop."""
    return (value.origin, value.offset) if isinstance(value.base, Relation) else value.identity

"""Reads of a register that a function has not set: where the value is from, and if it matters."""

import functools
from enum import Enum, auto

from harness.analysis import cfg
from harness.analysis.callers import Callers
from harness.analysis.dataflow import conditions
from harness.analysis.dataflow.events import Event, EventKind
from harness.analysis.dataflow.function import Function
from harness.analysis.dataflow.values import Value
from harness.analysis.program import Analysis
from harness.analysis.sharing import Sharing
from harness.arch.instruction import FLAGS, FLOAT_FLAGS, Combine, Copy, Flow, Instruction
from harness.diagnostics import BUG, CONVENTION, RISK

_SKELETON_REGISTERS = 3
_MAX_TO_BRANCH = 3  # instructions of a comparison and its branch


class Source(Enum):
    CALLERS = auto()
    SOME_CALLERS = auto()
    NO_CALLER = auto()  # nothing in this program calls the function
    START = auto()  # the code counts on the zero that the system puts there
    NOWHERE = auto()


class Role(Enum):
    """What a register is used as, which decides the value that it should start with."""

    SUM = auto()  # or a counter, an index or a flag
    MAXIMUM = auto()
    MINIMUM = auto()
    PRODUCT = auto()
    FRAME_POINTER = auto()
    OTHER = auto()


class UnsetReads:
    def __init__(self, analysis: Analysis, callers: Callers, sharing: Sharing) -> None:
        self._analysis, self._code = analysis, analysis.code
        self._callers, self._sharing = callers, sharing
        self._convention = analysis.image.target.convention
        # The C library's start-up code leaves other values than the system's zeros.
        self._starts_at_zero = not analysis.image.executable.libc

    def impact(self, event: Event, function: Function) -> str:
        source, register = self.source(event, function), event.register
        if source is Source.CALLERS:
            # A register that it goes on to change may be a variable or a result that it forgot.
            is_input = register not in (*function.writes_itself, self._convention.results[0])
            return CONVENTION if is_input else RISK
        if source in (Source.NO_CALLER, Source.START) or self._is_discarded(event, function):
            return CONVENTION
        role = self.role(event, function)
        if role in (Role.MINIMUM, Role.PRODUCT) and source is Source.NOWHERE:
            return BUG
        is_doubtful = (
            source is Source.SOME_CALLERS
            or function.entry in self._callers.unknown
            or self._may_be_set_before(event, function)
            or (self._starts_at_zero and self._zero_may_serve(event, function, role))
        )
        return RISK if is_doubtful else BUG

    def source(self, event: Event, function: Function) -> Source:
        register = event.register
        if function.entry not in self._callers.reachable:
            return Source.NO_CALLER
        if self._callers.may_set(function, register):
            is_partial = self._callers.may_leave_unset(function, register)
            return Source.SOME_CALLERS if is_partial else Source.CALLERS
        if self._analysis.is_library or function.entry in self._callers.unknown:
            # A result register is the usual place for a fifth argument.
            return Source.NO_CALLER if register in self._convention.results else Source.NOWHERE
        if self._starts_at_zero and self.role(event, function) in (Role.SUM, Role.MAXIMUM):
            return Source.START
        return Source.NOWHERE

    def role(self, event: Event, function: Function) -> Role:
        register, reader = event.register, self._code.instructions[event.address]
        if reader.access is not None and reader.access.base == register:
            is_frame = register == self._convention.frame_pointer
            return Role.FRAME_POINTER if is_frame else Role.OTHER
        if register not in reader.reads:
            return Role.OTHER
        if register in function.updates and self._multiplies(reader, register):
            return Role.PRODUCT
        if extreme := self._extreme(event, function):
            return extreme
        is_sum = any(
            isinstance(each, Combine) and each.operation == "add" for each in reader.effects
        )
        is_index = is_sum and reader.writes == [self._convention.assembler_temporary]
        is_flag = register in function.constants and _is_test(reader)
        # Floating point has no zero register, so adding a spare one is a common way to copy.
        is_float_copy = (
            register in self._convention.float_registers
            and reader.mnemonic.startswith("add.")
            and register not in self._ever_written
            and not self._ever_written.isdisjoint(reader.uses)
        )
        counts = register in function.updates or is_index or is_flag or is_float_copy
        return Role.SUM if counts else Role.OTHER

    def _multiplies(self, reader: Instruction, register: str) -> bool:
        return reader.mnemonic.lstrip("fv").startswith("mul") and register in reader.writes

    def _extreme(self, event: Event, function: Function) -> Role | None:
        """The role of a register that is compared with a value, and on one outcome takes it."""
        address, ours = event.address, Value(event.register).identity
        for _ in range(_MAX_TO_BRANCH):
            branch = self._code.instructions.get(address)
            if branch is None or branch.flow is not Flow.NEXT or branch.predicate:
                break
            address += branch.size
        if branch is None or (condition := branch.predicate or branch.condition) is None:
            return None
        taken = address if branch.predicate else branch.target
        if not isinstance(taken, int):
            return None
        test, *terms = condition
        for state in function.states_at(address):
            values = (
                state.registers[it] if isinstance(it, str) else Value(None, it) for it in terms
            )
            (order, left, right), taken_on = conditions.question(test, *values)
            if order not in ("lt", "lo") or ours not in (left, right):
                continue
            for start, holds in ((taken, taken_on), (address + branch.size, not taken_on)):
                if self._copies_into(start, event.register):
                    return Role.MAXIMUM if holds == (left == ours) else Role.MINIMUM
        return None

    def _copies_into(self, address: int, register: str) -> bool:
        """Whether a straight run of instructions gives a register the value of another."""
        while (each := self._code.instructions.get(address)) and each.flow is Flow.NEXT:
            if register in each.writes:
                return bool(set(each.reads) - {FLAGS}) and register not in each.reads
            address += each.size
        return False

    def _may_be_set_before(self, event: Event, function: Function) -> bool:
        """Whether some path sets it before the first read, so that the others may never run."""
        code, functions, read = self._code, self._analysis.functions, event.address
        stops = {read, *function.dead_ends}
        before = cfg.reachable(code, [function.entry], functions, stops) - stops
        setters = [at for at in before if self._sets(function, at, event.register)]
        return read in cfg.reachable(code, setters, functions, stops)

    def _sets(self, function: Function, address: int, register: str) -> bool:
        call = function.calls.get(address)
        callee = self._analysis.functions.get(call.target) if call and call.target else None
        by_callee = (*callee.summary.writes, *callee.summary.changes) if callee else ()
        return register in (*self._code.instructions[address].writes, *by_callee)

    def _zero_may_serve(self, event: Event, function: Function, role: Role) -> bool:
        """Whether the program may work as it stands, with the 0 that the register starts with."""
        reader = self._code.instructions[event.address]
        is_first_pass = event.register in function.writes_itself and _is_test(reader)
        waits_for_a_tool = reader.target == event.address
        return (
            role is Role.FRAME_POINTER
            or is_first_pass
            or waits_for_a_tool
            or self._is_exit_status(event, function)
            or self._is_fragment
            or self._is_skeleton(function)
        )

    def _is_exit_status(self, event: Event, function: Function) -> bool:
        """Whether only plain copies lie between the read and the system call that exits."""
        address = event.address
        while address not in function.dead_ends:
            each = self._code.instructions.get(address)
            if each is None or each.flow is not Flow.NEXT:
                return False
            if not all(isinstance(effect, Copy) for effect in each.effects):
                return False
            address += each.size
        return self._code.instructions[address].flow is Flow.SYSTEM_CALL

    def _is_skeleton(self, function: Function) -> bool:
        """Whether it reads so many registers that nothing sets that it must await more code."""
        unset = {each.register for each in function.events if each.kind is EventKind.UNSET}
        return len(unset - self._ever_written) >= _SKELETON_REGISTERS

    @functools.cached_property
    def _is_fragment(self) -> bool:
        """Whether it has no input or output, like code whose registers are set in a debugger."""
        return not any(
            self._code.instructions[at].flow is Flow.SYSTEM_CALL and at not in each.dead_ends
            for each in self._analysis.functions.values()
            for at in each.body
        ) and all(
            call.target in self._analysis.functions
            for each in self._analysis.functions.values()
            for call in each.calls.values()
        )

    @functools.cached_property
    def _ever_written(self) -> set[str]:
        return set[str]().union(*(each.writes_itself for each in self._analysis.functions.values()))

    def _is_discarded(self, event: Event, function: Function) -> bool:
        """Whether the entry computes something from a register, and never reads either again."""
        reader = self._code.instructions[event.address]
        if function.has_caller or function.loses_track or reader.access or not reader.writes:
            return False
        copies = [
            each.to
            for each in reader.effects
            if isinstance(each, Copy) and each.source == event.register
        ]
        following = event.address + reader.size
        return reader.flow is Flow.NEXT and not any(
            each in function.live_at(following)
            or self._sharing.is_read_after(function, event.address, each)
            for each in (event.register, *(copies or reader.writes))
        )


def _is_test(instruction: Instruction) -> bool:
    return instruction.flow is Flow.BRANCH or instruction.writes in ([FLAGS], [FLOAT_FLAGS])

"""The effects of calls and system calls: results, clobbered registers and buffered output."""

from dataclasses import dataclass

from harness.analysis.dataflow.arguments import ArgumentTracker
from harness.analysis.dataflow.events import UNKNOWN, EventKind, Observations, ObservedCall, Summary
from harness.analysis.dataflow.memory import AbstractMemory
from harness.analysis.dataflow.registers import AbstractRegisters, fresh
from harness.analysis.dataflow.scope import Scope
from harness.analysis.dataflow.values import Clobbered, Kind, State, Value
from harness.analysis.foreign import foreign_writes
from harness.arch.instruction import Flow
from harness.systems import libc
from harness.systems.system import Service

_LOOK_BACK = 40  # instructions


class BufferedOutput:
    """Output that the C library has buffered, which an exit by system call loses."""

    def __init__(self, log: Observations) -> None:
        self._log = log

    def follow_call(self, state: State, summary: Summary) -> None:
        if summary.flushes:
            state.marks = state.marks._replace(buffered_output=None, has_flushed=True)
        if summary.raw_exit is not None and not summary.returns:
            self.exit_raw(state, summary.raw_exit)
        if summary.prints is not None and state.marks.buffered_output is None:
            state.marks = state.marks._replace(buffered_output=summary.prints)

    def exit_raw(self, state: State, address: int) -> None:
        if state.marks.buffered_output is not None:
            self._log.report(state, EventKind.UNFLUSHED, address, "", state.marks.buffered_output)
        elif not state.marks.has_flushed:
            self._log.raw_exit = address


@dataclass
class _CallTransfer:
    """The parts of the interpreter that both kinds of call work through."""

    _scope: Scope
    _log: Observations
    _registers: AbstractRegisters
    _memory: AbstractMemory
    _arguments: ArgumentTracker
    _output: BufferedOutput


class CallEffects(_CallTransfer):
    """The transfer function of a call, from its callee's summary."""

    def summary_of(self, address: int, target: int | None) -> Summary:
        if target is not None and target in self._scope.summaries:
            self._log.callees.add(target)
            return self._scope.summaries[target]
        name = self._scope.code.callee_name(address)
        passed = libc.call_arguments(name, b"", self._scope.code.target)
        needs = [each for it in passed for each in it.registers if name in libc.LIBC_ARGUMENTS]
        if name in libc.LIBC_ARGUMENTS:
            gives = self._scope.convention.arguments[: libc.LIBC_RESULT_COUNTS.get(name, 0)]
            writes = frozenset((*self._scope.first_results, *gives))
            summary = Summary(writes=writes, gives=frozenset(gives), uses_stack=True)
        elif target is None:
            summary = UNKNOWN._replace(may_set=self._scope.written_through_pointers())
        else:
            summary = UNKNOWN
        foreign = foreign_writes(self._scope.code, target)
        return summary._replace(
            returns=not libc.LIBC_NEVER_RETURNS.fullmatch(name),
            needs=frozenset(needs),
            exposes=foreign.possible.intersection(self._scope.volatile),
            prints=address if name in libc.LIBC_PRINTS else None,
            flushes=name in libc.LIBC_FLUSHES or not name,
            raw_exit=address if name in libc.LIBC_RAW_EXITS else None,
        )

    def call(self, state: State, address: int, target: int | None, *, links: bool = True) -> bool:
        """Make a call, or without `links` a tail call, and tell whether it comes back."""
        summary = self.summary_of(address, target)
        call = self._log.calls.setdefault(address, ObservedCall(target, summary.exposes, []))
        call.before.append(state.registers.copy())
        self._arguments.pass_all(state, address, target, summary)
        self._log.uses_stack |= summary.uses_stack
        if summary.uses_stack and state.marks.misalignment is not None:
            self._log.report(
                state, EventKind.MISALIGNED, state.marks.misalignment, self._scope.sp, address
            )
        self._output.follow_call(state, summary)
        if not summary.returns:
            return False
        for at, slot in state.slots.items():
            if slot.below and slot.call is None and summary.uses_stack:
                state.slots[at] = slot._replace(call=address)
        self._log.exposes |= summary.exposes
        self._log.written_by_callees |= summary.writes
        if not summary.is_known:
            results = self._unknown_results(summary).intersection(self._scope.convention.results)
            self._log.written_by_callees |= results
        self._clobber(state, address, summary, links)
        self._log.may_set |= summary.may_set
        for register in summary.may_set:
            value = state.registers[register]
            if isinstance(value.base, str) and self._scope.is_undefined(value):
                state.registers[register] = value._replace(reloaded=True)
        for register in summary.changes:
            self._change_saved(state, register, address)
        if summary.stack_shift and self._scope.follows_shifts:
            stack = state.registers[self._scope.sp]
            moved = stack._replace(offset=stack.offset + summary.stack_shift)
            self._registers.write(state, self._scope.sp, moved, address)
        if links:
            link = self._scope.convention.link
            self._registers.write(state, link, fresh(state, address, link), address)
        return True

    def _clobber(self, state: State, call: int, summary: Summary, links: bool) -> None:
        clobbered = {
            (certain, exposed): Value(Clobbered(certain, call, None, exposed), 0, call)
            for certain, exposed in ((True, False), (False, True), (False, False))
        }
        unknown_results = () if summary.is_known else self._unknown_results(summary)
        for register in self._scope.volatile:
            old, is_written = state.registers[register], register in summary.writes
            rank = (is_written, not is_written and register in summary.exposes)
            if register in summary.gives:
                state.registers[register] = fresh(state, call, register)._replace(origin=call)
            elif register in unknown_results or (is_written and register in self._scope.results):
                state.registers[register] = self._result(state, register, call, summary)
            elif old.base in self._log.blamed and self._log.blamed[old.base] >= rank:
                continue  # one finding is enough for a value that several calls clobber
            elif is_written:
                state.registers[register] = clobbered[rank]
            elif isinstance(old.base, Clobbered):
                if old.base.rank < rank:
                    state.registers[register] = clobbered[rank]
            elif not (self._scope.is_undefined(old) or self._passes_through(register, links)):
                state.registers[register] = clobbered[rank]

    def _unknown_results(self, summary: Summary) -> set[str]:
        """The registers in which a callee that we cannot follow may leave a result."""
        return {*self._scope.first_results, *summary.exposes.intersection(self._scope.results)}

    def _change_saved(self, state: State, register: str, call: int) -> None:
        """Keep an entry value, but as defined: the change is reported in the callee."""
        old = state.registers[register]
        if isinstance(old.base, str):
            state.registers[register] = old._replace(origin=call, reloaded=True)
        else:
            value = fresh(state, call, register, Kind.UNTRACKED)
            state.registers[register] = value._replace(origin=call)

    def _result(self, state: State, register: str, call: int, summary: Summary) -> Value:
        """What a result register holds after a call that writes it, or that we do not know."""
        first, second = self._scope.convention.results
        if register in summary.scratch and (register == first or self._is_wanted(state, register)):
            return Value(Clobbered(True, call), 0, call)
        if self._lacks_base_case(state, register, call, summary):
            return Value(Clobbered(True, call, summary.optional[register]), 0, call)
        if register in summary.writes and register not in summary.touches:
            # A value that the caller has just set is a default result, or one that it needs later.
            if (
                register == first
                and summary.bare_return
                and not self._is_unread(state, first, call)
            ):
                return Value(Clobbered(True, call, summary.bare_return), 0, call)
            if register == second and second not in summary.optional:
                if self._is_unread(state, second, call):
                    is_exposed = second in summary.exposes  # so it may not be written at all
                    return Value(Clobbered(not is_exposed, call, None, is_exposed), 0, call)
        return fresh(state, call, register)._replace(origin=call)

    def _lacks_base_case(self, state: State, register: str, call: int, summary: Summary) -> bool:
        """Whether a recursion builds on a result that its deepest call leaves as it found it."""
        return (
            self._log.calls[call].target == self._scope.entry
            and register in summary.optional
            and register in summary.touches
            and self._scope.is_undefined(state.registers[register])
        )

    def _is_wanted(self, state: State, register: str) -> bool:
        """Whether a register holds something more than an address left from an earlier call."""
        value = state.registers[register]
        is_address = value.base is None and self._scope.code.image.section_at(value.offset)
        is_stale = (value.origin, register) in self._log.consumed and (
            is_address or value.base == self._scope.sp
        )
        return not (self._scope.is_undefined(value) or is_stale)

    def _passes_through(self, register: str, links: bool) -> bool:
        """A function may return its own argument without touching it."""
        arguments = (*self._scope.convention.arguments, *self._scope.convention.float_arguments)
        return not links or (register in self._scope.first_results and register in arguments)

    def _is_unread(self, state: State, register: str, call: int) -> bool:
        """Whether the lines just before a call set a register, and made no use of it."""
        start = state.registers[register].origin
        if (
            start is None
            or not 0 < call - start < _LOOK_BACK * self._scope.code.target.longest_instruction
            or self._scope.code.is_compiled(call)
        ):
            return False
        between = self._scope.code.within(start, call)
        setter = between.pop(start, None)
        return bool(setter and register in setter.writes) and not any(
            register in each.reads or each.flow in (Flow.CALL, Flow.SYSTEM_CALL)
            for each in between.values()
        )


class SystemCalls(_CallTransfer):
    """The transfer function of a system call, from the system's table of services."""

    def call(self, state: State, address: int) -> bool | None:
        """Tell whether the call comes back; None if we do not know which one it is."""
        register = self._scope.code.target.linux.number_register
        self._log.implicit_reads.setdefault(address, set()).add(register)
        self._registers.use(state, register, address)
        self._registers.use_as_handle(state, register, address)
        number = state.registers[register]
        services = self._scope.services
        service = services.get(number.offset if number.base is None else None, services[None])
        if number.base is None:
            self._log.consumed.add((number.origin, register))
        for each in self._arguments_read(state, service):
            self._arguments.pass_argument(state, each, address, uses_stack=False)
        for each in service.handles:
            self._registers.use_as_handle(state, each, address)
        if service.exits:
            self._output.exit_raw(state, address)
            return False
        if not service.reads:
            self._memory.assume_initialised(state, address)
        for each in service.writes:
            is_count = service.gives_count and each == service.writes[0]
            value = fresh(state, address, each, Kind.COUNT if is_count else Kind.PLAIN)
            self._registers.write(state, each, value, address)
        return True if number.base is None else None

    def _arguments_read(self, state: State, service: Service) -> tuple[str, ...]:
        if not service.relative:
            return service.reads
        directory, path = service.relative
        value = state.registers[path]
        is_absolute = value.base is None and self._scope.code.image.read(value.offset, 1) == b"/"
        return tuple(each for each in service.reads if not (is_absolute and each == directory))

"""The impact of an event: a bug, a harmless breach of the convention, or a risk between the two.

Each end has to be shown. What rests on a guess, or on code that cannot be seen, is a risk.
"""

import functools

from harness.analysis.callers import Callers
from harness.analysis.dataflow.events import Event, EventKind
from harness.analysis.dataflow.function import Function
from harness.analysis.foreign import foreign_writes
from harness.analysis.program import Analysis
from harness.analysis.sharing import Consequence, Reliance, Sharing
from harness.arch.instruction import FLAGS, PRODUCT, Flow
from harness.check.unset import UnsetReads
from harness.diagnostics import BUG, CONVENTION, RISK, Place
from harness.systems.libc import LIBC_ARGUMENTS, LIBC_USES_NO_FLOATS, gives_a_float

GRAVITY = (CONVENTION, RISK, BUG)
_BADLY_RESTORED = (EventKind.UNRESTORED, EventKind.WRONG_SLOT, EventKind.HALF_SAVED)
_AT_A_RETURN = (
    EventKind.LOST_LINK,
    EventKind.UNRESTORED,
    EventKind.UNSAVED,
    EventKind.MAYBE_OVERWRITTEN,
)


class Impacts:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._code = analysis, analysis.code
        self._convention = analysis.image.target.convention
        self._system = analysis.image.executable.system
        self.callers = Callers(analysis)
        self._sharing = Sharing(analysis, self.callers)
        self.unset = UnsetReads(analysis, self.callers, self._sharing)

    def of(self, event: Event, function: Function) -> str:
        if function.entry not in self.callers.reachable:
            return CONVENTION
        impact = self._of_event(event, function)
        return RISK if impact == BUG and self._may_not_return(event, function) else impact

    def _may_not_return(self, event: Event, function: Function) -> bool:
        """Whether it rests on a return that may be meant to go elsewhere, as with `longjmp`."""
        if event.kind not in _AT_A_RETURN or not self._far_returners:
            return False
        reached = {function.entry, *self._analysis.called_from(function.body)}
        return not reached.isdisjoint(self._far_returners)

    @functools.cached_property
    def _far_returners(self) -> set[int]:
        """The functions that load from a variable a return address which they never stored."""
        link, sp, found = self._convention.link, self._convention.stack_pointer, set()
        for entry, function in self._analysis.functions.items():
            loads_variable = [
                not each.is_store and each.base not in (sp, self._code.frame_pointer_at(at))
                for at in function.body
                for each in self._code.instructions[at].accesses
                if each.register == link
            ]
            if loads_variable and all(loads_variable):
                found.add(entry)
        return found

    def _of_event(self, event: Event, function: Function) -> str:
        match event.kind:
            case EventKind.UNSET:
                return self.unset.impact(event, function)
            case EventKind.OVERWRITTEN:
                reliance = Reliance(self.consequence(event, function), event.other, function)
                return self._of_reliance(reliance, event.register)
            case EventKind.MAYBE_OVERWRITTEN:
                return self._of_exposure(event, function)
            case EventKind.NO_RESULT:
                # A recursion may be meant to build on a value that its first caller gives.
                is_input = event.register in function.summary.touches
                return RISK if is_input else BUG
            case EventKind.UNSAVED:
                return self._of_reliance(self.reliance(event, function), event.register)
            case kind if kind in _BADLY_RESTORED and event.register != self._convention.link:
                # One such event stands for all the registers that its return leaves wrong.
                impacts = (
                    self._of_reliance(self._sharing.reliance(function, each), each)
                    for each in function.summary.changes
                )
                return max(impacts, key=GRAVITY.index, default=CONVENTION)
            case EventKind.UNBALANCED:
                return self._of_leak(event, function)
            case EventKind.BELOW_STACK:
                return CONVENTION if event.detail is None else BUG
            case EventKind.OFF_THE_END | EventKind.INTO_FUNCTION | EventKind.INTO_DATA:
                return self._of_falling(event, function)
        return BUG

    def consequence(self, event: Event, function: Function) -> Consequence:
        """The consequence of reading a register after a call has written it."""
        assert event.other is not None
        call, register = event.other, event.register
        is_argument = register in function.implicit_reads.get(event.address, ())
        if is_argument and self._sharing.is_leftover(function, call, register):
            return Consequence.DESTROYED
        consequence = self._sharing.consequence(function, call, register)
        if consequence is Consequence.DESTROYED and self._only_receives(function, call, register):
            return Consequence.REPLACED
        return consequence

    def reliance(self, event: Event, function: Function) -> Reliance:
        return self._sharing.reliance(function, event.register)

    def never_runs(self, place: Place | None) -> bool:
        """Whether all of a line's code is in functions that nothing leads to."""
        return place in self._unreachable_places

    @functools.cached_property
    def _unreachable_places(self) -> set[Place | None]:
        reached, unreached = set[Place | None]([None]), set[Place | None]()
        for entry, function in self._analysis.functions.items():
            places = reached if entry in self.callers.reachable else unreached
            places.update(map(self._analysis.image.place, function.body))
        return unreached - reached

    def _of_reliance(self, reliance: Reliance, register: str) -> str:
        consequence, call, caller = reliance
        if consequence is Consequence.UNUSED:
            return CONVENTION
        if consequence is Consequence.DESTROYED:
            return BUG
        if consequence is Consequence.PASSED and caller and call:
            return CONVENTION if self._sharing.is_plain_result(caller, call, register) else RISK
        return RISK

    def _of_exposure(self, event: Event, function: Function) -> str:
        """The impact of keeping a temporary across a call that is not seen to write it."""
        assert event.other is not None
        call, functions = function.calls[event.other], self._analysis.functions
        if event.register not in call.exposes:
            return CONVENTION
        reached = (functions[each] for each in self._analysis.called_from([event.other]))
        calls = {event.other: call} | {at: it for each in reached for at, it in each.calls.items()}
        is_general = event.register in (*self._convention.registers, FLAGS, PRODUCT)
        targets = {it.target for at, it in calls.items() if is_general or self._uses_floats(at)}
        unseen = targets - functions.keys()
        is_lost = any(event.register in foreign_writes(self._code, it).destructive for it in unseen)
        return BUG if is_lost else RISK

    def _uses_floats(self, call: int) -> bool:
        """Where `printf` gets even a double as integers, only mathematics is sure to."""
        name = self._code.callee_name(call)
        if self._convention.variadic_floats_as_integers and name in LIBC_ARGUMENTS:
            return gives_a_float(name)
        return name not in LIBC_USES_NO_FLOATS

    def _of_falling(self, event: Event, function: Function) -> str:
        is_exit = self._system.exits_at_end_of_code and not function.has_caller
        if event.kind is EventKind.OFF_THE_END and is_exit:
            return CONVENTION
        if self._ends_a_dispatch(event.address):
            return RISK
        return BUG

    def _ends_a_dispatch(self, address: int) -> bool:
        """Whether it returns or branches forward, as the last of some that cover every case."""
        branch = self._code.instructions[address]
        is_forward = isinstance(branch.target, int) and branch.target > address
        is_return = branch.flow is Flow.RETURN
        return (branch.flow is Flow.BRANCH and is_forward) or (is_return and bool(branch.predicate))

    def _only_receives(self, function: Function, call: int, register: str) -> bool:
        """Whether the entry has only cleared a register, in which a callee builds up a value."""
        target = function.calls[call].target
        callee = None if target is None else self._analysis.functions.get(target)
        return (
            callee is not None
            and register in callee.updates
            and register not in (*self._convention.arguments, *self._convention.results)
            and not function.has_caller
            and function.constants.get(register) == {0}
        )

    def _of_leak(self, event: Event, function: Function) -> str:
        """A moved stack pointer does harm if the return goes astray, or a caller has a frame."""
        is_return = self._code.instructions[event.address].flow is Flow.RETURN
        if not (is_return and function.goes_back_from(event.address)):
            return BUG
        if any(
            not caller.follows_shifts
            and (caller.has_caller or self._sharing.is_read_after(caller, call, event.register))
            for caller, call in self.callers.of(function)
        ):
            return BUG
        if function.entry in self.callers.unknown:
            return BUG  # compiled code finds its own frame by the stack pointer
        is_c_main = function.entry == self._analysis.entry and self._analysis.image.executable.libc
        return RISK if is_c_main else CONVENTION

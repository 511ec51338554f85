"""Messages for reading a register that is unset or clobbered."""

import functools

from harness.analysis import cfg
from harness.analysis.dataflow.arguments import format_of
from harness.analysis.dataflow.events import Event
from harness.analysis.dataflow.function import Function
from harness.analysis.sharing import Consequence
from harness.arch.instruction import FLAGS, FLOAT_FLAGS, PRODUCT, Flow
from harness.check.messages.base import EventFormatter
from harness.check.unset import Role, Source
from harness.diagnostics import CONVENTION, RISK, Diagnostic, Note
from harness.systems.libc import call_arguments
from harness.text import listing

_SET_FIRST = {
    FLAGS: "compare first",
    FLOAT_FLAGS: "compare first",
    PRODUCT: "multiply or divide first",
}
_SET_AGAIN = {
    FLAGS: "compare again after the call",
    FLOAT_FLAGS: "compare again after the call",
    PRODUCT: "fetch the result before the call",
}
_START_WITH = {
    Role.SUM: "give it a starting value first, such as 0",
    Role.PRODUCT: "start it at 1, since a product that starts at 0 stays 0",
    Role.MAXIMUM: "start it at the first of the values that are compared",
    Role.MINIMUM: "start it at the first of the values that are compared",
}


def _pronoun(register: str) -> str:
    return "them" if register in (FLAGS, FLOAT_FLAGS) else "it"


class UndefinedMessages(EventFormatter):
    def unset(self, event: Event, function: Function) -> Diagnostic:
        register, name = self._name(event, function), self.function(function.entry)
        source = self._impacts.unset.source(event, function)
        if source in (Source.CALLERS, Source.NO_CALLER):
            return self._passed_in(event, function, source)
        if source is Source.SOME_CALLERS:
            message = f"{name} relies on its callers to set {register}, and not every path does"
            tip = f"set {register} before each call that leads here, or in {name} itself"
            return self.diagnostic("unset-register", message, event.address, (), tip)
        origins = {s.registers[event.register].origin for s in function.states_at(event.address)}
        setter = min((at for at in origins if at is not None and at != event.address), default=None)
        if setter is not None and self._reads_itself(setter, event.register):
            setter = None  # only an update, such as a running sum
        it = _pronoun(event.register)
        when = (
            f"on a path where nothing has set {it}" if setter else f"before anything has set {it}"
        )
        if not setter and function.entry in self._impacts.callers.unknown:
            when = f"before anything in {name} has set {it}"
        by = "by this call" if setter in function.calls else "here"
        notes = self.note(setter, f"it is set {by}, but not on every path")
        if setter and self._code.instructions[setter].predicate:
            notes = self.note(setter, f"it is set {by}, but only if the condition holds")
        elif setter and setter < event.address and (branch := self._branch_over(setter, function)):
            notes = self.note(branch, "this branch can skip the line that sets it") + notes
        if source is Source.START:
            notes += (Note("this works only because registers start at 0"),)
        tip = self._set_tip(event, function, is_set_elsewhere=setter is not None)
        if self._precedes_main(event, function):
            tip = self._start_tip(function) or tip
        message = f"{self._reader(event)} reads {register} {when}"
        return self.diagnostic("unset-register", message, event.address, notes, tip)

    def _precedes_main(self, event: Event, function: Function) -> bool:
        """Whether the entry reaches a read without going through `main`."""
        main = self.image.labels.get("main", function.entry)
        return event.address in cfg.reachable(self._code, [function.entry], (main,))

    def _set_tip(self, event: Event, function: Function, *, is_set_elsewhere: bool) -> str:
        role, register = self._impacts.unset.role(event, function), self._name(event, function)
        if event.register == FLAGS and self.system.phrases.count_down:
            return (
                f"compare first, or use a form that sets them, such as {self.phrase('count_down')}"
            )
        if tip := _SET_FIRST.get(event.register) or _START_WITH.get(role):
            return tip
        if role is Role.FRAME_POINTER:
            sp = self.register(self._convention.stack_pointer)
            return f"first copy {sp} to {register}, and then lower {sp} to make room for the locals"
        if tip := self._pair_tip(event, function):
            return tip
        if self._is_argument(event):
            return f"it is an argument, so set {register} before this call"
        if is_set_elsewhere:
            return "set it on every path that leads here"
        return "set it first or, if another register holds the value, read that one"

    def _pair_tip(self, event: Event, function: Function) -> str:
        """The tip for half of a double that `printf` takes in general registers."""
        call, name = function.calls.get(event.address), self._callee(event.address)
        if call is None or not self._convention.variadic_floats_as_integers:
            return ""
        text = format_of(self._code, event.address, call.before[0])
        for each in call_arguments(self._code.callee_name(event.address), text, self.target):
            if each.is_float and each.parameter.conversion and event.register in each.registers:
                move = self.phrase("pass_double", ", ".join(each.registers))
                return f"{name} takes a double in {listing(each.registers)}, as after {move}"
        return ""

    def _is_argument(self, event: Event) -> bool:
        return event.register not in self._code.instructions[event.address].reads

    def _passed_in(self, event: Event, function: Function, source: Source) -> Diagnostic:
        register, name = self._name(event, function), self.function(function.entry)
        is_float = event.register in self._convention.float_registers
        arguments = self._convention.float_arguments if is_float else self._convention.arguments
        first, *_, last = map(self.register, arguments)
        what = "what its caller left" if source is Source.CALLERS else "a caller to leave a value"
        message = f"{name} relies on {what} in {register}, outside the calling convention"
        tip = (
            f"to follow the convention, pass the value in {first} to {last} or in memory, "
            "and change the callers to match"
        )
        if self._impacts.of(event, function) != CONVENTION:
            tip = f"if no caller is meant to pass it, set it in {name} first; otherwise, {tip}"
        return self.diagnostic("unset-register", message, event.address, (), tip, "warning")

    def _reads_itself(self, address: int, register: str) -> bool:
        return register in self._code.instructions[address].reads

    def _branch_over(self, address: int, function: Function) -> int | None:
        before = (at for at in function.body if at < address)
        return max(
            (at for at in before if self._code.instructions[at].flow is Flow.BRANCH), default=None
        )

    def _reader(self, event: Event) -> str:
        instruction = self._code.instructions[event.address]
        if instruction.flow is Flow.SYSTEM_CALL:
            return "this system call"
        if event.register not in instruction.reads and instruction.target is not None:
            return self._callee(event.address)
        return "this line"

    def _keep_tip(self, event: Event, function: Function) -> str:
        assert event.other is not None
        if event.register in _SET_AGAIN:
            return _SET_AGAIN[event.register]
        held = [each[event.register] for each in function.calls[event.other].before]
        is_leftover = all(each.origin is None or each.origin in function.calls for each in held)
        if is_leftover and (tip := self._pair_tip(event, function)):
            return tip
        is_entry = not function.has_caller or function.entry == self._analysis.entry
        if self._is_argument(event) and is_leftover and is_entry:
            return f"it is an argument, so set {self._name(event, function)} before this call"
        is_float = event.register in self._convention.float_registers
        written = self._written(event, function)
        free = (
            each
            for each in self._convention.callee_saved
            if (each in self._convention.float_registers) == is_float and each not in self._in_use
            if written.size <= self.target.word or self.names.part(each, written.size)
        )
        tip = "push it before the call, and pop it afterwards"
        if saved := next(free, None):
            tip = f"keep it in a saved register such as {self._as_wide(saved, written)}"
            if function.has_caller:
                tip += f", which {self.function(function.entry)} must itself save and restore"
        is_constant = all(each.base is None for each in held)
        if is_constant and event.register not in function.updates:
            return f"set it again after the call, or {tip}"
        return tip

    @functools.cached_property
    def _in_use(self) -> set[str]:
        functions = self._analysis.functions.values()
        return {self._convention.frame_pointer}.union(*(each.writes_itself for each in functions))

    def overwritten(self, event: Event, function: Function) -> Diagnostic:
        register, callee = self._name(event, function), self._callee(event.other)
        if (consequence := self._impacts.consequence(event, function)) is not Consequence.DESTROYED:
            message = (
                f"{self._reader(event)} reads what {callee} left in {register}, "
                "outside the calling convention"
            )
            notes = self.note(event.other, f"this call changes {register}")
            tip = self._result_tip(event, function)
            if self._impacts.of(event, function) != CONVENTION:
                keep = self._keep_tip(event, function)
                tip = f"if you meant the value from before the call, {keep}; otherwise, {tip}"
            severity = "warning" if consequence is Consequence.PASSED else "error"
            return self.diagnostic(
                "clobbered-register", message, event.address, notes, tip, severity
            )
        it = _pronoun(event.register)
        message = f"{self._reader(event)} reads {register} after a call that overwrites {it}"
        notes = self.note(event.other, f"{callee} overwrites {register}")
        return self.diagnostic(
            "clobbered-register", message, event.address, notes, self._keep_tip(event, function)
        )

    def maybe_overwritten(self, event: Event, function: Function) -> Diagnostic:
        register, callee = self._name(event, function), self._callee(event.other)
        it = _pronoun(event.register)
        message = f"{self._reader(event)} reads {register} after a call that may overwrite {it}"
        notes = self.note(event.other, f"the calling convention lets {callee} change {register}")
        tip = self._keep_tip(event, function)
        if event.register == FLAGS and self._impacts.of(event, function) == RISK:
            tip = f"unless {callee} gives its result in the flags, {tip}"
        return self.diagnostic("clobbered-register", message, event.address, notes, tip, "warning")

    def no_result(self, event: Event, function: Function) -> Diagnostic:
        register, callee = self._name(event, function), self._callee(event.other)
        message = f"{self._reader(event)} reads {register}, which {callee} does not always set"
        notes = self.note(event.detail, "it can return here without a result")
        tip = f"set {register} on every path through {callee}"
        return self.diagnostic("unset-register", message, event.address, notes, tip, "warning")

    def stale_result(self, event: Event, function: Function) -> Diagnostic:
        register = self._name(event, function)
        message = f"{self._reader(event)} reads {register}, which now holds a system call's result"
        notes = self.note(event.other, f"this system call replaced {register}")
        return self.diagnostic(
            "clobbered-register", message, event.address, notes, f"set {register} again first"
        )

"""Messages for a stack that is unbalanced, misaligned or used below its pointer."""

from harness.analysis.dataflow.events import Event
from harness.analysis.dataflow.function import Function
from harness.arch.instruction import Copy, Flow
from harness.check.messages.base import EventFormatter
from harness.diagnostics import Diagnostic
from harness.text import count


class StackMessages(EventFormatter):
    def unbalanced(self, event: Event, function: Function) -> Diagnostic:
        assert event.detail is not None
        name, amount = self.function(function.entry), event.detail
        size = count(abs(amount), "byte")
        fault = (
            f"leaves {size} on the stack" if amount > 0 else f"takes {size} too many off the stack"
        )
        instruction = self._code.instructions[event.address]
        is_return = instruction.flow is Flow.RETURN
        if isinstance(instruction.target, int):
            result = f" as it jumps to {self._callee(event.address)} here"
        elif instruction.access and not (is_return and function.goes_back_from(event.address)):
            result = ", so this loads its return address from the wrong slot"
        else:
            result = " as it returns here"
        notes = self.note(
            event.other, "space is last taken here" if amount > 0 else "the last is taken off here"
        )
        returns = sum(self._code.instructions[at].flow is Flow.RETURN for at in function.body)
        depths = {
            state.registers[event.register].offset for state in function.states_at(event.address)
        }
        if returns > 1 or len(depths) > 1:
            notes += self.note(event.branch, "on the path through this branch")
        tip = "on every path, give back exactly what was taken: one pop for each push"
        if is_return and instruction.access:
            tip = "pop as many registers as were pushed, and give back any other space first"
        tip = self._mover_tip(event) or tip
        if any(caller.follows_shifts for caller, _ in self._impacts.callers.of(function)):
            tip = "to follow the convention, let each function pop what it pushes, its callers too"
        return self.diagnostic(
            "unbalanced-stack", f"{name} {fault}{result}", event.address, notes, tip
        )

    def _mover_tip(self, event: Event) -> str:
        """For a last move of the stack pointer that is neither a push nor a pop."""
        mover = self._code.instructions.get(event.other or 0)
        sp, fp = self._convention.stack_pointer, self._code.frame_pointer_at(event.address)
        for effect in mover.effects if mover else ():
            if mover and isinstance(effect, Copy) and effect.to == sp:
                if effect.source == fp:
                    return "take from the frame pointer just what was added when it was set"
                if effect.offset < 0 and mover.access and not mover.access.is_store:
                    restore = self.phrase("restore", self._convention.callee_saved[0])
                    return f"this load moves the stack down; undo a push as with {restore}"
        return ""

    def growing_stack(self, event: Event, function: Function) -> Diagnostic:
        name = self.function(function.entry)
        message = f"each pass of this loop takes stack space that {name} never gives back"
        notes = self.note(event.other, "so the stack is unbalanced at this return")
        return self.diagnostic(
            "unbalanced-stack",
            message,
            event.address,
            notes,
            "pop in the loop too, or push before it",
        )

    def below_stack(self, event: Event, _: Function) -> Diagnostic:
        sp = self.register(self._convention.stack_pointer)
        notes = self.note(event.detail, "this call may put its own frame there")
        notes += self.note(event.other, "it is read back here")
        doing = "keeps a value" if event.other else "points to a place"
        message = f"this {doing} below {sp}, where a call or a signal can overwrite it"
        severity = "error" if event.detail else "warning"
        return self.diagnostic(
            "below-stack",
            message,
            event.address,
            notes,
            f"lower {sp} first, to make room for it",
            severity,
        )

    def misaligned(self, event: Event, _: Function) -> Diagnostic:
        convention = self._convention
        unit = (
            convention.stack_alignment if convention.faults_on_misaligned_sp else self.target.word
        )
        sp = self.register(convention.stack_pointer)
        message = f"this leaves {sp} at an address that is not a multiple of {unit}"
        where = (
            " on a Raspberry Pi, although QEMU allows it"
            if convention.faults_on_misaligned_sp
            else ""
        )
        notes = self.note(event.other, f"using it here is a bus error{where}")
        return self.diagnostic(
            "misaligned-stack", message, event.address, notes, f"move {sp} by multiples of {unit}"
        )

"""Messages for returning without what the calling convention requires."""

from harness.analysis.dataflow.events import Event
from harness.analysis.dataflow.function import Function
from harness.analysis.sharing import Consequence
from harness.arch.instruction import Flow
from harness.check.messages.base import EventFormatter
from harness.diagnostics import CONVENTION, Diagnostic, Note


class ConventionMessages(EventFormatter):
    def _severity(self, event: Event, function: Function) -> str:
        """The C library copes with a `main` that changes saved registers, and many do."""
        is_main = function.entry == self._analysis.entry and self.image.executable.libc
        return "warning" if is_main and event.register != self._convention.link else "error"

    def _save_tip(self, event: Event, function: Function) -> str:
        names = ("save", "restore")
        if event.register in self._convention.float_registers:
            names = ("save_float", "restore_float")
        is_link = event.register == self._convention.link
        register = event.register if is_link else self._name(event, function)
        save, restore = (self.phrase(name, register) for name in names)
        return f"save it at the start with {save}; restore it before returning with {restore}"

    def unsaved(self, event: Event, function: Function) -> Diagnostic:
        register, name = self._name(event, function), self.function(function.entry)
        message = f"{name} changes {register} without saving it"
        tip, severity = self._save_tip(event, function), self._severity(event, function)
        consequence, call, _ = self._impacts.reliance(event, function)
        if consequence >= Consequence.EXPOSED:
            message += ", and its caller may rely on it"
            notes = self.note(call, f"this call expects {register} to survive")
        elif consequence is Consequence.UNUSED:
            call = min(self._analysis.calls_to.get(function.entry, ()), default=None)
            notes = self.note(call, f"nothing relies on {register} surviving this call yet")
        else:
            message += ", and so passes a value back outside the calling convention"
            notes = self.note(call, f"the new value of {register} is used after this call")
            result_tip = self._result_tip(event, function)
            if self._impacts.of(event, function) == CONVENTION:
                tip = result_tip
            else:
                tip = f"if the caller needs the old value, {tip}. Otherwise, {result_tip}"
        return self.diagnostic("unsaved-register", message, event.address, notes, tip, severity)

    def unrestored(self, event: Event, function: Function) -> Diagnostic:
        register, name = self._name(event, function), self.function(function.entry)
        if event.other and self._was_restored(event.register, event.other, function):
            message = f"this changes {register} after {name} has restored it"
            code = (
                "lost-return-address"
                if event.register == self._convention.link
                else "unrestored-register"
            )
            notes = self.note(event.address, f"so {register} is wrong at this return")
            tip, severity = (
                "restore registers last, just before returning",
                self._severity(event, function),
            )
            return self.diagnostic(code, message, event.other, notes, tip, severity)
        message = f"{name} returns here without restoring {register}"
        notes = self.note(event.other, f"{register} is changed here")
        if any(self._restores(at, event.register) for at in function.body):
            if not self._code.instructions[event.address].predicate:
                notes = self.note(event.branch, "this branch skips the restore") + notes
        tip = "restore it on every path; one way is to branch to a single exit"
        return self.diagnostic(
            "unrestored-register",
            message,
            event.address,
            notes,
            tip,
            self._severity(event, function),
        )

    def _was_restored(self, register: str, address: int, function: Function) -> bool:
        values = (state.registers[register] for state in function.states_at(address))
        return any(
            each.is_entry_of(register) and self._restores(each.origin, register) for each in values
        )

    def _restores(self, address: int | None, register: str) -> bool:
        instruction = None if address is None else self._code.instructions.get(address)
        access = instruction and instruction.access
        if not (instruction and access) or access.is_store or register not in instruction.writes:
            return False
        return access.base in (self._convention.stack_pointer, self._convention.frame_pointer)

    def wrong_slot(self, event: Event, function: Function) -> Diagnostic:
        register = self._name(event, function)
        message = f"{register} is restored from a slot that holds something else"
        is_return = self._code.instructions[event.address].flow is Flow.RETURN
        if is_return and event.register == self._convention.link:
            message = "the return address is loaded from a slot that holds something else"
        notes = self.note(event.other, "that slot was filled here")
        tip = "load each register from where it was saved; pop in the reverse order of pushing"
        if save := self._saves_below_stack(event.register, function):
            sp = self.register(self._convention.stack_pointer)
            notes += self.note(save, f"it is saved here, below {sp}, which this does not move")
            tip = self._save_tip(event, function)
        return self.diagnostic(
            "wrong-slot", message, event.address, notes, tip, self._severity(event, function)
        )

    def _saves_below_stack(self, register: str, function: Function) -> int | None:
        sp = self._convention.stack_pointer
        for address in sorted(function.body):
            instruction = self._code.instructions[address]
            for each in instruction.accesses if sp not in instruction.writes else ():
                if (
                    each.is_store
                    and (each.register, each.base) == (register, sp)
                    and each.offset < 0
                ):
                    return address
        return None

    def half_saved(self, event: Event, function: Function) -> Diagnostic:
        message = f"only the low half of {event.register} is saved and restored"
        tip = f"the caller may use all of it, so save and restore it as {event.register}"
        return self.diagnostic(
            "unrestored-register", message, event.address, (), tip, self._severity(event, function)
        )

    def lost_link(self, event: Event, function: Function) -> Diagnostic:
        register, name = self._name(event, function), self.function(function.entry)
        is_call = self._code.instructions[event.address].flow is Flow.CALL
        culprit = "call" if is_call else "line"
        message = f"this {culprit} overwrites {register}, which {name} needs in order to return"
        where = "back to just after the last call" if is_call else "to the wrong place"
        notes = self.note(event.other, f"so this goes {where}")
        tip = self._save_tip(event, function)
        if is_call and self._analysis.is_inner_label(self._code.instructions[event.address].target):
            tip = f"if this is only meant to go round a loop, use a plain jump; otherwise {tip}"
        return self.diagnostic("lost-return-address", message, event.address, notes, tip)

    def return_from_start(self, event: Event, function: Function) -> Diagnostic:
        message = f"{self.function(function.entry)} returns here, but nothing called it"
        tip = self._start_tip(function) or self._exit_tip()
        notes: tuple[Note, ...] = ()
        if jump := self._jump_past_exit(event.address, function):
            notes = self.note(jump, "this branch leads there; unlike a call, it leaves no way back")
            tip = f"if that code is a function, call it; otherwise {tip}"
        return self.diagnostic("return-from-start", message, event.address, notes, tip)

    def _jump_past_exit(self, address: int, function: Function) -> int | None:
        """The branch by which a program that does have an exit reaches code after it."""
        end = max((at for at in function.dead_ends if at < address), default=0)
        targets = {at: self._code.instructions[at].target for at in function.body if at < end}
        jumps = [
            (target, at)
            for at, target in targets.items()
            if isinstance(target, int) and end < target <= address and target in function.body
        ]
        return max(jumps)[1] if jumps else None

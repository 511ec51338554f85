"""A stopped program as its author sees it: at one of their instructions, not inside our runtime."""

import functools
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from harness.analysis.dataflow.function import Function
from harness.analysis.dataflow.values import State
from harness.analysis.program import analyse
from harness.analysis.unwind import Activation, Unwinder
from harness.arch.instruction import Flow, Instruction
from harness.check.findings import Finding, findings
from harness.check.formatter import Formatter
from harness.diagnostics import CallSite, Note
from harness.explain import transfers
from harness.present.names import Names
from harness.systems.machine import StoppedMachine, registers_of
from harness.text import listing
from harness.toolchain.dependencies import COMPILED_SUFFIXES
from harness.toolchain.elf.image import Image

if TYPE_CHECKING:
    from harness.explain.crash_replay import CrashReplay

SYSTEM_CALL = "the system call"
_PADDING = 64  # the most that the linker leaves between two sections of code


class CrashContext(Formatter):
    """`pc` is the user's instruction, or None after a wild jump. `inside` is what it called.

    `true_pc` is where the processor was, which may be in our runtime or the C library.
    `replayed` is the replay, if there is one.
    """

    def __init__(
        self, image: Image, machine: StoppedMachine, replayed: "CrashReplay | None" = None
    ) -> None:
        super().__init__(image)
        self.replayed = replayed
        self.machine, self.true_pc = machine, machine.register("pc")
        self.analysis = analyse(image)
        self.code, self.convention = self.analysis.code, self.target.convention
        self.unwinder = Unwinder(self.analysis, machine)
        self.registers = registers_of(machine)
        self.inside = ""
        self.pc: int | None = None
        self.frames: list[Activation] = []
        self.calls = Counter[int]()
        if start := self._find_user():
            self.stand_at(start)

    def stand_at(self, start: Activation) -> None:
        self.pc = start.pc
        self.frames, self.calls = self.unwinder.chain(start)

    def _find_user(self) -> Activation | None:
        pc, image = self.true_pc, self.image
        section = image.section_at(pc)
        if pc in self.code.instructions:
            return Activation(pc, self.registers)
        if (branch := self.code.delay_slots.get(pc)) is not None:
            return Activation(branch, self.registers)
        if (
            section is None
            or not section.executable
            or self.ran_off
            or not self.code.is_aligned(pc)
        ):
            return None
        if image.in_runtime(pc):
            site, self.registers = self.system.call_in_progress(self.machine, image)
            if site in self.code.instructions:
                self.inside = SYSTEM_CALL
                return Activation(site, self.registers)
        start = self.unwinder.from_library(self.registers) if image.executable.libc else None
        if (
            self.replayed
            and (jump := self.last_jump) is not None
            and (start is None or start.pc != jump)
        ):
            if self.code.is_library(self.code.instructions[jump].target):
                start = Activation(jump, {})
        if start:
            name = self.code.callee_name(start.pc)
            self.inside = f"`{name}`" if name else "the C library"
        return start

    @functools.cached_property
    def last_jump(self) -> int | None:
        """The jump, call or return in the last step that the replay took."""
        step = self.step_at(self.replayed.at_crash().pc) if self.replayed else []
        return max((at for at, each in step if each.flow is not Flow.NEXT), default=None)

    @property
    def ran_off(self) -> bool:
        """Whether it was running what follows the user's code, or data among it."""
        pc = self.true_pc
        section = self.image.section_at(pc)
        if section is None:
            return 0 < self.image.end_of_code - pc <= _PADDING
        if not section.executable or pc in self.code.instructions or not self.code.is_aligned(pc):
            return False
        if pc in self.code.delay_slots or self.code.is_library(pc):
            return False
        is_zero = not self.image.number(pc, self.target.longest_instruction)
        return pc == self.image.end_of_code or self.code.is_data(pc) or is_zero

    @property
    def at(self) -> int:
        """`pc`, for the reports that are made only when it is known."""
        assert self.pc is not None
        return self.pc

    @property
    def instruction(self) -> Instruction:
        return self.code.instructions[self.at]

    @property
    def is_in_c(self) -> bool:
        place = self.image.place(self.at)
        return place is not None and place.file.endswith(COMPILED_SUFFIXES)

    @functools.cached_property
    def findings(self) -> list[Finding]:
        return findings(self.analysis)

    def function_at(self, address: int) -> Function | None:
        return next(iter(self.analysis.functions_at(address)), None)

    def states_at(self, address: int) -> list[State]:
        function = self.function_at(address)
        return function.states_at(address) if function else []

    def instructions_of(self, addresses: Iterable[int]) -> list[tuple[int, Instruction]]:
        return [(at, self.code.instructions[at]) for at in sorted(addresses)]

    @functools.cached_property
    def names(self) -> Names:
        return Names(self.image)

    def written(self, register: str, *sites: int | None, whole: bool = True) -> str:
        """A register as the first of some lines to name it does. With `whole`, not as a part."""
        origins = (self.image.origin(at) for at in sites if at is not None)
        found = self.names.written(register, [place for each in origins for place in each])
        if found is None or (whole and found.size < self.target.word):
            return self.register(register)
        return found.name

    def values(self, names: list[str]) -> tuple[Note, ...]:
        """A note with the values of registers, less those that the user did not name."""
        if self.is_in_c:
            return ()
        shown = [
            name
            for name in dict.fromkeys(names)
            if name in self.registers and name != self.convention.assembler_temporary
        ]
        parts = [
            f"{self.written(name, self.pc)} is {self.number(self.registers[name])}"
            for name in shown
        ]
        return (Note(listing(parts)),) if parts else ()

    def step_at(self, address: int) -> list[tuple[int, Instruction]]:
        """The instructions of the step that an address is in."""
        return transfers.step_at(self.code, address)

    def sources(self, address: int, register: str) -> list[str]:
        """The registers that one got its value from, between the start of a step and an address."""
        return transfers.sources(self.code, address, register)

    def reads_on_line(self, address: int) -> list[str]:
        """What the instruction reads, and those before it that came from the same line."""
        step = [(at, each) for at, each in self.step_at(address) if at <= address]
        return [name for at, each in step for read in each.reads for name in self.sources(at, read)]

    def call_sites(self) -> tuple[CallSite, ...]:
        def caller(call: int) -> str:
            function = self.function_at(call)
            return self.image.name(function.entry if function else call)

        waiting = self.replayed.calls() if self.replayed and self.pc is not None else None
        calls = self.calls if waiting is None else Counter(each.site for each in waiting)
        return tuple(
            CallSite(caller(call), self.image.place(call), times) for call, times in calls.items()
        )

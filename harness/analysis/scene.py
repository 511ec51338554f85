"""A stopped program as its author sees it: at one of their instructions, not inside our runtime."""

import functools
from collections import Counter
from collections.abc import Iterable

from harness.analysis.findings import Finding, findings
from harness.analysis.flow import Function
from harness.analysis.instruction import Instruction
from harness.analysis.program import analyse
from harness.analysis.speaker import Speaker
from harness.analysis.stack import Activation, Memory, Unwinder
from harness.analysis.values import State
from harness.build.image import Image
from harness.build.inputs import COMPILED_SUFFIXES
from harness.diagnostics import Note
from harness.run.probe import Frame, Probe
from harness.text import listing

SYSTEM_CALL = "the system call"
_CALLS_SHOWN = 10
_PADDING = 64  # the most that the linker leaves between two sections of code


class Scene(Speaker):
    """`pc` is the user's instruction, or None after a wild jump. `inside` is what it called."""

    def __init__(self, image: Image, frame: Frame, probe: Probe) -> None:
        super().__init__(image)
        self.frame = frame
        self.analysis = analyse(image)
        self.code, self.convention = self.analysis.code, self.target.convention
        self.memory = Memory(self.target, probe)
        self.unwinder = Unwinder(self.analysis, self.memory)
        self.registers = {name: frame[name] for name in self.convention.registers}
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
        pc, image = self.frame["pc"], self.image
        section = image.section_at(pc)
        if pc in self.code.instructions:
            return Activation(pc, self.registers)
        if (branch := self.code.before(pc + 4)) is not None:  # in its delay slot
            return Activation(branch, self.registers)
        if section is None or not section.executable or self.ran_off or pc % 4:
            return None
        if (site := self._system_call_site(pc)) in self.code.instructions:
            self.inside = SYSTEM_CALL
            return Activation(site or 0, self.registers)
        start = self.unwinder.from_library(self.registers) if image.executable.libc else None
        if start:
            name = self.code.callee_name(start.pc)
            self.inside = f"`{name}`" if name else "the C library"
        return start

    @property
    def ran_off(self) -> bool:
        """Whether it was running what follows the user's code, or data among it."""
        pc = self.frame["pc"]
        section = self.image.section_at(pc)
        if section is None:
            return 0 < self.image.end_of_code - pc <= _PADDING
        if not section.executable or pc in self.code.instructions or pc % 4:
            return False
        if self.code.before(pc + 4) is not None or self.code.is_library(pc):
            return False
        return pc == self.image.end_of_code or self.code.is_data(pc) or not self.image.number(pc, 4)

    def _system_call_site(self, pc: int) -> int | None:
        """The runtime keeps the way back in one of a few places."""
        image, saved = self.image, self.image.runtime.get("saved", 0)
        if not image.in_runtime(pc):
            return None
        if image.executable.is_mars and (stub := self.memory.word(saved)):
            for number, name in enumerate(self.convention.registers[1:], 1):
                self.registers[name] = self.memory.word(saved + 4 * number) or 0
            return image.site_of_stub(stub)
        link = 0
        if image.executable.is_mars:
            link = self.registers["$ra"]
            self._undo_stub(saved)
        candidates = (pc, link, self.registers.get("x8", 0) & 0xFFFFFFFF)
        sites = (image.site_of_stub(each) for each in candidates)
        return next(filter(None, sites), self.registers.get("$k1", 0) - self.target.call_size)

    def _undo_stub(self, saved: int) -> None:
        """Outside a full MARS service, recover $v0 and $ra from where the stub put them."""
        slots, slot = self.image.runtime["slots"], self.registers["$v0"]
        if slots <= slot < saved:
            self.registers["$v0"] = (slot - slots) // 4
            self.registers["$ra"] = self.memory.word(slot) or 0
        elif self.image.site_of_stub(self.registers["$ra"]):
            self.registers["$ra"] = self.memory.word(saved + 4 * 31) or 0

    @property
    def instruction(self) -> Instruction:
        return self.code.instructions[self.pc or 0]

    @property
    def is_in_c(self) -> bool:
        place = self.image.place(self.pc or 0)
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

    def values(self, names: list[str]) -> tuple[Note, ...]:
        """A note with the values of registers, less those that the user did not name."""
        if self.is_in_c:
            return ()
        shown = [name for name in dict.fromkeys(names) if name in self.registers and name != "$at"]
        parts = [f"{self.register(name)} is {self.number(self.registers[name])}" for name in shown]
        return (Note(listing(parts)),) if parts else ()

    def reads_on_line(self, address: int) -> list[str]:
        """What the instruction reads, and those before it that came from the same line."""
        line, row = [address], self.image.row_at(address)
        while row and (at := self.code.before(line[-1])) is not None and at >= row.start:
            line.append(at)
        names, written = [], set[str]()
        for _, instruction in self.instructions_of(line):
            names += [name for name in instruction.reads if name not in written]
            written.update(instruction.writes)
        return names

    def chain_of_calls(self) -> str:
        parts = []
        for call, times in list(self.calls.items())[:_CALLS_SHOWN]:
            function = self.function_at(call)
            name = self.image.name(function.entry if function else call)
            repeats = f" {times:,} times" if times > 1 else ""
            parts.append(f"from {name} ({self.image.place(call)}){repeats}")
        more = ", and further" if len(self.calls) > _CALLS_SHOWN else ""
        return f"called {', '.join(parts)}{more}" if parts else ""

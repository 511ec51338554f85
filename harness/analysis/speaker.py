"""Speaking of registers, addresses and instructions as the user knows them."""

import re

from harness.analysis.instruction import FLAGS, PRODUCT
from harness.build.image import Image
from harness.diagnostics import Diagnostic, Note, source_lines
from harness.mars.dialects import DIALECTS
from harness.mars.statements import macro_notes

_UNNAMED = {FLAGS: "the condition flags", PRODUCT: "hi or lo"}


class Speaker:
    def __init__(self, image: Image) -> None:
        self.image, self.target = image, image.target
        executable = image.executable
        self._is_pitt = executable.is_mars and DIALECTS[executable.dialect].pitt

    def register(self, name: str) -> str:
        return _UNNAMED.get(name) or self.assembly(name)

    def assembly(self, text: str) -> str:
        return text.replace("$", "") if self._is_pitt else text

    def phrase(self, name: str, register: str = "", label: str = "") -> str:
        """One of the target's phrases, in backquotes."""
        template: str = getattr(self.target.phrases, name)
        if self._is_pitt and register[:2] != "$f":
            template = {"save": "push {register}", "restore": "pop {register}"}.get(name, template)
        if name == "exit" and not (self.image.executable.is_mars or self.target.has_libc):
            template = template.replace("10", str(self.target.linux.numbers["exit"]))
        return f"`{self.assembly(template.format(register=register, label='{}')).format(label)}`"

    def function(self, address: int) -> str:
        name = self.image.name(address)
        return name if " " in name else f"`{name}`"

    def note(self, address: int | None, message: str) -> tuple[Note, ...]:
        place = None if address is None else self.image.place(address)
        return (Note(message, place),) if place else ()

    def diagnostic(
        self,
        code: str,
        message: str,
        address: int | None,
        notes: tuple[Note, ...] = (),
        tip: str = "",
        severity: str = "error",
    ) -> Diagnostic:
        origin = () if address is None else self.image.origin(address)
        notes = (*macro_notes(origin[1:]), *notes)
        return Diagnostic(code, message, next(iter(origin), None), notes, tip, severity)

    def signed(self, value: int) -> int:
        bits = 8 * self.target.word
        return value - (1 << bits) if value >> bits - 1 else value

    def number(self, value: int) -> str:
        """Small values in decimal, and what may be an address in hexadecimal."""
        signed = self.signed(value)
        return str(signed) if abs(signed) < 0x10000 else hex(value)

    def code_in_data(self, address: int) -> Diagnostic | None:
        """The explanation if instructions were assembled at an address that cannot run."""
        section, label = self.image.section_at(address), self.image.label_at(address)
        if self.image.executable.is_mars or not section or section.executable or not label:
            return None
        if (place := self.image.definition(label.name)) is None:
            return None
        lines = source_lines(place.file)
        if re.match(r"[^:]*:\s*\.\w", " ".join(lines[place.line - 1 : place.line + 1])):
            return None  # a directive follows, so the label is real data
        switch = re.compile(r"\s*\.(data|bss|section)\b")
        above = (n for n in range(place.line, 0, -1) if switch.match(lines[n - 1]))
        start = next(above, None)
        notes = (Note(f"{section.name} starts here", place._replace(line=start)),) if start else ()
        message = f"this code is in {section.name}, where instructions cannot run"
        return Diagnostic("code-in-data", message, place, notes, "put a `.text` line before it")

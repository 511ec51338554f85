"""The formatter of registers, addresses and instructions, in the user's spelling."""

import functools
from collections.abc import Iterable

from harness.arch.instruction import FLAGS, FLOAT_FLAGS, PRODUCT
from harness.diagnostics import Diagnostic, Note
from harness.mars.syntax.statements import macro_notes
from harness.present.names import Names, Written
from harness.text import listing
from harness.toolchain.elf.image import Image

_UNNAMED = {
    FLAGS: "the condition flags",
    FLOAT_FLAGS: "the floating-point flags",
    PRODUCT: "hi or lo",
}
_DECIMAL_LIMIT = 0x10000


class Formatter:
    def __init__(self, image: Image) -> None:
        self.image, self.target = image, image.target
        self.system = image.executable.system

    def register(self, name: str) -> str:
        return _UNNAMED.get(name) or self.system.spell(name.partition("[")[0])  # without a lane

    def spelling(self, name: str, addresses: Iterable[int | None]) -> Written:
        """A register as it is named by the first of some instructions' lines that does so."""
        if self.target.reports_spellings:
            origins = (self.image.origin(at) for at in addresses if at is not None)
            if found := next(filter(None, (self.names.written(name, it) for it in origins)), None):
                return found
        return Written(self.register(name), self.target.word)

    @functools.cached_property
    def names(self) -> Names:
        return Names(self.image)

    def phrase(self, name: str, register: str = "", label: str = "") -> str:
        """One of the system's phrases, with each instruction in backquotes."""
        phrases = self.system.phrases
        is_link = register == self.target.convention.link
        special = getattr(phrases, f"{name}_link", "") if is_link else ""
        template: str = self.system.spell(special or getattr(phrases, name))
        lines = (
            each.format(register=self.register(register), label=label)
            for each in template.split("; ")
        )
        return listing(f"`{line}`" for line in lines)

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

    def placed(
        self, diagnostic: Diagnostic, address: int, notes: tuple[Note, ...] = ()
    ) -> Diagnostic:
        """A diagnostic that came without a place, at an instruction."""
        return self.diagnostic(diagnostic.code, diagnostic.message, address, notes, diagnostic.tip)

    def number(self, value: int) -> str:
        """Small values in decimal, and what may be an address in hexadecimal."""
        signed = self.target.signed(value)
        return str(signed) if abs(signed) < _DECIMAL_LIMIT else hex(value)

    def code_in_data(self, address: int) -> Diagnostic | None:
        """The explanation if instructions were assembled at an address that cannot run."""
        section, label = self.image.section_at(address), self.image.label_at(address)
        if self.system.places_data_itself or not section or section.executable or not label:
            return None
        declared = next(iter(self.image.source_map.labels.get(label.name, ())), None)
        if declared is None or not declared.is_code:
            return None
        place, start = declared.place, declared.section_start
        notes = (Note(f"{section.name} starts here", start),) if start else ()
        message = f"this code is in {section.name}, where instructions cannot run"
        return Diagnostic("code-in-data", message, place, notes, "put a `.text` line before it")

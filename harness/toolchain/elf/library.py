"""Hooks on the system calls of code that we did not assemble, so that they can be recorded."""

import re
from collections.abc import Iterator

from harness.arch.target import CallForm, Detour
from harness.toolchain.elf.image import PATCH_NOTE, PATCH_SIZE, Image, PatchNote, Section
from harness.toolchain.executable import Executable


def hook_library(executable: Executable) -> None:
    """Send each to a spare stub of asm/runtime/*/library.s. Any left over stay as they are."""
    image = Image(executable)
    calls = (
        (section.start, form, match)
        for section in image.sections
        if section.executable and not section.is_runtime
        for form in executable.target.linux.call_forms
        for match in _matches(image, section, form)
    )
    patches: dict[int, bytes] = {}
    for (base, form, match), (stub, back) in zip(calls, image.spare_stubs, strict=False):
        start = base + match.start()
        patches |= form.patches(Detour(start, match[0], stub, back))
        note = PatchNote(base + match.start(1), start, match[0][:PATCH_SIZE])
        patches[back + PATCH_SIZE] = PATCH_NOTE.pack(*note)
    executable.path.write_bytes(image.patched(patches))


def _matches(image: Image, section: Section, form: CallForm) -> Iterator["re.Match[bytes]"]:
    for match in re.finditer(form.pattern, section.content, re.DOTALL):
        address = section.start + match.start()
        if instruction_set := image.instruction_set_at(address):
            is_code, alignment = instruction_set.mark == form.mark, instruction_set.alignment
        else:
            is_code, alignment = not image.is_data(address), image.target.instruction_alignment
        if is_code and address % alignment == 0:
            yield match

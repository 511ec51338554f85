"""The display of a stopped program. As in MARS, it shows stores, and not the initial data.

A unit that still has its initial value may have been stored to, or not. Only the engine can tell:
it keeps a copy of that data at `UNPAINTED`, and clears each unit there as the program stores to it.
"""

import re

from harness.systems.display import Display, Picture
from harness.systems.machine import ReadableMemory
from harness.toolchain.elf.image import Image, load_image
from harness.toolchain.executable import Executable

UNPAINTED = 0xFE00_0000


def initial_data(image: Image, display: Display) -> bytes:
    """The units as the program is loaded, up to the last that is not zero."""
    content, end = bytearray(), display.base + display.size
    for section in image.sections:
        start = max(section.start, display.base)
        if section.content and start < min(section.end, end):
            content = content.ljust(start - display.base, b"\0") + image.read(start, end - start)
    content = content.rstrip(b"\0")
    return bytes(content + bytes(-len(content) % display.unit_size))


def covers_data(executable: Executable) -> bool:
    """Whether only the engine can tell what its display shows."""
    display = executable.display
    return display is not None and bool(initial_data(load_image(executable), display))


def shown_units(image: Image, machine: ReadableMemory, display: Display) -> bytes:
    units, size = image.executable.system.screen(machine, display), display.unit_size
    if not (initial := initial_data(image, display)):
        return units
    unpainted, shown = machine.read(UNPAINTED, len(initial)) or initial, bytearray(units)
    for run in re.finditer(rb"[^\0]+", unpainted):
        for at in range(run.start() - run.start() % size, run.end(), size):
            if (
                units[at : at + size] == unpainted[at : at + size]
            ):  # else a syscall or an edit set it
                shown[at : at + size] = bytes(size)
    return bytes(shown)


def picture_of(executable: Executable, machine: ReadableMemory | None) -> Picture | None:
    """What the display shows, if there is one and the program can still be examined."""
    if (display := executable.display) is None or machine is None:
        return None
    units = shown_units(load_image(executable), machine, display)
    return display.picture(units, executable.target.byte_order)

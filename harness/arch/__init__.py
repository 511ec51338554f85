"""The architectures. Each is a folder here, and needs no registering.

__init__.py   TARGETS, the usual one first: registers, convention, Linux, phrases, detection
decoder       DECODER: what each instruction does
emulation.py  EMULATION: how to run it on Unicorn
foreign.py    SYSTEMS: the signs of sources for other systems and assemblers
hints         HINTS: the assembler's errors in plain words
kinds.py      SYNTAX: how its instructions and data spell kinds of value
manual        MANUAL: instructions, registers and directives in plain words
mutations.py  MUTATIONS: the words that students mistake for one another
"""

import importlib
import os

from harness.arch.target import Target


def _families() -> dict[str, tuple[Target, ...]]:
    (here,) = __path__
    folders = sorted(
        each.name for each in os.scandir(here) if each.is_dir() and each.name[0] != "_"
    )
    return {name: importlib.import_module(f"{__name__}.{name}").TARGETS for name in folders}


FAMILIES = _families()
TARGETS = dict(sorted((each.name, each) for family in FAMILIES.values() for each in family))
DEFAULT_TARGET = TARGETS["aarch64"]

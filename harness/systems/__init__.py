"""The systems that a program runs on: Linux itself, or MARS as our runtime plays it."""

import functools
from typing import TYPE_CHECKING

from harness.arch import TARGETS
from harness.arch.target import Target
from harness.systems.mars import dialects
from harness.systems.mars.displays import parse_display as parse_display

if TYPE_CHECKING:
    from harness.arch.manual import Manual
    from harness.systems.system import System

GNU = "gnu"
DIALECTS = (GNU, *dialects.DIALECTS)
STARTS = ("top", "main")


def system_for(target: Target, dialect: str) -> "System":
    """A run that ends well never needs one, and so does not pay for the import."""
    if dialect == GNU:
        from harness.systems.linux import LinuxSystem

        return LinuxSystem(target)
    from harness.systems.mars.system import MarsSystem

    return MarsSystem(target, dialects.DIALECTS[dialect])


def manual_for(target: Target, dialect: str) -> "Manual":
    """The words for a dialect's instructions, registers, directives and services."""
    return _manual(target.name, dialect)


@functools.cache
def _manual(target_name: str, dialect: str) -> "Manual":
    if dialect == GNU:
        from harness.systems import linux_manual

        return linux_manual.manual(TARGETS[target_name])
    from harness.systems.mars.manual import manual

    return manual(dialects.DIALECTS[dialect])

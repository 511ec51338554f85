"""The systems that a program runs on: Linux itself, or MARS as our runtime plays it."""

from typing import TYPE_CHECKING

from harness.arch.target import Target
from harness.systems.mars import dialects
from harness.systems.mars.displays import parse_display as parse_display

if TYPE_CHECKING:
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

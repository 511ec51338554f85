"""The signs of MIPS assembly that we cannot run. Every dialect that we know of is translated."""

from harness.arch.target import ForeignSystem

SYSTEMS: tuple[ForeignSystem, ...] = ()

"""asmlab: build, run, check, test and grade AArch64 and MIPS assembly."""

__version__ = "0.1.0"

"""asmlab: build, run, check, test and grade ARM and MIPS assembly."""

__version__ = "0.1.0"

"""`python -m harness` is `asmlab`."""

from harness.cli.main import asmlab

asmlab()

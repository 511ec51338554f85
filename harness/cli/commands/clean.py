"""The command `clean`."""

from argparse import Namespace

from harness.cli import output
from harness.host.process import MIB
from harness.toolchain import cache


def clean(_: Namespace) -> int:
    output.say(f"Emptied {cache.cache_folder()} ({cache.empty() / MIB:.1f} MiB).")
    return 0

"""The choice of each service's form, by the operating system.

With ASMLAB_HOST=macOS, Linux takes the forms of macOS, so that the tests can run them.
"""

import os
import sys
from typing import TYPE_CHECKING

if sys.platform == "win32":
    from harness.host.portable import clock, memory, workers
    from harness.host.windows import processes, signals, terminal

    NAME = "Windows"
elif TYPE_CHECKING or (sys.platform == "linux" and os.environ.get("ASMLAB_HOST") != "macOS"):
    from harness.host.linux import clock, memory, processes, workers
    from harness.host.posix import signals, terminal

    NAME = "Linux"
else:
    from harness.host.macos import processes
    from harness.host.portable import clock, memory, workers
    from harness.host.posix import signals, terminal

    NAME = "macOS"

IS_LINUX = NAME == "Linux"

__all__ = [
    "IS_LINUX",
    "NAME",
    "clock",
    "memory",
    "needs_linux",
    "processes",
    "signals",
    "terminal",
    "workers",
]


def needs_linux(what: str) -> str:
    """The words for what cannot work on this host."""
    way = "WSL or the container" if NAME == "Windows" else "the container"
    return f"{what} needs Linux, so on {NAME} use {way} (docs/install.md)"

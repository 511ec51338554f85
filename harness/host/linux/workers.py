"""The start of a worker on Linux, where it is forked and so has all that its parent had."""

import gc
import os
import signal
from typing import Literal

START_METHOD: Literal["fork", "spawn"] = "fork"  # a spawned worker would import everything again
_PR_SET_PDEATHSIG = 1


def become_child(*, unwinds: bool) -> None:
    """Die with the parent. One that `unwinds` gets SIGTERM, so it can end what it started."""
    gc.freeze()  # the parent's garbage has finalizers, which would end the parent's programs
    signal.signal(signal.SIGINT, lambda *_: None)  # the parent decides
    end_with_parent(signal.SIGTERM if unwinds else signal.SIGKILL)


def end_with_parent(number: int = signal.SIGTERM) -> None:
    """Ask for a signal when the parent dies. The request outlasts an `exec`."""
    import ctypes

    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, number)


def drop_descriptors(kept: int) -> None:
    """Their numbers stay taken, since the objects that had them may yet close them."""
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in {*map(int, os.listdir("/proc/self/fd"))} - {kept, null}:
        os.dup2(null, descriptor)

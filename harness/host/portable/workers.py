"""The start of a worker where forking is impossible or unsafe: it is a new Python."""

import os
import signal
import threading
import time
from typing import Literal

START_METHOD: Literal["fork", "spawn"] = "spawn"
_STANDARD_STREAMS = (0, 1, 2)
_GRACE = 5  # seconds for an orphan to end what it started


def become_child(*, unwinds: bool) -> None:
    """Die with the parent. One that `unwinds` first has time to end what it started."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    threading.Thread(target=_follow_parent, args=(unwinds,), daemon=True).start()


def _follow_parent(unwinds: bool) -> None:
    import multiprocessing

    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    if unwinds:
        time.sleep(_GRACE)
    os._exit(1)


def drop_descriptors(kept: int) -> None:
    """It has inherited only the standard streams."""
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in _STANDARD_STREAMS:
        os.dup2(null, descriptor)

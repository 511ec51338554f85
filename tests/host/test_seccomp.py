"""The filters, each tried by a Python that has put itself under it."""

import sys

import pytest

from tests.support import command

TRY = """
import ctypes, errno, os, threading
from harness.host.linux import seccomp
libc = ctypes.CDLL(None, use_errno=True)
def error(result):
    return errno.errorcode[ctypes.get_errno()] if result < 0 else "allowed"
def thread():
    try:
        threading.Thread(target=int).start()
    except RuntimeError:
        return "refused"
    return "allowed"
seccomp.install(seccomp.{filter})
print({calls}, flush=True)
"""
CLONE3 = 435


def under(filter, *calls):
    done = command([sys.executable, "-c", TRY.format(filter=filter, calls=", ".join(calls))])
    return done.stdout.split() or done.stderr


@pytest.mark.parametrize(("threads", "thread"), [(True, "allowed"), (False, "refused")])
def test_a_program_may_at_most_start_threads(threads, thread):
    calls = ("libc.fork()", "libc.setsid()", f"libc.syscall({CLONE3}, 0, 0)", "libc.getpid()")
    found = under(f"program(threads={threads})", *(f"error({it})" for it in calls), "thread()")
    assert found == ["EAGAIN", "EPERM", "ENOSYS", "allowed", thread]


def test_a_replay_opens_a_file_only_to_read_it(write):
    write("file", "kept")
    flags = ("O_RDONLY", "O_WRONLY", "O_RDWR", "O_CREAT", "O_TRUNC")
    calls = (*(f"libc.open(b'file', os.{it}, 0)" for it in flags), "libc.unlink(b'file')")
    found = under("replay()", *(f"error({it})" for it in calls))
    assert found == ["allowed", *["EACCES"] * 4, "ENOSYS"]

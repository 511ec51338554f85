"""The filters, each tried by a Python that has put itself under it."""

import errno
import struct
import sys

import pyseccomp
import pytest

from harness.arch.arm.numbers import NUMBERS
from harness.host.linux import seccomp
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


def verdict(code, arch, number):
    """What a filter returns for a call whose arguments are zeros."""
    instructions, at, value = list(struct.iter_unpack("HBBI", code)), 0, 0
    while True:
        operation, if_true, if_false, operand = instructions[at]
        at += 1
        if operation == 0x06:
            return operand
        if operation == 0x20:
            value = {0: number, 4: arch}.get(operand, 0)
        elif operation == 0x54:
            value &= operand
        elif operation == 0x05:
            at += operand
        else:
            holds = {0x15: value == operand, 0x25: value > operand, 0x35: value >= operand}
            at += if_true if holds[operation] else if_false


def test_a_32_bit_program_under_a_64_bit_kernel_has_the_same_rules(monkeypatch):
    monkeypatch.setitem(seccomp._COMPANIONS, "X86_64", "ARM")
    code = seccomp.program.__wrapped__(threads=False)
    names = ("write", "fork", "vfork", "socket", "clone", "clone3")
    errors = (errno.EPERM, errno.EPERM, errno.EPERM, errno.EAGAIN, errno.ENOSYS)
    found = [verdict(code, int(pyseccomp.Arch.ARM), NUMBERS[name]) for name in names]
    assert found == [pyseccomp.ALLOW, *map(pyseccomp.ERRNO, errors)]

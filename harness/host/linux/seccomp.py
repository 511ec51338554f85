"""Seccomp filters: one for programs and build tools, and a stricter one for replays.

RLIMIT_NPROC does not apply to root, who often does the grading. A filter applies to everyone.
"""

import ctypes
import errno
import fcntl
import os
import struct
from typing import NamedTuple


class _Host(NamedTuple):
    audit_number: int
    clone: int
    openat: int
    fcntl: int
    refused: dict[str, int]
    replays_need: dict[str, int]


_HOSTS = {
    "x86_64": _Host(
        0xC000003E,
        56,
        257,
        72,
        {"shmget": 29, "socket": 41, "fork": 57, "vfork": 58, "ptrace": 101, "setpgid": 109}
        | {"setsid": 112, "unshare": 272, "memfd_create": 319},
        {"read": 0, "write": 1, "close": 3, "stat": 4, "fstat": 5, "lstat": 6, "lseek": 8}
        | {"mmap": 9, "mprotect": 10, "munmap": 11, "brk": 12, "rt_sigaction": 13}
        | {"rt_sigprocmask": 14, "rt_sigreturn": 15, "pread64": 17, "pwrite64": 18, "mremap": 25}
        | {"madvise": 28, "getpid": 39, "uname": 63, "ftruncate": 77, "getcwd": 79}
        | {"gettimeofday": 96, "futex": 202, "getdents64": 217, "clock_gettime": 228}
        | {"exit_group": 231, "newfstatat": 262, "getrandom": 318, "memfd_create": 319},
    ),
    "aarch64": _Host(
        0xC00000B7,
        220,
        56,
        25,
        {"unshare": 97, "ptrace": 117, "setpgid": 154, "setsid": 157, "shmget": 194}
        | {"socket": 198, "memfd_create": 279},
        {"getcwd": 17, "ftruncate": 46, "close": 57, "getdents64": 61, "lseek": 62, "read": 63}
        | {"write": 64, "pread64": 67, "pwrite64": 68, "newfstatat": 79, "fstat": 80}
        | {"exit_group": 94, "futex": 98, "clock_gettime": 113, "rt_sigaction": 134}
        | {"rt_sigprocmask": 135, "rt_sigreturn": 139, "uname": 160, "gettimeofday": 169}
        | {"getpid": 172, "brk": 214, "munmap": 215, "mremap": 216, "mmap": 222, "mprotect": 226}
        | {"madvise": 233, "getrandom": 278, "memfd_create": 279},
    ),
}
_IO_URING_SETUP = 425  # from here on come clone3 and others that nothing of ours needs
_CLONE_THREAD = 0x10000
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, (16, 24, 32)
_CHANGES_A_FILE = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_ALLOW, _FAIL_WITH = 0x7FFF0000, 0x00050000
_INSTRUCTION = struct.Struct("HBBI")  # struct sock_filter
_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _FILTER_MODE = 22, 38, 2


_Step = tuple[int, int, int, int]  # an operation, the steps to skip if true and if false, a value


def program(*, threads: bool) -> bytes:
    """No forks, no sockets, and no leaving the group. QEMU needs threads.

    It is empty on a host that we have no numbers for.
    """
    if (host := _host()) is None:
        return b""
    refused = _FAIL_WITH | errno.EPERM
    return _assemble(
        host,
        *_return_if(_IF_AT_LEAST, _IO_URING_SETUP, _FAIL_WITH | errno.ENOSYS),
        *(step for each in host.refused.values() for step in _return_if(_IF_EQUAL, each, refused)),
        (_IF_EQUAL, 0, 3, host.clone),
        (_LOAD, 0, 0, _ARGUMENTS[0]),
        (_IF_ANY_BIT, 1, 0, _CLONE_THREAD if threads else 0),
        (_RETURN, 0, 0, _FAIL_WITH | errno.EAGAIN),
        (_RETURN, 0, 0, _ALLOW),
    )


def replay() -> bytes:
    """Nothing but memory, the clock, the descriptors that it has, and opening a file to read."""
    if (host := _host()) is None:
        return b""
    needed = host.replays_need.values()
    return _assemble(
        host,
        *(step for each in needed for step in _return_if(_IF_EQUAL, each, _ALLOW)),
        (_IF_EQUAL, 0, 4, host.openat),
        (_LOAD, 0, 0, _ARGUMENTS[2]),
        *_return_if(_IF_ANY_BIT, _CHANGES_A_FILE, _FAIL_WITH | errno.EACCES),
        (_RETURN, 0, 0, _ALLOW),
        (_IF_EQUAL, 0, 5, host.fcntl),
        (_LOAD, 0, 0, _ARGUMENTS[1]),
        *_return_if(_IF_EQUAL, fcntl.F_GETFD, _ALLOW),
        *_return_if(_IF_EQUAL, fcntl.F_DUPFD_CLOEXEC, _ALLOW),
        (_RETURN, 0, 0, _FAIL_WITH | errno.ENOSYS),
    )


def _host() -> _Host | None:
    return _HOSTS.get(os.uname().machine) if struct.calcsize("P") == 8 else None


def _return_if(test: int, value: int, verdict: int) -> list[_Step]:
    return [(test, 0, 1, value), (_RETURN, 0, 0, verdict)]


def _assemble(host: _Host, *steps: _Step) -> bytes:
    """The steps start with the number of the call loaded."""
    opening = (
        (_LOAD, 0, 0, _ARCHITECTURE),
        (_IF_EQUAL, 1, 0, host.audit_number),
        (_RETURN, 0, 0, _FAIL_WITH | errno.ENOSYS),
        (_LOAD, 0, 0, _NUMBER),
    )
    return b"".join(_INSTRUCTION.pack(*step) for step in (*opening, *steps))


def forgo_privileges() -> None:
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)


def install(code: bytes) -> None:
    """Put this process and its descendants under a filter. Raises OSError if Linux refuses."""
    forgo_privileges()
    if code:
        instructions = ctypes.create_string_buffer(code)
        header = struct.pack("HP", len(code) // _INSTRUCTION.size, ctypes.addressof(instructions))
        sock_fprog = ctypes.create_string_buffer(header)
        _prctl(_PR_SET_SECCOMP, _FILTER_MODE, ctypes.addressof(sock_fprog))


def _prctl(option: int, first: int, second: int = 0) -> None:
    arguments = map(ctypes.c_ulong, (first, second, 0, 0))
    if ctypes.CDLL(None, use_errno=True).prctl(option, *arguments) != 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))

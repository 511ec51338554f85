"""Seccomp filters: one for programs and build tools, and a stricter one for replays.

RLIMIT_NPROC does not apply to root, who often does the grading. A filter applies to everyone.
libseccomp compiles them. We keep the code, since bubblewrap takes it and a child must only load it.
"""

import contextlib
import ctypes
import errno
import fcntl
import functools
import os
import struct
from collections.abc import Iterable, Iterator
from typing import Any

from harness.diagnostics import refuse
from harness.host.linux.processes import scratch_file

_REFUSED = "fork vfork ptrace setpgid setsid unshare socket shmget memfd_create".split()
_NEWEST = range(425, 512)  # io_uring, clone3 and others, numbered alike on every architecture
# By libseccomp's names: the other convention that a kernel may run our programs by.
_COMPANIONS = {"AARCH64": "ARM", "ARM": "AARCH64"}
_REPLAYS_NEED = (
    "read write pread64 pwrite64 lseek close ftruncate memfd_create getdents64 getcwd "
    "stat fstat lstat newfstatat mmap mprotect munmap mremap madvise brk futex "
    "rt_sigaction rt_sigprocmask rt_sigreturn gettimeofday clock_gettime "
    "getpid uname getrandom exit_group "
    # A 32-bit Python does the same by these.
    "_llseek ftruncate64 stat64 fstat64 lstat64 fstatat64 statx mmap2 futex_time64 sigreturn "
    "clock_gettime64 cacheflush"
).split()
_CLONE_THREAD = 0x10000
_CHANGES_A_FILE = (os.O_WRONLY, os.O_RDWR, os.O_CREAT, os.O_TRUNC)
_INSTRUCTION_SIZE = 8  # struct sock_filter
_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _FILTER_MODE = 22, 38, 2


@functools.cache
def program(*, threads: bool) -> bytes:
    """No forks, no sockets, and no leaving the group. QEMU needs threads."""
    library = _library()
    rules = library.SyscallFilter(library.ALLOW)
    _refuse_escapes(library, rules, _NEWEST, threads=threads)
    for native, companion in _COMPANIONS.items():
        if library.system_arch() == getattr(library.Arch, native):
            other, arch = library.SyscallFilter(library.ALLOW), getattr(library.Arch, companion)
            other.add_arch(arch)
            other.remove_arch(library.Arch.NATIVE)
            _refuse_escapes(library, other, _newest_names(library, arch), threads=threads)
            rules.merge(other)
    return _compile(library, rules)


def _newest_names(library: Any, arch: int) -> Iterator[str]:
    """Only a name can be translated to another architecture."""
    for number in _NEWEST:
        with contextlib.suppress(ValueError):
            yield library.resolve_syscall(arch, number).decode()


def _refuse_escapes(
    library: Any, rules: Any, newest: Iterable[int | str], *, threads: bool
) -> None:
    for name in _REFUSED:
        rules.add_rule(library.ERRNO(errno.EPERM), name)
    for call in newest:
        rules.add_rule(library.ERRNO(errno.ENOSYS), call)
    unless_thread = [library.Arg(0, library.MASKED_EQ, _CLONE_THREAD, 0)] if threads else []
    rules.add_rule(library.ERRNO(errno.EAGAIN), "clone", *unless_thread)


@functools.cache
def replay() -> bytes:
    """Nothing but memory, the clock, the descriptors that it has, and opening a file to read."""
    library = _library()
    rules = library.SyscallFilter(library.ERRNO(errno.ENOSYS))
    for name in _REPLAYS_NEED:
        rules.add_rule(library.ALLOW, name)
    only_reads = library.Arg(2, library.MASKED_EQ, sum(_CHANGES_A_FILE), 0)
    rules.add_rule(library.ALLOW, "openat", only_reads)
    for flag in _CHANGES_A_FILE:
        has_flag = library.Arg(2, library.MASKED_EQ, flag, flag)
        rules.add_rule(library.ERRNO(errno.EACCES), "openat", has_flag)
    for name in ("fcntl", "fcntl64"):
        for command in (fcntl.F_GETFD, fcntl.F_DUPFD_CLOEXEC):
            rules.add_rule(library.ALLOW, name, library.Arg(1, library.EQ, command))
    return _compile(library, rules)


def _library() -> Any:
    try:
        import pyseccomp
    except RuntimeError:
        message = "libseccomp is not installed, so nothing can be confined"
        raise refuse("no-sandbox", message, tip="install what Debian calls libseccomp2") from None
    return pyseccomp


def _compile(library: Any, rules: Any) -> bytes:
    """A call by another architecture's convention fails."""
    rules.set_attr(library.Attr.ACT_BADARCH, library.ERRNO(errno.ENOSYS))
    with scratch_file("filter") as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def forgo_privileges() -> None:
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)


def install(code: bytes) -> None:
    """Put this process and its descendants under a filter. Raises OSError if Linux refuses."""
    forgo_privileges()
    instructions = ctypes.create_string_buffer(code)
    header = struct.pack("HP", len(code) // _INSTRUCTION_SIZE, ctypes.addressof(instructions))
    sock_fprog = ctypes.create_string_buffer(header)
    _prctl(_PR_SET_SECCOMP, _FILTER_MODE, ctypes.addressof(sock_fprog))


def _prctl(option: int, first: int, second: int = 0) -> None:
    arguments = map(ctypes.c_ulong, (first, second, 0, 0))
    if ctypes.CDLL(None, use_errno=True).prctl(option, *arguments) != 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))

"""The Linux calls whose answers can be kept in a journal, and what each answer holds."""

from collections.abc import Sequence
from enum import Enum, IntEnum, auto
from typing import NamedTuple


class Extent(Enum):
    RESULT = auto()  # as many bytes as the call's result says
    PATH = auto()  # a string that the program passes; it is kept, but never written back


class CallShape(NamedTuple):
    """A replay has departed from its journal if one of the first `compared` arguments differs.

    Argument number `buffer` points to the data that is kept: `size` bytes and `words` words.
    """

    compared: int = 0
    buffer: int | None = None
    size: int | Extent = 0
    words: int = 0


class Control(IntEnum):
    """The commands of `fcntl` that a replay follows. Closing is the flag FD_CLOEXEC."""

    DUPLICATE = 0
    GET_CLOSING = 1
    SET_CLOSING = 2
    GET_FLAGS = 3
    SET_FLAGS = 4
    DUPLICATE_CLOSING = 1030


def is_duplication(name: str, arguments: Sequence[int]) -> bool:
    """Whether a call's result is another descriptor for its first argument."""
    if name in ("fcntl", "fcntl64"):
        return arguments[1] in (Control.DUPLICATE, Control.DUPLICATE_CLOSING)
    return name in ("dup", "dup2", "dup3")


# The paths by which a program asks about its own process.
OWN_PROCESS, OWN_EXECUTABLE = ("/proc/self", "/proc/thread-self"), "/proc/self/exe"

# A journal keeps a reading of the CPU's counter as a call with a number that Linux does not have.
COUNTER, COUNTER_CALL = "counter", 0xC0C0_0000
COUNTER_PERIOD = 16  # nanoseconds, as in QEMU 7
COUNTER_RATE = 10**9 // COUNTER_PERIOD

_STAT_WORDS, _STAT64_SIZE, _STATX_SIZE, _TERMIOS_SIZE, _UTSNAME_SIZE = 16, 104, 256, 36, 390

CALLS = {
    "read": CallShape(3, 1, Extent.RESULT),
    "pread64": CallShape(3, 1, Extent.RESULT),
    "getdents64": CallShape(3, 1, Extent.RESULT),
    "write": CallShape(3),
    "writev": CallShape(3),
    "pwrite64": CallShape(3),
    "open": CallShape(2, 0, Extent.PATH),
    "creat": CallShape(2, 0, Extent.PATH),
    "openat": CallShape(2, 1, Extent.PATH),
    "close": CallShape(1),
    "dup": CallShape(1),
    **dict.fromkeys(("dup2", "dup3", "fcntl", "fcntl64"), CallShape(2)),
    "lseek": CallShape(3),
    "_llseek": CallShape(3, 3, 8),
    **dict.fromkeys(("stat", "lstat", "fstat"), CallShape(2, 1, words=_STAT_WORDS)),
    **dict.fromkeys(("stat64", "lstat64", "fstat64"), CallShape(2, 1, _STAT64_SIZE)),
    "newfstatat": CallShape(3, 2, words=_STAT_WORDS),
    "fstatat64": CallShape(3, 2, _STAT64_SIZE),
    "statx": CallShape(3, 4, _STATX_SIZE),
    "ioctl": CallShape(2, 2, _TERMIOS_SIZE),
    "readlink": CallShape(2, 1, Extent.RESULT),
    "readlinkat": CallShape(2, 2, Extent.RESULT),
    "getcwd": CallShape(2, 0, Extent.RESULT),
    "getrandom": CallShape(2, 0, Extent.RESULT),
    "clock_gettime": CallShape(2, 1, words=2),
    "clock_gettime64": CallShape(2, 1, 16),
    "gettimeofday": CallShape(1, 0, words=2),
    "time": CallShape(1, 0, words=1),
    "times": CallShape(1, 0, words=4),
    COUNTER: CallShape(),
    "uname": CallShape(1, 0, _UTSNAME_SIZE),
    "sysinfo": CallShape(1, 0, 16, words=12),
    "ugetrlimit": CallShape(2, 1, words=2),
    "prlimit64": CallShape(2, 3, 16),
    "rt_sigprocmask": CallShape(3, 2, 8),
    "brk": CallShape(1),
    "mmap": CallShape(2),
    "munmap": CallShape(2),
    "mremap": CallShape(3),
    "mprotect": CallShape(3),
    **dict.fromkeys(
        "nanosleep clock_nanosleep getpid getppid gettid getuid geteuid getgid getegid "
        "set_tid_address set_robust_list rseq futex madvise sched_yield unlinkat mkdirat "
        "renameat faccessat fsync fdatasync ftruncate fchmod "
        "unlink mkdir rmdir rename access clock_nanosleep_time64 futex_time64 ftruncate64 "
        "getuid32 geteuid32 getgid32 getegid32 set_tls get_tls cacheflush".split(),
        CallShape(),
    ),
}

# What a program is using when it makes one of these, which no replay can follow.
BEYOND_REPLAY = {
    **dict.fromkeys(("clone", "clone3", "fork", "vfork"), "another process or thread"),
    "execve": "another program",
    **dict.fromkeys(("socket", "socketpair"), "a socket"),
    **dict.fromkeys(("rt_sigaction", "sigaction", "setitimer", "alarm"), "signals"),
}

# The functions of the C library that make them.
FUNCTIONS_BEYOND_REPLAY = {
    **dict.fromkeys(("fork", "vfork", "pthread_create", "thrd_create"), BEYOND_REPLAY["fork"]),
    **dict.fromkeys(
        "system popen posix_spawn posix_spawnp execl execlp execle execv execvp execve".split(),
        BEYOND_REPLAY["execve"],
    ),
    **dict.fromkeys(("socket", "socketpair"), BEYOND_REPLAY["socket"]),
    **dict.fromkeys(("signal", "sigaction", "setitimer", "alarm"), BEYOND_REPLAY["sigaction"]),
}

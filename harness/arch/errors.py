"""The errors of a program's system calls, by Linux's usual numbers. The host's may be others.

An architecture that numbers some otherwise lists those in its `Abi.errors`.
"""

from enum import IntEnum


class Errno(IntEnum):
    EPERM = 1
    ENOENT = 2
    EIO = 5
    EBADF = 9
    ENOMEM = 12
    EACCES = 13
    EFAULT = 14
    EBUSY = 16
    EEXIST = 17
    EXDEV = 18
    ENOTDIR = 20
    EISDIR = 21
    EINVAL = 22
    EMFILE = 24
    ENOTTY = 25
    ESPIPE = 29
    ERANGE = 34
    ENAMETOOLONG = 36
    ENOSYS = 38
    ENOTEMPTY = 39
    ELOOP = 40


class SyscallError(Exception):
    """A failure that an emulated program is told of."""

    def __init__(self, number: Errno) -> None:
        self.number = number

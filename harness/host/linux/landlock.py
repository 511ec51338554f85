"""Landlock, by which a process gives up all files but some. Linux has had it since 5.13."""

import contextlib
import ctypes
import os
import struct
from collections.abc import Iterable

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # alike on every architecture
_PATH_BENEATH = _ASK_VERSION = 1
_READ_FILE, _READ_FOLDER = 1 << 2, 1 << 3
_EVERY_ACCESS = (1 << 13) - 1  # that its first version knows


def is_available() -> bool:
    try:
        return _call(_CREATE_RULESET, 0, 0, _ASK_VERSION) > 0
    except OSError:
        return False


def allow_only_reading(paths: Iterable[str | os.PathLike[str]]) -> None:
    """Raises OSError if Linux refuses. The process must have `no_new_privs`."""
    handled = struct.pack("Q", _EVERY_ACCESS)
    ruleset = _call(_CREATE_RULESET, handled, len(handled), 0)
    for path in paths:
        with contextlib.suppress(FileNotFoundError):
            descriptor = os.open(path, os.O_PATH)
            access = _READ_FILE | _READ_FOLDER if os.path.isdir(path) else _READ_FILE
            _call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", access, descriptor), 0)
            os.close(descriptor)
    _call(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _call(*arguments: int | bytes) -> int:
    words = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result

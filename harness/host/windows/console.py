"""The calls of Windows's console. They take Unicode, so its code page does not matter."""

import ctypes
import msvcrt
import sys
from ctypes import wintypes

assert sys.platform == "win32"

ABORTED = 995  # the error of a read that Ctrl-C has ended
_KEY_EVENT = 1
_OBEYS_ESCAPES = 4  # ENABLE_VIRTUAL_TERMINAL_PROCESSING
_LONGEST_LINE = 4096  # as on Linux
# The keys that have no character, or another one, as Linux's terminals send them.
_KEYS = {0x08: "\x7f", 0x0D: "\n", 0x25: "\x1b[D", 0x26: "\x1b[A", 0x27: "\x1b[C", 0x28: "\x1b[B"}

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)


class _InputRecord(ctypes.Structure):
    """INPUT_RECORD, with its union read as a KEY_EVENT_RECORD."""

    _fields_ = (
        ("kind", wintypes.WORD),
        ("is_down", wintypes.BOOL),
        ("repeats", wintypes.WORD),
        ("key", wintypes.WORD),
        ("scan_code", wintypes.WORD),
        ("character", wintypes.WCHAR),
        ("modifiers", wintypes.DWORD),
    )


def _call(name: str, descriptor: int, *arguments: object) -> None:
    handle = wintypes.HANDLE(msvcrt.get_osfhandle(descriptor))
    if not getattr(_kernel, name)(handle, *arguments):
        raise ctypes.WinError(ctypes.get_last_error())


def mode(descriptor: int) -> int | None:
    """None if it is not a console."""
    value = wintypes.DWORD()
    try:
        _call("GetConsoleMode", descriptor, ctypes.byref(value))
    except OSError:
        return None
    return value.value


def obey_escapes(descriptor: int) -> None:
    """For colours and the clearing of the screen."""
    _call("SetConsoleMode", descriptor, (mode(descriptor) or 0) | _OBEYS_ESCAPES)


def ignore_ctrl_c(is_ignored: bool) -> None:
    """A child inherits this."""
    _kernel.SetConsoleCtrlHandler(None, is_ignored)


def read_line(descriptor: int) -> str:
    """It waits while the user edits the line. Ctrl-C makes it empty."""
    line, count = ctypes.create_unicode_buffer(_LONGEST_LINE), wintypes.DWORD()
    _call("ReadConsoleW", descriptor, line, _LONGEST_LINE - 1, ctypes.byref(count), None)
    line[count.value] = "\0"
    return line.value


def read_keys(descriptor: int) -> str:
    """Those pressed so far. They are not echoed."""
    keys, record, count = "", _InputRecord(), wintypes.DWORD()
    arguments = (descriptor, ctypes.byref(record), 1, ctypes.byref(count))
    while True:
        _call("PeekConsoleInputW", *arguments)
        if not count.value:
            return keys
        _call("ReadConsoleInputW", *arguments)
        if record.kind == _KEY_EVENT and record.is_down:
            keys += _KEYS.get(record.key, record.character.strip("\0")) * record.repeats


def write(descriptor: int, text: str) -> None:
    units = text.encode("utf-16-le")
    _call("WriteConsoleW", descriptor, units, len(units) // 2, ctypes.byref(wintypes.DWORD()), None)


def waiting_in_pipe(descriptor: int) -> int:
    """The number of bytes. Raises OSError for a pipe that has ended, and for what is no pipe."""
    count = wintypes.DWORD()
    _call("PeekNamedPipe", descriptor, None, 0, None, ctypes.byref(count), None)
    return count.value

"""The standard streams on Windows. A program is given UTF-8 lines that end as Linux's do."""

import codecs
import collections
import contextlib
import errno
import io
import os
import queue
import sys
import threading
import time

from harness.host.windows import console
from harness.text import decode, encode

assert sys.platform == "win32"

_CHUNK = 1 << 16
_CONSOLE_CHUNK = 1 << 13
_ENDS_OF_INPUT = ("\x1a", "\x04")  # Ctrl-Z, and the Ctrl-D that a course's notes will name
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE)  # PowerShell's `>` and Notepad write them

# A program may write one character in several calls.
_decoders = collections.defaultdict[int, codecs.IncrementalDecoder](
    lambda: codecs.getincrementaldecoder("utf-8")("replace")
)


class ConsoleInput:
    """A read of a line cannot be given a time limit, so a thread makes it."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._lines = descriptor, queue.SimpleQueue[str]()
        self._is_direct = self._is_reading = False

    def read(self, seconds: float) -> bytes | None:
        """Empty at the end of the input, and None if nothing comes in time."""
        if self._is_direct:
            return _as_utf8(console.read_keys(self._descriptor)) or None
        if not self._is_reading:
            self._is_reading = True
            threading.Thread(target=self._read_line, daemon=True).start()
        try:
            line = self._lines.get(timeout=seconds)
        except queue.Empty:
            return None
        self._is_reading = False
        if line.startswith(_ENDS_OF_INPUT):
            return b""
        return _as_utf8(line.replace("\r", "")) or None

    def set_mode(self, *, is_direct: bool) -> bool:
        """Keys and lines are read by different calls, so the console itself is left alone."""
        self._is_direct = is_direct
        return True

    def _read_line(self) -> None:
        try:
            self._lines.put(console.read_line(self._descriptor))
        except OSError as error:
            is_ctrl_c = error.winerror == console.ABORTED
            self._lines.put("" if is_ctrl_c else _ENDS_OF_INPUT[0])


class RedirectedInput:
    """A pipe or a file."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._held, self._is_new = descriptor, b"", True

    def read(self, seconds: float) -> bytes | None:
        if not self._is_ready():
            time.sleep(seconds)
            return None
        content, self._held = self._held + (new := os.read(self._descriptor, _CHUNK)), b""
        is_first, self._is_new = self._is_new, False
        if is_first and content.startswith(codecs.BOM_UTF16_LE):
            with open(self._descriptor, "rb", closefd=False) as rest:
                return as_typed(content + rest.read())
        if new.endswith(b"\r"):  # its newline may come with the next read
            content, self._held = content[:-1], b"\r"
        content = content.removeprefix(codecs.BOM_UTF8) if is_first else content
        return content.replace(b"\r\n", b"\n") or (None if new else b"")

    def set_mode(self, *, is_direct: bool) -> bool:
        return False

    def _is_ready(self) -> bool:
        try:
            return console.waiting_in_pipe(self._descriptor) > 0
        except OSError:  # a file or an ended pipe, which keep nobody waiting
            return True


def open_input(descriptor: int, *, is_terminal: bool) -> ConsoleInput | RedirectedInput:
    return ConsoleInput(descriptor) if is_terminal else RedirectedInput(descriptor)


def is_terminal(descriptor: int) -> bool:
    """`os.isatty` is true of NUL as well."""
    return console.mode(descriptor) is not None


def as_typed(content: bytes) -> bytes:
    """A file's content, as a program's input."""
    if content.startswith(_MARKS):
        return encode(decode(content))
    return content.replace(b"\r\n", b"\n")


def _as_utf8(text: str) -> bytes:
    """The console gives a character beyond 16 bits as two surrogates."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def write(descriptor: int, content: bytes) -> int:
    """The number of bytes written, which may be fewer."""
    if is_terminal(descriptor):
        part = content[:_CONSOLE_CHUNK]
        console.write(descriptor, _decoders[descriptor].decode(part))
        return len(part)
    try:
        return os.write(descriptor, content)
    except OSError as error:
        if is_broken_pipe(error):
            raise BrokenPipeError from None
        raise


def is_broken_pipe(error: OSError) -> bool:
    """The C library reports a write to a pipe that has no reader as an invalid argument."""
    is_unnamed = error.filename is None and error.winerror is None
    return isinstance(error, BrokenPipeError) or (error.errno == errno.EINVAL and is_unnamed)


def prepare_streams() -> None:
    """What we print is in the form of what a program prints, whatever the code page."""
    for descriptor, stream in enumerate((sys.stdout, sys.stderr), 1):
        if is_terminal(descriptor):
            with contextlib.suppress(OSError):  # a console from before Windows 10
                console.obey_escapes(descriptor)
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def has_desktop() -> bool:
    return True

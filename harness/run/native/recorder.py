"""The host's end of the recorder (asm/runtime/*/recorder.s): the file that the probe writes in.

The program can write there too, so what it holds is only ever read within bounds.
"""

import functools
import os
import struct

from harness.arch import TARGETS
from harness.arch.target import Target
from harness.run.journal.journal import Answer
from harness.run.journal.records import Records
from harness.run.protocol import JOURNAL_SIZE, ROUTES
from harness.systems.calls import BEYOND_REPLAY, CALLS, Extent

# These mirror asm/runtime/protocol.inc.
JOURNAL = 201
_SHAPES, _STACK, _LIMIT = 64, 4096, JOURNAL_SIZE - 8192
_FIXED, _COUNTED, _PATH, _CONTROL, _OUTPUT, _LAST = range(6)

_KINDS = {
    "ioctl": _CONTROL,
    "write": _OUTPUT,
    "writev": _OUTPUT,
    **dict.fromkeys(BEYOND_REPLAY, _LAST),
}
_EXTENTS = {Extent.RESULT: _COUNTED, Extent.PATH: _PATH}


@functools.cache
def _shapes(target_name: str) -> bytes:
    """What to keep of each system call."""
    target = TARGETS[target_name]
    shapes = [bytes(4)] * ROUTES
    for name, number in target.linux.numbers.items():
        kind, buffer, size = _KINDS.get(name, _FIXED), 0, 0
        if (call := CALLS.get(name)) and call.buffer is not None:
            buffer = call.buffer
            if isinstance(call.size, Extent):
                kind = _EXTENTS[call.size]
            else:
                size = call.size + call.words * target.word
        shape = bytes((kind, buffer)) + size.to_bytes(2, target.byte_order)
        shapes[number - target.linux.first_number] = shape
    return b"".join(shapes)


class Recorder:
    def __init__(self, target: Target) -> None:
        self._target = target
        order = "<" if target.byte_order == "little" else ">"
        self._header = struct.Struct(order + "III4x" + {4: "I", 8: "Q"}[target.word])
        self._marked = b""
        self.descriptor = os.memfd_create("journal")
        try:
            os.ftruncate(self.descriptor, JOURNAL_SIZE)
            os.pwrite(self.descriptor, _shapes(target.name), _SHAPES)
        except OSError:
            self.close()
            raise

    def close(self) -> None:
        os.close(self.descriptor)

    def _read_header(self) -> bytes:
        return os.pread(self.descriptor, self._header.size, 0)

    @property
    def has_stopped(self) -> bool:
        """It never started, or is full, or has met a call that no replay can follow."""
        end, stopped, *_ = self._header.unpack(self._read_header())
        return bool(stopped) or not end

    def append(self, answer: Answer) -> None:
        """For a program that is stopped outside any system call."""
        end, stopped, *rest = self._header.unpack(self._read_header())
        record = Records.of(self._target, [answer]).content
        if stopped or not end:
            return
        if not (is_full := end + len(record) > _LIMIT):
            os.pwrite(self.descriptor, record, end)
            end += len(record)
        os.pwrite(self.descriptor, self._header.pack(end, is_full, *rest), 0)

    def mark(self) -> None:
        self._marked = self._read_header()

    def rewind(self) -> bool:
        """Forget what was recorded since `mark`. False if it has stopped since, which is final."""
        if self._read_header() == self._marked:
            return True
        if self.has_stopped:
            return False
        os.pwrite(self.descriptor, self._marked, 0)
        return True

    def since_mark(self) -> bytes:
        """The records made since `mark`."""
        start, end = (self._header.unpack(it)[0] for it in (self._marked, self._read_header()))
        return os.pread(self.descriptor, max(min(end, JOURNAL_SIZE) - start, 0), start)

    def contents(self) -> tuple[int, bytes, bytes]:
        """The initial stack pointer, the stack, and the records."""
        end, _, size, pointer = self._header.unpack(self._read_header())
        content = os.pread(self.descriptor, max(min(end, JOURNAL_SIZE) - _STACK, 0), _STACK)
        return pointer, content[:size], content[size + -size % self._target.word :]

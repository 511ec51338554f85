"""The host's end of the probe (asm/runtime/*/probe.s).

When the program stops, the probe sends its signal frame and then makes the system calls that we
order. The program can write to the channel too, so nothing that arrives is trusted: every wait
is bounded, and a message of the wrong size is dropped.
"""

import os
import socket
import struct

from harness.arch.target import Target
from harness.run.frame import Frame
from harness.run.protocol import ProbeLost

CHANNEL = 200  # as in asm/runtime/protocol.inc

_READ_AND_WRITE = 3
_CHUNK = 1 << 16
PAGE = 4096
_ANSWER_SECONDS = 20  # only a damaged probe takes longer


class Probe:
    def __init__(self, target: Target, channel: socket.socket) -> None:
        self._target, self._channel = target, channel
        self._numbers = target.linux.numbers
        order = "<" if target.byte_order == "little" else ">"
        self._order = struct.Struct(order + {4: "8I", 8: "8Q"}[target.word])
        self._mask = (1 << 8 * target.word) - 1
        self._tag = os.urandom(target.word - 1) + b"\x01"
        timeout = struct.pack("ll", _ANSWER_SECONDS, 0)
        channel.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, timeout)
        channel.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, timeout)

    def fileno(self) -> int:
        return self._channel.fileno()

    def close(self) -> None:
        self._channel.close()

    def receive_frame(self) -> Frame | None:
        """The next message, or None if it is not a frame."""
        message = self._receive()
        return Frame(self._target, message) if len(message) == self._target.frame.size else None

    def read(self, address: int, size: int) -> bytes:
        """The program's memory; short if it runs into an address that cannot be read."""
        content, step = b"", _CHUNK
        while len(content) < size and 0 <= address + len(content) <= self._mask:
            start = address + len(content)
            wanted = min(size - len(content), step - start % PAGE)
            self._send_order("write", CHANNEL, start, wanted, answered=True)
            chunk = self._receive()
            if not chunk.startswith(self._tag):
                self._receive()
                content += chunk[:wanted]
            elif step == PAGE:
                break
            else:
                step = PAGE
        return content

    def write(self, address: int, content: bytes | bytearray) -> None:
        """The caller must know that the memory is writable."""
        for offset in range(0, len(content), _CHUNK):
            chunk = content[offset : offset + _CHUNK]
            self._send_order("read", CHANNEL, address + offset, len(chunk))
            self.send(chunk)

    def is_writable(self, address: int, size: int) -> bool:
        """This finds out by filling the memory with random bytes."""
        self._send_order("getrandom", address, size, answered=True)
        result = self._receive().removeprefix(self._tag)
        return int.from_bytes(result, self._target.byte_order) == size

    def map_zeros(self, address: int, size: int, *, is_stack: bool = False) -> None:
        """Put fresh writable pages at an address that is a multiple of 64 KiB."""
        linux = self._target.linux
        flags = linux.fixed_anonymous_mapping | (linux.growing_down if is_stack else 0)
        self._send_order("mmap", address, size, _READ_AND_WRITE, flags, -1, 0)

    def exit(self, status: int) -> None:
        self._send_order("exit_group", status)

    def resume(self, frame: Frame) -> None:
        self.write(frame.address, frame.content + self._target.frame.terminator)
        self._send_order("rt_sigreturn")

    def _send_order(self, call: str, *arguments: int, answered: bool = False) -> None:
        tag = int.from_bytes(self._tag, self._target.byte_order) if answered else 0
        words = [word & self._mask for word in arguments] + [0] * (6 - len(arguments))
        self.send(self._order.pack(tag, self._numbers[call], *words))

    def send(self, message: bytes | bytearray) -> None:
        try:
            self._channel.send(message, socket.MSG_NOSIGNAL)
        except OSError:
            raise ProbeLost from None

    def _receive(self) -> bytes:
        try:
            message = self._channel.recv(_CHUNK)
        except OSError:
            raise ProbeLost from None
        if not message:
            raise ProbeLost
        return message

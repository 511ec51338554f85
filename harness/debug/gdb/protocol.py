"""The framing of GDB's remote protocol: `$payload#checksum`, and a bare byte for Ctrl-C."""

import re
import select
import socket
from collections.abc import Iterator

_PACKET = re.compile(rb"\$([^#]*)#..", re.DOTALL)
_INTERRUPT = b"\x03"
_CHUNK = 1 << 16


class Connection:
    """A local socket loses nothing, so checksums are written and never checked."""

    def __init__(self, channel: socket.socket) -> None:
        self._channel, self._pending = channel, b""
        self.acknowledges = True

    def fileno(self) -> int:
        return self._channel.fileno()

    def receive(self) -> Iterator[str]:
        """The packets that have come. Raises ConnectionError once GDB has gone."""
        self._fill()
        while packet := _PACKET.search(self._pending):
            self._pending = self._pending[packet.end() :]
            if self.acknowledges:
                self._channel.sendall(b"+")
            yield packet[1].decode("latin-1")

    def send(self, text: str) -> None:
        payload = text.encode("ascii")
        self._channel.sendall(b"$%s#%02x" % (payload, sum(payload) % 256))

    def is_interrupted(self) -> bool:
        """Whether GDB has passed on a Ctrl-C since its last packet."""
        if select.select([self], [], [], 0)[0]:
            self._fill()
        return _INTERRUPT in self._pending

    def _fill(self) -> None:
        if not (received := self._channel.recv(_CHUNK)):
            raise ConnectionError("GDB has gone")
        self._pending += received

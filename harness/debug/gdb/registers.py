"""A timeline's registers, numbered and laid out as GDB has them."""

from harness.debug.session import DebugSession


class RegisterFile:
    """Those that the timeline lacks read as zero."""

    def __init__(self, session: DebugSession) -> None:
        timeline = session.timeline
        self._session, self._timeline = session, timeline
        self._layout, self._order = timeline.target.gdb_layout, timeline.target.byte_order

    def all(self) -> bytes:
        return b"".join(self._bytes(self._value(name), size) for name, size in self._layout)

    def write(self, number: int, content: bytes) -> None:
        """Or raise ValueError."""
        name = self._layout[number][0] if number < len(self._layout) else ""
        if not name:
            raise ValueError(f"the timeline has no register number {number}")
        self._session.set_register(name, int.from_bytes(content, self._order))

    def _value(self, name: str) -> int:
        if name == "pc":
            return self._timeline.pc
        return self._timeline.register(name) if name else 0

    def _bytes(self, value: int, size: int) -> bytes:
        return (value % (1 << 8 * size)).to_bytes(size, self._order)

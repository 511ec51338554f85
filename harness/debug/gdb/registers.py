"""A timeline's registers, numbered and laid out as GDB has them."""

from xml.etree.ElementTree import Element, SubElement, tostring

from harness.debug.session import DebugSession


class RegisterFile:
    """Those that the timeline lacks read as zero."""

    def __init__(self, session: DebugSession) -> None:
        timeline = session.timeline
        self._session, self._timeline, self._target = session, timeline, timeline.target
        self._layout, self._order = timeline.target.gdb_layout, timeline.target.byte_order

    def description(self) -> str:
        """GDB's target description. With no feature in it, GDB keeps its own layout."""
        root, convention = Element("target"), self._target.convention
        features = {
            first: SubElement(root, "feature", name=f"org.gnu.gdb.{name}")
            for name, first in self._target.gdb_features
        }
        types, feature = {"pc": "code_ptr", convention.stack_pointer: "data_ptr"}, None
        for name, size in self._layout:
            if (feature := features.get(name, feature)) is not None:
                kind = types.get(name, "float" if size > self._target.word else "int")
                SubElement(feature, "reg", name=name, bitsize=str(8 * size), type=kind)
        return tostring(root, encoding="unicode")

    def all(self) -> bytes:
        return b"".join(self._bytes(self._value(name), size) for name, size in self._layout)

    def write(self, number: int, content: bytes) -> None:
        """Or raise ValueError."""
        name = self._layout[number][0] if number < len(self._layout) else ""
        if not name:
            raise ValueError(f"the timeline has no register number {number}")
        value, parts = int.from_bytes(content, self._order), self._parts(name)
        width = 8 * len(content) // len(parts)
        for index, part in enumerate(parts):
            self._session.set_register(part, (value >> width * index) % (1 << width))

    def _parts(self, name: str) -> tuple[str, ...]:
        """A double may lie over two of the timeline's registers."""
        spelling = self._target.spellings.get(name)
        parts = self._target.covered_by(spelling) if spelling else ()
        return parts if len(parts) > 1 else (name,)

    def _value(self, name: str) -> int:
        if name == "pc":
            return self._timeline.pc
        values = map(self._timeline.register, self._parts(name) if name else ())
        return sum(value << 8 * self._target.word * index for index, value in enumerate(values))

    def _bytes(self, value: int, size: int) -> bytes:
        return (value % (1 << 8 * size)).to_bytes(size, self._order)

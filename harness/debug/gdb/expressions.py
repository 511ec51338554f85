"""The translation of an expression from the user's names for registers and constants to GDB's."""

import math
import re

from harness.present.presenter import Presenter
from harness.present.values import DOUBLE, SINGLE, floating, signed
from harness.replay.timeline import Timeline
from harness.source_map import FLOAT

# A format, a literal and a member are matched so as to be passed over.
_TOKEN = re.compile(
    r"""^/\w+ | '(?:\\.|[^'])*' | "(?:\\.|[^"])*" | \.\w+ | \d\w* | \$\$\d*
    | (?P<name>\$?\w+) (?=(?P<place>\s*(?:\.|[-+*/%&|^]?=(?!=)))?)""",
    re.VERBOSE,
)
_FLOAT_TYPES = {SINGLE: "float", DOUBLE: "double"}


def gdb_name(timeline: Timeline, register: str) -> str:
    return timeline.target.gdb_names.get(register, register.lstrip("$"))


class ExpressionTranslator:
    """A name that stands for several things has the meaning that it has at an instruction."""

    def __init__(self, timeline: Timeline, presenter: Presenter) -> None:
        self._timeline, self._image, self._target = timeline, timeline.image, timeline.target
        self._names, self._views = presenter.names, presenter.views

    def translate(self, expression: str, address: int) -> str:
        def replace(token: re.Match[str]) -> str:
            found = token["name"] and self._meaning(token["name"], address, bool(token["place"]))
            return found or token[0]

        return _TOKEN.sub(replace, expression)

    def _meaning(self, word: str, address: int, is_place: bool) -> str | None:
        """`is_place` says that it is assigned to, or that a member of it is taken."""
        place = self._image.place(address)
        if word in self._image.labels or place is None:
            return None
        spelling = self._names.spelling(word, place)
        if spelling is None:
            number = self._names.constant(word, place)
            return None if number is None else f"({number})"
        register, size = spelling
        name = f"${gdb_name(self._timeline, register)}"
        if is_place:
            return None if word.startswith("$") and not word[1:].isdigit() else name
        if register in self._target.convention.float_registers:
            is_vector = word.lstrip("$")[0] in "qv" and word not in self._image.source_map.aliases
            return None if is_vector else self._float(register, size)
        return name if size == self._target.word else f"((int){name})"

    def _float(self, register: str, size: int) -> str:
        """GDB knows neither a pair of registers nor an integer in one, so it is given the value."""
        view, values = self._views.current(register), self._timeline.registers()
        is_sized_by_name = self._target.word >= DOUBLE
        if view.register != register or (is_sized_by_name and view.type.width != size):
            view = self._views.plain(register).with_width(size)
        view = view.fitted_to(values)
        bits, (kind, width) = view.bits(values), view.type
        if kind != FLOAT:
            return f"({signed(bits, width)})"
        number = floating(bits, width)
        special = "0.0/0" if math.isnan(number) else f"{math.copysign(1, number)}/0"
        return f"(({_FLOAT_TYPES[width]})({repr(number) if math.isfinite(number) else special}))"

"""The translation of an expression from the user's names for registers and constants to GDB's."""

import math
import re

from harness.arch.target import Spelling, Target
from harness.present.names import Names
from harness.present.presenter import Presenter
from harness.present.values import DOUBLE, SINGLE, floating, signed
from harness.replay.timeline import Timeline
from harness.source_map import FLOAT
from harness.toolchain.elf.image import Image

# A format, a literal and a member are matched so as to be passed over.
_TOKEN = re.compile(
    r"""^/\w+ | '(?:\\.|[^'])*' | "(?:\\.|[^"])*" | \.\w+ | \d\w* | \$\$\d*
    | (?P<name>\$?\w+) (?=(?P<place>\s*(?:\.|[-+*/%&|^]?=(?!=)))?)""",
    re.VERBOSE,
)
_FLOAT_TYPES = {SINGLE: "float", DOUBLE: "double"}


def gdb_name(target: Target, register: str) -> str:
    return target.gdb_names.get(register, register.lstrip("$"))


def macros(image: Image, names: Names) -> dict[str, str]:
    """For each alias that stands for one general register or one number throughout the program.

    GDB would expand a macro after a `$` too, so none has the name of a register.
    """
    target, found = image.target, {}
    convention = target.convention
    registers = (*convention.registers, *convention.float_registers, *target.spellings, "pc")
    taken = {"int", *image.labels, *(each.lstrip("$") for each in registers)}
    for name, definitions in image.source_map.aliases.items():
        meanings = {
            (names.spelling(name, it.place), names.constant(name, it.place)) for it in definitions
        }
        if len(meanings) == 1 and name.isidentifier() and name.isascii() and name not in taken:
            spelling, number = meanings.pop()
            if spelling and spelling.register in convention.registers:
                found[name] = _general(target, spelling)
            elif number is not None:
                found[name] = f"({number})"
    return found


def _general(target: Target, spelling: Spelling) -> str:
    """GDB's own name for the low half is unsigned, and is lost in a caller's frame."""
    whole = f"${gdb_name(target, spelling.register)}"
    return whole if spelling.size == target.word else f"(((int[2]){whole})[0])"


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
        if register not in self._target.convention.float_registers:
            return _general(self._target, spelling)
        is_vector = word.lstrip("$")[0] in "qv" and word not in self._image.source_map.aliases
        return None if is_place or is_vector else self._float(register, size)

    def _float(self, register: str, size: int) -> str:
        """GDB knows neither a pair of registers nor an integer in one, so it is given the value."""
        view, values = self._views.current(register), self._timeline.registers()
        if view.register != register or (self._target.names_doubles and view.type.width != size):
            view = self._views.spelled(Spelling(register, size))
        view = view.fitted_to(values)
        bits, (kind, width) = view.bits(values), view.type
        if kind != FLOAT:
            return f"({signed(bits, width)})"
        number = floating(bits, width)
        special = "0.0/0" if math.isnan(number) else f"{math.copysign(1, number)}/0"
        return f"(({_FLOAT_TYPES[width]})({repr(number) if math.isfinite(number) else special}))"

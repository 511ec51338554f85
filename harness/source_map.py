"""The source map: the labels, aliases and statements of a program, as its build saw them."""

import enum
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from harness.diagnostics import Place

INTEGER, FLOAT, TEXT = "integer", "float", "text"

_MAX_CHAIN = 8  # aliases that stand for one another


class Element(NamedTuple):
    kind: str  # INTEGER, FLOAT or TEXT
    width: int


ELEMENTS = {
    directive: element
    for directives, element in (
        (".byte", Element(INTEGER, 1)),
        (".half .hword .short .2byte", Element(INTEGER, 2)),
        (".word .int .long .4byte", Element(INTEGER, 4)),
        (".quad .dword .xword .8byte", Element(INTEGER, 8)),
        (".float .single", Element(FLOAT, 4)),
        (".double", Element(FLOAT, 8)),
        (".ascii .asciz .asciiz .string", Element(TEXT, 1)),
    )
    for directive in directives.split()
}


class Declaration(NamedTuple):
    """A label, and all that follows it up to the next one. The image has its address."""

    name: str
    place: Place  # for a label in a macro, where that is used
    size: int | None = None  # of its data, less the padding after it; None for code or if unknown
    element: Element | None = None
    is_code: bool = False  # an instruction comes first
    mentions: tuple[str, ...] = ()  # the names among its values
    section_start: Place | None = None  # the directive that opened its section, in GNU syntax


class LabelledRun:
    """The statements from one label to the next, as a build meets them."""

    def __init__(self, *, is_empty: bool = True, end: int | None = None) -> None:
        self.is_empty = is_empty
        self.end = end  # of its last data, if that is known
        self.was_interrupted = False  # by a section directive
        self._is_code = self._has_code = False
        self._elements: set[Element] = set()
        self._mentions: dict[str, None] = {}

    def for_next_label(self) -> "LabelledRun":
        """A label straight after another is a second name for what follows."""
        return self if self.is_empty and not self.was_interrupted else LabelledRun()

    def add_instruction(self) -> None:
        self._is_code |= self.is_empty
        self.is_empty, self._has_code = False, True

    def add_data(self, end: int | None, element: Element | None, words: Iterable[str]) -> None:
        self.is_empty, self.end = False, end
        self._elements.update([element] if element else ())
        self._mentions.update(dict.fromkeys(word for word in words if not word[0].isdigit()))

    def declaration(self, name: str, place: Place, start: int | None) -> Declaration:
        size = 0 if self.is_empty else None
        if not (self.is_empty or self._has_code or self.end is None or start is None):
            size = max(self.end - start, 0)
        return Declaration(name, place, size, self._element(), self._is_code, tuple(self._mentions))

    def _element(self) -> Element | None:
        """The type of its values, if the directives give one and agree."""
        if self._elements == {Element(TEXT, 1), Element(INTEGER, 1)}:  # a string and its ending
            return Element(TEXT, 1)
        return next(iter(self._elements)) if len(self._elements) == 1 else None


class AliasKind(str, enum.Enum):
    REGISTER = "register"  # .req
    CONSTANT = "constant"  # .equ, .set and =
    SUBSTITUTION = "substitution"  # .eqv in MARS, #define, and m4's define
    MACRO = "macro"  # one that takes arguments or holds statements


class Alias(NamedTuple):
    """A name that stands for some text."""

    name: str
    kind: AliasKind
    text: str  # empty for the assembler's own macros
    place: Place
    files: Sequence[str]  # those that were assembled with it, and so can see it
    end: Place | None = None  # where .unreq, #undef or the like takes it away
    number: int | None = None  # its value, if the build worked one out


def plain_number(text: str) -> int | None:
    """The value of a decimal or hexadecimal literal, which every dialect reads alike."""
    is_plain = re.fullmatch(r"-?(?:0|[1-9][0-9]{0,19}|0[xX][0-9a-fA-F]{1,16})", text)
    return int(text, 0) if is_plain else None


class AliasTable:
    """The aliases of some files, as a build meets them."""

    def __init__(self, files: Sequence[str]) -> None:
        self._files = files
        self._aliases: list[Alias] = []
        self._latest: dict[str, int] = {}

    def define(
        self, name: str, kind: AliasKind, text: str, place: Place, number: int | None = None
    ) -> None:
        """A line that defines a name again and again, as in a loop, keeps only the last."""
        alias, index = (
            Alias(name, kind, text, place, self._files, None, number),
            self._latest.get(name),
        )
        if index is not None and self._aliases[index].place == place:
            self._aliases[index] = alias
        else:
            self._latest[name] = len(self._aliases)
            self._aliases.append(alias)

    def undefine(self, name: str, place: Place) -> None:
        if (index := self._latest.pop(name, None)) is not None:
            self._aliases[index] = self._aliases[index]._replace(end=place)

    def aliases(self) -> list[Alias]:
        return list(self._aliases)


class WrittenStatement(NamedTuple):
    """An instruction, directive or use of a macro, before anything in it was expanded."""

    mnemonic: str
    text: str  # all of it but labels and comments, with single spaces
    words: tuple[str, ...]  # its names and numbers outside strings; a parameter keeps its sign


class SourceMap(NamedTuple):
    """Several files or macros may declare one name, so each has a list, in the order read."""

    labels: Mapping[str, Sequence[Declaration]]
    aliases: Mapping[str, Sequence[Alias]]
    statements: Mapping[Place, Sequence[WrittenStatement]]
    waivers: Mapping[Place, Sequence[str]]  # the diagnostic codes that a line's comment waives
    compiled: frozenset[str]  # the files that are C, or a compiler's output

    def text(self, place: Place) -> str:
        """A line without its labels and comments."""
        return "; ".join(each.text for each in self.statements.get(place, ()))

    def words(self, place: Place) -> list[str]:
        return [word for each in self.statements.get(place, ()) for word in each.words]

    def alias(self, name: str, place: Place) -> Alias | None:
        """The definition that holds at a line: the nearest above it, or else another in reach."""
        visible = [each for each in self.aliases.get(name, ()) if place.file in each.files]
        above = [each for each in visible if _is_at_or_above(each.place, place)]
        included = [each for each in visible if each.place.file != place.file]
        found = next(reversed(above or included or visible), None)
        return None if found and found.end and _is_at_or_above(found.end, place) else found

    def resolve(self, word: str, place: Place) -> str:
        """The text that a word stands for at a line, through any chain of aliases."""
        for _ in range(_MAX_CHAIN):
            alias = self.alias(word, place)
            if alias is None or alias.kind is AliasKind.MACRO:
                break
            word = alias.text
        return word


def _is_at_or_above(one: Place, other: Place) -> bool:
    return one.file == other.file and one.line <= other.line

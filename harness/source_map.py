"""The source map: the labels, aliases and statements of a program, as its build saw them."""

import enum
from collections.abc import Mapping, Sequence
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


def common_element(elements: set[Element]) -> Element | None:
    """The type of a label's values, if its directives give one and agree."""
    if elements == {Element(TEXT, 1), Element(INTEGER, 1)}:  # a string with its own ending
        return Element(TEXT, 1)
    return next(iter(elements)) if len(elements) == 1 else None


class Declaration(NamedTuple):
    """A label, and all that follows it up to the next one. The image has its address."""

    name: str
    place: Place  # for a label in a macro, where that is used
    size: int | None = None  # of its data, less the padding after it; None for code or if unknown
    element: Element | None = None
    is_code: bool = False  # an instruction comes first
    mentions: tuple[str, ...] = ()  # the names among its values
    section_start: Place | None = None  # the directive that opened its section, in GNU syntax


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

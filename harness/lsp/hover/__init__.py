"""The text of a hover: what the word at the cursor means. It never waits for a build."""

import functools

from harness.arch.manual import code
from harness.lsp.cursor import Cursor
from harness.lsp.hover import facts
from harness.lsp.hover.services import NumberSearch
from harness.systems import manual_for

_LONGEST_LINE = 2000  # characters; a longer line has no hover
_STALE = "*As last built; the text has changed since.*"


def describe(cursor: Cursor) -> str | None:
    """Markdown for the word at the cursor, if there is anything to say."""
    word = cursor.word
    if word is None or len(cursor.source.lines[cursor.place.line - 1]) > _LONGEST_LINE:
        return None
    explainer = _WordExplainer(cursor)
    paragraphs = explainer.keyword(word.text) if word.is_mnemonic else explainer.operand(word.text)
    return "\n\n".join(filter(None, paragraphs)) or None


class _WordExplainer:
    def __init__(self, cursor: Cursor) -> None:
        self._cursor, self._build = cursor, cursor.build
        self._manual = manual_for(cursor.target, cursor.dialect)
        self._place = cursor.built_place or cursor.place
        # A build tells lines apart, but not the statements of one line.
        is_alone = sum(each.is_mnemonic for each in cursor.source.words(cursor.place.line)) == 1
        self._line_build = cursor.build if cursor.built_place and is_alone else None

    def keyword(self, word: str) -> list[str]:
        """The first word of a statement. A macro may have an instruction's name."""
        name, manual, statement = word.lower(), self._manual, self._cursor.statement
        if self._cursor.source.is_compiled or self._cursor.definitions:
            return [*self._name(word), *self._expansion(name)]
        if name in manual.directives:
            return [manual.directives[name]]
        if not manual.look_up(name) or statement is None:
            return self._expansion(name) or self._name(word)
        sentence = manual.describe(name, statement.text[len(word) :], self._resolve)
        is_pseudo = self._cursor.target.expands_instructions and name not in manual.system_calls
        return [sentence, *self._services(), *(self._expansion(name) if is_pseudo else ())]

    def operand(self, word: str) -> list[str]:
        if self._cursor.source.is_compiled:
            return self._name(word)
        definitions = self._cursor.definitions
        if any(each.kind is None for each in definitions):  # a label, even one like a register
            return self._name(word)
        if role := self._role(self._resolve(word)):
            return [*self._name(word), role]
        if not definitions and word.lower() in self._manual.directives:  # as in `total .req`
            return [self._manual.directives[word.lower()]]
        return [*self._name(word), *self._services()]

    def _resolve(self, word: str) -> str:
        return self._build.image.source_map.resolve(word, self._place) if self._build else word

    def _role(self, word: str) -> str:
        """A dialect that drops the mark before a register's name allows it too."""
        name, roles = word.partition(".")[0], self._manual.registers  # a vector's lanes follow
        role = roles.get(name.lower()) or roles.get(self._cursor.system.spell(name.lower()))
        return f"{code(name)}: {role}" if role else ""

    def _name(self, word: str) -> list[str]:
        """What the build knows of one of the user's names, or else the line that defines it."""
        if self._build and (fact := facts.name(self._build.analysis, word, self._place)):
            return self._dated(fact)
        for definition in self._cursor.definitions:
            path, line = definition.word.place
            return ["    " + " ".join(self._cursor.source_of(path).lines[line - 1].split())]
        return []

    def _expansion(self, mnemonic: str) -> list[str]:
        if self._line_build is None:
            return []
        analysis = self._line_build.analysis
        text = facts.expansion(analysis, self._manual, self._place, mnemonic)
        return self._dated(text) if text else []

    def _services(self) -> list[str]:
        """The analysis follows a number along every path; without it, only straight code tells."""
        numbers = set[int]()
        if self._line_build and self._is_current:
            numbers = facts.services_at(self._line_build.analysis, self._place)
        if not numbers:
            number = NumberSearch(self._cursor, self._manual, self._resolve).service()
            numbers = set() if number is None else {number}
        services = self._manual.services
        return [
            f"System call {each}, {services[each]}" if each in services else f"System call {each}."
            for each in sorted(numbers)
        ]

    def _dated(self, fact: str) -> list[str]:
        return [fact] if self._is_current else [fact, _STALE]

    @functools.cached_property
    def _is_current(self) -> bool:
        built = self._build.lines if self._build else {}
        return all(self._cursor.survey.store.lines(path) == was for path, was in built.items())

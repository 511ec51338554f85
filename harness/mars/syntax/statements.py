"""A file as a flat list of statements, with `.include`, `.eqv` and macros expanded."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from harness.diagnostics import Diagnostic, Note, Place, Refusal, pasted_character
from harness.mars.syntax.forms import FORMS
from harness.mars.syntax.tokens import Mistake, integer, is_name, join_signs, tokenize
from harness.source_map import AliasKind, AliasTable
from harness.text import count, listing

MAX_NESTING = 64
# The limit on expansion grows with the file, so a runaway macro in a small one is refused quickly.
FREE_TOKENS, TOKENS_PER_WRITTEN_TOKEN, MAX_TOKENS = 250_000, 100, 8_000_000
_CHARACTERS_PER_TOKEN = 16  # a longer token counts as several

TEXT_SEGMENTS, KERNEL_SEGMENTS = (".text", ".ktext"), (".ktext", ".kdata")
SEGMENTS = (".text", ".data", *KERNEL_SEGMENTS)

Locator = Callable[[str, str], str | None]
Reader = Callable[[str], str]  # from an absolute path to its text; it may raise Refusal


class Statement(NamedTuple):
    """`origin` is the line that the user wrote, then that of each macro on the way."""

    labels: list[str]
    tokens: list[str]
    origin: tuple[Place, ...]
    text: str = ""  # the line as it was written, unless an .eqv or a macro has changed it

    @property
    def keyword(self) -> str:
        return self.tokens[0].lower() if self.tokens else ""

    @property
    def is_from_macro(self) -> bool:
        return len(self.origin) > 1

    def report(self, mistake: Mistake, severity: str = "error") -> Diagnostic:
        code = " ".join(token for token in self.labels + self.tokens if token[0] not in "\"'")
        diagnostic = pasted_character(code, self.origin[0]) or Diagnostic(
            mistake.code,
            mistake.message,
            self.origin[0],
            tip=mistake.tip,
            severity=severity,
            fix=mistake.fix,
        )
        return diagnostic._replace(notes=macro_notes(self.origin[1:]))


def macro_notes(body: tuple[Place, ...]) -> tuple[Note, ...]:
    """Notes for the lines of the macros that a statement came from, each named once."""
    return tuple(Note("in this line of the macro", place) for place in dict.fromkeys(body))


class _Macro(NamedTuple):
    parameters: list[str]
    body: list[Statement]


def read_statements(
    path: str, read: Reader, locate: Locator | None = None, aliases: AliasTable | None = None
) -> list[Statement]:
    """`locate` finds what a file includes, given both names; by default it is beside that file.

    Each `.eqv` and macro is entered in `aliases`.
    """
    return _Expander(read, locate, aliases or AliasTable([path])).expand_file(path)


class _Expander:
    def __init__(self, read: Reader, locate: Locator | None, aliases: AliasTable) -> None:
        self._read, self._locate, self._aliases = read, locate, aliases
        self._included: set[str] = set()
        self._equivalents: dict[str, list[str]] = {}
        self._macros: dict[tuple[str, int], _Macro] = {}
        self._macro_names: set[str] = set()
        self._expansions = 0
        self._allowed, self._spent = FREE_TOKENS, 0
        self._statements: list[Statement] = []
        self._current = Statement([], [], ())

    def expand_file(self, path: str) -> list[Statement]:
        try:
            # Read it all first: a macro's body sees every `.eqv`, even one below its use.
            lines = iter(list(self._lines(path, self._read(path), depth=0)))
            for line in lines:
                if line.keyword == ".macro":
                    self._define_macro(line, lines)
                else:
                    self._emit(line, active=())
        except Mistake as mistake:
            raise Refusal(self._current.report(mistake)) from None
        return self._statements

    def _lines(self, path: str, text: str, depth: int) -> Iterator[Statement]:
        """The lines of a file and of those that it includes, with `.eqv` applied."""
        self._included.add(path)
        for number, line in enumerate(text.split("\n"), 1):
            tokens = tokenize(line)
            if not tokens:
                continue
            self._allowed = min(self._allowed + TOKENS_PER_WRITTEN_TOKEN * len(tokens), MAX_TOKENS)
            statement = self._current = split_labels(tokens, (Place(path, number),), line)
            if statement.keyword == ".eqv" and not statement.tokens[2:]:
                yield statement  # it has no value, and gets a warning
            elif statement.keyword == ".eqv":
                self._define_equivalent(statement.tokens[1:])
                yield statement._replace(tokens=[])
            elif statement.keyword == ".include":
                yield statement._replace(tokens=[])
                yield from self._lines(*self._include(path, statement.tokens[1:], depth), depth + 1)
            elif self._equivalents.keys().isdisjoint(tokens):
                yield statement
            else:
                yield split_labels(self._substituted(tokens), statement.origin)

    def _include(self, parent: str, operands: list[str], depth: int) -> tuple[str, str]:
        if not operands or operands[0][0] != '"':
            tip = 'write `.include "macros.asm"`'
            raise Mistake("bad-directive", ".include needs a file name in double quotes", tip)
        name = operands[0].strip('"').replace("\\", "/")
        found = self._locate(parent, name) if self._locate else None
        path = found or os.path.normpath(os.path.join(os.path.dirname(parent), name))
        if path in self._included:
            raise Mistake(
                "recursive-include",
                f"{name} is already included, and MARS includes a file only once",
                "remove this line",
            )
        if depth == MAX_NESTING:
            raise Mistake("too-large", f"files are included more than {MAX_NESTING} deep")
        try:
            return path, self._read(path)
        except Refusal as refusal:
            first = refusal.diagnostics[0]
            raise Mistake(first.code, first.message, first.tip) from None

    def _define_equivalent(self, operands: list[str]) -> None:
        if not is_name(operands[0]):
            raise Mistake("bad-directive", ".eqv needs a name and a value", "write `.eqv SIZE 10`")
        name, *value = operands
        if name in value:
            raise Mistake("recursive-macro", f"`{name}` is defined in terms of itself")
        if self._equivalents.setdefault(name, value) != value:
            raise Mistake(
                "duplicate-label",
                f"`{name}` already stands for `{' '.join(self._equivalents[name])}`",
                "an .eqv cannot be changed; choose another name",
            )
        place, number = self._current.origin[0], None if value[1:] else integer(value[0])
        self._aliases.define(name, AliasKind.SUBSTITUTION, " ".join(value), place, number)

    def _substituted(self, tokens: list[str]) -> list[str]:
        if not self._equivalents.keys().isdisjoint(tokens):
            tokens = list(self._substitute(tokens, ()))
        return join_signs(tokens)

    def _substitute(self, tokens: list[str], active: tuple[str, ...]) -> Iterator[str]:
        self._spend(_size(tokens))
        for token in tokens:
            if token not in self._equivalents:
                yield token
            elif token in active or len(active) == MAX_NESTING:
                raise Mistake("recursive-macro", f"`{token}` is defined in terms of itself")
            else:
                yield from self._substitute(self._equivalents[token], (*active, token))

    def _define_macro(self, header: Statement, lines: Iterator[Statement]) -> None:
        self._current = header
        name, *parameters = [token for token in header.tokens[1:] if token not in "()"] or ["?"]
        if not is_name(name) or any(each[0] not in "%$" for each in parameters):
            raise Mistake(
                "bad-directive",
                ".macro needs a name, then parameters that start with %",
                "write `.macro print_int(%value)`",
            )
        self._statements.append(header._replace(tokens=[]))
        body = []
        for line in lines:
            if line.keyword == ".macro":
                break
            if line.keyword == ".end_macro":
                body.append(line._replace(tokens=[]))
                self._macros[name, len(parameters)] = _Macro(parameters, body)
                self._macro_names.add(name)
                self._aliases.define(name, AliasKind.MACRO, "", header.origin[0])
                return
            body.append(line)
        tip = "end it with a line `.end_macro`; one macro cannot be defined inside another"
        raise Mistake("bad-directive", f"the macro `{name}` has no .end_macro", tip)

    def _emit(self, statement: Statement, active: tuple[tuple[str, int], ...]) -> None:
        """Add a statement, or what it expands to if it uses a macro."""
        self._current = statement
        if statement.labels and statement.keyword in SEGMENTS:  # they stay in the old segment
            switch = Statement([], statement.tokens, statement.origin)
            self._statements += [statement._replace(tokens=[]), switch]
            return
        if not statement.tokens or statement.tokens[0] not in self._macro_names:
            self._statements.append(statement)
            return
        name, *arguments = statement.tokens
        if arguments[:1] == ["("] and arguments[-1] == ")":
            arguments = arguments[1:-1]
        key = (name, len(arguments))
        if key not in self._macros:
            if name.lower() in FORMS:  # a macro may share its name with an instruction
                self._statements.append(statement)
                return
            *fewer, most = sorted(number for each, number in self._macros if each == name)
            wanted = listing([*map(str, fewer), count(most, "argument")], "or")
            raise Mistake(
                "bad-operands",
                f"the macro `{name}` takes {wanted}, not {len(arguments)}",
                "an argument is a single register, number, label or string",
            )
        if len(active) == MAX_NESTING:
            if len(set(active)) == len(active):
                raise Mistake("too-large", f"macros are used more than {MAX_NESTING} deep")
            raise Mistake(
                "recursive-macro",
                f"the macro `{name}` uses itself, so it would never stop expanding",
                "for recursion, write a function and call it with jal",
            )
        macro = self._macros[key]
        self._expansions += 1
        private = (label for line in macro.body for label in line.labels)
        replacements = {label: f"{label}_M{self._expansions}" for label in private}
        replacements.update(zip(macro.parameters, arguments, strict=True))
        self._spend(len(arguments))
        if statement.labels:
            self._statements.append(statement._replace(tokens=[]))
        for line in macro.body:
            labels = [replacements[label] for label in line.labels]
            tokens = self._substituted([replacements.get(token, token) for token in line.tokens])
            self._spend(_size(labels + tokens) + len(statement.origin))
            self._emit(Statement(labels, tokens, statement.origin + line.origin), (*active, key))

    def _spend(self, tokens: int) -> None:
        self._spent += tokens
        if self._spent > self._allowed:
            tip = "look for macros or .eqv names that each use another several times"
            raise Mistake("too-large", f"this expands to more than {self._allowed:,} tokens", tip)


def _size(tokens: list[str]) -> int:
    return len(tokens) + sum(map(len, tokens)) // _CHARACTERS_PER_TOKEN


def split_labels(tokens: list[str], origin: tuple[Place, ...], text: str = "") -> Statement:
    """`5:10` is a repeated value, and `.data:` a directive with a colon that MARS ignores."""
    end = 0
    while tokens[end + 1 : end + 2] == [":"]:
        if tokens[end][0] in "0123456789+-'" or tokens[end].lower() in SEGMENTS:
            break
        end += 2
    return Statement(tokens[:end:2], tokens[end:], origin, text)

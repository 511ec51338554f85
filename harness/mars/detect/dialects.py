"""The choice between MARS, SPIM and mipsy, by the evidence in the source.

A line that MARS refuses is either SPIM's syntax or a mistake. One such slip is taken for a mistake.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from harness.diagnostics import CONVENTION, Diagnostic, Note, Place, Refusal
from harness.mars.detect.editions import detect_dialect
from harness.mars.detect.returning import return_from_main, services_named
from harness.mars.syntax.expressions import OPERATORS
from harness.mars.syntax.operands import BARE_REGISTERS, REGISTERS
from harness.mars.syntax.spim import definitions
from harness.mars.syntax.statements import Statement
from harness.mars.syntax.tokens import comment, is_binary
from harness.systems.mars.dialects import MIPSY, SPIM, Dialect
from harness.systems.mars.services import LAST_OF_SPIM

_MARS_DIRECTIVES = (".eqv", ".macro", ".include")
_MARS_INSTRUCTIONS = ("subi", "subiu", "mulu")
_SPIM_DIRECTIVES = (".rdata", ".sdata", ".comm", ".lcomm", ".ent", ".frame")
_MIPSY_INSTRUCTIONS = ("begin", "end", "push", "pop", "incr", "decr", "copy")
_SHIFTS = ("sll", "srl", "sra", "sllv", "srlv", "srav")
_ONLY_IN_EXPRESSIONS = frozenset("*/%&|^~<>")
_NAMES_MARS = re.compile(r"\bMARS(?![A-Za-z])|(?i:\bmars[ _v]*(?:4[._]\d|mips|simul|assembl))")
_NAMES_SPIM = re.compile(r"(?i)\b(?:(?:qt|pc|x)?spim|mipsy)\b")
# MARS's objections to a line that may be good SPIM. Any other is a mistake in a MARS program.
_FOREIGN_SYNTAX = ("bad-operands", "bad-register", "unknown-instruction", "data-in-text")
_END_FOR_MARS = "for MARS, end with `li $v0, 10` and `syscall`"

_Result = TypeVar("_Result")


class OtherDialectRefusal(Refusal):
    """No dialect was named. MARS refuses the program, and another dialect accepts it."""


def choose(
    files: list[list[Statement]], texts: Sequence[str], translate_as: Callable[[Dialect], _Result]
) -> tuple[_Result, Diagnostic | None]:
    """The translation, with a warning if the evidence for its dialect leaves room for doubt."""
    statements = [statement for file in files for statement in file]
    labels = {label for statement in statements for label in statement.labels}
    edition = detect_dialect(statements)
    if "main" not in labels or _is_mostly_bare(statements, labels):
        return translate_as(edition), None

    def attempt(*dialects: Dialect) -> tuple[_Result | Refusal, Dialect]:
        """In the first dialect that accepts it, or else the first one's errors."""
        refusals = []
        for dialect in dialects:
            try:
                return translate_as(dialect), dialect
            except Refusal as refusal:
                refusals.append(refusal)
        return refusals[0], dialects[0]

    as_mars, _ = attempt(edition)
    errors = as_mars.diagnostics if isinstance(as_mars, Refusal) else ()
    evidence = _Evidence(files, texts, errors)
    returns_at = evidence.returns_at
    if not isinstance(as_mars, Refusal) and not (returns_at or evidence.constants):
        return as_mars, None

    as_other, other = attempt(*evidence.dialects)
    if isinstance(as_other, Refusal):
        if not isinstance(as_mars, Refusal):
            return as_mars, None
        is_other = evidence.favours_spim and (returns_at or evidence.has_spim_syntax)
        raise as_other if is_other else as_mars
    if evidence.favours_spim:
        return as_other, evidence.doubt(other)
    if isinstance(as_mars, Refusal):
        first, *rest = as_mars.diagnostics
        note = Note(f"{other.title} accepts this; {_if_meant(other)}")
        raise OtherDialectRefusal(first._replace(notes=(*first.notes, note)), *rest)
    return as_mars, returns_at and _return_in_mars(returns_at, other)


class _Evidence:
    def __init__(
        self, files: list[list[Statement]], texts: Sequence[str], errors: Iterable[Diagnostic]
    ) -> None:
        """`errors` are those that MARS finds."""
        self._statements = statements = [statement for file in files for statement in file]
        self.constants = definitions(statements)
        plain = _with_values(files, self.constants)
        self.returns_at = return_from_main(plain)
        self._services = {number for file in plain for number in services_named(file)}
        self._slips = [each.origin[0] for each in self.constants] + self._refused_forms(errors)
        self._has_own_words = any(
            each.tokens == ["begin"] or each.keyword in _SPIM_DIRECTIVES for each in statements
        )
        self._names_mars, self._names_spim = (
            any(_is_in_comment(name, text) for text in texts) for name in (_NAMES_MARS, _NAMES_SPIM)
        )

    @property
    def has_spim_syntax(self) -> bool:
        """More of it than a MARS program would have by mistake."""
        return self._has_own_words or len(self.constants) > 1

    @property
    def dialects(self) -> tuple[Dialect, ...]:
        """mipsy takes nearly any operands, so a refused line alone is no sign of it."""
        if not (self.constants or self.returns_at or self._has_own_words or self._names_spim):
            return (SPIM,)
        return (MIPSY,) if _needs_mipsy(self._statements, self.constants) else (SPIM, MIPSY)

    @property
    def favours_spim(self) -> bool:
        is_likely = self._is_certain or self.returns_at is not None or len(self.constants) > 1
        is_likely |= len(self._slips) > 1 and not any(map(_computes, self._statements))
        return is_likely and not self._favours_mars

    def doubt(self, dialect: Dialect) -> Diagnostic | None:
        """A warning, if it could still be a MARS program with mistakes."""
        if self._is_certain:
            return None
        if self.returns_at:
            message = f"`main` returns, so this is taken for {dialect.title}; MARS would crash here"
            return _warning(message, self.returns_at.origin[0], _END_FOR_MARS, dialect)
        message = f"MARS would refuse this line and others, so this is taken for {dialect.title}"
        return _warning(message, self._slips[0], "--dialect mars shows what to change", dialect)

    @property
    def _is_certain(self) -> bool:
        return self._has_own_words or self._names_spim or bool(self.returns_at and self._slips)

    @property
    def _favours_mars(self) -> bool:
        return (
            (self._names_mars and not self._names_spim)
            or any(map(_is_only_for_mars, self._statements))
            or any(service > LAST_OF_SPIM for service in self._services)
        )

    def _refused_forms(self, errors: Iterable[Diagnostic]) -> list[Place]:
        """A line for each kind of form that MARS refuses, since one mistake is often repeated."""
        codes = {each.place: each.code for each in errors if each.code in _FOREIGN_SYNTAX}
        names = {each.tokens[0] for each in self.constants}
        kinds: dict[str, Place] = {}
        for statement in self._statements:
            place = statement.origin[0]
            if place in codes and names.isdisjoint(re.findall(r"[\w.$]+", statement.text)):
                kinds.setdefault(_kind_of_form(statement, codes[place]), place)
        return list(kinds.values())


def _with_values(files: list[list[Statement]], constants: list[Statement]) -> list[list[Statement]]:
    """The files with numbers for plain constants, one of which may name a syscall."""
    values = {each.tokens[0]: each.tokens[2] for each in constants if len(each.tokens[2:]) == 1}
    if not values:
        return files
    return [
        [each._replace(tokens=[values.get(it, it) for it in each.tokens]) for each in file]
        for file in files
    ]


def _kind_of_form(statement: Statement, code: str) -> str:
    if code == "unknown-instruction":
        return statement.keyword
    if code != "bad-operands":
        return code
    if statement.keyword in _SHIFTS:
        return "shift"
    return "too few operands" if len(statement.tokens[1:]) == 2 else statement.keyword


def _is_in_comment(name: re.Pattern[str], text: str) -> bool:
    return any(name.search(comment(line)) for line in text.split("\n") if name.search(line))


def _is_only_for_mars(statement: Statement) -> bool:
    is_directive = statement.text.lstrip().lower().startswith(_MARS_DIRECTIVES)
    return is_directive or statement.keyword in _MARS_INSTRUCTIONS


def _is_mostly_bare(statements: list[Statement], labels: set[str]) -> bool:
    """Whether it mostly leaves out the `$`, as Pitt's MARS allows."""
    operands = [token for statement in statements for token in statement.tokens[1:]]
    bare = sum(token in BARE_REGISTERS and token not in labels for token in operands)
    return bare > sum(token in REGISTERS for token in operands)


def _needs_mipsy(statements: list[Statement], constants: list[Statement]) -> bool:
    labels = {label for statement in statements for label in statement.labels}
    keywords = {statement.keyword for statement in statements} - labels
    # After `NAME =` and a sign or a first operand, only mipsy allows an operator.
    computes = any(token.strip() in OPERATORS for each in constants for token in each.tokens[3:])
    return computes or not keywords.isdisjoint(_MIPSY_INSTRUCTIONS)


def _computes(statement: Statement) -> bool:
    """Whether it has an operator or a binary number, which SPIM itself would misread."""
    words = (token for token in statement.tokens if token[0] not in "\"'")
    return any(is_binary(it) or not _ONLY_IN_EXPRESSIONS.isdisjoint(it) for it in words)


def _return_in_mars(returns_at: Statement, other: Dialect) -> Diagnostic:
    message = "`main` returns here, which is a crash in MARS, and this looks like a MARS program"
    return _warning(message, returns_at.origin[0], _END_FOR_MARS, other)


def _warning(message: str, place: Place, for_mars: str, other: Dialect) -> Diagnostic:
    tip = f"{for_mars}; {_if_meant(other)}"
    warning = Diagnostic("other-dialect", message, place, tip=tip, severity="warning")
    return warning._replace(impact=CONVENTION)


def _if_meant(dialect: Dialect) -> str:
    return f"if the program is for {dialect.title}, say so with --dialect {dialect.name}"

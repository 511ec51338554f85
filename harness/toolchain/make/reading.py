"""One reading of a Makefile into variables and rules.

A condition that depends on a command's output cannot be decided. A reading assumes an outcome for
each, and `readings` gives one for every combination.
"""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from harness.diagnostics import Place
from harness.text import ODD_SPACES
from harness.toolchain.make.variables import (
    MAX_NESTING,
    UNKNOWN,
    MakeVariables,
    TooComplexError,
    outside_brackets,
    split_outside,
    stem_in,
)

MAX_READINGS = 64
MAX_WORK = 4_000_000  # roughly, in characters that are read or made, over all readings

_ASSIGNMENT = re.compile(
    r"(?:(?:export|override|private)\s+)*([^\s:=+?!]+)\s*((?::{1,3}|[?+!])?=)\s*(.*)", re.DOTALL
)
_DEFINE = re.compile(r"(?:(?:export|override)\s+)*define\s+([^\s:=+?]+)\s*([:+?]*=)?")
_CONDITIONAL = re.compile(r"(else\b\s*)?(?:(ifn?eq|ifn?def)\b\s*(.*))?")
_SUFFIX_RULE = re.compile(r"(\.(?:[sSco]|asm|cpp|cc))(\.[a-z]{1,3})?")


class MakeFiles(Protocol):
    """Names are relative to the Makefile's folder."""

    def read(self, name: str) -> tuple[str, str]:
        """A file's path and its text, which is empty if it cannot be had."""

    def matching(self, pattern: str) -> list[str] | None:
        """None if that cannot be told."""


class RecipeLine(NamedTuple):
    text: str
    place: Place


class Rule(NamedTuple):
    target: str  # with `%` in a pattern rule
    prerequisites: list[str]
    recipe: list[RecipeLine]
    stem: str = ""


class _Branch(NamedTuple):
    is_live: bool
    is_settled: bool  # no later `else` can be taken


class Reading:
    def __init__(self, name: str, files: MakeFiles, assumed: list[bool], work: int) -> None:
        self.files, self._assumed, self.work = files, assumed, work
        self.outcomes: dict[Place, bool] = {}  # of the conditions that could not be decided
        self.variables = MakeVariables(self)
        self.rules: list[Rule] = []
        self.specific: list[tuple[str, tuple[str, ...]]] = []  # a target, and its assignment
        self.search_path: list[str] = []
        self._depth = 0
        path, text = files.read(name)
        self.place = Place(path, 1)  # of the line that is being expanded
        self._parse(_lines(path, text))
        self.search_path += self.variables.value("VPATH").replace(":", " ").split()

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > MAX_WORK:
            raise TooComplexError

    def decide(self, condition: str) -> bool:
        self.spend(len(condition))
        outcome = self._assumed[len(self.outcomes) :][:1] == [True]
        return self.outcomes.setdefault(self.place, outcome)

    def evaluate(self, text: str) -> None:
        if self._depth:  # and not in a recipe, when it is too late for new rules
            self._parse(line._replace(place=self.place) for line in _lines("", text))

    def wildcard(self, pattern: str) -> list[str]:
        found = self.files.matching(pattern)
        return [UNKNOWN] if found is None else found

    def _parse(self, lines: Iterator[RecipeLine]) -> None:
        if self._depth == MAX_NESTING:
            raise TooComplexError
        self._depth += 1
        branches = [_Branch(is_live=True, is_settled=True)]
        recipe: list[RecipeLine] | None = None
        for whole, self.place in lines:
            self.spend(len(whole) + 1)
            text = re.sub(r"(?<!\\)#.*", "", whole).strip()
            is_live = branches[-1].is_live
            if whole.startswith("\t") and recipe is not None:
                recipe += [RecipeLine(whole, self.place)] if is_live else []
            elif text == "endif":
                branches = branches[:-1] or branches
            elif text and (conditional := _CONDITIONAL.fullmatch(text)):
                self._branch(branches, *conditional.groups())
            elif define := _DEFINE.fullmatch(text):
                body = "\n".join(line.text for line in _until_endef(lines))
                if is_live:
                    self.variables.assign(define[1], define[2] or "=", body)
            elif text and is_live:
                is_command = whole.startswith(" ") and not _ASSIGNMENT.fullmatch(text)
                if is_command and recipe is not None and not re.match(r"[^\s:]+\s*:", text):
                    recipe.append(
                        RecipeLine(whole, self.place)
                    )  # an editor has made its tab spaces
                else:
                    recipe = self._statement(text)
        self._depth -= 1

    def _branch(self, branches: list[_Branch], is_else: str, kind: str, test: str) -> None:
        if is_else and len(branches) == 1:
            return
        is_settled = branches.pop().is_settled if is_else else not branches[-1].is_live
        is_live = not is_settled and (not kind or self._holds(kind, test))
        branches.append(_Branch(is_live, is_settled or is_live))

    def _holds(self, kind: str, test: str) -> bool:
        expand = self.variables.expand
        if kind.endswith("def"):
            sides = [self.variables.unexpanded(expand(test).strip()), ""]
        elif test.startswith("("):
            sides = [expand(it.strip()) for it in split_outside(test[1:-1], ",")]
        else:
            sides = [expand(it) for _, it in re.findall(r"""(["'])(.*?)\1""", test)]
        if any(UNKNOWN in side for side in sides):
            return self.decide(test)
        return (len(set(sides)) == 1) == (kind in ("ifeq", "ifndef"))

    def _statement(self, text: str) -> list[RecipeLine] | None:
        """Take in a line. If it opens a rule, give the list for its recipe."""
        expand = self.variables.expand
        word, rest = [*text.split(maxsplit=1), ""][:2]
        colon = next(outside_brackets(text, ":"), None)
        if assignment := _ASSIGNMENT.fullmatch(text):
            self.variables.assign(expand(assignment[1]), assignment[2], assignment[3])
        elif word in ("include", "-include", "sinclude"):
            for name in expand(rest).split():
                self._parse(_lines(*self.files.read(name)))
        elif word == "vpath":
            self.search_path += expand(rest).replace(":", " ").split()[1:]
        elif colon is None:
            expand(text)  # for the sake of $(eval)
        else:
            return self._rule(expand(text[:colon]).split(), text[colon:].lstrip(":").strip())
        return None

    def _rule(self, targets: list[str], rest: str) -> list[RecipeLine] | None:
        if assignment := _ASSIGNMENT.fullmatch(rest):
            self.specific += [(target, assignment.groups()) for target in targets]
            return None
        rest, _, command = rest.partition(";")
        recipe = [RecipeLine(command, self.place)] if command else []
        pattern, _, rest = self.variables.expand(rest).rpartition(":")
        words = [word for word in rest.split() if word != "|"]
        for target in targets:
            self.spend(len(rest))
            if pattern:
                stem = stem_in(pattern.strip(), target) or ""
                needs = [word.replace("%", stem, 1) for word in words]
                self.rules.append(Rule(target, needs, recipe, stem))
            elif suffixes := _SUFFIX_RULE.fullmatch(target):
                self.rules.append(Rule(f"%{suffixes[2] or ''}", [f"%{suffixes[1]}"], recipe))
            else:
                self.rules.append(Rule(target, words, recipe))
        return recipe


def readings(name: str, files: MakeFiles) -> Iterator[Reading]:
    """A reading may meet more conditions while it is used, so finish with it before the next."""
    pending: list[list[bool]] = [[]]
    work = 0
    for _ in range(MAX_READINGS):
        assumed = pending.pop()
        yield (reading := Reading(name, files, assumed, work))
        work, outcomes = reading.work, list(reading.outcomes.values())
        pending += ([*outcomes[:at], True] for at in range(len(assumed), len(outcomes)))
        if not pending:
            return
    raise TooComplexError


def _lines(path: str, text: str) -> Iterator[RecipeLine]:
    """Logical lines, each at the place where it starts."""
    number = 1
    for line in re.split(r"(?<!\\)\n", re.sub(f"[{ODD_SPACES}]", " ", text)):
        yield RecipeLine(line.replace("\\\n", " "), Place(path, number))
        number += 1 + line.count("\n")


def _until_endef(lines: Iterator[RecipeLine]) -> Iterator[RecipeLine]:
    return itertools.takewhile(lambda line: line.text.split()[:1] != ["endef"], lines)

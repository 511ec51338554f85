"""Make's variables and functions. The value of one that would run a command is UNKNOWN."""

import os
import re
from collections import ChainMap
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

UNKNOWN = "\x01"
MAX_NESTING = 32

_CLOSERS = {"(": ")", "{": "}"}
_DEFINITION = re.compile(r"(?<![\w-])(?:-D\s*|--defsym[\s=,]+)(\w+)")
_Words = list[str]


class TooComplexError(Exception):
    """A Makefile is beyond the limits of size, nesting or work."""


class MakeContext(Protocol):
    def spend(self, work: int) -> None: ...
    def decide(self, condition: str) -> bool: ...
    def evaluate(self, text: str) -> None: ...
    def wildcard(self, pattern: str) -> list[str]: ...


class _Variable(NamedTuple):
    text: str
    is_expanded: bool


_DEFAULTS = {"AS": "as", "CC": "cc", "CXX": "g++", "CPP": "cc -E", "LD": "ld", "MAKE": "make"}
_DEFAULTS |= {"CURDIR": ".", "PWD": "."}
_BUILT_IN = {name: _Variable(text, is_expanded=True) for name, text in _DEFAULTS.items()}


class MakeVariables:
    def __init__(self, surroundings: MakeContext, outer: "MakeVariables | None" = None) -> None:
        self._surroundings = surroundings
        self._depth: int = outer._depth if outer else 0
        self._table: ChainMap[str, _Variable]
        self._table = outer._table.new_child() if outer else ChainMap(dict(_BUILT_IN))

    def inner(self, values: dict[str, str]) -> "MakeVariables":
        """A scope within this one, as for a target or a call."""
        scope = MakeVariables(self._surroundings, self)
        scope._table.update({name: _Variable(text, True) for name, text in values.items()})
        return scope

    def names(self) -> list[str]:
        return list(self._table)

    def unexpanded(self, name: str) -> str:
        return self._table[name].text if name in self._table else ""

    def assign(self, name: str, operator: str, text: str) -> None:
        before = self._table.get(name)
        if operator == "!=":
            self._table[name] = _Variable(_shell(self.expand(text)), True)
        elif operator == "+=" and before:
            more = self.expand(text) if before.is_expanded else text
            self._surroundings.spend(len(before.text))
            self._table[name] = before._replace(text=f"{before.text} {more}".lstrip())
        elif operator.startswith(":"):
            self._table[name] = _Variable(self.expand(text), True)
        elif operator != "?=" or not before:
            self._table[name] = _Variable(text, False)

    def value(self, name: str) -> str:
        if UNKNOWN in name:
            return UNKNOWN
        text, is_expanded = self._table.get(name, ("", True))
        return text if is_expanded else self.expand(text)

    def expand(self, text: str) -> str:
        self._surroundings.spend(len(text) + 1)
        if self._depth == MAX_NESTING:
            raise TooComplexError
        self._depth += 1
        pieces, at = [], 0
        while (dollar := text.find("$", at)) >= 0:
            pieces.append(text[at:dollar])
            opener = text[dollar + 1 : dollar + 2]
            if opener in _CLOSERS:
                inside = text[dollar + 2 :]
                end = next(outside_brackets(inside, _CLOSERS[opener]), len(inside))
                pieces.append(self._reference(inside[:end]))
                at = dollar + end + 3
            else:
                pieces.append("$" if opener == "$" else self.value(opener))
                at = dollar + 2
            self._surroundings.spend(len(pieces[-1]) + 1)
        self._depth -= 1
        return "".join(pieces) + text[at:]

    def _reference(self, inside: str) -> str:
        if call := re.match(r"([a-z][a-z-]*)[ \t]+", inside):
            return self._function(call[1], split_outside(inside[call.end() :], ","))
        name, _, substitution = self.expand(inside).partition(":")
        old, is_substituted, new = substitution.partition("=")
        if not is_substituted:
            return self.value(name)
        wild = "" if "%" in old else "%"
        return self._patsubst(wild + old, wild + new, self.value(name))

    def _patsubst(self, old: str, new: str, text: str) -> str:
        words = text.split()
        self._surroundings.spend(len(new) * len(words))
        return " ".join(
            word if (stem := stem_in(old, word)) is None else new.replace("%", stem, 1)
            for word in words
        )

    def _origin(self, name: str) -> str:
        if name not in self._table:
            return "undefined"
        return "default" if self._table[name] is _BUILT_IN.get(name) else "file"

    def _function(self, name: str, written: list[str]) -> str:
        first, second, third = [*written, "", ""][:3]
        if name == "if":
            test = self.expand(first).strip()
            holds = self._surroundings.decide(first) if UNKNOWN in test else bool(test)
            return self.expand(second if holds else ",".join(written[2:]))
        if name == "foreach":
            scopes = (self.inner({first.strip(): word}) for word in self.expand(second).split())
            return " ".join(scope.expand(",".join(written[2:])) for scope in scopes)
        arguments = [*map(self.expand, written)]
        whole = ",".join(arguments)
        if name == "call":
            numbered = {str(number): text for number, text in enumerate(arguments)}
            return self.inner(numbered).value(arguments[0].strip())
        if name == "eval":
            self._surroundings.evaluate(whole)
        if name in ("eval", "info", "warning", "error"):
            return ""
        if name == "origin":
            return self._origin(whole.strip())
        if name == "shell":
            return _shell(whole)
        if UNKNOWN in whole:
            return _unknown(whole)
        if name == "wildcard":
            return " ".join(
                it for each in whole.split() for it in self._surroundings.wildcard(each)
            )
        first, second, third = [*arguments, "", ""][:3]
        spend = self._surroundings.spend  # before the work, since a result can be vast
        if name == "subst":
            text = ",".join(arguments[2:])
            spend(text.count(first) * len(second))
            return text.replace(first, second) if first else text
        if name == "findstring":
            return first if first in second else ""
        if name in _OF_TWO_LISTS:
            words = ",".join(arguments[1:]).split()
            spend(len(first) * len(words))
            return " ".join(_OF_TWO_LISTS[name](first.split(), words))
        if name == "patsubst":
            return self._patsubst(first.strip(), second.strip(), third)
        return " ".join(_OF_ONE_LIST[name](whole.split())) if name in _OF_ONE_LIST else UNKNOWN


def outside_brackets(text: str, wanted: str) -> Iterator[int]:
    """The places of the wanted characters, less those within brackets."""
    depth = 0
    for at, character in enumerate(text):
        if depth == 0 and character in wanted:
            yield at
        elif character in "({":
            depth += 1
        elif character in ")}" and depth:
            depth -= 1


def split_outside(text: str, separator: str) -> list[str]:
    cuts = list(outside_brackets(text, separator))
    return [text[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, None], strict=True)]


def stem_in(pattern: str, word: str) -> str | None:
    """The part of a word that a pattern's `%` stands for, if the word fits."""
    before, is_wild, after = pattern.partition("%")
    if not is_wild:
        return "" if word == pattern else None
    fits = word.startswith(before) and word[len(before) :].endswith(after)
    return word[len(before) : len(word) - len(after)] if fits else None


def _fits(patterns: _Words, word: str) -> bool:
    return any(stem_in(pattern, word) is not None for pattern in patterns)


def _shell(command: str) -> str:
    """Every program here is built for Linux, and that is all that we know of a shell."""
    asks_system = re.fullmatch(r"\s*uname(?:\s+-s)?\s*", command)
    return "Linux" if asks_system else _unknown(command)


def _unknown(text: str) -> str:
    """An unknown value, which may hold any of the definitions in the text that it comes from."""
    return " ".join(f"-D{name}={UNKNOWN}" for name in _DEFINITION.findall(text)) or UNKNOWN


_OF_ONE_LIST: dict[str, Callable[[_Words], _Words]] = {
    "strip": lambda words: words,
    "sort": lambda words: sorted(set(words)),
    "firstword": lambda words: words[:1],
    "lastword": lambda words: words[-1:],
    "abspath": lambda words: words,
    "realpath": lambda words: words,
    "basename": lambda words: [os.path.splitext(word)[0] for word in words],
    "notdir": lambda words: [os.path.basename(word) for word in words],
    "dir": lambda words: [os.path.join(os.path.dirname(word) or ".", "") for word in words],
}
_OF_TWO_LISTS: dict[str, Callable[[_Words, _Words], _Words]] = {
    "addprefix": lambda prefix, words: [" ".join(prefix) + word for word in words],
    "addsuffix": lambda suffix, words: [word + " ".join(suffix) for word in words],
    "filter": lambda patterns, words: [word for word in words if _fits(patterns, word)],
    "filter-out": lambda patterns, words: [word for word in words if not _fits(patterns, word)],
}

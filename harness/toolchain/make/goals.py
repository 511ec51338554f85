"""The command lines that `make` would run for a goal, with nothing built yet."""

import os
import re
from collections.abc import Iterator

from harness.toolchain.make.reading import Reading, RecipeLine, Rule
from harness.toolchain.make.variables import MAX_NESTING, MakeVariables, TooComplexError, stem_in

_MAX_CHAIN = 2  # of files that only pattern rules speak of, between a source and a target
_WORK_OF_A_RULE = 4
_COMPILERS = {
    ".c": "$(CC) $(CFLAGS) $(CPPFLAGS)",
    ".cc": "$(CXX) $(CXXFLAGS) $(CPPFLAGS)",
    ".cpp": "$(CXX) $(CXXFLAGS) $(CPPFLAGS)",
    ".S": "$(CC) $(ASFLAGS) $(CPPFLAGS)",
}
_LINK = "$(LDFLAGS) $^ $(LDLIBS) -o $@"
_BUILT_IN = (  # a target, its prerequisite and its recipe
    ("%", "%.o", f"$(CC) {_LINK}"),
    ("%", "%.s", f"$(CC) $(ASFLAGS) {_LINK}"),
    ("%.o", "%.s", "$(AS) $(ASFLAGS) -o $@ $<"),
    *(("%", f"%{suffix}", f"{tool} {_LINK}") for suffix, tool in _COMPILERS.items()),
    *(("%.o", f"%{suffix}", f"{tool} -c -o $@ $<") for suffix, tool in _COMPILERS.items()),
)


class Goals:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._explicit: dict[str, list[Rule]] = {}
        for rule in reading.rules:
            if "%" not in rule.target:
                self._explicit.setdefault(os.path.normpath(rule.target), []).append(rule)
        self._own_patterns = [it for it in reading.rules if "%" in it.target and it.recipe]
        top = reading.place._replace(line=1)
        built_in = (
            Rule(made, [source], [RecipeLine(text, top)]) for made, source, text in _BUILT_IN
        )
        self._patterns = [*self._own_patterns, *built_in]

    def for_source(self, source: str) -> Iterator[list[str]]:
        """The goals by which a user might build a source, in groups from the likeliest."""
        stem = os.path.splitext(source)[0]
        stems = dict.fromkeys([stem, os.path.basename(stem)])
        named = [target for target in self._explicit if not re.fullmatch(r"\.[A-Z_]+", target)]
        yield self._reading.variables.value(".DEFAULT_GOAL").split() or named[:1]
        yield [target for target in stems if target in named]
        yield named
        yield [rule.target.replace("%", it, 1) for rule in self._own_patterns for it in stems]
        yield [stem]

    def lines(self, goal: str) -> list[RecipeLine]:
        return list(self._make(goal, self._reading.variables, set(), depth=0))

    def _make(
        self, target: str, outer: MakeVariables, done: set[str], depth: int
    ) -> Iterator[RecipeLine]:
        if depth == MAX_NESTING:
            raise TooComplexError
        if (target := os.path.normpath(target)) in done:
            return
        done.add(target)
        reading = self._reading
        reading.spend(_WORK_OF_A_RULE * (1 + len(reading.specific)))
        scope = outer.inner({})  # a target's own variables hold for its prerequisites too
        for pattern, assignment in sorted(reading.specific, key=lambda it: "%" not in it[0]):
            if stem_in(os.path.normpath(pattern), target) is not None:
                scope.assign(*assignment)
        rules = self._explicit.get(target, [])
        main = next((it for it in reversed(rules) if it.recipe), None) or self._implicit(target)
        written = (it for rule in (main, *rules) if rule for it in rule.prerequisites)
        needs = list(dict.fromkeys(found for it in written for found in self._found(it)))
        for need in needs:
            yield from self._make(need, scope, done, depth + 1)
        if main:
            stem = main.stem or os.path.splitext(target)[0]
            scope = scope.inner(_automatic(target, needs, stem))
            for text, reading.place in main.recipe:
                yield from (RecipeLine(it, reading.place) for it in scope.expand(text).split("\n"))

    def _implicit(self, target: str, chain: int = _MAX_CHAIN) -> Rule | None:
        """The first pattern rule whose prerequisites are there or, failing that, can be made."""
        self._reading.spend(_WORK_OF_A_RULE * len(self._patterns))
        fitting = [
            Rule(target, [it.replace("%", stem, 1) for it in rule.prerequisites], rule.recipe, stem)
            for rule in self._patterns
            if (stem := stem_in(rule.target, target))
            and not (rule.target == "%" and os.path.splitext(target)[1])
        ]
        for length in range(chain + 1):
            for rule in fitting:
                if all(self._can_have(need, length) for need in rule.prerequisites):
                    return rule
        return None

    def _can_have(self, name: str, chain: int) -> bool:
        if os.path.normpath(name) in self._explicit or self._on_disk(name):
            return True
        return chain > 0 and self._implicit(name, chain - 1) is not None

    def _found(self, name: str) -> list[str]:
        return self._on_disk(name) or [name]

    def _on_disk(self, name: str) -> list[str]:
        places = (os.path.join(folder, name) for folder in ("", *self._reading.search_path))
        self._reading.spend(_WORK_OF_A_RULE * (1 + len(self._reading.search_path)))
        return next(filter(None, map(self._reading.files.matching, places)), [])


def _automatic(target: str, needs: list[str], stem: str) -> dict[str, str]:
    values = {"@": target, "<": "".join(needs[:1]), "*": stem}
    for name, path in list(values.items()):
        values[f"{name}D"], values[f"{name}F"] = (
            os.path.dirname(path) or ".",
            os.path.basename(path),
        )
    return values | dict.fromkeys("^+?", " ".join(needs))

"""A Makefile's account of one program: its files, folders, entry and definitions."""

import itertools
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from harness.diagnostics import Place
from harness.toolchain.definitions import Definition
from harness.toolchain.dependencies import SOURCE_SUFFIXES
from harness.toolchain.make.commands import MAKE, ToolCommand, commands
from harness.toolchain.make.goals import Goals
from harness.toolchain.make.reading import MakeFiles, Reading, readings
from harness.toolchain.make.variables import UNKNOWN, TooComplexError

NAMES = ("GNUmakefile", "makefile", "Makefile")
ANY_NAME = UNKNOWN

_MAX_STEPS = 4  # from a source to its program
_MAX_WAYS = 200  # of building one source that are compared
_WORK_OF_A_PATH = 16
_WORD = re.compile(rf"""[^\s,;:|()"'=\0{UNKNOWN}]+""")
_FOLDER_FLAG = r"""(?<![\w-]){}[ \t]*["']?([^\s,"'\0]+)"""


class Doubt(NamedTuple):
    name: str  # of the symbol whose value is unknown, or ANY_NAME
    cause: str
    place: Place


class _Build(NamedTuple):
    """The commands for one goal, under one set of outcomes for the undecided conditions."""

    commands: list[ToolCommand]
    outcomes: dict[Place, bool]

    def routes(self, path: str, steps: int = _MAX_STEPS) -> Iterator[list[tuple[ToolCommand, str]]]:
        """Each chain of commands that works on a file, and the file that each takes from it."""
        for command in self.commands if steps else ():
            if command.reads(path):
                made = None if command.links or command.output == path else command.output
                onward = itertools.islice(self.routes(made, steps - 1), _MAX_WAYS) if made else ()
                for rest in list(onward) or [[]]:
                    yield [(command, path), *rest]

    def links(self, path: str) -> list[ToolCommand]:
        routes = itertools.islice(self.routes(path), _MAX_WAYS)
        return [route[-1][0] for route in routes if route[-1][0].links]

    def files(self, path: str) -> list[str]:
        """Those that are linked with a source, and those that they are made from."""
        found: dict[str, None] = {}
        for link in self.links(path):
            folders = itertools.product(["", *link.values("-L")], link.values("-l"))
            found |= dict.fromkeys(
                [*link.inputs, *(os.path.join(a, f"lib{b}.a") for a, b in folders)]
            )
        for command in reversed(self.commands):
            if command.output in found and not command.links:
                found |= dict.fromkeys(command.inputs)
        return list(found)

    def entries(self, path: str) -> set[str | None]:
        return {next(reversed(link.values("-e")), None) for link in self.links(path)}


class _Way(NamedTuple):
    """The definitions that one route gives a source."""

    values: dict[tuple[str, str], str | None]  # by tool and name
    place: Place
    outcomes: dict[Place, bool]


class Makefile(NamedTuple):
    """Paths are relative to its folder, and may hold wildcards."""

    own: tuple[str, ...] = ()  # the files that this program is linked from
    other: tuple[str, ...] = ()  # every word
    include: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()  # the folders of -L, VPATH and vpath
    entry: str | None = None  # the label that the link names with -e
    undecided: Place | None = None  # a condition on which the files or the entry depend
    builds: tuple[_Build, ...] = ()
    doubts: tuple[Doubt, ...] = ()  # about every source

    def assembler_options(self, source: str) -> list[str]:
        """Those that are given however the source is built."""
        ways = [
            [
                it
                for command, path in route
                if not path.endswith(".o")
                for it in command.assembler_options()
            ]
            for build in self.builds
            for route in itertools.islice(build.routes(source), _MAX_WAYS)
        ]
        return [it for first in ways[:1] for it in first if all(it in way for way in ways)]

    def definitions(self, source: str) -> tuple[list[Definition], list[Doubt]]:
        """Those that hold however the source is built, and the doubts about the others."""
        ways, doubts = list[_Way](), list(self.doubts)
        for build in self.builds:
            for route in itertools.islice(build.routes(source), _MAX_WAYS):
                values = {}
                for command, path in route:
                    for tool, name, value in command.definitions(path):
                        values[tool, name] = value
                        doubts += _doubts_in(command, name, value)
                ways.append(_Way(values, route[0][0].place, build.outcomes))
        certain = []
        for key in dict.fromkeys(key for way in ways for key in way.values):
            having = next(way for way in ways if key in way.values)
            others = [way for way in ways if way.values.get(key) != having.values[key]]
            if others:
                doubts.append(_difference(key[1], having, others))
            elif UNKNOWN not in f"{key[1]}{having.values[key]}":
                certain.append(Definition(*key, having.values[key]))
        for doubt in self.doubts:
            if doubt.name == ANY_NAME:  # the builds that were followed may not be the real ones
                doubts += (doubt._replace(name=each.name) for each in certain)
        return certain, doubts


def read(name: str, files: MakeFiles, source: str) -> Makefile:
    builds, doubts, texts, search_path = list[_Build](), list[Doubt](), list[str](), list[str]()
    try:
        for reading in readings(name, files):
            goals = Goals(reading)
            texts.append(_whole_text(reading))
            builds += (_Build(it, reading.outcomes) for it in _likeliest(goals, reading, source))
            doubts += _hidden_builds(goals, source)
            search_path += reading.search_path
    except TooComplexError:
        path, text = files.read(name)
        texts.append(text)
        if re.search(r"-D|-defsym", text):
            doubts.append(Doubt(ANY_NAME, "this Makefile is too complex to follow", Place(path, 1)))
    text = "\n".join(dict.fromkeys(texts))
    entries = {entry for build in builds for entry in build.entries(source)}
    return Makefile(
        tuple(dict.fromkeys(path for build in builds for path in build.files(source))),
        tuple(dict.fromkeys(word.removeprefix("-L") for word in _WORD.findall(text))),
        tuple(dict.fromkeys(re.findall(_FOLDER_FLAG.format("-I"), text))),
        tuple(dict.fromkeys([*re.findall(_FOLDER_FLAG.format("-L"), text), *search_path])),
        entries.pop() if len(entries) == 1 else None,
        _undecided_link(builds, source),
        tuple(builds),
        tuple(doubts),
    )


def _whole_text(reading: Reading) -> str:
    variables = reading.variables
    texts = [variables.value(name) for name in variables.names()]
    for rule in reading.rules:
        if rule.target not in (".PHONY", "clean"):
            texts += [rule.target, *rule.prerequisites]
            texts += (variables.expand(line.text) for line in rule.recipe)
    return "\n".join([*texts, *(variables.expand(it[-1]) for _, it in reading.specific)])


def _commands(goals: Goals, goal: str) -> list[ToolCommand]:
    return [command for line in goals.lines(goal) for command in commands(line)]


def _likeliest(goals: Goals, reading: Reading, source: str) -> list[list[ToolCommand]]:
    """The commands for the default goal if it builds the source, or else for the nearest goals."""
    for group in goals.for_source(source):
        ranked: dict[tuple[bool, bool], list[list[ToolCommand]]] = {}
        for goal in group:
            build = _Build(_commands(goals, goal), {})
            reading.spend(sum(len(each.inputs) for each in build.commands) * _WORK_OF_A_PATH)
            if any(each.reads(source) for each in build.commands):
                outputs = [link.output for link in build.links(source)]
                ranked.setdefault((goal in outputs, bool(outputs)), []).append(build.commands)
        if ranked:
            return ranked[max(ranked)]
    return []


def _hidden_builds(goals: Goals, source: str) -> Iterator[Doubt]:
    """The default goal may build the source in a loop of the shell's, or by running make again."""
    for goal in next(goals.for_source(source)):
        for command in _commands(goals, goal):
            if command.tool == MAKE and any("=" in each for each in command.inputs):
                yield Doubt(ANY_NAME, "this runs make again, with other settings", command.place)
            elif command.inputs and all(UNKNOWN in each for each in command.inputs):
                for _, name, _ in command.definitions(source):
                    if name != ANY_NAME:
                        yield Doubt(name, "only the shell knows the files of this", command.place)


def _doubts_in(command: ToolCommand, name: str, value: str | None) -> Iterator[Doubt]:
    if UNKNOWN in f"{name}{value}":
        cause = "a flag here comes from a command, and none is run"
        yield Doubt(ANY_NAME if UNKNOWN in name else name, cause, command.place)
    elif not command.is_certain:
        yield Doubt(name, "the shell decides whether this is run", command.place)


def _differing(one: dict[Place, bool], other: dict[Place, bool]) -> list[Place]:
    return [place for place, outcome in one.items() if other.get(place, outcome) != outcome]


def _difference(name: str, way: _Way, others: list[_Way]) -> Doubt:
    nearest = min(others, key=lambda other: len(_differing(way.outcomes, other.outcomes)))
    if conditions := _differing(way.outcomes, nearest.outcomes):
        return Doubt(
            name, "this condition needs a command's output, and none is run", conditions[0]
        )
    return Doubt(name, "the Makefile builds the source in more than one way", way.place)


def _undecided_link(builds: list[_Build], source: str) -> Place | None:
    links: dict[tuple[tuple[Place, bool], ...], set[str | None]] = {}
    for build in builds:
        parts = links.setdefault(tuple(build.outcomes.items()), set())
        parts |= {it for it in build.files(source) if it.endswith((*SOURCE_SUFFIXES, ".a"))}
        parts |= build.entries(source) - {None, "_start"}
    differences = (
        _differing(dict(one), dict(other))
        for one, other in itertools.combinations(links, 2)
        if links[one] != links[other]
    )
    by_size = sorted(differences, key=len)
    return by_size[0][0] if by_size else None

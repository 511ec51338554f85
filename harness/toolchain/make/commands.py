"""The assemblers, compilers, preprocessors and linkers that a line of a recipe starts."""

import fnmatch
import os
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from harness.diagnostics import Place
from harness.toolchain.definitions import AS, CPP, LD, M4, Definition
from harness.toolchain.dependencies import COMPILED_SUFFIXES
from harness.toolchain.make.reading import RecipeLine
from harness.toolchain.make.variables import UNKNOWN

CC, MAKE = "cc", "make"
_TOOLS = {AS: "as", CPP: "cpp", LD: r"ld(?:\.\w+)?", M4: "g?m4", MAKE: "g?make"}
_TOOLS[CC] = rf"g?cc|[gc]\+\+|clang(?:\+\+)?|{UNKNOWN}"
_BEFORE_THE_TOOL = re.compile(r"\w+=.*|ccache|env|sudo|time|if|then|else|elif|do|[{!]")
_SHELL_TESTS = ("if", "case", "test", "[", "[[", "||")
_TAKES_A_WORD = {"-o", "-D", "-U", "-I", "-L", "-l", "-e", "-x", "-T", "-MF", "-MT", "-include"}
_TAKES_A_WORD |= {"--defsym", "--entry", "--define", "-Xassembler", "-Xlinker"}
_SYNONYMS = {"-defsym": "--defsym", "--define": "-D", "--entry": "-e", ">": "-o", ">>": "-o"}
_PASSED_ON = {"-Wa,": AS, "-Wl,": LD, "-Wp,": CPP, "-Xassembler": AS, "-Xlinker": LD}
_SHELL_VALUE = re.compile(r"`[^`]*`|\$\([^()]*\)|\$\{\w+\}|\$\w+")
_PROCESSOR_OPTIONS = ("-march=", "-mcpu=", "-mfpu=")
_PREPROCESSED = (".S", ".sx", *COMPILED_SUFFIXES)


class Flag(NamedTuple):
    tool: str  # the one that it is meant for
    name: str
    value: str


class ToolCommand(NamedTuple):
    """Paths are relative to the Makefile's folder."""

    tool: str
    flags: list[Flag]
    inputs: list[str]
    output: str | None
    place: Place
    is_certain: bool  # no test of the shell's decides whether it runs

    @property
    def links(self) -> bool:
        stops_early = any(flag.name in ("-c", "-S", "-E") for flag in self.flags)
        return self.tool == LD or (self.tool == CC and not stops_early)

    def values(self, name: str) -> list[str]:
        return [flag.value for flag in self.flags if flag.name == name]

    def reads(self, path: str) -> bool:
        """Letter case counts only in the extension, since the Makefile may come from macOS."""
        return any(fnmatch.fnmatchcase(_folded(path), _folded(each)) for each in self.inputs)

    def assembler_options(self) -> Iterator[str]:
        """gcc hands on its choice of a processor, but no other option of its own."""
        for tool, name, _ in self.flags:
            if tool == AS or (tool == CC and name.startswith(_PROCESSOR_OPTIONS)):
                yield name

    def definitions(self, path: str) -> Iterator[Definition]:
        """Those that take effect on one of its inputs. gcc preprocesses no `.s` file."""
        languages = self.values("-x")
        is_preprocessed = path.endswith(_PREPROCESSED) or "assembler-with-cpp" in languages
        for tool, name, text in self.flags:
            if self.tool == CC and tool != LD and path.endswith((".o", ".a")):
                continue
            symbol, has_value, value = text.partition("=")
            if name in ("-D", "-U") and (tool in (M4, CPP) or (tool == CC and is_preprocessed)):
                value = value if has_value or tool == M4 else "1"
                yield Definition(M4 if tool == M4 else CPP, symbol, None if name == "-U" else value)
            elif name == "--defsym" and tool in (AS, LD):
                yield Definition(tool, symbol, value)
            elif UNKNOWN in name + text and name in ("", "-D") and tool != LD:
                yield Definition(AS, symbol if name else UNKNOWN, UNKNOWN)


def commands(line: RecipeLine) -> Iterator[ToolCommand]:
    text = _SHELL_VALUE.sub(UNKNOWN, line.text.lstrip("@-+ \t"))
    lexer = shlex.shlex(text, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:  # a quote is not closed, so the shell would run nothing
        return
    folder, piped, is_certain = "", list[str](), True
    simple: list[str] = []
    for at, word in enumerate([*words, ";"]):
        if word not in (";", ";;", "&&", "||", "|", "(", ")"):
            simple.append(word)
            continue
        is_certain &= not any(it in _SHELL_TESTS for it in simple[:1])
        pipe = f"{line.place.line}|{at}.s" if word == "|" else None
        if simple[:1] == ["cd"]:
            folder = os.path.join(folder, *simple[1:2])
        elif command := _command(simple, folder, line.place):
            inputs = command.inputs + piped
            yield command._replace(
                inputs=inputs, output=command.output or pipe, is_certain=is_certain
            )
        is_certain &= word not in _SHELL_TESTS
        simple, piped = [], [pipe] if pipe else []


def _command(words: list[str], folder: str, place: Place) -> ToolCommand | None:
    start = next((at for at, it in enumerate(words) if not _BEFORE_THE_TOOL.fullmatch(it)), None)
    if start is None:
        return None
    name = os.path.basename(words[start])
    for tool, pattern in _TOOLS.items():
        if re.fullmatch(rf"(?:.*[-{UNKNOWN}])?(?:{pattern})(?:-\d+)?(?:\.exe)?", name):
            flags = list(_flags(tool, words[start + 1 :]))
            inputs, outputs = (
                [
                    os.path.normpath(os.path.join(folder, it.value))
                    for it in flags
                    if it.name == kind
                ]
                for kind in ("", "-o")
            )
            output = next(iter(outputs), _usual_output(tool, flags, inputs))
            return ToolCommand(tool, flags, inputs, output, place, is_certain=True)
    return None


def _usual_output(tool: str, flags: list[Flag], inputs: list[str]) -> str | None:
    if len(inputs) == 1 and Flag(CC, "-c", "") in flags:
        return os.path.splitext(os.path.basename(inputs[0]))[0] + ".o"
    return "a.out" if tool == AS else None


def _flags(tool: str, words: list[str]) -> Iterator[Flag]:
    """An input is a flag with no name."""
    passed_on: dict[str, list[str]] = {}
    rest = iter(words)
    for word in rest:
        name, value = word, None
        if joined := re.fullmatch(r"(--?def\w+|--entry)=(.*)|(-[DUILl]|-W[alp],)(.+)", word):
            name, value = joined[1] or joined[3], joined[2] or joined[4]
        name = _SYNONYMS.get(name, name)
        if value is None and name in _TAKES_A_WORD:
            value = next(rest, "")
        if name in _PASSED_ON and value:
            passed_on.setdefault(_PASSED_ON[name], []).extend(value.split(","))
        elif name.startswith("-"):
            yield Flag(tool, name, value or "")
        elif name != "<":
            yield Flag(tool, "", name)
    for other, its_words in passed_on.items():
        yield from (flag for flag in _flags(other, its_words) if flag.name)


def _folded(path: str) -> str:
    stem, suffix = os.path.splitext(path)
    return stem.casefold() + suffix

"""The staged copy of a GNU-syntax source, which the assembler reads from a scratch folder.

The copy is plain UTF-8, has been through m4 or cpp if it needs that, and carries line markers,
so that errors and debug information name the user's own file and line.
"""

import functools
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from harness.arch.syntax import code_only
from harness.arch.target import Target
from harness.diagnostics import Diagnostic, Place, Refusal, pasted_character, refuse
from harness.source_map import Alias
from harness.text import KEEP_BYTES, ODD_SPACES, encode, gnu_string
from harness.toolchain import bundle, tools
from harness.toolchain.assemble import directives, messages
from harness.toolchain.definitions import (
    CPP,
    M4,
    PREPROCESSOR,
    Definition,
    preprocessor_flags,
)
from harness.toolchain.dependencies import Dependencies
from harness.toolchain.mapping import preprocessors
from harness.toolchain.mapping.record import END_OF_FILE
from harness.toolchain.project import sniff
from harness.toolchain.project.includes import IncludePath, watch

MAX_FILES = 100

_INCLUDE = re.compile(r'(?im)^([ \t]*(?:[\w.$]+:[ \t]*)?)(\.include|\.incbin)[ \t]+"([^"\n\0]+)"')
_USES_M4 = re.compile(r"(?m)^[ \t]*(?:define|include|divert|ifdef|changequote)\(")
# These run a command or write a file, and `builtin` could reach any of them.
_M4_EFFECTS = ("syscmd", "esyscmd", "maketemp", "mkstemp", "debugfile", "builtin")
_USES_CPP = re.compile(r'(?m)^[ \t]*#(?:[ \t]*include[ \t]*[<"]|(?:define|ifn?def)[ \t]+\w)')


class Stage:
    def __init__(
        self,
        main: str,
        target: Target,
        include: IncludePath,
        definitions: Sequence[Definition],
        inputs: Dependencies,
        scratch: Path,
    ) -> None:
        self._main, self._inputs, self._scratch = main, inputs, scratch
        self._target, self._folder = target, Path(main).parent
        self._include_path, self._definitions = include, definitions
        self._copies: dict[str, Path] = {}
        self._originals: dict[str, str] = {}  # of the copies that m4 is given by other names
        self.overlay = include.overlay(main, inputs, scratch)
        self.sources: list[str] = []
        self.aliases: list[Alias] = []  # those of m4 or cpp

    def prepare(self) -> Path:
        text = self._clean(self._main)
        tools_named = {tool for tool, name, _ in self._definitions if name in text}
        if M4 in tools_named or _USES_M4.search(self._code(text)):
            text = self._m4(text)
        elif (
            tools_named & {CPP, PREPROCESSOR}
            or self._main.endswith((".S", ".sx"))
            or _USES_CPP.search(text)
        ):
            text = self._cpp(text)
        return self._write(self._main, text)

    def search_flags(self, inclusion: str) -> list[str]:
        """`-I` for a tool that reads files itself, if the sources match `inclusion` anywhere."""
        texts = map(self._inputs.text_if_readable, self.sources)
        names = [name for text in texts for name in re.findall(inclusion, text)]
        if not names:
            return []
        folders = list(self._include_path.folders(self._inputs))
        watch(names, [str(self._folder), *folders], self._inputs)
        return [f"-I{folder}" for folder in self.overlay.folders(folders)]

    def _code(self, text: str) -> str:
        return code_only(text, self._target.comment)

    def _write(self, path: str, text: str, within: tuple[str, ...] = ()) -> Path:
        copy = self._copies[path] = self._scratch / f"source-{len(self._copies)}.s"
        code = self._code(text)

        def redirect(include: re.Match[str]) -> str:
            if not code[include.start(2) : include.end(2)].strip():
                return include[0]  # in a comment
            if include[2].lower() == ".include":
                return include[1] + self._include(include[3], (*within, path))
            found = self._include_path.find(include[3], [str(self._folder)], self._inputs)
            return f"{include[1]}.incbin {gnu_string(found)}" if found else include[0]

        text = _INCLUDE.sub(redirect, text)
        copy.write_bytes(encode(f"# 1 {gnu_string(path)}\n{text}\n{END_OF_FILE}\n"))
        return copy

    def _include(self, name: str, within: tuple[str, ...]) -> str:
        """A directive that includes a copy of the file, or fails if the assembler gets to it."""
        if len(self._copies) > MAX_FILES:
            raise refuse("too-large", f"more than {MAX_FILES} files are included")
        beside = (os.path.dirname(within[-1]), str(self._folder))
        path = self._include_path.find(name, beside, self._inputs)
        if path is None:
            return f".error {gnu_string(f'file not found: {name}')}"
        if path in within and ".if" not in self._inputs.text(path):  # it has no guard
            return '.error "it includes itself"'
        copy = self._copies.get(path) or self._write(path, self._clean(path), within)
        return f".include {gnu_string(str(copy))}"

    def _clean(self, path: str) -> str:
        """Mend what is harmless to mend, and refuse a character that would only confuse."""
        self.sources.append(path)
        text = self._inputs.text(path)
        if not re.search(r"\.loc\b", text):  # a compiler's `.file "x.c"` would rename every line
            text = re.sub(r'(?m)^[ \t]*\.file[ \t]+".*$', "", text)
        text = re.sub(r"(?im)^[ \t]*\.(?:no)?list[ \t]*$", "", text)  # the listing is ours
        if text.isascii():
            return text
        characters = list(text)
        code = self._code(text)
        for space in re.finditer(f"[{ODD_SPACES}]", code):
            characters[space.start()] = " "
        for number, line in enumerate(code.split("\n"), 1):
            before_comment = re.sub(r"#[ \t].*", "", line)
            if not line.isascii() and (
                bad := pasted_character(before_comment, Place(path, number))
            ):
                raise Refusal(bad)
        return "".join(characters)

    def _m4(self, text: str) -> str:
        copy, trace_file = self._scratch / "m4-input", self._scratch / "m4-trace"
        copy.write_bytes(encode(text + "\n"))
        trace_file.touch()  # m4 may never start
        arguments: list[str | Path] = ["--synclines", "--nesting-limit=1000"]
        arguments += [f"--debugfile={trace_file}", *preprocessors.M4_TRACE_FLAGS]
        working, *beside = self.overlay.folders([str(self._folder)])
        arguments += [f"-I{folder}" for folder in beside]
        arguments += preprocessor_flags(self._definitions, M4)
        withheld = () if self._inputs.store.allows_commands else _M4_EFFECTS
        arguments += [f"-U{name}" for name in withheld]
        arguments += self.search_flags(r"\bs?include\(`?([^'()\n\0]+)")
        inputs, scratch = self._inputs, self._scratch
        with self._include_path.aliases(self._main, inputs, scratch, self._copy) as aliases:
            arguments += [*(f"-I{folder}" for folder in aliases), copy]
            done = tools.run(tools.M4, arguments, inputs, scratch, Path(working))
        trace = trace_file.read_bytes().decode(errors=KEEP_BYTES)
        for name in re.findall(r"(?m)^m4debug:.*? input read from (.*)", trace):
            if name != str(copy):
                self._note_source(name)
        if not done.ok:
            raise Refusal(self._m4_error(done.errors.replace(str(copy), self._main)))
        for name in withheld:
            if re.search(rf"\b{name}\(", self._code(done.output)):
                raise self._needs_command(name)
        current = self._main

        @functools.cache
        def path_of(name: str) -> str:
            return self._main if name == str(copy) else self._absolute(name)

        self.aliases = preprocessors.m4_aliases(trace, path_of, self.sources)

        def marker(found: re.Match[str]) -> str:
            nonlocal current
            if name := found[2]:
                current = path_of(name)
            return f"# {found[1]} {gnu_string(current)}"

        return re.sub(r'(?m)^#line (\d+)(?: "(.*)")?$', marker, done.output)

    def _copy(self, alias: Path, path: str) -> None:
        shutil.copyfile(self.overlay.path(path), alias)
        self._originals[os.path.normpath(alias)] = path

    def _needs_command(self, name: str) -> Refusal:
        text_of = self._inputs.text_if_readable
        uses = (
            Place(it, line) for it in self.sources for line in sniff.mentions(text_of(it), name)
        )
        message = f"m4's `{name}` can act outside this file, so the editor does not check it"
        return refuse("unchecked", message, next(uses, None), "if you trust it, run `asmlab check`")

    def _m4_error(self, errors: str) -> Diagnostic:
        found = re.search(r"(?m)^\S*m4:(.*?):(\d+): (?:ERROR: )?(.*)", errors)
        if found is None:
            return Diagnostic("preprocessor", f"m4 failed: {errors.strip()}")
        tip = "m4 reads ` and ' as quotes, and ( ) after a macro's name, even in a comment"
        tip = "" if "cannot open" in found[3] else tip
        place = messages.trusted_place(self._absolute(found[1]), int(found[2]), self.sources)
        return Diagnostic("preprocessor", f"m4: {found[3]}", place, tip=tip)

    def _cpp(self, text: str) -> str:
        text = directives.without_comments(text)
        copy = self._scratch / "cpp-input"
        copy.write_bytes(encode(f"#line 1 {gnu_string(self._main)}\n{text}\n"))
        arguments: list[str | Path] = ["-E", "-dD", "-x", "assembler-with-cpp", "-Ulinux", "-Uunix"]
        if not self._target.has_libc:  # the compiler is another machine's, and so are its headers
            arguments += ["-undef", "-nostdinc", *(f"-D{each}" for each in self._target.macros)]
        inputs, scratch, cpp = self._inputs, self._scratch, tools.preprocessor(self._target)
        not_users: tuple[str, ...] = (str(scratch), "/usr/")
        if cpp.is_bundled:
            arguments.append(f"--sysroot={bundle.sysroot(self._target)}")
            not_users += (str(bundle.sysroot(self._target)),)
        else:
            arguments += self._target.compiler_flags  # they choose what is predefined
        with self._include_path.compiler_flags(self._main, inputs, scratch, self.overlay) as search:
            arguments += [
                *preprocessor_flags(self._definitions, CPP),
                *(f"-I{folder}" for folder in self.overlay.folders([str(self._folder)])),
                *search,
                copy,
            ]
            done = tools.run(cpp, arguments, inputs, scratch)
        for name in dict.fromkeys(it for _, it in preprocessors.MARKER.findall(done.output)):
            opened = preprocessors.marked_path(name)
            path = self.overlay.restore(opened)
            is_users = os.path.isabs(path) and not path.startswith(not_users)
            if is_users and opened != self._main:
                self._note_source(opened)
        if not done.ok:
            raise Refusal(
                *messages.compiler_errors(self.overlay.restore(done.errors), self.sources)
            )
        self._include_path.watch_headers(self.sources, self._inputs)
        output = self.overlay.restore(done.output)
        self.aliases = preprocessors.cpp_aliases(output, self.sources)
        return re.sub(r"(?m)^#(?:define|undef) .*", "", output)

    def _absolute(self, name: str) -> str:
        path = os.path.normpath(self._folder / self.overlay.restore(name))
        return self._originals.get(path, path)

    def _note_source(self, name: str) -> None:
        path = self._absolute(self.overlay.original(name))
        if self._inputs.exists(path):
            self.sources.append(path)

"""The programs that a file is part of, found from text that need not build."""

import contextlib
import functools
import itertools
import os
from collections.abc import Iterable, Iterator
from pathlib import PureWindowsPath
from typing import NamedTuple

from harness.arch import detection
from harness.arch.target import Target
from harness.diagnostics import Refusal
from harness.mars.detect.recognition import needs_translation
from harness.sources import DISK, SourceStore
from harness.systems import DIALECTS, GNU
from harness.toolchain.dependencies import ASSEMBLY_SUFFIXES, COMPILED_SUFFIXES, Dependencies
from harness.toolchain.executable import Options
from harness.toolchain.project import sniff
from harness.toolchain.project.folders import MAX_FILES, project_levels
from harness.toolchain.project.includes import IncludePath
from harness.toolchain.project.program import Program, has_entry, settle

MAX_FOLDERS = 200  # that are searched around a file
SUFFIXES = (*ASSEMBLY_SUFFIXES, *COMPILED_SUFFIXES, ".inc", ".m4", ".h")

Unit = tuple[str, ...]  # a source, and all that it includes


class Machine(NamedTuple):
    target: Target
    dialect: str


class Survey:
    """One look at the files around some sources. `opened` are those that the editor has."""

    def __init__(self, store: SourceStore, opened: Iterable[str]) -> None:
        self.store, self._opened = store, list(opened)
        self._inputs = Dependencies(None, store)
        self._program = functools.cache(self._settle)
        self.unit = functools.cache(self._unit)
        self.linked = functools.cache(self._linked)
        self._offered = functools.cache(self._exports)
        self._nearby = functools.cache(self._files_around)

    def text(self, path: str) -> str:
        return self._inputs.text_if_readable(path)

    def machine(self, main: str) -> Machine:
        """As far as it can be told with no build."""
        program, text = self._program(main), self.text(main)
        target = program.target if program else detection.guess_target(main, text)
        dialect = program.dialect if program else None
        usual = next(each for each in DIALECTS if each != GNU)
        return Machine(target, dialect or (usual if needs_translation(target, None, text) else GNU))

    def users(self, path: str) -> list[str]:
        """The files that include a file or call into it, and those that use them in turn."""
        found = [path]
        for each in found:
            found += [it for it in (*self.includers(each), *self._callers(each)) if it not in found]
        return found[1:]

    def mains(self, path: str) -> list[str]:
        """The files whose builds may take a file in, the likeliest first."""
        users = [each for each in self.users(path) if not self.includers(each)]
        return sorted(
            users, key=lambda it: (not has_entry(it, self._inputs), it not in self._opened)
        )

    def includers(self, path: str) -> list[str]:
        name = os.path.basename(path).lower()
        naming = (each for each in self._around(path) if name in self._included_names(each))
        return [each for each in naming if path in self.unit(each)]

    def _included_names(self, path: str) -> frozenset[str]:
        """This is asked of every file nearby at each edit, so a saved one is read only once."""
        if path in self.store.unsaved:
            return _base_names(self.text(path))
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            return frozenset()
        return _saved_inclusions(path, status.st_mtime_ns, status.st_size)

    def _callers(self, path: str) -> list[str]:
        names = self._offered(path)
        if not names:
            return []
        near = (it for it in self._around(path) if any(name in self.text(it) for name in names))
        return [each for each in near if path in self.linked(each)]

    def _linked(self, main: str) -> list[str]:
        """The sources that a build of `main` would probably link, that one first."""
        if (program := self._program(main)) is None:
            return [main]
        found, project = [main, *program.link], program.project
        near = [program.libraries, project.named_files(), self._inputs.siblings(main)]
        for step in itertools.chain(near, project.helpers([main], program.include.given)):
            while supplier := next((it for it in step if self._supplies(it, found, program)), None):
                found.append(supplier)
        return found

    def _supplies(self, path: str, taken: list[str], program: Program) -> bool:
        """Whether a file has a name that some others use, and none of them defines."""
        if path in taken:
            return False
        texts = {each: self.text(each) for source in taken for each in self.unit(source)}
        return any(
            any(any(sniff.mentions(text, name)) for text in texts.values())
            and not any(sniff.defines(each, text, name) for each, text in texts.items())
            for name in self._offered(path)
        ) and (
            path.endswith(COMPILED_SUFFIXES)
            or detection.family(self.text(path)) in (program.target.family, None)
        )

    def _exports(self, path: str) -> frozenset[str]:
        """A program of its own offers nothing."""
        names = sniff.exported(path, self.text(path))
        return frozenset() if names and has_entry(path, self._inputs) else names

    def _around(self, path: str) -> list[str]:
        return [each for each in self._nearby(os.path.dirname(path)) if each != path]

    def _files_around(self, folder: str) -> list[str]:
        """Those of a folder and, within its project, of the folders above, beside and below it."""
        levels = list(project_levels(folder, self._inputs)) if os.path.isdir(folder) else [folder]
        below = list(self._subfolders(levels[:2]))
        folders = itertools.chain(levels, below, self._subfolders(below))
        paths: dict[str, None] = {}
        for each in itertools.islice(folders, MAX_FOLDERS):
            names = (name for name in self.store.names(each) if name.endswith(SUFFIXES))
            paths |= dict.fromkeys(os.path.join(each, name) for name in names)
            if len(paths) >= MAX_FILES:
                break
        return list(dict.fromkeys([*list(paths)[:MAX_FILES], *self._opened]))

    def _subfolders(self, folders: list[str]) -> Iterator[str]:
        for folder in folders:
            names = self._inputs.subfolders(folder)
            yield from (os.path.join(folder, it) for it in names if it and not it.startswith("."))

    def _unit(self, source: str) -> Unit:
        program = self._program(source)
        include = program.include if program else IncludePath()
        with contextlib.suppress(Refusal):
            return source, *(each.path for each in include.inclusions(source, self._inputs))
        return (source,)

    def _settle(self, main: str) -> Program | None:
        with contextlib.suppress(Refusal, OSError):
            return settle(main, Options(), self._inputs)
        return None


@functools.lru_cache(maxsize=4 * MAX_FILES)
def _saved_inclusions(path: str, *_stamp: int) -> frozenset[str]:
    return _base_names("\n".join(DISK.lines(path)))


def _base_names(text: str) -> frozenset[str]:
    return frozenset(PureWindowsPath(name).name.lower() for name in sniff.included(text))

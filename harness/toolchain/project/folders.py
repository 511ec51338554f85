"""The folders around a program, where a course keeps its helpers and headers."""

import fnmatch
import itertools
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from harness.diagnostics import Diagnostic, refuse
from harness.toolchain.definitions import OPTION, Definition
from harness.toolchain.dependencies import SOURCE_SUFFIXES, Dependencies, join
from harness.toolchain.make import makefile
from harness.toolchain.make.makefile import ANY_NAME, Makefile
from harness.toolchain.project import sniff
from harness.toolchain.project.includes import IncludePath

MAX_LEVELS_UP = 3
MAX_FILES = 500  # in one step of the search
MAX_MAKEFILE = 256 * 1024  # characters that are read
HELPER_NAMES = (
    *("obj", "objs", "object", "objects", "lib", "libs", "library", "libraries"),
    *("src", "common", "util", "utils", "utilities", "helpers"),
)
HEADER_FOLDERS = ("include", "inc")
_WILDCARD = re.compile(r"[*?[]")


class Project:
    def __init__(self, main: str, inputs: Dependencies) -> None:
        self._main, self._inputs = main, inputs
        self._folder = os.path.dirname(main)
        levels = list(project_levels(self._folder, inputs))
        self._root, self._here_and_above, self._higher = levels[-1], levels[:2], levels[2:]
        self._make_folder, self._makefile = self._read_makefile()

    @property
    def entry(self) -> str | None:
        """The label that the Makefile has the kernel start at."""
        return self._makefile.entry

    @property
    def warnings(self) -> list[Diagnostic]:
        if self._makefile.undecided is None:
            return []
        message = "this condition chooses the files or the entry, and needs a command's output"
        tip = "no command is run, so both branches count; name the files that you mean with --link"
        place = self._makefile.undecided
        return [Diagnostic("makefile", message, place, tip=tip, severity="warning")]

    def definitions(self, source: str, include: IncludePath) -> list[Definition]:
        """The Makefile's for a source. One that is in doubt is refused if the source uses it."""
        inputs = self._inputs
        certain, doubts = self._makefile.definitions(os.path.relpath(source, self._make_folder))
        for name, cause, place in doubts:
            text = inputs.text_if_readable(source)
            headers = (
                inputs.text_if_readable(it.path) for it in include.inclusions(source, inputs)
            )
            if name == ANY_NAME:
                matters, what = sniff.tests_a_symbol(text), "which symbols are defined"
            else:
                word = re.compile(rf"\b{re.escape(name)}\b")
                matters, what = any(map(word.search, [text, *headers])), f"what `{name}` is"
            if matters:
                message = f"cannot tell {what} for {os.path.basename(source)}: {cause}"
                example = f'["{"NAME" if name == ANY_NAME else name}=1"]'
                tip = (
                    f"settle it in program.toml, with define = {example} for -D, "
                    f"defsym = {example} for --defsym, or define = [] for none"
                )
                raise refuse("makefile", message, place, tip)
        return certain

    def assembler_options(self, source: str, wanted: str) -> list[Definition]:
        """Those of the Makefile's for a source that match a pattern."""
        path = os.path.relpath(source, self._make_folder)
        options = self._makefile.assembler_options(path) if wanted else []
        return [Definition(OPTION, each, None) for each in options if re.fullmatch(wanted, each)]

    def header_folders(self) -> tuple[str, ...]:
        hinted = [join(self._make_folder, name) for name in self._makefile.include]
        usual = itertools.starmap(join, itertools.product(self._here_and_above, HEADER_FOLDERS))
        folders = [*hinted, self._make_folder, *usual]
        return tuple(each for each in self._existing(folders) if each != self._folder)

    def named_files(self) -> list[str]:
        """Those that the Makefile builds this program from."""
        return self._files_for(self._makefile.own)

    def narrow(self, paths: list[str]) -> list[str]:
        """Of files that could each serve, those that the Makefile prefers, and no copies."""
        if len(paths) <= 1:
            return paths
        named = self.named_files()
        distinct: dict[str, str] = {}
        for path in [path for path in paths if path in named] or paths:
            distinct.setdefault(self._inputs.depend_on(f"file:{path}"), path)
        return list(distinct.values())

    def helpers(self, sources: list[str], include: Iterable[str]) -> Iterator[list[str]]:
        """Files that the project points to or names as helpers, in steps from the likeliest."""

        def steps() -> Iterator[list[str]]:
            yield self.named_files()
            folders = [*map(os.path.dirname, sources)]
            yield [path for path in self._files_in(folders) if stem(path) in map(stem, sources)]
            if self._make_folder == self._folder:  # one above speaks of other people's programs too
                yield self._files_for(self._makefile.other)
            yield self._helpers_in(folders)
            searched = (*self._makefile.include, *self._makefile.libraries)
            hinted = [*include, *(join(self._make_folder, name) for name in searched)]
            yield self._helpers_in([*hinted, *self._usual_folders(self._here_and_above)])
            if _is_repository(self._root, self._inputs):  # otherwise these may be another project's
                yield self._helpers_in(self._usual_folders(self._higher))

        return (self._without_leftovers(step, sources) for step in steps())

    def candidates(self, sources: list[str]) -> list[str]:
        """Files that may be helpers, but could as well be an old attempt or a classmate's."""
        higher = self._higher if _is_repository(self._root, self._inputs) else []
        levels = [*self._here_and_above, *higher]
        alike = self._subfolders(levels, lambda name: name.startswith(HELPER_NAMES))
        hinted = [join(self._make_folder, word) for word in self._makefile.other[:MAX_FILES]]
        folders = [*map(os.path.dirname, sources), *levels, *alike, *hinted]
        paths = [*self._files_in(folders), *self._files_for(self._makefile.other)]
        far = [path for path in paths if os.path.dirname(path) != self._folder]
        return self._without_leftovers(far, sources)

    def _without_leftovers(self, step: list[str], sources: list[str]) -> list[str]:
        paths = [path for path in dict.fromkeys(step) if path not in sources][:MAX_FILES]
        built = {stem(path) for path in (self._main, *paths) if not path.endswith(".o")}
        return [path for path in paths if not (path.endswith(".o") and stem(path) in built)]

    def _helpers_in(self, folders: Iterable[str]) -> list[str]:
        """A folder above holds all sorts of things, so there the file's own name must say so."""
        above = {*self._here_and_above[1:], *self._higher}
        return [
            path
            for path in self._files_in(folders)
            if os.path.dirname(path) not in above
            or _is_helpers_name(stem(path))
            or path.endswith(".a")
        ]

    def _read_makefile(self) -> tuple[str, Makefile]:
        for folder, name in itertools.product(self._here_and_above, makefile.NAMES):
            path = os.path.join(folder, name)
            if self._inputs.allows(path) and self._inputs.exists(path):
                files = _MakefileFolder(folder, self._root, self._inputs)
                hints = makefile.read(name, files, os.path.relpath(self._main, folder))
                if folder == self._folder:
                    return folder, hints
                # One above may be about other programs, even of the same name.
                paths = (join(folder, word) for word in hints.other)
                if any(self._folder in (path, os.path.dirname(path)) for path in paths):
                    return folder, hints
        return self._folder, Makefile()

    def _usual_folders(self, levels: list[str]) -> list[str]:
        return [*levels, *self._subfolders(levels, _is_helpers_name)]

    def _subfolders(self, levels: list[str], is_wanted: Callable[[str], bool]) -> list[str]:
        return [
            os.path.join(folder, name)
            for folder in levels
            for name in self._inputs.subfolders(folder)
            if is_wanted(name.lower())
        ]

    def _existing(self, folders: Iterable[str]) -> list[str]:
        root = os.path.realpath(self._root)
        return [
            folder
            for folder in dict.fromkeys(folders)
            if self._inputs.allows(folder)
            and Path(os.path.realpath(folder)).is_relative_to(root)
            and self._inputs.is_folder(folder)
        ]

    def _files_in(self, folders: Iterable[str]) -> list[str]:
        return [path for each in self._existing(folders) for path in self._inputs.linkable(each)]

    def _files_for(self, words: Iterable[str]) -> list[str]:
        """The files that words of the Makefile mean; `io.o` may be made from `io.s`."""
        found = []
        for word in [word for word in words if os.path.splitext(word)[1]][:MAX_FILES]:
            folder, name = os.path.split(join(self._make_folder, word))
            pattern = f"{stem(name)}.*" if name.endswith((".o", ".s")) else name
            files = self._files_in([folder])
            found += [it for it in files if fnmatch.fnmatchcase(os.path.basename(it), pattern)]
        return found


class _MakefileFolder:
    """The files of the project, as its Makefile sees them."""

    def __init__(self, folder: str, root: str, inputs: Dependencies) -> None:
        self._folder, self._root, self._inputs = folder, os.path.realpath(root), inputs
        self._matches: dict[str, list[str] | None] = {}

    def read(self, name: str) -> tuple[str, str]:
        path = join(self._folder, name)
        is_there = self._is_inside(path) and self._inputs.depend_on(f"kind:{path}") == "file"
        return path, self._inputs.text_if_readable(path)[:MAX_MAKEFILE] if is_there else ""

    def matching(self, pattern: str) -> list[str] | None:
        if pattern not in self._matches:
            self._matches[pattern] = self._match(pattern)
        return self._matches[pattern]

    def _match(self, pattern: str) -> list[str] | None:
        path = join(self._folder, pattern)
        if not self._is_inside(path):
            return None
        if not _WILDCARD.search(pattern):
            return [pattern] if self._inputs.depend_on(f"kind:{path}") else []
        folder, name = os.path.split(pattern)
        if _WILDCARD.search(folder) or not name.endswith((*SOURCE_SUFFIXES, ".a")):
            return None
        names = map(os.path.basename, self._inputs.linkable(os.path.dirname(path)))
        return [os.path.join(folder, each) for each in fnmatch.filter(names, name)]

    def _is_inside(self, path: str) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self._root) and self._inputs.allows(path)


def project_levels(folder: str, inputs: Dependencies) -> Iterator[str]:
    """A program's folder, and those above it that belong to the same project."""
    yield folder
    for _ in range(MAX_LEVELS_UP):
        above = os.path.dirname(folder)
        if not inputs.allows(above) or _is_shared(above) or _is_repository(folder, inputs):
            return
        yield (folder := above)


def _is_repository(folder: str, inputs: Dependencies) -> bool:
    return bool(inputs.depend_on(f"kind:{os.path.join(folder, '.git')}"))


def _is_helpers_name(name: str) -> bool:
    return re.sub(r"[-_ ]?files$", "", name.lower()) in HELPER_NAMES


def stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _is_shared(folder: str) -> bool:
    """The root, a home and a folder like /tmp hold many things that are no part of a project."""
    if folder in (os.path.dirname(folder), os.path.expanduser("~")):
        return True
    return bool(os.stat(folder).st_mode & stat.S_ISVTX)

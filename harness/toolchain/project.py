"""The folders around a program, where a course keeps its helpers and headers."""

import fnmatch
import itertools
import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from harness.toolchain import makefile
from harness.toolchain.inputs import Inputs, join
from harness.toolchain.makefile import Makefile, stem

MAX_LEVELS_UP = 3
MAX_FILES = 500  # in one step of the search
HELPER_PREFIXES = ("obj", "lib", "src", "common", "util")  # as in obj/, objects/ and libs/
HEADER_FOLDERS = ("include", "inc")


class Project:
    def __init__(self, main: str, inputs: Inputs) -> None:
        self._main, self._inputs = main, inputs
        self._folder = os.path.dirname(main)
        levels = list(self._levels())
        self._root, self._here_and_above, self._higher = levels[-1], levels[:2], levels[2:]
        self._make_folder, self._makefile = self._read_makefile()

    @property
    def entry(self) -> str | None:
        """The label that the Makefile has the kernel start at."""
        return self._makefile.entry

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
        """Files that may have what `sources` lack, in steps from the likeliest."""

        def steps() -> Iterator[list[str]]:
            yield self.named_files()
            beside = self._files_in(map(os.path.dirname, sources))
            yield [path for path in beside if stem(path) in map(stem, sources)]
            yield self._files_for(self._makefile.other)
            yield beside
            hinted = (join(self._make_folder, word) for word in self._makefile.other)
            usual = self._helper_folders(self._here_and_above)
            yield self._files_in([*include, *usual, *itertools.islice(hinted, MAX_FILES)])
            if self._is_repository(self._root):  # otherwise these may be another project's
                yield self._files_in(self._helper_folders(self._higher))

        for step in steps():
            paths = [path for path in dict.fromkeys(step) if path not in sources][:MAX_FILES]
            built = {stem(path) for path in (self._main, *paths) if not path.endswith(".o")}
            yield [path for path in paths if not (path.endswith(".o") and stem(path) in built)]

    def _levels(self) -> Iterator[str]:
        """The program's folder, and those above it that belong to the same project."""
        folder = self._folder
        yield folder
        for _ in range(MAX_LEVELS_UP):
            above = os.path.dirname(folder)
            if not self._inputs.allows(above) or _is_shared(above):
                return
            if self._is_repository(folder):
                return
            yield (folder := above)

    def _read_makefile(self) -> tuple[str, Makefile]:
        for folder, name in itertools.product(self._here_and_above, makefile.NAMES):
            path = os.path.join(folder, name)
            if self._inputs.allows(path) and self._inputs.exists(path):
                hints = makefile.read(self._inputs.text_if_readable(path), self._main)
                if folder == self._folder:
                    return folder, hints
                # One above may be about other programs, even of the same name.
                paths = (join(folder, word) for word in hints.other)
                if any(self._folder in (path, os.path.dirname(path)) for path in paths):
                    return folder, hints
        return self._folder, Makefile()

    def _is_repository(self, folder: str) -> bool:
        return bool(self._inputs.depend_on(f"kind:{os.path.join(folder, '.git')}"))

    def _helper_folders(self, levels: list[str]) -> list[str]:
        return levels + [
            os.path.join(folder, name)
            for folder in levels
            for name in self._inputs.subfolders(folder)
            if name.lower().startswith(HELPER_PREFIXES)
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


def _is_shared(folder: str) -> bool:
    """The root, a home and a folder like /tmp hold many things that are no part of a project."""
    if folder in (os.path.dirname(folder), os.path.expanduser("~")):
        return True
    return bool(os.stat(folder).st_mode & stat.S_ISVTX)

"""The search for included files, which also finds those that Windows or macOS would."""

import contextlib
import itertools
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from harness.text import encode
from harness.toolchain.dependencies import Dependencies, join
from harness.toolchain.project import sniff
from harness.toolchain.project.overlay import Overlay

MAX_HEADERS = 500  # that are followed from one source


class Inclusion(NamedTuple):
    name: str  # as it is written
    path: str


class IncludePath(NamedTuple):
    """Where an included file may be, if it is not beside the file that names it."""

    given: tuple[str, ...] = ()  # by --include
    guessed: tuple[str, ...] = ()  # these come last, even after the system's headers

    def folders(self, inputs: Dependencies) -> Iterator[str]:
        """For the assembler and m4, which also look in the folder where they are run."""
        yield from self.given
        if inputs.confinement is None and (working := inputs.depend_on("cwd:")):
            yield working
        yield from self.guessed

    def find(self, name: str, beside: Iterable[str], inputs: Dependencies) -> str | None:
        """A file of exactly that name, in any of the folders, wins over another spelling."""
        beside = list(beside)

        def places(locate: Callable[[str, str], str]) -> Iterator[str]:
            yield from (locate(folder, name) for folder in beside)
            yield from filter(inputs.allows, (locate(it, name) for it in self.folders(inputs)))

        return next(
            filter(inputs.exists, itertools.chain(places(join), places(inputs.locate))), None
        )

    def inclusions(self, source: str, inputs: Dependencies) -> list[Inclusion]:
        """All that a source seems to include, at any depth, whatever conditions surround it."""
        found: dict[Inclusion, None] = {}
        paths = [source]
        for parent in itertools.islice(paths, MAX_HEADERS):
            beside = [os.path.dirname(parent), os.path.dirname(source)]
            for name in sniff.included(inputs.text_if_readable(parent))[:MAX_HEADERS]:
                near = [it for it in beside if inputs.allows(inputs.locate(it, name))]
                if path := self.find(name, near, inputs):
                    found[Inclusion(name, path)] = None
                    if path not in paths:
                        paths.append(path)
        return list(found)

    def overlay(self, source: str, inputs: Dependencies, scratch: Path) -> Overlay:
        inclusions = self.inclusions(source, inputs) if inputs.store.unsaved else []
        return Overlay([source, *(each.path for each in inclusions)], inputs, scratch)

    @contextlib.contextmanager
    def aliases(
        self, source: str, inputs: Dependencies, scratch: Path, make: Callable[[Path, str], None]
    ) -> Iterator[list[Path]]:
        """A last folder for a tool to search, if one is needed.

        In it, `make` gives each file that is spelt otherwise the name by which it is included.
        """
        respelt = [each for each in self.inclusions(source, inputs) if _is_respelt(each, inputs)]
        if not respelt:
            yield []
            return
        with tempfile.TemporaryDirectory(dir=scratch) as top:
            # It lies so deep that no `..` in a name leads out of it.
            folder = Path(top, *["in"] * max(name.count("..") for name, _ in respelt))
            for name, path in respelt:
                with contextlib.suppress(OSError):  # then the tool reports the file as missing
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    if not os.path.lexists(folder / name):
                        make(folder / name, path)
            yield [folder]

    @contextlib.contextmanager
    def compiler_flags(
        self, source: str, inputs: Dependencies, scratch: Path, overlay: Overlay
    ) -> Iterator[list[str]]:
        def forward(alias: Path, path: str) -> None:
            """Unlike a link, this lets the real header find the files beside it."""
            alias.write_bytes(encode(f'#include "{overlay.path(path)}"\n'))

        with self.aliases(source, inputs, scratch, forward) as aliases:
            last = (f"-idirafter{it}" for it in (*overlay.folders(self.guessed), *aliases))
            yield [*(f"-I{folder}" for folder in overlay.folders(self.given)), *last]

    def watch_headers(self, sources: list[str], inputs: Dependencies) -> None:
        for path in sources:
            names = sniff.included(inputs.text_if_readable(path))
            watch(names, [os.path.dirname(path), *self.given, *self.guessed], inputs)


def watch(names: Iterable[str], folders: Iterable[str], inputs: Dependencies) -> None:
    """Depend on each place where a tool may have looked, since a new file there could win."""
    for path in filter(inputs.allows, itertools.starmap(join, itertools.product(folders, names))):
        inputs.depend_on(f"kind:{path}")


def _is_respelt(inclusion: Inclusion, inputs: Dependencies) -> bool:
    name, path = inclusion
    ending = os.path.normpath(os.sep + name)
    is_file = path in inputs.store.unsaved or os.path.isfile(path)
    return not os.path.isabs(name) and not path.endswith(ending) and is_file

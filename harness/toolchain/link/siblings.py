"""The files of a GNU-syntax program: the named ones, and the others that they need."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence

from harness.arch import detection
from harness.diagnostics import Diagnostic, Note, Place, Refusal
from harness.text import encode
from harness.toolchain.assemble.objects import Object, make_object
from harness.toolchain.definitions import Definition
from harness.toolchain.dependencies import COMPILED_SUFFIXES, Dependencies
from harness.toolchain.project import archives, sniff
from harness.toolchain.project.program import Program, ambiguity, has_entry

LINKERS_LABELS = frozenset("end _end edata _edata etext _etext __bss_start".split())


def _is_made_from(made: Object, original: Object) -> bool:
    """A build has left obj/a.o from src/b.s, to judge by the names that they export."""
    return (
        made.source.endswith(".o")
        and not original.source.endswith((".o", ".a"))
        and os.path.dirname(made.source) != os.path.dirname(original.source)
        and made.exports == original.exports
    )


class Selection:
    def __init__(self, program: Program, inputs: Dependencies, *, probe: bool) -> None:
        self._program, self._inputs, self._probe = program, inputs, probe
        self.store = inputs.store
        self._tried: dict[tuple[str, int | None], Object | Refusal] = {}
        self._contents: dict[str, bytes] = {}
        self.objects = [self._make(path) for path in (program.main, *program.link)]
        self.objects[0].warnings.extend(program.project.warnings)

    @property
    def exports(self) -> set[str]:
        return {name for each in self.objects for name in each.exports}

    @property
    def missing(self) -> set[str]:
        return {name for each in self.objects for name in each.needs} - self.exports

    @property
    def entry(self) -> str:
        exports = self.exports
        return next((label for label in self._entry_labels if label in exports), "")

    @property
    def starts_at_c_main(self) -> bool:
        """Otherwise the entry expects the stack as the kernel leaves it."""
        return self.entry == "main" and self._program.project.entry != "main"

    @property
    def _entry_labels(self) -> tuple[str, ...]:
        hinted = self._program.project.entry
        return (*self._program.target.entry_labels, *([hinted] if hinted else []))

    def complete(self, *, needs_entry: bool) -> None:
        """Add siblings until nothing more can be had from them. The C library gets the rest."""
        self._take_missing()
        if needs_entry and not self._has_entry(self.objects):
            self._take_driver()
            self._take_missing()
        if self._program.is_folder and not needs_entry:
            self._take_unused_functions()

    def take_helpers(self, undefined: Iterable[str]) -> bool:
        """Look further afield for names that the link lacked, and say if any was found."""
        # The linker demangles a C++ name, so all of those are looked for.
        names = {*undefined, *(name for name in self.missing if name.startswith("_Z"))}
        # A label here that lacks its `.global` is a mistake, which a far file must not hide.
        own = [*self._sources(), *(it for it in self._others() if not has_entry(it, self._inputs))]
        names = {name for name in names & self.missing if not self.definition(name, own)}
        if not names:
            return False
        project = self._program.project
        for step in project.helpers(self._sources(), self._program.include.given):
            paths = [path for path in step if not has_entry(path, self._inputs)]
            count = len(self.objects)
            while self._take_one(names & self.missing, paths):
                pass
            if len(self.objects) > count:
                self._take_missing()
                return True
        return False

    def candidates(self, name: str) -> list[str]:
        """The files nearby that export a name, but that nothing marks as this program's."""
        paths = self._program.project.candidates(self._sources())
        try:
            offers = self._offers(name, [it for it in paths if not has_entry(it, self._inputs)])
        except Refusal:  # the only one is broken
            return []
        return [each.source for each in offers]

    def labels_beside(self) -> set[str]:
        """The global labels of the siblings that could still join."""
        paths = (path for path in self._others() if not has_entry(path, self._inputs))
        return {
            name for it in paths for name in sniff.made_global(self._inputs.text_if_readable(it))
        }

    def _take_missing(self) -> None:
        """As in the Makefile's own link, its archives supply only what nothing else does."""
        named = self._program.project.named_files()
        loose = [path for path in named if not path.endswith(".a")]
        while any(
            self._take_one(self.missing, paths)
            for paths in (self._program.libraries, loose, self._others(), named)
        ):
            pass

    def _take_one(self, names: set[str], paths: Sequence[str]) -> bool:
        """Names with one candidate go first, since that file may supply other names too."""
        offers = {name: found for name in sorted(names) if (found := self._offers(name, paths))}
        if not offers:
            return False
        name = min(offers, key=lambda each: len(offers[each]))
        if len(offers[name]) > 1:
            raise self._ambiguity(f"`{name}` is defined in", name, offers[name])
        self.objects += offers[name]
        return True

    def _offers(self, name: str, paths: Iterable[str]) -> list[Object]:
        """The files that export a name and could join. If the only one is broken, say why."""
        usable, broken = [], []
        is_whole = self._has_entry(self.objects)
        for path in self._mentioning([name], paths):
            if is_whole and has_entry(path, self._inputs):
                continue  # another program
            for made in self._objects_in(path, [name]):
                if isinstance(made, Refusal):
                    is_wanted = any(self.definition(it, [path]) for it in sniff.spellings(name)[:2])
                    if is_wanted and self._is_for_target(path):
                        broken.append(made)
                elif name in made.exports and not (is_whole and self._has_entry([made])):
                    usable.append(made)
                    break  # in an archive, the first member wins
        if broken and not usable:
            raise broken[0]
        fitting = [each for each in usable if not each.strong_exports & self.exports]
        return self._narrow(fitting or usable)

    def _take_driver(self) -> None:
        """A file of functions runs through the one program that uses it."""
        program, exports = self._program, self.exports
        broken = []
        for paths in (program.libraries, self._others(), program.project.named_files()):
            drivers = []
            for path in self._mentioning(exports, paths):
                for made in self._objects_in(path, exports):
                    if isinstance(made, Refusal):
                        if self._seems_to_drive(path):
                            broken.append(made)
                    elif self._has_entry([made]) and made.needs & exports:
                        drivers.append(made)
            if len(drivers := self._narrow(drivers)) > 1:
                opening = "this file has no start of its own, and is used by"
                raise self._ambiguity(opening, "", drivers)
            if drivers:
                self.objects += drivers
                return
        if broken:
            raise broken[0]

    def _seems_to_drive(self, path: str) -> bool:
        text = self._inputs.text_if_readable(path)
        uses = (name for name in self.exports if any(sniff.mentions(text, name)))
        return (
            has_entry(path, self._inputs)
            and self._is_for_target(path)
            and any(not sniff.defines(path, text, name) for name in uses)
        )

    def _is_for_target(self, path: str) -> bool:
        if path.endswith(COMPILED_SUFFIXES):
            return True
        text = self._inputs.text_if_readable(path)
        is_ours = detection.family(text) in (self._program.target.family, None)
        return is_ours and not detection.foreign(path, text)

    def _narrow(self, offers: list[Object]) -> list[Object]:
        paths = self._program.project.narrow([each.source for each in offers])
        offers = [each for each in offers if each.source in paths]
        return [each for each in offers if not any(_is_made_from(each, it) for it in offers)]

    def _take_unused_functions(self) -> None:
        """Let a folder's unused functions be checked and tested, where they can do no harm."""
        for path in self._others():
            made = self._try(path)
            if isinstance(made, Object) and not self._has_entry([made]):
                known = self.exports | self.missing
                if made.needs <= known and not made.exports & known:
                    self.objects.append(made)

    def _sources(self) -> list[str]:
        """The files that are in already. An archive is not, since it may have more to give."""
        paths = (path for each in self.objects for path in each.sources)
        return [path for path in paths if not archives.is_archive(self._content(path))]

    def _others(self) -> list[str]:
        taken = {path for each in self.objects for path in each.sources}
        return [path for path in self._inputs.siblings(self._program.main) if path not in taken]

    def _mentioning(self, names: Iterable[str], paths: Iterable[str]) -> list[str]:
        words = [word for name in names for word in sniff.spellings(name)]

        def mentions(path: str) -> bool:
            content = self._content(path)
            if path.endswith(".o") or archives.is_archive(content):
                return any(encode(word) in content for word in words)
            return any(word in self._reader(path).text_if_readable(path) for word in words)

        taken = set(self._sources())
        return [path for path in dict.fromkeys(paths) if path not in taken and mentions(path)]

    def _objects_in(self, path: str, names: Iterable[str]) -> Iterator[Object | Refusal]:
        """The file as an object or, for an archive, each member that mentions a name."""
        content = self._content(path)
        if not archives.is_archive(content):
            yield self._try(path)
            return
        with contextlib.suppress(Refusal):  # a damaged one has nothing to offer
            for index, member in enumerate(archives.members(path, content)):
                if any(encode(name) in member for name in names):
                    yield self._try(path, index)

    def _reader(self, path: str) -> Dependencies:
        return self._inputs.unconfined() if path in self._program.trusted else self._inputs

    def _content(self, path: str) -> bytes:
        if path not in self._contents:
            self._inputs.depend_on(f"file:{path}")
            try:
                self._contents[path] = self._reader(path).bytes(path)
            except Refusal:
                self._contents[path] = b""
        return self._contents[path]

    def _has_entry(self, objects: list[Object]) -> bool:
        labels = set(self._entry_labels)
        return any(labels & (each.exports | each.private) for each in objects)

    def _make(self, path: str, member: int | None = None) -> Object:
        program = self._program
        return make_object(
            path,
            program.target,
            program.include,
            self._inputs,
            probe=self._probe,
            trusted=path in program.trusted,
            member=member,
            definitions=self._definitions(path),
        )

    def _definitions(self, path: str) -> Sequence[Definition]:
        program = self._program
        if path in program.trusted or path.endswith((".o", ".a")):
            return ()  # a submission has no say in how the assignment's files are built
        options = program.project.assembler_options(path, program.target.makefile_options)
        if program.definitions is not None:
            return [*program.definitions, *options]
        return [*program.project.definitions(path, program.include), *options]

    def _try(self, path: str, member: int | None = None) -> Object | Refusal:
        if (path, member) not in self._tried:
            try:
                self._tried[path, member] = self._make(path, member)
            except Refusal as refusal:
                self._tried[path, member] = refusal
        return self._tried[path, member]

    def _ambiguity(self, opening: str, name: str, offers: list[Object]) -> Refusal:
        paths = [each.source for each in offers]
        notes = tuple(
            Note("one definition is here", place)
            for path in paths
            if name and (place := self.definition(name, [path]))
        )
        return ambiguity(opening, paths, self.first_use(name), notes)

    def first_use(self, name: str) -> Place | None:
        for each in self.objects:
            for path in each.sources if name in each.needs else ():
                text = self._inputs.text_if_readable(path)
                lines = text.split("\n")
                uses = list(sniff.mentions(text, name))
                real = [n for n in uses if not lines[n - 1].lstrip().startswith((".glob", ".ext"))]
                if uses:
                    return Place(path, (real or uses)[0])
        return None

    def definition(self, name: str, paths: Iterable[str] | None = None) -> Place | None:
        """Where a label seems to be defined: in the given files, the program, or beside it."""
        if paths is None:
            paths = [*(path for each in self.objects for path in each.sources), *self._others()]
        for path in paths:
            if line := sniff.defines(path, self._inputs.text_if_readable(path), name):
                return Place(path, line)
        return None

    def hidden_definitions(self) -> list[Diagnostic]:
        """Warnings for names that libc gets to answer only because a sibling forgot `.global`."""
        return [
            Diagnostic(
                "not-global",
                f"this `{name}` is not global, so the C library's is called instead",
                self.definition(name, [path]),
                tip=f"if you mean this one, add the line `.global {name}`",
                severity="warning",
            )
            for (path, _), made in self._tried.items()
            if isinstance(made, Object) and made not in self.objects and not made.exports
            if path in self._others()
            for name in sorted(made.private & self.missing - LINKERS_LABELS)
        ]

    def is_another_program(self, path: str) -> bool:
        return path in self._others() and has_entry(path, self._inputs)

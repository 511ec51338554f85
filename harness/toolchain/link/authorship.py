"""The rules of a graded build, in which only the student's assembly supplies their functions."""

import os
import re
from collections.abc import Collection, Iterable

from harness.arch.syntax import code_only
from harness.diagnostics import Diagnostic, refuse
from harness.toolchain.assemble.objects import Object
from harness.toolchain.dependencies import ASSEMBLY_SUFFIXES, COMPILED_SUFFIXES, Dependencies
from harness.toolchain.executable import Grading, Options, is_compiled
from harness.toolchain.link.siblings import Selection
from harness.toolchain.project import sniff
from harness.toolchain.project.program import Program, has_entry, settle

# Drivers and students both declare these when they mean the C library's.
_SERVICES = frozenset(
    "printf fprintf sprintf snprintf scanf fscanf sscanf puts fputs putchar getchar fgets fflush "
    "exit abort read write open close stdin stdout stderr".split()
)
_SETTLES_EXERCISE = (
    "the instructor settles this with a model answer in solution/, or a prototype in the driver"
)


class GradedSelection(Selection):
    """A student's own C may start their program, but supplies nothing to it."""

    def __init__(
        self, program: Program, inputs: Dependencies, grading: Grading, *, probe: bool
    ) -> None:
        self._grading = grading
        self._perhaps_libcs: set[str] = set()  # withheld only because the assignment may set them
        super().__init__(program, inputs, probe=probe)

    def complete(self, *, needs_entry: bool) -> None:
        super().complete(needs_entry=needs_entry)
        self.objects = [
            each
            for each in self.objects
            if not self.is_students_c(each.source) or self.entry in each.exports
        ]

    def _offers(self, name: str, paths: Iterable[str]) -> list[Object]:
        return super()._offers(name, [path for path in paths if not self.is_students_c(path)])

    def _is_students(self, path: str) -> bool:
        return self._inputs.allows(path) and path not in self._grading.supplied

    def is_students_c(self, path: str) -> bool:
        return self._is_students(path) and is_compiled(path)

    def _is_students_assembly(self, path: str) -> bool:
        return self._is_students(path) and not is_compiled(path)

    @property
    def _assembly(self) -> list[Object]:
        return [each for each in self.objects if self._is_students_assembly(each.source)]

    @property
    def _drivers(self) -> list[Object]:
        return [each for each in self.objects if not self._is_students_assembly(each.source)]

    @property
    def callable_labels(self) -> set[str]:
        """Those that a test may call: neither the C library's, nor in the student's C."""
        objects = (each for each in self.objects if not self.is_students_c(each.source))
        return {name for each in objects for name in each.exports | each.private}

    def withheld(self, from_libc: Collection[str] = ()) -> dict[str, Diagnostic | None]:
        """The names that a driver needs and libc must not answer, each with any doubt about it.

        `from_libc` are those that a link has shown libc to have.
        """
        found: dict[str, Diagnostic | None] = {}
        exercises = self._grading.exercises
        for name in sorted(self.missing & {it for each in self._drivers for it in each.needs}):
            asks = any(self._declares(each, name) for each in self._drivers)
            promises = any(self._only_promises(each, name) for each in self._assembly)
            if name in _SERVICES:
                if (asks and promises) or name in exercises.certain:
                    found[name] = None
            elif asks or promises or name in exercises.certain:
                found[name] = None
            elif any(name in each.private for each in self._assembly):
                message = f"this `{name}` is not global, and the driver may mean it or libc's"
                found[name] = Diagnostic("ambiguous", message, self.definition(name))
            elif name in exercises.possible and name in from_libc:
                message = f"the driver may mean libc's `{name}`, or one that the submission lacks"
                found[name] = Diagnostic("ambiguous", message, tip=_SETTLES_EXERCISE)
                self._perhaps_libcs.add(name)
        return found

    def doubt(self, name: str) -> Diagnostic | None:
        """Why the lack of a name may be the course's doing."""
        if not any(name in each.needs for each in self._assembly):
            return self._misspelling(name)
        folder = os.path.dirname(self._program.main)
        versions = {_stem(each.source) for each in self._assembly}
        for path in filter(self.is_students_c, self._inputs.linkable(folder)):
            if _stem(path) not in versions and self._may_define(path, name):
                message = f"`{name}` is in {os.path.basename(path)}, which is not assembly"
                tip = "if the course supplies that file, it belongs in the assignment's provided/"
                return Diagnostic("ambiguous", message, self.first_use(name), tip=tip)
        return None

    def _misspelling(self, name: str) -> Diagnostic | None:
        """The course's C declares what it wants of a student, so another name may be its slip."""
        variable = re.compile(rf"\bextern\b[^;]*\b{re.escape(name)}\b")
        for each in self._drivers:
            if name in each.needs and each.source.endswith(".c"):
                is_extern = any(variable.search(self._text(path)) for path in each.sources)
                if not (self._is_students(each.source) or is_extern or self._declares(each, name)):
                    driver = os.path.basename(each.source)
                    message = f"{driver} calls `{name}`, which it does not declare or define"
                    return Diagnostic("ambiguous", message)
        return None

    def require_use_of_assembly(self, absent: Iterable[str]) -> None:
        """A driver that names nothing of the student's would pass by itself."""
        starter = next((each for each in self._drivers if self.entry in each.exports), None)
        if starter is None or not self._assembly:
            return
        theirs = {*absent, *(name for each in self._assembly for name in each.exports)}
        theirs -= self._perhaps_libcs
        if not any(each.needs & theirs for each in self._drivers):
            message = f"{os.path.basename(starter.source)} uses nothing that the assembly defines"
            tip = "write the function that it tests, and make it `.global`"
            raise refuse("undefined-label", message, tip=tip)

    def _declares(self, driver: Object, name: str) -> bool:
        """Whether C has a prototype of its own, where the library's would come from a header."""
        kind = r"^[ \t]*(?!return\b|else\b|do\b)\w+[ \t*]+(?:[^;{}=\n]*\),[ \t*]*|[\w \t*]*)\b"
        prototype = re.compile(rf"{kind}{re.escape(name)}\s*\([^;{{]*\)\s*;", re.MULTILINE)
        return driver.source.endswith(COMPILED_SUFFIXES) and any(
            prototype.search(code_only(self._text(path)).replace(";", ";\n"))
            for path in driver.sources
        )

    def _only_promises(self, assembly: Object, name: str) -> bool:
        """Whether it has `.global name` and no use of it, as an unfinished skeleton does."""
        texts = map(self._text, assembly.sources)
        lines = (text.split("\n")[n - 1] for text in texts for n in sniff.mentions(text, name))
        return name in assembly.needs and all(it.lstrip().startswith(".glob") for it in lines)

    def _may_define(self, path: str, name: str) -> bool:
        objects = self._objects_in(path, [name]) if self._mentioning([name], [path]) else ()
        return any(isinstance(each, Object) and name in each.exports for each in objects)

    def _text(self, path: str) -> str:
        reader = self._inputs if self._inputs.allows(path) else self._inputs.unconfined()
        return reader.text_if_readable(path)


def without_students_c(
    program: Program, options: Options, inputs: Dependencies, grading: Grading
) -> Program:
    """Neither a `main` in C nor `program.toml` makes the student's C the program."""

    def is_students_c(path: str) -> bool:
        return is_compiled(path) and inputs.allows(path) and path not in grading.supplied

    if is_students_c(program.main):
        main = _assembly_beside(program.main, inputs)
        program = settle(main, options, inputs)._replace(is_folder=True)
    return program._replace(link=tuple(it for it in program.link if not is_students_c(it)))


def _assembly_beside(main: str, inputs: Dependencies) -> str:
    paths = inputs.folder(os.path.dirname(main))
    assembly = [path for path in paths if path.endswith(ASSEMBLY_SUFFIXES)]
    if not assembly:
        raise refuse("missing-file", "the submission holds no assembly source")
    return min(assembly, key=lambda it: (not has_entry(it, inputs), _stem(it) != _stem(main)))


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0].lower()

"""A sketch of a file or folder of sources, for telling parts of one program from rival ones."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from harness.arch.syntax import code_only
from harness.grading.intake.submissions import is_assembly
from harness.toolchain.project import sniff
from harness.toolchain.project.program import defines_entry

_NAME = r"[A-Za-z_][\w.$]*"
_LABEL = re.compile(rf"(?m)^[ \t]*(?:({_NAME})[ \t]*:|(?:func\w*|entry|proc)[ \t(]+({_NAME}))")
_GLOBALS = re.compile(r"(?im)^[ \t]*\.globa?l\b(.*)")


class Sketch(NamedTuple):
    """All but `files`, `includes` and `words` are of its assembly alone."""

    files: set[str]  # names in lower case, as are `includes`
    includes: set[str]
    words: set[str]
    programs: set[str]
    labels: set[str]
    first_labels: set[str]  # of each file, which is seldom a mere `loop`
    exports: set[str]
    has_entry: bool

    @classmethod
    def of(cls, texts: Mapping[PurePosixPath, str]) -> "Sketch":
        code = {path: code_only(text) for path, text in texts.items()}
        assembly = [path for path in texts if is_assembly(path)]
        labels = [["".join(it) for it in _LABEL.findall(code[path])] for path in assembly]
        defined = {label for each in labels for label in each}
        declared = " ".join(line for path in assembly for line in _GLOBALS.findall(code[path]))
        included = (name for text in texts.values() for name in sniff.included(text))
        return cls(
            {path.name.lower() for path in texts},
            {re.split(r"[/\\]", name)[-1].lower() for name in included},
            set(re.findall(_NAME, " ".join(code.values()))),
            {path.name.lower() for path in assembly},
            defined,
            {each[0] for each in labels if each},
            defined.intersection(re.findall(_NAME, declared)),
            any(defines_entry(str(path), texts[path]) for path in assembly),
        )

    def rivals(self, other: "Sketch") -> bool:
        """Whether both answer the same task, and so cannot be parts of one program."""
        return (self.has_entry and other.has_entry) or bool(
            self.programs & other.programs
            or self.exports & other.labels
            or other.exports & self.labels
            or self.first_labels & other.first_labels
        )

    def uses(self, other: "Sketch") -> bool:
        """Whether it includes a file of the other's, or names a label that it leaves to it."""
        if (self.includes - self.files) & other.files:
            return True
        if other.has_entry or self.rivals(other):
            return False
        return not (self.words & other.labels) <= self.labels

"""The search for a file that a test asks for by name, in a hand-in with several programs."""

import ast
import difflib
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness.diagnostics import refuse
from harness.grading.assignment import PROVIDED
from harness.grading.exercises import python_nodes
from harness.grading.intake.submissions import is_assembly
from harness.grading.intake.unpacking import find_by_name, is_litter
from harness.text import decode, listing
from harness.toolchain.dependencies import ASSEMBLY_SUFFIXES
from harness.toolchain.project import sniff

_SHOWN = 3


class FileLookup:
    """`tests` is the assignment's file."""

    def __init__(self, root: Path, tests: Path) -> None:
        self._root, self._tests = root, tests
        self._asked: set[str] = set()

    def find(self, names: Sequence[str]) -> Path | None:
        """By the first name that it has. Raises Refusal if a person must choose the file."""
        self._asked.update(names)
        paths = [it for it in sorted(self._root.rglob("*")) if not self._is_litter(it)]
        present = {each.name.lower() for each in paths}
        name = next((each for each in names if each.lower() in present), names[0])
        if found := find_by_name(self._root, name):
            return found
        if name.endswith(ASSEMBLY_SUFFIXES) and (spare := self._unclaimed(paths)):
            spare.sort(key=lambda it: -difflib.SequenceMatcher(None, it, name).ratio())
            shown = listing([*spare[:_SHOWN], *(["another"] if spare[_SHOWN:] else [])], "or")
            raise refuse("ambiguous", f"the submission has no {name}, but it may be {shown}")
        return None

    def _is_litter(self, path: Path) -> bool:
        return is_litter(str(path.relative_to(self._root)))

    def _unclaimed(self, paths: Iterable[Path]) -> list[str]:
        """The names of the sources that are no other program, and no part of one."""
        sources = [each for each in paths if is_assembly(each) and each.is_file()]
        literals = (it.value for it in python_nodes(self._tests) if isinstance(it, ast.Constant))
        claimed = {
            *self._asked,
            *(each for each in literals if isinstance(each, str)),
            *(each.name for each in self._tests.with_name(PROVIDED).rglob("*")),
            *(name for each in sources for name in sniff.included(decode(each.read_bytes()))),
        }
        series = set(map(_series, claimed))
        return sorted({each.name for each in sources if _series(each.name) not in series})


def _series(name: str) -> str:
    """Alike for `part1.s`, `Part2.asm` and `part3`, since a test may build such names."""
    return re.sub(r"\d+", "0", Path(name).stem.lower())

"""The search of a kit's files for copies of what must stay with the instructor."""

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePath
from typing import NamedTuple

from harness.diagnostics import refuse
from harness.grading.assignment import PROVIDED
from harness.grading.intake.submissions import is_assembly, is_source
from harness.text import decode

_BACKUP = re.compile(r".*(?:~|\.(?:bak|orig|old|rej|save|swp|tmp|pyc))|#.*#", re.IGNORECASE)
_OPAQUE = (b"\x7fELF", b"!<arch>", b"PK\x03\x04", b"\x1f\x8b", b"\xfd7zXZ", b"7z\xbc\xaf")
_COMMENT = re.compile(r"^\s*#.*|(#\s|//|@\s).*")
_COPIED_SHARE = 0.9  # a file with this much of a solution's lines is a copy of it
_TELLING_LINES, _TELLING_CHARACTERS = 5, 20  # fewer may be in another file by chance


def is_backup(name: str) -> bool:
    """An editor's copy holds an earlier text, and a starter's earlier text is often the answer."""
    return bool(_BACKUP.fullmatch(PurePath(name).name))


class Secrets(NamedTuple):
    answer: Mapping[str, bytes]
    data: Mapping[str, bytes]  # that only hidden tests read
    tests: Collection[str]  # the names of the hidden ones

    def require_absent(
        self, files: Mapping[str, bytes], provided: Collection[str], read: Collection[str]
    ) -> None:
        """`provided` has bare names. `read` are the files that visible tests open."""
        for name, content in files.items():
            is_provided = PurePath(name).name in provided
            held = [
                f"the solution's {source}"
                for source in self._answers_in(name, content, files)
                if not (is_provided and PurePath(source).name in provided)
            ]
            held += self._tests_in(content)
            if name not in read:
                held += self._data_in(content)
            tip = f"remove it; a file that is no secret belongs in {PROVIDED}/"
            if held:
                raise refuse("bad-assignment", f"the kit's {name} would hold {held[0]}", tip=tip)
            if content.startswith(_OPAQUE) and not (is_provided or name in read):
                message = f"the kit's {name} is built or packed, so it may hold the solution"
                raise refuse("bad-assignment", message, tip=tip)

    def _tests_in(self, content: bytes) -> Iterator[str]:
        defined = set(re.findall(r"\b(?:def|class) +(\w+)", decode(content)))
        return (f"the hidden test {each}" for each in self.tests if each in defined)

    def _data_in(self, content: bytes) -> Iterator[str]:
        text = b"".join(content.split())
        for source, original in self.data.items():
            data = b"".join(original.split())
            if data and (data in text if len(data) >= _TELLING_CHARACTERS else data == text):
                yield f"{source}, which only hidden tests read"

    def _answers_in(self, name: str, content: bytes, files: Mapping[str, bytes]) -> Iterator[str]:
        """Even one that is commented out, or that is only the part which the starter lacks."""
        text = "".join(decode(content).lower().split())

        def share(lines: set[str]) -> float:
            return sum(each in text for each in lines) / len(lines) if lines else 0

        for source, original in self.answer.items():
            lines, path = _code(original), PurePath(source)
            gap = lines - _code(files.get(source, b""))
            if name == source:  # it may have nearly all, as in a lab with one line to write
                is_copy = is_assembly(path) and share(lines) == 1
            elif is_assembly(path) or (is_source(path) and gap):
                is_copy = share(gap if len(gap) >= _TELLING_LINES else lines) >= _COPIED_SHARE
            else:  # written answers; a Makefile or sample data is in the kit under its own name
                is_own = path.name == PurePath(name).name
                is_copy = not is_own and len(gap) >= _TELLING_LINES and share(gap) == 1
            if is_copy:
                yield source


def _code(content: bytes) -> set[str]:
    lines = (_COMMENT.sub("", each) for each in decode(content).lower().splitlines())
    return {"".join(each.split()) for each in lines} - {""}

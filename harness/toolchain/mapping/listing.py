"""The labels and aliases of a GNU-syntax source, from the assembler's listing.

A listing has each line that was assembled, after macros, repeats and conditions, with its offset
in its section and its bytes. So no expression is evaluated here, and no macro expanded.
"""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from harness.diagnostics import Place
from harness.source_map import (
    ELEMENTS,
    INTEGER,
    Alias,
    AliasKind,
    AliasTable,
    Declaration,
    Element,
    LabelledRun,
    WrittenStatement,
)
from harness.toolchain.mapping.lines import split_line, without_comments
from harness.toolchain.mapping.preprocessors import MARKER, marked_path
from harness.toolchain.mapping.record import END_OF_FILE, MOST_LISTED_BYTES

_ENTRY = re.compile(
    r"(?m)^ *(\d+) (?:([0-9a-f]{4,}) ([0-9A-F ]*)| *)\t(>*)(.*)"
    r"((?:\n *\d+ {5,}[0-9A-F][0-9A-F ]*$)*)"
)
_ASSIGNMENT = re.compile(
    r"(?i)\.(?:eqv|equ|equiv|set) ([\w.$]+) ?,(.+)|([\w.$]+)(?: ?==?| (\.req) )(.+)"
)
_BLOCKS = (".macro", ".rept", ".irp", ".irpc")
_BLOCK_ENDS = (".endm", ".endr")
_PADDING = re.compile(r"\.(?:(?:b|p2)?align[wl]?|even|ltorg|pool)")
_SECTIONS = (".text", ".data", ".bss", ".rdata", ".sdata", ".struct", ".offset")
_RESERVING = (".space", ".skip", ".zero", ".fill", ".incbin", ".org")


class _ListedLine(NamedTuple):
    place: Place | None  # None in our own files; in an expansion, the line that asked for it
    depth: int  # of macros and repeats
    code: str
    start: int | None  # the offset of its bytes, if it has any
    end: int | None  # None also if they were cut off


def read_listing(
    listing: str, values: Mapping[str, int], files: Sequence[str], comment: str
) -> tuple[list[Declaration], list[Alias]]:
    reader = _ListingReader(values, files)
    for line in _lines(listing, files, comment):
        reader.read(line)
    return reader.declarations(), reader.aliases()


def _lines(listing: str, files: Sequence[str], comment: str) -> Iterator[_ListedLine]:
    entries = []
    for _, group in itertools.groupby(_ENTRY.findall(listing), itemgetter(0, 3, 4)):
        first, *rest = group
        entries += [first, *rest[-1:]]  # of one line that a .rept repeats, the last is enough
    codes = without_comments("\n".join(entry[4] for entry in entries), comment)
    # For each open file: the user's file, and what to add to a line number of the staged copy.
    stack, place = [("", 0)], None
    for (number, offset, row, arrows, text, more), code in zip(entries, codes, strict=False):
        if not arrows:
            file, shift = stack[-1]
            place = Place(file, int(number) + shift) if file in files else None
            if marker := MARKER.fullmatch(text):
                if number != "1":  # every staged file opens with a marker
                    stack.pop()
                file = marked_path(marker[2]) if marker[2] else file
                stack.append((file, int(marker[1]) - int(number) - 1))
            elif text == END_OF_FILE and stack[1:]:
                stack.pop()
        digits = row + re.sub(r"\n *\d+", "", more)
        size = (len(digits) - digits.count(" ")) // 2
        start = int(offset, 16) if offset else None
        end = start + size if start is not None and size < MOST_LISTED_BYTES else None
        yield _ListedLine(place, len(arrows), code, start, end)


class _ListingReader:
    def __init__(self, values: Mapping[str, int], files: Sequence[str]) -> None:
        self._values, self._table = values, AliasTable(files)
        self._labels: list[tuple[str, Place, LabelledRun, Place | None]] = []
        self._runs: dict[str, LabelledRun] = {}  # the latest in each section
        self._section = self._previous = ".text"
        self._section_start: Place | None = None
        self._pushed: list[tuple[str, str, Place | None]] = []
        self._macros: dict[str, bool] = {}  # whether each is the user's
        self._nesting = 0  # of the bodies that are being defined, and not yet assembled
        self._hook_depth: int | None = None  # of the system call whose stub is being listed
        self._included: set[str] = set()
        self._has_ended = False

    def declarations(self) -> list[Declaration]:
        return [
            run.declaration(name, place, self._values.get(name))._replace(section_start=opened)
            for name, place, run, opened in self._labels
        ]

    def aliases(self) -> list[Alias]:
        """The symbol table has only the last value of a constant."""
        aliases = self._table.aliases()
        last = {each.name: each for each in aliases if each.kind is AliasKind.CONSTANT}
        return [
            it._replace(number=self._values.get(it.name)) if last.get(it.name) is it else it
            for it in aliases
        ]

    def read(self, line: _ListedLine) -> None:
        if self._has_ended or (self._hook_depth is not None and line.depth > self._hook_depth):
            return
        self._hook_depth, section = None, self._section
        for labels, statement in split_line(line.code):
            keyword = statement.mnemonic.lower() if statement else ""
            if self._nesting:
                self._nesting += (keyword in _BLOCKS) - (keyword in _BLOCK_ENDS)
                continue
            for name in labels:
                self._label(name, line.place)
            if statement and not self._define(keyword, statement, line):
                if not self._switch_section(keyword, statement, line.place):
                    is_elsewhere = self._section != section  # the offset is the first section's
                    self._fill(
                        keyword, statement, line._replace(end=None) if is_elsewhere else line
                    )

    @property
    def _run(self) -> LabelledRun:
        return self._runs.setdefault(self._section, LabelledRun())

    def _label(self, name: str, place: Place | None) -> None:
        if place and not name.isdecimal():
            self._runs[self._section] = self._run.for_next_label()
            self._labels.append((name, place, self._run, self._section_start))

    def _define(self, keyword: str, statement: WrittenStatement, line: _ListedLine) -> bool:
        """Take in a statement that defines a name or opens a body, and say if it was one."""
        name, place = "".join(statement.words[1:2]), line.place
        if keyword in _BLOCKS:
            self._nesting = 0 if line.depth else 1  # within an expansion, no body is listed
            if keyword == ".macro":
                self._macros[name.lower()] = place is not None
                if place:
                    self._table.define(name, AliasKind.MACRO, "", place)
        elif place is None:
            pass
        elif keyword in (".unreq", ".purgem"):
            self._table.undefine(name, place)
        elif keyword in (".comm", ".lcomm"):  # the symbol has its size
            self._labels.append((name, place, LabelledRun(is_empty=False), None))
        elif (found := _ASSIGNMENT.fullmatch(statement.text)) and keyword != ".":
            kind = AliasKind.REGISTER if found[4] else AliasKind.CONSTANT
            self._table.define(found[1] or found[3], kind, (found[2] or found[5]).strip(), place)
        else:
            return False
        return True

    def _switch_section(
        self, keyword: str, statement: WrittenStatement, place: Place | None
    ) -> bool:
        operands = statement.text.partition(" ")[2]
        if keyword == ".popsection" and self._pushed:
            self._section, self._previous, self._section_start = self._pushed.pop()
            return True
        if keyword == ".pushsection":
            self._pushed.append((self._section, self._previous, self._section_start))
        if keyword in (".section", ".pushsection"):
            section = operands.partition(",")[0].strip('" ')
        elif keyword in _SECTIONS:
            section = f"{keyword} {operands}".removesuffix(" 0").strip()
        elif keyword == ".subsection":
            section = f"{self._section.partition(' ')[0]} {operands}".removesuffix(" 0")
        elif keyword == ".previous":
            section = self._previous
        else:
            return False
        self._run.was_interrupted = True
        self._section, self._previous, self._section_start = section, self._section, place
        return True

    def _fill(self, keyword: str, statement: WrittenStatement, line: _ListedLine) -> None:
        """Add a statement's bytes to the label before it."""
        run, is_users_macro = self._run, self._macros.get(keyword)
        if is_users_macro:
            return  # its expansion is listed next
        if is_users_macro is not None:
            self._hook_depth = line.depth
        if not keyword.startswith(".") or keyword == ".inst":
            run.add_instruction()
        elif keyword == ".end" and not statement.words[1:]:
            self._has_ended = True
        elif keyword == ".include":
            if statement.text in self._included:  # a file is listed only the first time
                run.add_data(None, None, ())
            self._included.add(statement.text)
        elif _PADDING.fullmatch(keyword):
            if run.end is None and statement.text == " ".join(line.code.split()):
                run.end = line.start
        elif keyword in ELEMENTS or keyword in _RESERVING or line.start is not None:
            run.add_data(line.end, self._element(keyword, statement), statement.words[1:])

    def _element(self, keyword: str, statement: WrittenStatement) -> Element | None:
        if keyword != ".fill":
            return ELEMENTS.get(keyword)
        written = [*statement.text.split(","), "1"][1].strip()
        width = int(written) if written in ("2", "4", "8") else self._values.get(written)
        return Element(INTEGER, width if width in (2, 4, 8) else 1)

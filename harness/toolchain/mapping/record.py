"""The record that a build keeps of each source, from which the source map is made on demand.

Most runs never need the map, so a build only stores what its tools said, as a line of JSON.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.diagnostics import Place, refuse
from harness.source_map import Alias, AliasKind, Declaration, Element
from harness.toolchain.cache import SOURCE_RECORDS

# The last line of each staged file. It shows where an included file ends, and the listing puts a
# final literal pool on it, not on the user's last line.
END_OF_FILE = "# asmlab: end of file"

_WORDS_IN_ROW, _ROWS = 64, 64
MOST_LISTED_BYTES = 4 * (1 + _WORDS_IN_ROW * _ROWS)  # the listing cuts a line's bytes off here


def listing_flags(path: Path) -> list[str]:
    """Ask the assembler for macro expansions, and for no false conditions or page headings."""
    widths = [f"--listing-lhs-width2={_WORDS_IN_ROW}", f"--listing-cont-lines={_ROWS}"]
    return [f"-almcn={path}", *widths, "--listing-rhs-width=65536"]


class SourceRecord(NamedTuple):
    """One object's worth: a source, and the files that it included."""

    texts: Mapping[str, str]  # as the build read them, saved or not
    is_c: bool = False
    labels: Sequence[Declaration] = ()  # from the MARS translator
    aliases: Sequence[Alias] = ()  # from that, m4 or cpp
    listing: str = ""  # from the GNU assembler
    values: Mapping[str, int] = {}  # its constants, and each label's offset in its section

    def save(self, folder: Path) -> None:
        (folder / SOURCE_RECORDS).write_text(json.dumps(self) + "\n")


def gather(folders: Iterable[Path], into: Path) -> None:
    """Give an executable the records of its objects."""
    records = [(folder / SOURCE_RECORDS).read_bytes() for folder in folders]
    (into / SOURCE_RECORDS).write_bytes(b"".join(records))


def load(folder: Path) -> list[SourceRecord]:
    try:
        return list(map(_parse, (folder / SOURCE_RECORDS).read_bytes().splitlines()))
    except (OSError, ValueError):
        raise refuse("no-cache", f"{folder} is damaged; run `asmlab clean`") from None


def _parse(line: bytes) -> SourceRecord:
    texts, is_c, labels, aliases, listing, values = json.loads(line)
    labels = [
        Declaration(name, Place(*place), size, element and Element(*element), is_code, tuple(names))
        for name, place, size, element, is_code, names, _ in labels
    ]
    aliases = [
        Alias(name, AliasKind(kind), text, Place(*place), files, end and Place(*end), number)
        for name, kind, text, place, files, end, number in aliases
    ]
    return SourceRecord(texts, is_c, labels, aliases, listing, values)

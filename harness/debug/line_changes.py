"""The changes between two versions of a source file: where each of its lines has gone."""

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

_LABEL_OR_COMMENT = re.compile(r"^\s*[\w.$]+:|//.*|#\s.*")
_LONGEST_EXACT = 2000  # lines; beyond this the diff passes over lines that are common


class LineChanges(NamedTuple):
    """`lines` has a new number for each old one. Those in `kept` are still the same instruction."""

    lines: dict[int, int]
    kept: set[int]


def compare(before: Sequence[str], after: Sequence[str]) -> LineChanges:
    """An instruction is kept if it is untouched, has been moved, or has only new operands.

    Where several lines could be it, it is not kept.
    """
    old, new = [_code(each) for each in before], [_code(each) for each in after]
    blocks = difflib.SequenceMatcher(None, old, new, len(new) > _LONGEST_EXACT).get_opcodes()
    nearest = {
        line: min(there + line - here, max(there, there_end - 1))
        for _, here, here_end, there, there_end in blocks
        for line in range(here, here_end)
    }
    same = {line: nearest[line] for tag, *it in blocks if tag == "equal" for line in range(*it[:2])}
    taken = set(same.values())

    def pair(olds: Iterable[int], news: Iterable[int], key: Callable[[str], str]) -> None:
        groups: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for line in (it for it in olds if it not in same):
            groups[key(old[line])][0].append(line)
        for line in (it for it in news if it not in taken):
            groups[key(new[line])][1].append(line)
        for text, (gone, come) in groups.items():
            if text and len(gone) == len(come) == 1:
                same[gone[0]] = come[0]
                taken.add(come[0])

    pair(range(len(old)), range(len(new)), str)
    for _, here, here_end, there, there_end in blocks:
        pair(range(here, here_end), range(there, there_end), lambda it: it.partition(" ")[0])
    lines = {line + 1: to + 1 for line, to in (nearest | same).items()}
    return LineChanges(lines, {line + 1 for line in same})


def _code(line: str) -> str:
    return " ".join(_LABEL_OR_COMMENT.sub("", line).replace(",", " ").split())

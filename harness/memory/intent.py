"""Heuristics for out-of-bounds accesses that may be deliberate, as in walking a table's rows."""

import re
from collections.abc import Mapping
from enum import Enum, auto

from harness.memory.detector import MemoryAccess
from harness.memory.values import Allocation, LabelObject, ShadowFrame
from harness.present.variables import Variable, Variables
from harness.source_map import TEXT

_END_NAME = re.compile(r"(?:^|_)(?i:end)(?:$|_)|(?:^|_)(?i:last)$|End$")
_TERMINATOR = 2  # bytes, as in a newline and a zero after a buffer that is filled backward


class Intent(Enum):
    MISTAKEN = auto()
    DOUBTFUL = auto()
    DELIBERATE = auto()


def intent_of(
    access: MemoryAccess,
    reach: range,
    variables: Variables,
    blocks: Mapping[int, Allocation],
    word: int,
) -> Intent:
    """`access` is the first stray access, and `reach` covers its repeats too."""
    region = access.pointer.region
    if isinstance(region, LabelObject):
        if access.address < region.start:
            return _before_label(access, reach, region.variable, variables)
        is_doubtful = _may_walk_on(access, reach, region, variables)
    elif isinstance(region, Allocation) and region.is_packed:
        # An array can be grown by asking for the next block, whose own address is not needed.
        last = next((it for it in blocks.values() if it.start < access.end <= it.end), None)
        is_doubtful = last is not None and not last.is_used and last.made.time < access.event.time
    else:  # a function may walk from the arguments that it has saved to those on the stack
        is_called = isinstance(region, ShadowFrame) and region.depth > 0
        is_doubtful = is_called and not access.is_write and access.size == word
    return Intent.DOUBTFUL if is_doubtful else Intent.MISTAKEN


def _before_label(
    access: MemoryAccess, reach: range, own: Variable, variables: Variables
) -> Intent:
    """The label may stand for the end of the one before it."""
    before = variables.at(own.address - 1)
    if before is None or reach.start < before.address:
        return Intent.MISTAKEN
    if _marks_an_end(own):
        return Intent.DELIBERATE
    is_marker = reach.stop >= own.address and (own.length == 1 or own.size <= _TERMINATOR)
    is_row = _is_alike(own, before) and own.size == before.size and len(reach) > access.size
    return Intent.DOUBTFUL if is_marker or is_row else Intent.MISTAKEN


def _may_walk_on(
    access: MemoryAccess, reach: range, label: LabelObject, variables: Variables
) -> bool:
    own, last = label.variable, variables.at(reach.stop - 1)
    is_straddling = access.address < label.end
    if is_straddling and not access.by:  # text may be read a word at a time
        return not access.is_write and (own.kind == TEXT or not own.is_typed)
    if last is None or last.address < label.end:
        # One element at the end of the data may stand for all the free memory after it.
        return own.length == 1 and not any(each.address > own.address for each in variables)
    if access.is_string and own.kind == TEXT:  # a heading may be meant to run into what follows
        return True
    if access.by:  # several pieces may be printed, or read from a file, as one
        is_whole = reach.stop == last.end and (not access.is_write or last.length > 1)
        return is_whole and (not access.is_write or own.size == last.size)
    if own.length == 1 and own.is_typed:  # the first field of a record
        field = last if access.is_write else variables.at(access.address) or last
        fits = field.width == access.size or (_is_alike(own, field) and not access.is_write)
        return not field.is_typed or (fits and field.kind != TEXT)
    if (
        _marks_an_end(last)
        and last.length == 1
        and last.address == label.end
        and _is_alike(own, last)
    ):
        return True  # the last element has a label of its own
    if not _is_alike(own, last) or reach.stop - label.end <= access.size:
        return False
    return own.size == last.size or (not access.is_write and reach.stop == last.end)


def _marks_an_end(variable: Variable) -> bool:
    return bool(_END_NAME.search(variable.name))


def _is_alike(one: Variable, other: Variable) -> bool:
    is_untyped = not (one.is_typed and other.is_typed)
    return is_untyped or (one.kind, one.width) == (other.kind, other.width)

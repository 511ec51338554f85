"""A program's file descriptors. A table is never changed in place, so snapshots can share it."""

import itertools
from collections.abc import Container, Mapping
from typing import Any, NamedTuple

from harness.arch.emulation import ACCESS_MODE, READ_ONLY, READ_WRITE, WRITE_ONLY
from harness.run.journal.recorded_inputs import INPUT_DEVICES, RANDOM_DEVICES

INPUT, OUTPUT, ERRORS = 0, 1, 2
STREAMS = {**dict.fromkeys(INPUT_DEVICES, INPUT), "/dev/stdout": OUTPUT, "/dev/stderr": ERRORS}
NULL_DEVICE, ZERO_DEVICE = "/dev/null", "/dev/zero"
DEVICES = frozenset((*STREAMS, *RANDOM_DEVICES, NULL_DEVICE, ZERO_DEVICE))
MAX_DESCRIPTORS = 1024


class Descriptor(NamedTuple):
    """Duplicates have the same `opening`, the number of the call that opened them."""

    opening: int
    path: str
    flags: int
    position: int = 0
    closes_on_exec: bool = False  # the only field that duplicates do not share

    @property
    def is_readable(self) -> bool:
        return self.flags & ACCESS_MODE in (READ_ONLY, READ_WRITE)

    @property
    def is_writable(self) -> bool:
        return self.flags & ACCESS_MODE in (WRITE_ONLY, READ_WRITE)


Descriptors = Mapping[int, Descriptor]


def standard_descriptors(terminals: Container[int]) -> Descriptors:
    as_pipes = (("/dev/stdin", READ_ONLY), ("/dev/stdout", WRITE_ONLY), ("/dev/stderr", WRITE_ONLY))
    return {
        number: Descriptor(-1 - number, path, READ_WRITE if number in terminals else access)
        for number, (path, access) in enumerate(as_pipes)
    }


def lowest_free(table: Descriptors, first: int = 0) -> int:
    return next(number for number in itertools.count(first) if number not in table)


def with_shared(table: Descriptors, number: int, **fields: Any) -> Descriptors:
    """The table after a change to a descriptor and its duplicates."""
    opening = table[number].opening
    return {n: it._replace(**fields) if it.opening == opening else it for n, it in table.items()}

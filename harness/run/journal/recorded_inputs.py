"""What a journal can still give once the program has changed, and its calls no longer match."""

import os
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from harness.arch import TARGETS
from harness.run.journal.journal import Conditions, Journal, Key
from harness.run.setup import Setup

RANDOM_DEVICES = ("/dev/random", "/dev/urandom")
INPUT_DEVICES = ("/dev/stdin", "/dev/tty")
CLOCK_CALLS = ("clock_gettime", "gettimeofday", "time", "times")


class RecordedInputs(NamedTuple):
    """`input` has what each read got, so a terminal's lines stay apart; an empty one is the end.

    `clock` has the result and the data of each call, by the call's name.
    """

    input: tuple[bytes, ...] = ()
    random: bytes = b""
    clock: Mapping[str, list[tuple[int, bytes]]] = MappingProxyType({})
    keys: tuple[Key, ...] = ()

    @classmethod
    def of(cls, journal: Journal, setup: Setup | None = None) -> "RecordedInputs":
        """Keys keep their exact times only for the `setup` that the journal was made with."""
        names = {number: name for name, number in TARGETS[journal.target].linux.numbers.items()}
        paths = {0: INPUT_DEVICES[0]}
        typed, random = [], bytearray()
        clock: dict[str, list[tuple[int, bytes]]] = {}
        for number, (descriptor, *_), result, data in journal.answers:
            name = names.get(number, "") if result >= 0 else ""
            source = paths.get(descriptor) if name == "read" else None
            if name in ("open", "openat"):
                paths[result] = os.fsdecode(data)
            elif name == "getrandom" or source in RANDOM_DEVICES:
                random += data
            elif source in INPUT_DEVICES:
                typed.append(data)
            elif name in CLOCK_CALLS:
                clock.setdefault(name, []).append((result, data))
        keys = tuple(journal.keys or ())
        if keys and (setup is None or Conditions.of(setup) != journal.conditions):
            keys = tuple(key._replace(time=None) for key in keys)
        return cls(tuple(typed), bytes(random), clock, keys)

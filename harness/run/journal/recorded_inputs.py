"""The inputs of a recorded run, which a changed program can still be given."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, Protocol

from harness.arch import TARGETS
from harness.run.journal.journal import Conditions, Journal, Key
from harness.systems.calls import COUNTER, COUNTER_CALL, is_duplication
from harness.systems.machine import StoppedMachine

RANDOM_DEVICES = ("/dev/random", "/dev/urandom")
INPUT_DEVICES = ("/dev/stdin", "/dev/tty")
_BY_CLOCK = ("clock_gettime", "clock_gettime64")  # their first argument says which
CLOCK_CALLS = (*_BY_CLOCK, "gettimeofday", "time", "times")


def reading_of(name: str, arguments: Sequence[int]) -> str | None:
    """A name for the clock that a call reads, if it reads one."""
    if name in _BY_CLOCK:
        return f"{name} {arguments[0] % 2**32}"
    return name if name in (*CLOCK_CALLS, COUNTER) else None


class RecordedInputs(NamedTuple):
    """`input` has what each read got, so a terminal's lines stay apart; an empty one is the end.

    `clock` has the result and the data of each call, by `reading_of`.
    """

    input: tuple[bytes, ...] = ()
    random: bytes = b""
    clock: Mapping[str, list[tuple[int, bytes]]] = MappingProxyType({})
    keys: tuple[Key, ...] = ()
    process_id: int | None = None

    @classmethod
    def of(cls, journal: Journal, conditions: Conditions | None = None) -> "RecordedInputs":
        """Keys keep their exact times only under the conditions that the journal was made with."""
        names = {number: name for name, number in TARGETS[journal.target].linux.numbers.items()}
        names[COUNTER_CALL] = COUNTER
        paths = {0: INPUT_DEVICES[0]}
        typed, random, process_id = [], bytearray(), None
        clock: dict[str, list[tuple[int, bytes]]] = {}
        for number, arguments, result, data in journal.answers:
            name = names.get(number, "") if result >= 0 else ""
            source = paths.get(arguments[0]) if name == "read" else None
            if name in ("open", "openat", "creat"):
                paths[result] = data.decode("latin-1")
            elif is_duplication(name, arguments):
                paths[result] = paths.get(arguments[0], "")
            elif name == "getpid":
                process_id = result
            elif name == "getrandom" or source in RANDOM_DEVICES:
                random += data
            elif source in INPUT_DEVICES:
                typed.append(data)
            elif reading := reading_of(name, arguments):
                clock.setdefault(reading, []).append((result, data))
        keys = tuple(journal.keys or ())
        if keys and conditions != journal.conditions:
            keys = tuple(key._replace(time=None) for key in keys)
        return cls(tuple(typed), bytes(random), clock, keys, process_id)


class RepeatListener(Protocol):
    """Whoever tells the user how far an earlier run fits a process that repeats it."""

    def on_start(self) -> None: ...

    def on_input(self, typed: bytes) -> None:
        """Each piece comes as the program is given it."""

    def on_spent(self, what: str, machine: StoppedMachine) -> None:
        """This is the first thing to run out. From here on it comes live."""

    def on_unrepeatable(self, what: str) -> None:
        """The program will get something that is not as it was."""

    def on_unused(self, what: list[str]) -> None:
        """The program has exited, and nothing ran out."""

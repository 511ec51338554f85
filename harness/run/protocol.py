"""The settings that the probe reads as it starts, in a process or on the engine."""

import struct
from collections.abc import Collection

from harness.arch.target import Target
from harness.host.process import MIB

# These mirror asm/runtime/protocol.inc.
PAUSE, SEEDED, SCRIPTED, RECORDING = 1, 2, 4, 8  # the probe's flags
NUMBER_MASK = 0x3FFF  # takes a route's marks off the number of a system call
JOURNAL_SIZE = 16 * MIB
ROUTES = 512
_WATCHED, _FROM_SEED, _RECORDED, _SUPPLIED = 0x8000, 0x4000, 0x2000, 0x1000


class ProbeLost(Exception):  # noqa: N818
    """The program has gone, or has damaged the probe."""


def encode_settings(
    target: Target,
    seed: int | None,
    flags: int = 0,
    watched: Collection[int] = (),
    supplied: Collection[int] | None = None,
) -> bytes:
    """The host's first message, whole. With `supplied`, even if empty, the run is recorded."""
    routes = encode_routes(target, watched, seeded=seed is not None, supplied=supplied)
    return routes + encode_seed(target, seed, flags if supplied is None else flags | RECORDING)


def encode_routes(
    target: Target,
    watched: Collection[int],
    *,
    seeded: bool,
    supplied: Collection[int] | None = None,
) -> bytes:
    """`watched` are the numbers of the system calls that should stop the program.

    `supplied` ones stop it in the C library too, but only for as long as it is being recorded.
    """
    first, numbers = target.linux.first_number, target.linux.numbers
    routes = [n | _WATCHED if n + first in watched else n for n in range(ROUTES)]
    if seeded:
        routes[numbers["getrandom"] - first] = numbers["getrandom"] - first | _FROM_SEED
    if supplied is not None:
        routes = [route | _RECORDED for route in routes]
        for name in ("exit", "exit_group"):
            routes[numbers[name] - first] &= ~_RECORDED
        for number in supplied:
            routes[number - first] |= _SUPPLIED | _RECORDED
    return struct.pack(f"{'<' if target.byte_order == 'little' else '>'}{ROUTES}H", *routes)


def encode_seed(target: Target, seed: int | None, flags: int) -> bytes:
    """What follows the routes in the probe's settings."""
    words = (0, 0, flags, 0) if seed is None else (seed, seed >> 32, flags | SEEDED, 0)
    return b"".join((word & 0xFFFFFFFF).to_bytes(4, target.byte_order) for word in words)

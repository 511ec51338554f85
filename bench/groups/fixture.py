"""`simulate` and the pytest fixture, against a start of QEMU for each game or call."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from bench.peers import plain_command
from bench.timing import (
    PROGRAMS,
    Ratio,
    invoke,
    median_times,
    memory_ratio,
    milliseconds,
    run,
    seconds,
    speedup,
    time_and_memory,
)
from harness.host.process import cores
from harness.resources import ASM
from harness.testing.lab import Lab
from harness.testing.owner import ResourceScope

_STARTS = 400
_FEW_GAMES, _MANY_GAMES, _LIBC_GAMES = 4_000, 40_000, 10_000
_CALLS = 200


def measure(scratch: Path) -> Iterator[Ratio]:
    command = plain_command(ASM / "game25")
    with ThreadPoolExecutor(cores()) as pool:
        base_rate = _STARTS / seconds(lambda: list(pool.map(run, [command] * _STARTS)))
    invoke("run", "game25")  # fills the build cache
    _, few_memory = time_and_memory("simulate", "game25", "--games", str(_FEW_GAMES))
    took, many_memory = time_and_memory("simulate", "game25", "--games", str(_MANY_GAMES))
    rate = _MANY_GAMES / took
    detail = f"{rate:,.0f} / {base_rate:,.0f} games a second, both on all cores"
    yield speedup("simulate / a start for each game", rate / base_rate, detail, at_least=10)
    yield memory_ratio("memory for ten times the games", many_memory, few_memory, at_most=1.1)

    dice = PROGRAMS / "dice.s"
    with_libc = plain_command(dice)
    with ThreadPoolExecutor(cores()) as pool:
        base_rate = _STARTS / seconds(lambda: list(pool.map(run, [with_libc] * _STARTS)))
    invoke("run", str(dice))
    rate = _LIBC_GAMES / time_and_memory("simulate", str(dice), "--games", str(_LIBC_GAMES))[0]
    detail = f"{rate:,.0f} / {base_rate:,.0f} games a second, both on all cores"
    yield speedup("the same with libc", rate / base_rate, detail, at_least=10)

    owner = ResourceScope(scratch, seed=1, varies_seed=False)
    machine = Lab([owner]).load("game25")
    one_start, calls = median_times(
        partial(run, command),
        lambda: [machine.call("card_value", 7) for _ in range(_CALLS)],
        rounds=21,
    )
    owner.close()
    one_call = calls / _CALLS
    detail = f"{milliseconds(one_start):.1f} ms / {milliseconds(one_call):.3f} ms"
    yield speedup("calls in the time of one start", one_start / one_call, detail, at_least=50)

"""One function for each group of targets. Each gets a scratch folder."""

import random
import shutil
import statistics
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from bench import page
from bench.browser import chromium
from bench.timing import (
    PROGRAMS,
    Ratio,
    empty_task,
    invoke,
    median_times,
    memory_ratio,
    milliseconds,
    run,
    seconds,
    speedup,
    time_and_memory,
    time_ratio,
)
from harness.analysis.program import Analysis
from harness.check.findings import check as find_mistakes
from harness.host.parallel import cores
from harness.replay.history.history import SEGMENT
from harness.replay.timeline import Timeline
from harness.resources import ASM
from harness.run.native.launch import command_line
from harness.run.setup import Setup
from harness.testing.lab import Lab
from harness.testing.owner import ResourceScope
from harness.toolchain import builder, tools
from harness.toolchain.elf.image import Image

_TWENTYONE = ASM / "twentyone" / "twentyone.asm"
_LIBC_GAME25 = ASM.parent / "tests/programs/submissions/game25/e-correct/game25.s"
_OUR_SECONDS = 3.0  # how long a workload runs under asmlab
_TRIAL_REPEATS = 500  # timed first, to find how many repeats fill those seconds
_SPIM_REPEATS = 3
_PRINTED_LINES = 1_000_000
_STARTS = 400
_FEW_GAMES, _MANY_GAMES, _LIBC_GAMES = 4_000, 40_000, 10_000
_CALLS = 200
_STEPS_A_ROUND, _SPIM_STEPS, _LONG_RUN = 1_000, 2_000_000, 100_000_000
_STEPS_BACK, _REPLAY_MIB = 30, 400
_STEPS, _CHECKED_RUN = PROGRAMS / "steps.asm", 5_000_000
_TWENTYONE_MOVES = "1\n0\n" * 20
_JUMPS = 30
_PAST_THE_BOUNDARY = 10  # instructions


def start(scratch: Path) -> Iterator[Ratio]:
    copy = Path(shutil.copytree(ASM / "game25", scratch / "edited"))

    def edit_and_run() -> None:
        with (copy / "game25.s").open("a") as source:
            source.write("// edited\n")
        invoke("run", copy)

    cached = partial(invoke, "run", "game25")
    median_times(cached, edit_and_run, rounds=1)  # fills the build cache
    empty, warm, edited = median_times(empty_task(scratch), cached, edit_and_run, rounds=21)
    yield time_ratio("cached run / empty task", warm, empty, at_most=1.35)
    yield time_ratio("run after an edit / empty task", edited, empty, at_most=2)


def mars(_: Path) -> Iterator[Ratio]:
    for name in ("recursion", "array"):
        yield from _computing(name)
    yield _printing()


def _spim(source: Path, stdin: str = "") -> bytes:
    return run([tools.SPIM.require(), "-file", source], stdin)


def _computing(name: str) -> Iterator[Ratio]:
    """SPIM runs the same source, so repeats a second compare as instructions a second do."""
    source = PROGRAMS / f"{name}.asm"

    def spim(repeats: int) -> bytes:
        return _spim(source, f"{repeats}\n")

    def translated(repeats: int) -> bytes:
        return invoke("run", source, stdin=f"{repeats}\n")

    def written_for_gnu(repeats: int) -> bytes:
        return invoke("run", PROGRAMS / f"{name}.s", "--dialect=gnu", stdin=f"{repeats}\n")

    # These first runs also fill the build cache. SPIM prints a banner before the answer.
    assert translated(1).strip() == spim(1).split()[-1]
    written_for_gnu(1)

    spim_start = seconds(partial(spim, 0))
    spim_rate = _SPIM_REPEATS / (seconds(partial(spim, _SPIM_REPEATS)) - spim_start)
    trial_rate = _TRIAL_REPEATS / seconds(partial(translated, _TRIAL_REPEATS))
    repeats = round(trial_rate * _OUR_SECONDS)
    ours, gnu = median_times(
        partial(translated, repeats), partial(written_for_gnu, repeats), rounds=3
    )
    our_rate = repeats / ours
    detail = f"{our_rate:,.1f} / {spim_rate:,.2f} repeats a second"
    yield speedup(f"{name}: our speed / SPIM's", our_rate / spim_rate, detail, at_least=200)
    yield time_ratio(f"{name}: translated / written for GNU as", ours, gnu, at_most=1.2)


def _printing() -> Ratio:
    source = PROGRAMS / "printing.asm"
    assert invoke("run", source).count(b"\n") == _PRINTED_LINES
    (ours,) = median_times(partial(invoke, "run", source), rounds=5)
    theirs = seconds(partial(_spim, source))
    detail = f"{theirs:.1f} s / {ours:.2f} s"
    return speedup("printing: our speed / SPIM's", theirs / ours, detail, at_least=20)


def check(scratch: Path) -> Iterator[Ratio]:
    job = partial(invoke, "check", "twentyone")
    job()  # fills the build cache
    empty, ours = median_times(empty_task(scratch), job, rounds=11)
    yield time_ratio("check twentyone / empty task", ours, empty, at_most=3)

    def analysis_of(functions: int) -> Callable[[], object]:
        template = (PROGRAMS / "function.s").read_text()
        path = scratch / f"chain{functions}.s"
        parts = (
            template.replace("THIS", f"f{n}").replace("NEXT", f"f{n + 1}") for n in range(functions)
        )
        path.write_text(f"{''.join(parts)}f{functions}: ret\n")
        executable = builder.build(path, needs_entry=False)
        return lambda: find_mistakes(Analysis(Image(executable)))

    small, large = median_times(analysis_of(100), analysis_of(1000), rounds=5)
    yield time_ratio("analysis of ten times the code", large, small, at_most=12)


def fixture(scratch: Path) -> Iterator[Ratio]:
    """The baseline starts the plain executable as we would: under QEMU, except on arm64."""
    command = command_line(Setup(builder.build(ASM / "game25", probe=False)))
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
    with_libc = command_line(Setup(builder.build(dice, probe=False)))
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


def grade(scratch: Path) -> Iterator[Ratio]:
    for title, assignment, submission, target in (
        ("grade one", "twentyone", _TWENTYONE, 10),
        ("a game25 with libc", "game25", _LIBC_GAME25, 15),
        ("a twentyone that hangs", "twentyone", PROGRAMS / "hang.asm", 30),
        ("a game25 that hangs", "game25", PROGRAMS / "hang.s", 30),
    ):
        job = partial(invoke, "grade", assignment, submission)
        empty, ours = median_times(empty_task(scratch), job, rounds=5)
        yield time_ratio(f"{title} / empty task", ours, empty, at_most=target)

    def grade_class(size: int) -> tuple[float, float]:
        folder = scratch / f"class{size}"
        folder.mkdir()
        for number in range(size):  # all different, so that no grade comes from the cache
            (folder / f"s{number}.asm").write_text(f"# {size} {number}\n{_TWENTYONE.read_text()}")
        return time_and_memory("grade", "twentyone", folder, "--output", scratch / f"reports{size}")

    small_time, small_memory = grade_class(10)
    large_time, large_memory = grade_class(100)
    yield time_ratio("grade 100 / grade 10", large_time, small_time, at_most=11)
    yield memory_ratio("memory for ten times the class", large_memory, small_memory, at_most=1.1)


def replay(scratch: Path) -> Iterator[Ratio]:
    source, given = _STEPS, partial(_input_for, scratch=scratch)
    spim_rate = _spim_steps_a_second()
    invoke("run", source, stdin="1\n")  # fills the build cache
    last = ("trace", source, "--last", "10", "--stdin")
    for title, words, target in (
        ("trace --last 10", last, 30),
        ("profile", ("profile", source, "--stdin"), 2),
    ):
        rate = _LONG_RUN / seconds(partial(invoke, *words, given(_LONG_RUN)))
        yield _against_spim(title, rate, spim_rate, at_least=target)

    game = ("run", PROGRAMS / "game.asm", "--stdin")
    invoke(*game, given(_STEPS_A_ROUND))
    rate = _LONG_RUN / seconds(partial(invoke, *game, given(_LONG_RUN)))
    yield _against_spim("a program that draws and polls", rate, spim_rate, at_least=20)

    timeline = Timeline(Setup(builder.build(source)))
    timeline.console.feed(given(_LONG_RUN).read_bytes())
    timeline.run()
    slowest = 0.0
    for moment in random.Random(0).sample(range(timeline.position.reached), _STEPS_BACK):
        # The worst step is one into a segment that has not been scanned.
        boundary = moment - moment % SEGMENT
        timeline.go(boundary + _PAST_THE_BOUNDARY)
        while timeline.now >= boundary > 0:
            took = seconds(
                lambda: (timeline.step(backward=True), timeline.registers(), timeline.calls())
            )
            slowest = max(slowest, took)
    (empty,) = median_times(empty_task(scratch), rounds=5)
    yield time_ratio("the slowest step back / empty task", slowest, empty, at_most=0.5)

    _, peak = time_and_memory(*last, given(10 * _LONG_RUN))
    yield memory_ratio("memory for a billion steps / 400 MiB", peak, _REPLAY_MIB, at_most=1)


def memory(scratch: Path) -> Iterator[Ratio]:
    game = partial(invoke, "run", "twentyone", "--check", "--seed", "1", stdin=_TWENTYONE_MOVES)
    game()  # fills the build cache
    empty, ours = median_times(empty_task(scratch), game, rounds=7)
    yield time_ratio("a checked game of Twenty-one / empty task", ours, empty, at_most=5)

    spim_rate = _spim_steps_a_second()
    invoke("run", _STEPS, stdin="1\n")
    words = ("run", _STEPS, "--check", "--stdin")
    _, short_memory = time_and_memory(*words, _input_for(_CHECKED_RUN // 10, scratch))
    took, long_memory = time_and_memory(*words, _input_for(_CHECKED_RUN, scratch))
    yield _against_spim("run --check", _CHECKED_RUN / took, spim_rate, at_least=0.15)
    yield memory_ratio("memory for ten times the steps", long_memory, short_memory, at_most=1.1)


def view(scratch: Path) -> Iterator[Ratio]:
    with chromium() as browser:
        tab = browser.new_page()
        page.time_to_first_line(tab, "twentyone")  # fills the build cache
        rounds = [
            (seconds(empty_task(scratch)), page.time_to_first_line(tab, "twentyone"))
            for _ in range(7)
        ]
        empty, ours = map(statistics.median, zip(*rounds, strict=True))
        yield time_ratio("view's first line / empty task", ours, empty, at_most=8)

        with page.viewing(tab, _STEPS, "--stdin", _input_for(_LONG_RUN, scratch)):
            page.run_to_end(tab)
            chance = random.Random(0)
            jumps, forward, backward = [], [], []
            for _ in range(_JUMPS):
                jumps.append(page.jump(tab, chance.random()))
                forward.append(page.click(tab, "step"))
                backward.append(page.click(tab, "step-back"))
        with page.viewing(tab, _STEPS.with_name("animation.asm")):
            rate = page.frames_a_second(tab)
    yield Ratio(
        "frames of a 256 by 256 display / 30 a second", rate / 30, 1, False, f"{rate:.0f} a second"
    )
    for name, times in (("step", forward + backward), ("jump", jumps)):
        yield time_ratio(f"the slowest {name} drawn / empty task", max(times), empty, at_most=0.5)


def _input_for(steps: int, scratch: Path) -> Path:
    path = scratch / f"{steps}.txt"
    path.write_text(f"{steps // _STEPS_A_ROUND}\n")
    return path


def _spim_steps_a_second() -> float:
    def spim(steps: int) -> float:
        return seconds(partial(_spim, _STEPS, f"{steps // _STEPS_A_ROUND}\n"))

    return _SPIM_STEPS / (spim(_SPIM_STEPS) - spim(_STEPS_A_ROUND))


def _against_spim(title: str, rate: float, spim_rate: float, *, at_least: float) -> Ratio:
    detail = f"{rate / 1e6:.2f} / {spim_rate / 1e6:.2f} million steps a second"
    return speedup(f"{title}: our speed / SPIM's", rate / spim_rate, detail, at_least=at_least)


GROUPS = {
    each.__name__: each for each in (start, mars, check, fixture, grade, replay, memory, view)
}

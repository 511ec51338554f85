"""`profile`: the source with counts beside it, as text, JSON or lcov."""

import json
from argparse import Namespace
from collections.abc import Iterator

from harness import replay
from harness.diagnostics import shorten
from harness.observe import profile as profiler
from harness.observe.profile import Profile
from harness.sources import DISK
from harness.text import count, legible, one_line, printable


def profile(arguments: Namespace) -> int:
    replay.require()
    from harness.cli.playback import playing

    with playing(arguments, echoes=True) as playback:
        timeline = playback.timeline
        while True:
            counts = timeline.counts.by_address()
            timeline.go(timeline.position.reached + 1)
            if not playback.supply_input():
                break
        playback.settle()
        if not timeline.problem:
            print("\n".join(_FORMATS[arguments.format](profiler.profile(timeline, counts))))
        return playback.report()


def _text(found: Profile) -> Iterator[str]:
    width = max(len(f"{found.instructions:,}"), len("never"))
    for file in found.files:
        counts = found.lines_of(file)
        yield one_line(shorten(file))
        lines = DISK.lines(file)
        for number, line in enumerate(lines[:-1] if lines[-1:] == [""] else lines, 1):
            times = counts.get(number)
            shown = "" if times is None else f"{times:,}" if times else "never"
            yield f"{shown:>{width}} {number:5} | {printable(line.expandtabs())}".rstrip()
        yield ""
    yield f"{'steps':>{width}}  share  {'calls':>{width}}  function"
    for each in found.functions:
        share = each.instructions / max(found.instructions, 1)
        numbers = f"{each.instructions:{width},} {share:6.1%}  {each.calls:{width},}"
        yield one_line(f"{numbers}  {each.name} ({each.place})")
    ran = sum(1 for times in found.lines.values() if times)
    yield ""
    yield f"{count(found.instructions, 'step')}; {ran} of {count(len(found.lines), 'line')} ran."
    for first, last in found.never_run():
        yield one_line(f"never ran: {first}" + (f"-{last}" if last > first.line else ""))


def _json(found: Profile) -> Iterator[str]:
    lines = [
        {"file": legible(shorten(place.file)), "line": place.line, "count": times}
        for place, times in found.lines.items()
    ]
    functions = [
        {"name": each.name, "calls": each.calls, "instructions": each.instructions}
        for each in found.functions
    ]
    whole = {"instructions": found.instructions, "lines": lines, "functions": functions}
    yield json.dumps(whole, indent=2)


def _lcov(found: Profile) -> Iterator[str]:
    yield "TN:"
    for file in found.files:
        counts = found.lines_of(file)
        functions = [
            (each, each.place.line)
            for each in found.functions
            if each.place and each.place.file == file
        ]
        yield f"SF:{file}"
        yield from (f"FN:{line},{each.name}" for each, line in functions)
        yield from (f"FNDA:{each.calls},{each.name}" for each, _ in functions)
        yield from (f"FNF:{len(functions)}", f"FNH:{sum(1 for it, _ in functions if it.calls)}")
        yield from (f"DA:{line},{times}" for line, times in counts.items())
        yield from (f"LF:{len(counts)}", f"LH:{sum(1 for times in counts.values() if times)}")
        yield "end_of_record"


_FORMATS = {"text": _text, "json": _json, "lcov": _lcov}

"""A run's profile: how often each line and function ran."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from harness.analysis.dataflow.function import Function
from harness.analysis.program import analyse
from harness.arch.instruction import Flow
from harness.diagnostics import Place
from harness.replay.timeline import Timeline, Triggers


class Cost(NamedTuple):
    """`instructions` are the function's own steps, and not those of what it calls."""

    name: str
    place: Place | None
    calls: int
    instructions: int


class Profile(NamedTuple):
    """`lines` has every line with code, in order. A macro's steps count where it is used."""

    instructions: int
    lines: dict[Place, int]
    functions: list[Cost]  # the costliest first

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(place.file for place in self.lines))

    def lines_of(self, file: str) -> dict[int, int]:
        return {place.line: times for place, times in self.lines.items() if place.file == file}

    def never_run(self) -> Iterator[tuple[Place, int]]:
        """The first place and the last line of each stretch of code that did not run."""
        for file in self.files:
            stretch: list[int] = []
            for line, times in (*self.lines_of(file).items(), (0, 1)):
                if not times:
                    stretch.append(line)
                elif stretch:
                    yield Place(file, stretch[0]), stretch[-1]
                    stretch = []


def profile(timeline: Timeline, steps: Mapping[int, int]) -> Profile:
    """`steps` are the timeline's counts."""
    image, analysis = timeline.image, analyse(timeline.image)
    owners: dict[int, int] = {}  # code that functions share goes to the nearest entry above it
    for entry, function in sorted(analysis.functions.items()):
        owners.update({at: entry for at in function.body if at >= entry or at not in owners})
    lines, costs, called = Counter[Place](), Counter[int](), Counter[object]()
    looping = {entry for entry, each in analysis.functions.items() if _loops(timeline, each)}
    owner = min(analysis.functions, default=0)
    for start, end in sorted(timeline.steps.items()):
        times, owner = steps.get(start, 0), owners.get(start, owner)
        lines[image.origin(start)[0]] += times
        costs[owner] += times
        for instruction in analysis.code.within(start, end).values():
            if instruction.flow is Flow.CALL and instruction.target in looping:
                skipped = _times_skipped(timeline, start, times) if instruction.predicate else 0
                called[instruction.target] += times - skipped

    def calls(function: Function) -> int:
        """Its first step counts every way in, unless a loop goes back to it."""
        entered = steps.get(function.entry, 0)
        return (called[function.entry] or min(entered, 1)) if function.entry in looping else entered

    functions = [
        Cost(image.name(entry), image.place(entry), calls(function), costs[entry])
        for entry, function in sorted(analysis.functions.items())
    ]
    functions.sort(key=lambda each: -each.instructions)
    return Profile(costs.total(), dict(sorted(lines.items())), functions)


def _loops(timeline: Timeline, function: Function) -> bool:
    """Whether it jumps back to its own first instruction."""
    body = (timeline.code.instructions[at] for at in function.body)
    return any(each.target == function.entry and each.flow is not Flow.CALL for each in body)


def _times_skipped(timeline: Timeline, address: int, times: int) -> int:
    """Of the first `times` that a step is run."""
    timeline.go(timeline.position.start)
    return sum(timeline.is_skipped for _ in islice(timeline.visit(Triggers({address})), times))

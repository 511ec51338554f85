"""The breakpoints and watchpoints of one build, and the lines that can have one."""

import functools

from harness.diagnostics import Place, refuse
from harness.replay.timeline import Timeline, Triggers, Watch


class Breakpoints:
    """`places` are set by line, and must have code. `instructions` are set by address."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self.places: set[Place] = set()
        self.instructions: set[int] = set()
        self.watches: set[Watch] = set()

    @property
    def addresses(self) -> set[int]:
        return self.instructions.union(*(self.entries[each] for each in self.places))

    @property
    def triggers(self) -> Triggers:
        return Triggers(self.addresses, self.watches)

    @functools.cached_property
    def entries(self) -> dict[Place, list[int]]:
        """The addresses at which each line with code can be entered.

        A macro's line is entered at the first of its steps; a line of its body, at each use.
        """
        found: dict[Place, list[int]] = {}
        previous: tuple[Place, ...] = ()
        for address in sorted(self._timeline.steps):
            origin = self._timeline.image.origin(address)
            for depth, place in enumerate(origin, 1):
                if origin[:depth] != previous[:depth]:
                    found.setdefault(place, []).append(address)
            previous = origin
        return found

    def with_code(self, place: Place) -> Place | None:
        """That line, or the next that has code."""
        later = (it for it in self.entries if it.file == place.file and it >= place)
        return min(later, default=None)

    def toggle(self, place: Place) -> None:
        """On that line, or the next that has code."""
        if (line := self.with_code(place)) is None:
            raise refuse("usage", "There is no code on that line or after it.")
        self.places ^= {line}

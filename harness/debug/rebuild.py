"""The handover from the session of one build to that of the next."""

import itertools
from collections.abc import Callable

from harness.debug.deadline import within
from harness.debug.goal import Move
from harness.debug.session import DebugSession
from harness.diagnostics import Place
from harness.replay.timeline import Timeline, Triggers

_FINDING_PLACE = 2  # seconds


def take_over(
    old: DebugSession, timeline: Timeline, moved: Callable[[Place], Place]
) -> DebugSession:
    """A session with the same breakpoints, at the same visit of the same line.

    `moved` says where a line of the old source now is. If that visit is not found, or the old run
    was not paused, the new one is set running from its start.
    """
    new = DebugSession(timeline, is_paced=old.is_paced)

    def here(place: Place) -> Place | None:
        return new.breakpoints.with_code(moved(place))

    new.breakpoints.places.update(filter(None, map(here, old.breakpoints.places)))
    before, position = old.timeline, old.timeline.position
    if before.console.expects_keys or (before.now == position.start and not position.is_waiting):
        return new
    place, counts = before.image.place(before.pc), old.scan.counts()
    is_paused = not (old.is_running or position.has_ended or position.is_waiting)
    if is_paused and place and counts is not None and (line := here(place)):
        entries = old.breakpoints.entries[place]
        is_entered = before.pc not in entries  # it is in the middle of a macro
        visits = counts[entries[0]]
        if _to_visit(
            timeline, new.breakpoints.entries[line][0], visits - 1 if is_entered else visits
        ):
            return new
    new.restart()
    new.begin(Move.CONTINUE)
    return new


def _to_visit(timeline: Timeline, address: int, earlier_visits: int) -> bool:
    with within(timeline, _FINDING_PLACE):
        visits = timeline.visit(Triggers([address]))
        timely = itertools.takewhile(lambda _: not timeline.interrupted(), visits)
        return next(itertools.islice(timely, max(earlier_visits, 0), None), None) is not None

"""The handover from the session of one build to that of the next."""

import itertools
from collections.abc import Callable

from harness.debug.deadline import within
from harness.debug.goal import Move
from harness.debug.session import DebugSession
from harness.diagnostics import Place
from harness.replay.timeline import Timeline, Triggers
from harness.run.journal.recorded_inputs import RecordedInputs

_FINDING_PLACE = 2  # seconds


def inputs_to_repeat(old: DebugSession) -> RecordedInputs:
    """All but the keys. They were timed for the old code, so a game starts afresh."""
    return old.timeline.record.inputs()._replace(keys=())


def take_over(
    old: DebugSession,
    timeline: Timeline,
    moved: Callable[[Place], Place],
    is_kept: Callable[[Place], bool] = lambda _: True,
) -> DebugSession:
    """A session with the same breakpoints, at the same visit of the same line.

    `moved` says where a line of the old source now is, and `is_kept` whether its instruction is
    still there. If that visit is not found, or the old run was not paused, the new one is set
    running from its start.
    """
    new = DebugSession(timeline, is_paced=old.is_paced)
    new.answers.set_aside = old.answers.set_aside
    new.notices.append(
        "Rebuilt. The game starts afresh."
        if old.timeline.console.expects_keys
        else "Rebuilt, with the same input."
    )
    if old.timeline.edits.first is not None:
        new.notices.append("Your edits of values are dropped.")
    for each in sorted(old.breakpoints.places):
        if is_kept(each) and moved(each) in new.breakpoints.entries:
            new.breakpoints.places.add(moved(each))
        else:
            new.notices.append(f"The breakpoint at {each} is dropped: its instruction has gone.")

    before, position = old.timeline, old.timeline.position
    if before.console.expects_keys or (before.now == position.start and not position.is_waiting):
        return new
    place, counts = before.image.place(before.pc), old.scan.counts()
    is_paused = not (old.is_running or position.has_ended or position.is_waiting)
    if (
        is_paused
        and place
        and counts is not None
        and (line := new.breakpoints.with_code(moved(place)))
    ):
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

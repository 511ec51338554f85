"""The scan of a run while the user is idle, for its length, counts, calls and problems."""

import time
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from harness.debug.deadline import within
from harness.diagnostics import Diagnostic, Place
from harness.explain import explain
from harness.observe.calls.tree import CallTree
from harness.replay.timeline import Timeline, Triggers

if TYPE_CHECKING:
    from harness.memory.check import MemoryCheck

MAX_AHEAD = 1_000_000_000  # instructions that are run unasked
MAX_CHECKED = 50_000_000  # instructions that the memory check follows
MAX_FOLLOWED = 200_000_000  # instructions in which calls are followed
_SLICE = 0.015  # seconds
_NEAR = 100_000  # instructions
_REPORT_EVERY = 0.25  # seconds
_FINDING_CAUSE = 0.5  # seconds, for the moment of a finding that caused a crash


class Problem(NamedTuple):
    """A diagnostic, with the moment that it speaks of if that is known."""

    diagnostic: Diagnostic
    moment: int | None = None


class BackgroundScan:
    """A pointer's origin cannot be followed across an edit, so the memory check ends there."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, first_edit = timeline, timeline.edits.first
        self._limit = MAX_CHECKED if first_edit is None else min(first_edit, MAX_CHECKED)
        self._check: MemoryCheck | None = None
        self._misuses: list[Problem] = []
        self._ending: list[Problem] | None = None
        self._counted: tuple[int, Counter[int]] | None = None
        self._numbers: dict[int, int | None] = {}  # by moment; finding one may take a scan
        self.calls: CallTree | None = None
        self._is_checked = self._is_at_edge = self._has_all_calls = False
        self.is_unreported, self._reported = False, 0.0

    @property
    def problems(self) -> list[Problem]:
        known = {(it.diagnostic.code, it.diagnostic.place) for it in self._misuses}
        ending = self._ending or []
        causes = [
            it for it in ending[:-1] if (it.diagnostic.code, it.diagnostic.place) not in known
        ]
        return [*self._misuses, *causes, *ending[-1:]]

    @property
    def is_counted(self) -> bool:
        """Whether every step of the known run has a number."""
        return self.step_number(self._timeline.position.last) is not None

    def step_number(self, moment: int) -> int | None:
        if self._numbers.get(moment) is None:
            self._numbers[moment] = self._timeline.counts.number(moment)
        return self._numbers[moment]

    def reopen(self) -> None:
        """The run has been given more input."""
        self._is_checked = self._is_at_edge = self._has_all_calls = False

    def follow_calls(self, seconds: float) -> CallTree:
        """Take the tree of calls further, for about that long."""
        if self.calls is None:
            self.calls = CallTree(self._timeline)
        tree, deadline = self.calls, time.monotonic() + seconds
        self._has_all_calls = tree.follow(lambda: time.monotonic() > deadline)
        self.is_unreported = True
        return tree

    def counts(self) -> Counter[int] | None:
        """For the current moment. Each call counts a little further, until it has them."""
        timeline = self._timeline
        if not (self._counted and self._counted[0] == timeline.now):
            with within(timeline, _SLICE) as is_late:
                counts = timeline.counts.by_address(timeline.now)
            self._counted = None if is_late() else (timeline.now, counts)
        return self._counted[1] if self._counted else None

    def quick_counts(self) -> Counter[int] | None:
        """After a far jump, counting waits until the new state has been shown."""
        near = (0, self._counted[0]) if self._counted else (0,)
        return self.counts() if any(abs(self._timeline.now - it) < _NEAR for it in near) else None

    def has_news(self) -> bool:
        """Whether the user should be told now. Asking counts as telling."""
        if not self.is_unreported or time.monotonic() < self._reported + _REPORT_EVERY:
            return False
        self.is_unreported, self._reported = False, time.monotonic()
        return True

    def work(self) -> bool:
        """Do a slice of the most pressing chore, if any is left."""
        timeline = self._timeline
        is_live = timeline.console.expects_keys  # so what lies ahead depends on keys yet to come
        if not timeline.position.has_ended and self.step_number(timeline.now) is None:
            self.is_unreported |= self.counts() is not None
        elif not (self._is_at_edge or is_live) and timeline.position.reached < MAX_AHEAD:
            with within(timeline, _SLICE):
                self._is_at_edge = timeline.run_ahead() is None
            self.is_unreported = True
        elif timeline.position.is_whole and self._ending is None:
            self.explain_ending()
        elif not (self._counted and self._counted[0] == timeline.now):
            self.is_unreported |= self.counts() is not None
        elif (self._is_at_edge or is_live) and not self.is_counted:
            with within(timeline, _SLICE):
                timeline.counts.by_address(timeline.position.last)
            self.is_unreported |= self.is_counted
        elif self._lacks_calls(timeline.now if is_live else max(timeline.now, _NEAR)):
            self.follow_calls(_SLICE)
        elif not self._is_checked and not (is_live and self._is_checked_so_far()):
            self._check_memory(min(self._limit, timeline.now) if is_live else self._limit)
        elif not is_live and self._lacks_calls(MAX_FOLLOWED):
            self.follow_calls(_SLICE)
        else:
            return False
        return True

    def _lacks_calls(self, until: int) -> bool:
        followed = 0 if self.calls is None else self.calls.time
        return not self._has_all_calls and followed <= min(until, MAX_FOLLOWED)

    def _is_checked_so_far(self) -> bool:
        return self._check is not None and self._check.time >= self._timeline.now

    def _check_memory(self, until: int) -> None:
        from harness.memory.check import MemoryCheck  # slow to import, and not always needed

        check = self._check = self._check or MemoryCheck(self._timeline)
        deadline = time.monotonic() + _SLICE
        is_done = check.follow(lambda: check.time >= until or time.monotonic() > deadline)
        if is_done or check.time >= until:
            self._is_checked, self.is_unreported = is_done or check.time >= self._limit, True
            found = (Problem(it.diagnostic, it.moment) for it in check.misuses())
            self._misuses += (
                it for it in found if it.moment is not None and it.moment < self._limit
            )

    def explain_ending(self) -> None:
        """The run must be whole."""
        if self._ending is not None:
            return
        timeline, now = self._timeline, self._timeline.now
        end = timeline.now = timeline.position.reached
        if timeline.problem:
            diagnostics = [timeline.problem]
        else:
            assert timeline.ending is not None
            diagnostics = explain(timeline.image.executable, timeline.ending)
        self._ending = [
            Problem(each, end if each is diagnostics[-1] else self._last_run(each.place))
            for each in diagnostics
        ]
        timeline.now, self.is_unreported = now, True

    def _last_run(self, place: Place | None) -> int | None:
        timeline = self._timeline
        addresses = [at for at in timeline.steps if timeline.image.place(at) == place]
        timeline.now = timeline.position.reached
        with within(timeline, _FINDING_CAUSE):
            return next(timeline.visit(Triggers(addresses), backward=True), None) if place else None

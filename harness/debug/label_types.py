"""The types of reserved labels that the code alone does not tell, learned from the run."""

import itertools

from harness.observe.changes import Observer
from harness.present.presenter import Presenter
from harness.replay.history.history import SEGMENT
from harness.replay.timeline import Timeline, Triggers, Watch

_STRETCH = 256 * SEGMENT  # instructions that are searched at a time
_MAX_VISITS = 16  # for one label; more are calls of a library or a service, which tell nothing
_MAX_LABELS = 32


class LabelTypes:
    def __init__(self, timeline: Timeline, presenter: Presenter) -> None:
        self._timeline, self._variables = timeline, presenter.names.variables
        self._observer, self._searched = Observer(timeline, presenter), timeline.position.start
        untyped = (each for each in self._variables if not each.is_typed)
        self._visits = {it.address: 0 for it in itertools.islice(untyped, _MAX_LABELS)}

    def learn(self) -> None:
        """From the first load or store of each so far. The timeline stays where it is."""
        timeline, now = self._timeline, self._timeline.now
        until = min(now, self._searched + _STRETCH)
        while self._searched < until and (watches := self._watches()):
            timeline.go(self._searched)
            moment = next(timeline.visit(Triggers(watches=watches), until=until), None)
            entry = None if moment is None else self._observer.take_step()
            if entry is None:
                self._searched = until
                break
            self._searched, step = timeline.now, entry.step
            starts = [*(it.address for it in step.writes), *(it.start for it in step.reads)]
            touched = [it for it in watches if any(it.covers(at, 1, True) for at in starts)]
            for each in touched or watches:
                self._visits[each.address] += 1
        timeline.now = now

    def _watches(self) -> list[Watch]:
        found = (self._variables.at(at) for at, n in self._visits.items() if n < _MAX_VISITS)
        return [Watch(it.address, it.size, reads=True) for it in found if it and not it.is_typed]

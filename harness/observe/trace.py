"""The steps of a run that a trace shows."""

from collections.abc import Callable, Iterator, Sequence

from harness.analysis.program import analyse
from harness.arch.instruction import Flow
from harness.diagnostics import refuse
from harness.observe.changes import Change, Entry, Observer
from harness.observe.sweep import Sweep, TracedStep
from harness.present.presenter import Presenter
from harness.replay.timeline import Timeline, Triggers, Watch
from harness.text import nearest


class Tracer:
    """With `watched` labels or registers, or a `function`, the other steps are passed over."""

    def __init__(self, timeline: Timeline, watched: Sequence[str], function: str | None) -> None:
        self._timeline, self._presenter = timeline, Presenter(timeline)
        self._observer = Observer(timeline, self._presenter)
        self.shows_all = not watched and function is None
        self._registers: set[str] = set()
        self._watches: list[Watch] = []
        for name in watched:
            self._watch(name)
        self._within = set(timeline.steps) if function is None else self._steps_of(function)
        addresses = set(filter(self._may_write, self._within)) if watched else self._within
        self._triggers = Triggers(addresses, self._watches)

    def steps(self, supply_input: Callable[[], bool], end: int | None) -> Iterator[TracedStep]:
        """From now on, up to a moment or as far as the run goes."""
        steps = self._chosen
        if self.shows_all:
            steps = Sweep(self._timeline, self._presenter, self._observer).steps
        while True:
            yield from steps(end)
            if not supply_input():
                return

    def _chosen(self, end: int | None) -> Iterator[TracedStep]:
        timeline = self._timeline
        for moment in timeline.visit(self._triggers, until=end):
            if timeline.interrupted() or (entry := self._observer.take_step()) is None:
                timeline.now = moment
                return
            if self._is_shown(entry):
                yield moment, entry.step.address, entry.changes, entry.step.verdict, entry

    def rewind(self, count: int) -> None:
        """Go back over some of the steps that are shown, or over all if there are fewer."""
        timeline = self._timeline
        earliest = timeline.now
        for moment in timeline.visit(self._triggers, backward=True):
            if self._registers or self._watches:
                entry = self._observer.take_step()
                if entry is None or not self._is_shown(entry):
                    continue
            earliest, count = moment, count - 1
            if not count:
                break
        timeline.now = earliest

    def _is_shown(self, entry: Entry) -> bool:
        if entry.step.address not in self._within:
            return False
        return not (self._registers or self._watches) or any(map(self._is_watched, entry.changes))

    def _is_watched(self, change: Change) -> bool:
        where = change.new.where
        if isinstance(where, str):
            return where in self._registers
        return any(each.covers(where.start, len(where), True) for each in self._watches)

    def _may_write(self, address: int) -> bool:
        known_as = self._timeline.target.emulation.analysed_as
        names = {known_as.get(each, each) for each in self._registers}
        return bool(names) and any(
            each.flow is not Flow.NEXT or not names.isdisjoint(each.writes)
            for each in self._presenter.instructions(address)
        )

    def _watch(self, name: str) -> None:
        names, emulation = self._presenter.names, self._timeline.target.emulation
        variables = names.variables
        registers = names.typed_register(name) or {name.lstrip("$")} & emulation.analysed_as.keys()
        if variable := variables.named(name):
            self._watches.append(Watch(variable.address, variable.size))
        elif registers:
            self._registers |= registers
        else:
            close = nearest(name, [each.name for each in variables])
            tip = f"did you mean `{close}`?" if close else ""
            if not name.strip("0123456789"):
                tip = "the shell takes a `$` for its own; put the register's name in single quotes"
            message = f"--watch needs a data label or a register, and `{name}` is neither"
            raise refuse("undefined-label", message, tip=tip)

    def _steps_of(self, name: str) -> set[int]:
        image = self._timeline.image
        functions = analyse(image).functions
        function = functions.get(image.address_of(name))
        if function is None:
            around = analyse(image).functions_at(image.address_of(name))
            tip = f"it is a label inside `{image.name(around[0].entry)}`" if around else ""
            raise refuse("usage", f"`{name}` is not a function of this program's source", tip=tip)
        return function.body & self._timeline.steps.keys()

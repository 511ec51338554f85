"""The steps and the calls of a recorded run, or of one call that a test made in it."""

import itertools
from typing import NamedTuple

from harness.analysis.program import Analysis, analyse
from harness.arch.instruction import Flow
from harness.diagnostics import Refusal, refuse
from harness.replay.timeline import Timeline, Triggers
from harness.run.journal.journal import Recording

MAX_CALLS = 1_000_000


class Stretch(NamedTuple):
    """Part of a run: from after so many of a test's interventions, to after so many."""

    recording: Recording
    since: int = 0
    until: int | None = None


def steps_in(stretch: Stretch) -> int:
    timeline, start = _replay(stretch)
    before = timeline.counts.by_address(start).total()
    return timeline.counts.by_address().total() - before


def calls_in(stretch: Stretch) -> list[str]:
    """The names of the functions that the user's code calls or ends by jumping to, in order."""
    timeline, start = _replay(stretch)
    analysis, code = analyse(timeline.image), timeline.code
    sites = {
        step: site
        for step, end in timeline.steps.items()
        for site in range(step, end)
        if site in code.instructions and _is_call(analysis, site)
    }

    def is_made() -> bool:
        return not (code.instructions[sites[timeline.pc]].predicate and timeline.is_skipped)

    def callee() -> str:
        site = sites[timeline.pc]
        target = code.instructions[site].target
        if isinstance(target, str):
            parts = sum(it.parts for it in code.within(timeline.pc, site + 1).values())
            target = timeline.machine_at(timeline.now + parts).register("pc")
        assert target is not None
        return code.callee_name(site) or timeline.image.name(target)

    timeline.go(start)
    visits = (it for it in timeline.visit(Triggers(sites)) if it >= start and is_made())
    names = [callee() for _ in itertools.islice(visits, MAX_CALLS + 1)]
    if len(names) > MAX_CALLS:
        raise refuse("too-large", f"it makes more than {MAX_CALLS:,} calls")
    return names


def _is_call(analysis: Analysis, site: int) -> bool:
    instruction = analysis.code.instructions[site]
    if instruction.flow is not Flow.JUMP:
        return instruction.flow is Flow.CALL
    own = [each.entry for each in analysis.functions_at(site)[:1]]
    is_other = instruction.target in analysis.functions and instruction.target not in own
    return is_other or analysis.code.is_library(instruction.target)


def open_stretch(stretch: Stretch) -> tuple[Timeline, int]:
    """A timeline that goes as far as the stretch, and the time at which that starts."""
    (setup, journal), since, until = stretch
    if until is not None:
        journal = journal._replace(status=None, interventions=journal.interventions[:until])
    earlier = journal._replace(interventions=journal.interventions[:since]) if since else journal
    timeline, start = Timeline.of(Recording(setup, earlier)), 0
    if since:
        timeline.run_ahead()
        start = timeline.position.reached
        timeline.record.extend(journal)
    return timeline, start


def _replay(stretch: Stretch) -> tuple[Timeline, int]:
    """The same, at its end."""
    timeline, start = open_stretch(stretch)
    timeline.run_ahead()
    timeline.go(timeline.position.reached)
    if timeline.problem:
        raise Refusal(timeline.problem)
    if not timeline.position.is_whole and timeline.record.has_outrun_journal:
        raise refuse("cannot-replay", "the run made more system calls than a journal holds")
    return timeline, start

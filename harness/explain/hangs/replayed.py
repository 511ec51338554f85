"""The replay of a run that was stopped, which shows whether its loop can end and why it has not."""

import itertools
import time
from typing import NamedTuple

from harness.arch.instruction import Flow
from harness.diagnostics import Diagnostic, Note, Refusal
from harness.explain.context import CrashContext
from harness.explain.derailments import derailment
from harness.explain.excerpt import Excerpt
from harness.explain.hangs.exits import Diagnosis, Fault, LoopExit
from harness.explain.loops import MIN_PASSES, CallTrace, Loop, loop_in
from harness.explain.lost_returns import explain_loss
from harness.replay.history.history import SEGMENT
from harness.replay.timeline import Timeline
from harness.run.journal.journal import Recording
from harness.systems.libc import LIBC_PRINTS, LIBC_READS_A_STREAM, LIBC_READS_INPUT

ENDLESS = "endless-loop"
_MAX_ANSWERS = 2_000  # system calls, other than printing
_MAX_SECONDS = 1.5  # of the processor's time, after which no further stretch is looked at
# The segments to look at, until some show a cause. Most hangs start early and have short passes.
_STRETCHES = (range(1), range(4), range(64, 66), range(16), range(1_000, 1_016))
_SHORTEST_EXCERPT = 2_000  # instructions
_MAX_PERIOD = 12  # passes, after which a state may come again
_MAX_EXITS = 6


class Hang(NamedTuple):
    """What the replay shows. With no `cause`, the program may only be slow."""

    cause: Diagnostic | None
    notes: tuple[Note, ...] = ()
    tip: str = ""
    is_endless: bool = False
    is_about_input: bool = False
    is_progressing: bool = False
    diagnosis: Diagnosis | None = None


def replay_hang(context: CrashContext, recording: Recording) -> Hang | None:
    """None if the replay does not come to a loop in which the program was stopped."""
    answers = tuple(itertools.islice(recording.journal.answers, _MAX_ANSWERS))
    journal = recording.journal._replace(answers=answers, status=None)
    try:
        timeline = Timeline.of(recording._replace(journal=journal))
    except Refusal:
        return None
    deadline, found = time.process_time() + _MAX_SECONDS, None
    timeline.interrupted = lambda: time.process_time() > deadline
    for stretch in _STRETCHES:
        if (segments := _within_run(timeline, stretch)) is None:
            break
        trace = CallTrace(timeline, context.analysis, segments)
        if context.pc in trace.reached:
            found = (
                _lost_return(context, timeline, trace) or _loop(context, timeline, trace) or found
            )
        if found and found.cause:
            break
        span = range(segments.start * SEGMENT, trace.end)
        if not (found and found.is_progressing) and (cause := derailment(context, timeline, span)):
            return Hang(cause)
    return found


def _within_run(timeline: Timeline, segments: range) -> range | None:
    """As many segments, moved back if the replay ends before them. None once time is up."""
    for segment in range(timeline.position.reached // SEGMENT, segments.start + 1):
        if timeline.interrupted():
            return None
        timeline.machine_at(segment * SEGMENT)
        if timeline.position.reached < segment * SEGMENT:
            return range(max(segment - len(segments), 0), segment)
    return None if timeline.interrupted() else segments


def _lost_return(context: CrashContext, timeline: Timeline, trace: CallTrace) -> Hang | None:
    if len(trace.strays) < MIN_PASSES:
        return None
    last = trace.strays[-1]
    first = next(each for each in trace.strays if each.call is last.call)
    if trace.end - last.time > 2 * (last.time - trace.strays[-MIN_PASSES].time):
        return None
    cause = explain_loss(context, timeline, first.call, first.site, first.time)
    again = context.note(last.destination, "it comes back here instead, again and again")
    return cause and Hang(cause._replace(notes=cause.notes + again))


def _loop(context: CrashContext, timeline: Timeline, trace: CallTrace) -> Hang | None:
    loop = None if trace.strays else loop_in(trace, context.analysis)
    if loop is None or not any(frame.pc in loop.times for frame in context.frames):
        return None
    return _LoopReplay(context, timeline, loop).explain()


class _LoopReplay:
    def __init__(self, context: CrashContext, timeline: Timeline, loop: Loop) -> None:
        self._context, self._timeline, self._loop = context, timeline, loop
        end = loop.passes[-1]
        earliest = min(loop.passes[-MIN_PASSES], end - _SHORTEST_EXCERPT)
        self._passes = [each for each in loop.passes if each >= earliest]
        start = self._passes[0]
        self._excerpt = Excerpt(timeline, start, end)
        self._exits = [
            LoopExit(context, timeline, loop, self._excerpt, at)
            for at in loop.exits
            if sum(start <= each < end for each in loop.times[at]) >= MIN_PASSES - 1
        ]
        self._calls = {site: time for time, site in self._excerpt.outside.items()}

    def explain(self) -> Hang:
        context, loop = self._context, self._loop
        diagnoses = [each.diagnose() for each in self._exits]
        notes = tuple(note for each in diagnoses[:_MAX_EXITS] for note in each.notes)
        repeats = self._repeats()
        faults = [each for each in diagnoses if each.fault]
        is_stuck = len(faults) == len(loop.exits) and not self._callee_may_exit()
        is_miscounted = is_stuck and any(it.fault and it.fault < Fault.UNCHANGED for it in faults)
        if not is_miscounted and (found := self._spent_input()):
            return self._hang(found, repeats=False)._replace(is_about_input=True)
        if faults and (repeats or is_stuck):
            return self._hang(min(faults, key=lambda it: it.fault or 0), repeats=repeats)
        if not loop.exits and (repeats or is_stuck):
            message, tip = "no branch leaves this loop", "give it a test that can end it"
            return self._hang(Diagnosis(None, max(loop.times), message, (), tip), repeats=repeats)
        if repeats:
            message = "this loop's test never comes true"
            return self._hang(Diagnosis(None, loop.exits[0], message, notes), repeats=True)
        if any(isinstance(it, int) and context.system.is_device(it) for it in self._excerpt.latest):
            return Hang(None, notes, "it uses a device, so it may be waiting for a key")
        tip = "it may only be slow; if not, check that each pass brings the test closer"
        if any(each.is_counting() for each in self._exits):
            tip = "it was making progress, so it may only be slow; if not, check the loop's bound"
            return Hang(None, notes, tip, is_progressing=True)
        return Hang(None, notes or context.note(max(loop.times), "the loop goes round here"), tip)

    def _hang(self, diagnosis: Diagnosis, *, repeats: bool) -> Hang:
        context, notes = self._context, diagnosis.notes
        if repeats:
            notes += (
                Note("the program comes back to exactly the same state, so it can never end"),
            )
        elif diagnosis.fault is Fault.DIVERGES:
            notes += (Note("this test can come true only after the count has overflowed"),)
        cause = context.diagnostic(ENDLESS, diagnosis.message, diagnosis.site, notes, diagnosis.tip)
        return Hang(cause, is_endless=repeats, diagnosis=diagnosis)

    def _callee_may_exit(self) -> bool:
        """Whether a path that has not been taken leaves by other means than a branch."""
        context, functions = self._context, self._context.analysis.functions.values()
        ends = {at for each in functions for at in each.dead_ends}
        jumps = (context.code.instructions[at] for at in self._loop.times)
        ends -= set(self._loop.exits)
        is_computed = any(it.flow is Flow.JUMP and isinstance(it.target, str) for it in jumps)
        return is_computed or bool(context.code.handler) or not ends.isdisjoint(self._loop.idle)

    # Input

    def _spent_input(self) -> Diagnosis | None:
        """A read on every pass that gets nothing, while no exit is coming nearer."""
        timeline, context = self._timeline, self._context
        reads = [site for site, time in self._calls.items() if self._reads_input(site, time)]
        if not reads or any(each.is_counting() for each in self._exits):
            return None
        notes = tuple(note for each in self._exits[:_MAX_EXITS] for note in each.notes())
        first, last = self._passes[0], self._passes[-1]
        start, end = (timeline.record.input_read(each) for each in (first, last))
        if any(end[len(start) :]):
            return None
        for site in reads if len(reads) == 1 else ():
            if context.code.callee_name(site) == "scanf" and self._result(site) == 0:
                message = (
                    "the next input does not fit this `scanf`, which leaves it unread each time"
                )
                tip = "test what `scanf` returns, and stop or skip the line if that is 0"
                return Diagnosis(None, site, message, notes, tip)
        if end[-1:] != [b""] or not all(map(self._gets_nothing, reads)):
            return None
        message = "the input has ended, and the loop keeps reading here"
        tip = "give it input that ends the loop, or leave the loop when a read gets nothing"
        return Diagnosis(None, reads[0], message, notes, tip)

    def _reads_input(self, site: int, time: int) -> bool:
        context = self._context
        if context.code.instructions[site].flow is Flow.SYSTEM_CALL:
            return context.system.reads_input(self._timeline.machine_at(time))
        return context.code.callee_name(site) in LIBC_READS_INPUT | LIBC_READS_A_STREAM

    def _gets_nothing(self, site: int) -> bool:
        """A library function may still have input in its buffer, or be reading a file."""
        name = self._context.code.callee_name(site)
        return not name or self._result(site) in ((-1,) if "scanf" in name else (-1, 0))

    def _result(self, site: int) -> int | None:
        """What a library call returned, as an int, the last time that it did."""
        context, timeline, time = self._context, self._timeline, self._calls[site]
        for segment in range(time // SEGMENT, self._passes[-1] // SEGMENT + 1):
            scan = timeline.scan(segment)
            for now, at in enumerate(scan.addresses, scan.start):
                if now > time and at == context.code.after(site):
                    value = timeline.machine_at(now).register(context.convention.results[0])
                    return (value + 2**31) % 2**32 - 2**31
        return None

    # Repetition

    def _repeats(self) -> bool:
        """Whether a pass starts just as an earlier one did, with nothing from outside between."""
        context, excerpt = self._context, self._excerpt
        if self._timeline.console.uses_keyboard or context.code.handler:
            return False
        if not all(self._only_prints(site, time) for time, site in excerpt.outside.items()):
            return False
        if excerpt.used:  # such as the number of bytes that were printed
            return False
        ignored = {it.location for it in excerpt.latest.values() if it.is_outside}
        emulation = context.target.emulation
        names = (emulation.registers.keys() - ignored) | (
            set() if ignored else emulation.vector_registers.keys()
        )
        cells = [
            at
            for at, it in excerpt.latest.items()
            if isinstance(at, int) and it.site is not None and not it.is_outside
        ]

        def state(time: int) -> tuple[list[int], list[bytes]]:
            machine = self._timeline.machine_at(time)
            return [*map(machine.register, names)], [machine.read(at, 1) for at in cells]

        *earlier, last = map(state, self._passes[-_MAX_PERIOD - 1 :])
        return last in earlier

    def _only_prints(self, site: int, time: int) -> bool:
        context = self._context
        if context.code.instructions[site].flow is Flow.SYSTEM_CALL:
            return context.system.only_prints(self._timeline.machine_at(time))
        return context.code.callee_name(site) in LIBC_PRINTS

"""The memory errors of a real run, for a caller that wants only a verdict."""

from collections.abc import Sequence

from harness.diagnostics import Diagnostic, Place, Refusal
from harness.memory.buffers import GuardedBuffer, stray_reads
from harness.memory.check import MemoryCheck
from harness.replay.timeline import Timeline
from harness.run.journal.journal import Recording

MAX_INSTRUCTIONS = 12_000_000  # a count and not a time, so that the verdict is the same anywhere
INCOMPLETE = "check-incomplete"
TRUNCATED = "the journal has no room for all of the run's system calls"


class RecordedCheck:
    """Follows one process, which may go on between verdicts. Each error is given once."""

    def __init__(self, *, honour_waivers: bool = True) -> None:
        self._honours_waivers = honour_waivers
        self._limit = MAX_INSTRUCTIONS
        self._started: tuple[Timeline, MemoryCheck] | None = None

    def verdict(
        self, recording: Recording, buffers: Sequence[GuardedBuffer] = ()
    ) -> list[Diagnostic]:
        """The new errors. Raise Refusal if there are none, but some of the run is unchecked."""
        if self._started:
            timeline, check = self._started
            timeline.record.extend(recording.journal)
        else:
            timeline = Timeline.of(recording)
            check = MemoryCheck(timeline, honour_waivers=self._honours_waivers)
            self._started = timeline, check
        since = check.time
        is_at_end = check.follow(lambda: check.time >= self._limit)
        if is_at_end:
            self._limit = check.time + MAX_INSTRUCTIONS
        found = (each.diagnostic for each in check.misuses())
        if errors := [each for each in found if each.severity == "error"]:
            return errors
        if not is_at_end:
            why = f"the run goes on past the {MAX_INSTRUCTIONS:,} instructions that it follows"
            raise Refusal(incomplete(why, tip="`run --check` follows a run of any length"))
        for stray in stray_reads(timeline, buffers, since) if buffers else ():
            if not check.is_waived(stray.code, timeline.pc):
                return [stray]
        if timeline.position.is_whole:
            timeline.go(timeline.position.reached)
            if timeline.problem:
                raise Refusal(timeline.problem)
        elif recording.journal.is_truncated:
            raise Refusal(incomplete(TRUNCATED))
        return []


def incomplete(why: str, place: Place | None = None, tip: str = "") -> Diagnostic:
    return Diagnostic(INCOMPLETE, f"the memory check is incomplete: {why}", place, tip=tip)

"""The journal of a real process."""

from harness.run.journal.journal import InitialStack, Journal
from harness.run.journal.records import Records
from harness.run.native.launch import Child
from harness.run.outcome import Outcome, Reason


def journal_of(child: Child, outcome: Outcome | None) -> Journal:
    """All that has been recorded so far. `outcome` is None while the run is not over."""
    conditions, target = child.inputs.conditions(child.setup), child.setup.executable.target
    if child.recorder is None:
        return Journal(conditions, target.name, (), is_truncated=True)
    pointer, stack, records = child.recorder.contents()
    is_whole = outcome and _ended_by_itself(child, outcome) and not child.recorder.has_stopped
    return Journal(
        conditions,
        target.name,
        Records(target, records),
        outcome.status if outcome and is_whole else None,
        InitialStack(pointer, stack) if stack else None,
        is_truncated=child.recorder.has_stopped,
    )


def _ended_by_itself(child: Child, outcome: Outcome) -> bool:
    if outcome.machine is None:
        return child.process.returncode == outcome.status
    return outcome.reason in (Reason.EXIT, Reason.CRASH)

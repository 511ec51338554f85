"""The ending of a replay, and whether that agrees with the recorded run."""

from typing import NamedTuple

from harness.arch.signals import Signal
from harness.diagnostics import Diagnostic
from harness.replay.cpu.halt import Cause, cannot_replay, departed
from harness.replay.history.history import End, History
from harness.run.journal.journal import Journal
from harness.run.outcome import Outcome, Reason


class ReplayEnding(NamedTuple):
    """It has one or the other."""

    outcome: Outcome | None = None
    problem: Diagnostic | None = None


class _EndedMachine:
    """The StoppedMachine where the processor halted, which may be inside a step."""

    def __init__(self, history: History, end: End) -> None:
        self._history, self._time, self._is_fetch = history, end.time, end.halt.is_fetch
        self.target = history.machine.target
        self.signal, self.fault_address = end.halt.number, end.halt.address

    def register(self, name: str) -> int:
        if name == "pc" and self._is_fetch:
            return self.fault_address
        self._history.seek(self._time)
        return self._history.machine.register(name)

    def read(self, address: int, size: int) -> bytes:
        self._history.seek(self._time)
        return self._history.machine.read(address, size)


def ending_of(history: History, recorded: Journal | None, cpu: str | None) -> ReplayEnding:
    end = history.end
    assert end is not None
    if end.halt.problem:
        return ReplayEnding(problem=end.halt.problem)
    machine = _EndedMachine(history, end)
    if end.halt.cause is Cause.EXIT:
        outcome = Outcome(Reason.EXIT, end.halt.number, machine)
    else:
        outcome = Outcome.at_signal(machine, history.machine.image.executable.system)
    is_illegal = end.halt.cause is Cause.SIGNAL and end.halt.number == Signal.SIGILL
    if is_illegal and _may_be_unicorns_fault(history, machine, recorded, outcome, cpu):
        return ReplayEnding(problem=cannot_replay("Unicorn lacks this instruction").halt.problem)
    if recorded and recorded.status != outcome.status:
        how = f"it ends with status {outcome.status}, and that run with {recorded.status}"
        return ReplayEnding(problem=departed(how).halt.problem)
    if recorded and end.snapshot.kernel.answers < len(recorded.answers):
        return ReplayEnding(problem=departed("it ends sooner than that run did").halt.problem)
    return ReplayEnding(outcome._replace(cpu=cpu))


def _may_be_unicorns_fault(
    history: History,
    machine: _EndedMachine,
    recorded: Journal | None,
    outcome: Outcome,
    cpu: str | None,
) -> bool:
    """Without a record, only the usual CPU is known to lack what Unicorn lacks."""
    if recorded:
        return recorded.status != outcome.status
    image, pc = history.machine.image, machine.register("pc")
    word = image.number(pc, image.target.longest_instruction)
    if not word or image.is_data(pc):
        return False
    refused = machine.target.emulation.refused
    return cpu is not None or any(word & mask == bits for mask, bits in refused)

"""Reports of crashes and hangs."""

from harness.diagnostics import Diagnostic
from harness.run.outcome import Outcome, Reason
from harness.toolchain.executable import Executable


def explain(executable: Executable, outcome: Outcome) -> list[Diagnostic]:
    """Nothing for an exit. The finding that caused a failure, if there is one, comes first."""
    if outcome.reason is Reason.EXIT:
        return []
    from harness.explain.crash import report  # a run that ends well never needs the disassembler

    return report(executable, outcome)

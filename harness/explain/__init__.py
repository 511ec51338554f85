"""Reports of crashes and hangs."""

from collections.abc import Sequence

from harness.diagnostics import Diagnostic
from harness.run.outcome import Outcome, Reason
from harness.toolchain.executable import Executable


def explain(
    executable: Executable, outcome: Outcome, misuses: Sequence[Diagnostic] = ()
) -> list[Diagnostic]:
    """The cause of a failure, if one is known, then the failure, then any other `misuses`."""
    if outcome.reason is Reason.EXIT:
        return list(misuses)
    from harness.explain.crash import report  # a run that ends well never needs the disassembler

    return _folded(report(executable, outcome), misuses, is_crash=outcome.reason is Reason.CRASH)


def _folded(
    told: list[Diagnostic], misuses: Sequence[Diagnostic], *, is_crash: bool
) -> list[Diagnostic]:
    """Misuses at the lines that explain a failure are the same mistake. The first may lead."""
    *causes, failure = told
    explaining = told if is_crash else causes  # a hang is stopped at no line in particular
    noted = {note.place for each in explaining for note in each.notes}
    lines = noted.union(each.place for each in explaining) - {None}
    same = [each for each in misuses if each.place in lines and each.severity == "error"]
    if same and (not causes or same[0].place == causes[0].place):
        told = [same[0], failure.following(same[0])]
    elif same and not is_crash:  # the loop's own lines may have a second mistake
        same = []
    return told + [each for each in misuses if each not in same]

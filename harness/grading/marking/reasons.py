"""A failed test in words that a student can read."""

import ast
import os
import re
from collections.abc import Sequence
from pathlib import Path

from harness.diagnostics import render
from harness.grading.marking.assertions import Assertion, Compared
from harness.grading.marking.differences import comparison, in_pictures
from harness.grading.marking.evidence import expected_picture
from harness.grading.marking.repeating import how_to_see
from harness.testing.results import excerpt
from harness.testing.trial import RunRecord
from harness.testing.values import is_data, shown
from harness.text import listing

_LONGEST_ACCOUNT = 7000  # characters, so that the crash and the command are never cut off
_TEXT_TESTS = {"startswith": "start", "endswith": "end"}


def for_student(
    error: BaseException, compared: Sequence[Compared], last: RunRecord | None, root: Path
) -> str:
    """`compared` are pytest's notes on the assertion. `last` is the test's last run or call."""
    assertion = Assertion.of(error, compared, root)
    if assertion is None:
        return with_trial(str(error) or "an assertion failed", last, root)
    trial = assertion.trial() or last
    if trial and trial.violations and assertion.mentions("violations"):
        account = f"it broke the calling convention: it {listing(trial.violations)}"
    else:
        account = _in_screens(assertion, trial) or _account(assertion)
    if not account and not assertion.message:
        account = _unmet(assertion, trial)
    lines = [assertion.message, account]
    if trial and trial.call:
        lines += [_never_set(assertion, trial), f"the call was {trial.call}"]
    return with_trial("\n".join(filter(None, lines)), trial, root)


def with_trial(account: str, trial: RunRecord | None, root: Path) -> str:
    """Add how the run ended, if badly, and how to see it."""
    parts = [account[:_LONGEST_ACCOUNT]]
    if trial:
        parts += [render(trial.diagnostics), how_to_see(trial, root)]
    return "\n".join(filter(None, parts))


def without_paths(reason: str, root: Path, cache: Path, course: Path) -> str:
    """Files are named as the student knows them."""
    submission, builds, assignment = (re.escape(f"{it}{os.sep}") for it in (root, cache, course))
    sep = re.escape(os.sep)
    included, built = rf"(?:{submission})?\.include-\w+{sep}", rf"{builds}(?:[\w.-]+{sep})*"
    folders = "|".join((included, submission, built, assignment))
    return re.sub(folders, "", reason).replace(str(root), ".")


def _in_screens(assertion: Assertion, trial: RunRecord | None) -> str:
    """If the test compared the whole display with a picture."""
    compared, got = assertion.compared, trial and trial.picture
    if got and compared and compared.operator == "==":
        expected = expected_picture(got, compared[1:])
        if expected and expected.colours() != got.colours():
            return in_pictures(got, expected)
    return ""


def _never_set(assertion: Assertion, trial: RunRecord) -> str:
    sides = assertion.compared[1:] if assertion.compared else ()
    for side in sides:
        if isinstance(side, int) and (register := trial.unset.get(side)):
            return f"that value was in {register} before the call, which left no result there"
    return ""


def _account(assertion: Assertion) -> str:
    """Expected and got, where the assertion has such a form."""
    if assertion.compared:
        is_got_on_left, (operator, left, right) = assertion.is_got_on_left(), assertion.compared
        if is_got_on_left is None:
            names = map(ast.unparse, assertion.operands())
            return _not_true(assertion, dict(zip(names, (left, right), strict=True)))
        return comparison(
            operator, left, right, is_got_on_left=is_got_on_left, in_hex=assertion.is_in_hex()
        )
    match assertion.test:
        case ast.UnaryOp(ast.Not(), operand) if not assertion.message:
            if isinstance(got := assertion.value(operand), str | list | set | tuple):
                return f"expected no {_last_name(operand)}, but got {shown(got)}"
        case ast.Call(ast.Attribute(text, name), [part]) if name in _TEXT_TESTS:
            got, expected = assertion.value(text), assertion.value(part)
            if is_data(got) and is_data(expected):
                return f"expected {shown(got)} to {_TEXT_TESTS[name]} with {shown(expected)}"
    return ""


def _unmet(assertion: Assertion, trial: RunRecord | None) -> str:
    """For any other form, with the output if the values do not have it."""
    values = assertion.values()
    account = _not_true(assertion, values)
    if trial and trial.output and trial.output not in values.values():
        return f"{account}\n{excerpt('it printed', trial.output)}"
    return account


def _not_true(assertion: Assertion, values: dict[str, object]) -> str:
    facts = (f"  {name} is {shown(value)}" for name, value in values.items())
    return "\n".join([f"expected this to be true: {assertion.condition}", *facts])


def _last_name(node: ast.expr) -> str:
    return ast.unparse(node).rpartition(".")[2].replace("_", " ")

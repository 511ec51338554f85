"""The pytest plugin of a kit, which marks the student's work as the grader does.

Each kit's pytest.ini names this module, so its name must not change.
"""

import base64
import contextlib
import json
from collections.abc import Generator
from pathlib import Path

import pytest

from harness.cli.grading import describe_grade
from harness.diagnostics import Refusal
from harness.grading.assignment import PROVIDED, find_assignment
from harness.grading.grader import Grader
from harness.grading.intake.submissions import Submission
from harness.grading.intake.unpacking import read_files
from harness.grading.marking.plugin import Marking, NeedsReview
from harness.grading.sandbox import Unconfined
from harness.grading.scores import FAILED, PASSED, Grade
from harness.testing.plugin import COURSE

_MARKING = pytest.StashKey[Marking]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("asmlab").addoption(
        "--classroom", metavar="FILE", help="add the result to a GitHub Actions step's outputs"
    )


def pytest_sessionstart(session: pytest.Session) -> None:
    config, stage = session.config, contextlib.ExitStack()
    config.add_cleanup(stage.close)
    kit = config.rootpath
    try:
        assignment = find_assignment(str(kit / config.getini("testpaths")[0]))
        staged = Grader(assignment, Unconfined).staged(Submission(kit.name, kit), read_files(kit))
        marking, program = stage.enter_context(staged)
    except Refusal as refusal:
        raise pytest.UsageError(str(refusal)) from None
    assignment.provide(program)
    config.pluginmanager.register(marking)
    config.stash[_MARKING] = marking
    provided = assignment.file.with_name(PROVIDED)
    config.stash[COURSE] = config.stash[COURSE]._replace(provided=provided)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: "pytest.CallInfo[None]"
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """A case that is left out, or left to a person, has not failed."""
    report = yield
    if call.excinfo and call.excinfo.errisinstance((pytest.skip.Exception, NeedsReview)):
        report.outcome, report.longrepr = "skipped", (str(item.path), 0, str(call.excinfo.value))
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report: pytest.TestReport) -> tuple[str, str, str] | None:
    """pytest calls a failure in set-up an error, but an unmet `requires` is a plain loss."""
    return ("failed", "F", "FAILED") if report.failed and report.when == "setup" else None


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_sessionfinish(session: pytest.Session) -> Generator[None, None, None]:
    """The points come after pytest's own summary, so that they are the last thing shown."""
    yield
    config = session.config
    marking, terminal = config.stash[_MARKING], config.get_terminal_writer()
    is_by_id = any("::" in each for each in config.args)  # which may leave out a prerequisite
    if marking.problems:
        step = "choose a test with -k NAME" if is_by_id else "tell your instructor"
        terminal.line(f"\nThe tests cannot be used; {step}: {marking.problems[0]}")
        session.exitstatus = pytest.ExitCode.USAGE_ERROR
    elif marking.scores:
        grade = Grade(config.rootpath.name, tuple(marking.scores.values()), marking.problem)
        terminal.line(f"\n{describe_grade(grade)}")
        if is_by_id or config.getoption("keyword") or session.shouldfail:
            terminal.line("That is of the tests that ran. Plain `pytest` runs them all.")
        if path := config.getoption("classroom"):
            with Path(config.invocation_params.dir, path).open("a") as outputs:
                outputs.write(f"result={_for_classroom(grade)}\n")


def _for_classroom(grade: Grade) -> str:
    """The form that Classroom's reporter reads. It adds up the tests' scores."""
    tests = [
        {
            "name": each.title,
            "status": "pass" if each.state == PASSED else "fail",
            "score": each.earned,
            "line_no": 0,
        }
        for each in grade.counted
    ]
    status = "fail" if any(each.state == FAILED for each in grade.scores) else "pass"
    result = {"version": 1, "status": status, "max_score": grade.possible, "tests": tests}
    return base64.b64encode(json.dumps(result).encode()).decode()

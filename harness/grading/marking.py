"""The pytest plugin that turns an assignment's tests into scores."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import pytest

from harness.diagnostics import Refusal
from harness.grading.scores import FAILED, LEFT_OUT, PASSED, REVIEW, Score
from harness.process import Confinement
from harness.testing.plugin import CONFINEMENT
from harness.text import printable

_MAX_REASON = 8000
_OUR_FAULTS = ("missing-tool", "cannot-start", "no-cache")
_WORST_FIRST = (FAILED, REVIEW, PASSED, LEFT_OUT)


class NeedsReview(Exception):  # noqa: N818
    pass


class Marking:
    """`program` is the submission, or the reason why there is none to run."""

    def __init__(
        self, program: Path | Refusal, handin: Path | None, confinement: Confinement
    ) -> None:
        self._program, self._handin, self._confinement = program, handin, confinement
        self.scores: dict[str, Score] = {}  # by test function; its cases count as one
        self.problems: list[str] = []  # with the assignment itself
        self.our_fault = ""  # what this machine lacks, which must cost the student nothing

    @pytest.fixture(scope="session")
    def submission(self) -> Path:
        if isinstance(self._program, Refusal):
            pytest.fail(str(self._program))
        return self._program

    @pytest.fixture(scope="session")
    def handin(self, submission: Path) -> Path | None:
        return self._handin

    @pytest.fixture(scope="session")
    def review(self) -> Callable[[str], NoReturn]:
        def review(why: str) -> NoReturn:
            raise NeedsReview(why)

        return review

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[CONFINEMENT] = self._confinement

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            lines = [line.removeprefix("E").strip() for line in report.longreprtext.splitlines()]
            self.problems.append(" ".join(lines[-4:]))

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        for item in items:
            points = _mark(item).get("n", 0)
            if (
                isinstance(points, bool)
                or not isinstance(points, int | float)
                or not 0 <= points < 1e9
            ):
                self.problems.append(f"{item.name} needs a number, as in @pytest.mark.points(5)")
        if not self.problems and not any(_mark(item) for item in items):
            self.problems.append("no test has a mark such as @pytest.mark.points(5)")
        if self.problems:
            items.clear()

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        required = _mark(item).get("requires")
        for key, score in self.scores.items():
            if key.rpartition("::")[2] == required and score.state in (FAILED, REVIEW):
                pytest.fail(f'this was not tried, because it needs "{score.title}"')

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: "pytest.CallInfo[None]"
    ) -> pytest.TestReport:
        if call.excinfo or call.when == "call":
            self._record(item, call.excinfo.value if call.excinfo else None)
        # Nobody reads pytest's own report, and formatting a traceback for it is slow.
        assert call.when != "collect"
        return pytest.TestReport(
            item.nodeid, item.location, {}, "failed" if call.excinfo else "passed", None, call.when
        )

    def _record(self, item: pytest.Item, error: BaseException | None) -> None:
        state, reason = _outcome(error)
        cause = error.__context__ if error else None
        if isinstance(cause, Refusal) and cause.diagnostics[0].code in _OUR_FAULTS:
            state, self.our_fault = REVIEW, str(cause)
        name, _, case = item.name.partition("[")
        if case and reason:
            reason = f"with {case.removesuffix(']')}: {reason}"
        title = (inspect.getdoc(getattr(item, "function", None)) or name).splitlines()[0]
        reason = printable(reason[:_MAX_REASON])
        score = Score(title, _mark(item).get("n", 0), state, reason, isinstance(cause, Refusal))
        key = item.nodeid.partition("[")[0]
        earlier = self.scores.get(key, score)
        self.scores[key] = min(earlier, score, key=lambda it: _WORST_FIRST.index(it.state))


def _mark(item: pytest.Item) -> dict[str, Any]:
    mark = item.get_closest_marker("points")
    return {} if mark is None else {"n": next(iter(mark.args), None), **mark.kwargs}


def _outcome(error: BaseException | None) -> tuple[str, str]:
    if error is None:
        return PASSED, ""
    if isinstance(error, pytest.skip.Exception):
        return LEFT_OUT, str(error)
    if isinstance(error, AssertionError | pytest.fail.Exception):
        return FAILED, str(error) or "an assertion failed"
    if isinstance(error, NeedsReview):
        return REVIEW, str(error)
    return REVIEW, f"the test itself raised {type(error).__name__}: {error}"

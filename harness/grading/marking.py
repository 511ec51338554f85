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
            state, reason = _outcome(call.excinfo.value if call.excinfo else None)
            case = item.name.partition("[")[2].removesuffix("]")
            reason = printable(f"with {case}: {reason}" if case and reason else reason)[
                :_MAX_REASON
            ]
            docstring = (
                inspect.getdoc(getattr(item, "function", None)) or item.name.partition("[")[0]
            )
            score = Score(docstring.splitlines()[0], _mark(item).get("n", 0), state, reason)
            key = item.nodeid.partition("[")[0]
            self.scores[key] = min(
                self.scores.get(key, score), score, key=lambda it: _WORST_FIRST.index(it.state)
            )
        # Nobody reads pytest's own report, and formatting a traceback for it is slow.
        assert call.when != "collect"
        return pytest.TestReport(
            item.nodeid, item.location, {}, "failed" if call.excinfo else "passed", None, call.when
        )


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

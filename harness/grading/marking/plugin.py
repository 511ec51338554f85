"""The pytest plugin that turns an assignment's tests into scores."""

import contextlib
import math
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Generator
from pathlib import Path
from typing import NamedTuple, NoReturn

import pytest

from harness.diagnostics import Refusal, render
from harness.files import DISK_FULL, disk_full
from harness.grading.assignment import PROVIDED
from harness.grading.marking import reasons
from harness.grading.marking.assertions import Assertion, Compared
from harness.grading.marking.evidence import evidence_of
from harness.grading.marking.lookup import FileLookup
from harness.grading.marking.marks import (
    case_of,
    key_of,
    name_of,
    points_of,
    problem_with,
    selector_of,
    title_of,
)
from harness.grading.scores import FAILED, LEFT_OUT, PASSED, REVIEW, VISIBILITIES, Evidence, Score
from harness.host import signals
from harness.host.process import MIB, Confinement, has_no_room
from harness.mars.detect.dialects import OtherDialectRefusal
from harness.testing.blame import MACHINE_FAULTS, AssignmentError, Course, UndecidedError
from harness.testing.plugin import CONFINEMENT, COURSE, OWNERS
from harness.testing.results import CannotRunError
from harness.testing.trial import RunRecord
from harness.text import printable
from harness.toolchain.executable import Executable, Exercises

MAX_SECONDS = 420  # for one submission, which leaves room in Gradescope's ten minutes
MAX_FAILING_SECONDS = 60  # for an item whose cases share its points, once one has failed
_MAX_REASON = 12_000
_SPARE_SPACE, _SPARE_INODES = 16 * MIB, 50  # more than a build takes, and frees when it fails
_REMARK = pytest.StashKey[str]()
_UNTRIED = pytest.StashKey[bool]()  # for want of its prerequisite
_COLLECTION_LINES = 4  # the end of pytest's report, which names the error


class NeedsReview(Exception):  # noqa: N818
    pass


class _OutOfTime(NeedsReview):
    pass


class Screening(NamedTuple):
    """Terms for a program of which we ask only whether it loses points."""

    decisive: frozenset[str] = frozenset()  # the titles of items whose loss ends the tests
    counted_limit: float | None = None  # see `Setup`
    left_out: frozenset[str] = frozenset()  # the ids of cases that are not run
    needs_reasons: bool = True


class Marking:
    """`program` is the submission, or the reason why there is none to run."""

    def __init__(
        self,
        program: Path | Refusal,
        handin: Path | None,
        confinement: Confinement,
        *,
        exercises: Exercises,
        screening: Screening,
        gives_own_evidence: bool = False,
    ) -> None:
        self._program, self._handin, self._confinement = program, handin, confinement
        self._exercises, self._gives_own_evidence = exercises, gives_own_evidence
        self._screening, self._has_timed_out = screening, False
        self.executables: list[Executable] = []  # all that the tests have built
        self.passed: set[str] = set()  # the ids of cases
        self._deadline = time.monotonic() + MAX_SECONDS
        self._cases: dict[str, list[Score]] = {}  # these three are by test function
        self._shared: dict[str, bool] = {}
        self._began: dict[str, float] = {}
        self._compared: list[Compared] = []  # by the assertion that is failing
        self.problems: list[str] = []  # with the assignment itself
        self._machine_fault = ""  # what this machine lacks, which must cost the student nothing
        self.is_repeatable = True  # nothing but the submission has decided the scores
        self._is_by_name = False  # a test has found a program with `handed_in`
        self._asked_for_program = False

    @property
    def problem(self) -> str:
        """What kept the submission from being graded."""
        if isinstance(self._program, Refusal) and (self._asked_for_program or not self._is_by_name):
            return str(self._program)
        return self._machine_fault

    @property
    def scores(self) -> dict[str, Score]:
        return {key: _combined(it, is_shared=self._shared[key]) for key, it in self._cases.items()}

    @pytest.fixture(scope="session")
    def submission(self) -> Path:
        self._asked_for_program = True
        if isinstance(self._program, Refusal):
            pytest.fail(str(self._program))
        return self._program

    @pytest.fixture(scope="session")
    def handed_in(self, request: pytest.FixtureRequest) -> Callable[..., Path]:
        lookup = FileLookup(self._confinement.root, request.session.items[0].path)

        def find(name: str, *others: str) -> Path:
            try:
                found = lookup.find((name, *others))
            except Refusal as refusal:
                raise NeedsReview(refusal.diagnostics[0].message) from None
            if found is None:
                pytest.fail(f"the submission has no {name}")
            self._is_by_name = True
            return found

        return find

    @pytest.fixture(scope="session")
    def handin(self, submission: Path) -> Path | None:
        return self._handin

    @pytest.fixture(scope="session")
    def review(self) -> Callable[[str], NoReturn]:
        def review(why: str) -> NoReturn:
            raise NeedsReview(why)

        return review

    @pytest.fixture
    def remark(self, request: pytest.FixtureRequest) -> Callable[[str], None]:
        """For the bundled rubrics: what an item that passes could not judge."""

        def remark(text: str) -> None:
            request.node.stash[_REMARK] = text

        return remark

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[CONFINEMENT] = self._confinement
        # A bundled rubric judges a whole game, which must build.
        allows_absent = not self._gives_own_evidence
        provided = config.rootpath / PROVIDED
        config.stash[COURSE] = Course(
            time.time(),
            provided,
            allows_absent,
            self._exercises,
            self._note_timeout,
            self.executables.append,
            self._screening.counted_limit,
            self._screening.needs_reasons,
        )

    def _note_timeout(self) -> None:
        self._has_timed_out = True

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        """The tests end here, so the items so far are no grade."""
        self._machine_fault = f"the marking stopped at an error of its own: {excinfo.exconly()}"
        self.is_repeatable = False

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            lines = [line.removeprefix("E").strip() for line in report.longreprtext.splitlines()]
            self.problems.append(" ".join(lines[-_COLLECTION_LINES:]))

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        tests: dict[str, pytest.Item] = {}  # the first case of each
        for item in items:
            if problem := problem_with(item, tests):
                self.problems.append(f"{name_of(item)} {problem}")
            tests.setdefault(key_of(item), item)
        if not self.problems and not any(item.get_closest_marker("points") for item in items):
            self.problems.append("no test has a mark such as @pytest.mark.points(5)")
        if self.problems:
            items.clear()
        items[:] = [each for each in items if each.nodeid not in self._screening.left_out]

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        mark, so_far = points_of(item), self._cases.get(key_of(item), [])
        began = self._began.setdefault(key_of(item), time.monotonic())
        has_failed = any(each.state == FAILED for each in so_far)
        if has_failed and not mark.each:
            pytest.skip("the item is already decided")
        if has_failed and time.monotonic() > began + MAX_FAILING_SECONDS:
            raise _OutOfTime("its cases were failing slowly, so the rest were not tried")
        if time.monotonic() > self._deadline:
            _out_of_time()
        for key, score in self.scores.items() if mark.requires else ():
            if key.rpartition("::")[2] == mark.requires and score.state in (FAILED, REVIEW):
                why = f'this was not tried, because it needs "{score.title}"'
                item.stash[_UNTRIED] = True
                if score.state == REVIEW:
                    raise NeedsReview(why)
                pytest.fail(why)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None, None, None]:
        with self._until_deadline():
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self) -> Generator[None, object, object]:
        with self._until_deadline():
            return (yield)

    def _until_deadline(self) -> contextlib.AbstractContextManager[None]:
        return signals.alarm(max(math.ceil(self._deadline - time.monotonic()), 1), _out_of_time)

    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> list[str]:
        self._compared.append(Compared(op, left, right))
        return ["..."]  # we word it ourselves, once we know which side is which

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
        (state, reason), mark = _outcome(error), points_of(item)
        is_unbuilt, last = isinstance(error, CannotRunError), _last_trial(item)
        root = self._confinement.root
        is_worded = self._screening.needs_reasons
        has_own_reason = is_unbuilt or self._gives_own_evidence
        if mistake := _assignments_mistake(error):
            mistake = reasons.without_paths(
                mistake, root, self._confinement.cache, item.path.parent
            )
            self.problems.append(f"in {name_of(item)}, {mistake}")
            item.session.shouldfail = mistake
        if error and state != LEFT_OUT and (fault := _machine_fault(error, last, root)):
            state, reason, self._machine_fault = REVIEW, fault, fault
            self.is_repeatable = False
        elif _is_of_other_dialect(error) and not self._gives_own_evidence:
            state, reason = REVIEW, f"the tests do not say which dialect the course uses\n{reason}"
        elif error and state == FAILED and is_worded and not has_own_reason:
            reason = reasons.for_student(error, self._compared, last, root)
            if last and last.absent:
                reason += f"\nthe program also lacks a label\n{render(last.absent)}"
        elif state == REVIEW and not isinstance(error, NeedsReview | UndecidedError):
            reason = reasons.with_trial(reason, last, root)
            self.is_repeatable = False
        elif state == PASSED:
            reason = item.stash.get(_REMARK, "")
            self.passed.add(item.nodeid)
        if isinstance(error, _OutOfTime) or (state == FAILED and self._has_timed_out):
            self.is_repeatable = False  # on a quieter machine it might finish
        evidence = Evidence()
        if error and state == FAILED and is_worded:
            evidence = self._evidence(item, error)
        if error and item.config.getoption("asm_view"):
            self._choose_episode(item, error)
        self._compared.clear()
        is_of_case = not (is_unbuilt or item.stash.get(_UNTRIED, False))
        if reason and is_of_case and (case := case_of(item)):
            reason = f"with {case}: {reason}"
        reason = reasons.without_paths(reason, root, self._confinement.cache, item.path.parent)
        reason = printable(reason[:_MAX_REASON])
        score = Score(
            title_of(item), mark.n, state, reason, is_unbuilt, None, mark.visibility, evidence
        )
        self._cases.setdefault(key_of(item), []).append(score)
        self._shared[key_of(item)] = mark.each
        if state in (FAILED, REVIEW) and score.title in self._screening.decisive:
            item.session.shouldfail = score.title

    def _choose_episode(self, item: pytest.Item, error: BaseException) -> None:
        """The page opens the run or call that the reason is about, which may not be the last."""
        assertion = Assertion.of(error, self._compared, self._confinement.root)
        if assertion and (trial := assertion.trial()):
            item.config.stash[OWNERS][-1].last_episode = trial.episode

    def _evidence(self, item: pytest.Item, error: BaseException) -> Evidence:
        """A bundled rubric's last run may not be the one that its reason is about."""
        last = None if self._gives_own_evidence else _last_trial(item)
        root = self._confinement.root
        evidence = evidence_of(error, self._compared, last, root, case=item.nodeid)
        if last and points_of(item).visibility == VISIBILITIES[0]:
            return evidence._replace(command=f"pytest --asm-view -k {selector_of(item)}")
        return evidence


def _last_trial(item: pytest.Item) -> RunRecord | None:
    return item.config.stash[OWNERS][-1].last_trial


def _combined(cases: list[Score], *, is_shared: bool) -> Score:
    """One failure decides an item, unless its cases share the points."""
    order = (REVIEW, FAILED, PASSED, LEFT_OUT) if is_shared else (FAILED, REVIEW, PASSED, LEFT_OUT)
    worst = min(cases, key=lambda it: order.index(it.state))
    if not is_shared or worst.state not in (FAILED, REVIEW):
        return worst
    states = Counter(each.state for each in cases)
    passed, counted = states[PASSED], len(cases) - states[LEFT_OUT]
    reason = f"{passed} of {counted} cases passed; {worst.reason}" if passed else worst.reason
    if worst.state == REVIEW and states[FAILED]:
        reason += f"\n{next(each.reason for each in cases if each.state == FAILED)}"
    return worst._replace(partial=round(worst.points * passed / counted, 2), reason=reason)


def _is_of_other_dialect(error: BaseException | None) -> bool:
    return isinstance(error, CannotRunError) and isinstance(error.refusal, OtherDialectRefusal)


def _out_of_time() -> NoReturn:
    raise _OutOfTime(f"this was not finished within the {MAX_SECONDS} seconds for a submission")


def _machine_fault(error: BaseException, last: RunRecord | None, root: Path) -> str:
    """A program that could not write its file fails like a wrong one, so we look at the disk."""
    if isinstance(error, CannotRunError) and error.refusal.diagnostics[0].code in MACHINE_FAULTS:
        return str(error.refusal)
    if isinstance(error, OSError) and error.errno in DISK_FULL:
        return str(disk_full(None))
    if has_no_room(root, _SPARE_SPACE, _SPARE_INODES):
        return str(disk_full(tempfile.gettempdir()))
    if last and last.was_killed:
        return "the program was killed from outside, as when this machine runs out of memory"
    return ""


def _assignments_mistake(error: BaseException | None) -> str:
    """What is wrong with a test, if no submission could have caused it."""
    if isinstance(error, AssignmentError):
        return str(error)
    if isinstance(error, pytest.FixtureLookupError):
        return f"there is no fixture {error.argname}"
    # Python has no class of its own for an unknown keyword.
    is_keyword = isinstance(error, TypeError) and "unexpected keyword argument" in str(error)
    if is_keyword or type(error) in (NameError, ImportError, ModuleNotFoundError):
        return f"{type(error).__name__}: {error}"
    return ""


def _outcome(error: BaseException | None) -> tuple[str, str]:
    if error is None:
        return PASSED, ""
    if isinstance(error, pytest.skip.Exception):
        return LEFT_OUT, str(error)
    if isinstance(error, CannotRunError) and error.refusal.diagnostics[0].code == "ambiguous":
        return REVIEW, str(error)  # the work may be right, and only a person can pick the file
    if isinstance(error, AssertionError | pytest.fail.Exception):
        return FAILED, str(error) or "an assertion failed"
    if isinstance(error, NeedsReview | UndecidedError):
        return REVIEW, str(error)
    return REVIEW, f"the test itself raised {type(error).__name__}: {error}"

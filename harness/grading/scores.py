"""A grade, and its form as Gradescope's results.json."""

from collections.abc import Iterable
from typing import Any, NamedTuple

FORMAT = 1
PASSED, FAILED, REVIEW, LEFT_OUT = "passed", "failed", "review", "left out"
VISIBILITIES = ("visible", "hidden", "after_due_date", "after_published")  # Gradescope's
_TITLES_SHOWN = 2
_WITHHELD = "the details of this test are not shown"
_REVIEW_OPENING = "NEEDS REVIEW by a person, and counted as {} until then: "


class Evidence(NamedTuple):
    """What a report shows of a failure, besides its reason. Pictures are PNG, in base 64."""

    kind: str = ""  # equal for failures that are alike
    place: str = ""
    source: str = ""  # the lines around that place
    got: str = ""
    expected: str = ""
    command: str = ""  # opens it in the page

    @property
    def advice(self) -> str:
        return self.command and f"to open it, where you have the tests: {self.command}"


class Score(NamedTuple):
    title: str
    points: float
    state: str
    reason: str = ""
    is_unbuilt: bool = False  # the reason is a build error
    partial: float | None = None  # what an item earns although some of its cases failed
    visibility: str = VISIBILITIES[0]
    evidence: Evidence = Evidence()

    @property
    def earned(self) -> float:
        if self.partial is not None:
            return self.partial
        return self.points if self.state == PASSED else 0

    def for_student(self) -> "Score":
        """Any part of a reason may tell a test's inputs, and we know no due date."""
        if self.visibility == VISIBILITIES[0]:
            return self
        reason = _WITHHELD if self.state in (FAILED, REVIEW) else ""
        return self._replace(reason=reason, evidence=Evidence())


class Grade(NamedTuple):
    """`problem` is what kept the submission from being graded at all.

    A person may have `added` points to the total, which decides such a grade, and left `remarks`.
    `doubts` are the decisions that a person must look at again.
    """

    name: str
    scores: tuple[Score, ...]
    problem: str = ""
    is_late: bool = False
    time: str = ""  # when it was handed in
    added: float = 0
    is_decided: bool = False
    remarks: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    work: str = ""  # a digest of the submission's files
    rules: str = ""  # the course's policy, in words
    open_items: tuple[str, ...] = ()  # what a person must decide, besides the tests' items

    @property
    def counted(self) -> list[Score]:
        return [each for each in self.scores if each.state != LEFT_OUT]

    @property
    def earned(self) -> float:
        return max(round(sum(each.earned for each in self.scores) + self.added, 6), 0)

    @property
    def possible(self) -> float:
        return sum(each.points for each in self.counted)

    @property
    def total(self) -> str:
        return f"{number(self.earned)} / {number(self.possible)}"

    @property
    def needs_review(self) -> bool:
        is_open = bool(self.doubts) or (bool(self.problem) and not self.is_decided)
        return is_open or any(each.state == REVIEW for each in self.scores)

    @property
    def reasons(self) -> dict[str, list[str]]:
        """Why points were not given, each with the titles of the items that it cost."""
        grouped: dict[str, list[str]] = {}
        for each in self.scores:
            if each.state in (FAILED, REVIEW):
                grouped.setdefault(each.reason, []).append(each.title)
        return grouped

    def evidence_of(self, title: str) -> Evidence:
        return next((each.evidence for each in self.scores if each.title == title), Evidence())

    @property
    def losses(self) -> str:
        """What was lost, in a few words."""
        lost = [each for each in self.scores if each.state == FAILED]
        if len(lost) <= _TITLES_SHOWN:
            return "; ".join(each.title for each in lost)
        if all(each.is_unbuilt for each in lost):
            return f"{len(lost)} items, as it does not build"
        return f"{len(lost)} items"

    @property
    def has_secrets(self) -> bool:
        return bool(self.doubts) or any(it.visibility != VISIBILITIES[0] for it in self.scores)

    def for_student(self) -> "Grade":
        return self._replace(scores=tuple(each.for_student() for each in self.scores))

    def without_reasons(self) -> "Grade":
        """All that a class's summary needs, so that a large class takes little memory."""
        scores = (each._replace(reason="", evidence=Evidence()) for each in self.scores)
        return self._replace(scores=tuple(scores))

    def to_json(self) -> dict[str, Any]:
        tests = [
            {
                "name": each.title,
                "score": each.earned,
                "max_score": each.points,
                "status": PASSED if each.state == PASSED else FAILED,
                "output": each.reason,
                "output_format": "text",
                "name_format": "text",
            }
            for each in self.counted
        ]
        for test, score in zip(tests, self.counted, strict=True):
            if score.visibility != VISIBILITIES[0]:
                test["visibility"] = score.visibility
            if score.state == FAILED and score.evidence.advice:
                test["output"] = f"{score.reason}\n{score.evidence.advice}"
            if score.state == REVIEW:
                test["output"] = _REVIEW_OPENING.format(number(score.earned)) + score.reason
                test["tags"] = [REVIEW]
        extra = {"format": FORMAT, "name": self.name, "max_score": self.possible}
        extra |= {"late": True} if self.is_late else {}
        extra |= {"handed_in": self.time} if self.time else {}
        text = "\n".join(filter(None, (self.problem, *self.remarks, self.rules)))
        output = {"output": text, "output_format": "text"} if text else {}
        return {"score": self.earned, **output, "tests": tests, "extra_data": extra}


def mean(grades: Iterable[Grade]) -> str:
    """Of those that are decided."""
    decided = [each.earned for each in grades if not each.needs_review]
    return f"{sum(decided) / len(decided):.1f}" if decided else "unknown"


def number(points: float) -> str:
    return f"{points:g}"


def in_points(points: float) -> str:
    """With the unit: "1 point", "0.5 points"."""
    return f"{number(points)} point{'' if number(points) == '1' else 's'}"

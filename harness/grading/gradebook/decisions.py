"""A person's decisions, laid over the grades. Each holds for the result that it was made about."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from harness.diagnostics import refuse, shorten
from harness.grading.gradebook.adjustments import Adjustment, NameIndex, bad_row, read_adjustments
from harness.grading.gradebook.owners import Ownership
from harness.grading.gradebook.policy import LATE, Policy, undecided
from harness.grading.gradebook.roster import Standing
from harness.grading.intake.attempts import Arrival
from harness.grading.scores import FAILED, PASSED, REVIEW, Grade, Score, in_points, number
from harness.grading.sheets import as_key

_EXTRA_CREDIT = "extra credit"  # as an item: points that may take a total over its maximum
_TOTAL = ""
_OF_LATENESS = re.compile(r"\b(?:late|lateness|extension)\b", re.IGNORECASE)
_UNKNOWN_ARRIVAL = Arrival()
_LOOK_AGAIN = "a person must look at this again"


class Basis(NamedTuple):
    """The result that a decision was made about."""

    work: str
    outcome: str


class Decision(NamedTuple):
    adjustment: Adjustment
    source: Path
    row: int
    word: str
    turn: int  # of two files that decide one thing, the later turn holds
    basis: Basis | None

    @property
    def place(self) -> str:
        return f"row {self.row} of {shorten(str(self.source))}"

    @property
    def subject(self) -> tuple[object, ...]:
        """A penalty, a bonus and a comment are about different things."""
        name, item, points, *_ = self.adjustment
        return name, as_key(item), None if points is None else points < 0


class Decisions:
    """All that stays with a reports folder from one run to the next."""

    def __init__(self) -> None:
        self.all: list[Decision] = []
        self.results: dict[str, dict[str, Basis]] = {}  # of the tests alone, by name and item
        self.owners: list[Ownership] = []
        self.standings: dict[str, Standing] = {}  # from the last roster that had a row for each
        self.policy = Policy()
        self.comments = set[str]()  # fingerprints of the feedback that went into a roster
        self.absentees: list[str] = []  # who had a score but no submission, at the last run
        self.notices: list[str] = []

    @classmethod
    def from_json(cls, record: dict[str, Any], folder: Path) -> "Decisions":
        decisions = cls()
        for adjustment, source, row, word, turn, basis in record["decisions"]:
            path = (folder / source).resolve()
            decisions.all.append(
                Decision(Adjustment(*adjustment), path, row, word, turn, basis and Basis(*basis))
            )
        for name, result in record["results"].items():
            decisions.results[name] = {item: Basis(*it) for item, it in result.items()}
        decisions.owners = [Ownership(*each) for each in record.get("owners", ())]
        for name, standing in record.get("standings", {}).items():
            decisions.standings[name] = Standing(*standing)
        decisions.policy = Policy(*record.get("policy", ()))
        decisions.comments = set(record.get("comments", ()))
        decisions.absentees = record.get("absentees", [])
        return decisions

    def to_json(self, folder: Path) -> dict[str, Any]:
        """With paths that stay right when the course's folder is moved."""
        top = folder.resolve()
        rows = [(it.adjustment, os.path.relpath(it.source, top), *it[2:]) for it in self.all]
        return {
            "decisions": rows,
            "results": self.results,
            "owners": self.owners,
            "standings": self.standings,
            "policy": self.policy,
            "comments": sorted(self.comments),
            "absentees": self.absentees,
        }

    def rename(self, names: Mapping[str, str]) -> None:
        """All that is known of a submission follows it to its new name."""
        for index, each in enumerate(self.all):
            name = names.get(each.adjustment.name, each.adjustment.name)
            self.all[index] = each._replace(adjustment=each.adjustment._replace(name=name))
        self.owners = [
            each._replace(submission=names.get(each.submission, each.submission))
            for each in self.owners
        ]
        self.results = {names.get(name, name): it for name, it in self.results.items()}
        self.standings = {names.get(name, name): it for name, it in self.standings.items()}

    def read(self, path: Path, keys: Mapping[str, Iterable[str]], *, is_named: bool) -> None:
        """Its rows replace all that it said before. A file that `is_named` has the last word."""
        source, turn = path.resolve(), max((each.turn for each in self.all), default=0) + 1
        earlier = {each.adjustment: each for each in self.all}
        turns = {each.adjustment: each.turn for each in self.all if each.source == source}
        rows = read_adjustments(path, keys, {it.word: it.adjustment.name for it in self.all})
        self.all = [each for each in self.all if each.source != source]
        for row, word, adjustment in rows:
            basis = earlier[adjustment].basis if adjustment in earlier else None
            its_turn = turn if is_named else turns.get(adjustment, turn)
            self.all.append(Decision(adjustment, source, row, word, its_turn, basis))

    def in_force(self, name: str | None = None) -> list[Decision]:
        theirs = [each for each in self.all if name in (None, each.adjustment.name)]
        last = {it.subject: it.source for it in sorted(theirs, key=lambda it: it.turn)}
        return [each for each in theirs if last[each.subject] == each.source]

    def apply(self, raw: Grade, arrival: Arrival = _UNKNOWN_ARRIVAL) -> Grade:
        result, seen = _result_of(raw), self.results.get(raw.name, {})
        grade, decided, ceiling = self._charged(raw, arrival), set[str](), raw.possible
        for decision in self.in_force(raw.name):
            adjustment, title = decision.adjustment, _title_in(raw, decision)
            if title is None:
                if raw.scores:  # or else grading failed, and it waits anyway
                    grade = _doubted(grade, f"{decision.place} names an item that is now gone")
                continue
            if adjustment.points is None:
                grade = _remarked(grade, title, adjustment)
                continue
            if title in decided:
                raise bad_row(decision.place, f'sets "{title}" for {raw.name} again', "keep one")
            basis = decision.basis or seen.get(title)
            self.all[self.all.index(decision)] = decision._replace(basis=basis or result[title])
            is_about_points = bool(title) or adjustment.points > 0
            change = basis and _change(basis, result[title], is_about_points=is_about_points)
            if title:
                decided.add(title)
                grade = self._set_item(grade, title, decision, change, is_new=basis is None)
            elif change:
                grade = _doubted(grade, _outdated(decision, change))
            else:
                grade = _add_to_total(grade, decision)
                if as_key(adjustment.item) == _EXTRA_CREDIT:
                    ceiling += max(adjustment.points_out_of(raw.possible), 0)
        self.results[raw.name] = result
        if raw.counted and decided >= {each.title for each in raw.counted}:
            grade = grade._replace(is_decided=True)
        if grade.added > 0 and raw.scores and grade.earned > round(max(ceiling, grade.possible), 6):
            advice = f'lower the added points, or give their row the item "{_EXTRA_CREDIT}"'
            grade = _doubted(grade, f"{grade.total} is over the maximum; {advice}")
        return grade

    def for_absentee(self, name: str, maximum: float, *, is_missing: bool) -> Grade | None:
        """A person's row takes the rule's place. One that gives no points leaves the grade open."""
        rows = [each.adjustment for each in self.in_force(name)]
        given = [it.points_out_of(maximum) for it in rows if it.points is not None and not it.item]
        points = sum(given) if given else self.policy.missing_points
        if points is None or not (given or (is_missing and not rows)):
            return None
        if not 0 <= points <= maximum:
            message = f"{name} would get {in_points(points)} for missing work"
            raise refuse("usage", message, tip=f"give 0 to {number(maximum)}")
        score = Score("The assignment", maximum, FAILED, "nothing was handed in", partial=points)
        remarks = tuple(each.comment for each in rows if each.comment)
        return Grade(name, (score,), remarks=remarks, rules=str(self.policy))

    def _charged(self, raw: Grade, arrival: Arrival) -> Grade:
        """With the late penalty, unless a person has decided what lateness costs."""
        grade = raw._replace(rules=str(self.policy))
        if (charged := self.policy.charge(grade, arrival)) == grade:
            return grade
        doubtful = None
        for decision in self.in_force(raw.name):
            _, item, points, _, comment = decision.adjustment
            if _title_in(raw, decision) != _TOTAL or as_key(item) == _EXTRA_CREDIT:
                continue
            is_about_it = bool(item or _OF_LATENESS.search(comment))
            is_waiver = points == 0 and not raw.problem
            if is_waiver or (is_about_it and points is not None and points <= 0):
                self.notices.append(f"{decision.place} replaces the late rule for {raw.name}")
                return grade
            if (is_about_it and points is None) or (points is not None and points < 0):
                doubtful = decision
        if doubtful:
            return undecided(grade, f"{doubtful.place} may be meant in place of the late rule")
        return charged

    def _set_item(
        self, grade: Grade, title: str, decision: Decision, change: str | None, *, is_new: bool
    ) -> Grade:
        (score,) = (each for each in grade.scores if each.title == title)
        points = decision.adjustment.points_out_of(score.points)
        if change and not (score.state in (PASSED, FAILED) and points == score.earned):
            reason = "\n".join(filter(None, (_LOOK_AGAIN, score.reason)))
            new = score._replace(state=REVIEW, partial=score.earned, reason=reason)
            grade = _doubted(grade, _outdated(decision, change))
        else:
            new = _decided(score, points, decision)
            grade = _remarked(grade, f"{title}, set to {number(points)}", decision.adjustment)
            if is_new and score.state == PASSED and points < score.points:
                notice = f'{decision.place} lowers "{title}" for {grade.name}, whose work passes it'
                self.notices.append(notice)
        return grade._replace(scores=tuple(new if it is score else it for it in grade.scores))


def _result_of(grade: Grade) -> dict[str, Basis]:
    outcomes = {_TOTAL: grade.total}
    for each in grade.scores:
        points = f"{number(each.earned)} / {number(each.points)}"
        outcomes[each.title] = (
            points if each.state in (PASSED, FAILED) else f"{points} ({each.state})"
        )
    return {title: Basis(grade.work, outcome) for title, outcome in outcomes.items()}


def _title_in(grade: Grade, decision: Decision) -> str | None:
    """None if the grade has no such item, and that is no slip of the pen."""
    item, titles = decision.adjustment.item, NameIndex((it.title, it.title) for it in grade.scores)
    if not item or (as_key(item) in (_EXTRA_CREDIT, LATE) and item not in titles):
        return _TOTAL
    if decision.basis or not grade.scores:
        return titles.only(item)
    return titles.choose(item, "item", decision.place)


def _change(then: Basis, now: Basis, *, is_about_points: bool) -> str:
    """A penalty is about the work alone, so it outlasts a correction of the tests."""
    if then.work != now.work:
        return "before the submission changed"
    if is_about_points and then.outcome != now.outcome:
        return f"when the tests gave {then.outcome}, and they now give {now.outcome}"
    return ""


def _outdated(decision: Decision, change: str) -> str:
    return f"{decision.place} was decided {change}; delete it, or edit its comment to confirm it"


def _decided(score: Score, points: float, decision: Decision) -> Score:
    if not 0 <= points <= score.points:
        problem = f'gives {decision.adjustment.amount} for "{score.title}"'
        tip = f"give 0 to {number(score.points)}; with no item, a row changes the total"
        raise bad_row(decision.place, problem, tip)
    if points == score.points:
        return score._replace(state=PASSED, partial=None, reason="")
    reason = decision.adjustment.comment or score.reason or "a person has set this score"
    return score._replace(state=FAILED, partial=points, reason=reason, is_unbuilt=False)


def _add_to_total(grade: Grade, decision: Decision) -> Grade:
    adjustment = decision.adjustment
    if adjustment.is_percent and not grade.scores:
        return _doubted(grade, f"{decision.place} is a share of an unknown maximum; give points")
    points = adjustment.points_out_of(grade.possible)
    # A penalty says nothing about work that could not be graded.
    decides = points >= 0 and as_key(adjustment.item) != LATE
    grade = grade._replace(added=grade.added + points, is_decided=grade.is_decided or decides)
    share = f" ({adjustment.amount} of the maximum)" if adjustment.is_percent else ""
    sign = "-" if points < 0 else "+"
    return _remarked(grade, f"{sign}{in_points(abs(points))}{share}", adjustment)


def _remarked(grade: Grade, heading: str, adjustment: Adjustment) -> Grade:
    remark = ": ".join(filter(None, (heading, adjustment.comment)))
    return grade._replace(remarks=(*grade.remarks, remark))


def _doubted(grade: Grade, doubt: str) -> Grade:
    return grade._replace(doubts=(*grade.doubts, doubt))

"""A course's rules for late and missing work."""

import contextlib
import math
import re
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from harness.diagnostics import refuse
from harness.grading.intake.attempts import Arrival, read_time
from harness.grading.scores import Grade, in_points, number
from harness.grading.sheets import number_in
from harness.text import count

LATE = "late"  # as the item of a decision: the points that lateness costs, in the rule's place
_WITHDRAWN = "none"
_PERIODS = {"day": 86_400, "hour": 3_600}
_PENALTY = re.compile(r"(\d{1,9}(?:[.,]\d+)?) *(%?) *(?:(?:/|per) *(day|hour))?", re.IGNORECASE)


class Penalty(NamedTuple):
    amount: float
    is_percent: bool
    period: str  # empty for a flat one

    def __str__(self) -> str:
        points = in_points(self.amount)
        cost = f"{number(self.amount)}% of the maximum" if self.is_percent else points
        return f"{cost} for each {self.period} or part of one" if self.period else cost

    def points(self, periods: int, maximum: float) -> float:
        each = self.amount * maximum / 100 if self.is_percent else self.amount
        return round(min(each * periods, maximum), 6)


class Policy(NamedTuple):
    """Each rule is kept as it was typed, and is empty if the course has none."""

    due: str = ""
    late: str = ""
    missing: str = ""

    def updated(self, *given: str | None) -> "Policy":
        """With the rules that are given, in the order of the fields."""
        rules = (old if new is None else new.strip() for old, new in zip(self, given, strict=True))
        policy = Policy(*("" if each.lower() == _WITHDRAWN else each for each in rules))
        if policy.due and policy.deadline is None:
            tip = 'write "2025-09-05 23:59", or with a zone "2025-09-05 23:59 -04:00"'
            raise refuse("usage", f'--due needs a date and a time, not "{policy.due}"', tip=tip)
        if policy.late and policy.penalty is None:
            tip = "write 10%/day, 10% for a flat penalty, or points, as in 2/hour"
            raise refuse("usage", f'--late cannot read "{policy.late}"', tip=tip)
        if policy.missing and policy.missing_points is None:
            raise refuse("usage", f'--missing needs points, such as 0, not "{policy.missing}"')
        return policy

    @property
    def deadline(self) -> datetime | None:
        return read_time(self.due)

    @property
    def penalty(self) -> Penalty | None:
        if not (match := _PENALTY.fullmatch(self.late)):
            return None
        return Penalty(float(match[1].replace(",", ".")), bool(match[2]), (match[3] or "").lower())

    @property
    def missing_points(self) -> float | None:
        points = number_in(self.missing)
        return None if points is None or points < 0 else points

    def __str__(self) -> str:
        rules = (
            (self.due, f"The work was due {self.due}."),
            (self.late, f"Late work loses {self.penalty}."),
            (self.missing, f"Missing work gets {self.missing}."),
        )
        return " ".join(sentence for rule, sentence in rules if rule)

    def judge(self, arrivals: Mapping[str, Arrival]) -> dict[str, Arrival]:
        """Lateness by the deadline where there is a time, and otherwise as the system has it."""
        judged = {name: self._by_deadline(each) for name, each in arrivals.items()}
        if (self.due or self.late) and not any(each.is_known for each in judged.values()):
            if any(each.time for each in judged.values()):
                raise refuse("usage", "--late needs --due, as the download marks nothing as late")
            message = "nothing tells when this work was handed in, so lateness cannot be judged"
            tip = "grade the system's download, for Moodle with --roster; "
            raise refuse("usage", message, tip=f"{tip}or pass --due none --late none")
        return judged

    def caveats(self, arrivals: Mapping[str, Arrival]) -> list[str]:
        """What the deadline was compared with, where that is not plain."""
        if (deadline := self.deadline) is None:
            return []
        found, timeless = [], sum(not each.time for each in arrivals.values())
        if timeless:
            found.append(
                f"--due does not apply to {count(timeless, 'submission')} with no time or with an "
                "extension; there the system's own mark of lateness holds"
            )
        if deadline.tzinfo is None and timeless < len(arrivals):
            found.append("Neither --due nor the times name a zone; they are taken to be in one")
        return found

    def charge(self, grade: Grade, arrival: Arrival) -> Grade:
        penalty, seconds = self.penalty, arrival.seconds_late
        if penalty is None or not grade.scores or seconds == 0:
            return grade
        if not arrival.is_known:
            return undecided(grade, "nothing tells whether it was late")
        periods, lateness = 1, "late"
        if penalty.period:
            if seconds is None:
                return undecided(grade, "it was late, but nothing tells by how much")
            periods = math.ceil(seconds / _PERIODS[penalty.period])
            lateness = f"{count(periods, penalty.period)} late"
        points = penalty.points(periods, grade.possible)
        remark = f"-{in_points(points)}: {lateness}"
        return grade._replace(added=grade.added - points, remarks=(*grade.remarks, remark))

    def _by_deadline(self, arrival: Arrival) -> Arrival:
        deadline, time = self.deadline, read_time(arrival.time)
        if deadline is None or time is None:
            return arrival
        with contextlib.suppress(TypeError):  # only one of them has a zone
            seconds = max((time - deadline).total_seconds(), 0)
            return Arrival(arrival.time, seconds > 0, seconds)
        if time.tzinfo:
            message = f'--due names no zone, but the work has times like "{arrival.time}"'
            raise refuse("usage", message, tip=f'add your offset, as in "{self.due} -04:00"')
        message = f'--due names a zone, but the work has times with none, like "{arrival.time}"'
        raise refuse(
            "usage", message, tip="give it with no zone, as the system's own clock shows it"
        )


def undecided(grade: Grade, why: str) -> Grade:
    doubt = f'{why}; give it a row with the item "{LATE}" and the points, such as 0 or -10%'
    return grade._replace(doubts=(*grade.doubts, doubt), open_items=(LATE,))

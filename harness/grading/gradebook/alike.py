"""The submissions of a class that fail in the same way, so that a person judges each kind once."""

from dataclasses import dataclass, field

from harness.grading.scores import FAILED, VISIBILITIES, Grade


@dataclass
class FailureGroup:
    """`reason` is that of `example`, the first member by name. A hidden test's is withheld."""

    example: str
    reason: str
    titles: dict[str, None] = field(default_factory=dict)
    members: dict[str, bool] = field(default_factory=dict)  # whether each has secrets


class FailureGroups:
    def __init__(self) -> None:
        self._by_kind: dict[str, FailureGroup] = {}

    def add(self, grade: Grade) -> None:
        for score in grade.scores:
            if score.state == FAILED and (kind := score.evidence.kind):
                reason = score.reason if score.visibility == VISIBILITIES[0] else ""
                group = self._by_kind.setdefault(kind, FailureGroup(grade.name, reason))
                if grade.name < group.example:
                    group.example, group.reason = grade.name, reason
                group.titles[score.title], group.members[grade.name] = None, grade.has_secrets

    def shared(self) -> list[FailureGroup]:
        """Those with several members, the largest first."""
        groups = (each for each in self._by_kind.values() if len(each.members) > 1)
        return sorted(groups, key=lambda it: (-len(it.members), it.example, list(it.titles)))

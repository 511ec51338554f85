"""The parts that the messages to the page have in common."""

from collections.abc import Callable
from typing import Any

from harness.debug.background import Problem
from harness.diagnostics import Place, StepNote

Json = dict[str, Any]
Locate = Callable[[Place | None], Json | None]


def problem_json(problem: Problem, locate: Locate) -> Json:
    it = problem.diagnostic
    return {
        "code": it.code,
        "severity": it.severity,
        "message": it.message,
        "tip": it.tip,
        "calls": it.calls,
        "place": locate(it.place),
        "moment": problem.moment,
        "notes": [
            {
                "message": note.message,
                "place": locate(note.place),
                "moment": note.moment if isinstance(note, StepNote) else None,
            }
            for note in it.notes
        ],
    }


def place_json(place: Place | None) -> Json | None:
    return place._asdict() if place else None

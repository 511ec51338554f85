"""Variants of the correct samples, each made by a small edit, and what grading them costs."""

import re
from pathlib import Path
from typing import NamedTuple

from harness.grading.assignment import find_assignment
from harness.grading.grader import Grader
from harness.grading.intake.submissions import Submission
from harness.grading.sandbox import Unconfined
from harness.grading.scores import FAILED, REVIEW
from tests.support import PROGRAMS

SAMPLES = PROGRAMS / "submissions"
TITLES = {
    "twentyone": {
        "convention": "Split into functions that keep the calling convention",
        "crash": "No crash in normal play",
        "loop": "Main loop runs and ends at the right moment",
        "message": "Final message, and exit by syscall 10",
        "shuffle": "Deck properly shuffled",
        "arrays": "Hands kept in arrays",
        "dealing": "Dealing moves the card to the right hand",
        "totals": "Totals are tracked or computed",
        "check": "Totals are checked correctly after the hands are shown",
        "closest": "Closest to 21 is decided correctly after both stand",
        "prompt": "Prompts for and accepts hit or stand",
        "show": "Shows both hands and totals",
    },
    "game25": {
        "exit": "Builds and exits cleanly",
        "shuffle": "Deck is shuffled with getrandom",
        "goal": "Ends on exactly 25, by the known odds",
        "winner": "Names each winner",
        "convention": "Keeps the calling convention",
    },
}


class Variant(NamedTuple):
    """A line of `twentyone.edits` or `game25.edits`, which say what the fields hold."""

    game: str
    style: str
    costs: set[str]
    name: str
    edits: str
    is_routine: bool

    def __str__(self):
        return f"{self.game}-{self.style}-{self.name.replace(' ', '-')}"

    def write(self, folder):
        (original,) = (SAMPLES / self.game / f"{self.style}-correct").iterdir()
        comment = r"//.*" if self.game == "game25" else r'#[^"\n]*$'
        lines = (re.sub(comment, "", line).split() for line in original.read_text().splitlines())
        text = " ; ".join(" ".join(words) for words in lines if words)
        for edit in self.edits.split(" && "):
            old, new = (each.strip() for each in edit.split("=>", 1))
            assert text.count(old) == 1, f"{old!r} is there {text.count(old)} times"
            text = text.replace(old, new.replace("@", old))
        path = Path(folder, original.name)
        path.write_text(text.replace(" ; ", "\n") + "\n")
        return path


def variants(game):
    for line in Path(__file__).with_name(f"{game}.edits").read_text().splitlines():
        if line and not line.startswith("#"):
            head, name, edits = line.split(" | ", 2)
            style, *costs = head.removeprefix("*").split()
            yield Variant(game, style, set(costs), name, edits, line.startswith("*"))


def grade(game, path):
    (result,) = Grader(find_assignment(game), Unconfined).grade_all([Submission("it", path)])
    assert result.scores, result.problem
    return result


def losses(game, result):
    """The reason for each item that was lost, by short name. A `?` marks one under review."""
    names = {title: name for name, title in TITLES[game].items()}
    return {
        names[each.title] + "?" * (each.state == REVIEW): each.reason
        for each in result.scores
        if each.state in (FAILED, REVIEW)
    }

"""The parser of the winner, and any tallies, in a submission's free-form output."""

import re
from collections.abc import Collection

NOBODY = -1
LAST_LINES, _LAST_CHARACTERS = 3, 1000  # where the result is looked for

_NUMBERS = {"one": "1", "two": "2", "three": "3", "four": "4"}
_NUMBER = r"(\d{1,9}|one|two|three|four)\b"
_PLAYER = rf"\b(?:player|p)[ #:]*(?:number |no\. ?)?{_NUMBER}"
_WINNER = re.compile(
    rf"{_PLAYER}(?:(?!player).){{0,60}}?\b(?:wins?|won|winner|victor\w*)\b"
    rf"|\b(?:winner|winning player|won by|congrat\w*|victory)\b\D{{0,25}}?{_NUMBER}"
    rf"|^\W*{_NUMBER} (?:wins|won|is the winner)"
)
_NOBODY = re.compile(
    r"\bno[ -]?(?:win|one\b|body|player)|\bnone\b|\b(?:a draw|tied?|not win|without a winner)\b"
    r"|^\W*draw\W*$"
)
_TALLY = re.compile(r"\b(?:tally|total|sum)(?: is| now)*\W{0,4}?(-?\d{1,9})")


def lines_of(output: str) -> list[str]:
    return [line for line in output.lower().replace("\0", "").splitlines() if line.strip()]


def read_winner(output: str, fixed: Collection[str] = ()) -> int | None:
    """None if the last lines do not say. `fixed` lines, such as a banner, are in every game."""
    varying = [line for line in lines_of(output[-_LAST_CHARACTERS:]) if line not in fixed]
    lines = varying[-LAST_LINES:]
    for line in reversed(lines):
        if not _NOBODY.search(line) and (found := _WINNER.search(line)):
            who = next(filter(None, found.groups()))
            return int(_NUMBERS.get(who, who))
    return NOBODY if any(map(_NOBODY.search, lines)) else None


def read_tallies(output: str, fixed: Collection[str] = ()) -> list[int]:
    """The tally after each turn. Banners and results are skipped, as they may quote the goal."""
    turns = (line for line in lines_of(output) if line not in fixed and not _NOBODY.search(line))
    return [int(each) for line in turns for each in _TALLY.findall(line)]

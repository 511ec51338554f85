"""The parser of a game's result in a submission's free-form output."""

import re

from harness.assignments.twentyone.reading import THEM, US
from harness.assignments.twentyone.rules import Ending

_OPPONENT = rf"{THEM}|i"
_WINS = r"wi+n+(?:s|ner)?|wo+n(?!')|beats?|victor\w*"
_LOSES = r"lo+ses?|loser|lost|(?:been |was |were |got )(?:defeated|beaten|beat)"
_FAILS = r"(?:did not|didn't|do not|don't|does not|doesn't|could not|couldn't|not|failed to)"
_FILLER = r"(?:'ve|'re|'s| have| has| are| is| a| the| just| totally| 1){0,3}"
_TIES = (
    r"tied?|ties|push(?:ed)?|stand-?off|stalemate|no winners?"
    r"|(?<!you )(?<!to )(?<!dealer )(?<!not )(?<!t )(?<!the )draw(?! (?:a|an|another|cards?)\b)"
    r"|(?:nobody|no one|neither\b.{0,20}) (?:wins|won)"
)
# Clauses that wish or explain, and announce nothing.
_ASIDE = re.compile(
    r"\b(?:maybe|perhaps|hope\w*|if|try to|you'll|you will|can't|cannot)\b[^.,!?\n]*"
)


def _beats(winner: str, loser: str) -> str:
    return (
        rf"\b(?:{winner}){_FILLER} (?:{_WINS}|defeated)\b(?<!are defeated)(?<!is defeated)"
        rf"|\b(?:{loser}){_FILLER} (?:{_LOSES}|{_FAILS} (?:win|beat))\b"
        rf"|\b(?:winner(?: is|:)|(?:win|victory|game|round) (?:for|goes to))[ .]*(?:the )?"
        rf"(?:{winner})\b"
    )


def _busts(who: str) -> str:
    return rf"\b(?:{who}){_FILLER} (?:went |gone |goes )?(?:bust|over)"


_STATEMENTS = (
    {Ending.TIED: rf"\b(?:{_TIES})\b"},
    {Ending.WON: _beats(US, _OPPONENT), Ending.LOST: _beats(_OPPONENT, US)},
)
_HINTS = (
    {Ending.WON: rf"\b(?:{_WINS})\b", Ending.LOST: rf"\b(?:{_LOSES}|loss|defeat(?:ed)?)\b"},
    {
        Ending.WON: rf"congrat|well done|{_busts(THEM)}",
        Ending.LOST: rf"sorry|better luck|too bad|^\W*bust|{_busts(US)}",
    },
)


def read_ending(text: str, *, hints: bool = True) -> Ending | None:
    """The plainest kind of wording that matches decides. None if it names no result, or two."""
    text = _ASIDE.sub("", text.lower())
    for patterns in (*_STATEMENTS, *_HINTS) if hints else _STATEMENTS:
        found = [ending for ending, pattern in patterns.items() if re.search(pattern, text, re.M)]
        if found:
            return found[0] if len(found) == 1 else None
    return None


def stated_endings(text: str) -> list[Ending]:
    """The different results that the lines of a text state outright, in order."""
    stated = (read_ending(line, hints=False) for line in text.splitlines())
    return list(dict.fromkeys(filter(None, stated)))

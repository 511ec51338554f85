"""Reading a game's result out of whatever words a submission prints."""

import re

from harness.assignments.twentyone.reading import THEM, US
from harness.assignments.twentyone.rules import Ending

_WINS = r"win(?:s|ner)?|won|beats?|victor\w*"
_LOSES = r"lo+ses?|loser|lost|defeated|beaten"
_FILLER = r"(?:'ve|'re|'s| have| has| are| is| a| the| just| totally){0,3}"
_TIES = (
    r"tied?|ties|push(?:ed)?|stand-?off|stalemate|no winner"
    r"|(?<!you )(?<!to )(?<!dealer )draw(?! (?:a|an|another|cards?)\b)"
    r"|(?:nobody|no one|neither\b.{0,20}) (?:wins|won)"
)


def _beats(winner: str, loser: str) -> str:
    return (
        rf"\b(?:{winner}){_FILLER} (?:{_WINS})\b"
        rf"|\b(?:{loser}){_FILLER} (?:{_LOSES}|(?:did not|didn't) win)\b"
        rf"|winner(?: is|:)(?: the)? (?:{winner})"
    )


def _busts(who: str) -> str:
    return rf"\b(?:{who}){_FILLER} (?:went )?(?:bust|over)"


_STATEMENTS = (
    {Ending.TIED: rf"\b(?:{_TIES})\b"},
    {Ending.WON: _beats(US, THEM), Ending.LOST: _beats(THEM, US)},
)
_HINTS = (
    {Ending.WON: rf"\b(?:{_WINS})\b", Ending.LOST: rf"\b(?:{_LOSES}|loss|defeat)\b"},
    {
        Ending.WON: rf"congrat|well done|{_busts(THEM)}",
        Ending.LOST: rf"sorry|better luck|too bad|^\W*bust|{_busts(US)}",
    },
)


def read_ending(text: str, *, hints: bool = True) -> Ending | None:
    """The plainest kind of wording that matches decides. None if it names no result, or two."""
    for patterns in _STATEMENTS + _HINTS * hints:
        found = [each for each in patterns if re.search(patterns[each], text, re.MULTILINE)]
        if found:
            return found[0] if len(found) == 1 else None
    return None

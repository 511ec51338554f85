"""Reading hands out of whatever words a submission prints."""

import re
from typing import NamedTuple

PLAYER, DEALER = "player", "dealer"
_MAX_TEXT = 6000  # between two questions; a banner is far shorter

THEM = r"dealer|house|banker|computer|cpu|opponent"
US = r"player|you|user"
_OWNER = re.compile(rf"\b(?:({THEM})|{US})(?:'?s|r)?\b(?: ?1\b(?='|:| hand))?")
_NUMBER = r"(?<![\w.])-?\d{1,10}(?![\w/]|\.\d)"
_BETWEEN_CARDS = r"[ \t,+|;\[\]]|-(?=[ \t])|and\b|\)[ ,]*\(|\n(?=[ \t]*\d+[ \t]*\n)"
_RUN = re.compile(rf"{_NUMBER}(?:(?:{_BETWEEN_CARDS}){{1,12}}{_NUMBER})+")
_TOTAL_WORD = r"total|sum|score|value|points|count|worth"
_MARKED_TOTAL = re.compile(
    rf"(?:=|->|\b(?:{_TOTAL_WORD})(?:s|ing)?\b[a-z ]{{0,12}})[\s:=>(\[]*({_NUMBER})"
)
_BRACKETED_TOTAL = re.compile(
    rf"[(\[<{{] *({_NUMBER})(?: [a-z]+)? *[)\]>}}]|({_NUMBER}) (?:points|total)|[:>] *({_NUMBER})"
)


class Hand(NamedTuple):
    cards: tuple[int, ...]
    total: int | None = None  # as shown


class Screen(NamedTuple):
    """What was printed between two questions: each owner's hands in order, then other words."""

    hands: dict[str, list[Hand]]
    after: str


def read_screen(text: str) -> Screen:
    text = text[-_MAX_TEXT:].lower().replace("\u2019", "'").replace("\r", "")
    hands: dict[str, list[Hand]] = {PLAYER: [], DEALER: []}
    owners = list(_OWNER.finditer(text))
    done = 0
    for owner, following in zip(owners, [*owners[1:], None], strict=False):
        start, theirs = owner.end(), hands[DEALER if owner[1] else PLAYER]
        chunk = text[start : following.start() if following else len(text)]
        run = _RUN.search(chunk)
        if run and _is_a_hand(chunk, run):
            total, end = _total_near(chunk, run)
            theirs.append(Hand(tuple(map(int, re.findall(_NUMBER, run[0]))), total))
            done = start + end
        elif theirs and theirs[-1].total is None:  # "Dealer's total: 14", on a line of its own
            if marked := _MARKED_TOTAL.search(chunk.partition("\n")[0]):
                theirs[-1] = theirs[-1]._replace(total=int(marked[1]))
                done = start + marked.end()
    return Screen(hands, text[done:])


def _is_a_hand(chunk: str, run: re.Match[str]) -> bool:
    """Not a sentence that happens to hold numbers, such as "you may type 0, 1"."""
    lead = chunk[: run.start()]
    is_prose = len(re.findall("[a-z]+", lead)) > 5 or re.search(
        r"[?!.]|draw|drew|dealt|stand|hit", lead
    )
    return not is_prose and lead.count("\n") < 3


def _total_near(chunk: str, run: re.Match[str]) -> tuple[int | None, int]:
    """The total that goes with some cards, and where the two end."""
    rest = "\n".join(chunk[run.end() :].split("\n")[:3])
    marked = _MARKED_TOTAL.search(rest)
    if not marked or re.search("stand|hit", rest[: marked.end()]):
        marked = _BRACKETED_TOTAL.search(rest.partition("\n")[0])
    if marked:
        return int(next(filter(None, marked.groups()))), run.end() + marked.end()
    lead = chunk[: run.start()]
    marked = _MARKED_TOTAL.search(lead) or _BRACKETED_TOTAL.search(lead)
    return (int(next(filter(None, marked.groups()))) if marked else None), run.end()


def read_screens(texts: list[str]) -> list[Screen]:
    """A whole game. If every hand ends in what could be its total, unmarked, then it is one."""
    screens = [read_screen(text) for text in texts]
    bare = [
        hand
        for each in screens
        for hands in each.hands.values()
        for hand in hands
        if hand.total is None
    ]
    if all(
        len(cards) > 2 and (cards[-1] > 11 or cards[-1] == sum(cards[:-1])) for cards, _ in bare
    ):
        for hands in (hands for each in screens for hands in each.hands.values()):
            hands[:] = [
                Hand(it.cards[:-1], it.cards[-1]) if it.total is None else it for it in hands
            ]
    return screens


def player_hand(text: str) -> Hand | None:
    return next(reversed(read_screens([text])[0].hands[PLAYER]), None)

"""The parser of hands in a submission's free-form output."""

import re
from typing import NamedTuple

PLAYER, DEALER = "player", "dealer"
MAX_TEXT = 6000  # between two questions; a banner is far shorter
_HIGHEST_CARD = 11
_NEAR_LINES, _NEAR_WORDS = 4, 8  # cards this far from an owner's name are not that owner's

THEM = r"dealer|house|banker|bank|computer|cpu|opponent|croupier"
US = r"player|you|user|human"
_OWNER = re.compile(
    rf"\b(?:(?P<dealer>{THEM}|d(?= ?:))|(?P<player>{US}|p(?= ?:))|my|i(?= have))"
    r"(?:'?s|r)?(?:\b|(?=hand|cards|_))(?: ?1\b(?='|:| hand))?"
)
_NUMBER = r"(?<![\w.])-?\d{1,10}(?!\w|/\d|\.\d)"
_BETWEEN_CARDS = r"[ \t,+|;/\[\]-]|and\b|\)[ ,]*\(|\n(?=[ \t]*\d+[ \t]*(?:\n|=))"
_RUN = re.compile(rf"{_NUMBER}(?:(?:{_BETWEEN_CARDS}){{1,12}}?{_NUMBER})+")
_TOTAL_WORD = r"total|sum|score|value|points|count|worth|equal|adds? up|makes?"
_MARKED_TOTAL = re.compile(
    rf"(?:=|->|\b(?:{_TOTAL_WORD})(?:s|ing)?\b[a-z ]{{0,16}})[\s:=>(\[]*({_NUMBER})"
)
_BRACKETED_TOTAL = re.compile(
    rf"[(\[<{{] *({_NUMBER})(?: +[a-z]+)? *[)\]>}}]"
    rf"|({_NUMBER}) (?:points|pts|total|in all)|[:>] *({_NUMBER})"
)
# All that may stand between an owner and cards that are shown without a total.
_PLAIN_LEAD = re.compile(
    r"(?:[^a-z?!]|\b(?:hands?|cards?|ha(?:s|ve)|got|is|are|was|were|dealt|hold(?:s|ing)?|"
    r"show(?:s|ing)?|current(?:ly)?|final|new|now|contains|the|following|of|ve)\b)*"
)
_SHORT_HAND = re.compile(rf"{_PLAIN_LEAD.pattern}?({_NUMBER})?[\s,\](]*")
_KEY_FIRST = re.compile(
    r"(?<!\w)(?<!\w')(\w)\b[\])'\" =:.>-]+(?:(?:for|to|is) (?:a )?)?(hit|sta[ny])"
)
_KEY_LAST = re.compile(r"\b(hit|sta[ny])d?[ (\[=:'\"-]+(?:(?:press|type|enter) )?(\w)\b")


class Hand(NamedTuple):
    cards: tuple[int, ...]
    total: int | None = None  # as shown

    def __str__(self) -> str:
        return " ".join(map(str, self.cards))

    def at_most(self, size: int) -> int:
        """The highest total that it can have with so many cards."""
        return sum(self.cards) + _HIGHEST_CARD * (size - len(self.cards))


class Screen(NamedTuple):
    """What was printed between two questions.

    `hands` has each owner's in order, and `partial_hands` a total that came with one card or none.
    `between` is the text from the first hand on, and `after` what follows the last.
    """

    hands: dict[str, list[Hand]]
    partial_hands: dict[str, Hand]
    between: str
    after: str


def plain(text: str) -> str:
    return text[-MAX_TEXT:].lower().replace("\u2019", "'").replace("\r", "")


def read_screen(text: str) -> Screen:
    text = re.sub(r"(?<=\d)(?:/21\b|[-/](?=\d))", " ", plain(text))  # as in 14/21 and 10-4
    hands: dict[str, list[Hand]] = {PLAYER: [], DEALER: [], "": []}
    partial_hands: dict[str, Hand] = {}
    first = done = 0
    for owner, start, end in _mentions(text):
        chunk, theirs = text[start:end], hands[owner]
        if found := _hand_in(chunk):
            hand, length = found
            earlier = partial_hands.get(owner)
            if hand.total is None and earlier and not earlier.cards:  # the total came first
                hand = hand._replace(total=earlier.total)
            theirs.append(hand)
            done = start + length
            first = first or done
        elif marked := _MARKED_TOTAL.search("\n".join(chunk.split("\n")[:2])):
            if theirs and theirs[-1].total is None:  # "Dealer's total: 14", on a line of its own
                theirs[-1] = theirs[-1]._replace(total=int(marked[1]))
                done = start + marked.end()
            elif owner and (short := _short_hand(chunk, marked)):
                partial_hands[owner] = short
    _assign_unowned(hands, text)
    return Screen(hands, partial_hands, text[first:], text[done:])


def _mentions(text: str) -> list[tuple[str, int, int]]:
    """Each owner that is named, and the span up to the next. "My" may be either, and is ""."""
    found = list(_OWNER.finditer(text))
    ends = [*(each.start() for each in found[1:]), len(text)]
    return [(each.lastgroup or "", each.end(), end) for each, end in zip(found, ends, strict=False)]


def _assign_unowned(hands: dict[str, list[Hand]], text: str) -> None:
    """If only one owner is named, a hand under another name, such as "my", is the other's."""
    unowned = hands.pop("")
    missing = [owner for owner, theirs in hands.items() if not theirs]
    if len(missing) != 1:
        return
    if not unowned:
        lines = [line for line in text.splitlines() if not _OWNER.search(line)]
        unowned = [found[0] for found in map(_hand_in, lines) if found and found[0].total]
        for hand in (*hands[PLAYER], *hands[DEALER]):
            if hand in unowned:  # it is on the line after its owner's name
                unowned.remove(hand)
    hands[missing[0]] = unowned


def _hand_in(chunk: str) -> tuple[Hand, int] | None:
    """A hand and where it ends; not a sentence that holds numbers, such as "you may type 0, 1"."""
    run = _RUN.search(chunk)
    if run is None:
        return None
    lead = chunk[: run.start()]
    total, end = _total_near(chunk, run)
    is_near = lead.count("\n") < _NEAR_LINES and len(re.findall("[a-z]+", lead)) < _NEAR_WORDS
    if not is_near or (total is None and not _PLAIN_LEAD.fullmatch(lead)):
        return None
    return Hand(tuple(map(int, re.findall(_NUMBER, run[0]))), total), end


def _short_hand(chunk: str, total: re.Match[str]) -> Hand | None:
    lead = _SHORT_HAND.fullmatch(chunk[: total.start()])
    if lead is None:
        return None
    hand = Hand((int(lead[1]),) if lead[1] else (), int(total[1]))
    return hand if sum(hand.cards) <= min(int(total[1]), _HIGHEST_CARD) else None


def _total_near(chunk: str, run: re.Match[str]) -> tuple[int | None, int]:
    """The total that goes with some cards, and where the two end."""
    rest = "\n".join(chunk[run.end() :].split("\n")[:3])
    marked = _MARKED_TOTAL.search(rest)
    if not marked or re.search("stand|hit", rest[: marked.end()]):
        marked = _BRACKETED_TOTAL.search(rest.partition("\n")[0])
    if marked:
        return _number_of(marked), run.end() + marked.end()
    lead = chunk[: run.start()]
    marked = _MARKED_TOTAL.search(lead) or _BRACKETED_TOTAL.search(lead)
    return (_number_of(marked) if marked else None), run.end()


def _number_of(match: re.Match[str]) -> int:
    return int(next(filter(None, match.groups())))


def read_screens(texts: list[str]) -> list[Screen]:
    """A whole game. If every hand ends in what could be its total, unmarked, then it is one."""
    screens = [read_screen(text) for text in texts]
    lists = [hands for screen in screens for hands in screen.hands.values()]
    unmarked = [hand for hands in lists for hand in hands if hand.total is None]
    if all(_may_end_in_total(hand.cards) for hand in unmarked):
        marked = {hand: Hand(hand.cards[:-1], hand.cards[-1]) for hand in unmarked}
        for hands in lists:
            hands[:] = (marked.get(hand, hand) for hand in hands)
    return screens


def _may_end_in_total(numbers: tuple[int, ...]) -> bool:
    *cards, last = numbers
    return len(cards) > 1 and (last > _HIGHEST_CARD or last == sum(cards))


def last_hands(texts: list[str]) -> dict[str, Hand]:
    """The last that each owner is shown to have."""
    screens = read_screens(texts)
    return {owner: hands[-1] for it in screens for owner, hands in it.hands.items() if hands}


def player_hand(text: str) -> Hand | None:
    return last_hands([text]).get(PLAYER)


def read_keys(prompt: str) -> tuple[str, str] | None:
    """What a prompt says to type for a stand and for a hit, if that is beyond doubt."""
    prompt = plain(prompt)
    readings = set()
    for pairs in (_KEY_FIRST.findall(prompt), [each[::-1] for each in _KEY_LAST.findall(prompt)]):
        stand = {key for key, word in pairs if word != "hit"}
        hit = {key for key, word in pairs if word == "hit"}
        if len(stand) == len(hit) == 1 and stand != hit:
            readings.add((stand.pop(), hit.pop()))
    return readings.pop() if len(readings) == 1 else None

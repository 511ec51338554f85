"""The attribution of many games' faults to the fewest items that explain them all."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from harness.assignments.twentyone.game_check import judge
from harness.assignments.twentyone.reading import DEALER, PLAYER, Screen, read_screens
from harness.assignments.twentyone.record import Fault, Game, Verdict
from harness.assignments.twentyone.rules import HIT, STAND, Ending, Item

_OTHER = {HIT: STAND, STAND: HIT, PLAYER: DEALER, DEALER: PLAYER}
_WORDS_SHOWN = 80  # characters
# A mix-up is believed if the share of faulty games is at least the first of these, and undoing it
# leaves less than the second in a sample of them.
_FAULTY_BEFORE, _FAULTY_AFTER = 1 / 3, 1 / 4
_MIX_UP_SAMPLE = 20


def assign(faults: Sequence[Fault], already: Iterable[Item] = ()) -> dict[Item, Fault]:
    """Each item to charge, with its example. A fault that a charged item explains costs no more."""
    blame: dict[Item, Fault] = {}
    charged = set(already)
    while left := [each for each in faults if charged.isdisjoint(each.suspects)]:
        # Anything can go wrong in a long hand, so what short ones show is settled first.
        left = [
            each for each in left if len(each.suspects) == 1 or not each.is_in_long_hand
        ] or left
        left = [each for each in left if len(each.suspects) == 1] or left
        item = _likeliest(left)
        blame[item] = next(each for each in left if each.suspects[0] is item)
        charged.add(item)
    return blame


def _likeliest(faults: list[Fault]) -> Item:
    """Of the first suspects, the one that explains most, and then the one most often first."""
    firsts = [each.suspects[0] for each in faults]
    return max(
        dict.fromkeys(firsts),
        key=lambda item: (sum(item in each.suspects for each in faults), firsts.count(item)),
    )


def faults_of(verdicts: Sequence[Verdict]) -> list[Fault]:
    """A result that is never named rightly, however it comes about, is a wrong message."""
    faults = [fault for verdict in verdicts for fault in verdict.faults]
    named = {
        each.closing.ending for each in verdicts if each.closing and each.closing.is_understood
    }
    deciders: dict[tuple[Ending, Ending], set[Item]] = defaultdict(set)
    for fault in faults:
        if fault.swap and fault.swap[0] not in named:
            deciders[fault.swap] |= {Item.CHECK, Item.CLOSEST}.intersection(fault.suspects)
    misnamed = {swap for swap, items in deciders.items() if len(items) > 1}
    return [it._replace(suspects=(Item.MESSAGE,)) if it.swap in misnamed else it for it in faults]


def weigh_closing_words(verdicts: Sequence[Verdict]) -> None:
    """Amend the verdicts whose last words were not understood, by comparing them with the rest.

    Lines that follow every result are ignored. If each result has other words of its own, the
    decisions are right, and only the words need a person.
    """
    closings = [each.closing for each in verdicts if each.closing]
    has_variety = len({each.ending for each in closings}) > 1
    farewell = frozenset.intersection(*(each.lines for each in closings)) if has_variety else set()
    meanings: dict[frozenset[str], set[Ending]] = defaultdict(set)
    for each in closings:
        meanings[each.lines].add(each.ending)
    for verdict in verdicts:
        if not (closing := verdict.closing) or closing.is_understood:
            continue
        words = " / ".join(sorted(closing.lines - farewell))[:_WORDS_SHOWN]
        is_consistent = len(meanings[closing.lines]) == 1
        if closing.decider is Item.CHECK or (words and is_consistent):
            verdict.proven.add(closing.decider)
        if words:
            doubt = f"{closing.expected}, and it is not clear that {words!r} says so"
            items = (Item.MESSAGE,) if is_consistent else (Item.MESSAGE, closing.decider)
            verdict.unclear |= dict.fromkeys(items, doubt)
        else:
            fault = Fault((Item.MESSAGE,), closing.expected, "no result is printed", verdict.game)
            verdict.faults.append(fault)


def _with_answers_reversed(game: Game) -> Verdict:
    answers = [_OTHER[each] for each in game.answers]
    return judge(game._replace(answers=answers, typed=game.typed or game.answers, dealt=None))


def _with_names_swapped(game: Game) -> Verdict:
    def swap(screen: Screen) -> Screen:
        hands = {_OTHER[owner]: each for owner, each in screen.hands.items()}
        partial_hands = {_OTHER[owner]: each for owner, each in screen.partial_hands.items()}
        return screen._replace(hands=hands, partial_hands=partial_hands)

    return judge(game._replace(dealt=None), [swap(each) for each in read_screens(game.screens)])


def _with_one_hand_twice(game: Game) -> Verdict:
    """A game that never shows the other hand proves only that the program does not crash."""
    screens = read_screens(game.screens)
    is_copy = all(each.hands[PLAYER] == each.hands[DEALER] for each in screens)
    return Verdict(game, proven={Item.CRASH}) if is_copy else judge(game)


def _can_show_a_mix_up(game: Game) -> bool:
    """The player must have made a choice, and been dealt cards that differ."""
    hands = read_screens(game.screens[:1])[0].hands[PLAYER]
    return bool(game.answers) and any(len(set(hand.cards)) > 1 for hand in hands)


_MIX_UPS: tuple[tuple[Callable[[Game], Verdict], Item, str, str], ...] = (
    (_with_answers_reversed, Item.PROMPT, "0 is a stand and 1 a hit", "it is the other way round"),
    (_with_names_swapped, Item.SHOW, "each hand has its owner's name", "the names are swapped"),
    (_with_one_hand_twice, Item.SHOW, "both hands are shown", "one is shown under both names"),
)


def undo_mix_up(verdicts: Sequence[Verdict]) -> Sequence[Verdict]:
    """If most games are faulty only because two things are mixed up, that is the one fault."""
    faulty = [each.game for each in verdicts if each.faults]
    example = next(filter(_can_show_a_mix_up, faulty), None)
    if example is None or len(faulty) < len(verdicts) * _FAULTY_BEFORE:
        return verdicts
    sample = faulty[:_MIX_UP_SAMPLE]
    for rejudge, item, expected, actual in _MIX_UPS:
        if sum(bool(rejudge(game).faults) for game in sample) < len(sample) * _FAULTY_AFTER:
            amended = [rejudge(each.game) for each in verdicts]
            amended[0].faults.append(Fault((item,), expected, actual, example))
            return amended
    return verdicts

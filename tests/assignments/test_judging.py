"""The referee, on the text of games that a model of the handout plays."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.assignments.game25 import rules as rules25
from harness.assignments.game25.reading import NOBODY
from harness.assignments.twentyone import blame, rules
from harness.assignments.twentyone.cases import CASES
from harness.assignments.twentyone.game_check import judge
from harness.assignments.twentyone.record import Fault, Game
from harness.assignments.twentyone.rigging import DealOrder, stack
from harness.assignments.twentyone.rules import Ending, Item
from harness.testing.results import Result

WORDS = {Ending.WON: "You won!", Ending.TIED: "You tied!", Ending.LOST: "You lost..."}


def play(deck, choices, *, stands=17, check=rules.forced_ending, words=WORDS, keys="01", add=sum):
    cards, choices = iter(deck), itertools.chain(choices, itertools.repeat("0"))
    opening = [next(cards) for _ in range(4)]
    player, dealer = opening[::2], opening[1::2]
    screens, answers = [], []
    while True:
        hands = {"Dealer": dealer, "Player": player}.items()
        screen = "".join(f"{who}: {' '.join(map(str, it))} = {add(it)}\n" for who, it in hands)
        if ending := check(add(player), add(dealer)):
            break
        screens.append(f"{screen}Hit or stand? ")
        answers.append(next(choices))
        if answers[-1] == keys[1]:
            player.append(next(cards))
        elif add(dealer) >= stands:
            screen, ending = "", rules.compared_ending(add(player), add(dealer))
            break
        if add(dealer) < stands:
            dealer.append(next(cards))
    return Game([*screens, f"{screen}{words[ending]}\n"], answers, Result("", "", 0, service=10))


def verdicts_for(**bug):
    verdicts = [judge(play(stack(case, DealOrder()), case.answers, **bug)) for case in CASES]
    verdicts = blame.undo_mix_up(verdicts)
    blame.weigh_closing_words(verdicts)
    return verdicts


@pytest.mark.parametrize(
    ("player", "dealer", "ending"),
    [
        (21, 21, Ending.TIED),
        (21, 22, Ending.WON),
        (22, 22, Ending.LOST),
        (20, 22, Ending.WON),
        (20, 21, None),
    ],
)
def test_totals_are_checked_in_the_order_of_the_handout(player, dealer, ending):
    assert rules.forced_ending(player, dealer) is ending


@given(st.permutations(rules.DECK), st.text("01", max_size=8))
def test_a_game_by_the_rules_has_no_fault(deck, choices):
    verdict = judge(play(deck, choices))
    assert (verdict.faults, verdict.unclear) == ([], {})


@pytest.mark.parametrize("case", CASES)
def test_a_stacked_deck_deals_its_case_and_no_hand_beyond_the_promise(case):
    deck = stack(case, DealOrder())
    assert sorted(deck) == sorted(rules.DECK)
    assert judge(play(deck, case.answers)).totals == (sum(case.player), sum(case.dealer))
    assert max(len(case.player), len(case.dealer)) <= rules.PROMISED_HAND


def dealer_on_21_wins(player, dealer):
    return rules.forced_ending(player, dealer) or (Ending.LOST if dealer == 21 else None)


@pytest.mark.parametrize(
    ("bug", "items"),
    [
        ({"stands": 16}, {Item.LOOP}),
        ({"stands": 18}, {Item.LOOP}),
        ({"check": dealer_on_21_wins}, {Item.CHECK}),
        ({"keys": "10"}, {Item.PROMPT}),
        ({"add": lambda cards: sum(cards) + 1}, {Item.TOTALS}),
        ({"words": WORDS | {Ending.TIED: "You lost..."}}, {Item.MESSAGE}),
        ({"words": WORDS | {Ending.WON: ""}}, {Item.MESSAGE}),
        ({"stands": 18, "check": dealer_on_21_wins}, {Item.LOOP, Item.CHECK}),
    ],
)
def test_each_bug_is_charged_once_to_its_own_item(bug, items):
    assert set(blame.assign(blame.faults_of(verdicts_for(**bug)))) == items


def test_unknown_words_that_differ_by_result_leave_only_the_message_in_doubt():
    verdicts = verdicts_for(words=dict(zip(Ending, ("Gagne", "Egal", "Perdu"), strict=True)))
    assert {item for each in verdicts for item in each.unclear} == {Item.MESSAGE}
    assert not blame.faults_of(verdicts)


def test_unknown_words_that_serve_two_results_leave_the_decisions_in_doubt_too():
    verdicts = verdicts_for(words=dict(zip(Ending, ("Gagne", "Perdu", "Perdu"), strict=True)))
    doubts = {item for each in verdicts for item in each.unclear}
    assert doubts == {Item.MESSAGE, Item.CHECK, Item.CLOSEST}


@given(st.lists(st.lists(st.sampled_from(Item), min_size=1, max_size=3, unique=True), max_size=8))
def test_every_fault_is_explained_by_a_charged_item(suspects):
    charged = blame.assign([Fault(tuple(each), "", "", None) for each in suspects])
    assert all(charged.keys() & each for each in suspects)
    assert all(fault.suspects[0] is item for item, fault in charged.items())


def test_game_25_is_won_on_exactly_25():
    model = rules25.Model(order=(0, 1, 2, 3), rising=(0x00, 0x30))
    assert model.winner([0x0D, 0x3C, 0x11, 0x11]) == 2
    assert model.winner([0x0D, 0x3D, 0x21, 0x11]) == 3
    assert model.winner([0x0D, 0x3D, 0x22, 0x11]) == NOBODY

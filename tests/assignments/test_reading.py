import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.assignments.game25.reading import NOBODY, read_tallies, read_winner
from harness.assignments.twentyone.endings import read_ending, stated_endings
from harness.assignments.twentyone.reading import (
    DEALER,
    PLAYER,
    Hand,
    player_hand,
    read_keys,
    read_screens,
)
from harness.assignments.twentyone.rules import Ending

NAMES = [
    ("Dealer's hand: ", "Player's hand: "),
    ("DEALER  ", "YOU  "),
    ("The dealer has ", "You have "),
    ("House cards:\n", "Your cards:\n"),
    ("My hand: ", "Your hand: "),
    ("Dealer: ", "Player 1: "),
    ("D: ", "P: "),
    ("Dealer\u2019s Hand - ", "Your Hand - "),
]
TOTALS = [" = {}", "= {}", " ({})", " [total {}]", "\nTotal: {}", "  Sum is {}", " -> {}", " | {}"]
BANNERS = ["", "Welcome to 21!\n", "You need 21 to win. The dealer stands on 17, 18, 19 or 20.\n"]
ASIDES = ["", "Dealer draws a card\n", "You drew a 5\n", "Round 2\n", "-----\n\n"]
PROMPTS = ["What would you like to do? (0 = stand, 1 = hit): ", "You may type 0, 1\n> ", ""]
CARDS = st.lists(st.integers(1, 11), min_size=2, max_size=9).map(tuple)


def last_hands(text):
    (screen,) = read_screens([text])
    return {owner: hands[-1] for owner, hands in screen.hands.items() if hands}


@given(
    dealer=CARDS,
    player=CARDS,
    names=st.sampled_from(NAMES),
    gap=st.sampled_from([" ", ", ", " + ", "\t", "-", " | "]),
    total=st.sampled_from(TOTALS),
    before=st.tuples(st.sampled_from(BANNERS), st.sampled_from(ASIDES)),
    prompt=st.sampled_from(PROMPTS),
    step=st.sampled_from([1, -1]),
)
def test_hands_are_read_in_any_layout(dealer, player, names, gap, total, before, prompt, step):
    lines = [
        f"{name}{gap.join(map(str, cards))}{total.format(sum(cards))}\n"
        for name, cards in zip(names, (dealer, player), strict=True)
    ]
    assert last_hands("".join([*before, *lines[::step], prompt])) == {
        DEALER: Hand(dealer, sum(dealer)),
        PLAYER: Hand(player, sum(player)),
    }


@pytest.mark.parametrize(
    "text",
    [
        "Dealer: 10 4 = 14   Player: 3 5 = 8\n",
        "Dealer: 10 4\nPlayer: 3 5\nDealer's total: 14\nPlayer's total: 8\n",
        "Dealer: 10-4 (14/21)\nYou: 3-5 = 8/21\n",
        "Dealer (14): 10 4\nYou (8): 3 5\n",
        "Dealer: [10] [4] (14 points)\nYou: [3] [5] (8 points)\n",
        "Dealer:\n10\n4\n= 14\nPlayer:\n3\n5\n= 8\n",
        "Dealer: 10 4 = 14\nStudent B's hand: 3 5 = 8\n",
        "Dealer has 10 and 4, for a total of 14.\nYou have 3 and 5, for a total of 8.\n",
        "Dealer's hand: 10 4 = 14\nPlayer's hand: 3 5 = 8\nYour total is 8. Hit (1) or stand (0)?",
        "Dealer's total: 14\nDealer's cards: 10 4\nYour total: 8\nYour cards: 3 5\n",
    ],
)
def test_totals_are_found_wherever_they_stand(text):
    assert last_hands(text) == {DEALER: Hand((10, 4), 14), PLAYER: Hand((3, 5), 8)}


def test_a_wrong_or_missing_total_is_reported_as_shown():
    assert player_hand("Your hand: 3 5 = 9\n") == Hand((3, 5), 9)
    assert player_hand("Your hand: 3 5\n") == Hand((3, 5), None)


@given(st.text(alphabet="dealer you hand total:=()-\n 0123456789\u0663\u00b2", max_size=200))
def test_any_text_can_be_read_without_an_error(text):
    assert all(len(hand.cards) >= 2 for hand in last_hands(text).values())
    assert read_ending(text) is None


@pytest.mark.parametrize(
    ("prompt", "keys"),
    [
        ("What would you like to do? (0 = stand, 1 = hit): ", ("0", "1")),
        ("Hit (1) or stand (0)? ", ("0", "1")),
        ("hit = 1, stand = 0: ", ("0", "1")),
        ("Enter 1 to hit or 0 to stand", ("0", "1")),
        ("Hit - 1 Stand - 0", ("0", "1")),
        ("1) Stand\n2) Hit\n", ("1", "2")),
        ("Type 'h' for hit, 's' for stand", ("s", "h")),
        ("Hit or stand? (1/0) ", None),
    ],
)
def test_the_keys_that_a_prompt_offers_are_read(prompt, keys):
    assert read_keys(prompt) == keys


WORDINGS = {
    Ending.WON: "You won!|Congratulations, you won!|PLAYER WINS|Dealer busts! You win.|Winner!"
    "|You beat the dealer|The dealer loses.|Dealer went over 21|Blackjack! You've won",
    Ending.LOST: "You lost...|Sorry, you lose...|Dealer wins|Bust!|The house wins|You busted"
    "|You didn't win|You lose. Maybe you win next time|The winner is the dealer|I win!"
    "|You were defeated|The dealer beat you",
    Ending.TIED: "You tied!|It's a tie game!|It is a draw|Push|Nobody wins|Draw!|Sorry, a tie",
    None: "Thanks for playing|Game over|Dealer draws a card|Gagne !",
}


@pytest.mark.parametrize(
    ("text", "ending"), [(text, key) for key, row in WORDINGS.items() for text in row.split("|")]
)
def test_a_result_is_read_in_any_wording(text, ending):
    assert read_ending(text) is ending


def test_two_results_are_both_noticed():
    assert stated_endings("You tied!\nYou won!\n") == [Ending.TIED, Ending.WON]


@pytest.mark.parametrize(
    ("text", "winner"),
    [
        ("Player 2 wins\n", 2),
        ("P4 -> 25\nThe winner is player #4\nBye\n", 4),
        ("Congratulations, player three!\0", 3),
        ("Player 3 made 25 and has won\n", 3),
        ("Player 4 plays K, tally 0\nNo Winner\n", NOBODY),
        ("Nobody reached 25.\n", NOBODY),
        ("Game over\n", None),
    ],
)
def test_the_winner_of_game_25_is_read(text, winner):
    assert read_winner(text) == winner


def test_a_banner_holds_no_tally():
    banner = "make the total 25"
    assert read_tallies(f"{banner}\ntally 3\nTotal = -4\n", {banner}) == [3, -4]

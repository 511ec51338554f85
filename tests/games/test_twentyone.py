import random

import pytest

from tests.games import models
from tests.games.models import PROMPT, VALUES, answers_for

WON, TIED, LOST = "You won!", "You tied!", "You lost..."


def rigged(asm, top):
    return asm.play("twentyone", random=answers_for(VALUES, list(map(int, top.split()))))


@pytest.mark.parametrize(
    ("top", "answers", "dealer", "player", "result"),
    [
        pytest.param(
            "1 10 4 4 11 6 3 1", "1110", "10 4 6 = 20", "1 4 11 3 1 = 20", TIED, id="handout 1"
        ),
        pytest.param("4 4 6 6 5 10 9", "11", "4 6 10 = 20", "4 6 5 9 = 24", LOST, id="handout 2"),
        pytest.param(
            "3 1 5 4 2 2 8 10", "110", "1 4 2 10 = 17", "3 5 2 8 = 18", WON, id="handout 3"
        ),
        pytest.param("10 11 11 10", "", "11 10 = 21", "10 11 = 21", TIED, id="21 against 21"),
        pytest.param(
            "10 11 5 10 6", "1", "11 10 = 21", "10 5 6 = 21", TIED, id="dealer on 21 plays on"
        ),
        pytest.param("10 10 6 6 9 10", "1", "10 6 10 = 26", "10 6 9 = 25", LOST, id="both bust"),
        pytest.param("10 11 9 11", "", "11 11 = 22", "10 9 = 19", WON, id="over before the prompt"),
        pytest.param(
            "10 2 2 3 5 7 8", "010", "2 3 5 8 = 18", "10 2 7 = 19", WON, id="hit after stand"
        ),
        pytest.param(
            "1 10 1 10 1 1 2 2 2 2 3 3 3",
            "1" * 9,
            "10 10 = 20",
            "1 1 1 1 2 2 2 2 3 3 3 = 21",
            WON,
            id="11 cards",
        ),
    ],
)
def test_a_rigged_game_on_a_terminal(asm, top, answers, dealer, player, result):
    game = rigged(asm, top)
    for answer in answers:
        game.expect(PROMPT)
        game.send(answer)
    assert game.finish().status == 0
    lines = game.transcript.splitlines()
    assert [line for line in lines if "hand:" in line][-2:] == [
        f"Dealer's hand: {dealer}",
        f"Player's hand: {player}",
    ]
    assert lines[-1] == result
    assert game.transcript.count(PROMPT) == len(answers)


def test_a_slip_asks_again_and_spaces_do_not_matter(asm):
    game = rigged(asm, "10 10 9 8")
    for slip in ("", "hit", "2", "10", "0 1", "-0", "é", "0" + " " * 300 + "x"):
        game.expect(PROMPT)
        game.send(slip)
        game.expect("Please type 0 or 1.\n")
    game.send(" \t0 ")
    game.expect(WON)


def test_the_end_of_input_ends_the_game_with_a_message_and_status_1(asm):
    game = rigged(asm, "10 10 9 8")
    game.expect(PROMPT)
    game.send("\x04")
    assert game.finish().status == 1
    assert "No more input" in game.transcript


def test_seeded_games_agree_with_a_model_that_uses_javas_generator(asm):
    for seed in (*range(300), -5):
        answers = random.Random(seed).choices((0, 1), k=30)
        deck = models.shuffled(VALUES, models.JavaRandom(seed).below)
        result = asm.run("twentyone", seed=seed, stdin="".join(f"{each}\n" for each in answers))
        assert (result.stdout, result.status) == (models.twentyone(deck, answers), 0)


def test_all_pairs_of_totals(asm):
    game = asm.load("twentyone")

    def message(function, player, dealer):
        address = game.call(function, player, dealer).unsigned
        return address and game.read(address, 12).decode().partition("\n")[0]

    for player in range(2, 32):
        for dealer in range(2, 28):
            at_21 = TIED if dealer == 21 else WON
            forced = at_21 if player == 21 else LOST if player > 21 else WON if dealer > 21 else 0
            assert message("judge_totals", player, dealer) == forced
            closer = WON if player > dealer else LOST if player < dealer else TIED
            assert message("compare_totals", player, dealer) == closer


def test_shuffling_and_dealing_all_52_cards(asm):
    game = asm.load("twentyone", seed=3)
    game.call("shuffle_deck")
    deck = game.read("deck", 52)
    assert list(deck) == models.shuffled(VALUES, models.JavaRandom(3).below)
    game.call("deal_opening_hands")
    assert game.read("player_hand", 3) == bytes([2, deck[0], deck[2]])
    assert game.read("dealer_hand", 3) == bytes([2, deck[1], deck[3]])
    hand = bytearray(49)
    for _ in range(48):
        game.call("deal_card", hand)
    assert hand == bytes([48]) + deck[4:]
    assert game.call("hand_total", hand).value == sum(deck[4:])


def test_showing_checking_and_taking_turns(asm):
    game = asm.load("twentyone", stdin="x\n1\n0\nlast")
    game.write("player_hand", [2, 9, 5])
    game.write("dealer_hand", [2, 10, 4])
    assert game.call("show_hand", "Mine: ", bytes([1, 7])).output == "Mine: 7 = 7\n"
    assert game.call("check_scores").output == ""
    assert game.call("take_turns").output.count(PROMPT) == 2
    assert (
        game.call("show_hands").output == "Dealer's hand: 10 4 2 = 16\nPlayer's hand: 9 5 1 = 15\n"
    )
    assert game.call("ask_player").value == 0
    assert game.call("read_line").value == 1
    assert game.read("line", 6) == b"last\n\0"
    with pytest.raises(AssertionError, match=r"(?s)exited with status 0.*Bye"):
        game.call("end_game", "Bye")


def test_parse_answer_knows_every_character(asm):
    game = asm.load("twentyone")
    answers = {
        byte: game.call("parse_answer", bytes([32, byte, 10, 0])).value for byte in range(1, 256)
    }
    assert {byte: answer for byte, answer in answers.items() if answer != -1} == {48: 0, 49: 1}

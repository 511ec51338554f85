import errno
import itertools

import pytest

from harness.arch.aarch64 import AARCH64
from harness.run.native import restart
from harness.run.native.inferior import NativeInferior
from tests.games import models
from tests.games.models import CARDS, answers_for

CLUBS, HEARTS, SPADES, DIAMONDS = models.SUITS


def play(asm, *top):
    return asm.run("game25", random=answers_for(CARDS, top)).stdout.splitlines()


def test_the_example_of_the_assignment(asm):
    assert play(asm, CLUBS | 13, DIAMONDS | 12) == [
        "Player 1 plays K of clubs, tally 13",
        "Player 2 plays Q of diamonds, tally 25",
        "Player 2 wins",
    ]


@pytest.mark.parametrize(("suit", "tally"), [(CLUBS, 7), (HEARTS, -7), (SPADES, -7), (DIAMONDS, 7)])
def test_a_suit_acts_twice(asm, suit, tally):
    assert play(asm, suit | 7)[0].endswith(f"tally {tally}")


@pytest.mark.parametrize(
    ("winner", "faces"),
    [(2, [13, 12]), (3, [13, 11, 1]), (4, [13, 9, 2, 1]), (1, [13, 6, 3, 2, 1])],
)
def test_each_player_can_win(asm, winner, faces):
    assert play(asm, *faces)[len(faces) :] == [f"Player {winner} wins"]


def test_passing_25_is_no_win_but_coming_back_to_it_is(asm):
    lines = play(asm, CLUBS | 13, DIAMONDS | 13, HEARTS | 1)
    assert lines[1].endswith("tally 26")
    assert lines[3:] == ["Player 3 wins"]


def test_nobody_wins_when_the_cards_run_out_and_the_tally_is_then_zero(asm):
    lines = play(asm, *sorted(CARDS, key=lambda card: card & 0xF))
    assert len(lines) == 53
    assert lines[-2].endswith("tally 0")
    assert lines[-1] == "No Winner"


def test_seeded_games_agree_with_a_model(asm):
    for seed in (*range(300), -1, 2**63 - 1):
        result = asm.run("game25", seed=seed)
        assert (result.stdout, result.status) == (models.game25(models.game25_deck(seed)), 0)


def test_the_value_and_effect_of_all_52_cards(asm):
    game = asm.load("game25")
    for card in CARDS:
        face, suit = card & 0xF, models.SUITS[card & 0x30]
        assert game.call("card_value", card).int32 == (
            -face if suit in ("hearts", "diamonds") else face
        )
        assert game.call("apply_card", -3, card).int32 == -3 + models.NET_SIGN[suit] * face


def test_every_byte_below_the_last_whole_run_is_used_and_the_rest_are_drawn_again(asm):
    game = asm.load("game25", random=[*range(208), *range(208, 256), 60])
    assert [game.call("random_below", 52).int32 for _ in range(208)] == [*range(52)] * 4
    assert game.call("random_below", 52).int32 == 8


def test_an_interrupted_or_short_getrandom_is_tried_again(asm):
    game = asm.load("game25", random=[-errno.EINTR, b"", 200])
    assert game.call("random_byte").int32 == 200


def test_short_and_interrupted_writes_lose_nothing(asm, monkeypatch):
    """Every other write is interrupted, and the rest take five bytes at most."""
    make_call, turns = NativeInferior._system_call, itertools.count()

    def meddle(session, frame):
        event = make_call(session, frame)
        if frame["x8"] == AARCH64.linux.numbers["write"]:
            taken = session.probe.read(frame["x1"], min(frame["x2"], next(turns) % 2 * 5))
            session.streams.stdout += taken
            session.skip_call(len(taken) or -errno.EINTR)
        return event

    monkeypatch.setattr(NativeInferior, "_system_call", meddle)
    monkeypatch.setattr(restart, "HARMLESS", ("getrandom",))
    assert asm.run("game25", seed=1).stdout == models.game25(models.game25_deck(1))
    assert next(turns) > 500


def test_a_failing_getrandom_ends_the_game_with_status_1(asm):
    result = asm.run("game25", random=[-errno.ENOSYS])
    assert (result.stdout, result.status) == ("", 1)


def test_shuffling_and_dealing(asm):
    game = asm.load("game25", seed=5)
    game.call("shuffle_deck")
    deck = game.read("deck", 52)
    assert list(deck) == models.game25_deck(5)
    game.call("deal_hands")
    assert game.read("hands", 52) == b"".join(deck[player::4] for player in range(4))


def test_play_game_gives_the_winner(asm):
    game = asm.load("game25")
    game.write("hands", bytes([13] * 13 + [12] * 39))
    assert game.call("play_game").int32 == 2


@pytest.mark.parametrize("number", [0, 7, 10, -9, -182, 2**31 - 1, -(2**31)])
def test_append_number_writes_just_its_digits(asm, number):
    text = bytearray(len(str(number)))
    asm.load("game25").call("append_number", text, number)
    assert text.decode() == str(number)


def test_the_functions_that_print(asm):
    game, text = asm.load("game25"), bytearray(2)
    game.call("append_text", text, "hi")
    assert text == b"hi"
    assert game.call("write_all", b"abc", 2).output == "ab"
    assert (
        game.call("print_line", game.call("start_with_player", 3).unsigned).output == "Player 3\n"
    )
    assert (
        game.call("print_turn", 4, DIAMONDS | 10, -182).output
        == "Player 4 plays 10 of diamonds, tally -182\n"
    )
    assert [game.call("print_result", n).output for n in (0, 1)] == [
        "No Winner\n",
        "Player 1 wins\n",
    ]
    for name, arguments, status in (("fail", (), 1), ("exit", (3,), 3)):
        with pytest.raises(AssertionError, match=f"exited with status {status}"):
            game.call(name, *arguments)

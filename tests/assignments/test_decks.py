"""Telling a whole deck from one with wrong cards."""

from hypothesis import given
from hypothesis import strategies as st

from harness.assignments.game25.rules import PACK, has_even_suits

SUITS = st.lists(st.sampled_from(range(0, 256, 16)), min_size=4, max_size=4, unique=True)


def deck_of(suits, faces=range(1, 14)):
    return [suit + face for suit in suits for face in faces]


DECKS = SUITS.map(deck_of).flatmap(st.permutations)


@given(DECKS)
def test_any_four_suits_make_a_whole_deck_in_any_order(deck):
    assert PACK.is_whole(deck)
    assert not PACK.is_whole(deck[1:])


@given(DECKS, st.integers(0, 51), st.integers(0, 255))
def test_any_other_byte_in_place_of_a_card_is_the_one_that_is_named(deck, slot, byte):
    changed = [*deck[:slot], byte, *deck[slot + 1 :]]
    assert PACK.surplus(changed) == ([] if byte == deck[slot] else [byte])


@given(SUITS)
def test_faces_from_zero_are_not_a_whole_deck_but_may_be_another_numbering(suits):
    deck = deck_of(suits, range(13))
    assert PACK.surplus(deck) == sorted(suits)
    assert has_even_suits(deck)
    assert not has_even_suits([*deck[1:], suits[0] + 13])

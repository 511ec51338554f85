"""The games that a rigged deck steers to: each rule, at each of its edges."""

from typing import NamedTuple


class Case(NamedTuple):
    """The cards that each side is to get, and the player's answers. After those it stands."""

    player: tuple[int, ...]
    dealer: tuple[int, ...]
    answers: str = ""


CASES = (
    # The handout's three games.
    Case((1, 4, 11, 3, 1), (10, 4, 6), "1110"),
    Case((4, 6, 5, 9), (4, 6, 10), "11"),
    Case((3, 5, 2, 8), (1, 4, 2, 10), "110"),
    # Decided before the first question.
    Case((10, 11), (9, 8)),
    Case((11, 10), (10, 11)),
    Case((11, 11), (10, 7)),
    Case((10, 9), (11, 11)),
    Case((11, 11), (11, 11)),
    Case((10, 11), (11, 11)),
    Case((11, 11), (10, 11)),
    # A dealer on 21 plays on.
    Case((10, 9), (11, 10), "0"),
    Case((10, 5, 6), (11, 10), "1"),
    Case((5, 4, 3), (10, 5, 6), "10"),
    Case((10, 8), (10, 6, 5), "00"),
    # Both stand, at each edge.
    Case((10, 10), (10, 9), "0"),
    Case((10, 8), (10, 7), "0"),
    Case((9, 8), (10, 7), "0"),
    Case((10, 10), (11, 9), "0"),
    Case((10, 6), (10, 7), "0"),
    Case((10, 9), (10, 10), "0"),
    Case((1, 3), (9, 9), "0"),
    Case((10, 9), (10, 9), "0"),
    # Hits, up to each edge.
    Case((10, 7, 4), (10, 8), "1"),
    Case((10, 7, 5), (10, 7), "1"),
    Case((10, 7, 3), (10, 7), "10"),
    Case((10, 6, 9), (10, 6, 10), "1"),
    Case((10, 6, 5), (10, 6, 9), "1"),
    Case((10, 6, 5), (10, 4, 7), "1"),
    Case((4, 5, 6), (10, 6, 6), "1"),
    Case((5, 4, 2), (10, 6, 2), "10"),
    Case((5, 4, 2), (10, 7), "10"),
    # The dealer draws one card at a time, and a player who stood may hit.
    Case((10, 9), (10, 6, 1), "00"),
    Case((10, 9), (10, 6, 6), "0"),
    Case((10, 8), (2, 3, 4, 9), "000"),
    Case((10, 2, 7), (2, 3, 5, 8), "010"),
    # The longest hands that the handout promises.
    Case((1, 1, 1, 2, 2, 2, 3, 3, 4), (10, 8), "11111110"),
    Case((10, 9), (1, 1, 1, 2, 2, 2, 3, 3, 3), "00000000"),
)

"""The check of the shuffle, from the decks that many games are played with."""

from collections import Counter

from harness.assignments.decks import DECK_SIZE, Cards
from harness.assignments.evidence import has_failed
from harness.assignments.game25.outcomes import Outcomes
from harness.assignments.game25.rules import PACK, has_even_suits
from harness.assignments.game25.runner import FIRST_GAMES, SeriesRunner, UnclearError

_GAMES = 1000
_ENOUGH_TO_VARY = 30
# The mean square of each card's relative excess in each slot. The remainder of one random byte,
# which we accept, gives 0.002; swapping every slot with any of the 52 gives 0.014.
_MAX_BIAS = 0.008
# A card is in one slot too often beyond this multiple of the expected count, plus this margin.
_OUTLIER_FACTOR, _OUTLIER_MARGIN = 3, 12
_ENOUGH_TO_FILL = 10  # the expected count at which every card should have been in every slot

_RANDOM = "getrandom decides the order of the cards"
_WHOLE = "52 cards, with the faces 1 to 13 in each of four suits"
_EVEN = "each card lands in each slot once in 52 shuffles"


def shuffle_fault(runner: SeriesRunner) -> str | None:
    games = runner.own.first(FIRST_GAMES)
    first, moving = games[0], runner.moving_deck()
    is_alike = len({each.result.stdout for each in games}) == 1
    if is_alike and has_failed(first.result) and not moving:
        raise UnclearError("it crashed or hung before a shuffle could be seen")
    if not runner.seen.draws:
        return first.show(_RANDOM, "it never calls getrandom")
    if is_alike and len(games) >= _ENOUGH_TO_VARY:
        if not runner.deck:
            raise UnclearError(first.show(_RANDOM, "every seed gives this game; no deck was found"))
        # If our shuffle changes the result and its own does not, its own comes after the deal.
        preshuffled = runner.preshuffled.first(FIRST_GAMES) if moving else []
        if not moving or len({each.result.stdout for each in preshuffled}) > 1:
            return first.show(_RANDOM, "every seed gives this same game")
    if runner.wrong_deck:
        text = first.show(_WHOLE, PACK.describe(runner.wrong_deck))
        # The faces may only be numbered in another way, unless they are played as they stand.
        if has_even_suits(runner.wrong_deck) and not Outcomes(runner.own, is_fair=False).fits:
            raise UnclearError(text)
        return text
    if not moving:
        raise UnclearError(first.show(_EVEN, "no shuffled deck was found in its memory"))
    for game in (each for each in games if not has_failed(each.result)):
        if moving in game.decks and not PACK.is_whole(game.decks[moving]):
            return game.show("the same 52 cards in a new order", "some are lost, or doubled")
    seeds = range(len(games) + 1, _GAMES + 1)
    games += runner.timeouts.until_exhausted(runner.play(n, until=moving) for n in seeds)
    decks = [each.decks[moving] for each in games if PACK.is_whole(each.decks.get(moving, ()))]
    unevenness = _unevenness(decks)
    return unevenness and first.show(_EVEN, unevenness)


def _unevenness(decks: list[Cards]) -> str | None:
    landings = Counter(pair for deck in decks for pair in enumerate(deck))
    expected = len(decks) / DECK_SIZE
    if expected < 1:
        return None
    (slot, card), most = landings.most_common(1)[0]
    commonest = f"card {card:#04x} landed in slot {slot} in {most:,} of {len(decks):,}"
    if most > _OUTLIER_FACTOR * expected + _OUTLIER_MARGIN:
        return commonest
    never = DECK_SIZE**2 - len(landings)
    if expected > _ENOUGH_TO_FILL and never > DECK_SIZE / 2:
        return "some cards never land in some slots, as when the bound is one too small"
    squares = sum(times**2 for times in landings.values()) / expected
    chi_square = squares - len(decks) * DECK_SIZE
    bias = (chi_square - DECK_SIZE * (DECK_SIZE - 1)) / (len(decks) * DECK_SIZE)
    if len(decks) >= _GAMES and bias > _MAX_BIAS:
        return f"some orders are likelier than others, as when the bound is fixed: {commonest}"
    return None

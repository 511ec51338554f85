"""The checks of wins and winners: from the cards if possible, else by the odds."""

import math
from collections import Counter
from typing import NamedTuple

from harness.assignments.decks import Deck
from harness.assignments.evidence import has_failed
from harness.assignments.game25 import rules
from harness.assignments.game25.reading import NOBODY, read_tallies
from harness.assignments.game25.rules import GOAL, PLAYERS, Model
from harness.assignments.game25.runner import FIRST_GAMES, Playout, Series, UnclearError

SOMEBODY_WINS = 0.3147  # from 10^8 simulated games; each player takes a quarter, near enough
SIGMAS = 4.0  # a sound program is outside this by chance once in 16,000 submissions
_GAMES_FOR_ODDS, _GAMES_FOR_SHARES = 2000, 600
_FEWEST_GAMES, _FEWEST_WINS = 50, 40  # for the odds to tell anything
_COINCIDENCE = 1e-4  # the chance that one wrong model fits, below which a fit is believed
_UNUSUAL_ORDER = "no usual order of dealing gives these results; a card may be played twice"
_NO_DECK = "the odds are right, but no deck was found by which to judge a game"


class _Fit(NamedTuple):
    place: Deck
    model: Model

    def winner(self, game: Playout) -> int:
        return self.model.winner(game.decks[self.place])

    def explains(self, game: Playout) -> bool:
        return (self.winner(game) == NOBODY) == (game.winner == NOBODY)


class Outcomes:
    """The odds tell something only if the shuffle `is_fair`. `fits` share one goal."""

    def __init__(self, series: Series, is_fair: bool) -> None:
        self._series, self._is_fair = series, is_fair
        games = {(it.result.stdout, *it.decks.values()): it for it in series.first(FIRST_GAMES)}
        self._readable = [each for each in games.values() if each.winner is not None]
        self._suits = {
            place: suits
            for place in (self._readable[0].decks if self._readable else ())
            if len(orders := {each.decks.get(place, ()) for each in self._readable}) > 1
            and all(orders)
            and len(suits := rules.suits_of(set().union(*orders))) == rules.SUITS
        }
        self.fits = next(filter(None, (self._fitting(*each) for each in rules.GOALS)), [])

    def _fitting(self, goal: int, or_more: bool) -> list[_Fit]:
        """The models that agree with the program on which games have a winner."""
        wins = sum(each.winner != NOBODY for each in self._readable)
        if SOMEBODY_WINS**wins * (1 - SOMEBODY_WINS) ** (len(self._readable) - wins) > _COINCIDENCE:
            return []
        fits = (
            _Fit(place, model)
            for place, suits in self._suits.items()
            for model in rules.models(suits, goal, or_more)
        )
        return [fit for fit in fits if all(map(fit.explains, self._readable))]

    def goal_fault(self) -> str | None:
        for place, model in self.fits[:1]:
            right = _Fit(place, model._replace(goal=GOAL, or_more=False))
            game = next((each for each in self._readable if not right.explains(each)), None)
            return game and game.show(
                f"{_result(right.winner(game))} with these cards, as a win takes exactly {GOAL}",
                f"it ends when the cards come to {model.goal}{' or more' if model.or_more else ''}",
            )
        fault = self._tally_fault() or self._odds_fault(FIRST_GAMES)
        fault = fault or self._odds_fault(_GAMES_FOR_ODDS)
        if not fault:
            actual = _UNUSUAL_ORDER if self._suits else _NO_DECK
            raise UnclearError(self._readable[0].show("the cards decide who wins", actual))
        return fault

    def _tally_fault(self) -> str | None:
        lines = self._series.fixed_lines
        games = [(each, read_tallies(each.result.stdout, lines)) for each in self._readable]
        # Some programs announce a win in place of the tally that won it, or show it before a turn.
        shows_the_goal = any(GOAL in tallies for _, tallies in games)
        for game, tallies in (each for each in games if len(each[1]) >= len(PLAYERS)):
            actual = f"the last tally is {tallies[-1]}"
            if GOAL in tallies[:-2]:
                return game.show(f"a win once the tally is {GOAL}", "play goes on")
            if game.winner != NOBODY and GOAL not in tallies and shows_the_goal:
                return game.show(f"a win only on {GOAL}", actual)
            if game.winner == NOBODY and tallies[0] and tallies[-1] and not game.result.status:
                if not self._series.runner.wrong_deck:
                    return game.show("a tally of 0 once all 52 cards have been played", actual)
        return None

    def _odds_fault(self, count: int) -> str | None:
        games = self._series.first(count) if self._is_fair else []
        read = [each for each in games if each.winner is not None]
        if len(read) < _FEWEST_GAMES:
            raise UnclearError("too few fair games reached a result; see the other items")
        wins = [each for each in read if each.winner != NOBODY]
        # If no win can be read, the games that cannot be read stand for the wins.
        share = (len(wins) or len(games) - len(read)) / len(games)
        margin = SIGMAS * math.sqrt(SOMEBODY_WINS * (1 - SOMEBODY_WINS) / len(games))
        if abs(share - SOMEBODY_WINS) <= margin:
            return None
        expected = f"somebody wins {SOMEBODY_WINS:.1%} of games, give or take {margin:.1%}"
        return (wins or read)[0].show(expected, f"{share:.1%} of {len(games):,}, such as this one")

    def naming_fault(self) -> str | None:
        ended = [each for each in self._series.first(FIRST_GAMES) if not has_failed(each.result)]
        if unread := next((each for each in ended if each.winner is None), None):
            text = unread.show("`Player N wins` or `No Winner`", "neither could be made out")
            if unread.result.stdout.strip():
                raise UnclearError(text)
            return text
        wins = [each for each in self._readable if each.winner != NOBODY]
        if invalid := next((each for each in wins if each.winner not in PLAYERS), None):
            return invalid.show("the winner is one of players 1 to 4", _result(invalid.winner))
        if not (self.fits and wins):
            return self._share_fault()
        if any(all(fit.winner(it) == it.winner for it in wins) for fit in self.fits):
            return None
        fit = min(self.fits, key=lambda fit: len({(fit.winner(it), it.winner) for it in wins}))
        game = next(each for each in wins if fit.winner(each) != each.winner)
        return game.show(f"{_result(fit.winner(game))}, whose card wins", _result(game.winner))

    def _share_fault(self) -> str | None:
        games = self._series.first(_GAMES_FOR_SHARES) if self._is_fair else []
        wins = [each for each in games if each.winner not in (None, NOBODY)]
        if len(wins) < _FEWEST_WINS:
            raise UnclearError("too few games were won to see who is named; see the other items")
        named = Counter(each.winner for each in wins)
        quarter = len(wins) / len(PLAYERS)
        player = max(PLAYERS, key=lambda each: abs(named[each] - quarter))
        if abs(named[player] - quarter) <= (SIGMAS + 1) * math.sqrt(quarter):
            if not self._suits:
                raise UnclearError(_NO_DECK)
            return None
        game = next((each for each in wins if each.winner == player), wins[0])
        actual = f"player {player} is named in {named[player]} of {len(wins)} wins"
        text = game.show("players 1 to 4 each take about a quarter of the wins", actual)
        if self._suits:  # it plays the wrong cards, which may itself favour a player
            raise UnclearError(text)
        return text


def _result(winner: int | None) -> str:
    return "nobody wins" if winner == NOBODY else f"player {winner} wins"

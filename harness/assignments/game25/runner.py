"""The runner that plays a submission of Card Game 25 many times, and reads its cards."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harness.assignments.deck_trace import SEEDS, START, TracedProgram
from harness.assignments.decks import Cards, Deck
from harness.assignments.evidence import contrast, has_failed, replay_command, show_game
from harness.assignments.game25.reading import LAST_LINES, NOBODY, lines_of, read_winner
from harness.assignments.game25.rules import PACK
from harness.inferior.protocol import Inferior
from harness.run.inputs import Inputs
from harness.run.outcome import Pause
from harness.testing.lab import Lab
from harness.testing.results import CannotRunError, Result, as_text, result_of

FIRST_GAMES = 200
_LINES_SHOWN = 12
_KEPT = 4000  # bytes of a game's output


class UnclearError(Exception):
    """The games cannot decide an item."""


class Playout(NamedTuple):
    result: Result
    command: str
    decks: dict[Deck, Cards]  # as they were played
    winner: int | None = None

    def show(self, expected: str, actual: str) -> str:
        ending = "".join(self.result.stdout.splitlines(keepends=True)[-_LINES_SHOWN:])
        return f"{contrast(expected, actual)}\n{show_game(ending, self.result, self.command)}"


class Series:
    """Games from seed 1 up, played as they are needed, until too many crash or hang."""

    def __init__(self, runner: "SeriesRunner", preshuffle: bool) -> None:
        self.runner, self._preshuffle = runner, preshuffle
        self._games: list[Playout] = []
        self.fixed_lines: set[str] = set()  # those of every game, if games differ

    def first(self, count: int) -> list[Playout]:
        seeds = range(len(self._games) + 1, max(count, FIRST_GAMES) + 1)
        games = (self.runner.play(seed, preshuffle=self._preshuffle) for seed in seeds)
        fresh = list(self.runner.timeouts.until_exhausted(games))
        if not self._games:
            self.fixed_lines = _fixed_lines(fresh)
        for game in fresh:
            winner = read_winner(game.result.stdout, self.fixed_lines)
            self._games.append(game._replace(winner=winner))
        return self._games[:count]


def _fixed_lines(games: Sequence[Playout]) -> set[str]:
    """The lines that every game has, unless no result can be read without them."""
    outputs = [lines_of(each.result.stdout) for each in games if not each.result.status]
    if len({tuple(lines[-LAST_LINES:]) for lines in outputs}) < 2:
        return set()
    fixed = set(outputs[0]).intersection(*outputs)
    is_needed = all(read_winner("\n".join(lines), fixed) is None for lines in outputs)
    return set() if is_needed else fixed


class SeriesRunner(TracedProgram):
    """One trace shows where the decks are, and where to stop a game to see them shuffled."""

    def __init__(self, asm: Lab, program: Path) -> None:
        super().__init__(asm, program, PACK, {})
        traces = (self.trace(Inputs(seed), is_scripted=True) for seed in SEEDS)
        self.wrong_deck = self.find_wrong_deck(traces)
        seen = self.seen = self.trace(Inputs(1), is_scripted=True)
        self.deck = next(iter(seen.decks), None)
        self._made = next(iter(seen.decks[self.deck])) if self.deck else START
        once = {site for site, times in seen.visits.items() if times == 1}
        self._settled = {
            deck: next((at for at, it in seen.decks[deck].items() if it == last and at in once), 0)
            for deck, last in seen.shuffled.items()
        }
        # Another game may take a path that this one did not.
        unseen = {each.site for each in self.breakpoints} - seen.visits.keys()
        self._stops = {*self._settled.values(), *(unseen if seen.decks else ())}
        self._has_explained = False
        self.own, self.preshuffled = Series(self, False), Series(self, True)

    def play(self, seed: int, *, preshuffle: bool = False, until: Deck | None = None) -> Playout:
        """We may shuffle the deck as soon as it is made, or give up once a deck is shuffled."""
        stacked: dict[Deck, Cards] = {}
        if self.deck and preshuffle:
            cards = self.seen.decks[self.deck][self._made]
            stacked[self.deck] = tuple(random.Random(f"deck {seed}").sample(cards, len(cards)))
        decks, sites = dict[Deck, Cards](), set[int]()

        def watch(inferior: Inferior, pause: Pause | None) -> bool:
            if pause is Pause.STARTED:
                sites.clear()
            site = START if pause in (Pause.STARTED, None) else inferior.site
            for deck, cards in stacked.items() if site == self._made and site not in sites else ():
                deck.write(inferior, cards)
            if sites or not until:  # each read is slow, and there may be a thousand games
                decks.update(self.finder.read([until] if until else self._settled, inferior))
            sites.add(site)
            return until is not None and site == self._settled[until]

        def attempt(limit: float) -> Result:
            wanted = self._stops | {self._made} if stacked else self._stops
            stops = tuple(each for each in self.breakpoints if each.site in wanted)
            inputs = Inputs(seed, sleeps=False)
            outcome, inferior = self.asm.watch(self.program, inputs, watch, stops, limit)
            stderr = ""
            if has_failed(outcome) and not self._has_explained:  # which is slow
                stderr = result_of(outcome, self.image, inferior.streams).stderr
                self._has_explained = True
            stdout = as_text(inferior.streams.stdout[-_KEPT:])
            return Result(stdout, stderr, outcome.status, reason=outcome.reason)

        result = self.timeouts.run(attempt)
        is_declared = self._made == START
        memory = self.finder.settings(stacked if is_declared else {})
        command = replay_command(self.program, seed, result, memory=memory)
        for cards in () if is_declared else stacked.values():
            command += f"  # but we made its deck {' '.join(f'{card:02x}' for card in cards)}"
        return Playout(result, command, decks)

    def moving_deck(self) -> Deck | None:
        """The first whose order differs from game to game."""
        games = self.own.first(FIRST_GAMES)
        orders = {at: {it.decks[at] for it in games if at in it.decks} for at in self._settled}
        return next((deck for deck, each in orders.items() if len(each) > 1), None)

    def memory_fault(self) -> str | None:
        """In a game that plays every card, and in one that is won. Raises CannotCheckError."""
        games = list(enumerate(self.own.first(FIRST_GAMES), 1))
        for seed, game in {it.winner == NOBODY: (n, it) for n, it in reversed(games)}.values():
            try:
                self.asm.run(self.program, seed=seed, sleep=False, check=True)
            except CannotRunError:
                raise
            except AssertionError as error:
                return f"{error}\nreplay it: {game.command} --check"
        return None

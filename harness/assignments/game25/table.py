"""Playing a submission of Card Game 25 many times, and reading who won."""

import random
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from harness.assignments.evidence import DECK_SIZE, find_deck, replay_command
from harness.diagnostics import STOPPED_BY_LIMIT
from harness.testing.lab import Lab
from harness.testing.results import Result, excerpt

NOBODY = -1
GAMES, GAMES_WITH_LIBC, GAMES_FOR_SHUFFLE = 6000, 600, 200
MAX_FAILURES = 3

_NUMBERS = {"one": "1", "two": "2", "three": "3", "four": "4"}
_WHO = r"(?:player|p)[ #]*(\d+|one|two|three|four)\b"
_WINNER = re.compile(
    rf"{_WHO}[^\n]{{0,30}}?\b(?:wins?|won|winner)\b|\bwinner\b[^\n\d]{{0,20}}?(\d+|one|two|three|four)\b"
)
_NOBODY = re.compile(
    r"\bno ?(?:winner|one|body|player)|\bnone\b|\b(?:a draw|tie)\b|^\W*draw\W*$", re.MULTILINE
)


class Game(NamedTuple):
    result: Result
    command: str
    deck: list[int] | None  # as the program left it

    @property
    def winner(self) -> int | None:
        """None if the last lines do not say."""
        for line in reversed(self.result.stdout[-400:].lower().splitlines()):
            if _NOBODY.search(line):
                return NOBODY
            if found := _WINNER.search(line):
                who = found[1] or found[2]
                return int(_NUMBERS.get(who, who))
        return None

    def show(self, expected: str, actual: str) -> str:
        said = (excerpt("the game", self.result.stdout[-600:]), self.result.stderr[-2000:].rstrip())
        parts = (
            f"expected: {expected}",
            f"actual:   {actual}",
            *said,
            f"replay it: {self.command}",
        )
        return "\n".join(filter(None, parts))


class Table:
    """Plays a submission. If it does not shuffle, we do so for it, and so can judge the rest."""

    def __init__(self, asm: Lab, program: Path) -> None:
        self._asm, self._program = asm, program
        self.image = asm.image(program)
        self.deck = find_deck(self.image, _is_deck)
        self.own_games = self._play(GAMES_FOR_SHUFFLE, shuffles_for_it=False)
        self.varies = len({(game.result.stdout, str(game.deck)) for game in self.own_games}) > 1
        self.games = self.own_games
        if all(game.result.status < STOPPED_BY_LIMIT for game in self.own_games):
            count = GAMES_WITH_LIBC if self.image.executable.libc else GAMES
            self.games = self._play(count, shuffles_for_it=self.shuffle_fault() is not None)

    def _play(self, count: int, *, shuffles_for_it: bool) -> list[Game]:
        games: list[Game] = []
        failures = 0
        for seed in range(1, count + 1):
            games.append(self._play_one(seed, shuffles_for_it, looks=count == GAMES_FOR_SHUFFLE))
            failures += (
                bool(games[-1].result.stderr) and games[-1].result.status >= STOPPED_BY_LIMIT
            )
            if failures == MAX_FAILURES:
                break
        return games

    def _play_one(self, seed: int, shuffles_for_it: bool, *, looks: bool) -> Game:
        memory: dict[str | int, bytes | bytearray] = {}
        if self.deck and (shuffles_for_it or looks):
            cards = list(self.deck.cards)
            if shuffles_for_it:
                random.Random(seed).shuffle(cards)
            memory[self.deck.name] = self.deck.encode(cards, self.image)
        command = replay_command(self._program, seed, memory=memory if shuffles_for_it else None)
        result = self._asm.run(self._program, seed=seed, memory=memory, sleep=False, timeout=2)
        left = self.deck.decode(memory[self.deck.name], self.image) if self.deck and looks else None
        return Game(Result(result.stdout[-4000:], result.stderr, result.status), command, left)

    def shuffle_fault(self) -> str | None:
        first = self.own_games[0]
        if not self.varies:
            return first.show(
                "getrandom decides the order of the cards", "every seed gives this same game"
            )
        decks = [game.deck for game in self.own_games if game.deck]
        original = list(self.deck.cards) if self.deck else []
        if len(decks) < GAMES_FOR_SHUFFLE or len(set(map(tuple, decks))) == 1:
            return None  # it shuffles a copy, which we cannot see
        for game in self.own_games:
            if game.deck and sorted(game.deck) != sorted(original):
                return game.show("the same 52 cards in a new order", "some are lost, or doubled")
        stays = Counter(
            slot for deck in decks for slot in range(DECK_SIZE) if deck[slot] == original[slot]
        )
        expected = "a card stays in its own slot once in 52 shuffles"
        if not stays:
            return first.show(expected, "none ever does, so the bound is one too small")
        slot, times = stays.most_common(1)[0]
        if times > len(decks) / 8:
            return first.show(expected, f"the one in slot {slot} did so in {times} of {len(decks)}")
        return None


def _is_deck(cards: bytes) -> bool:
    return len(set(cards)) == DECK_SIZE and Counter(card & 0xF for card in cards) == dict.fromkeys(
        range(1, 14), 4
    )

"""Playing a submission: by seed, or with a rigged deck."""

import contextlib
import itertools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.assignments.evidence import DECK_SIZE, find_deck, replay_command
from harness.assignments.twentyone import rules
from harness.assignments.twentyone.judge import Game
from harness.assignments.twentyone.reading import DEALER, PLAYER, player_hand, read_screens
from harness.assignments.twentyone.rules import HIT, STAND
from harness.diagnostics import STOPPED_BY_LIMIT
from harness.testing.lab import BuildOptions, Lab

COURSE_DIALECT = "pitt-2018"
TAGS = tuple(range(1, DECK_SIZE + 1))
_MAX_QUESTIONS = 30
_QUICK, _PATIENT = 0.5, 3.0  # seconds for a game; the first that runs out is tried again
_RIG_SEED = 1

Strategy = Callable[[int, str], str]  # from the question's number and the screen to an answer


class Case(NamedTuple):
    """The cards that each side is to get, and the player's answers. After those it stands."""

    player: tuple[int, ...]
    dealer: tuple[int, ...]
    answers: str = ""


class _Habit(NamedTuple):
    """How a program deals: who gets the first four cards, who draws first, and from where."""

    opening: str
    turn: str
    from_top: bool


_HABITS = [
    _Habit(*each)
    for each in itertools.product(("PDPD", "DPDP", "PPDD", "DDPP"), ("PD", "DP"), (True, False))
]
_CALIBRATION = Case((1, 2, 5), (3, 4, 6), HIT)


def stand_at(total: int) -> Strategy:
    def choose(_: int, screen: str) -> str:
        hand = player_hand(screen)
        has_room = hand is not None and len(hand.cards) < rules.PROMISED_HAND
        return HIT if hand and has_room and sum(hand.cards) < total else STAND

    return choose


class Table:
    def __init__(self, asm: Lab, program: Path) -> None:
        self._asm, self._program = asm, program
        self.image = asm.image(program, **(options := _options(asm, program)))
        self._options = options
        self.deck = find_deck(self.image, lambda cards: sorted(cards) == sorted(rules.DECK))
        self.hangs = 0
        self._sources: list[
            int
        ] = []  # for each slot, where the rigging seed's shuffle takes it from
        self._habit: _Habit | None = None

    def play(
        self, seed: int, strategy: Strategy, memory: Mapping[str | int, bytes] | None = None
    ) -> Game:
        game = self._play(seed, strategy, memory, _QUICK)
        if game.result.status == STOPPED_BY_LIMIT and not self.hangs:
            game = self._play(seed, strategy, memory, _PATIENT)
        self.hangs += game.result.status == STOPPED_BY_LIMIT
        return game

    def _play(
        self,
        seed: int,
        strategy: Strategy,
        memory: Mapping[str | int, bytes] | None,
        timeout: float,
    ) -> Game:
        cuts, answers = [0], list[str]()

        def answer(output: str) -> str | None:
            if len(answers) == _MAX_QUESTIONS:
                return None
            answers.append(strategy(len(answers), output[cuts[-1] :]))
            cuts.append(len(output))
            return answers[-1]

        result = self._asm.run(
            self._program,
            stdin=answer,
            seed=seed,
            memory=memory,
            sleep=False,
            timeout=timeout,
            **self._options,
        )
        screens = [
            result.stdout[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True)
        ]
        flags = [f"--dialect={self._options['dialect']}"] if self._options else []
        flags += ["--timeout=5"] * (result.status == STOPPED_BY_LIMIT)
        return Game(
            screens, answers, result, replay_command(self._program, seed, answers, memory, flags)
        )

    def shuffled(
        self, seed: int | None = None, random: Callable[[int], int] | None = None
    ) -> list[int] | None:
        """Number the cards 1 to 52, and give their order when the program first stops."""
        tags = self.deck.encode(TAGS, self.image) if self.deck else None
        memory: dict[str | int, bytes | bytearray] = (
            {self.deck.name: tags} if self.deck and tags else {}
        )
        seen: list[bytes] = []

        def look(_: str) -> str | None:
            seen.append(bytes(tags or b""))
            return STAND if len(seen) < _MAX_QUESTIONS else None

        with contextlib.suppress(AssertionError):  # it asked for numbers without end
            self._asm.run(
                self._program,
                stdin=look,
                seed=seed,
                random=random,
                memory=memory,
                sleep=False,
                timeout=_PATIENT,
                **self._options,
            )
        return self.deck.decode(seen[0] if seen else tags or b"", self.image) if self.deck else None

    def learn_to_rig(self) -> bool:
        """Learn what one seed's shuffle does to the deck, and how the program deals from it."""
        order = self.shuffled(_RIG_SEED)
        if order is None or sorted(order) != list(TAGS):
            return False
        self._sources = [tag - 1 for tag in order]
        for self._habit in _HABITS:
            screens = read_screens(self.play_case(_CALIBRATION).screens[:2])
            seen = {
                owner: hands[-1].cards
                for each in screens
                for owner, hands in each.hands.items()
                if hands
            }
            wanted = {PLAYER: _CALIBRATION.player, DEALER: _CALIBRATION.dealer}
            if seen and all(
                cards in (wanted[owner], wanted[owner][:2]) for owner, cards in seen.items()
            ):
                return True
            if self.hangs or not seen:
                break
        self._habit = _HABITS[0]  # the handout's way; a wrong guess only makes other games
        return False

    def play_case(self, case: Case) -> Game:
        assert self.deck and self._habit
        rigged = [0] * DECK_SIZE
        for source, card in zip(self._sources, _stack(case, self._habit), strict=True):
            rigged[source] = card
        memory: dict[str | int, bytes] = {
            self.deck.name: bytes(self.deck.encode(rigged, self.image))
        }
        game = self.play(
            _RIG_SEED, lambda number, _: case.answers[number : number + 1] or STAND, memory
        )
        return game._replace(dealt={PLAYER: case.player, DEALER: case.dealer})


def _options(asm: Lab, program: Path) -> BuildOptions:
    """The course's MARS decides, if the program would assemble there and our guess differs."""
    with contextlib.suppress(AssertionError):
        if asm.image(program).executable.dialect == "pitt-2024":
            asm.image(program, dialect=COURSE_DIALECT)
            return {"dialect": COURSE_DIALECT}
    return {}


def _stack(case: Case, habit: _Habit) -> Sequence[int]:
    """A whole deck from which a correct program deals the case."""
    hands = {"P": list(case.player), "D": list(case.dealer)}
    top = [hands[owner].pop(0) for owner in habit.opening]
    for answer in case.answers.ljust(rules.PROMISED_HAND, STAND):
        drawing = (
            owner for owner in habit.turn if hands[owner] and (owner == "D" or answer == HIT)
        )
        top += [hands[owner].pop(0) for owner in drawing]
    rest = sorted(rules.DECK, reverse=True)
    for card in top:
        rest.remove(card)
    rest = rest[1::2] + rest[::2]
    return top + rest if habit.from_top else (top + rest)[::-1]

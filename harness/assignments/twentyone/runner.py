"""The runner that plays a submission of Twenty-one, and reads its deck."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from pathlib import Path

from harness.assignments.deck_trace import DeckTrace, TracedProgram
from harness.assignments.decks import DECK_SIZE, CardSet
from harness.assignments.evidence import has_failed, replay_command
from harness.assignments.twentyone import rules
from harness.assignments.twentyone.reading import player_hand, read_keys, read_screens
from harness.assignments.twentyone.record import Game
from harness.assignments.twentyone.rules import HIT, STAND
from harness.run.inputs import Inputs
from harness.testing.building import BuildOptions
from harness.testing.lab import Lab
from harness.testing.results import CannotRunError

COURSE_DIALECT = "pitt-2018"
NOT_MARS = ("spim", "mipsy")
TAGS = tuple(range(1, DECK_SIZE + 1))
_PACK = CardSet(bytes(TAGS), lambda _: rules.DECK)
_LONGEST_GAME, _MAX_QUESTIONS = 12, 24  # between the two we hit, to end a game that drags on
_MAX_GREETINGS = 2
_PROMPT_SEEDS = range(1, 6)  # a game may be over before its first prompt

Strategy = Callable[[int, str], str]  # from the question's number and the screen to an answer


def stand_at(total: int) -> Strategy:
    def choose(_: int, screen: str) -> str:
        hand = player_hand(screen)
        has_room = hand is not None and len(hand.cards) < rules.PROMISED_HAND
        return HIT if hand and has_room and sum(hand.cards) < total else STAND

    return choose


def scripted(answers: str) -> Strategy:
    return lambda number, _: answers[number : number + 1] or STAND


class GameRunner(TracedProgram):
    def __init__(self, asm: Lab, program: Path) -> None:
        super().__init__(asm, program, _PACK, _options(asm, program))
        self.deck = self.finder.declared
        self.offered_keys: tuple[str, str] | None = None  # by the prompt, for a stand and a hit
        self._keys = {STAND: STAND, HIT: HIT}
        self._greetings = 0  # questions before the deal, such as "enter 1 to start"

    def detect_prompts(self) -> None:
        """Learn what the program asks before it deals, and which keys its prompt offers."""
        games = (self.play(seed, scripted(HIT * _MAX_GREETINGS)) for seed in _PROMPT_SEEDS)
        game = next((each for each in games if each.answers or has_failed(each.result)), None)
        if game is None:
            return
        screens = read_screens(game.screens[: _MAX_GREETINGS + 1])
        first = next((n for n, each in enumerate(screens) if any(each.hands.values())), 0)
        sizes = [len(hands[-1].cards) for hands in screens[first].hands.values() if hands]
        if first and sizes == [2, 2] and not screens[0].partial_hands:
            self._greetings = first
            game = self.play(1, scripted(""))
        if game.answers:
            self.offered_keys = read_keys(read_screens(game.screens[:1])[0].after)
        if self.offered_keys and set(self.offered_keys) != {STAND, HIT}:
            self._keys = dict(zip((STAND, HIT), self.offered_keys, strict=True))

    def play(self, seed: int, strategy: Strategy, cards: Sequence[int] | None = None) -> Game:
        """`cards` take the place of the deck that the program declares."""
        memory = self.finder.settings({self.deck: cards} if self.deck and cards else {})
        cuts, answers, typed = [0], list[str](), list[str]()

        def answer(output: str) -> str | None:
            if len(typed) == _MAX_QUESTIONS:
                return None
            if len(typed) < self._greetings:
                typed.append(HIT)
                return HIT
            drags_on = len(answers) >= _LONGEST_GAME
            answers.append(HIT if drags_on else strategy(len(answers), output[cuts[-1] :]))
            cuts.append(len(output))
            typed.append(self._keys[answers[-1]])
            return typed[-1]

        run = functools.partial(self.asm.run, self.program, stdin=answer, seed=seed, sleep=False)
        result = self.timeouts.run(lambda it: run(memory=memory, timeout=it, **self.options))
        ends = [*cuts[1:], len(result.stdout)]
        screens = [result.stdout[start:end] for start, end in zip(cuts, ends, strict=True)]
        flags = [f"--{name}={value}" for name, value in self.options.items()]
        command = replay_command(self.program, seed, result, memory, typed, flags)
        stacked = {self.deck.offset: self.deck.encode(cards)} if self.deck and cards else {}
        stdin = "".join(f"{key}\n" for key in typed).encode()
        inputs = Inputs(seed, stdin, settings=tuple(stacked.items()))
        return Game(screens, answers, result, command, typed[self._greetings :], inputs=inputs)

    def reaches(self, game: Game, sites: set[int]) -> bool:
        """Whether a game makes one of these calls or returns, or is too long to tell."""
        trace = self.trace(game.inputs, is_scripted=False, greetings=_MAX_QUESTIONS)
        return trace.is_cut_short or not sites.isdisjoint(trace.visits)

    def trace_deal(self, seed: int, *, is_tagged: bool, is_scripted: bool = False) -> DeckTrace:
        """With `is_tagged`, the declared cards are numbered from 1 to 52."""
        memory = {self.deck.offset: self.deck.encode(TAGS)} if self.deck and is_tagged else {}
        inputs = Inputs(seed, stdin=lambda _: f"{HIT}\n".encode(), settings=tuple(memory.items()))
        return self.trace(inputs, is_scripted=is_scripted, greetings=self._greetings)


def _options(asm: Lab, program: Path) -> BuildOptions:
    """Build options that prefer the course's dialect, and never choose SPIM's or mipsy's."""
    detected = None
    with contextlib.suppress(CannotRunError):
        detected = asm.image(program).executable.dialect
        if detected in ("pitt-2024", *NOT_MARS):
            asm.image(program, dialect=COURSE_DIALECT)
            return {"dialect": COURSE_DIALECT}
    return {"dialect": "mars"} if detected in NOT_MARS else {}

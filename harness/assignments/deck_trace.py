"""The trace of one game from call to call: where its decks are and how they change."""

import random
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from harness.analysis.program import analyse
from harness.arch.instruction import Flow
from harness.assignments.decks import Cards, CardSet, Deck, Finder, Span
from harness.assignments.evidence import TimeoutPolicy, has_failed
from harness.inferior.protocol import Inferior
from harness.run.inputs import Inputs
from harness.run.outcome import Outcome, Pause
from harness.run.script import Script
from harness.run.setup import Breakpoint
from harness.testing.building import BuildOptions
from harness.testing.lab import Lab
from harness.testing.results import as_text

START, END = -1, -2  # like a breakpoint's site, these say where a program is
ANY_WORD = 2**32  # the bound of a draw from which the program takes a remainder itself
_MAX_STOPS, _SECONDS_FOR_STOPS = 2000, 0.5
_MOST_WRONG_CARDS = 20  # with more, an array is not taken for a deck
SEEDS = (0, 1, 2)  # of the traces that are compared


class DeckTrace:
    """What a program does up to its first question, or else to its end.

    `decks` has what each place held at the first visit to each site, as long as that was cards.
    `draws` are the bounds and answers of a script, and `shuffler` the code that ran among them.
    `memory` is what was seen at those visits since the last draw.
    """

    def __init__(self, finder: Finder, seed: int, greetings: int) -> None:
        self._finder, self._random, self._greetings = finder, random.Random(seed), greetings
        self._lately: set[int] = set()
        self.visits: Counter[int] = Counter()
        self.decks: dict[Deck, dict[int, Cards]] = {}
        self.draws: list[tuple[int, int]] = []
        self.shuffler: set[int] = set()
        self.memory: list[Span] = []
        self.output, self.has_failed, self.is_cut_short = "", False, False

    @property
    def shuffled(self) -> dict[Deck, Cards]:
        """The last order of each deck, before any card was blanked or its memory reused."""
        return {deck: [*history.values()][-1] for deck, history in self.decks.items()}

    def draw(self, bound: int) -> int:
        self.shuffler |= self._lately
        self.memory.clear()
        limit = ANY_WORD // 2 if bound == ANY_WORD else int(bound)  # never a negative word
        self.draws.append((bound, self._random.randrange(limit)))
        return self.draws[-1][1]

    def watch(self, inferior: Inferior, pause: Pause | None) -> bool:
        if pause is Pause.STARTED:
            self.visits.clear()
            self.decks.clear()
        site = inferior.site if pause is Pause.BREAKPOINT else END if self.visits else START
        self.visits[site] += 1
        assert inferior.frame
        self._lately = {inferior.frame["pc"], *(self._lately if self.draws else ())}
        if self.visits[site] == 1 or site == END:
            self.memory += (spans := self._finder.snapshot(inferior))
            for deck in (*self._finder.wrong, *self._finder.decks_in(spans)):
                if not any(map(deck.overlaps, self.decks)):
                    self.decks[deck] = {}
            for deck, cards in self._finder.read(self.decks, inferior).items():
                self.decks[deck].pop(site, None)
                self.decks[deck][site] = cards
        self.is_cut_short = self.visits.total() > _MAX_STOPS
        return self.visits[END] > self._greetings or self.is_cut_short


class TracedProgram:
    """A submission, and where it can be stopped: at each call or return that is a plain jump."""

    def __init__(self, asm: Lab, program: Path, pack: CardSet, options: BuildOptions) -> None:
        self.asm, self.program, self.options = asm, program, options
        self.image = image = asm.image(program, **options)
        self.finder, self.timeouts = Finder(image, pack), TimeoutPolicy()
        self.breakpoints = tuple(
            Breakpoint(site, each.target if isinstance(each.target, int) else None)
            for site, each in analyse(image).code.instructions.items()
            if (each.flow is Flow.CALL and isinstance(each.target, int) and not each.condition)
            or (each.flow is Flow.RETURN and each.target == image.target.convention.link)
            if not any(image.read(site, each.size)[each.own_size :])  # its delay slot is a nop
        )

    def trace(self, inputs: Inputs, *, is_scripted: bool, greetings: int = 0) -> DeckTrace:
        """If it is scripted, the inputs' seed is only that of our script."""
        trace = DeckTrace(self.finder, inputs.numeric_seed or 0, greetings)
        seed = Script(trace.draw) if is_scripted else inputs.seed
        inputs = inputs._replace(seed=seed, sleeps=False)

        def attempt(limit: float) -> Outcome:
            limit += _SECONDS_FOR_STOPS
            outcome, inferior = self.asm.watch(
                self.program, inputs, trace.watch, self.breakpoints, limit, **self.options
            )
            trace.output = as_text(inferior.streams.stdout)
            return outcome

        trace.has_failed = has_failed(self.timeouts.run(attempt))
        return trace

    def find_wrong_deck(self, traces: Iterable[DeckTrace]) -> Cards | None:
        """A deck that lacks the same cards in every game; cards that were dealt would differ."""
        pack, kept = self.finder.pack, list[Counter[int]]()
        for trace in traces:
            is_whole = any(map(pack.is_whole, trace.shuffled.values()))
            if is_whole or not (found := self.finder.likeliest(dict.fromkeys(trace.memory))):
                return None
            deck, cards = found
            surplus = pack.surplus(cards)
            kept.append(Counter(cards) - Counter(surplus))
            if not 0 < len(surplus) <= _MOST_WRONG_CARDS or kept[-1] != kept[0]:
                return None
        self.finder.wrong[deck] = len(surplus)
        return cards

"""The search for a program's cards in its memory: at a label, on the stack or on the heap."""

import itertools
import re
import struct
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from harness.inferior.protocol import Inferior
from harness.toolchain.elf.image import Image

DECK_SIZE = 52
DATA, STACK, HEAP = "data", "stack", "heap"
_CELLS = {1: "B", 4: "I", 2: "H", 8: "Q"}  # by width, as `struct` names them
_AFTER_A_LABEL, _SEARCHED = 1024, 16384  # bytes; the second is for the stack and the heap
_FEWEST_KINDS = 7  # of card, for a row to be taken for a deck
_ALIGNMENT = 4  # of an array on the stack or the heap

Cards = tuple[int, ...]
Span = tuple[str, int, bytes]  # of memory: its area, its offset and its content


class CardSet(NamedTuple):
    """What a game's cards look like. `nearest` gives the right deck that some cells come near."""

    values: bytes
    nearest: Callable[[Sequence[int]], Iterable[int]]
    notation: str = "d"  # of a card, for `format`

    def surplus(self, cards: Sequence[int]) -> list[int]:
        """The cells that hold no card, or one too many."""
        return sorted((Counter(cards) - Counter(self.nearest(cards))).elements())

    def is_whole(self, cards: Sequence[int]) -> bool:
        return len(cards) == DECK_SIZE and not self.surplus(cards)

    def describe(self, cards: Sequence[int]) -> str:
        wrong = [format(each, self.notation) for each in self.surplus(cards)]
        return f"its deck has only {DECK_SIZE - len(wrong)} of them; the rest is {' '.join(wrong)}"


class Deck(NamedTuple):
    """52 cells of `width` bytes. Only an offset in the data is the same address in each process."""

    area: str
    offset: int
    width: int

    def encode(self, cards: Sequence[int]) -> bytes:
        return struct.pack(f"<{DECK_SIZE}{_CELLS[self.width]}", *cards)

    def decode(self, content: bytes) -> Cards:
        padded = content.ljust(DECK_SIZE * self.width, b"\0")
        return struct.unpack_from(f"<{DECK_SIZE}{_CELLS[self.width]}", padded)

    def write(self, inferior: Inferior, cards: Sequence[int]) -> None:
        inferior.write(_base(inferior, self.area) + self.offset, self.encode(cards))

    def read(self, inferior: Inferior) -> Cards:
        address = _base(inferior, self.area) + self.offset
        return self.decode(inferior.read(address, DECK_SIZE * self.width))

    def overlaps(self, other: "Deck") -> bool:
        first, second = sorted((self, other))
        return first.area == second.area and second.offset < first.offset + DECK_SIZE * first.width


class Finder:
    """`declared` is a whole deck that is there before the program starts."""

    def __init__(self, image: Image, pack: CardSet) -> None:
        self.pack, self._labels = pack, {at: name for name, at in image.labels.items()}
        self.wrong: dict[Deck, int] = {}  # how many wrong cards a deck is known to hold
        self._data: list[range] = []
        for section in (each for each in image.sections if each.writable and not each.is_runtime):
            for at in sorted(at for at in self._labels if section.start <= at < section.end):
                start = self._data.pop().start if self._data and at in self._data[-1] else at
                self._data.append(range(start, min(at + _AFTER_A_LABEL, section.end)))
        spans = ((DATA, each.start, image.read(each.start, len(each))) for each in self._data)
        decks = self.decks_in(spans).items()
        self.declared = next((deck for deck, cards in decks if pack.is_whole(cards)), None)

    def settings(self, stacked: Mapping[Deck, Sequence[int]]) -> dict[str | int, bytes]:
        """For `--set`, or a run's `memory`."""
        return {
            self._labels.get(deck.offset, hex(deck.offset)): deck.encode(cards)
            for deck, cards in stacked.items()
        }

    def read(self, decks: Iterable[Deck], inferior: Inferior) -> dict[Deck, Cards]:
        """The decks that hold cards now, with their cards."""
        found = {deck: deck.read(inferior) for deck in decks}
        return {
            deck: cards
            for deck, cards in found.items()
            if {*cards} <= {*self.pack.values}
            or (deck in self.wrong and len(self.pack.surplus(cards)) <= self.wrong[deck])
        }

    def snapshot(self, inferior: Inferior) -> list[Span]:
        spans = [(DATA, each) for each in self._data]
        spans += [(STACK, range(-_SEARCHED, 0)), (HEAP, range(len(inferior.heap[:_SEARCHED])))]
        read = inferior.read
        return [(to, it.start, read(_base(inferior, to) + it.start, len(it))) for to, it in spans]

    def likeliest(self, spans: Iterable[Span]) -> tuple[Deck, Cards] | None:
        """The array that comes nearest to a deck, whatever the rest of its cells hold."""
        arrays = (
            (deck, deck.decode(content[at : at + DECK_SIZE * width]))
            for area, start, content in spans
            for at in range(len(content))
            if (start + at in self._labels if area == DATA else at % _ALIGNMENT == 0)
            for width in _CELLS
            for deck in [Deck(area, start + at, width)]
        )
        varied = (each for each in arrays if len(set(each[1])) >= _FEWEST_KINDS)
        return min(varied, key=lambda each: len(self.pack.surplus(each[1])), default=None)

    def decks_in(self, spans: Iterable[Span]) -> dict[Deck, Cards]:
        """A row of cards may run on into its neighbours, so whole decks and labels come first."""
        found: dict[Deck, Cards] = {}
        for (area, start, content), width in itertools.product(spans, _CELLS):
            cell = b"[%s]%s" % (re.escape(self.pack.values), bytes(width - 1))
            for row in re.finditer(b"%s(?:%s){%d,}" % (cell, cell, DECK_SIZE - 1), content):
                ranked = []
                for at in range(row.start(), row.end() - DECK_SIZE * width + 1, width):
                    cards = tuple(content[at : at + DECK_SIZE * width : width])
                    if len(set(cards)) >= _FEWEST_KINDS:
                        rank = (not self.pack.is_whole(cards), start + at not in self._labels)
                        ranked.append((rank, Deck(area, start + at, width), cards))
                found |= {deck: cards for _, deck, cards in sorted(ranked)}
        return found


def _base(inferior: Inferior, area: str) -> int:
    if area == STACK:
        return inferior.start[inferior.target.convention.stack_pointer]
    return inferior.heap.start if area == HEAP else 0

"""Finding a program's cards in its memory: at a label, on the stack or on the heap."""

import re
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from harness.run.native.restart import Restarter
from harness.toolchain.elf.image import Image

DECK_SIZE = 52
DATA, STACK, HEAP = "data", "stack", "heap"
_CELLS = {1: "B", 4: "I", 2: "H", 8: "Q"}  # by width, as `struct` names them
_AFTER_A_LABEL, _SEARCHED = 1024, 16384  # bytes; the second is for the stack and the heap
_FEWEST_KINDS = 7  # of card, for a row to be taken for a deck

Cards = tuple[int, ...]


class Pack(NamedTuple):
    """What a game's cards look like."""

    values: bytes
    is_whole: Callable[[Sequence[int]], bool]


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

    def write(self, process: Restarter, cards: Sequence[int]) -> None:
        process.session.write(_base(process, self.area) + self.offset, self.encode(cards))

    def overlaps(self, other: "Deck") -> bool:
        first, second = sorted((self, other))
        return first.area == second.area and second.offset < first.offset + DECK_SIZE * first.width


class Finder:
    """`declared` is a whole deck that is there before the program starts."""

    def __init__(self, image: Image, pack: Pack) -> None:
        self._pack, self._labels = pack, {at: name for name, at in image.labels.items()}
        self._data: list[range] = []
        for section in (each for each in image.sections if each.writable and not each.is_runtime):
            for at in sorted(at for at in self._labels if section.start <= at < section.end):
                start = self._data.pop().start if self._data and at in self._data[-1] else at
                self._data.append(range(start, min(at + _AFTER_A_LABEL, section.end)))
        decks = (
            deck
            for span in self._data
            for deck in self._search(DATA, span.start, image.read(span.start, len(span)))
            if pack.is_whole(deck.decode(image.read(deck.offset, DECK_SIZE * deck.width)))
        )
        self.declared = next(decks, None)

    def settings(self, stacked: Mapping[Deck, Sequence[int]]) -> dict[str | int, bytes]:
        """For `--set`, or a run's `memory`."""
        return {
            self._labels.get(deck.offset, hex(deck.offset)): deck.encode(cards)
            for deck, cards in stacked.items()
        }

    def read(self, decks: Iterable[Deck], process: Restarter) -> dict[Deck, Cards]:
        """Those that hold cards now."""
        read = process.session.read
        found = {
            it: it.decode(read(_base(process, it.area) + it.offset, DECK_SIZE * it.width))
            for it in decks
        }
        return {deck: cards for deck, cards in found.items() if {*cards} <= {*self._pack.values}}

    def decks_in(self, process: Restarter) -> Iterator[Deck]:
        spans = [(DATA, each) for each in self._data]
        spans += [(STACK, range(-_SEARCHED, 0)), (HEAP, range(len(process.heap[:_SEARCHED])))]
        for area, span in spans:
            content = process.session.read(_base(process, area) + span.start, len(span))
            yield from self._search(area, span.start, content)

    def _search(self, area: str, start: int, content: bytes) -> Iterator[Deck]:
        """A row of cards may run on into its neighbours, so whole decks and labels come first."""
        for width in _CELLS:
            cell = b"[%s]%s" % (re.escape(self._pack.values), bytes(width - 1))
            for row in re.finditer(b"%s(?:%s){%d,}" % (cell, cell, DECK_SIZE - 1), content):
                ranked = []
                for index in range(len(row[0]) // width - DECK_SIZE + 1):
                    at = row.start() + index * width
                    cards = content[at : at + DECK_SIZE * width : width]
                    if len(set(cards)) >= _FEWEST_KINDS:
                        is_labelled = start + at in self._labels
                        ranked.append((not self._pack.is_whole(cards), not is_labelled, at))
                yield from (Deck(area, start + at, width) for *_, at in sorted(ranked))


def _base(process: Restarter, area: str) -> int:
    if area == STACK:
        return process.session.start[process.session.target.convention.stack_pointer]
    return process.heap.start if area == HEAP else 0

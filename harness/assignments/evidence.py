"""What the two rubrics share: finding a deck in memory, and showing a game as evidence."""

import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.analysis.events import What
from harness.analysis.findings import findings
from harness.analysis.program import analyse
from harness.build.image import Image
from harness.diagnostics import render
from harness.text import one_line

DECK_SIZE = 52
# These say how a program ends, which each rubric scores by running it.
_ABOUT_ENDING = (What.RETURN_FROM_START, What.UNFLUSHED, What.OFF_THE_END, What.INTO_DATA)


class Deck(NamedTuple):
    """Where a program keeps its cards. `name` is a label if there is one, else the address."""

    name: str
    cards: bytes
    width: int

    def encode(self, cards: Sequence[int], image: Image) -> bytearray:
        return bytearray(
            b"".join(card.to_bytes(self.width, image.target.byte_order) for card in cards)
        )

    def decode(self, memory: bytes | bytearray, image: Image) -> list[int]:
        pieces = (memory[at : at + self.width] for at in range(0, len(memory), self.width))
        return [int.from_bytes(piece, image.target.byte_order) for piece in pieces]


def find_deck(image: Image, is_deck: Callable[[bytes], bool]) -> Deck | None:
    """The first 52 bytes, halfwords or words of writable data that hold a whole deck."""
    names = {address: name for name, address in image.labels.items()}
    for section in image.sections:
        if not section.writable or section.is_runtime:
            continue
        first = len(section.content) - len(section.content.lstrip(b"\0"))
        offsets = range(max(first - 3, 0), min(len(section.content), first + 20_000))
        for offset in sorted(offsets, key=lambda each: section.start + each not in names):
            for width in (1, 4, 2):
                low = (width - 1) * (image.target.byte_order == "big")
                cards = section.content[offset + low : offset + DECK_SIZE * width : width]
                if len(cards) == DECK_SIZE and is_deck(cards):
                    address = section.start + offset
                    return Deck(names.get(address, hex(address)), cards, width)
    return None


def as_typed(program: Path) -> str:
    """A submission's path, for a command that is typed in the submission's folder."""
    path = os.path.relpath(program)
    return shlex.quote(one_line(f"./{path}" if path.startswith("-") else path))


def replay_command(
    program: Path,
    seed: int,
    answers: Sequence[str] = (),
    memory: Mapping[str | int, bytes | bytearray] | None = None,
    options: Sequence[str] = (),
) -> str:
    words = ["--seed", str(seed), *options]
    for label, content in (memory or {}).items():
        words += ["--set", f"{label}={','.join(map(str, content))}"]
    typed = "".join(f"{answer}\\n" for answer in answers)
    return (
        f"printf '{typed}' | " * bool(typed) + f"asmlab run {as_typed(program)} {shlex.join(words)}"
    )


def convention_complaint(image: Image, program: Path) -> str | None:
    """The errors of `check` that are about calls. No comment waives one here."""
    analysis = analyse(image)
    errors = [
        each.diagnostic
        for each in findings(analysis)
        if each.diagnostic.severity == "error"
        and each.event.what not in _ABOUT_ENDING
        and (each.function.has_caller or each.event.what is not What.INTO_FUNCTION)
    ]
    return f"{render(errors[:5])}\nsee it: asmlab check {as_typed(program)}" if errors else None

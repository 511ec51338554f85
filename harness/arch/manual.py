"""The shape of an architecture's manual: its instructions, registers and directives in words.

Sentences are Markdown. Whatever the user wrote is put into them as code.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

Resolve = Callable[[str], str]  # gives the text that an alias stands for


class OperandShape(Enum):
    REGISTER = auto()
    WIDE_REGISTER = auto()  # a pair under one name
    VECTOR = auto()  # a register that is taken as several lanes
    LITERAL = auto()  # a value that the assembler stores beside the code
    OTHER = auto()


class WordedOperand(NamedTuple):
    """The words for an operand, in each part that a sentence may give it."""

    shape: OperandShape
    value: str
    address: str
    effect: str = ""  # a sentence on what else it does
    size: str = "bytes"  # of a register
    condition: str = "its condition holds"

    def __format__(self, role: str) -> str:
        return str(getattr(self, role or "value"))


class Usage(NamedTuple):
    """One form of an instruction. In its sentence, `{0}` or `{0:address}` is the first operand."""

    example: str  # of its operands
    sentence: str


Row = tuple[str, str, str]  # mnemonics, an example of their operands, and a sentence


class Inflection(NamedTuple):
    """A mnemonic as one of the manual's with suffixes, such as a condition."""

    mnemonic: str
    note: str = ""  # sentences on what the suffixes add


class Manual(NamedTuple):
    instructions: Mapping[str, Sequence[Usage]]
    registers: Mapping[str, str]
    directives: Mapping[str, str]
    read_operands: Callable[[str, Resolve], list[WordedOperand]]
    system_calls: tuple[str, ...]  # the mnemonics that make one
    number_loads: tuple[str, ...]  # and those that put a number in a register
    calls: tuple[str, ...]
    services: Mapping[int, str] = {}  # a system adds these, by number
    inflect: Callable[[str], Inflection | None] = lambda _: None  # for one that is not listed

    def look_up(self, mnemonic: str) -> Inflection | None:
        name = mnemonic.lower()
        return Inflection(name) if name in self.instructions else self.inflect(name)

    def describe(self, mnemonic: str, operands: str, resolve: Resolve = str) -> str:
        """The sentence of the nearest form. If none fits, it is that of an example."""
        mnemonic, note = self.look_up(mnemonic) or Inflection(mnemonic)
        given = self.read_operands(operands, resolve)
        scored = [
            (score, usage)
            for usage in self.instructions[mnemonic]
            if (score := _likeness(given, self.read_operands(usage.example, str))) is not None
        ]
        if not scored:
            return f"{self.summary(mnemonic)} {note}".strip()
        return f"{_sentence(max(scored, key=lambda each: each[0])[1], given)} {note}".strip()

    def summary(self, mnemonic: str) -> str:
        """An example of an instruction, and what that does."""
        usage = self.instructions[mnemonic][0]
        sentence = _sentence(usage, self.read_operands(usage.example, str))
        return f"For example, {code(f'{mnemonic} {usage.example}')}: {sentence}"


def _likeness(given: list[WordedOperand], example: list[WordedOperand]) -> int | None:
    """How many operands have the same shape; None if the form cannot be the one meant."""
    shapes, wanted = [each.shape for each in given], [each.shape for each in example]
    if len(shapes) != len(wanted) or not all(each.value for each in given):
        return None
    if (OperandShape.VECTOR in shapes) != (OperandShape.VECTOR in wanted):
        return None
    return sum(one is other for one, other in zip(shapes, wanted, strict=True))


def _sentence(usage: Usage, operands: list[WordedOperand]) -> str:
    effects = [each.effect for each in operands if each.effect]
    return " ".join([usage.sentence.format(*operands), *effects])


def usages(rows: Iterable[Row]) -> dict[str, list[Usage]]:
    found: dict[str, list[Usage]] = {}
    for mnemonics, example, sentence in rows:
        for mnemonic in mnemonics.split():
            found.setdefault(mnemonic, []).append(Usage(example, sentence))
    return found


def by_name(sentences: Mapping[str, str]) -> dict[str, str]:
    """From a table in which a key may hold several names."""
    return {name: sentence for names, sentence in sentences.items() for name in names.split()}


def code(text: str) -> str:
    """A Markdown code span that no text can break out of."""
    text = " ".join(text.split())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}" if text else ""


def offset_from(base: str, offset: str) -> str:
    """The sum of two operands in words, with a negative number subtracted."""
    negative = re.fullmatch(r"`-(\w+)`", offset)
    return f"{base} - `{negative[1]}`" if negative else f"{base} + {offset}"


ORDINALS = "first second third fourth fifth sixth seventh eighth".split()
CALLER_SAVED = "A call may change it, so a caller that needs it afterwards must save it."
CALLEE_SAVED = "A call keeps it, so a function that changes it must save it and restore it."

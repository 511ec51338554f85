"""A journal's answers as the probe writes them, which is also how they are stored.

A record is six words (the call's number, three arguments, the result and the size of the data),
then the data, padded to a whole word.
"""

import functools
import struct
from collections.abc import Iterator, Sequence
from typing import Any

from harness.arch.target import Target
from harness.run.journal.journal import Answer

_LAST_ERROR = 4095  # Linux keeps the results from -4095 to -1 for failures


def _header(target: Target) -> struct.Struct:
    order = "<" if target.byte_order == "little" else ">"
    return struct.Struct(order + {4: "6I", 8: "6Q"}[target.word])


class Records(Sequence[Answer]):
    """They are decoded when first looked at, since most journals are only stored."""

    def __init__(self, target: Target, content: bytes) -> None:
        self._target, self.content = target, content

    @classmethod
    def of(cls, target: Target, answers: Sequence[Answer]) -> "Records":
        if isinstance(answers, Records):
            return answers
        header, mask = _header(target), (1 << 8 * target.word) - 1
        content = bytearray()
        for number, arguments, result, data in answers:
            content += header.pack(*(it & mask for it in (number, *arguments, result, len(data))))
            content += data + bytes(-len(data) % target.word)
        return cls(target, bytes(content))

    @functools.cached_property
    def _answers(self) -> list[Answer]:
        return list(self._decoded())

    def _decoded(self) -> Iterator[Answer]:
        header, content, target = _header(self._target), self.content, self._target
        offset = 0
        while (start := offset + header.size) <= len(content):
            number, *arguments, result, size = header.unpack_from(content, offset)
            if -_LAST_ERROR <= target.signed(result) < 0:
                result = target.signed(result)
            yield Answer(number, tuple(arguments), result, content[start : start + size])
            offset = start + size + -size % target.word

    def __len__(self) -> int:
        return len(self._answers)

    def __iter__(self) -> Iterator[Answer]:
        return self._decoded()

    def __getitem__(self, index: Any) -> Any:
        return self._answers[index]

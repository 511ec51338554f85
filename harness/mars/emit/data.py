"""The data segment, laid out byte for byte as MARS does it."""

import re
import struct
from collections.abc import Callable, Iterator
from itertools import groupby, zip_longest
from typing import Literal, NamedTuple

from harness.diagnostics import Place
from harness.mars.syntax import tokens as literals
from harness.mars.syntax.operands import NO_ARITHMETIC, unexpected_token
from harness.mars.syntax.tokens import Mistake
from harness.source_map import ELEMENTS, Declaration, LabelledRun

SEGMENT_START, STATIC_START, SEGMENT_END = 0x1000_0000, 0x1001_0000, 0x1040_0000
_STACK_BOTTOM = 0x7FC0_0000
_MAX_BYTES_WRITTEN = 4 * (SEGMENT_END - SEGMENT_START)  # `.data ADDRESS` can go back and overwrite

_MAX_ALIGN_POWER = 31  # already beyond the segment, so a larger one is refused alike
_MAX_DIGITS = 19  # Python refuses to convert a very long number
_SEARCHED_FOR_ARITHMETIC = 100  # characters
_ROW = 64  # bytes; a multiple of every width
_WIDTHS = {".byte": 1, ".half": 2, ".word": 4, ".float": 4, ".double": 8}
_REAL_FORMATS = {".float": "f", ".double": "d"}
_STRING_ENDS = {".ascii": b"", ".asciiz": b"\0"}
DATA_DIRECTIVES = (*_WIDTHS, *_STRING_ENDS, ".space", ".align")


class SegmentLayout(NamedTuple):
    """A segment's directive and addresses. Data starts at `first` unless it says otherwise."""

    directive: str
    start: int
    first: int
    end: int


USER_DATA = SegmentLayout(".data", SEGMENT_START, STATIC_START, SEGMENT_END)
KERNEL_DATA = SegmentLayout(".kdata", 0x9000_0000, 0x9000_0000, 0x9040_0000)


class DataSegment:
    def __init__(
        self, extent: SegmentLayout, byte_order: Literal["little", "big"], *, binary: bool
    ) -> None:
        self._extent = extent
        self._byte_order = byte_order
        self._binary = binary
        self._bytes = bytearray()
        self._pointers: dict[int, tuple[str, int]] = {}  # address to label and width
        self._addresses: dict[str, int] = {}
        self._labels_here: list[str] = []  # those at the next address; alignment moves them too
        self._run = LabelledRun()
        self._runs: dict[str, LabelledRun] = {}
        self._next, self._next_extern = extent.first, extent.start
        self._written = 0
        self._auto_align = True
        self.directive = ".word"  # a line of bare values continues the last one

    def reopen(self, address: int | None) -> None:
        """`.data`, perhaps with an address."""
        self._auto_align = self._run.was_interrupted = True
        if address is not None:
            if not self._extent.start <= address < self._extent.end:
                raise Mistake(
                    "bad-directive",
                    f"{address:#x} is outside the {self._extent.directive[1:]} segment, "
                    f"{self._extent.start:#x} to {self._extent.end - 1:#x}",
                    "leave the address out; only MARS's default memory layout is supported",
                )
            self._next, self._labels_here, self._run = address, [], LabelledRun()

    @property
    def end(self) -> int:
        """The first whole word after the data, or the segment's last."""
        word = _WIDTHS[".word"]
        return min(self._next + -self._next % word, SEGMENT_END - word)

    def label(self, symbol: str) -> None:
        self._addresses[symbol] = self._next
        self._labels_here.append(symbol)
        self._runs[symbol] = self._run = self._run.for_next_label()

    def declaration(self, symbol: str, name: str, place: Place) -> Declaration | None:
        """None for a label that is not in this segment."""
        run = self._runs.get(symbol)
        return run.declaration(name, place, self._addresses[symbol]) if run else None

    def extern(self, symbol: str, size: int) -> None:
        if symbol not in self._addresses:
            self._addresses[symbol] = self._next_extern
            self._next_extern = self._within_segment(self._next_extern + size)
            self._runs[symbol] = LabelledRun(is_empty=False, end=self._next_extern)

    def add(self, directive: str, operands: list[str], resolve: Callable[[str], str]) -> None:
        if directive == ".space":
            self._reserve(self.amount(directive, operands))
        elif directive == ".align":
            power = self.amount(directive, operands)
            if power == 0:  # as in MARS, until the next `.data`
                self._auto_align = False
            self._align(1 << min(power, _MAX_ALIGN_POWER))
        else:
            self.directive = directive
            if directive in _STRING_ENDS:
                self._add_strings(operands)
            else:
                self._add_numbers(operands, resolve)
        if directive != ".align":
            self._run.add_data(
                self._next, ELEMENTS.get(directive), filter(literals.is_name, operands)
            )

    def amount(self, directive: str, operands: list[str]) -> int:
        """The one number, zero or more, that a directive takes."""
        if len(operands) == 1 and not _fits_word(operands[0]):
            raise _too_large()
        value = literals.integer(operands[0], binary=self._binary) if len(operands) == 1 else None
        if value is None or value < 0:
            tip = ""
            if re.search(r"\w[ +*/-]*[+*/-]", " ".join(operands)[:_SEARCHED_FOR_ARITHMETIC]):
                tip = NO_ARITHMETIC
            elif len(operands) == 1 and literals.is_name(operands[0]):
                tip = f"if `{operands[0]}` is a constant, define it with .eqv above this line"
            raise Mistake("bad-directive", f"{directive} needs one number, zero or more", tip)
        return value

    def _add_strings(self, operands: list[str]) -> None:
        for token in operands:
            if token[0] != '"':
                tip = 'a quote inside the text is written \\", and a comment starts with #'
                message = f"{self.directive} needs text in double quotes, not `{token}`"
                raise Mistake("bad-directive", message, tip if token != operands[0] else "")
            self._put(literals.string(token) + _STRING_ENDS[self.directive])

    def _add_numbers(self, operands: list[str], resolve: Callable[[str], str]) -> None:
        width, repeats = _WIDTHS[self.directive], 1
        if operands[1:2] == [":"]:
            if ":" in operands[3:]:
                tip = f"give each its own {self.directive} line"
                raise Mistake("bad-directive", "a line can hold only one `value:count`", tip)
            operands, repeats = operands[:1], self.amount("the count", operands[2:])
            if literals.is_name(operands[0]) and literals.real(operands[0]) is None:
                tip = "if it is a constant, define it with .eqv above this line"
                raise Mistake("bad-constant", f"`{operands[0]}` is not a number to repeat", tip)
        if operands and self._auto_align:
            self._align(width)
        self._within_segment(self._next + width * repeats)
        for token, following in zip_longest(operands, operands[1:], fillvalue=" "):
            if self.directive not in _REAL_FORMATS and literals.is_name(token):
                symbol = resolve(token)
                if following[0] in "+-":
                    message = f"MARS reads `{following[0]}` after the label `{token}` as arithmetic"
                    tip = "data cannot do any; if it is a value of its own, start a new line"
                    raise Mistake("bad-constant", message, tip)
                self._pointers[self._next] = (symbol, width)
                self._put(bytes(width))
            else:
                self._put(self._encode(token) * repeats)

    def _encode(self, token: str) -> bytes:
        width = _WIDTHS[self.directive]
        whole = literals.integer(token, binary=self._binary)
        if self.directive not in _REAL_FORMATS:
            if whole is None:
                mistake = unexpected_token(token, "a 32-bit integer or a label", "bad-constant")
                if token[0] == '"':
                    mistake.tip = "use .asciiz for text"
                elif literals.real(token) is not None:
                    mistake.tip = "use .float or .double for a fraction"
                raise mistake
            return (whole % (1 << 8 * width)).to_bytes(width, self._byte_order)
        value = literals.real(token)
        if value is None:
            value = whole
        if value is None:
            raise unexpected_token(token, "a number", "bad-constant")
        order = "<" if self._byte_order == "little" else ">"
        try:
            return struct.pack(order + _REAL_FORMATS[self.directive], value)
        except OverflowError:
            raise Mistake("bad-constant", f"{token} is too large for {self.directive}") from None

    def _align(self, size: int) -> None:
        padding = -self._next % size
        self._next = self._within_segment(self._next + padding)
        self._addresses.update(dict.fromkeys(self._labels_here, self._next))

    def _reserve(self, size: int) -> None:
        """As in MARS, space may run past the segment, so long as no value is put there."""
        self._next += size
        if self._next > _STACK_BOTTOM:
            self._within_segment(self._next)
        if size:
            self._labels_here = []

    def _put(self, content: bytes) -> None:
        start = self._next - self._extent.start
        self._within_segment(self._next + len(content))
        self._reserve(len(content))
        self._written += len(content)
        if self._written > _MAX_BYTES_WRITTEN:
            raise _too_large()
        self._bytes.extend(bytes(max(start - len(self._bytes), 0)))
        self._bytes[start : start + len(content)] = content

    def _within_segment(self, address: int) -> int:
        if address > self._extent.end:
            raise _too_large()
        return address

    def gnu_lines(self) -> Iterator[str]:
        directive, start, _, end = self._extent
        base = f"__asmlab_{directive[1:]}"
        yield from (f'.section {directive}, "aw"', f"{base}:")
        done = 0
        for address, (symbol, width) in sorted(self._pointers.items()):
            offset = address - start
            if offset >= done:
                yield from _byte_lines(self._bytes[done:offset])
                yield self._pointer_line(symbol, width)
                done = offset + width
        yield from _byte_lines(self._bytes[done:])
        yield ".byte 0" if len(self._bytes) < end - start else ""
        for symbol, address in self._addresses.items():
            yield f"{symbol} = {base} + {address - start}"

    def _pointer_line(self, symbol: str, width: int) -> str:
        if width == _WIDTHS[".word"]:
            return f".4byte {symbol}"
        low_bytes = (self._addresses.get(symbol, 0) % 256**width).to_bytes(width, self._byte_order)
        return "\n".join(_byte_lines(low_bytes))


def _byte_lines(content: bytes | bytearray) -> Iterator[str]:
    """Rows of bytes. Equal rows, as from `.space` or `value:count`, are written once."""
    rows = (content[start : start + _ROW] for start in range(0, len(content), _ROW))
    for row, equals in groupby(rows):
        times = sum(1 for _ in equals)
        values = ".byte " + ",".join(map(str, row))
        if not any(row):
            yield f".skip {len(row) * times}"
        else:
            yield values if times == 1 else f".rept {times}\n{values}\n.endr"


def _fits_word(token: str) -> bool:
    return not token.isdecimal() or (len(token) <= _MAX_DIGITS and int(token) < 2**31)


def _too_large() -> Mistake:
    tip = "all the data of a program, and its heap, must fit there together"
    return Mistake("too-large", "this does not fit in MARS's data segment of 4 MiB", tip)

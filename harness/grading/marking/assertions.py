"""The `assert` that failed: its message, and which of its values is the program's."""

import ast
import functools
import linecache
import operator
import re
import traceback
from collections.abc import Iterator, Sequence
from enum import IntEnum
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from harness.testing.costs import Examinable
from harness.testing.dialogue import Dialogue
from harness.testing.game import RunningGame
from harness.testing.lab import Lab
from harness.testing.machine import Machine
from harness.testing.trial import RunRecord
from harness.testing.values import is_data

_UNKNOWN = object()
_GOT = re.compile(r"got|actual|result|output|printed", re.IGNORECASE)
_EXPECTED = re.compile(r"expect|want|correct|model|reference", re.IGNORECASE)


class Compared(NamedTuple):
    """A comparison that pytest reported. The operator is as Python spells it."""

    operator: str
    left: object
    right: object


class _Source(IntEnum):
    """Where a value comes from. Of two, the higher is what the student's program gave."""

    LITERAL = 0
    NAMED_EXPECTED = 1
    TEST = 2
    NAMED_GOT = 3
    BUFFER = 4  # it was passed to a call, which may have changed it
    SOME_PROGRAM = 5
    SUBMISSION = 6


class Assertion:
    """`compared` has every comparison in it that was made, in order."""

    def __init__(
        self,
        statement: ast.Assert,
        frame: FrameType,
        error: BaseException,
        compared: Sequence[Compared],
        root: Path,
    ) -> None:
        self._frame, self._root = frame, root
        self._assigned, self._passed = _data_flow(frame, statement)
        self.message = _message(str(error)) if statement.msg else ""
        self.test, self.compared = _failed_part(statement.test, compared)

    @classmethod
    def of(
        cls, error: BaseException, compared: Sequence[Compared], root: Path
    ) -> "Assertion | None":
        """None unless an `assert` statement raised the error."""
        *_, (frame, line) = traceback.walk_tb(error.__traceback__)
        for node in ast.walk(_parsed(frame.f_code.co_filename)):
            if isinstance(node, ast.Assert) and _holds(node, line):
                return cls(node, frame, error, compared, root)
        return None

    @property
    def condition(self) -> str:
        return ast.unparse(self.test)

    def operands(self) -> tuple[ast.expr, ast.expr]:
        """Of the comparison that failed, which in `low <= x <= high` is one of two."""
        assert isinstance(self.test, ast.Compare)
        assert self.compared
        operands = [self.test.left, *self.test.comparators]
        if len(operands) > 2 and self._is_past_first_link(operands):
            return operands[-2], operands[-1]
        return operands[0], operands[1]

    def is_got_on_left(self) -> bool | None:
        """None if the two operands have the same kind of source."""
        left, right = map(self._source, self.operands())
        return None if left == right else left > right

    def mentions(self, attribute: str) -> bool:
        return any(getattr(node, "attr", None) == attribute for node in ast.walk(self.test))

    def is_in_hex(self) -> bool:
        """Whether the assertion has a hexadecimal number."""
        lines = range(self.test.lineno, (self.test.end_lineno or self.test.lineno) + 1)
        text = "".join(linecache.getline(self._frame.f_code.co_filename, n) for n in lines)
        return bool(re.search(r"\b0x[0-9a-fA-F]", text))

    def value(self, node: ast.expr) -> object:
        """Of a literal, a name or its attribute. Nothing is called, so nothing runs again."""
        match node:
            case ast.Constant(value):
                return value
            case ast.UnaryOp(ast.USub(), ast.Constant(int(number) | float(number))):
                return -number
            case ast.Name(name):
                return self._frame.f_locals.get(name, self._frame.f_globals.get(name, _UNKNOWN))
            case ast.Attribute(owner, name):
                return getattr(self.value(owner), "__dict__", {}).get(name, _UNKNOWN)
        return _UNKNOWN

    def values(self) -> dict[str, object]:
        """The values of the plain variables that the assertion names."""
        nodes = (it for it in ast.walk(self.test) if isinstance(it, ast.Name | ast.Attribute))
        named = {ast.unparse(node): self.value(node) for node in nodes}
        return {name: value for name, value in named.items() if is_data(value)}

    def trial(self) -> RunRecord | None:
        """The run of the one result that the assertion is about, which may not be the last."""
        values = (self.value(ast.Name(name)) for name in self._names_behind(self.test))
        trials = [it.trial for it in values if isinstance(it, Examinable) and it.trial]
        return trials[0] if len(trials) == 1 else None

    def _is_past_first_link(self, operands: list[ast.expr]) -> bool:
        assert self.compared
        (_, left, right), first, middle, last = self.compared, *map(self.value, operands[:3])
        if first is not _UNKNOWN:
            return first != left
        return middle != right if middle is not _UNKNOWN else last == right

    def _source(self, node: ast.expr) -> _Source:
        sources = [self._source_of_name(name) for name in self._names_behind(node)]
        source = max(sources, default=_Source.LITERAL)
        if source == _Source.TEST and isinstance(node, ast.Name):
            if _EXPECTED.search(node.id):
                return _Source.NAMED_EXPECTED
            return _Source.NAMED_GOT if _GOT.search(node.id) else source
        return source

    def _source_of_name(self, name: str) -> _Source:
        value = self.value(ast.Name(name))
        if isinstance(value, Examinable | Machine | Dialogue | RunningGame):
            return _Source.SUBMISSION if value.trial else _Source.SOME_PROGRAM
        if name == "handed_in" or (isinstance(value, Path) and value.is_relative_to(self._root)):
            return _Source.SUBMISSION
        if isinstance(value, Lab):
            return _Source.SOME_PROGRAM
        is_buffer = isinstance(value, list | bytearray) and name in self._passed
        return _Source.BUFFER if is_buffer else _Source.TEST

    def _names_behind(self, node: ast.expr) -> set[str]:
        """The names in an expression and those that they were computed from, back to a result."""
        found, waiting = set(), set(_names(node))
        while waiting:
            found.add(name := waiting.pop())
            if not isinstance(self.value(ast.Name(name)), Examinable):
                waiting |= self._assigned.get(name, set()) - found
        return found


def _failed_part(test: ast.expr, compared: Sequence[Compared]) -> tuple[ast.expr, Compared | None]:
    parts = test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test]
    is_plain = all(isinstance(each, ast.Compare) for each in parts)
    if is_plain and compared and (len(parts) == 1 or len(compared) <= len(parts)):
        return parts[min(len(compared), len(parts)) - 1], compared[-1]
    return test, None


def _message(text: str) -> str:
    """pytest indents a message's later lines, and adds its own account beneath."""
    message, found, _ = text.rpartition("\nassert ")
    return message.replace("\n  ", "\n").strip("\n") if found else text


def _data_flow(frame: FrameType, statement: ast.Assert) -> tuple[dict[str, set[str]], set[str]]:
    """Up to the statement: the names that each name was made from, and those given to a program."""
    first, last = frame.f_code.co_firstlineno, statement.lineno
    tree = ast.walk(_parsed(frame.f_code.co_filename))
    nodes = [it for it in tree if first <= getattr(it, "lineno", 0) <= last]
    assigned, passed = dict[str, set[str]](), set[str]()
    for node in sorted(nodes, key=operator.attrgetter("lineno")):
        match node:
            case (
                ast.Assign([target, *_], value)
                | ast.AugAssign(target, _, value)
                | ast.AnnAssign(target, _, ast.expr() as value)
                | ast.NamedExpr(target, value)
                | ast.For(target, value)
                | ast.Call(ast.Attribute(target, "append" | "extend" | "add"), [value])
            ):
                for name in _names(target):
                    assigned.setdefault(name, set()).update(_names(value))
            case ast.Call(ast.Attribute(_, "call"), buffers) | ast.keyword(
                "memory", ast.Dict(_, buffers)
            ):
                passed.update(each.id for each in buffers if isinstance(each, ast.Name))
                for name, sources in assigned.items():  # so far, those are what the test made
                    assigned[name] = sources - passed
    return assigned, passed


def _names(node: ast.AST) -> Iterator[str]:
    return (each.id for each in ast.walk(node) if isinstance(each, ast.Name))


def _holds(statement: ast.stmt, line: int) -> bool:
    return statement.lineno <= line <= (statement.end_lineno or statement.lineno)


@functools.cache
def _parsed(file: str) -> ast.Module:
    return ast.parse("".join(linecache.getlines(file)))

"""The number of a system call, as far as the lines around it tell without a build."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from harness.arch.manual import Manual, Resolve
from harness.lsp.cursor import Cursor
from harness.source_map import WrittenStatement, plain_number
from harness.toolchain.mapping.lines import split_line

_FARTHEST = 32  # lines between a system call and its number
_RANGE = re.compile(r"\{[^{}]*-")  # in a list, which holds registers that it does not name


class NumberSearch(NamedTuple):
    """A search through straight code: it gives up at a label, a call, a macro or a directive."""

    cursor: Cursor
    manual: Manual
    resolve: Resolve

    def service(self) -> int | None:
        """The number of the call that the cursor's statement makes, or loads for one below."""
        code, row = self.cursor.source.code, self.cursor.place.line - 1
        here = _steps(code[row : row + 1])
        statement = self.cursor.statement
        if statement is None or len(list(filter(None, here))) != 1:
            return None
        if self._is_call(statement):
            above = _steps(code[:row][-_FARTHEST:]) + here[:-1]
            return self._number_loaded(self._first_to_matter(reversed(above)))
        user = self._first_to_matter(_steps(code[row + 1 :][:_FARTHEST]))
        return self._number_loaded(statement) if user and self._is_call(user) else None

    def _is_call(self, statement: WrittenStatement) -> bool:
        return self._operation(statement) in self.manual.system_calls

    def _operation(self, statement: WrittenStatement) -> str | None:
        found = self.manual.look_up(statement.mnemonic)
        return found.mnemonic if found else None

    def _first_to_matter(self, steps: Iterable[WrittenStatement | None]) -> WrittenStatement | None:
        """The first statement that may use or change the number, unless a label comes sooner."""
        for each in steps:
            if (
                each is None
                or self._is_call(each)
                or self._operation(each) in (None, *self.manual.calls)
                or _RANGE.search(each.text)
                or any(map(self._holds_number, each.words))
            ):
                return each
        return None

    def _number_loaded(self, statement: WrittenStatement | None) -> int | None:
        match re.findall(r"[^\s,#=]+", statement.text if statement else ""):
            case [mnemonic, register, number] if mnemonic.lower() in self.manual.number_loads:
                return plain_number(self.resolve(number)) if self._holds_number(register) else None
        return None

    def _holds_number(self, word: str) -> bool:
        cursor, name = self.cursor, self.resolve(word)
        register = cursor.target.linux.number_register
        return cursor.register(name) == register or name == cursor.system.spell(register)


def _steps(lines: list[str]) -> list[WrittenStatement | None]:
    """The statements on some lines, with None for each label."""
    steps: list[WrittenStatement | None] = []
    for labels, statement in (each for line in lines for each in split_line(line)):
        steps += [None for _ in labels]
        steps += [statement] if statement else []
    return steps

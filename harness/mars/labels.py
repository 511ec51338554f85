"""Which label a name means. A file has its own, `.globl` shares them, and Pitt 2024 nests them."""

from collections.abc import Iterator
from typing import NamedTuple

from harness.diagnostics import Diagnostic, Note
from harness.mars.dialects import Dialect
from harness.mars.operands import BARE_REGISTERS, missing_dollar, registers_of
from harness.mars.statements import Statement
from harness.mars.tokens import Mistake, is_name
from harness.text import nearest

GLOBAL_DIRECTIVES = (".globl", ".global")


class Scope(NamedTuple):
    """Where a statement stands."""

    file: int
    function: str
    in_text: bool


class Label(NamedTuple):
    name: str  # as tests and messages know it: a nested label is `function._name`
    symbol: str  # in the GNU text, where the user's spelling might mean something else
    statement: Statement


def scoped(files: list[list[Statement]]) -> Iterator[tuple[Scope, Statement]]:
    for number, statements in enumerate(files):
        scope = Scope(number, "", in_text=True)
        for statement in statements:
            if statement.keyword in (".text", ".data"):
                scope = scope._replace(in_text=statement.keyword == ".text")
            if scope.in_text and len(statement.origin) == 1:
                for label in statement.labels:
                    if label[0] != "_":
                        scope = scope._replace(function=label)
            yield scope, statement


class Labels:
    def __init__(self, files: list[list[Statement]], dialect: Dialect) -> None:
        self._dialect = dialect
        self._own: list[dict[str, Label]] = [{} for _ in files]
        self._count = 0
        self.shared: dict[str, Label] = {}
        self.errors: list[Diagnostic] = []
        exports = []
        for scope, statement in scoped(files):
            for name in statement.labels:
                self._define(self._own[scope.file], self._qualify(name, scope), name, statement)
            if statement.keyword in GLOBAL_DIRECTIVES:
                exports += [(scope, name, statement) for name in statement.tokens[1:]]
            elif statement.keyword == ".extern":
                for name in set(statement.tokens[1:2]) - self.shared.keys():
                    self._define(self.shared, name, name, statement)
        for scope, name, statement in exports:
            self._export(scope, name, statement)

    def find(self, name: str, scope: Scope) -> Label:
        own = self._own[scope.file]
        nested = self._qualify(name, scope._replace(in_text=True))
        if label := own.get(nested) or own.get(name) or self.shared.get(name):
            return label
        if name in BARE_REGISTERS:
            raise missing_dollar(name)
        if owner := next((each for each in own if each.endswith(f".{name}")), None):
            tip = f"it belongs to `{owner.removesuffix('.' + name)}`; rename it without the _"
        elif close := nearest(name, [*own, *self.shared]):
            tip = f"did you mean `{close}`?"
        else:
            tip = f"define it as `{name}:`, or with .eqv above this line if it is a constant"
        raise Mistake("undefined-label", f"there is no label `{name}` here", tip)

    def defined_as(self, name: str, scope: Scope) -> Label | None:
        return self._own[scope.file].get(self._qualify(name, scope))

    def _qualify(self, name: str, scope: Scope) -> str:
        is_nested = self._dialect.local_labels and scope.in_text and name[0] == "_"
        return f"{scope.function}.{name}" if is_nested else name

    def _define(self, table: dict[str, Label], key: str, name: str, statement: Statement) -> None:
        if name in registers_of(self._dialect) or not is_name(name):
            mistake = Mistake(
                "bad-label",
                f"`{name}` cannot be a label",
                "use letters, digits and _, and no register's name",
            )
            self.errors.append(statement.report(mistake))
        elif key in table:
            self._clash(name, statement, table[key])
        else:
            self._count += 1
            table[key] = Label(key, f".L{self._count}", statement)

    def _export(self, scope: Scope, name: str, statement: Statement) -> None:
        try:
            label = self.find(name, scope)
        except Mistake as mistake:
            if not any(name in own for own in self._own):
                self.errors.append(statement.report(mistake))
        else:
            if self.shared.setdefault(name, label) is not label:
                self._clash(name, label.statement, self.shared[name])

    def _clash(self, name: str, statement: Statement, first: Label) -> None:
        mistake = Mistake("duplicate-label", f"`{name}` is defined twice", "rename one of them")
        error = statement.report(mistake)
        note = Note("it is first defined here", first.statement.origin[0])
        self.errors.append(error._replace(notes=(*error.notes, note)))

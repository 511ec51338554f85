"""Labels and their scopes. A file has its own, `.globl` shares them, and Pitt 2024 nests them."""

import os
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from harness.diagnostics import Diagnostic, Note, respelling
from harness.mars.syntax.operands import misspelt_register, registers_of, unexpected_token
from harness.mars.syntax.statements import KERNEL_SEGMENTS, SEGMENTS, TEXT_SEGMENTS, Statement
from harness.mars.syntax.tokens import LABEL_RULE, Mistake, is_name
from harness.systems.mars.dialects import Dialect
from harness.text import nearest

GLOBAL_DIRECTIVES = (".globl", ".global")
MAX_ERRORS = 20
_MAX_CANDIDATES = 2000  # labels to compare with a misspelt one


class LabelScope(NamedTuple):
    """The file, function and segment that a statement is in."""

    file: int
    function: str
    in_text: bool
    in_kernel: bool = False


class Label(NamedTuple):
    name: str  # as tests and messages know it: a nested label is `function._name`
    symbol: str  # in the GNU text, where the user's spelling might mean something else
    statement: Statement
    in_text: bool
    in_kernel: bool


def scoped(files: list[list[Statement]]) -> Iterator[tuple[LabelScope, Statement]]:
    for number, statements in enumerate(files):
        scope = LabelScope(number, "", in_text=True)
        for statement in statements:
            if statement.keyword in SEGMENTS:
                scope = scope._replace(
                    in_text=statement.keyword in TEXT_SEGMENTS,
                    in_kernel=statement.keyword in KERNEL_SEGMENTS,
                )
            if scope.in_text and not statement.is_from_macro:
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
                key = self._qualify(name, scope)
                self._define(self._own[scope.file], key, name, statement, scope)
            if statement.keyword in GLOBAL_DIRECTIVES:
                exports += [(scope, name, statement) for name in statement.tokens[1:]]
            elif statement.keyword == ".extern":
                for name in statement.tokens[1:2]:
                    if name not in self.shared:
                        self._define(
                            self.shared, name, name, statement, scope._replace(in_text=False)
                        )
        for scope, name, statement in exports:
            if len(self.errors) < MAX_ERRORS:
                self._export(scope, name, statement)

    def __iter__(self) -> Iterator[Label]:
        """Each label once, those of the first file first."""
        tables = (*self._own, self.shared)
        return iter({it.symbol: it for table in tables for it in table.values()}.values())

    def find(self, name: str, scope: LabelScope, *, in_text: bool | None = None) -> Label:
        """`in_text` is where a label must be to be offered for a misspelt one, if that matters."""
        if label := self.visible(name, scope):
            return label
        raise self._undefined(name, scope, in_text)

    def visible(self, name: str, scope: LabelScope) -> Label | None:
        own = self._own[scope.file]
        nested = self._qualify(name, scope._replace(in_text=True)) if name[0] == "_" else name
        return own.get(nested) or own.get(name) or self.shared.get(name)

    def _undefined(self, name: str, scope: LabelScope, in_text: bool | None = None) -> Mistake:
        own = self._own[scope.file]
        labels = chain(own.items(), self.shared.items())
        fitting = (key for key, label in labels if in_text in (None, label.in_text))
        candidates, close = list(islice(fitting, _MAX_CANDIDATES)), None
        if name in registers_of(self._dialect):
            return Mistake("bad-operands", f"`{name}` is a register, and a label is needed here")
        if mistake := misspelt_register(name):
            return mistake
        owner = next((each for each in own if each.endswith(f".{name}")), None)
        if owner and name[0] == "_":
            tip = f"it belongs to `{owner.removesuffix('.' + name)}`; rename it without the _"
        elif other := next((file[name] for file in self._own if name in file), None):
            file = os.path.basename(other.statement.origin[0].file)
            tip = f"{file} has one; share it by adding `.globl {name}` there"
        elif close := nearest(name, candidates):
            tip = f"did you mean `{close}`?"
        else:
            way = self._dialect.defines_constants_with
            tip = f"define it as `{name}:`, or with {way} above this line if it is a constant"
        fix = respelling(name, close, candidates)
        return Mistake("undefined-label", f"there is no label `{name}` here", tip, fix)

    def defined_as(self, name: str, scope: LabelScope) -> Label | None:
        return self._own[scope.file].get(self._qualify(name, scope))

    def _qualify(self, name: str, scope: LabelScope) -> str:
        is_nested = self._dialect.local_labels and scope.in_text and name[0] == "_"
        return f"{scope.function}.{name}" if is_nested else name

    def _define(
        self, table: dict[str, Label], key: str, name: str, statement: Statement, scope: LabelScope
    ) -> None:
        if name in registers_of(self._dialect) or not is_name(name):
            tip = "it is the name of a register; choose another" if is_name(name) else LABEL_RULE
            mistake = Mistake("bad-label", f"`{name}` cannot be a label", tip)
            self.errors.append(statement.report(mistake))
        elif key in table:
            self._clash(name, statement, table[key])
        else:
            self._count += 1
            table[key] = Label(key, f".L{self._count}", statement, scope.in_text, scope.in_kernel)

    def _export(self, scope: LabelScope, name: str, statement: Statement) -> None:
        if label := self.visible(name, scope):
            if self.shared.setdefault(name, label) is not label:
                self._clash(name, label.statement, self.shared[name])
        elif statement.keyword == ".global" and not self._dialect.pitt:
            return  # stock MARS skips the line
        elif not is_name(name):
            mistake = unexpected_token(name, "a label", "bad-directive")
            self.errors.append(statement.report(mistake))
        elif not any(name in own for own in self._own):
            self.errors.append(statement.report(self._undefined(name, scope)))

    def _clash(self, name: str, statement: Statement, first: Label) -> None:
        if len(self.errors) >= MAX_ERRORS:
            return
        mistake = Mistake("duplicate-label", f"`{name}` is defined twice", "rename one of them")
        error = statement.report(mistake)
        note = Note("it is first defined here", first.statement.origin[0])
        self.errors.append(error._replace(notes=(*error.notes, note)))

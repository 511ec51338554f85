"""A record of the parts of a test file that a run evaluates, taken by rewriting the file.

It shows what a helper does only for the hidden tests. Lines are too coarse for that, since one may
hold both arms of a choice.
"""

import ast
import builtins
import copy
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

_ALIAS = "_asmlab_evaluation"
_WORDS = (ast.Name, ast.Attribute, ast.Constant, ast.JoinedStr)
_PLAIN_VALUES = (None, ..., 0, 1, "", b"")  # they tell nothing of a case
_evaluated: set[int] = set()
_picked: set[object] = set()
_defaults: dict[int, object] = {}


class Evaluated(NamedTuple):
    parts: frozenset[int]  # by their order in a walk of the whole file
    picked: frozenset[object]  # the numbers and texts that subscripts gave


def note(part: int) -> None:
    _evaluated.add(part)


def note_pick(_: int, value: object) -> object:
    """A table may be evaluated whole by both kinds of test, and yet have a row for each."""
    found, seen = [value], set()
    for each in found:
        if type(each) in (int, float, str, bytes):
            _picked.add(each)
        elif isinstance(each, list | tuple | dict) and id(each) not in seen:
            seen.add(id(each))
            found += each.values() if isinstance(each, dict) else each
    return value


def note_field(part: int, name: str, owner: object) -> object:
    """A named tuple's field is picked as its subscript would be."""
    if isinstance(owner, tuple) and name in getattr(owner, "_fields", ()):
        note_pick(part, getattr(owner, name))
    return owner


def keep_default(part: int, value: object) -> object:
    _defaults[part] = value
    return value


def note_default(part: int, argument: object) -> None:
    """A default counts only when a call takes it."""
    if argument is _defaults[part]:
        note(part)


def take_record(*_: object) -> Evaluated:
    record = Evaluated(frozenset(_evaluated), frozenset(_picked))
    _evaluated.clear()
    _picked.clear()
    return record


def recording(module: ast.Module, statements: Collection[ast.stmt]) -> str:
    """The text of those statements of the module, rewritten to call `note`."""
    twin = copy.deepcopy(module)
    recorder = _Recorder({node: part for part, node in enumerate(ast.walk(twin))})
    pairs = zip(module.body, twin.body, strict=True)
    twin.body = [each for original, each in pairs if original in statements]
    recorder.generic_visit(twin)
    body = twin.body
    futures = (n for n, it in enumerate(body, 1) if getattr(it, "module", "") == "__future__")
    body.insert(max(futures, default=0), ast.Import([ast.alias(__name__, _ALIAS)]))
    return ast.unparse(twin)


class _Recorder(ast.NodeTransformer):
    def __init__(self, parts: dict[ast.AST, int]) -> None:
        self._parts = parts

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.pattern | ast.arguments) or is_remark(node):
            return node
        if isinstance(node, ast.JoinedStr):  # its own text must stay text
            for each in node.values:
                if isinstance(each, ast.FormattedValue):
                    each.value = self._expression(each.value)
        else:
            self.generic_visit(node)
        if isinstance(node, ast.FunctionDef):
            self._note_defaults(node)
        if isinstance(node, ast.Assert):
            node.test = self._noted(node, node.test)
        elif isinstance(node, ast.Return | ast.Continue | ast.Break | ast.Pass):
            always = self._noted(node, ast.Constant(True))
            return ast.If(always, [node], [])
        elif isinstance(node, ast.expr) and _is_read(node):
            if isinstance(node, ast.Attribute):
                node.value = self._call(
                    note_field.__name__, node, ast.Constant(node.attr), node.value
                )
            return self._noted(node, node)
        elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
            return self._call(note_pick.__name__, node, node)
        return node

    def _expression(self, node: ast.expr) -> ast.expr:
        visited = self.visit(node)
        assert isinstance(visited, ast.expr)
        return visited

    def _call(self, function: str, part: ast.AST, *arguments: ast.expr) -> ast.expr:
        name = ast.Attribute(ast.Name(_ALIAS), function)
        return ast.Call(name, [ast.Constant(self._parts[part]), *arguments], [])

    def _noted(self, part: ast.AST, value: ast.expr) -> ast.expr:
        return ast.BoolOp(ast.Or(), [self._call(note.__name__, part), value])

    def _note_defaults(self, function: ast.FunctionDef) -> None:
        given = function.args
        positional = [*given.posonlyargs, *given.args]
        for parameters, defaults in (
            (positional[len(positional) - len(given.defaults) :], given.defaults),
            (given.kwonlyargs, given.kw_defaults),
        ):
            for index, (parameter, default) in enumerate(zip(parameters, defaults, strict=True)):
                if default:
                    defaults[index] = self._call(keep_default.__name__, default, default)
                    check = self._call(note_default.__name__, default, ast.Name(parameter.arg))
                    function.body.insert(is_remark(function.body[0]), ast.Expr(check))


def is_remark(node: ast.AST) -> bool:
    """Whether it is a docstring, or another bare value."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def hidden_lines(
    module: ast.Module, kept: Sequence[ast.stmt], visible: Evaluated, hidden: Evaluated
) -> Iterator[int]:
    """The lines of the kept statements that hold a value or a check of the hidden tests alone.

    A path that only they take is harmless if it has no value, name or assertion of its own.
    """
    nodes = list(ast.walk(module))
    shown = {nodes[part] for part in visible.parts}
    secret = {nodes[part] for part in hidden.parts} - shown
    known = _names(it for each in shown for it in _own_words(each)) | set(dir(builtins))
    asked = _names(each for each in secret if isinstance(each, ast.Attribute)) - known
    cases = _values(each for each in secret if isinstance(each, ast.Constant)) - _values(shown)
    unshared = (shown | secret) - {it for statement in kept for it in ast.walk(statement)}
    rows = hidden.picked - visible.picked - _values([*unshared, *_constants(kept, unshared)])
    for node in (it for statement in kept for it in ast.walk(statement)):
        if node in secret:
            words = list(_own_words(node))
            is_new = bool(_values(words) or _names(words) - known)
            is_telling = is_new or isinstance(node, ast.Assert)
        elif isinstance(node, ast.Constant) and node not in shown:
            # Neither run came here, but a hint for a hidden case's failure would name that case.
            is_telling = node.value in cases and len(str(node.value)) > 1
        elif isinstance(node, ast.Constant):
            is_telling = bool(_values([node]) & rows) or _spells_out(node.value, rows)
        else:
            is_telling = bool(_members(node) & asked) or _guards_a_secret(node, secret)
        if is_telling:
            yield getattr(node, "lineno", 0)


def _spells_out(text: object, values: Iterable[object]) -> bool:
    """Whether a text that may be parsed, such as JSON, has one of some values among its words."""
    words = re.findall(r"[\w.-]+", text) if isinstance(text, str) else []
    spelt = {str(each) for each in values if each not in _PLAIN_VALUES}
    return len(words) > 1 and not spelt.isdisjoint(words)


def _constants(statements: Iterable[ast.stmt], users: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The values of the named constants that `users` mention. A program's result may equal one."""
    names = _names(users)
    for statement in statements:
        pairs: Iterable[tuple[ast.expr, ast.expr]] = ()
        match statement:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                pairs = zip(targets, values, strict=False)
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                pairs = [(target, value)]
        yield from (value for target, value in pairs if _names([target]) & names)


def _own_words(node: ast.AST) -> Iterable[ast.AST]:
    """A statement's are noted apart from it."""
    if isinstance(node, ast.JoinedStr):
        return node.values
    return () if isinstance(node, ast.stmt) else ast.walk(node)


def _names(nodes: Iterable[ast.AST]) -> set[str]:
    return {getattr(each, "id", None) or getattr(each, "attr", "") for each in nodes} - {""}


def has_values(node: ast.AST) -> bool:
    return bool(_values(ast.walk(node)))


def _values(nodes: Iterable[ast.AST]) -> set[object]:
    constants = (each for each in nodes if isinstance(each, ast.Constant))
    return {each.value for each in constants if each.value not in _PLAIN_VALUES}


def _members(node: ast.AST) -> set[str]:
    """The attributes that it gives to a class or an object."""
    match node:
        case ast.ClassDef(body=body):
            fields = (it for it in body if isinstance(it, ast.Assign | ast.AnnAssign))
            words = (it for each in fields for it in ast.walk(each) if isinstance(it, ast.Name))
            return {each.id for each in words if isinstance(each.ctx, ast.Store)}
        case ast.Attribute(_, name, ast.Store()):
            return {name}
        case ast.Call(ast.Name(name) | ast.Attribute(_, name), _, keywords) if name[0].isupper():
            return {each.arg for each in keywords if each.arg}
    return set()


def _guards_a_secret(node: ast.AST, secret: set[ast.AST]) -> bool:
    """Whether it picks, by a value that it spells out, a branch that only hidden tests take."""
    arms: list[Sequence[ast.AST]]
    condition: ast.AST
    match node:
        case ast.If(condition, body, otherwise) | ast.While(condition, body, otherwise):
            arms = [body, otherwise]
        case ast.IfExp(condition, one, other):
            arms = [[one], [other]]
        case ast.BoolOp(_, [condition, *rest]):
            arms = [rest]
        case ast.Match(_, choices):
            return any(_is_secret(it.body, secret) for it in choices if _spells(it.pattern))
        case _:
            return False
    return _spells(condition) and any(_is_secret(each, secret) for each in arms)


def _spells(condition: ast.AST) -> bool:
    """A name in capitals is taken for a constant."""
    nodes = list(ast.walk(condition))
    return bool(_values(nodes)) or any(each.isupper() for each in _names(nodes))


def _is_secret(branch: Sequence[ast.AST], secret: set[ast.AST]) -> bool:
    """The first word of a branch is evaluated whenever that is taken."""
    nodes = (it for each in branch[:1] for it in ast.walk(each))
    noted = (it for it in nodes if it in secret or _is_read(it))
    return next(noted, None) in secret


def _is_read(node: ast.AST) -> bool:
    return isinstance(node, _WORDS) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)

"""A test file, parted into the text that its visible tests need and that which its hidden ones do.

A statement is kept only if a wanted test reaches it by name, so whatever is not understood is left
out or refused, and never handed out.
"""

import ast
import importlib.util
import itertools
import symtable
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from harness.authoring.evaluation import Evaluated, has_values, hidden_lines, is_remark, recording
from harness.authoring.excerpt import excerpt
from harness.diagnostics import Place, Refusal, refuse
from harness.grading.scores import VISIBILITIES

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_SHARING_TIP = (
    "give each kind of test values of its own; or, if students may have them all, move them "
    "into public/common.py, and write `from public.common import ...`"
)


class PartedTests(NamedTuple):
    """`shown` and `secret` are the statements that each kind of test needs; some may be in both."""

    path: Path
    module: ast.Module
    shown: list[ast.stmt]
    secret: list[ast.stmt]
    visible: str  # the text of `shown`
    hidden_names: list[str]

    @property
    def handout(self) -> str:
        return ast.get_docstring(self.module) or ""

    def recordings(self) -> tuple[str, str]:
        """The file with only its visible tests, and with only its hidden ones, to be run."""
        visible, hidden = (recording(self.module, each) for each in (self.shown, self.secret))
        return visible, _without_prerequisites(hidden)

    def require_no_hidden_path(self, visible: Evaluated, hidden: Evaluated) -> None:
        """They are the records of a run of each of the `recordings`."""
        shared = [each for each in self.shown if each in self.secret]
        for line in sorted(hidden_lines(self.module, shared, visible, hidden)):
            message = "visible tests use this code, but a part of it serves only hidden ones"
            tip = "move that part into the hidden test, or add a visible case that needs it"
            raise refuse("bad-assignment", message, Place(str(self.path), line), tip)


def part_tests(path: Path, hidden_titles: Collection[str]) -> PartedTests:
    """Raises Refusal where the two kinds of test cannot be told apart."""
    text = importlib.util.decode_source(path.read_bytes())
    module = ast.parse(text)
    body = module.body
    hidden, visible = _tests(path, body, hidden_titles)
    others = (it for it in body if it not in (*hidden, *visible))
    common = [it for it in others if _acts_unasked(it) and (it is body[0] or not is_remark(it))]
    shown, secret = _reached(body, [*visible, *common]), _reached(body, hidden)
    for each in shown if hidden else ():
        if each in hidden:
            raise _entangled(path, each, "this hidden test is used by visible code")
        if each in secret and not _is_swept(each, visible) and _holds_cases(each, shown):
            message = "hidden and visible tests both draw on these values"
            raise refuse("bad-assignment", message, Place(str(path), each.lineno), _SHARING_TIP)
        if each in secret and _is_redefined(each, body):
            raise _entangled(path, each, "this name has another value elsewhere in the file")
        if each in common and not _is_plain_setting(each, body, secret):
            raise _entangled(path, each, "this runs for every test, and may serve a hidden one")
    for one, other in itertools.pairwise(body):
        if one.end_lineno == other.lineno and (one in shown) != (other in shown):
            raise _entangled(path, other, "this line has several statements")
    secret = _reached(body, secret + common) if hidden_titles else []
    names = {name for each in hidden for name in _bound(each)}
    names -= {name for each in visible for name in _bound(each)}
    kept = excerpt(text, module, shown)
    return PartedTests(path, module, shown, secret, kept, sorted(names))


def _without_prerequisites(text: str) -> str:
    """A hidden test may require a visible one, which is no longer in its file."""
    module = ast.parse(text)
    for node in ast.walk(module):
        if isinstance(node, ast.Call) and "points" in _words(node.func):
            node.keywords = [each for each in node.keywords if each.arg != "requires"]
    return ast.unparse(module)


def _entangled(path: Path, statement: ast.stmt, why: str) -> Refusal:
    tip = "give each hidden test a function of its own, outside any class, with its own values"
    return refuse("bad-assignment", why, Place(str(path), statement.lineno), tip)


def _tests(
    path: Path, body: list[ast.stmt], hidden_titles: Collection[str]
) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """The hidden ones and the visible ones. A class counts as one test."""
    hidden: list[ast.stmt] = []
    visible: list[ast.stmt] = []
    missing = set(hidden_titles)
    for each in body:
        members = each.body if isinstance(each, ast.ClassDef) else [each]
        titles = {
            (ast.get_docstring(it) or it.name).splitlines()[0]
            for it in members
            if isinstance(it, _FUNCTIONS) and _is_test(it)
        }
        missing -= titles
        if titles and all(map(_is_marked_hidden, filter(_is_test, members))):
            hidden.append(each)  # even if a later test of the same name has replaced it
        elif titles and titles.isdisjoint(hidden_titles):
            visible.append(each)
        elif titles and titles.issubset(hidden_titles):
            hidden.append(each)
        elif titles:
            raise _entangled(path, each, "this class has both hidden and visible tests")
    if missing:
        message = f'the hidden test "{min(missing)}" is not a plain function of {path.name}'
        raise refuse("bad-assignment", message, tip="write it there with def, and a docstring")
    return hidden, visible


def _is_test(statement: ast.stmt) -> bool:
    is_named = isinstance(statement, _FUNCTIONS) and statement.name.startswith("test")
    return is_named and not _is_fixture(statement)


def _is_marked_hidden(statement: ast.stmt) -> bool:
    marks = getattr(statement, "decorator_list", ())
    keywords = (it for mark in marks for it in getattr(mark, "keywords", ()))
    return any(
        each.arg == "visibility" and getattr(each.value, "value", None) in VISIBILITIES[1:]
        for each in keywords
    )


def _is_fixture(statement: ast.stmt) -> bool:
    return any("fixture" in _words(each) for each in getattr(statement, "decorator_list", ()))


def _words(node: ast.AST) -> set[str]:
    """Its names, attributes, parameters and keywords."""
    fields = (getattr(it, field, None) for it in ast.walk(node) for field in ("id", "attr", "arg"))
    return {each for each in fields if each}


def _bound(statement: ast.stmt) -> set[str]:
    """The names that a plain definition gives a value to; none for any other statement."""
    if isinstance(statement, (*_FUNCTIONS, ast.ClassDef)):
        return {statement.name}
    if isinstance(statement, _IMPORTS):
        return {(each.asname or each.name).partition(".")[0] for each in statement.names}
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        names = [it for each in targets for it in getattr(each, "elts", [each])]
        if all(isinstance(each, ast.Name) for each in names):
            return {word for each in names for word in _words(each)}
    return set()


def _acts_unasked(statement: ast.stmt) -> bool:
    """Whether it has an effect although no test names it."""
    names, marks = _bound(statement), getattr(statement, "decorator_list", ())
    is_future = isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
    is_hook = any(each.startswith(("pytest_", "pytestmark", "*")) for each in names)
    return not names or is_future or is_hook or any("autouse" in _words(it) for it in marks)


def _is_plain_setting(statement: ast.stmt, body: list[ast.stmt], secret: list[ast.stmt]) -> bool:
    """Whether it has no table of values, and touches nothing of the hidden tests but modules."""
    if is_remark(statement):
        return True
    touched = [each for each in _reached(body, [statement]) if each in secret]
    is_branching = isinstance(statement, ast.If | ast.For | ast.While | ast.With | ast.Try)
    return all(isinstance(it, _IMPORTS) for it in touched) and not (
        is_branching or _holds_cases(statement, body)
    )


def _reached(body: list[ast.stmt], roots: Iterable[ast.stmt]) -> list[ast.stmt]:
    """The roots, and the definitions that they use, however indirectly. In the file's order."""
    found = list(roots)
    for statement in found:
        names, asked = _free_names(statement), _fixtures_asked(statement)
        found += [
            each
            for each in body
            if each not in found and _bound(each) & (asked if _is_fixture(each) else names)
        ]
    return [each for each in body if each in found]


def _free_names(statement: ast.stmt) -> set[str]:
    """The names that it takes from the module. A local of the same name is not one."""
    if isinstance(statement, _IMPORTS):
        return set()
    scopes, names = [symtable.symtable(ast.unparse(statement), "<test>", "exec")], set[str]()
    for scope in scopes:
        scopes += scope.get_children()
        symbols = (each for each in scope.get_symbols() if each.is_referenced())
        names.update(each.get_name() for each in symbols if each.is_global())
    return names


def _fixtures_asked(statement: ast.stmt) -> set[str]:
    """By its parameters, or by name in a string."""
    names = {each.arg for each in ast.walk(statement) if isinstance(each, ast.arg)}
    for each in ast.walk(statement):
        if isinstance(each, ast.Call) and _words(each.func) & {"usefixtures", "getfixturevalue"}:
            names.update(str(it.value) for it in each.args if isinstance(it, ast.Constant))
    return names


def _holds_cases(statement: ast.stmt, users: list[ast.stmt]) -> bool:
    """Whether it spells out several values, of which the visible tests may use only some."""
    if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Tuple):
        used = {name for each in users for name in _free_names(each)}
        if not (isinstance(statement.value, ast.Tuple) and _bound(statement) <= used):
            return True
        pairs = zip(statement.targets[0].elts, statement.value.elts, strict=False)
        return any(_holds_cases(ast.Assign([name], value), users) for name, value in pairs)
    assignments = (it for it in ast.walk(statement) if isinstance(it, ast.Assign))
    unpacked = {it.value for it in assignments if isinstance(it.targets[0], ast.Tuple)}
    wholes = _taken_whole(statement) | unpacked
    pieces = (it for each in users for it in ast.walk(each) if _takes_a_piece(it))
    cut = {word for each in pieces for word in _words(each)}
    for node in (each for each in ast.walk(statement) if each not in wholes):
        match node:
            case ast.Assign([ast.Name(name)], ast.Constant(str() | bytes())) if name in cut:
                return True
            case ast.Dict(values=[_, _, *_]):
                return True
            case ast.List(parts) | ast.Set(parts) | ast.Tuple(parts):
                spelt = [it for it in parts if not isinstance(it, ast.Name | ast.Attribute)]
                if len(spelt) > 1 and any(map(has_values, spelt)):
                    return True
            case ast.Call(ast.Name("dict"), _, [_, _, *_]):
                return True
            case ast.Attribute(ast.Constant()) | ast.Subscript(ast.Constant()) if _takes_a_piece(
                node
            ):
                return True
            case ast.Constant(str(text)) if "\n" in text.strip():
                return True
    return False


def _takes_a_piece(node: ast.AST) -> bool:
    match node:
        case ast.Subscript(ast.Name() | ast.Constant()):
            return True
        case ast.Attribute(_, "split" | "splitlines" | "partition"):
            return True
    return False


def _taken_whole(statement: ast.stmt) -> set[ast.AST]:
    """The values of which any caller uses all, like a fixture's `params` or a run's `args`."""
    wholes: list[ast.AST] = []
    for node in ast.walk(statement):
        match node:
            case ast.Expr(ast.Constant()):
                wholes.append(node)
            case ast.Call(
                ast.Attribute(_, "fixture" | "run" | "load" | "call" | "play" | "game"), _, given
            ):
                literals = (ast.List, ast.Tuple, ast.Dict, ast.Constant)
                wholes += [each.value for each in given if isinstance(each.value, literals)]
            case ast.For(_, ast.List() | ast.Tuple() as values) if _is_unconditional(node):
                wholes.append(values)
            case ast.Assert(ast.Compare(ast.Attribute(), [ast.In() | ast.NotIn()], [values])):
                wholes.append(values)
    return {it for each in wholes for it in ast.walk(each)}


def _is_unconditional(loop: ast.AST) -> bool:
    choices = (ast.If, ast.IfExp, ast.Match, ast.Break, ast.Return, ast.Yield, ast.Subscript)
    return not any(isinstance(each, choices) for each in ast.walk(loop))


def _is_redefined(statement: ast.stmt, body: list[ast.stmt]) -> bool:
    others = (each for each in body if each is not statement and not isinstance(each, _IMPORTS))
    return any(_bound(each) & _bound(statement) for each in others)


def _is_swept(statement: ast.stmt, visible: list[ast.stmt]) -> bool:
    """Whether a visible test takes all of its values, as its cases or as keywords."""
    wholes = set()
    for node in (it for test in visible for it in ast.walk(test)):
        match node:
            case ast.Call(ast.Attribute(_, "parametrize"), [_, cases, *_]):
                wholes.add(ast.unparse(cases).removesuffix(".values()").removesuffix(".items()"))
            case ast.keyword(None, ast.Name(name)):
                wholes.add(name)
            case ast.For(_, ast.Name(name)) if _is_unconditional(node):
                wholes.add(name)
    return bool(_bound(statement)) and _bound(statement) <= wholes

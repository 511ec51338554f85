"""An excerpt of a test file: some statements as they were written, but with no remark.

A comment or a docstring may be about a hidden case, and nothing can tell whether it is.
"""

import ast
import io
import tokenize

from harness.authoring.evaluation import is_remark

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def excerpt(source: str, module: ast.Module, statements: list[ast.stmt]) -> str:
    lines = _without_remarks(source, module)
    text, last, previous = "", 0, None
    for each in statements:
        first = min(it.lineno for it in (each, *getattr(each, "decorator_list", ())))
        is_block = any(isinstance(it, (*_FUNCTIONS, ast.ClassDef)) for it in (each, previous))
        text += "\n\n" if is_block else "\n" if first > last + 1 else ""
        rows = range(max(first, last + 1), (each.end_lineno or first) + 1)
        text += "".join(f"{lines[row]}\n" for row in rows if row in lines)
        last, previous = rows.stop - 1, each
    return text.lstrip("\n")


def _without_remarks(text: str, module: ast.Module) -> dict[int, str]:
    """Its lines by number, less comments and docstrings, but for the task and the tests' titles."""
    lines = dict(enumerate(text.split("\n"), 1))
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.COMMENT:
            row, column = token.start
            lines[row] = lines[row][:column].rstrip()
            if not lines[row]:
                del lines[row]
    remarks = [
        (parent, each)
        for parent in ast.walk(module)
        for each in ast.iter_child_nodes(parent)
        if isinstance(each, ast.Expr) and is_remark(each) and each is not module.body[0]
    ]
    for parent, remark in sorted(remarks, key=lambda it: (-it[1].lineno, -it[1].col_offset)):
        first, last = remark.lineno, remark.end_lineno or remark.lineno
        before = lines[first].encode()[: remark.col_offset].decode()  # offsets count bytes
        after = lines[last].encode()[remark.end_col_offset :].decode()
        for row in range(first, last + 1):
            lines.pop(row, None)
        body = getattr(parent, "body", [])
        if remark in body[:1] and (title := _title(parent)):
            lines[first] = before + title + after
        elif before.strip() or after or remark not in body or all(map(is_remark, body)):
            lines[first] = f"{before}pass{after}"
    return lines


def _title(node: ast.AST) -> str:
    """The first line of a test's docstring, as a docstring."""
    if not (isinstance(node, _FUNCTIONS) and node.name.startswith("test")):
        return ""
    lines = (ast.get_docstring(node) or "").splitlines()
    return ast.unparse(ast.Module([ast.Expr(ast.Constant(each)) for each in lines[:1]], []))

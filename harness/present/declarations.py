"""What the user's sources say of their data labels and names, judged by their text alone.

An executable keeps no directives. Whatever cannot be read here is left open, never guessed.
"""

import ast
import functools
import operator
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from harness.diagnostics import Place, source_lines
from harness.text import encode
from harness.toolchain.dependencies import COMPILED_SUFFIXES
from harness.toolchain.elf.image import Image

INTEGER, FLOAT, TEXT = "integer", "float", "text"


class Element(NamedTuple):
    kind: str  # INTEGER, FLOAT or TEXT
    width: int


class Declaration(NamedTuple):
    """A label, and each statement from there to the next label, as a keyword and its operands."""

    place: Place
    statements: list[tuple[str, str]]


class Definition(NamedTuple):
    """A name that stands for some text: a constant, or a register."""

    place: Place
    text: str


class _Macro(NamedTuple):
    parameters: list[str]
    body: str


_ELEMENTS = {
    directive: element
    for directives, element in (
        (".byte", Element(INTEGER, 1)),
        (".half .hword .short .2byte", Element(INTEGER, 2)),
        (".word .int .long .4byte", Element(INTEGER, 4)),
        (".quad .dword .xword .8byte", Element(INTEGER, 8)),
        (".float .single", Element(FLOAT, 4)),
        (".double", Element(FLOAT, 8)),
        (".ascii .asciz .asciiz .string", Element(TEXT, 1)),
    )
    for directive in directives.split()
}
_SPACES = (".space", ".skip", ".zero")
_ALIGNMENTS = (".align", ".balign", ".p2align")
_SECTIONS = (
    ".text",
    ".data",
    ".ktext",
    ".kdata",
    ".bss",
    ".section",
    ".pushsection",
    ".popsection",
    ".previous",
)
_SILENT = (".global", ".globl", ".type", ".size", ".extern", ".end", ".unreq")
_MAX_NESTING, _MAX_EXPANSIONS, _MAX_EXPRESSION = 8, 100_000, 200

_STRING = r'"(?:\\.|[^"\\\n])*"'
_LITERAL = rf"{_STRING}|'(?:\\.|[^\\\n])'"
_LABEL = re.compile(r"\s*((?:[A-Za-z_.$][\w.$]*|\d+))\s*:")
_STATEMENT = re.compile(rf"(?:{_LITERAL}|[^;])+")
_VALUE = re.compile(rf"(?:{_LITERAL}|[^,])+")
_WORD = re.compile(rf"{_LITERAL}|[^,\s()]+")
_ESCAPE = re.compile(r"\\(?:[0-7]{1,3}|x[0-9a-fA-F]+|.)")
_DEFINITION = re.compile(
    r"\s*(?:(?:\.(?:eqv|equ|equiv|set)\s|\#\s*define\s)\s*(\w+)[\s,]+(.+)"
    r"|(\w+)(?:\s*=|\s+\.req\s)(.+)|define\(\s*`?(\w+)'?\s*,\s*`?([^`']+)'?\s*\).*)"
)
_M4_MACRO = re.compile(r"define\(\s*`?(\w+)'?\s*,\s*`([^']*\$1[^']*)'\s*\)")
_M4_PARAMETERS = [f"${number}" for number in range(1, 10)]
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
}


class Declarations:
    def __init__(self, image: Image) -> None:
        self.labels: dict[str, list[Declaration]] = {}
        self.definitions: dict[str, list[Definition]] = {}
        self.code: dict[str, list[str]] = {}  # each file's lines, less their comments
        self._lists_need_commas = not image.executable.system.places_data_itself
        self._macros: dict[str, _Macro] = {}
        self._open: list[tuple[str, str]] = []
        self._expansions = 0
        marker = re.escape(image.target.comment)
        comment = re.compile(
            rf"({_LITERAL})|/\*.*?\*/|(?:{marker}|^[ \t]*#)(?!\s*define\s)[^\n]*",
            re.DOTALL | re.MULTILINE,
        )
        for path in image.executable.sources:
            if not path.endswith((*COMPILED_SUFFIXES, ".o", ".a")):
                text = "\n".join(source_lines(path))
                text = comment.sub(lambda it: it[1] or "\n" * it[0].count("\n"), text)
                self.code[path] = text.split("\n")
        outside_macros = [list(self._take_macros(path)) for path in self.code]
        for lines in outside_macros:
            self._open = []
            for place, line in lines:
                self._read(line, place, depth=0)

    def mnemonics(self, place: Place) -> list[str] | None:
        """Those of the instructions on a line; None if a macro or a definition hides one."""
        found = []
        for labelled in _STATEMENT.findall(
            "".join(self.code.get(place.file, [])[place.line - 1 : place.line])
        ):
            words = _WORD.findall(re.sub(rf"^(?:{_LABEL.pattern})*", "", labelled))
            if words and not words[0].startswith("."):
                if (
                    not words[0][0].isalpha()
                    or words[0] in self._macros
                    or words[0] in self.definitions
                ):
                    return None
                found.append(words[0].lower())
        return found

    def element(self, declaration: Declaration) -> Element | None:
        """The type of its values, if the directives give one and agree."""
        found = set()
        for keyword, operands in declaration.statements:
            if keyword in _ELEMENTS:
                found.add(_ELEMENTS[keyword])
            elif keyword == ".fill":
                width = self.number([*operands.split(","), "1"][1])
                found.add(Element(INTEGER, width if width in (2, 4, 8) else 1))
        if found == {Element(TEXT, 1), Element(INTEGER, 1)}:  # a string with its own ending
            return Element(TEXT, 1)
        return found.pop() if len(found) == 1 else None

    def size(self, declaration: Declaration) -> int | None:
        """The bytes that it declares, less the padding after them."""
        statements = list(declaration.statements)
        while statements and statements[-1][0] in _ALIGNMENTS:
            statements.pop()
        while statements and statements[0][0] in _ALIGNMENTS and not self._lists_need_commas:
            del statements[0]  # the label moves with it
        sizes = [self._size_of(*each) for each in statements]
        is_mixed = len({_ELEMENTS[it].width for it, _ in statements if it in _ELEMENTS}) > 1
        return None if None in sizes or is_mixed else sum(filter(None, sizes))

    def number(self, text: str, depth: int = 0) -> int | None:
        """The value of simple arithmetic on numbers and named constants."""

        def value(node: ast.expr) -> int | None:
            if isinstance(node, ast.Constant) and isinstance(node.value, int):
                return node.value
            if isinstance(node, ast.Name):
                texts = {each.text for each in self.definitions.get(node.id, ())}
                return self.number(texts.pop(), depth + 1) if len(texts) == 1 else None
            if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
                left, right = value(node.left), value(node.right)
                if left is not None and right is not None:
                    return _OPERATORS[type(node.op)](left, right)
            return None

        text = text.strip()
        if depth > _MAX_NESTING or not re.fullmatch(rf"[\w\s()*/+-]{{1,{_MAX_EXPRESSION}}}", text):
            return None
        try:
            return value(ast.parse(text, mode="eval").body)
        except (SyntaxError, ZeroDivisionError):
            return None

    def _size_of(self, keyword: str, operands: str) -> int | None:
        if keyword in _SPACES:
            return self.number(operands.partition(",")[0])
        if keyword not in _ELEMENTS:
            return None
        kind, width = _ELEMENTS[keyword]
        if kind == TEXT:
            if not self.definitions.keys().isdisjoint(re.findall(r"\w+", operands)):
                return None  # m4 replaces a name even within quotes
            strings = re.findall(_STRING, operands)
            letters = sum(len(encode(_ESCAPE.sub(".", each[1:-1]))) for each in strings)
            return (letters if keyword == ".ascii" else letters + len(strings)) or None
        if repeated := re.fullmatch(r"[^:']+:([^:']+)", operands):
            times = self.number(repeated[1])
            return None if times is None else width * times
        return width * len((_VALUE if self._lists_need_commas else _WORD).findall(operands))

    def _take_macros(self, path: str) -> Iterator[tuple[Place, str]]:
        """Note a file's macros and definitions, and give its other lines."""

        def take_m4(found: re.Match[str]) -> str:
            self._macros[found[1]] = _Macro(_M4_PARAMETERS, found[2])
            return "\n" * found[0].count("\n")

        text = _M4_MACRO.sub(take_m4, "\n".join(self.code[path]))
        header: list[str] = []
        body: list[str] = []
        for number, line in enumerate(text.split("\n"), 1):
            words = _WORD.findall(line) if "." in line else []
            keyword = words[0].lower() if words else ""
            if found := _DEFINITION.fullmatch(line):
                name, meaning = filter(None, found.groups())
                definition = Definition(Place(path, number), meaning.strip())
                self.definitions.setdefault(name, []).append(definition)
            elif keyword == ".macro":
                header, body = words[1:], []
            elif header and keyword in (".endm", ".end_macro"):
                names = (re.split("[=:]", each)[0] for each in header[1:])
                parameters = [
                    each if each.startswith(("%", "$")) else f"\\{each}" for each in names
                ]
                self._macros[header[0]] = _Macro(parameters, "\n".join(body))
                header = []
            elif header:
                body.append(line)
            elif line.strip():
                yield Place(path, number), line

    def _read(self, line: str, place: Place, depth: int) -> None:
        for labelled in _STATEMENT.findall(line):
            statement = labelled
            while label := _LABEL.match(statement):
                self._declare(label[1], place)
                statement = statement[label.end() :]
            first = _WORD.search(statement)
            if first is None or _DEFINITION.fullmatch(statement):
                continue
            keyword, operands = first[0].lower(), statement[first.end() :].strip()
            if first[0] in self._macros:
                self._expand(self._macros[first[0]], operands, place, depth)
            elif keyword in (".comm", ".lcomm"):
                name, _, size = operands.partition(",")
                declaration = Declaration(place, [(_SPACES[0], size)])
                self.labels.setdefault(name.strip(), []).append(declaration)
            elif keyword in _SECTIONS:
                self._open = []
            elif self._open and not self._lists_need_commas and not keyword.startswith("."):
                self._open.append((self._open[-1][0], statement))  # a line of bare values
            elif keyword not in _SILENT:
                self._open.append((keyword, operands))

    def _declare(self, name: str, place: Place) -> None:
        if name.isdecimal():
            return
        if self._open:  # otherwise it is a second name for what follows
            self._open = []
        self.labels.setdefault(name, []).append(Declaration(place, self._open))

    def _expand(self, macro: _Macro, operands: str, place: Place, depth: int) -> None:
        self._expansions += 1
        if depth > _MAX_NESTING or self._expansions > _MAX_EXPANSIONS:
            self._open.append(("", ""))  # its size is then unknown
            return
        arguments = dict(zip(macro.parameters, _WORD.findall(operands), strict=False))
        body = re.sub(r"[\\%$]\w+", lambda it: arguments.get(it[0], it[0]), macro.body)
        for line in body.replace("\\()", "").replace('""', '"').split("\n"):
            self._read(line, place, depth + 1)


@functools.lru_cache(maxsize=4)
def declarations_of(image: Image) -> Declarations:
    return Declarations(image)

"""The types and helpers of the rules that put the assembler's errors in plain words."""

import re
from collections.abc import Callable, Iterable, Mapping
from string import ascii_lowercase
from typing import NamedTuple

from harness.diagnostics import Fix, respelling
from harness.text import count as counted
from harness.text import nearest

UNKNOWN_MNEMONIC = "unknown mnemonic|unrecognized opcode|bad instruction"  # in each port's words
_LONGEST = 200  # characters of operands that the rules look at


class RefusedLine(NamedTuple):
    """A line that the assembler refused, with what it said."""

    complaint: str
    suggestions: tuple[str, ...]
    hints: "Hints"
    comment: str  # the marker that starts one
    lines: list[str]  # of its whole file, without strings and comments
    number: int
    code: str
    text: str  # as it was written, after its labels
    mnemonic: str
    operands: str

    @property
    def statement(self) -> str:
        """The statement evenly spaced, with the register in place of each `.req` name."""
        aliases = dict(re.findall(r"(?m)^[ \t]*(\w+)[ \t]+\.req[ \t]+(\w+)", "\n".join(self.lines)))
        operands = " ".join(self.operands[:_LONGEST].replace(",", ", ").split())
        operands = re.sub(r"(?<=[\[({]) | (?=[\])},!])", "", operands)
        operands = re.sub(r"\w+", lambda word: aliases.get(word[0], word[0]), operands)
        return f"{self.mnemonic} {operands}".strip()

    @property
    def spare(self) -> str:
        """A scratch register that a tip can use, since the statement does not."""
        names = self.hints.other_names
        words = re.findall(r"\w+", self.statement.lower())
        taken = {_number(names.get(word, word)) for word in words if not word.isdigit()}
        spares = self.hints.spares
        return next((it for it in spares if _number(it) not in taken), spares[0])

    def last_above(self, pattern: str) -> str | None:
        """The nearest text above the line that matches, such as a directive that is in force."""
        found = re.findall(pattern, "\n".join(self.lines[: self.number - 1]), re.IGNORECASE)
        return " ".join(found[-1].split()) if found else None

    def has_label(self, name: str) -> bool:
        pattern = rf"(?m)^[ \t]*(?:{re.escape(name)}[ \t]*:|\.l?comm[ \t]+{re.escape(name)}\b)"
        return bool(re.search(pattern, "\n".join(self.lines)))

    def says(self, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, self.complaint)


def _number(register: str) -> str:
    return register.lstrip(f"${ascii_lowercase}")


class Explanation(NamedTuple):
    code: str
    message: str
    tip: str = ""
    fix: Fix | None = None


Rule = Callable[[RefusedLine], Explanation | None]
Shape = tuple[str, str, str]  # a pattern, a message and a tip


def first_fitting(rules: Iterable[Rule], line: RefusedLine) -> Explanation | None:
    found = next(filter(None, (rule(line) for rule in rules)), None)
    if found and isinstance(found.tip, Rewrite):
        return found._replace(tip=str(found.tip), fix=Fix(line.statement, found.tip.statement))
    return found


class Rewrite(str):
    """A tip that is no more than the one statement to write."""

    statement: str


def write(*statements: str) -> str:
    """A tip that gives the statements to write."""
    tip = "write " + ", then ".join(f"`{each}`" for each in statements)
    if len(statements) > 1:
        return tip
    rewrite = Rewrite(tip)
    rewrite.statement = statements[0]
    return rewrite


def shapes(code: str, parts: Mapping[str, str], *rows: Shape) -> Rule:
    """A rule for statements that are never right.

    In a pattern, `<name>` is a group that matches `parts[name]`, and `<label>` must be one of the
    file's labels. In the texts, `{1}` is the first group, `{op}` the mnemonic, `{machine}` the
    architecture, `{spare}` a spare register, and `{t}` its number.
    """
    parts = {**parts, "label": r"?P<label>[A-Za-z_.][\w.$]*"}

    def rule(line: RefusedLine) -> Explanation | None:
        statement = line.statement
        for shape, message, tip in rows:
            pattern = re.sub(r"<(\w+)>", lambda part: f"({parts[part[1]]})", shape)
            found = re.fullmatch(pattern, statement, re.IGNORECASE)
            if found and ("<label>" not in shape or line.has_label(found["label"])):
                groups = (statement, *found.groups(""))
                names = {"op": line.mnemonic, "machine": line.hints.machine}
                names |= {"spare": line.spare, "t": _number(line.spare)}
                if isinstance(tip, Rewrite):
                    advice = write(tip.statement.format(*groups, **names))
                else:
                    advice = tip.format(*groups, **names)
                return Explanation(code, message.format(*groups, **names), advice)
        return None

    return rule


def when(complaint: str, rule: Rule) -> Rule:
    """The rule, for only those lines of which the assembler says this."""
    return lambda line: rule(line) if line.says(complaint) else None


def unknown_instruction(
    name: str, machine: str, common: Iterable[str], tips: Mapping[str, str]
) -> Explanation:
    close = nearest(name, common)
    tip = f"did you mean `{close}`?" if close else "if it is a label, put a colon after it"
    message = f"`{name}` is not {machine} instruction"
    if name.lower() in tips:
        return Explanation("unknown-instruction", message, tips[name.lower()])
    return Explanation("unknown-instruction", message, tip, respelling(name, close, common))


def operand_count(examples: Mapping[str, str], stem: Callable[[str], str] = str) -> Rule:
    """A rule from mnemonics, spaced, to operands that suit them. A shift is not an operand.

    `stem` takes the suffixes off a mnemonic.
    """
    forms = {name: operands for names, operands in examples.items() for name in names.split()}

    def count(operands: str) -> int:
        flat = re.sub(
            r"(?i), (?:[la]s[lr]|ror|[su]xt[bhwx])\b.*|\[.*?\](?:, #?-?\d\w*$)?", "_", operands
        )
        return flat.count(",") + 1 if flat else 0

    def rule(line: RefusedLine) -> Explanation | None:
        if (example := forms.get(stem(line.mnemonic))) is None:
            return None
        if re.search(r"[\\;/]", line.operands) or re.search(r",\s*[\"']", line.text):
            return None  # a macro's argument, a predicate or a character hides the true count
        needed, given = count(example), count(line.statement.partition(" ")[2])
        if needed == given or line.operands.startswith("["):
            return None
        message = f"`{line.mnemonic}` takes {counted(needed, 'operand')}, and this has {given}"
        form = f"{line.mnemonic} {example}".strip()
        return Explanation("bad-operands", message, f"it is written as in `{form}`")

    return rule


class Hints(NamedTuple):
    """The rules `of_names` are tried before a line is taken for a comment in the wrong style."""

    machine: str  # as a message names it
    register: str  # a pattern for an integer register
    jump: str  # a pattern for the start of a statement whose label must be code
    access: str  # and for one whose label must be data
    spares: tuple[str, ...]  # scratch registers
    other_names: Mapping[str, str] = {}  # of registers, for those whose name has no number
    of_undefined: tuple[Rule, ...] = ()  # for a line that assembled, and names no known label
    of_names: tuple[Rule, ...] = ()
    of_forms: tuple[Rule, ...] = ()
    of_warnings: tuple[Rule, ...] = ()  # for the assembler's own
    # From a source without its comments, to the numbers of lines that assemble but mislead.
    warnings: Callable[[str], Iterable[tuple[int, Explanation]]] = lambda _: ()

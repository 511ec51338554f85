"""The form that an instruction fits, or the reason that it fits none."""

import itertools
import re

from harness.diagnostics import respelling
from harness.mars.syntax.forms import FORMS, KINDS, Form, OperandKind
from harness.mars.syntax.operands import Address, Operand, misspelt_register, parse_operands
from harness.mars.syntax.spim_forms import forms_of
from harness.mars.syntax.tokens import LABEL_RULE, Mistake, is_name
from harness.systems.mars.dialects import Dialect
from harness.text import count, listing, nearest

_FOREIGN_TIPS = {
    "li.s": "put the number in .data with .float, and load it with l.s",
    "li.d": "put the number in .data with .double, and load it with l.d",
    "mov": "in MIPS it is `move`",
    "ret": "return with `jr $ra`",
    "call": "call with `jal`",
    "jmp": "in MIPS it is `j`",
    "muli": "`mul` takes a number too, as in `mul $t1, $t2, 4`",
    "divi": "`div` takes a number too, as in `div $t1, $t2, 4`",
    "mod": "in MIPS it is `rem`",
}
_ALTERNATIVES = {  # what is usually meant when the operands are of the wrong sort
    "move": "li mov.s",
    "li": "move la",
    "j": "jr",
    "jr": "j",
    "jal": "jalr",
    "addi": "add",
    "addiu": "addu",
    "subi": "sub",
    "andi": "and",
    "ori": "or",
    "xori": "xor",
    "and": "andi",
    "slt": "slti",
    "sltu": "sltiu",
    "slti": "slt",
    "sll": "sllv",
    "srl": "srlv",
    "sra": "srav",
    "add": "add.s",
    "sub": "sub.s",
    "mul": "mul.s mult",
    "mult": "mul",
    "div": "div.s",
    "lw": "l.s",
    "sw": "s.s",
}
_EXAMPLE_VALUE = "10"
_MAX_LABEL_TOKENS = 3  # a bad label such as `my-loop` or `my loop` is several tokens
_NEEDS_DEFINING = "a label needs a colon after it, and a macro must be defined before it is used"


def match(tokens: list[str], dialect: Dialect) -> tuple[Form, list[Operand]]:
    mnemonic = tokens[0].lower()
    forms = forms_of(mnemonic, dialect)
    if not forms:
        raise _unknown(tokens, dialect)
    operands = parse_operands(tokens[1:], dialect)
    for form in forms:
        if dialect in form.dialects and form.fits(operands):
            return form, operands
    raise _operand_mistake(mnemonic, operands, dialect)


def _unknown(tokens: list[str], dialect: Dialect) -> Mistake:
    word = tokens[0]
    tip, close = _FOREIGN_TIPS.get(word.lower(), ""), None
    if word.startswith((";", "//", "/*")):
        tip = "a comment starts with #"
    elif tokens[1:2] == ["="]:
        value = " ".join(tokens[2:]) if tokens[2:] else _EXAMPLE_VALUE
        tip = f"name a constant with `.eqv {word} {value}`"
    elif not tip and tokens[1:] and (tokens[1] == "(" or tokens[1].lower() in FORMS):
        tip = _NEEDS_DEFINING
    elif ":" in tokens[1 : _MAX_LABEL_TOKENS + 1]:
        label = " ".join(tokens[: tokens.index(":", 1)]).replace(" - ", "-")
        return Mistake("bad-label", f"`{label}` cannot be a label", LABEL_RULE)
    elif not tip and (close := nearest(word, FORMS)):
        tip = f"did you mean `{close}`?"
    elif not tip and is_name(word):
        tip = _NEEDS_DEFINING
    simulator = dialect.title if dialect.spim_like else "MARS"
    message = f"`{word}` is not an instruction that {simulator} knows"
    return Mistake("unknown-instruction", message, tip, respelling(word, close, FORMS))


def _operand_mistake(mnemonic: str, operands: list[Operand], dialect: Dialect) -> Mistake:
    known = forms_of(mnemonic, dialect)
    if other := next((form for form in known if form.fits(operands)), None):
        return _other_dialect(mnemonic, other, dialect)
    for operand in operands:
        name = operand.label if isinstance(operand, Address) else None
        if name and (mistake := misspelt_register(name)):
            return mistake

    forms = [form for form in known if dialect in form.dialects] or known
    examples = dict.fromkeys(_example(mnemonic, form) for form in forms)
    alternative = _alternative(mnemonic, operands)
    tip = (
        f"did you mean `{alternative}`?"
        if alternative
        else "write it as " + listing(examples, "or")
    )
    same_length = [form for form in forms if len(form.kinds) == len(operands)]
    if not same_length:
        *fewer, most = sorted({len(form.kinds) for form in forms})
        wanted = listing([*map(str, fewer), count(most, "operand")], "or")
        return Mistake("bad-operands", f"`{mnemonic}` takes {wanted}, not {len(operands)}", tip)
    for form in reversed(same_length):
        wrong = [(k, it) for k, it in zip(form.kinds, operands, strict=True) if not k.fits(it)]
        if len(wrong) == 1 and _has_shape(*wrong[0]):
            kind, operand = wrong[0]
            return Mistake(
                "bad-constant" if isinstance(operand, Address) else "bad-register",
                f"{operand} does not fit here: `{mnemonic}` needs {kind.limits}",
            )
    for operand in operands:
        if isinstance(operand, Address) and operand.label and not _takes_label(forms, operand):
            if not alternative:
                way = dialect.defines_constants_with
                tip = f"load a variable with `lw` first, or define a constant with {way} above"
            return Mistake("bad-operands", f"`{mnemonic}` cannot take the name `{operand}`", tip)
    return Mistake("bad-operands", f"`{mnemonic}` cannot take these operands", tip)


def _alternative(mnemonic: str, operands: list[Operand]) -> str | None:
    names = _ALTERNATIVES.get(mnemonic, "").split()
    return next((name for name in names if any(f.fits(operands) for f in FORMS[name])), None)


def _takes_label(forms: list[Form], operand: Address) -> bool:
    return any(kind.fits(Address(operand.label)) for form in forms for kind in form.kinds)


def _other_dialect(mnemonic: str, form: Form, dialect: Dialect) -> Mistake:
    family = (dialect.pitt, dialect.spim_like)
    likeliest = max(form.dialects, key=lambda other: (other.pitt, other.spim_like) == family)
    tip = f"if you use {likeliest.title}, pass --dialect {likeliest.name}"
    if mnemonic in ("sb", "sh", "sw") and form.kinds[1] is KINDS["r"]:
        tip = f"the register comes first, as in `{mnemonic} $t1, 4($t2)`"
    elif KINDS["small"] in form.kinds:
        tip = "this would use the number as an address; to get the number itself, use `li`"
    message = f"{dialect.title} has no {_example(mnemonic, form)}"
    return Mistake("bad-operands", message, tip)


def _has_shape(kind: OperandKind, operand: Operand) -> bool:
    """Whether the operand is the right sort of thing, and only its value is wrong."""
    if isinstance(operand, Address):
        return bool(kind.limits) and kind.fits(operand._replace(offset=0))
    return bool(kind.limits) and kind.fits(operand._replace(number=0))


def _example(mnemonic: str, form: Form) -> str:
    """A sample of the form, with a different register for each operand."""
    numbers = {"$t": itertools.count(1), "$f": itertools.count(2, 2)}
    operands = ", ".join(kind.example for kind in form.kinds)
    operands = re.sub(r"(\$[tf])\d", lambda it: f"{it[1]}{next(numbers[it[1]])}", operands)
    return f"`{mnemonic} {operands}".strip() + "`"

"""The operands of an instruction. Each one's `str` is its GNU spelling."""

from collections.abc import Callable
from typing import NamedTuple

from harness.arch.mips import MIPS_REGISTERS
from harness.diagnostics import Fix
from harness.mars.syntax.tokens import Mistake, integer, is_name, real
from harness.systems.mars.dialects import Dialect


class Register(NamedTuple):
    number: int
    prefix: str = "$"

    def __str__(self) -> str:
        return f"{self.prefix}{self.number}"

    @property
    def next(self) -> "Register":
        return self._replace(number=self.number + 1)


class Address(NamedTuple):
    """`label+offset(base)` with any of the parts: a bare number or label is one too."""

    label: str | None = None
    offset: int = 0
    base: Register | None = None

    def __str__(self) -> str:
        """The part before the base."""
        if self.label is None:
            return str(self.offset)
        return f"{self.label}{self.offset:+}" if self.offset else self.label


Operand = Register | Address

NO_ARITHMETIC = "MARS does no arithmetic in the source; write the result as one number"

REGISTERS = {
    **{name: Register(number) for number, name in enumerate(MIPS_REGISTERS)},
    **{
        f"{prefix}{digits}": Register(number, prefix)
        for prefix in ("$", "$f")
        for number in range(32)
        for digits in (f"{number}", f"{number:02}")
    },
}
BARE_REGISTERS = {
    name[1:]: each
    for name, each in REGISTERS.items()
    if name in MIPS_REGISTERS or name == f"$f{each.number}"
}
_PITT_REGISTERS = REGISTERS | BARE_REGISTERS


def registers_of(dialect: Dialect) -> dict[str, Register]:
    return _PITT_REGISTERS if dialect.pitt else REGISTERS


def parse_operands(tokens: list[str], dialect: Dialect) -> list[Operand]:
    """Labels are not resolved yet: they keep the user's spelling."""
    registers = registers_of(dialect)
    operands: list[Operand] = []
    rest = tokens[::-1]  # a stack, with the next token on top
    while rest:
        if rest[-1] in registers:
            operands.append(registers[rest.pop()])
            continue
        address = Address() if rest[-1] == "(" else _take_constant(rest, dialect)
        if rest[-1:] == ["("]:
            address = address._replace(base=_take_base(rest, registers))
        operands.append(address)
    return operands


def _take_constant(rest: list[str], dialect: Dialect) -> Address:
    token = rest.pop()
    if (value := integer(token, binary=dialect.pitt)) is not None:
        return Address(offset=value)
    if not is_name(token):
        raise unexpected_token(token, "a register, a 32-bit number or a label")
    if not rest or rest[-1][0] not in "+-":
        return Address(token)
    if token in BARE_REGISTERS and rest[-1][0] == "-":
        return Address(token)  # a register without its `$`, and then a negative number
    sign = rest.pop()
    if sign[0] == "-":
        raise Mistake(
            "bad-operands",
            f"MARS can add a number to the label `{token}`, but cannot subtract one",
            f"add a negative number, as in `{token}+-4`",
        )
    amount = rest.pop() if sign == "+" and rest else sign
    if (value := integer(amount, binary=dialect.pitt)) is None:
        tip = f"to add a register, write it as in `{token}($t0)`"
        raise Mistake("bad-operands", f"only a number can be added to the label `{token}`", tip)
    return Address(token, value)


def _take_base(rest: list[str], registers: dict[str, Register]) -> Register:
    rest.pop()  # the opening parenthesis
    inside = [rest.pop() for _ in range(min(2, len(rest)))]  # the register and the closing one
    if inside[1:] == [")"] and inside[0] in registers and registers[inside[0]].prefix == "$":
        return registers[inside[0]]
    if inside and inside[0] not in registers and (mistake := misspelt_register(inside[0])):
        raise mistake
    raise Mistake(
        "bad-operands",
        "the parentheses must hold one register",
        "write it as in `4($sp)` or `array($t0)`",
    )


def misspelt_register(name: str) -> Mistake | None:
    """What to say if a name that is no register or label was meant to be a register."""
    if name in BARE_REGISTERS:
        return Mistake(
            "bad-register",
            f"`{name}` lacks its dollar sign",
            f"write `${name}`; only Pitt's MARS, with `.globl main`, allows leaving it out",
            Fix(name, f"${name}"),
        )
    if name[0] != "$":
        return None
    meant = name.lower()
    if meant not in REGISTERS:
        meant = meant.replace("o", "0").replace("l", "1")
    tip = "there are $v0-$v1, $a0-$a3, $t0-$t9, $s0-$s7, $zero, $sp, $fp, $gp, $ra and $f0-$f31"
    message = f"there is no register `{name}`"
    if meant in REGISTERS and meant != name:
        return Mistake("bad-register", message, f"did you mean `{meant}`?", Fix(name, meant))
    return Mistake("bad-register", message, tip)


def unexpected_token(token: str, wanted: str, code: str = "bad-operands") -> Mistake:
    """A token that is not what is wanted, with a guess at what was meant."""
    token = token.strip()
    tips: list[tuple[Callable[[str], bool], str]] = [
        (lambda text: text.startswith((";", "//", "/*")), "a comment starts with #"),
        (lambda text: text[0] == '"', "put a string in .data with .asciiz, and use its label"),
        (lambda text: text[0] == "%", "only a macro's own parameters start with %"),
        (lambda text: text[0] == "'", "single quotes hold one character, as in 'a' or '\\n'"),
        (lambda text: text == "=", "a constant is defined without it, as in `.eqv SIZE 10`"),
        (lambda text: text == ":", "a label takes its colon only where it is defined"),
        (lambda text: text[0] in "[{" or "[" in text, "an address is written as in `4($t0)`"),
        (lambda text: ";" in text, "a line needs no semicolon, and a comment starts with #"),
        (lambda text: text.lower().startswith("0b"), "only Pitt's MARS has binary numbers"),
        (lambda text: real(text) is not None, "put a real number in .data with .float or .double"),
        (lambda text: not set(text).isdisjoint("+-*/"), NO_ARITHMETIC),
    ]
    tip = next((tip for applies, tip in tips if applies(token)), "")
    return Mistake(code, f"`{token}` is not {wanted}", tip)

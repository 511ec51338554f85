"""Detection of the programs that need translating, since GNU as cannot take them."""

import re

from harness.arch.mips import MIPSEL
from harness.arch.syntax import code_only
from harness.arch.target import Target
from harness.diagnostics import refuse
from harness.systems import GNU

_FLAGS = re.MULTILINE | re.IGNORECASE


def target_of(dialect: str | None) -> Target | None:
    """The target that naming a dialect implies."""
    return None if dialect in (None, GNU) else MIPSEL


def needs_translation(target: Target, dialect: str | None, text: str) -> bool:
    is_mips = target.family == MIPSEL.family
    if dialect is None:
        return is_mips and not _is_gnu(text)
    if dialect != GNU and not is_mips:
        raise refuse("usage", f"the dialect {dialect} is MIPS, not {target.name}; leave one out")
    return dialect != GNU


def _is_gnu(text: str) -> bool:
    """Whether MIPS source uses Linux's system calls or GNU's operators, which MARS lacks."""
    code = re.sub(r"\#.*", "", code_only(text))
    if re.search(r"\.(?:asciiz|eqv|end_macro)\b", code, _FLAGS):
        return False
    # A number from 4000 to 4499 goes in $v0, and a `syscall` follows soon, with no $v0 between.
    linux_call = r"\$(?:v0|2)[ \t]*,[ \t]*4[0-4]\d\d\b(?:(?!\$v0)[\s\S]){0,300}?\bsyscall"
    return bool(re.search(rf"{linux_call}|%(?:hi|lo)\(|^[ \t]*\.(?:equ|endm)\b", code, _FLAGS))

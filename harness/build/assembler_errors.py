"""The assembler's errors in plain words. What no rule knows passes through, with its place."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from harness.build import sniff
from harness.build.messages import MAX_ERRORS, Message, assembler_messages
from harness.diagnostics import Diagnostic, Note, Place, source_lines
from harness.targets import Target
from harness.text import nearest

_COMMON = (
    "add adds adr adrp and ands asr b bl blr br cbnz cbz cmn cmp csel cset eor fadd fcmp fdiv fmov "
    "fmul fsub ldp ldr ldrb ldrh ldrsb ldrsw lsl lsr madd mov movk msub mul mvn neg orr ret scvtf "
    "sdiv stp str strb strh sub subs svc sxtw tbnz tbz tst udiv b.eq b.ne b.lt b.le b.gt b.ge"
).split()
_DIRECTIVES = (
    ".ascii .asciz .balign .bss .byte .data .double .equ .float .global .hword .include .macro "
    ".endm .quad .section .skip .space .string .text .word"
).split()
_BORROWED = {
    "push": "AArch64 has no push; write `stp x19, x30, [sp, #-16]!`",
    "pop": "AArch64 has no pop; write `ldp x19, x30, [sp], #16`",
    "div": "divide with `sdiv` (signed) or `udiv` (unsigned)",
    "mod": "divide with `sdiv`, then get the remainder with `msub`",
    "or": "in AArch64 it is `orr`",
    "xor": "in AArch64 it is `eor`",
    "call": "call with `bl`",
    "define": "m4 needs the ( straight after `define`, with no space",
    "jmp": "jump with `b`",
}
_HARMLESS = re.compile(
    "end of file (?!in multiline)|newline inserted|line numbers must be positive"
)
_ANY_REGISTER = r"[xwbhsdqv](?:[12]?\d|30)|[bhsdqv]31|w?sp|[xw]zr|fp|lr"
_REGISTER = r"\b(?:[xw](?:\d\d?|zr)|sp)\b"


class _Line(NamedTuple):
    """The line that an error is about."""

    message: Message
    target: Target
    lines: list[str]  # of its whole file, without strings and comments
    code: str
    mnemonic: str
    operands: str

    def says(self, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, self.message.text)


_Explanation = tuple[str, str, str]  # code, message, tip


def explain(errors: str, target: Target, sources: Collection[str]) -> list[Diagnostic]:
    """Errors and warnings in the order of their lines, one for each line."""
    files: dict[str, list[str]] = {}
    found: dict[Place | str, Diagnostic] = {}
    for message in assembler_messages(errors, sources):
        if "unterminated string" in message.text:  # all that follows is swallowed
            return [_unclosed_string(message)]
        key = message.places[0] if message.places else message.text
        is_new = key not in found or (found[key].severity, message.kind) == ("warning", "error")
        if is_new and not (message.kind == "warning" and _HARMLESS.search(message.text)):
            found[key] = _explain(message, target, files, sources)
        if len(found) == 10 * MAX_ERRORS:
            break
    ordered = sorted(found.values(), key=lambda each: each.place or Place("", 0))
    return ([each for each in ordered if each.severity == "error"] or ordered)[:MAX_ERRORS]


def _explain(
    message: Message, target: Target, files: dict[str, list[str]], sources: Collection[str]
) -> Diagnostic:
    place = message.places[0] if message.places else None
    notes = tuple(Note("in this line of the macro", at) for at in dict.fromkeys(message.places[1:]))
    plain = Diagnostic("assembler", message.text, place, notes[:4], severity=message.kind)
    if place is None and (local := re.match(r'local label `"(\d+)"', message.text)):
        return _missing_local_label(local[1], sources)
    if place is None or message.kind == "warning":
        return plain
    inner = message.places[-1]
    if inner.file not in files:
        files[inner.file] = sniff.code_only("\n".join(source_lines(inner.file))).split("\n")
    lines = files[inner.file]
    code = "".join(lines[inner.line - 1 : inner.line])
    quoted = re.search(r" -- `(.*)'$", message.text)  # after macros and m4, so it is the truth
    statement = quoted[1] if quoted else re.sub(r"^\s*(?:[\w.$]+\s*:\s*)*", "", code)
    mnemonic, operands = [*statement.split(None, 1), "", ""][:2]
    line = _Line(message, target, lines, code, mnemonic.lower(), operands.strip())
    if line.says("not word aligned|misaligned|unaligned opcodes"):
        return misaligned_code(inner, lines) or plain
    for rule in _RULES:
        if explanation := rule(line):
            name, text, tip = explanation
            return plain._replace(code=name, message=text, tip=tip)
    return plain


def _missing_local_label(number: str, sources: Collection[str]) -> Diagnostic:
    uses = [
        Place(path, line)
        for path in sources
        for line in sniff.mentions("\n".join(source_lines(path)), f"{number}f")
    ]
    message = f"there is no `{number}:` after this line"
    return Diagnostic("undefined-label", message, uses[-1] if uses else None)


def _unclosed_string(message: Message) -> Diagnostic:
    tip = "a string must end on the line where it starts; write \\n for a line break"
    place = message.places[-1] if message.places else None
    return Diagnostic("unclosed-string", "this string has no closing quote", place, tip=tip)


def misaligned_code(use: Place, lines: list[str], defined: int | None = None) -> Diagnostic | None:
    """Blame the last string or byte before a label: the one at `defined`, or that `use` goes to."""
    effect = "so this code cannot run" if defined else "so this instruction cannot reach its label"
    if label := re.findall(r"[\w.$]+", "".join(lines[use.line - 1 : use.line]))[-1:]:
        defined = defined or sniff.defines(use.file, "\n".join(lines), label[0])
    data = re.compile(r"\.(?:asciz|ascii|string|byte|hword|short|skip|space)\b", re.IGNORECASE)
    before = range((defined or use.line) - 1, 0, -1)
    culprit = next((number for number in before if data.search(lines[number - 1])), None)
    if culprit is None:
        return None
    return Diagnostic(
        "misaligned-code",
        "this data leaves what follows it at an address that is not a multiple of 4",
        Place(use.file, culprit),
        (Note(effect, use),),
        "put `.balign 4` after it, or move it to `.data`",
    )


def _wrong_comment(line: _Line) -> _Explanation | None:
    marker = line.target.comment
    before, semicolon, after = line.code.partition(";")
    tip = f"start a comment with {marker}"
    is_prose = not re.search(rf"{_REGISTER} *,", after) or line.says("unknown mnemonic")
    if semicolon and after.strip() and is_prose:
        if line.mnemonic not in before.lower().split() or not re.search(_REGISTER, line.operands):
            return "wrong-comment", "`;` starts another instruction here, not a comment", tip
    other = re.search(r"\s(@|#(?=\s*[A-Za-z]+\s+\w|\s))|^\s*(@)", line.code)
    if other and (sign := other[1] or other[2]) != marker:
        return "wrong-comment", f"`{sign}` does not start a comment here", tip
    return None


def _unknown_word(line: _Line) -> _Explanation | None:
    if found := line.says(r"unknown pseudo-op: `(.*)'"):
        close = nearest(found[1], _DIRECTIVES)
        tip = f"did you mean `{close}`?" if close else ""
        return "unknown-directive", f"there is no directive `{found[1]}`", tip
    if found := line.says(r"unknown mnemonic `(.*?)'"):
        close = nearest(found[1], _COMMON)
        tip = f"did you mean `{close}`?" if close else "if it is a label, put a colon after it"
        tip = _BORROWED.get(found[1].lower(), tip)
        return "unknown-instruction", f"`{found[1]}` is not an AArch64 instruction", tip
    return None


def _constant(line: _Line) -> _Explanation | None:
    constant = re.split(r",\s*", line.operands)[-1].strip("#]! ")
    first = line.operands.partition(",")[0]
    via_register = f"put it in a register first, as in `ldr x9, ={constant}`"
    if line.says("cannot be moved by a single instruction"):
        message = f"{constant} does not fit in one `mov`, which holds 16 bits at a time"
        return "bad-constant", message, f"write `ldr {first}, ={constant}`"
    last = line.operands.count(",") + 1
    if line.says(f"operand {last} must be an integer reg") and re.fullmatch(r"-?\d\w*", constant):
        message = f"`{line.mnemonic}` takes only registers, and {constant} is a constant"
        return "bad-constant", message, via_register
    if line.says("invalid floating-point constant"):
        tip = "put it in .data with .double, and load it with `ldr`"
        return "bad-constant", f"{constant} is not one of the few constants that `fmov` holds", tip
    if not line.says("immediate.* out of range"):
        return None
    if line.mnemonic in ("and", "ands", "orr", "eor", "tst", "bic"):
        limit = "takes only masks that are one run of ones, or such a run repeated"
    elif line.mnemonic in ("add", "adds", "sub", "subs", "cmp", "cmn"):
        limit = "takes 0 to 4095, or that times 4096"
    elif span := line.says(r"range (-?\d+ to -?\d+)"):
        return "bad-constant", f"{constant} does not fit: `{line.mnemonic}` takes {span[1]}", ""
    else:
        limit = "cannot reach that far"
    return "bad-constant", f"{constant} does not fit: `{line.mnemonic}` {limit}", via_register


def _register_width(line: _Line) -> _Explanation | None:
    suggestion = next((hint for hint in line.message.hints if re.search(_REGISTER, hint)), None)
    tip = f"write `{suggestion}`" if suggestion else "xN is 64 bits wide, and wN is its low half"
    if re.search(r"\[\s*w\d", line.operands, re.IGNORECASE):
        return "register-width", "an address needs an x register, not a w register", tip
    if not line.says("operand mismatch|missing extend|invalid use of|integer.* register"):
        return None
    if re.fullmatch("(ld|st)u?r[bh]", line.mnemonic) and line.operands.lower().startswith("x"):
        return "register-width", f"`{line.mnemonic}` needs a w register, not an x register", tip
    if len(set(re.findall(r"\b([xw])(?:\d|zr)", line.operands.lower()))) > 1:
        return "register-width", "this mixes 64-bit x registers with 32-bit w registers", tip
    return None


def _no_such_register(name: str) -> _Explanation:
    tip = "use x0 to x30, w0 to w30 or sp, all in one letter case"
    return "bad-register", f"there is no register `{name}`", tip


def _names(line: _Line) -> _Explanation | None:
    first = line.operands.partition(",")[0].strip()
    if line.says("operand 1 must be an? .*register|register.* at operand 1"):
        if re.fullmatch(r"[A-Za-z]\w*", first) and not re.fullmatch(_ANY_REGISTER, first.lower()):
            return _no_such_register(first)
    if found := line.says(r"symbol `(.*)' is already defined"):
        return "duplicate-label", f"`{found[1]}` is defined twice", "rename one of them"
    if found := line.says(r"undefined symbol (\S+) used as an immediate"):
        name = found[1]
        if "[" in line.operands and not line.mnemonic.startswith(("ld", "st")):
            message = f"`{line.mnemonic}` cannot reach memory; only loads and stores can"
            return "bad-operands", message, "load the value into a register first, with `ldr`"
        if re.fullmatch(r"\$\d+", name):
            return "bad-constant", "a constant starts with #, not $", f"write `#{name[1:]}`"
        if re.fullmatch(r"[rxw]\d+|sp|[xw]zr", name, re.IGNORECASE):
            return _no_such_register(name)
        if re.search(rf"define\( *{re.escape(name)} *,", "\n".join(line.lines)):
            tip = f"m4 takes # for a comment; write `{name}` without it"
            return "undefined-label", f"m4 did not replace `{name}` here", tip
        defined = re.findall(r"(?im)^\s*(?:\.(?:equ|set)\s+)?(\w+)\s*[,=:]", "\n".join(line.lines))
        close = nearest(name, defined)
        tip = f"did you mean `{close}`?" if close else f"define it with `.equ {name}, 10`"
        return "undefined-label", f"`{name}` is not a register or a known constant", tip
    return None


def _files(line: _Line) -> _Explanation | None:
    if line.says("it includes itself|Too many open files"):
        return "recursive-include", "this file is included over and over", "remove this line"
    if line.says("macros nested too deeply"):
        return "recursive-macro", "this macro uses itself, so it would never stop expanding", ""
    if found := line.says(r"file not found: (.*)"):
        tip = "the name is looked up from the folder of your source"
        return "missing-file", f"there is no file {found[1]}", tip
    return None


_RULES: tuple[Callable[[_Line], _Explanation | None], ...] = (
    _files,
    _names,
    _wrong_comment,
    _unknown_word,
    _constant,
    _register_width,
)

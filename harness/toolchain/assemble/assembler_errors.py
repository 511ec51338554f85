"""The assembler's errors in plain words. What no rule knows passes through, with its place."""

import re
from collections.abc import Collection

from harness.arch.directive_hints import DIRECTIVE_RULES
from harness.arch.hints import (
    UNKNOWN_MNEMONIC,
    Explanation,
    Hints,
    RefusedLine,
    Rule,
    first_fitting,
)
from harness.arch.syntax import LABELS, code_only
from harness.arch.target import Target
from harness.diagnostics import Diagnostic, Note, Place
from harness.sources import DISK, SourceStore
from harness.toolchain.assemble.messages import MAX_ERRORS, Message, assembler_messages
from harness.toolchain.project import sniff

_MACROS_TRACED = 20
_HARMLESS = re.compile(
    "end of file (?!in multiline)|newline inserted|line numbers must be positive"
    "|section attributes for .rodata"
)
_QUOTED = re.compile(
    r"(?: --|operands|opcode|expression|constant|range|instruction|support) `(.*)'"
    r"(?: in \w+ mode)?$"
)
_ODD_DATA = r"\.(?:asciz|ascii|string|byte|hword|short|skip|space)\b"


def explain(
    errors: str, target: Target, sources: Collection[str], store: SourceStore = DISK
) -> list[Diagnostic]:
    """Errors and warnings in the order of their lines, one for each line."""
    found: dict[Place | str, Diagnostic] = {}
    for message in assembler_messages(errors, sources):
        if "unterminated string" in message.text:  # all that follows is swallowed
            return [_unclosed_string(message)]
        key = message.places[0] if message.places else message.text
        is_new = key not in found or (found[key].severity, message.kind) == ("warning", "error")
        if is_new and not (message.kind == "warning" and _HARMLESS.search(message.text)):
            found[key] = _explain(message, target, sources, store)
        if len(found) == 10 * MAX_ERRORS:
            break
    ordered = sorted(found.values(), key=lambda each: each.place or Place("", 0))
    worst = [each for each in ordered if each.severity == "error"] or ordered
    # Several messages may blame one line of data.
    return list({each.place or each.message: each for each in worst}.values())[:MAX_ERRORS]


def _explain(
    message: Message, target: Target, sources: Collection[str], store: SourceStore
) -> Diagnostic:
    places = list(message.places[:1])
    for claimed in dict.fromkeys(message.places[1 : _MACROS_TRACED + 1]):
        places.append(_in_macro(places[-1], claimed, sources, store))
    place = places[0] if places else None
    notes = tuple(Note("in this line of the macro", at) for at in places[1:])
    plain = Diagnostic("assembler", message.text, place, notes[:4], severity=message.kind)
    if place is None and (local := re.match(r'local label `"(\d+)"', message.text)):
        return _missing_local_label(local[1], sources, store)
    if place is None:
        is_misaligned = "unaligned opcodes" in message.text
        return (_data_before_code(sources, store) if is_misaligned else None) or plain
    line = line_at(places[-1], message.text, target, store)._replace(suggestions=message.hints)
    if message.kind == "error" and line.says("not word aligned|misaligned|unaligned opcodes"):
        return misaligned_code(places[-1], line.lines) or plain
    rules = target.hints.of_warnings if message.kind == "warning" else _rules(target.hints)
    explanation = first_fitting(rules, line)
    return plain._replace(**explanation._asdict()) if explanation else plain


def line_at(place: Place, complaint: str, target: Target, store: SourceStore) -> RefusedLine:
    written = store.lines(place.file)
    lines = code_only("\n".join(written), target.comment).split("\n")
    code = "".join(lines[place.line - 1 : place.line])
    # What the assembler quotes has been through macros and m4, so it is the truth.
    quoted = _QUOTED.search(complaint)
    statement = quoted[1] if quoted else re.sub(LABELS, "", code)
    mnemonic, operands = [*statement.split(None, 1), "", ""][:2]
    text = re.sub(LABELS, "", "".join(written[place.line - 1 : place.line])).strip()
    return RefusedLine(
        complaint,
        (),
        target.hints,
        target.comment,
        lines,
        place.line,
        code,
        text,
        mnemonic.lower(),
        operands.strip(),
    )


def _code_lines(path: str, store: SourceStore) -> list[str]:
    return code_only("\n".join(store.lines(path))).split("\n")


def _in_macro(use: Place, claimed: Place, sources: Collection[str], store: SourceStore) -> Place:
    """Some assemblers give a macro's line the name of the file that uses it."""
    statement = re.sub(LABELS, "", "".join(_code_lines(use.file, store)[use.line - 1 : use.line]))
    name = re.split(r"[\s,(]", statement)[0]
    for path in (claimed.file, *sources):
        above = "\n".join(_code_lines(path, store)[: claimed.line - 1]) + "\n"
        definition = rf"(?im)^[ \t]*\.macro[ \t]+{re.escape(name)}[\s,](?![\s\S]*\.endm\b)"
        if re.search(definition, above):
            return Place(path, claimed.line)
    return claimed


def _missing_local_label(number: str, sources: Collection[str], store: SourceStore) -> Diagnostic:
    uses = [
        Place(path, line)
        for path in sources
        for line in sniff.mentions("\n".join(store.lines(path)), f"{number}f")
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
    data = re.compile(_ODD_DATA, re.IGNORECASE)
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


def _data_before_code(sources: Collection[str], store: SourceStore) -> Diagnostic | None:
    """The assembler names no line, so every string or byte that code follows is a suspect."""
    suspects = []
    for path in sources:
        data = None
        for number, line in enumerate(_code_lines(path, store), 1):
            statement = re.sub(LABELS, "", line).lower()
            if re.match(_ODD_DATA, statement):
                data = Place(path, number)
            elif re.match(r"\.(?:(?:b|p2)?align|text|data|bss|section|ltorg|pool)\b", statement):
                data = None
            elif data and re.match(r"[a-z][\w.]*(?:\s*$|\s+[^\s=.])", statement):
                suspects.append(data)
                data = None
    if not suspects:
        return None
    return Diagnostic(
        "misaligned-code",
        "data among the instructions leaves some of them at an odd address",
        suspects[0],
        tuple(Note("this data may be the cause too", each) for each in suspects[1:4]),
        "put `.balign 4` after it, or move it to `.data`",
    )


def _wrong_comment(line: RefusedLine) -> Explanation | None:
    marker, register = line.comment, line.hints.register
    before, semicolon, after = line.code.partition(";")
    tip = f"start a comment with {marker}"
    is_prose = not re.search(rf"{register} *,", after) or line.says(UNKNOWN_MNEMONIC)
    if semicolon and after.strip() and is_prose:
        if line.mnemonic not in before.lower().split() or not re.search(register, line.operands):
            return Explanation(
                "wrong-comment", "`;` starts another instruction here, not a comment", tip
            )
    if marker != "//" and "//" in line.text.partition(marker)[0] and line.says("bad expr|junk"):
        return Explanation("wrong-comment", "`//` does not start a comment here", tip)
    other = re.search(r"\s(@|#(?=\s*[A-Za-z]+\s+\w|\s))|^\s*(@)", line.code)
    if other and (sign := other[1] or other[2]) != marker:
        return Explanation("wrong-comment", f"`{sign}` does not start a comment here", tip)
    return None


def _duplicate_label(line: RefusedLine) -> Explanation | None:
    if found := line.says(r"symbol `(.*)' is already defined"):
        return Explanation(
            "duplicate-label", f"`{found[1]}` is defined twice", "rename one of them"
        )
    return None


def _files(line: RefusedLine) -> Explanation | None:
    if line.says("it includes itself|Too many open files"):
        return Explanation(
            "recursive-include", "this file is included over and over", "remove this line"
        )
    if line.says("macros nested too deeply"):
        return Explanation(
            "recursive-macro", "this macro uses itself, so it would never stop expanding", ""
        )
    if found := line.says(r"file not found: (.*)"):
        tip = "the name is looked up from the folder of your source"
        return Explanation("missing-file", f"there is no file {found[1]}", tip)
    return None


def _rules(hints: Hints) -> tuple[Rule, ...]:
    return (
        _files,
        _duplicate_label,
        *hints.of_names,
        _wrong_comment,
        *DIRECTIVE_RULES,
        *hints.of_forms,
    )

"""A MARS program as GNU assembly, with `.loc` lines that keep the user's places."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from harness.diagnostics import Diagnostic, Note, Place, Refusal
from harness.mars.detect import dialects, replay_need
from harness.mars.emit import instructions, jump_tables
from harness.mars.emit.data import DATA_DIRECTIVES, KERNEL_DATA, USER_DATA, DataSegment
from harness.mars.emit.kernel_text import HANDLER, KernelBlock, KernelText
from harness.mars.syntax.forms import FORMS, KINDS
from harness.mars.syntax.labels import (
    GLOBAL_DIRECTIVES,
    MAX_ERRORS,
    Label,
    Labels,
    LabelScope,
    scoped,
)
from harness.mars.syntax.operands import REGISTERS, Address, Register
from harness.mars.syntax.spim import respell
from harness.mars.syntax.statements import SEGMENTS, Statement
from harness.mars.syntax.tokens import Mistake, drops_last_character, integer, is_name, is_unclosed
from harness.source_map import Declaration
from harness.systems.mars.dialects import DIALECTS, Dialect
from harness.text import gnu_string, nearest

TEXT_START, TEXT_END = 0x0040_0000, 0x0080_0000
_MAX_INSTRUCTION_BYTES = 16  # what one line of a template may become, as a far branch does

# The data segment is out of range of a jump or branch. One that names a data label is sent to `2b`
# instead, which jumps there through a register and crashes as in MARS. So is a branch between
# .text and .ktext, which MARS lets through.
_FAR_JUMP = "b 3f\nnop\n2: la $at, {}\njr $at\nnop\n3: "
_JUMPS_BY_REGISTER = {"j": "jr", "jal": "jalr"}

_WORD_BYTES = 4
_HALFWORD_OFFSETS = {"little": {"low": 0, "high": 1}, "big": {"low": 1, "high": 0}}

_IGNORED = (".set", ".ent", ".end", ".frame", ".mask", ".fmask", ".file", ".loc", ".type", ".size")
_DIRECTIVES = (*DATA_DIRECTIVES, *SEGMENTS, ".globl", ".eqv", ".macro", ".end_macro", ".include")
_PLAIN_NAME = re.compile(r"(?!__asmlab|_gp_disp$)[A-Za-z_][\w.$]*", re.ASCII)


class Translation(NamedTuple):
    """The text is assembled after the runtime's service.inc.

    A `.loc` line's column, if not 0, is 1 + an index into `macro_lines`.
    """

    text: str
    dialect: str
    entry: str  # "main", "top", or "" for a file of functions
    macro_lines: list[tuple[Place, ...]]
    warnings: list[Diagnostic]
    replay_cause: Place | None  # the first line that no Linux process could run
    has_kernel: bool
    switches: tuple[str, ...] = ()  # the symbols to assemble the runtime with
    entry_has_caller: bool = False
    absent: tuple[tuple[str, Diagnostic], ...] = ()  # symbols left to the linker, and their errors
    declarations: tuple[Declaration, ...] = ()


def translate(
    files: list[list[Statement]],
    *,
    texts: Sequence[str] = (),
    dialect: str | None = None,
    start: str | None = None,
    byte_order: Literal["little", "big"] = "little",
    needs_entry: bool = True,
    allows_absent: bool = False,
) -> Translation:
    """Translate the files of one program, or raise Refusal with what is wrong in them.

    Their `texts` have the comments, which may name the dialect. With `allows_absent`, a label
    that is not defined is no error yet.
    """

    def translate_as(chosen: Dialect) -> Translation:
        spelt = respell(files, chosen) if chosen.spim_like else files
        translator = _Translator(spelt, chosen, byte_order, allows_absent)
        for scope, statement in scoped(spelt):
            translator.add(statement, scope)
        return translator.finish(spelt[0], start, needs_entry)

    if dialect:
        return translate_as(DIALECTS[dialect])
    translation, doubt = dialects.choose(files, texts, translate_as)
    return translation._replace(warnings=[doubt, *translation.warnings]) if doubt else translation


class _Translator:
    def __init__(
        self,
        files: list[list[Statement]],
        dialect: Dialect,
        byte_order: Literal["little", "big"],
        allows_absent: bool,
    ) -> None:
        self._labels, self._dialect = Labels(files, dialect), dialect
        self._jump_tables = jump_tables.find_tables(files, self._labels)
        self._user_data = self._data = DataSegment(USER_DATA, byte_order, binary=dialect.pitt)
        self._kernel_data = DataSegment(KERNEL_DATA, byte_order, binary=dialect.pitt)
        self._has_kernel = any(scope.in_kernel for scope, _ in scoped(files))
        self._replay_cause = replay_need.first_need(files)
        self._halfword = _HALFWORD_OFFSETS[byte_order]
        self._text, self._kernel_text = KernelBlock(), KernelText()
        self._aliases: dict[str, str] = {}
        self._files: dict[str, int] = {}
        self._macro_lines: dict[tuple[Place, ...], int] = {(): 0}
        self._first_eret: Statement | None = None
        self._unclosed: Statement | None = None
        self._tolerated = "undefined-label" if allows_absent else None
        self._absent: dict[str, tuple[str, Diagnostic]] = {}
        self._errors = [each for each in self._labels.errors if each.code != self._tolerated]
        self._warnings: list[Diagnostic] = []

    def add(self, statement: Statement, scope: LabelScope) -> None:
        unclosed, self._unclosed = self._unclosed, None
        try:
            if statement.keyword in SEGMENTS:
                self._switch_segment(statement)
            if statement.labels and statement.labels[-1].lower() in DATA_DIRECTIVES:
                tip = "a colon goes after a label, not after a directive"
                raise Mistake("bad-directive", f"{statement.labels[-1]} takes no colon", tip)
            for name in statement.labels:
                if label := self._labels.defined_as(name, scope):
                    self._place_label(label, scope)
            if statement.tokens:
                self._add_statement(statement, scope)
        except Mistake as mistake:
            self._errors.append(_split_string(unclosed, statement) or statement.report(mistake))
            if len(self._errors) >= MAX_ERRORS:
                raise Refusal(*self._errors[:MAX_ERRORS]) from None

    def _find(
        self, name: str, statement: Statement, scope: LabelScope, *, in_text: bool | None = None
    ) -> Label:
        try:
            return self._labels.find(name, scope, in_text=in_text)
        except Mistake as mistake:
            if mistake.code != self._tolerated:
                raise
            fresh = f"__asmlab_absent_{len(self._absent)}", statement.report(mistake)
            symbol, _ = self._absent.setdefault(name, fresh)
            return Label(name, symbol, statement, in_text=True, in_kernel=scope.in_kernel)

    def _block(self, scope: LabelScope) -> KernelBlock:
        return self._kernel_text.current if scope.in_kernel else self._text

    def _place_label(self, label: Label, scope: LabelScope) -> None:
        if scope.in_text:
            self._block(scope).lines.append(f"{label.symbol}:")
        else:
            self._data.label(label.symbol)
        self._aliases.setdefault(label.name, label.symbol)

    def _add_statement(self, statement: Statement, scope: LabelScope) -> None:
        keyword, operands = statement.keyword, statement.tokens[1:]
        if keyword in DATA_DIRECTIVES:
            self._add_data(keyword, operands, statement, scope)
        elif keyword[0] == "." and not keyword[1:2].isdigit():
            self._other_directive(statement)
        elif scope.in_text:
            self._add_instruction(statement, scope)
        elif keyword not in FORMS or self._labels.defined_as(statement.tokens[0], scope):
            self._continue_data(statement, scope)
        else:
            tip = "put a `.text` line before the code"
            if self._dialect.pitt:
                raise Mistake("code-in-data", "this instruction is in the data segment", tip)
            message = "this instruction is in the data segment, so MARS drops it"
            self._warn(statement, Mistake("code-in-data", message, tip))

    def _add_instruction(self, statement: Statement, scope: LabelScope) -> None:
        form, operands = instructions.match(statement.tokens, self._dialect)
        template = form.template
        for index, operand in enumerate(operands):
            if isinstance(operand, Address) and operand.label:
                is_jump = form.kinds[index] is KINDS["label"]
                in_text = None if statement.keyword == "la" else is_jump
                label = self._find(operand.label, statement, scope, in_text=in_text)
                symbol = label.symbol
                if is_jump and not label.in_text:
                    message = f"`{label.name}` is in the data segment, so going there crashes"
                    tip = "if it labels code, put a `.text` line before it"
                    self._warn(statement, Mistake("code-in-data", message, tip))
                    template, symbol = _FAR_JUMP.format(symbol) + template, "2b"
                elif is_jump and label.in_kernel != scope.in_kernel:
                    if statement.keyword in _JUMPS_BY_REGISTER:
                        raise _out_of_reach(label.name, statement.keyword)
                    template, symbol = _FAR_JUMP.format(symbol) + template, "2b"
                operands[index] = operand._replace(label=symbol)
        if self._jump_tables and statement.keyword in ("jr", "jalr"):
            register, at = operands[-1], REGISTERS["$at"]
            if isinstance(register, Register) and register not in (at, REGISTERS["$ra"]):
                template = jump_tables.destination(register, self._jump_tables) + template
                operands[-1] = at
        place = statement.origin[0]
        file = self._files.setdefault(place.file, len(self._files) + 1)
        column = self._macro_lines.setdefault(statement.origin[1:], len(self._macro_lines))
        if scope.in_kernel and statement.keyword == "syscall":
            template = "kernel_service"
        elif statement.keyword == "eret":
            self._first_eret = self._first_eret or statement
        block = self._block(scope)
        block.lines.append(f".loc {file} {place.line} {column}")
        block.lines.append(template.format(*operands, **self._halfword))
        block.size += _MAX_INSTRUCTION_BYTES * (template.count("\n") + 1)

    def _continue_data(self, statement: Statement, scope: LabelScope) -> None:
        """A line of bare values, unless it is a definition that lacks its colon or its dot."""
        word, *rest = statement.tokens
        if is_name(word) and not self._labels.visible(word, scope):
            if rest and rest[0].lower() in DATA_DIRECTIVES:
                raise Mistake("bad-label", f"the label `{word}` has no colon", f"write `{word}:`")
            if f".{word.lower()}" in DATA_DIRECTIVES:
                raise Mistake("bad-directive", f"`{word}` has no dot", f"write `.{word}`")
        self._add_data(self._data.directive, statement.tokens, statement, scope)

    def _add_data(
        self, directive: str, operands: list[str], statement: Statement, scope: LabelScope
    ) -> None:
        if scope.in_text:
            raise Mistake(
                "data-in-text",
                f"{directive} is not allowed in the text segment",
                "remove it, since instructions are always aligned"
                if directive == ".align"
                else "put a `.data` line before it, and a `.text` line before the code after it",
            )
        self._data.add(directive, operands, lambda name: self._find(name, statement, scope).symbol)
        if operands and is_unclosed(operands[-1]):
            self._unclosed = statement
            message = "this string has no closing quote"
            if drops_last_character(operands[-1]):
                message += ", so MARS drops its last character"
            self._warn(statement, Mistake("unclosed-string", message, 'end it with "'))

    def _switch_segment(self, statement: Statement) -> None:
        address = integer(statement.tokens[1]) if statement.tokens[1:] else None
        if address is not None:
            address %= 2**32
        if statement.keyword in (".data", ".kdata"):
            self._data = self._user_data if statement.keyword == ".data" else self._kernel_data
            self._data.reopen(address)
        elif statement.keyword == ".ktext":
            self._kernel_text.reopen(address)
        elif address is not None:
            if not TEXT_START <= address < TEXT_END or address % _WORD_BYTES:
                raise Mistake(
                    "bad-directive",
                    f"{address:#x} is not the address of a word in the text segment",
                    "leave the address out; only MARS's default memory layout is supported",
                )
            if (
                self._text.lines
                and address - TEXT_START >= self._text.size + _MAX_INSTRUCTION_BYTES
            ):
                self._text.lines += ["j __asmlab_finish", "nop", f".org {address - TEXT_START}"]
                self._text.size = address - TEXT_START

    def _other_directive(self, statement: Statement) -> None:
        keyword, operands = statement.keyword, statement.tokens[1:]
        if keyword == ".extern":
            size = self._data.amount(".extern, after its name,", operands[1:])
            if label := self._labels.shared.get(operands[0]):
                if label.statement is statement:
                    self._user_data.extern(label.symbol, size)
                self._aliases.setdefault(label.name, label.symbol)
        elif keyword == ".eqv":
            message = ".eqv needs a name and a value, so MARS skips this line"
            self._warn(statement, Mistake("bad-directive", message, "write `.eqv SIZE 10`"))
        elif keyword == ".end_macro":
            raise Mistake("bad-directive", "there is no .macro for this to end")
        elif keyword in SEGMENTS:
            if ":" in operands[1:] or any(each.lower() in FORMS for each in operands):
                message = f"MARS skips what follows {keyword} on its line"
                self._warn(statement, Mistake("bad-directive", message, "put it on the next line"))
        elif keyword not in (*GLOBAL_DIRECTIVES, *_IGNORED) and len(self._warnings) < MAX_ERRORS:
            close = nearest(keyword, _DIRECTIVES)
            tip = f"did you mean `{close}`?" if close else ""
            message = f"MARS does not know {keyword}, and skips the line"
            self._warn(statement, Mistake("unknown-directive", message, tip))

    def _warn(self, statement: Statement, mistake: Mistake) -> None:
        if len(self._warnings) < MAX_ERRORS:
            self._warnings.append(statement.report(mistake, "warning"))

    def _heap_start(self) -> int:
        """MARS lets a large data segment run into the heap. The others do not."""
        usual = self._dialect.heap_start
        return max(usual, self._user_data.end) if self._dialect.spim_like else usual

    def finish(self, first: list[Statement], start: str | None, needs_entry: bool) -> Translation:
        main = self._labels.shared.get("main") if start != "top" else None
        main = main if main and main.in_text else None
        entry = "main" if main else "top"
        if self._dialect.pitt and not main and start != "top":
            local_main = self._labels.defined_as("main", LabelScope(0, "", in_text=True))
            local_main = local_main if local_main and local_main.in_text else None
            if local_main or needs_entry:
                self._errors.append(_no_main(first, local_main))
            entry = ""
        if self._errors:
            self._errors.sort(key=lambda error: error.place or Place("", 0))
            skips = [each for each in self._warnings if each.code == "bad-directive"]
            raise Refusal(*self._errors[:MAX_ERRORS], *skips)  # a skipped line may be their cause
        if self._first_eret and not self._kernel_text.has_handler:
            message = f"no exception leads here, since there is no code at {HANDLER:#x}"
            tip = f"start the handler with `.ktext {HANDLER:#x}`"
            self._warn(self._first_eret, Mistake("no-handler", message, tip))
        if not self._files:
            empty = Diagnostic(
                "no-entry",
                "the program has no instructions",
                first[-1].origin[0] if first else None,
                tip="code goes after a `.text` line",
            )
            raise Refusal(*(w._replace(severity="error") for w in self._warnings[:1]), empty)
        cause = self._replay_cause and self._replay_cause.origin[0]
        lines = [
            *(f".file {number} {gnu_string(path)}" for path, number in self._files.items()),
            ".global __asmlab_entry, __asmlab_pitt_2024, __asmlab_heap_start",
            '.section .asmlab.text, "ax"',
            ".balign 4",
            f"__asmlab_pitt_2024: .word {int(self._dialect.answers_in_v0)}",
            f"__asmlab_heap_start: .word {self._heap_start()}",
            ".text",
            ".L0:",
            *self._text.lines,
            *self._user_data.gnu_lines(),
            *(self._kernel_text.gnu_lines() if self._has_kernel else ()),
            *(self._kernel_data.gnu_lines() if self._has_kernel else ()),
            f"__asmlab_entry = {main.symbol if main else '.L0'}",
            *(f"{n} = {to}" for n, to in self._aliases.items() if _PLAIN_NAME.fullmatch(n)),
        ]
        macro_lines = list(self._macro_lines)[1:]
        text = "\n".join(lines) + "\n"
        return Translation(
            text,
            self._dialect.name,
            entry,
            macro_lines,
            self._warnings,
            cause,
            self._has_kernel,
            switches=self._dialect.switches,
            entry_has_caller=self._dialect.spim_like and main is not None,
            absent=tuple(self._absent.values()),
            declarations=tuple(map(self._declaration, self._labels)),
        )

    def _declaration(self, label: Label) -> Declaration:
        segment = self._kernel_data if label.in_kernel else self._user_data
        place = label.statement.origin[0]
        data = segment.declaration(label.symbol, label.name, place)
        return data or Declaration(label.name, place, is_code=label.in_text)


def _out_of_reach(label: str, mnemonic: str) -> Mistake:
    message = f"`{mnemonic}` cannot reach `{label}`, since .text and .ktext are too far apart"
    jump = _JUMPS_BY_REGISTER[mnemonic]
    return Mistake("out-of-reach", message, f"write `la $k0, {label}` and then `{jump} $k0`")


def _split_string(unclosed: Statement | None, following: Statement) -> Diagnostic | None:
    """MARS blames the second half of a string that runs over two lines. The first is the cause."""
    if unclosed is None:
        return None
    return Diagnostic(
        "unclosed-string",
        "this string has no closing quote",
        unclosed.origin[0],
        (Note("so this line cannot be read", following.origin[0]),),
        "a string must end on the line where it starts; write \\n for a line break",
    )


def _no_main(first: list[Statement], main: Label | None) -> Diagnostic:
    top = Place(first[0].origin[0].file, 1) if first else None
    if main is None:
        tip = "write `.text`, `.globl main` and `main:` before the first instruction"
        return Diagnostic(
            "no-entry", "Pitt's MARS starts at `main`, and there is none", top, (), tip
        )
    return Diagnostic(
        "not-global",
        "Pitt's MARS starts at `main`, which must be global",
        main.statement.origin[0],
        (Note("MARS reports this at the top of the file", top),),
        "add the line `.globl main`",
    )

"""The manual of MIPS as MARS, SPIM and mipsy read it, with their services."""

import re
from collections.abc import Iterator

from harness.arch.manual import Manual, Row, by_name, usages
from harness.arch.mips import manual as mips
from harness.systems.mars.dialects import MIPSY, PITT_2018, Dialect
from harness.systems.mars.services import LAST_OF_SPIM

_MARS: tuple[Row, ...] = (
    ("subi", mips.CONSTANT, "Sets {0} to {1} - {2}. " + mips.TRAPS),
    ("subiu", mips.CONSTANT, "Sets {0} to {1} - {2}. " + mips.WRAPS),
    (
        "mulu",
        mips.THREE,
        "Sets {0} to the low 32 bits of the unsigned {1} * {2}; HI gets the rest.",
    ),
    ("mfc1.d", "$t0, $f0", "Copies the bits of {1} and the next into {0} and the next."),
    ("mtc1.d", "$t0, $f0", "Copies the bits of {0} and the next into {1} and the next."),
    ("bc1t", "1, label", "Jumps to {1} if floating-point flag {0} is true."),
    ("bc1f", "1, label", "Jumps to {1} if floating-point flag {0} is false."),
)
_ADDRESS_FIRST: tuple[Row, ...] = (
    ("sw", "4($t1), $t0", "Stores the 4 bytes of {1} at {0:address}."),
    ("sh", "4($t1), $t0", "Stores the low 2 bytes of {1} at {0:address}."),
    ("sb", "4($t1), $t0", "Stores the low byte of {1} at {0:address}."),
)
_STACK: tuple[Row, ...] = (
    ("push", mips.ONE, "Subtracts 4 from `$sp`, and stores {0} at that address."),
    ("pop", mips.ONE, "Loads {0} from the address in `$sp`, and adds 4 to `$sp`."),
)
_MIPSY: tuple[Row, ...] = (
    ("begin", "", "Starts a stack frame: pushes `$fp`, and points `$fp` at it."),
    ("end", "", "Ends the frame that `begin` started: restores `$sp` and `$fp`."),
)

_DIRECTIVES = by_name(
    {
        ".text": "Puts what follows in the segment for instructions.",
        ".data": "Puts what follows in the segment for variables.",
        ".ktext": "Puts what follows in the kernel's code, where an exception handler goes.",
        ".kdata": "Puts what follows in the kernel's data.",
        ".globl": "Lets other files see a label.",
        ".extern": "Reserves a named variable of that many bytes, which every file can see.",
        ".space": "Reserves that many bytes.",
        ".eqv": "Gives a name to some text, which replaces the name wherever it is used below.",
        ".end_macro": "Ends a macro.",
        ".ent .end": "Marks where a function starts or ends. It has no effect on the program.",
    }
)
_AS_IN_GNU = ".byte .half .word .float .double .ascii .asciiz .align .include .macro".split()

_STATUS = "`$a1` gets 0, or a negative status."
_GENERATOR = "from the generator numbered `$a0`"
_SERVICES = {
    1: ("print integer", "prints `$a0` as a signed decimal number."),
    2: ("print float", "prints the float in `$f12`."),
    3: ("print double", "prints the double in `$f12` and `$f13`."),
    4: ("print string", "prints the string whose address is in `$a0`, up to its zero byte."),
    5: ("read integer", "reads an integer into `$v0`."),
    6: ("read float", "reads a float into `$f0`."),
    7: ("read double", "reads a double into `$f0` and `$f1`."),
    8: (
        "read string",
        "reads a line into the buffer at `$a0`, whose size is `$a1`. It stores at most `$a1` - 1 "
        "characters, with the newline if that fits, and then a zero byte.",
    ),
    9: ("sbrk", "allocates `$a0` bytes on the heap, and puts their address in `$v0`."),
    10: ("exit", "ends the program, with status 0."),
    11: ("print character", "prints the character in the low byte of `$a0`."),
    12: ("read character", "reads a character into `$v0`."),
    13: (
        "open file",
        "opens the file whose name is at `$a0`, with the flags in `$a1`; 0 is for reading. "
        "`$v0` gets a descriptor, or -1.",
    ),
    14: (
        "read from file",
        "reads at most `$a2` bytes from descriptor `$a0` into the buffer at `$a1`. "
        "`$v0` gets the count, 0 at the end of the file, or -1.",
    ),
    15: (
        "write to file",
        "writes `$a2` bytes from the buffer at `$a1` to descriptor `$a0`. "
        "`$v0` gets the count, or -1.",
    ),
    16: ("close file", "closes descriptor `$a0`."),
    17: ("exit with status", "ends the program, with the status in `$a0`."),
    30: ("time", "gives the milliseconds since 1970: the low half in {0}, the high in {1}."),
    31: ("MIDI out", "starts a note, of pitch `$a0`, for `$a1` milliseconds. Here it is silent."),
    32: ("sleep", "waits for `$a0` milliseconds."),
    33: ("MIDI out and wait", "plays a note, of pitch `$a0`, for `$a1` milliseconds, in silence."),
    34: ("print hexadecimal", "prints `$a0` as `0x` and 8 hexadecimal digits."),
    35: ("print binary", "prints `$a0` as 32 binary digits."),
    36: ("print unsigned", "prints `$a0` as an unsigned decimal number."),
    40: ("set seed", "seeds the random generator numbered `$a0` with `$a1`."),
    41: ("random integer", f"sets {{0}} to any integer, {_GENERATOR}."),
    42: ("random integer in range", f"sets {{0}} to an integer from 0 to `$a1` - 1, {_GENERATOR}."),
    43: ("random float", f"sets `$f0` to a float from 0 to just below 1, {_GENERATOR}."),
    44: ("random double", f"sets `$f0` to a double from 0 to just below 1, {_GENERATOR}."),
    50: ("confirm dialog", "asks the question at `$a0`. `$a0` gets 0 (yes), 1 (no) or 2 (cancel)."),
    51: ("integer dialog", f"shows the string at `$a0`, and reads an integer to `$a0`. {_STATUS}"),
    52: ("float dialog", f"shows the string at `$a0`, and reads a float into `$f0`. {_STATUS}"),
    53: ("double dialog", f"shows the string at `$a0`, and reads a double into `$f0`. {_STATUS}"),
    54: (
        "string dialog",
        f"shows the string at `$a0`, and reads a line into the `$a2` bytes at `$a1`. {_STATUS}",
    ),
    55: ("message dialog", "shows the string at `$a0`."),
    56: ("message with integer", "shows the string at `$a0`, and the integer in `$a1`."),
    57: ("message with float", "shows the string at `$a0`, and the float in `$f12`."),
    58: ("message with double", "shows the string at `$a0`, and the double in `$f12`."),
    59: ("message with string", "shows the string at `$a0`, and the string at `$a1`."),
}


def _rows(dialect: Dialect) -> Iterator[Row]:
    yield from (*mips.EVERYWHERE, *_MARS)
    for suffix, kind in mips.SIGNS:
        how = f"as {kind} numbers, rounding toward zero"
        divides = f"Divides {{0}} by {{1}}, {how}. LO gets the quotient, and HI the remainder."
        yield f"div{suffix}", mips.TWO, divides
        yield f"div{suffix}", mips.THREE, f"Sets {{0}} to {{1}} / {{2}}, {how}."
    for suffix, kind in mips.PRECISIONS:
        sentence = f"Converts the {kind} {{1}} to an integer in {{0}}, rounding toward zero."
        yield f"cvt.w.{suffix}", "$f0, $f2", sentence
    if dialect is PITT_2018:
        yield from _ADDRESS_FIRST
    if dialect.spim_like:
        yield from mips.BEYOND_MARS
    if dialect.pitt or dialect is MIPSY:
        yield from _STACK
    if dialect is MIPSY:
        yield from _MIPSY


def manual(dialect: Dialect) -> Manual:
    def spell(text: str) -> str:
        """A register's number keeps its `$` in every dialect."""
        return re.sub(r"\$[a-z]", lambda it: dialect.spell(it[0]), text)

    as_in_gnu = [*_AS_IN_GNU, ".global"] if dialect.pitt else _AS_IN_GNU
    answers = ("`$v0`", "`$v1`") if dialect.answers_in_v0 else ("`$a0`", "`$a1`")
    return mips.MANUAL._replace(
        instructions=usages(
            (mnemonics, spell(example), spell(sentence))
            for mnemonics, example, sentence in _rows(dialect)
        ),
        registers={spell(name): spell(role) for name, role in mips.MANUAL.registers.items()},
        directives={name: mips.MANUAL.directives[name] for name in as_in_gnu} | _DIRECTIVES,
        services={
            number: spell(f"**{name}**: {sentence.format(*answers)}")
            for number, (name, sentence) in _SERVICES.items()
            if number <= LAST_OF_SPIM or not dialect.spim_like
        },
    )

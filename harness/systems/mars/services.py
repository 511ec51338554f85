"""MARS's syscalls: their registers, and the ways in which they fail."""

from collections.abc import Mapping

from harness.arch.kinds import Operand, ValueKind
from harness.diagnostics import Diagnostic
from harness.systems.mars.dialects import Dialect
from harness.systems.signatures import parameters, signature
from harness.systems.system import Service, ServiceFailure

SBRK, EXIT, EXIT_WITH = 9, 10, 17
RANDOM_INT, RANDOM_BELOW, RANDOM_FLOAT = 41, 42, 43
PRINTS, READS, READ_FILE = (1, 2, 3, 4, 11, 34, 35, 36), (5, 6, 7, 8, 12), 14
LAST_OF_SPIM, FIRST_DIALOG = 17, 50

# Reads and writes. A generator's number is not listed, since any number will do for one.
_REGISTERS = {
    **dict.fromkeys((1, 4, 11, 17, 32, 34, 35, 36, 16), ("$a0", "")),
    **dict.fromkeys((2, 3), ("$f12", "")),
    **dict.fromkeys((5, 12), ("", "$v0")),
    **dict.fromkeys((6, 43), ("", "$f0")),
    **dict.fromkeys((7, 44), ("", "$f0 $f1")),
    **dict.fromkeys((14, 15), ("$a0 $a1 $a2", "$v0")),
    8: ("$a0 $a1", ""),
    9: ("$a0", "$v0"),
    10: ("", ""),
    13: ("$a0 $a1", "$v0"),
    30: ("", "$a0 $a1"),
    40: ("$a1", ""),
    41: ("", "$a0"),
    42: ("$a1", "$a0"),
    31: ("", ""),  # a note's arguments are often left as they were, and any value will do
    33: ("$a1", ""),
    50: ("$a0", "$a0"),
    51: ("$a0", "$a0 $a1"),
    52: ("$a0", "$f0 $a1"),
    53: ("$a0", "$f0 $f1 $a1"),
    54: ("$a0 $a1 $a2", "$a1"),
    55: ("$a0", ""),
    **dict.fromkeys((56, 59), ("$a0 $a1", "")),
    **dict.fromkeys((57, 58), ("$a0 $f12", "")),
}
_TAKES = {
    **dict.fromkeys((2, 57), (Operand("$f12", ValueKind.SINGLE),)),
    **dict.fromkeys((3, 58), (Operand("$f12", ValueKind.DOUBLE, "$f13"),)),
}
_GIVES = {
    **dict.fromkeys((5, 12), (Operand("$v0", ValueKind.INT32),)),
    **dict.fromkeys((6, 43, 52), (Operand("$f0", ValueKind.SINGLE),)),
    **dict.fromkeys((7, 44, 53), (Operand("$f0", ValueKind.DOUBLE, "$f1"),)),
    51: (Operand("$a0", ValueKind.INT32),),
}
SIGNATURES = {
    number: signature(f"syscall {number}", ("$a0", "$a1", "$a2"), parameters(kinds, advice))
    for number, kinds, advice in (
        (1, "number", "syscall 4 prints a string, and syscall 34 an address"),
        (4, "string", "syscall 1 prints a number, and syscall 11 a character"),
        (8, "destination size", ""),
        (9, "size", ""),
        (11, "character", "syscall 4 prints a string"),
        (13, "string number", ""),
        (14, "descriptor destination size", ""),
        (15, "descriptor source size", ""),
        (16, "descriptor", ""),
        (17, "number", ""),
        (32, "number", ""),
        (42, "anything number", ""),
        *((number, "string", "") for number in (50, 51, 52, 53, 55, 57, 58)),
        (54, "string destination size", ""),
        (56, "string number", "syscall 59 shows a second string"),
        (59, "string string", "syscall 56 shows a number"),
    )
}
_WANTED = {5: "an integer", 6: "a float", 7: "a double", 12: "a character"}


def services(dialect: Dialect) -> dict[int | None, Service]:
    moved = {"$a0": "$v0", "$a1": "$v1"} if dialect.answers_in_v0 else {}
    table: dict[int | None, Service] = {
        number: Service(
            tuple(reads.split()),
            tuple(
                moved.get(each, each) if number < FIRST_DIALOG else each for each in writes.split()
            ),
            gives_count=writes == "$v0" and number != SBRK,
            exits=number in (EXIT, EXIT_WITH),
            allocates=number == SBRK,
            takes=_TAKES.get(number, ()),
            gives=_GIVES.get(number, ()),
        )
        for number, (reads, writes) in _REGISTERS.items()
    }
    return {**table, None: Service(writes=("$v0", "$v1", "$a0", "$a1", "$f0", "$f1"))}


def failure(code: str, line: str, values: Mapping[str, int], dialect: Dialect) -> ServiceFailure:
    """`code` is the runtime's, `line` the last that it read, and `values` the signed registers."""
    service, register = values["$v0"], None
    reading = f"the program tried to read {_WANTED.get(service, 'input')}"
    if code == "end-of-input":
        message, tip = f"{reading}, but the input has ended", "give it one line for each read"
    elif code == "bad-input":
        message = f"{reading}, but the line was {line!r}"
        tip = "each read takes a whole line, with one value on it"
    elif code == "heap-exhausted":
        register, tip = "$a0", "MARS's heap holds 3.75 MiB in all"
        message = f"the heap cannot give {values[register]:,} more bytes"
    elif code == "bad-bound":
        register, tip = "$a1", "the bound is exclusive, so it must be at least 1"
        message = f"the program asked for a random number below {values[register]}"
    else:
        code, register = "unknown-syscall", "$v0"
        number = service if abs(service) < 0x10000 else hex(service % 2**32)
        message = f"there is no syscall {number}"
        tip = f"put the service's number in {dialect.spell(register)} just before each syscall"
    return ServiceFailure(Diagnostic(code, message, tip=tip), register)

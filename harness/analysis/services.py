"""What the kernel, MARS and the C library take from a program and give back."""

import re
from typing import NamedTuple

from harness.build.executable import Executable
from harness.mars.dialects import DIALECTS


class Service(NamedTuple):
    """`handles` are the arguments that must be an address or a descriptor."""

    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    handles: tuple[str, ...] = ()
    gives_count: bool = False
    exits: bool = False


# Arguments, how many of the first are handles, and whether the result is a mere count.
_LINUX = {
    "read": (3, 2, True),
    "write": (3, 2, True),
    "getrandom": (3, 1, True),
    "close": (1, 1, True),
    "open": (2, 1, False),
    "openat": (3, 0, False),
    "nanosleep": (1, 1, True),
    "clock_gettime": (2, 0, True),
    "exit": (1, 0, False),
    "exit_group": (1, 0, False),
}

# Reads and writes. A generator's number is not listed, since any number will do for one.
_MARS = {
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
}
MARS_WINDOWS = {
    **dict.fromkeys((31, 33), "MIDI sound"),
    **dict.fromkeys(range(50, 60), "a dialog window"),
}
MARS_EXITS = (10, 17)
_MARS_SBRK = 9


def services(executable: Executable) -> dict[int | None, Service]:
    """By number. The entry for None stands for one whose number we do not know."""
    if executable.is_mars:
        moved = {"$a0": "$v0", "$a1": "$v1"} if DIALECTS[executable.dialect].answers_in_v0 else {}
        table: dict[int | None, Service] = {
            number: Service(
                tuple(reads.split()),
                tuple(moved.get(each, each) for each in writes.split()),
                gives_count=writes == "$v0" and number != _MARS_SBRK,
                exits=number in MARS_EXITS,
            )
            for number, (reads, writes) in _MARS.items()
        }
        return {**table, None: Service(writes=("$v0", "$v1", "$a0", "$a1", "$f0", "$f1"))}
    linux = executable.target.linux
    writes = tuple(filter(None, (linux.result, linux.failure_register)))
    table = {
        linux.numbers[name]: Service(
            linux.arguments[:count], writes, linux.arguments[:handles], is_count, "exit" in name
        )
        for name, (count, handles, is_count) in _LINUX.items()
        if name in linux.numbers
    }
    return {**table, None: Service(writes=writes)}


def _table(*rows: tuple[str, int, int]) -> dict[str, tuple[int, int]]:
    return {name: (whole, real) for names, whole, real in rows for name in names.split()}


# Integer and floating-point arguments. The list need not be complete.
LIBC_ARGUMENTS = _table(
    ("getchar rand random clock abort", 0, 0),
    ("printf scanf puts putchar exit _exit malloc free strlen atoi atol atof srand srandom", 1, 0),
    ("time abs labs toupper tolower isdigit isalpha fflush fclose getc fgetc perror sleep", 1, 0),
    ("fprintf fscanf sprintf sscanf fputs fputc putc fopen strcmp strcpy strcat strchr", 2, 0),
    ("isalnum isspace isupper islower ispunct strdup usleep close remove rewind feof", 1, 0),
    ("calloc realloc strstr strrchr strtok strtod strcasecmp strspn strcspn ungetc", 2, 0),
    ("strtol strtoul strncat memchr fseek lseek", 3, 0),
    ("snprintf fgets memcpy memmove memset memcmp strncmp strncpy read write getrandom", 3, 0),
    ("qsort fread fwrite", 4, 0),
    ("sqrt sin cos tan exp log log10 fabs floor ceil atan sqrtf sinf cosf", 0, 1),
    ("asin acos log2 round trunc cbrt tanh tanf expf logf fabsf", 0, 1),
    ("pow fmod atan2 hypot powf fmin fmax", 0, 2),
)
LIBC_PRINTS = frozenset(("printf", "puts", "putchar", "vprintf"))
LIBC_FLUSHES = frozenset(("fflush", "fclose", "fcloseall"))
LIBC_RAW_EXITS = frozenset(("_exit", "_Exit"))
LIBC_EXCUSES_RAW_EXIT = frozenset(("setbuf", "setvbuf", "fork"))  # a child must not flush
LIBC_NEVER_RETURNS = re.compile(
    r"_?exit|_Exit|quick_exit|abort|(?:sig|_)?longjmp|v?errx?|pthread_exit|_Unwind_Resume"
    r"|__\w*(?:_fail|longjmp_chk)|__cxa_(?:re)?throw\w*|_ZSt\d+(?:__throw|terminate)\w+"
)


def takes_format(function: str) -> bool:
    return function.endswith(("printf", "scanf")) and function in LIBC_ARGUMENTS


def format_arguments(function: str, text: bytes) -> tuple[int, int]:
    """How many integer and floating-point arguments a format string asks for."""
    found = re.findall(rb"%([-+ #0-9.*']*)[hlLqjzt]*([a-zA-Z%[])", text)
    conversions = [(flags, letter) for flags, letter in found if letter not in b"%m"]
    if function.endswith("scanf"):
        return sum(b"*" not in flags for flags, _ in conversions), 0
    reals = sum(letter in b"aAeEfFgG" for _, letter in conversions)
    return len(conversions) - reals + sum(flags.count(b"*") for flags, _ in conversions), reals

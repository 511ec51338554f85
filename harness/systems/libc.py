"""The functions of the C library: their arguments, and their effects on a program."""

import re
from collections.abc import Callable
from typing import NamedTuple

from harness.arch.kinds import Operand, ValueKind
from harness.arch.target import Target
from harness.systems.machine import StoppedMachine, read_word
from harness.systems.signatures import Parameter, Takes, parameters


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
# The kinds of the integer arguments. Those of a format's conversions follow them.
LIBC_PARAMETERS = {
    name: parameters(kinds)
    for names, kinds in (
        ("printf scanf puts strlen atoi atol atof strdup remove fputs", "string"),
        ("strtol strtoul strtod", "string"),
        ("sscanf fopen strcmp strcasecmp strstr strspn strcspn", "string string"),
        ("sprintf strcpy strcat", "destination string"),
        ("fprintf fscanf", "anything string"),
        ("snprintf", "destination size string"),
        ("strncpy strncat", "destination string size"),
        ("strncmp", "string string size"),
        ("strchr strrchr", "string character"),
        ("putchar fputc putc ungetc toupper tolower", "character"),
        ("isdigit isalpha isalnum isspace isupper islower ispunct", "character"),
        ("gets", "destination"),
        ("malloc", "size"),
        ("calloc", "size size"),
        ("realloc", "anything size"),
        ("fgets getrandom", "destination size"),
        ("memcpy memmove", "destination source size"),
        ("memcmp", "source source size"),
        ("memset", "destination character size"),
        ("memchr", "source character size"),
        ("fread qsort", "destination size size"),
        ("fwrite", "source size size"),
        ("read", "descriptor destination size"),
        ("write", "descriptor source size"),
        ("close", "descriptor"),
        ("exit _exit sleep usleep", "number"),
    )
    for name in names.split()
}
LIBC_GIVES_A_NUMBER = frozenset(
    "getchar getc fgetc atoi strlen strcmp toupper tolower printf scanf rand read write".split()
)
LIBC_GIVES_NOTHING = frozenset("free srand srandom perror rewind qsort abort exit _exit".split())
_PARSES_A_DOUBLE = frozenset(("atof", "strtod"))
_STORES_ADDRESSES = frozenset("strtol strtoul strtod memcpy memmove qsort".split())
# These need not read their string or their source to its end.
LIBC_MAY_STOP_EARLY = frozenset(
    "atoi atol atof strtol strtoul strtod strcmp strcasecmp strncmp strncpy strncat strchr strstr "
    "strspn strcspn memchr".split()
)
# These work on a few integers, so they may change a floating-point register but have no cause to.
LIBC_USES_NO_FLOATS = frozenset(
    "rand random srand srandom time abs labs toupper tolower isdigit isalpha isalnum isspace "
    "isupper islower ispunct".split()
)
LIBC_APPENDS = frozenset(("strcat", "strncat"))
LIBC_CLEARS = frozenset(("calloc",))
LIBC_PRINTS = frozenset(("printf", "puts", "putchar", "vprintf"))
LIBC_READS_INPUT = frozenset(("scanf", "getchar", "gets"))
LIBC_READS_A_STREAM = frozenset("fscanf fgets fgetc getc fread getline read".split())
LIBC_FLUSHES = frozenset(("fflush", "fclose", "fcloseall"))
LIBC_RAW_EXITS = frozenset(("_exit", "_Exit"))
LIBC_EXCUSES_RAW_EXIT = frozenset(("setbuf", "setvbuf", "fork"))  # a child must not flush
LIBC_NEVER_RETURNS = re.compile(
    r"_?exit|_Exit|quick_exit|abort|(?:sig|_)?longjmp|v?errx?|pthread_exit|_Unwind_Resume"
    r"|__\w*(?:_fail|longjmp_chk)|__cxa_(?:re)?throw\w*|_ZSt\d+(?:__throw|terminate)\w+"
)


def takes_format(function: str) -> bool:
    return function.endswith(("printf", "scanf")) and function in LIBC_ARGUMENTS


def may_store_an_address(function: str) -> bool:
    return function in _STORES_ADDRESSES or function not in LIBC_ARGUMENTS


# Formats

_CONVERSION = re.compile(r"%([-+ #0-9.*']*)([hlLqjzt]*)(\[\^?\]?[^]]*\]|[a-zA-Z%])")
_REALS = frozenset("aAeEfFgG")
_PRINTED = {
    "s": Parameter(Takes.STRING, advice="`%c` prints a character, and `%d` a number"),
    "c": Parameter(Takes.CHARACTER, advice="`%s` prints a string"),
    "n": Parameter(Takes.DESTINATION),
    **dict.fromkeys("di", Parameter(Takes.NUMBER, advice="`%p` prints an address")),
}


def format_parameters(function: str, text: bytes) -> list[Parameter]:
    """The integer arguments that a format string asks for."""
    found = []
    for conversion in _conversions(text):
        flags, _, letter = conversion.groups()
        if function.endswith("scanf"):
            if "*" not in flags:
                found.append(Parameter(Takes.DESTINATION, conversion[0]))
            continue
        found += [Parameter(Takes.SIZE, conversion[0])] * flags.count("*")
        if letter not in _REALS:
            printed = _PRINTED.get(letter, Parameter(Takes.ANYTHING))
            found.append(printed._replace(conversion=conversion[0]))
    return found


def format_arguments(function: str, text: bytes) -> tuple[int, int]:
    """How many integer and floating-point arguments a format string asks for."""
    reals = sum(each[3] in _REALS for each in _conversions(text))
    return len(format_parameters(function, text)), 0 if function.endswith("scanf") else reals


def format_floats(function: str, text: bytes) -> list[bool]:
    """For each argument that a format string asks for, in order, whether it is a float."""
    if function.endswith("scanf"):
        return [False] * len(format_parameters(function, text))
    found = []
    for flags, _, letter in (each.groups() for each in _conversions(text)):
        found += [*[False] * flags.count("*"), letter in _REALS]
    return found


class CallKinds(NamedTuple):
    """The numbers that a call takes and gives. It `stores` one at the address in each register."""

    takes: tuple[Operand, ...] = ()
    gives: tuple[Operand, ...] = ()
    stores: tuple[Operand, ...] = ()


def call_kinds(function: str, text: bytes, target: Target) -> CallKinds:
    """`text` is the format, for a function that takes one."""
    convention = target.convention
    integers, floats = LIBC_ARGUMENTS.get(function, (0, 0))
    if floats or function in _PARSES_A_DOUBLE:
        is_single = function.endswith("f") and function not in _PARSES_A_DOUBLE
        kind = ValueKind.SINGLE if is_single else ValueKind.DOUBLE
        takes = tuple(Operand(each, kind) for each in convention.float_arguments[:floats])
        return CallKinds(takes, (Operand(convention.float_results[0], kind),))
    gives = (
        (Operand(convention.results[0], ValueKind.INT32),)
        if function in LIBC_GIVES_A_NUMBER
        else ()
    )
    is_scan, found = function.endswith("scanf"), []
    general, reals = iter(convention.arguments[integers:]), iter(convention.float_arguments)
    for flags, length, letter in (each.groups() for each in _conversions(text)):
        if is_scan and "*" in flags:
            continue
        for _ in range(flags.count("*")):  # a width or a precision
            next(general, None)
        register = next(reals if letter in _REALS and not is_scan else general, None)
        converted = _converted(length, letter, target.word, is_scan=is_scan)
        if register and converted:
            found.append(Operand(register, converted))
    return CallKinds((), gives, tuple(found)) if is_scan else CallKinds(tuple(found), gives)


def _converted(length: str, letter: str, word: int, *, is_scan: bool) -> ValueKind | None:
    """C passes a single to `printf` as a double, but `scanf` stores one for `%f`."""
    if letter in _REALS:
        plain = ValueKind.SINGLE if is_scan else ValueKind.DOUBLE
        return {"": plain, "l": ValueKind.DOUBLE}.get(length)
    long = ValueKind.INT64 if word == ValueKind.INT64.size else ValueKind.INT32
    widths = {"": ValueKind.INT32, "l": long, "ll": ValueKind.INT64}
    return widths.get(length) if letter in "di" else None


def _conversions(text: bytes) -> list[re.Match[str]]:
    return [each for each in _CONVERSION.finditer(text.decode("latin-1")) if each[3] not in "%m"]


STANDARD_OUTPUT = "_IO_2_1_stdout_"
_BUFFER_FIELDS = (4, 5)  # the words of a FILE that bound what it has not yet written
_LARGEST_BUFFER = 1 << 20

# From the first arguments of a function to the size that it allocates, and the block that it frees.
ALLOCATORS: dict[str, Callable[[int, int], tuple[int | None, int | None]]] = {
    "malloc": lambda size, _: (size, None),
    "calloc": lambda count, size: (count * size, None),
    "realloc": lambda block, size: (size, block),
    "aligned_alloc": lambda _, size: (size, None),
    "free": lambda block, _: (None, block),
}
OTHER_ALLOCATORS = ("posix_memalign", "memalign", "valloc", "pvalloc", "brk", "sbrk")


def buffered_output(machine: StoppedMachine, stream: int) -> bytes:
    word = machine.target.word
    start, end = (read_word(machine, stream + word * field) for field in _BUFFER_FIELDS)
    if not start or not end or not 0 < end - start <= _LARGEST_BUFFER:
        return b""
    return machine.read(start, end - start)

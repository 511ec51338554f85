"""The functions of the C library: their arguments, and their effects on a program."""

import re
from collections.abc import Callable, Iterator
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
    ("__aeabi_idiv __aeabi_uidiv __aeabi_idivmod __aeabi_uidivmod", 2, 0),
    ("__divsi3 __udivsi3 __modsi3 __umodsi3", 2, 0),
    ("__aeabi_ldivmod __aeabi_uldivmod", 4, 0),
    ("sqrt sin cos tan exp log log10 fabs floor ceil atan sqrtf sinf cosf", 0, 1),
    ("asin acos log2 round trunc cbrt tanh tanf expf logf fabsf", 0, 1),
    ("pow fmod atan2 hypot powf fmin fmax", 0, 2),
)
# The index of the argument register at which the divisor of one of libgcc's divisions starts.
LIBC_DIVISORS = {
    name: integers // 2
    for name, (integers, _) in LIBC_ARGUMENTS.items()
    if name.startswith("__") and ("div" in name or "mod" in name)
}
# libgcc gives a quotient and a remainder in this many of the argument registers.
LIBC_RESULT_COUNTS = {
    **dict.fromkeys(("__aeabi_idivmod", "__aeabi_uidivmod"), 2),
    **dict.fromkeys(("__aeabi_ldivmod", "__aeabi_uldivmod"), 4),
}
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


def format_register(function: str, target: Target) -> str:
    return target.convention.arguments[LIBC_ARGUMENTS[function][0] - 1]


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
_ANYTHING = Parameter(Takes.ANYTHING)
_LONG_LONG = ("ll", "q", "j", "L")


class PassedArgument(NamedTuple):
    """An argument, and where a call has it: in registers, low half first, or on the stack.

    `kind` is that of a number, and `stores` that of the number which `scanf` puts at an address.
    """

    parameter: Parameter
    kind: ValueKind | None = None
    size: int = 0  # in bytes, if it is not simply a word
    is_float: bool = False
    stores: ValueKind | None = None
    registers: tuple[str, ...] = ()
    stack_offset: int | None = None  # from the stack pointer at the call

    def operand(self, kind: ValueKind) -> Operand:
        return Operand(self.registers[0], kind, *self.registers[1:])


def call_arguments(
    function: str, text: bytes, target: Target, *, is_skewed: bool = False
) -> list[PassedArgument]:
    """The arguments of a call, in order. `text` is the format, for a function that takes one.

    A value of two words starts at an even one. `printf` counts them from the stack pointer, so if
    that `is_skewed` by a word, it looks at an odd one instead.
    """
    convention, word = target.convention, target.word
    general, floats = convention.arguments, convention.float_arguments
    words, float_words, stacked, placed = 0, 0, 0, []
    as_integers = convention.variadic_floats_as_integers and takes_format(function)
    for each in (*_fixed_arguments(function), *_format_arguments(function, text, word)):
        count = max(each.size // word, 1)
        if each.is_float and not as_integers and float_words < len(floats):
            placed.append(each._replace(registers=floats[float_words : float_words + count]))
            float_words += count
            continue
        words += (words + is_skewed) % count
        if words < len(general) and (as_integers or not each.is_float):
            placed.append(each._replace(registers=general[words : words + count]))
            stacked += max(words + count - len(general), 0)
            words += count
        else:
            stacked += (stacked + is_skewed) % count
            placed.append(each._replace(stack_offset=convention.home_space + stacked * word))
            stacked += count
    return placed


def _fixed_arguments(function: str) -> list[PassedArgument]:
    integers, floats = LIBC_ARGUMENTS.get(function, (0, 0))
    known = LIBC_PARAMETERS.get(function, [])
    kind = _float_kind(function)
    return [
        *map(PassedArgument, (*known, *[_ANYTHING] * (integers - len(known)))),
        *[PassedArgument(_ANYTHING, kind, kind.size, is_float=True)] * floats,
    ]


def _float_kind(function: str) -> ValueKind:
    is_single = function.endswith("f") and function not in _PARSES_A_DOUBLE
    return ValueKind.SINGLE if is_single else ValueKind.DOUBLE


def _format_arguments(function: str, text: bytes, word: int) -> Iterator[PassedArgument]:
    is_scan = function.endswith("scanf")
    for conversion in _conversions(text):
        flags, length, letter = conversion.groups()
        kind = _converted(length, letter, word, is_scan=is_scan)
        if is_scan:
            if "*" not in flags:
                yield PassedArgument(Parameter(Takes.DESTINATION, conversion[0]), stores=kind)
            continue
        yield from [PassedArgument(Parameter(Takes.SIZE, conversion[0]))] * flags.count("*")
        parameter = _PRINTED.get(letter, _ANYTHING)._replace(conversion=conversion[0])
        is_wide = letter in _REALS or length in _LONG_LONG
        yield PassedArgument(parameter, kind, is_wide * ValueKind.DOUBLE.size, letter in _REALS)


class CallKinds(NamedTuple):
    """The numbers that a call takes and gives. It `stores` one at the address in each register."""

    takes: tuple[Operand, ...] = ()
    gives: tuple[Operand, ...] = ()
    stores: tuple[Operand, ...] = ()


def call_kinds(function: str, text: bytes, target: Target) -> CallKinds:
    """`text` is the format, for a function that takes one."""
    convention, gives = target.convention, list[Operand]()
    if gives_a_float(function):
        kind = _float_kind(function)
        low, *upper = convention.float_results[: max(kind.size // target.word, 1)]
        gives.append(Operand(low, kind, *upper))
    elif function in LIBC_GIVES_A_NUMBER:
        gives.append(Operand(convention.results[0], ValueKind.INT32))
    passed = [each for each in call_arguments(function, text, target) if each.registers]
    return CallKinds(
        tuple(each.operand(each.kind) for each in passed if each.kind),
        tuple(gives),
        tuple(each.operand(each.stores) for each in passed if each.stores),
    )


def gives_a_float(function: str) -> bool:
    return function in _PARSES_A_DOUBLE or LIBC_ARGUMENTS.get(function, (0, 0))[1] > 0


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

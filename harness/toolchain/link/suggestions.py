"""The label that a misspelt one was meant to be: code for a jump, and data for a load."""

import re

from harness.arch.hints import Hints
from harness.arch.syntax import DATA_DIRECTIVE, code_only
from harness.diagnostics import Place
from harness.sources import SourceStore
from harness.text import nearest
from harness.toolchain.dependencies import COMPILED_SUFFIXES
from harness.toolchain.link.siblings import Selection

COMMON_LIBC = (
    "printf scanf puts putchar getchar fgets exit malloc free strlen strcmp atoi rand srand time"
).split()
# Libraries that courses use on a device and we do not link: their functions, and gcc's option.
_DEVICE_LIBRARIES = {
    "wiringPi": (
        r"wiringPi\w+|pinMode|digital(?:Read|Write)|pullUpDnControl|softPwm\w+",
        "wiringPi",
    ),
    "pigpio": (r"gpio(?:Initialise|Terminate|SetMode)", "pigpio"),
    "bcm2835": (r"bcm2835_\w+", "bcm2835"),
    "libgpiod": (r"gpiod_\w+", "gpiod"),
    "Android's liblog": (r"__android_log_\w+", "log"),
}
_CANDIDATES_TRIED = 10
_SECTION = re.compile(r"(?im)^[ \t]*(?:\.section[ \t]+)?\.(text|data|rodata|bss)\b")
_LABELLED_DATA = re.compile(rf"(?i)(?:\s*(?:[\w.$]+\s*:|\.\w*align\b.*\n))*\s*{DATA_DIRECTIVE}")


def device_library(name: str) -> tuple[str, str] | None:
    """The library that has a function, if it is one of those, and the option that links it."""
    for library, (functions, stem) in _DEVICE_LIBRARIES.items():
        if re.fullmatch(functions, name):
            return library, f"-l{stem}"
    return None


def intended_label(name: str, statement: str, selection: Selection, hints: Hints) -> str | None:
    is_jump = re.match(hints.jump, statement, re.IGNORECASE)
    is_access = re.match(hints.access, statement, re.IGNORECASE)
    known = {label for each in selection.objects for label in each.private | each.exports}
    known |= selection.labels_beside()
    for _ in range(_CANDIDATES_TRIED):
        if (close := nearest(name, known)) is None:
            break
        is_code = _is_code(selection.definition(close), selection.store)
        if not (is_access if is_code else is_jump):
            return close
        known.remove(close)
    return None if is_access else nearest(name, COMMON_LIBC)


def _is_code(definition: Place | None, store: SourceStore) -> bool:
    if definition is None:
        return False  # a constant, or a variable of C's
    if definition.file.endswith(COMPILED_SUFFIXES):
        return True
    lines = code_only("\n".join(store.lines(definition.file))).split("\n")
    sections = _SECTION.findall("\n".join(lines[: definition.line]))
    if sections and sections[-1].lower() != "text":
        return False
    return not _LABELLED_DATA.match("\n".join(lines[definition.line - 1 :]))

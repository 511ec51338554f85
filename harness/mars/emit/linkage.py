"""The labels that the files of one program share with each other."""

import re

from harness.arch import detection
from harness.arch.mips import MIPSEL
from harness.mars.syntax.forms import FORMS
from harness.mars.syntax.labels import GLOBAL_DIRECTIVES
from harness.mars.syntax.operands import BARE_REGISTERS, REGISTERS
from harness.mars.syntax.statements import Statement
from harness.mars.syntax.tokens import is_name


def missing(files: list[list[Statement]]) -> set[str]:
    """The labels that the files use, and that none of them provides."""
    return {name for file in files for name in _undefined(file)} - _shared(files)


def exports(files: list[list[Statement]]) -> set[str]:
    lines = (line for file in files for line in file if line.keyword in GLOBAL_DIRECTIVES)
    return {name for line in lines for name in line.tokens[1:]}


def _shared(files: list[list[Statement]]) -> set[str]:
    """The global labels that are defined, and not only declared."""
    return {name for file in files for name in exports([file]) & _defined(file)}


def _defined(file: list[Statement]) -> set[str]:
    return {label for statement in file for label in statement.labels}


def _undefined(file: list[Statement]) -> set[str]:
    users = (each for each in file if each.keyword in FORMS or each.keyword == ".word")
    operands = {token for statement in users for token in statement.tokens[1:]}
    reserved = {each.tokens[1] for each in file if each.keyword == ".extern" and each.tokens[1:]}
    names = operands - _defined(file) - reserved - REGISTERS.keys() - BARE_REGISTERS.keys()
    return set(filter(is_name, names))


def offered(text: str) -> set[str]:
    """The labels that a file seems to define and make global."""
    if detection.family(text) not in (None, MIPSEL.family):
        return set()
    lists = re.findall(r"(?im)^[ \t]*\.globa?l([^#\n]*)", text)
    labels = re.findall(r"(?m)^[ \t]*([\w.$]+)[ \t]*:", text)
    return set(re.findall(r"[\w.$]+", " ".join(lists))).intersection(labels)

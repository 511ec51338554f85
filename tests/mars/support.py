"""Short ways to write and translate MARS programs. ` | ` in a source starts a new line."""

from harness.mars.syntax.statements import read_statements
from harness.mars.translate import translate

SHOW = "li $v0, 1 | syscall"  # prints $a0
STOP = "li $v0, 10 | syscall"
SLOW_MACHINE = 120  # seconds


def lines(source):
    return source.replace(" | ", "\n") + "\n"


def translated(source, **options):
    return translate([read_statements("/main.asm", lambda _: lines(source))], **options)

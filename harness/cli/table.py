"""Every command and option, as data. `asmlab`, `invoke`, help and completion all read this."""

import importlib
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import Any, NamedTuple

from harness.arch import TARGETS
from harness.host.garbage import kept_until_exit
from harness.resources import GAMES
from harness.systems import DIALECTS, STARTS


class Option(NamedTuple):
    """A name without dashes is a positional argument; an option without `value` is a switch."""

    name: str
    help: str
    value: str = ""
    convert: Callable[[str], Any] = str
    choices: tuple[str, ...] = ()
    default: Any = None
    repeats: bool = False
    required: bool = False

    @property
    def keyword(self) -> str:
        """Its name in Python: `stand_at` for `--stand-at`."""
        return self.name.lstrip("-").replace("-", "_")

    @property
    def is_positional(self) -> bool:
        return not self.name.startswith("-")

    @property
    def is_switch(self) -> bool:
        return not (self.is_positional or self.value or self.choices)


class Command(NamedTuple):
    """Its code is the function of its name, in the module of that name in its `folder`."""

    name: str
    summary: str
    options: tuple[Option, ...] = ()
    rest: str = ""  # what may follow `--`
    folder: str = "commands"

    def perform(self, arguments: Namespace) -> int:
        """The code is imported only now, since a cached run has no time for other commands'."""
        with kept_until_exit():
            module = importlib.import_module(f"harness.cli.{self.folder}.{self.name}")
        status: int = getattr(module, self.name)(arguments)
        return status


def _whole_number(low: int, high: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        try:
            number = int(text)
        except ValueError:
            raise ArgumentTypeError(f"needs a whole number, such as 7, not {text!r}") from None
        if not low <= number <= high:
            raise ArgumentTypeError(f"needs a number from {low} to {high}")
        return number

    return convert


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) < float("inf"):
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"needs a number of seconds above 0, such as 2.5, not {text!r}")


def _label_and_bytes(text: str) -> tuple[str, bytes]:
    label, _, values = text.partition("=")
    try:
        return label, bytes(int(value, 0) for value in values.split(","))
    except ValueError:
        raise ArgumentTypeError(
            "needs a label and numbers from 0 to 255, as in deck=1,10,4"
        ) from None


def _format_option(*more: str) -> Option:
    return Option("--format", "how to report", choices=("text", "json", *more), default="text")


PROGRAM = Option("program", f"a source file, a folder, or one of ours: {', '.join(GAMES)}")
BUILD_OPTIONS = (
    Option("--target", "the machine to build for", choices=tuple(TARGETS)),
    Option("--dialect", "the syntax of MIPS source", choices=DIALECTS),
    Option("--start", "where a MARS program starts", choices=STARTS),
    Option(
        "--link",
        "a file to build in, or a folder or .a to draw on; may be repeated",
        "FILE",
        repeats=True,
    ),
    Option("--include", "a folder of included files; may be repeated", "DIR", repeats=True),
)
_SEED = Option(
    "--seed", "repeat the same random numbers every time", "N", _whole_number(-(2**63), 2**63 - 1)
)
_CPU = Option("--cpu", "the CPU that QEMU emulates, such as max (default: a Pi 4's)", "NAME")
RUN_OPTIONS = (
    _SEED,
    Option(
        "--set",
        "put bytes at a label first, as in deck=1,10,4",
        "LABEL=BYTES",
        _label_and_bytes,
        repeats=True,
    ),
    Option("--stdin", "a file to give the program as its input", "FILE"),
    _CPU,
    Option("--again", "repeat the last run: the same input, random numbers and time"),
)
TIMEOUT = Option("--timeout", "stop it after this long, and say where it was", "S", _seconds)
_CHECK = Option("--check", "afterwards, name the lines that misused memory")
_DISPLAY = Option("--display", "the display's settings: 256x256/8@0x10008000, or led", "SETTINGS")
_SCREENSHOT = Option("--screenshot", "save the display as it is at the end", "FILE.png")
_ASSIGNMENT = Option("assignment", f"a pytest file, or one of ours: {', '.join(GAMES)}")
_STRICT = Option("--strict", "fail on any finding, and show each one in full")
_FORCE = Option("--force", "replace the zip if it exists")
_ARGUMENTS = "arguments for the program"

COMMANDS = (
    Command(
        "run",
        "Build a program if need be, and run it.",
        (PROGRAM, *RUN_OPTIONS, TIMEOUT, _CHECK, _DISPLAY, _SCREENSHOT, *BUILD_OPTIONS),
        rest=_ARGUMENTS,
    ),
    Command(
        "build",
        "Build an ordinary Linux executable, and print its path.",
        (PROGRAM, Option("--output", "where to put it", "FILE"), *BUILD_OPTIONS),
    ),
    Command(
        "check",
        "Find calling-convention, register and stack bugs without running.",
        (PROGRAM, _format_option("github"), _STRICT, *BUILD_OPTIONS),
    ),
    Command(
        "debug",
        "Step through a program in GDB, forward and backward.",
        (
            PROGRAM,
            Option("--live", "debug the real process, which cannot go backward"),
            *RUN_OPTIONS,
            *BUILD_OPTIONS,
        ),
        rest=_ARGUMENTS,
    ),
    Command(
        "view",
        "See a program run in a browser, forward and backward.",
        (
            PROGRAM,
            Option(
                "--port", "the port (default: a free one)", "N", _whole_number(0, 65535), default=0
            ),
            Option("--host", "where to listen (default: on this machine only)", "ADDRESS"),
            Option("--no-browser", "only print the address"),
            _DISPLAY,
            *RUN_OPTIONS,
            *BUILD_OPTIONS,
        ),
        rest=_ARGUMENTS,
    ),
    Command(
        "trace",
        "Show each line as it runs, with what it changed.",
        (
            PROGRAM,
            Option(
                "--watch",
                "only the steps that change a label or register; may be repeated",
                "NAME",
                repeats=True,
            ),
            Option("--function", "only the steps in this function", "NAME"),
            Option("--last", "only the last steps of the run", "N", _whole_number(1, 10**9)),
            Option("--calls", "the tree of calls, each with its arguments and result"),
            _format_option(),
            *RUN_OPTIONS,
            TIMEOUT,
            *BUILD_OPTIONS,
        ),
        rest=_ARGUMENTS,
    ),
    Command(
        "profile",
        "Show how often each line and function ran, and which never did.",
        (PROGRAM, _format_option("lcov"), *RUN_OPTIONS, TIMEOUT, *BUILD_OPTIONS),
        rest=_ARGUMENTS,
    ),
    Command(
        "simulate",
        "Play many seeded games, and show how they end.",
        (
            PROGRAM,
            Option(
                "--games", "how many; game k has seed k", "N", _whole_number(1, 10**9), default=1000
            ),
            Option(
                "--stand-at",
                "play Twenty-one: hit below this total (default 17)",
                "N",
                _whole_number(0, 99),
            ),
            Option("--stdin", "a file to give every game as its input", "FILE"),
            Option("--timeout", "the limit for one game (default 5)", "S", _seconds, default=5.0),
            Option("--check", "also find the first game that misuses memory"),
            _format_option(),
            _CPU,
            *BUILD_OPTIONS,
        ),
        rest=_ARGUMENTS,
    ),
    Command(
        "new",
        "Write a small assignment that works, to edit.",
        (
            Option("folder", "a new folder, named like the assignment"),
            Option("--target", "the machine that it is for", choices=tuple(TARGETS), required=True),
        ),
        folder="authoring",
    ),
    Command(
        "verify",
        "Test an assignment's tests, by making students' mistakes in its solution.",
        (_ASSIGNMENT, _format_option()),
        folder="authoring",
    ),
    Command(
        "kit",
        "Write the folder that students get: the starter, the visible tests and the set-up.",
        (_ASSIGNMENT, Option("--output", "a new folder", "DIR", required=True)),
        folder="authoring",
    ),
    Command(
        "grade",
        "Grade one submission, or a class.",
        (
            _ASSIGNMENT,
            Option("submission", "a source file, a zip, a folder, or a folder of those"),
            _format_option(),
            Option("--output", "a folder for the gradebook's CSV and the HTML reports", "DIR"),
            Option("--roster", "the course's gradebook, to give back with a column filled", "FILE"),
            Option("--column", "the roster's column, if that is not plain", "TITLE"),
            Option("--owners", "a CSV that says whose some submissions are", "FILE"),
            Option("--adjust", "a CSV of a person's decisions", "FILE"),
            Option("--due", 'the deadline, as in "2025-09-05 23:59"', "TIME"),
            Option("--late", "the penalty for late work, by the day or flat", "PENALTY"),
            Option("--missing", "the score of those in --roster who handed nothing in", "POINTS"),
            Option("--no-sandbox", "run submissions unconfined; only for code that you trust"),
        ),
    ),
    Command(
        "submit",
        "Make the hand-in zip, and show the grade that it would get.",
        (
            _ASSIGNMENT,
            Option("source", "your program: a file, or a folder"),
            Option("--user", "your username", "U", required=True),
            Option("--name", "your full name", "N", required=True),
            Option("--notes", "notes for the grader", "TEXT"),
            Option("--output", "the folder to write it in (default: this one)", "DIR"),
            _FORCE,
        ),
    ),
    Command(
        "gradescope",
        "Make the autograder zip for Gradescope.",
        (_ASSIGNMENT, Option("--output", "the zip (default: NAME-autograder.zip)", "FILE"), _FORCE),
    ),
    Command(
        "lsp",
        "Serve mistakes, hovers and names to an editor, on standard input and output.",
        (Option("--stdio", "changes nothing; editors pass it"),),
    ),
    Command("dap", "Serve the debugger to an editor, on standard input and output."),
    Command("doctor", "Show what is installed and what is missing."),
    Command("clean", "Empty the cache of builds and journals."),
)

"""Settings and commands that are the same for a replay and for a real process."""

import contextlib
import json
import os
import subprocess
from collections.abc import Callable, Mapping
from typing import Any

import gdb

_SETTINGS = (
    "confirm off",
    "pagination off",
    "debuginfod enabled off",
    "startup-with-shell off",
    "backtrace past-main on",
)
_HELP = {
    "step, next, finish": "run a line, going into a call or over it; run until the return",
    "break LABEL, continue": "stop at a label or at FILE:LINE; run until then, or until Ctrl-C",
    "watch count": "stop when a variable changes",
    "print deck": "show a variable, or a register with $ before its name",
    "bt, up, down": "list the calls in progress, and look at one",
    "run": "start again, with the same breakpoints",
}
_LAST_HELP = {"help COMMAND, help all": "GDB's own help", "quit": "leave"}
_DESCRIPTIONS: dict[str, str] = {}  # of our own commands
_MACROS: set[str] = set()  # those that we have defined


class GdbCommand(gdb.Command):
    def __init__(self, name: str, description: str, action: Callable[[str], object]) -> None:
        self.__doc__ = _DESCRIPTIONS[name] = description
        super().__init__(name, gdb.COMMAND_RUNNING, gdb.COMPLETE_SYMBOL)
        self._action = action

    def invoke(self, argument: str, from_tty: bool) -> None:
        try:
            self._action(argument.strip())
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from None


def quietly(command: str) -> None:
    gdb.execute(f"with suppress-cli-notifications on -- {command}", to_string=True)


def repeats(name: str, argument: str) -> int:
    if argument and not argument.isdecimal():
        raise gdb.GdbError(f"`{name}` takes a number of lines, or nothing.")
    return int(argument or 1)


def prepare(path: str) -> dict[str, Any]:
    """Set GDB up, and give the facts that our own process has written down."""
    with open(path) as file:
        facts: dict[str, Any] = json.load(file)
    for setting in _SETTINGS:
        with contextlib.suppress(gdb.error):  # an older GDB has no such setting, and needs none
            gdb.execute(f"set {setting}")
    load_types(facts["types"])
    return facts


def load_types(path: str) -> None:
    """Earlier ones go only afterwards, or GDB would disable a condition that names one of them."""
    with open(os.path.splitext(path)[0] + ".json") as file:
        macros: dict[str, str] = json.load(file)
    for name in _MACROS - macros.keys():
        gdb.execute(f"macro undef {name}")
    for name, text in macros.items():
        gdb.execute(f"macro define {name} {text}")
    _MACROS.update(macros)
    loaded = [each.filename or "" for each in gdb.objfiles()]
    with_path("add-symbol-file", path)
    for each in loaded:
        if os.path.basename(each) == os.path.basename(path):
            with_path("remove-symbol-file", each)


def with_path(command: str, path: str) -> None:
    gdb.execute(f"{command} {json.dumps(path, ensure_ascii=False)}", to_string=True)


def offer_help(more: Mapping[str, str]) -> None:
    """A bare `help` is ours. That replaces GDB's own, so a second GDB is asked about the rest."""

    def show(argument: str) -> None:
        if argument in _DESCRIPTIONS:
            print(_DESCRIPTIONS[argument])
        elif argument:
            other = ["/proc/self/exe", "--batch", "--nx", "-ex", f"help {argument}"]
            done = subprocess.run(other, capture_output=True, text=True, check=False)
            print(done.stdout + done.stderr, end="")
        else:
            for usage, meaning in {**_HELP, **more, **_LAST_HELP}.items():
                print(f"{usage:24}{meaning}")

    GdbCommand("help", "List the most useful commands, or explain the one named.", show)


def greet() -> None:
    print("\nTry step, next, break LABEL, continue, help and quit. Enter repeats a command.")

"""The command `new`."""

import shlex
from argparse import Namespace

from harness.arch import TARGETS
from harness.authoring.template import new_assignment
from harness.cli import output
from harness.cli.grading import absolute
from harness.diagnostics import shorten
from harness.files import write_folder
from harness.text import printable


def new(arguments: Namespace) -> int:
    folder = absolute(arguments.folder)
    files = new_assignment(folder.name, TARGETS[arguments.target])
    write_folder(folder, files)
    paths = [printable(shorten(str(folder / name))) for name in files]
    print("\n".join(paths), flush=True)
    output.say(f"Edit those, and then test the tests: asmlab verify {shlex.quote(paths[0])}")
    return 0

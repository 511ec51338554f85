"""The command `kit`."""

from argparse import Namespace

from harness.authoring.kit import PUBLIC, make_kit
from harness.cli import output
from harness.cli.grading import absolute, sandbox_for_own_code, say_list
from harness.diagnostics import refuse, shorten
from harness.files import require_new_folder, write_folder
from harness.grading.assignment import PROVIDED, SOLUTION, STARTER, find_assignment
from harness.text import printable


def kit(arguments: Namespace) -> int:
    assignment, folder = find_assignment(arguments.assignment), absolute(arguments.output)
    for name in (PROVIDED, PUBLIC, SOLUTION, STARTER):
        if folder.is_relative_to(assignment.file.with_name(name)):
            raise refuse("usage", f"--output is within {name}/; name a folder outside it")
    require_new_folder(folder)
    made = make_kit(assignment, sandbox_for_own_code())
    write_folder(folder, made.files)
    for name in sorted(made.files):
        print(printable(shorten(str(folder / name))), flush=True)
    say_list("Left out, being hidden", made.hidden)
    output.say(f"In the kit, the starter gets {made.starter.total}.")
    return 0

"""The command `gradescope`."""

from argparse import Namespace

from harness.cli import output
from harness.cli.grading import absolute, new_file, sandbox_for_own_code, say_list
from harness.diagnostics import shorten
from harness.files import write_whole
from harness.grading.assignment import find_assignment
from harness.grading.gradescope import bundle
from harness.grading.packing import pack
from harness.text import one_line

_LONGEST_PATH = 4096


def gradescope(arguments: Namespace) -> int:
    assignment = find_assignment(arguments.assignment)
    name = f"{assignment.name}-autograder.zip"
    path = absolute(arguments.output or name)
    path = new_file(path / name if path.is_dir() else path, arguments.force)
    packed = None if assignment.is_bundled else pack(assignment, sandbox_for_own_code())
    write_whole(path, bundle(assignment, packed))
    print(one_line(str(path), _LONGEST_PATH))
    if packed:
        say_list("It also holds", packed.companions)
        say_list("Its setup.sh also installs", packed.packages)
        if packed.model:
            model = shorten(str(packed.model))
            rest = ", and the rest is for a person" if packed.grade.needs_review else ""
            output.say(one_line(f"With those files, {model} gets {packed.grade.total}{rest}."))
        else:
            output.say("It was not tried on a model answer; put one in solution/ beside the tests.")
    return 0

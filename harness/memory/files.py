"""Files that could not be opened: their names, and the reasons."""

import os

from harness.arch.errors import Errno
from harness.memory.values import Execution, FailedOpen
from harness.replay.timeline import Timeline
from harness.run.journal.journal import Answer
from harness.systems.calls import CALLS, CallShape, Extent
from harness.systems.signatures import Takes

OPENS = {name: shape for name, shape in CALLS.items() if shape.size is Extent.PATH}
_LONGEST_NAME = 256
_REASONS: dict[int, str] = {
    Errno.ENOENT: "there is no such file or folder",
    Errno.EACCES: "permission is denied",
    Errno.EEXIST: "it exists already",
    Errno.ENOTDIR: "a part of its path is not a folder",
    Errno.EMFILE: "too many files are open",
    Errno.ENAMETOOLONG: "the name is too long",
    Errno.EBADF: "the descriptor of its folder is not one",
    Errno.EFAULT: "there is no memory at the address of its name",
}


def failed_open(
    timeline: Timeline, call: Execution, back: int, name: int | None
) -> FailedOpen | None:
    """Why a call that returns at `back` has opened nothing. `name` is the address that it got."""
    numbers = timeline.target.linux.numbers
    shapes: dict[int, CallShape] = {numbers[it]: OPENS[it] for it in OPENS if it in numbers}
    answers = [each for each in _answers(timeline, call.time, back) if each.number in shapes]
    machine, error = timeline.machine_at(back), None
    if answers and answers[-1].result < 0:
        number, arguments, result, _ = answers[-1]
        name, error = arguments[shapes[number].buffer or 0], -result
        reason = _REASONS.get(error, f"Linux gives error {error}")
    elif not answers and Takes.DESCRIPTOR in timeline.image.executable.system.refused(machine):
        reason = "the flags are not valid, or too many files are open"
    else:
        return None
    text = machine.read(name or 0, _LONGEST_NAME).partition(b"\0")[0]
    return FailedOpen(*call, os.fsdecode(text), reason, error == Errno.ENOENT)


def _answers(timeline: Timeline, start: int, end: int) -> list[Answer]:
    """Those of the system calls that are made from one time to another."""
    now, counts = timeline.now, []
    for time in (start, end):
        timeline.go(time)
        kernel = timeline.position.machine().kernel
        counts.append(kernel.state.answers)
    timeline.now = now
    return kernel.answers[slice(*counts)]

"""The picture of `run --screenshot`: the display as a PNG file."""

import os
from pathlib import Path

from harness.cli import output
from harness.diagnostics import refuse, shorten
from harness.files import write_whole
from harness.run.outcome import Outcome
from harness.run.screen import picture_of
from harness.systems.png import SIGNATURE, png
from harness.toolchain.executable import Executable


def prepare(executable: Executable, name: str) -> Executable:
    """Refuse now what would fail after the run, and settle the display."""
    path = Path(name)
    if os.path.lexists(path) and not _is_replaceable(path):
        message = f"{shorten(name)} exists and is not a PNG picture; choose another name"
        raise refuse("would-overwrite", message)
    if path.suffix.lower() != ".png":
        raise refuse("usage", f"--screenshot needs a name that ends in .png, not {name!r}")
    if executable.display:
        return executable
    if (display := executable.system.default_display) is None:
        raise refuse("usage", "--screenshot needs a MARS program, since no other has a display")
    output.say(f"The program names no display, so this is {display}; --display sets another.")
    return executable._replace(display=display)


def save(executable: Executable, outcome: Outcome, name: str) -> None:
    if (picture := picture_of(executable, outcome.machine)) is None:
        output.say("There is no screenshot: the program was killed before it could be taken.")
    else:
        write_whole(Path(name), png(picture))


def _is_replaceable(path: Path) -> bool:
    """An earlier picture, or an empty file such as `mktemp` makes."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(SIGNATURE)) in (b"", SIGNATURE)

"""The command `build`."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from harness.cli import output
from harness.cli.runs import build_from
from harness.diagnostics import refuse, shorten
from harness.files import write_whole
from harness.inferior.backends import require_process

_ELF_TYPE = slice(16, 18)  # where the header keeps e_type
# ET_EXEC in either byte order, and ET_DYN, which a position-independent executable has.
_EXECUTABLE_TYPES = (b"\x02\x00", b"\x00\x02", b"\x03\x00")


def build(arguments: Namespace) -> int:
    executable = build_from(arguments, probe=False)
    require_process(executable, "it has no executable of its own")
    output.report(executable.warnings)
    path = executable.path
    if arguments.output is not None:
        path = Path(os.path.abspath(arguments.output))
        if path.is_dir() or arguments.output.endswith("/"):
            path /= executable.path.stem
        if os.path.lexists(path) and not _is_replaceable(path):
            message = f"{shorten(str(path))} exists and is not an executable; choose another name"
            raise refuse("would-overwrite", message)
        write_whole(path, executable.path.read_bytes(), 0o777)
    sys.stdout.buffer.write(os.fsencode(path) + b"\n")
    return 0


def _is_replaceable(path: Path) -> bool:
    """An earlier build, or an empty file such as `mktemp` makes."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.read(_ELF_TYPE.stop)
    return not header or (header.startswith(b"\x7fELF") and header[_ELF_TYPE] in _EXECUTABLE_TYPES)

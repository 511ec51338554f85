"""The command that starts GDB with our script, whether for a replay or for a real process."""

import contextlib
import json
import signal
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import harness
from harness.debug.gdb import symbols
from harness.present.names import Names
from harness.run.setup import Setup
from harness.toolchain import tools
from harness.toolchain.elf.image import load_image


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="asmlab-") as folder:
        yield Path(folder)


@contextlib.contextmanager
def on_interrupt(action: Callable[[], None]) -> Iterator[None]:
    """Ctrl-C reaches us as well as GDB, and must not end us."""
    previous = signal.signal(signal.SIGINT, lambda *_: action())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def gdb_command(
    setup: Setup, args: Sequence[str], script: str, facts: Mapping[str, object], scratch: Path
) -> list[str]:
    """`script` names a module of inside/, whose `begin` is given the facts."""
    gdb = tools.debugger(setup.executable.target).require()
    image = load_image(setup.executable)
    types = symbols.types_of_variables(image, Names(image), scratch)
    (scratch / "facts").write_text(json.dumps({**facts, "types": str(types)}))
    program = (
        "import sys",
        "sys.dont_write_bytecode = True",
        f"sys.path.append({str(Path(harness.__file__).parents[1])!a})",
        f"from harness.debug.gdb.inside.{script} import begin",
        f"begin({str(scratch / 'facts')!a})",
    )
    copy = symbols.with_functions_marked(image, scratch)
    options = ["--quiet", "--nx", "-ex", "python " + "; ".join(program)]
    return [gdb, *options, "--args", str(copy), *args]

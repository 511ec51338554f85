"""The entry to the toolchain, which builds a program or finds it in the cache."""

import os
import re
from pathlib import Path

from harness.diagnostics import Refusal
from harness.host.process import Confinement
from harness.resources import ASM, GAMES
from harness.sources import DISK, SourceStore
from harness.toolchain.cache import Result, cached
from harness.toolchain.dependencies import Dependencies, missing_file, sources_in
from harness.toolchain.executable import Executable, Grading, Options


def locate(program: str | os.PathLike[str], folder: Path | None = None) -> Path:
    """The file or folder that a name means. The user's own `game25/` comes before ours."""
    name = os.fspath(program)
    path = Path(os.path.abspath(Path(folder or "", os.path.expanduser(name))))
    if name in GAMES and not sources_in(path):
        return ASM / name
    if not name or not os.path.exists(path):
        raise missing_file(str(path / "''" if not name else path), also=GAMES)
    return path


def build(
    path: Path,
    options: Options = Options(),  # noqa: B008 - a tuple
    *,
    probe: bool = True,
    needs_entry: bool = True,
    confinement: Confinement | None = None,
    grading: Grading | None = None,
    store: SourceStore = DISK,
) -> Executable:
    """Build a file or folder, or raise Refusal.

    With `probe`, the result runs only under the harness. Without `needs_entry`, a file of
    functions builds too. `store` may have unsaved text, which the Refusal then quotes.
    """
    options = options._replace(
        link=tuple(map(os.path.abspath, options.link)),
        include=tuple(map(os.path.abspath, options.include)),
    )

    def make(inputs: Dependencies, scratch: Path) -> Result:
        # A cached run is the common case, and has no time for these imports.
        from harness.toolchain.elf.extensions import note_special_instructions
        from harness.toolchain.project.program import settle

        program = settle(str(path), options, inputs)
        if grading:
            from harness.toolchain.link.authorship import without_students_c

            program = without_students_c(program, options, inputs, grading)
        if program.is_translated:
            from harness.toolchain.link.translated import build_translated as build_it
        else:
            from harness.toolchain.link.gnu import build_gnu as build_it
        name = re.sub(r"[^\w-]", "_", Path(program.main).stem, flags=re.ASCII)[:64] + ".elf"
        executable = build_it(
            program, inputs, scratch / name, probe=probe, needs_entry=needs_entry, grading=grading
        )
        return note_special_instructions(executable, inputs).to_json()

    request = ["program", str(path), options, probe, needs_entry, grading]
    try:
        return Executable.from_json(*cached(request, Dependencies(confinement, store), make))
    except Refusal as refusal:
        refusal.store = store
        raise

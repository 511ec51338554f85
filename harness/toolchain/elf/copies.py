"""Copies of an executable with some instructions replaced."""

from collections.abc import Sequence
from pathlib import Path

from harness.host.process import Confinement
from harness.toolchain.cache import Result, cached
from harness.toolchain.dependencies import Dependencies
from harness.toolchain.elf.image import load_image
from harness.toolchain.executable import Executable


def patched_copy(
    executable: Executable,
    traps: Sequence[int],
    lacking: Sequence[int],
    confinement: Confinement | None,
) -> Path:
    """It has the probe's trap at some addresses, and an undefined instruction at others."""

    def make(inputs: Dependencies, scratch: Path) -> Result:
        inputs.depend_on(f"file:{executable.path}")
        image, patches = load_image(executable), dict[int, bytes]()
        usual = image.read(image.runtime["returned"], executable.target.trap_size) if traps else b""
        for site in traps:
            instruction_set = image.instruction_set_at(site)
            patches[site] = (instruction_set and instruction_set.trap) or usual
        if extension := executable.target.lacking:
            patches |= dict.fromkeys(lacking, extension.undefined)
        copy = scratch / executable.path.name
        copy.write_bytes(image.patched(patches))
        copy.chmod(0o755)
        return {"path": copy.name}

    request = ["patched", str(executable.path), traps, lacking]
    return cached(request, Dependencies(confinement), make)[0] / executable.path.name

"""QEMU and Unicorn with nothing of ours around them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from unicorn import UC_HOOK_CODE
from unicorn.unicorn_py3.unicorn import Uc

from bench.timing import seconds
from harness.run.native.launch import command_line
from harness.run.setup import Setup
from harness.toolchain import builder
from harness.toolchain.elf.image import Image
from harness.toolchain.executable import Options

_PAGE = 4096


def plain_command(source: Path, options: Options = Options()) -> list[str]:  # noqa: B008 - a tuple
    """The command that runs what `build` makes: under QEMU, unless this CPU can."""
    return command_line(Setup(builder.build(source, options, probe=False)), ())


def unicorn_seconds(
    source: Path, first: str, last: str, registers: Mapping[str, int], *, hooked: bool
) -> float:
    """The time from one label to another, with no system call between them.

    With `hooked`, an empty Python function is called at each instruction.
    """
    executable = builder.build(source, probe=False)
    image, emulation = Image(executable), executable.target.emulation
    cpu: Any = Uc(emulation.architecture, emulation.modes[executable.target.byte_order])
    for segment in image.elf.iter_segments("PT_LOAD"):
        address = segment["p_vaddr"]
        start, end = address - address % _PAGE, address + segment["p_memsz"]
        cpu.mem_map(start, end + -end % _PAGE - start)
        cpu.mem_write(address, segment.data())
    for name, value in registers.items():
        cpu.reg_write(emulation.registers[name], value)
    if hooked:
        cpu.hook_add(UC_HOOK_CODE, lambda *_: None)
    return seconds(lambda: cpu.emu_start(image.labels[first], image.labels[last]))

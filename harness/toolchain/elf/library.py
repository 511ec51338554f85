"""Hooks on the system calls of code that we did not assemble, so that they can be recorded."""

import re

from harness.toolchain.elf.image import Image
from harness.toolchain.executable import Executable

_SIZE = 4  # of an instruction


def hook_library(executable: Executable) -> None:
    """Send each to a spare stub of asm/runtime/*/library.s. Any left over stay as they are."""
    image, target = Image(executable), executable.target
    branch = target.linux.branch
    assert branch is not None
    sites = (
        address
        for section in image.sections
        if section.executable and not section.is_runtime
        for match in re.finditer(re.escape(target.linux.instruction), section.content)
        if (address := section.start + match.start()) % _SIZE == 0 and not image.is_data(address)
    )
    patches = {}
    for site, (stub, back) in zip(sites, image.spare_stubs, strict=False):
        patches[site] = branch(stub - site)
        patches[back] = branch(site + _SIZE - back) + site.to_bytes(_SIZE, target.byte_order)
    executable.path.write_bytes(image.patched(patches))

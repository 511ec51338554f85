"""Hooks on the system calls of code that we did not assemble, so that they can be recorded."""

import re

from harness.toolchain.elf.image import STUB_SITE_SIZE, Image
from harness.toolchain.executable import Executable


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
        if (address := section.start + match.start()) % target.instruction_alignment == 0
        and not image.is_data(address)
    )
    patches = {}
    for site, (stub, back) in zip(sites, image.spare_stubs, strict=False):
        patches[site] = branch(stub - site)
        onward = branch(site + target.system_call_size - back)
        patches[back] = onward + site.to_bytes(STUB_SITE_SIZE, target.byte_order)
    executable.path.write_bytes(image.patched(patches))

"""The outside programs that we need, the packages that have them, and running the build tools."""

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from harness.arch import DEFAULT_TARGET
from harness.arch.target import Target
from harness.diagnostics import Refusal, refuse
from harness.files import DISK_FULL, disk_full
from harness.host import process
from harness.host.process import MIB, Launch
from harness.resources import PACKAGES_SCRIPT
from harness.text import KEEP_BYTES
from harness.toolchain.dependencies import Dependencies

MAX_MEMORY, MAX_OUTPUT = 2000 * MIB, 128 * MIB


class Tool(NamedTuple):
    name: str
    package: str
    seconds: int = 120  # a C++ link on a small Pi takes a good part of this
    forks: bool = False

    def find(self) -> str | None:
        return shutil.which(self.name)

    def require(self) -> str:
        if path := self.find():
            return path
        raise refuse(
            "missing-tool", f"{self.name} is not installed; {install_advice(self.package)}"
        )


M4 = Tool("m4", "m4", seconds=4)  # it takes milliseconds, unless a macro uses itself
BUBBLEWRAP = Tool("bwrap", "bubblewrap")

NEWER_QEMU = (
    f"install QEMU 7 or later; on Debian or Ubuntu, `sh {PACKAGES_SCRIPT} install games` does"
)


def binutil(target: Target, name: str) -> Tool:
    if target.builds_natively:
        return Tool(name, "binutils")
    return Tool(f"{target.triplet}-{name}", f"binutils-{target.triplet}")


def compiler(target: Target, name: str = "gcc") -> Tool:
    if target.builds_natively:
        return Tool(name, f"{name} libc6-dev", forks=True)
    full = f"{target.triplet}-{name}"
    return Tool(full, f"{name}-{target.triplet} {target.libc_package}", forks=True)


def preprocessor(target: Target) -> Tool:
    """A target without a C compiler borrows the default target's."""
    return compiler(target if target.has_libc else DEFAULT_TARGET)


def qemu(target: Target) -> Tool:
    return Tool(target.qemu, "qemu-user")


def debugger(target: Target) -> Tool:
    return Tool("gdb", "gdb") if target.builds_natively else Tool("gdb-multiarch", "gdb-multiarch")


def is_32_bit_arm() -> bool:
    """True also on a 64-bit kernel, where `uname` says aarch64 and `as` is a 32-bit assembler."""
    return process.machine().startswith(("arm", "aarch64")) and sys.maxsize < 2**32


def install_advice(packages: str) -> str:
    if sys.platform != "linux":
        return "asmlab needs Linux, so use its container (docs/install.md)"
    if not shutil.which("apt-get"):
        return f"install what Debian calls {packages}, or use the container (docs/install.md)"
    command = f"run `{'sudo ' if process.user() else ''}apt-get install {packages}`"
    if is_32_bit_arm():
        return f"this is a 32-bit system, so {command} or, if that fails, move to a 64-bit one"
    return command


class ToolResult(NamedTuple):
    ok: bool
    output: str
    errors: str


def run(
    tool: Tool,
    arguments: list[str | Path],
    inputs: Dependencies,
    scratch: Path,
    cwd: Path | None = None,
) -> ToolResult:
    """Run a build tool, confined if the inputs are. It may write only in `scratch`."""
    path = tool.require()
    inputs.depend_on(f"tool:{tool.name}")
    limits = {
        "memory": MAX_MEMORY,
        "file_size": MAX_OUTPUT,
        "cpu": tool.seconds + 1,  # ends it even if we are killed first
    }
    env = {"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C", "TMPDIR": str(scratch)}
    launch = Launch([path, *map(str, arguments)], limits, cwd or scratch, env)
    with contextlib.ExitStack() as stack:
        output, errors = (
            stack.enter_context(process.scratch_file(name)) for name in ("output", "errors")
        )
        if inputs.confinement:
            launch = stack.enter_context(inputs.confinement.tool(launch, scratch, forks=tool.forks))
        child = process.start(
            launch, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, start_new_session=True
        )
        stack.callback(process.end, child)
        if not process.wait(child, tool.seconds):
            raise _runaway(tool, f"was still running after {tool.seconds} seconds")
        if process.wrote_too_much(child):
            raise _runaway(tool, f"wrote more than {MAX_OUTPUT // MIB} MiB")
        texts = []
        for file, limit in ((output, MAX_OUTPUT), (errors, MIB)):
            file.seek(0)
            texts.append(file.read(limit).decode("utf-8", KEEP_BYTES))
    if child.returncode and any(os.strerror(each) in texts[1] for each in DISK_FULL):
        raise disk_full(scratch.parent.parent)
    if child.returncode and ("out of memory" in texts[1] or "memory exhausted" in texts[1]):
        raise _runaway(tool, f"needed more than {MAX_MEMORY // MIB} MiB of memory")
    return ToolResult(child.returncode == 0, *texts)


def _runaway(tool: Tool, what: str) -> Refusal:
    advice = "look for a macro that uses itself, or a huge .skip or .rept"
    return refuse("too-large", f"{tool.name} {what}; {advice}")

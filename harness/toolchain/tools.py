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
from harness.host import forms, process
from harness.host.process import MIB, Launch
from harness.resources import PACKAGES_SCRIPT
from harness.text import KEEP_BYTES
from harness.toolchain import bundle
from harness.toolchain.dependencies import Dependencies

MAX_MEMORY, MAX_OUTPUT = 2000 * MIB, 128 * MIB


class Tool(NamedTuple):
    name: str
    package: str
    seconds: int = 120  # a C++ link on a small Pi takes a good part of this
    forks: bool = False
    module: str = ""  # what stands in for it in the second wheel
    includes: bool = False  # whether it opens files that a source names
    is_cross: bool = False  # whether it builds for a machine other than this one

    @property
    def is_obtainable(self) -> bool:
        """Debian has no cross tools for a 32-bit ARM system, and wasmtime has no wheel for one."""
        return not (self.is_cross and is_32_bit_arm())

    def find(self) -> str | None:
        """The native tool comes first, but only on Linux: macOS's `m4` and `gcc` are others."""
        native = shutil.which(self.name) if sys.platform == "linux" else None
        module = bundle.module(self.module) if self.module and not native else None
        return str(module) if module else native

    @property
    def is_bundled(self) -> bool:
        return (self.find() or "").endswith(".wasm")

    def require(self, tip: str = "") -> str:
        if path := self.find():
            return path
        raise refuse("missing-tool", f"{self.name} is not installed; {self.advice()}", tip=tip)

    def advice(self) -> str:
        if not self.is_obtainable:
            return NEEDS_64_BITS
        if not self.module or is_32_bit_arm():
            return install_advice(self.package)
        if not forms.IS_LINUX:
            return GET_BUNDLE
        return f"{install_advice(self.package)}; or, with no root, {GET_BUNDLE}"


# m4 takes milliseconds, unless a macro uses itself.
M4 = Tool("m4", "m4", seconds=4, module="m4", includes=True)
BUBBLEWRAP = Tool("bwrap", "bubblewrap")

GET_BUNDLE = f"pip install {bundle.WHEEL_NAME}, from asmlab's release page or your instructor"
NEEDS_64_BITS = (
    "a 32-bit system has no package of it, so use the 64-bit Raspberry Pi OS or another computer"
)
NEWER_QEMU = (
    f"install QEMU 7 or later; on Debian or Ubuntu, `sh {PACKAGES_SCRIPT} install games` does"
)


def has_bundled_tools() -> bool:
    return bundle.folder() is not None


def binutil(target: Target, name: str) -> Tool:
    full = f"{target.triplet}-{name}"
    tool = Tool(full, f"binutils-{target.triplet}", module=full, includes=name == "as")
    if target.builds_natively:
        return tool._replace(name=name, package="binutils")
    return tool._replace(is_cross=True)


def compiler(target: Target, name: str = "gcc") -> Tool:
    if target.builds_natively:
        return Tool(name, f"{name} libc6-dev", forks=True)
    full = f"{target.triplet}-{name}"
    return Tool(full, f"{name}-{target.triplet} {target.libc_package}", forks=True, is_cross=True)


def libc_linker(target: Target) -> Tool:
    """gcc knows where libc is. The second wheel has a libc of its own, for its `ld`."""
    return compiler(target)._replace(module=binutil(target, "ld").module)


def preprocessor(target: Target) -> Tool:
    """A target without a C compiler borrows the default target's."""
    gcc = compiler(target if target.has_libc else DEFAULT_TARGET)
    return gcc._replace(module="cpp", includes=True)


def qemu(target: Target) -> Tool:
    return Tool(target.qemu, "qemu-user")


def debugger(target: Target) -> Tool:
    return Tool("gdb", "gdb") if target.builds_natively else Tool("gdb-multiarch", "gdb-multiarch")


def is_32_bit_arm() -> bool:
    """True also on a 64-bit kernel, where `uname` says aarch64 and `as` is a 32-bit assembler."""
    return process.machine().startswith(("arm", "aarch64")) and sys.maxsize < 2**32


def install_advice(packages: str) -> str:
    if not forms.IS_LINUX:
        return forms.needs_linux("it")
    if not shutil.which("apt-get"):
        return f"install what Debian calls {packages}, or use the container (docs/install.md)"
    command = f"run `{'sudo ' if process.user() else ''}apt-get install {packages}`"
    return f"{command}, or use the container" if has_bundled_tools() else command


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
    start = _run_bundled if path.endswith(".wasm") else _run_native
    done = start(tool, path, arguments, inputs, scratch, cwd or scratch)
    if not done.ok and any(os.strerror(each) in done.errors for each in DISK_FULL):
        raise disk_full(scratch.parent.parent)
    if not done.ok and ("out of memory" in done.errors or "memory exhausted" in done.errors):
        raise _runaway(tool, f"needed more than {MAX_MEMORY // MIB} MiB of memory")
    return done


def _run_native(
    tool: Tool,
    path: str,
    arguments: list[str | Path],
    inputs: Dependencies,
    scratch: Path,
    cwd: Path,
) -> ToolResult:
    limits = {
        "memory": MAX_MEMORY,
        "file_size": MAX_OUTPUT,
        "cpu": tool.seconds + 1,  # ends it even if we are killed first
    }
    env = {"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C", "TMPDIR": str(scratch)}
    launch = Launch([path, *map(str, arguments)], limits, cwd, env)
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
            raise _out_of_time(tool)
        if process.wrote_too_much(child):
            raise _wrote_too_much(tool)
        texts = []
        for file, limit in ((output, MAX_OUTPUT), (errors, MIB)):
            file.seek(0)
            texts.append(file.read(limit).decode("utf-8", KEEP_BYTES))
    return ToolResult(child.returncode == 0, *texts)


def _run_bundled(
    tool: Tool,
    path: str,
    arguments: list[str | Path],
    inputs: Dependencies,
    scratch: Path,
    cwd: Path,
) -> ToolResult:
    """WebAssembly confines the tool, so it needs no sandbox around it."""
    from harness.toolchain import wasi_host, webassembly

    readable = webassembly.view_of(arguments, inputs, cwd, includes=tool.includes)
    inputs.depend_on(f"file:{bundle.stamp()}")
    is_linker = tool.module.endswith("-ld")
    if is_linker:  # it names a symbol for each object file, by what follows the last `/`
        arguments = [it.as_posix() if isinstance(it, Path) else it for it in arguments]
    limits = (tool.seconds, MAX_MEMORY, MAX_OUTPUT)
    job = webassembly.job_for([tool.module, *arguments], readable, scratch, cwd, limits)
    status, output, errors = webassembly.run(Path(path), job)
    if status == wasi_host.OUT_OF_TIME:
        raise _out_of_time(tool)
    if status == wasi_host.WROTE_TOO_MUCH:
        raise _wrote_too_much(tool)
    if is_linker and status == 0:  # WASI has no file modes
        (cwd / arguments[arguments.index("-o") + 1]).chmod(0o755)
    said = webassembly.plain_paths(errors.decode("utf-8", KEEP_BYTES))
    return ToolResult(status == 0, output.decode("utf-8", KEEP_BYTES), said)


def _out_of_time(tool: Tool) -> Refusal:
    return _runaway(tool, f"was still running after {tool.seconds} seconds")


def _wrote_too_much(tool: Tool) -> Refusal:
    return _runaway(tool, f"wrote more than {MAX_OUTPUT // MIB} MiB")


def _runaway(tool: Tool, what: str) -> Refusal:
    advice = "look for a macro that uses itself, or a huge .skip or .rept"
    return refuse("too-large", f"{tool.name} {what}; {advice}")

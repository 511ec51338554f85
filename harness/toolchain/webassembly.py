"""The run of a build tool from the second wheel, which sees only the folders that it needs."""

import importlib.util
import json
import os
import platform
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from harness.diagnostics import refuse, shorten
from harness.files import disk_full
from harness.host import forms, process
from harness.host.process import MIB, Launch
from harness.toolchain import bundle, wasi_host
from harness.toolchain.cache import Result, cached
from harness.toolchain.dependencies import Dependencies
from harness.toolchain.wasi_host import WasiJob

_COMPILED = "compiled"
_COMPILE_SECONDS = 900
_START_SECONDS = 120  # beyond the tool's own limit, which the host keeps
_SEARCH_FLAG = re.compile(r"-I|-idirafter|--sysroot=")
# The tools take a path with a drive for a relative one, and put a folder before it.
_BEFORE_DRIVE = re.compile(r"\b[A-Za-z]:/[^:\n]*/(?=[A-Za-z]:[\\/])")


def view_of(
    arguments: Sequence[str | Path], inputs: Dependencies, cwd: Path, *, includes: bool
) -> list[str]:
    """The folders that a tool may read: those that its arguments name, or name a file in.

    One that `includes` files also gets the folders of those that the build has found.
    """

    def wanted() -> Iterator[str | Path]:
        yield cwd
        for word in arguments:
            if isinstance(word, Path):
                yield word if word.is_dir() else word.parent
            elif flag := _SEARCH_FLAG.match(word):
                yield word[flag.end() :]
        for dependency, state in inputs.fingerprints.items() if includes else ():
            if state and dependency.startswith("file:"):
                yield os.path.dirname(dependency.removeprefix("file:"))

    def is_allowed(folder: str) -> bool:
        ours = [bundle.stamp().parent, *([inputs.confinement.cache] if inputs.confinement else [])]
        return inputs.allows(folder) or any(map(Path(folder).is_relative_to, ours))

    return list(filter(is_allowed, {os.path.abspath(cwd / each): None for each in wanted()}))


def job_for(
    argv: Sequence[str | Path],
    readable: Sequence[str],
    scratch: Path,
    cwd: Path,
    limits: tuple[int, int, int],
) -> WasiJob:
    """`limits` are the seconds, the memory and the size of a file."""
    environment = {"LC_ALL": "C", "PWD": cwd.as_posix(), "TMPDIR": scratch.as_posix()}
    if os.name == "nt":
        environment["WINDOWS"] = "1"
    shown = [each for each in readable if not Path(each).is_relative_to(scratch)]
    folders = {path: _inner_name(Path(path)) for path in (*shown, str(scratch))}
    words = list(map(str, argv))
    for text in (*words, *folders):
        if re.search("[\ud800-\udfff]", text):
            message = f"the build tools cannot take {shorten(text)}, which is not UTF-8; rename it"
            raise refuse("bad-file", message)
    return WasiJob(words, environment, folders, str(scratch), *limits)


def _inner_name(folder: PurePath) -> str:
    """As packaging/posix.c resolves a path: /C:/Users for a folder on Windows."""
    name = re.sub("^[a-z]:", lambda drive: drive[0].upper(), folder.as_posix())
    return "/" + name.strip("/")


def run(module: Path, job: WasiJob) -> tuple[int, bytes, bytes]:
    """The status, which is 0 or one of wasi_host's, the output and the errors."""
    scratch, compiled = Path(job.scratch), _compiled(module)
    status = _host("run", compiled, json.dumps(job), job.seconds + _START_SECONDS)
    if status == wasi_host.FAILED and process.has_no_room(scratch, MIB, 1):
        raise disk_full(scratch.parent.parent)
    texts = []
    for name, limit in ((wasi_host.OUTPUT, job.file_size), (wasi_host.ERRORS, MIB)):
        with (scratch / name).open("rb") as file:
            texts.append(file.read(limit))
        (scratch / name).unlink()
    return status, texts[0], texts[1]


def plain_paths(errors: str) -> str:
    return _BEFORE_DRIVE.sub("", errors) if os.name == "nt" else errors


def _compiled(module: Path) -> Path:
    """The module as this computer's code. A home folder may be shared by Linux computers."""

    def make(inputs: Dependencies, scratch: Path) -> Result:
        inputs.depend_on(f"file:{bundle.stamp()}")
        for listener in bundle.first_use_listeners:
            listener(module.stem)
        _host("compile", scratch / _COMPILED, str(module), _COMPILE_SECONDS)
        return {"path": _COMPILED}

    computer = platform.node() if forms.IS_LINUX else ""
    request = ["wasm", module.name, _wasmtime().stat().st_mtime_ns, computer, process.machine()]
    return cached(request, Dependencies(None), make)[0] / _COMPILED


def _wasmtime() -> Path:
    spec = importlib.util.find_spec("wasmtime")
    if spec is None or spec.origin is None:
        raise refuse(
            "missing-tool", f"Python lacks wasmtime; pip install {bundle.WHEEL_NAME} again"
        )
    return Path(spec.origin)


def _host(action: str, compiled: Path, subject: str, seconds: int) -> int:
    """Its Python is isolated, so that nothing that a tool has written can be imported."""
    script = [sys.executable, "-I", "-S", wasi_host.__file__, str(_wasmtime().parent.parent)]
    launch = Launch([*script, action, str(compiled), subject], {}, bundle.stamp().parent)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with process.start(launch, start_new_session=True, **pipes) as child:
        try:
            said = child.communicate(timeout=seconds)[0].decode(errors="replace")
        except subprocess.TimeoutExpired:
            said = f"no answer in {seconds} seconds"
        finally:
            process.end(child)
    if child.returncode in (0, wasi_host.FAILED, wasi_host.OUT_OF_TIME, wasi_host.WROTE_TOO_MUCH):
        return child.returncode
    if process.has_no_room(compiled.parent, MIB, 1):
        raise disk_full(compiled.parent.parent.parent)
    cause = said.strip().rpartition("\n")[2] or f"it ended with status {child.returncode}"
    tip = "lift any `ulimit -v`, or run `asmlab clean` and try again"
    raise refuse("cannot-start", f"wasmtime could not {action} a build tool: {cause}", tip=tip)

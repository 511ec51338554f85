"""The script that compiles or runs one WebAssembly tool, in a process of its own.

It starts for each step of a build, so it imports nothing of ours.
"""

import contextlib
import json
import os
import sys
import threading
import time
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import wasmtime

OUTPUT, ERRORS = "tool-output", "tool-errors"  # files in the scratch folder
FAILED, OUT_OF_TIME, WROTE_TOO_MUCH = 100, 101, 102  # statuses; Python's own failure is 1
_STACK, _THREAD_STACK = 2_000_000, 16 << 20
_CHECK_SECONDS = 0.02


class WasiJob(NamedTuple):
    argv: list[str]
    environment: dict[str, str]
    folders: dict[str, str]  # all that the tool sees: the host's path, and the tool's name for it
    scratch: str  # the one of them in which it may write
    seconds: int
    memory: int
    file_size: int


def _engine() -> "wasmtime.Engine":
    import wasmtime

    config = wasmtime.Config()
    config.max_wasm_stack = _STACK
    return wasmtime.Engine(config)


def compile_module(module: str, compiled: str) -> int:
    import wasmtime

    with open(compiled, "wb") as file:
        file.write(wasmtime.Module.from_file(_engine(), module).serialize())
    return 0


def run_module(compiled: str, job: WasiJob) -> int:
    """The tool runs on a thread, while this one keeps it to its limits of time and output."""
    import wasmtime

    engine = _engine()
    with open(compiled, "rb") as file:  # `deserialize_file` fails under Wine
        module = wasmtime.Module.deserialize(engine, file.read())
    store, linker = wasmtime.Store(engine), wasmtime.Linker(engine)
    store.set_limits(memory_size=job.memory)
    store.set_wasi(_world(job))
    linker.define_wasi()
    start = linker.instantiate(store, module).exports(store)["_start"]
    statuses = []

    def call() -> None:
        assert isinstance(start, wasmtime.Func)
        try:
            start(store)
            statuses.append(0)
        except wasmtime.ExitTrap as ending:
            statuses.append(FAILED if ending.code else 0)
        except (wasmtime.Trap, wasmtime.WasmtimeError) as trap:
            with open(os.path.join(job.scratch, ERRORS), "a", encoding="utf-8") as errors:
                print(f"{job.argv[0]}: {str(trap).strip().splitlines()[-1].strip()}", file=errors)
            statuses.append(FAILED)

    threading.stack_size(_THREAD_STACK)
    thread, deadline = threading.Thread(target=call, daemon=True), time.monotonic() + job.seconds
    thread.start()
    while time.monotonic() < deadline:
        thread.join(_CHECK_SECONDS)
        has_ended = not thread.is_alive()
        if _largest_file(job.scratch) > job.file_size:
            return WROTE_TOO_MUCH
        if has_ended:
            return statuses[0]
    return OUT_OF_TIME


def _world(job: WasiJob) -> "wasmtime.WasiConfig":
    """WASI has no call that starts a program, and a tool is given no socket and no input."""
    import wasmtime

    world = wasmtime.WasiConfig()
    world.argv, world.env = job.argv, job.environment.items()
    world.stdout_file = os.path.join(job.scratch, OUTPUT)
    world.stderr_file = os.path.join(job.scratch, ERRORS)
    for path, name in job.folders.items():
        with contextlib.suppress(wasmtime.WasmtimeError):  # then the tool reports what it lacks
            world.preopen_dir(path, name, fs_mutable=path == job.scratch)
    return world


def _largest_file(folder: str) -> int:
    sizes = [0]
    for name in os.listdir(folder):
        with contextlib.suppress(OSError):  # the tool has just removed it
            sizes.append(os.stat(os.path.join(folder, name)).st_size)
    return max(sizes)


def main(libraries: str, action: str, compiled: str, subject: str) -> int:
    sys.path.append(libraries)
    if action == "compile":
        return compile_module(subject, compiled)
    return run_module(compiled, WasiJob(*json.loads(subject)))


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))  # the tool's thread may still be running

"""A real process under GDB, on the user's own terminal."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from harness.analysis.code import Code
from harness.arch.instruction import Flow
from harness.debug.gdb.launch import gdb_command, on_interrupt, scratch_folder
from harness.diagnostics import refuse
from harness.host import process
from harness.host.linux.workers import end_with_parent
from harness.host.process import Launch
from harness.run.frame import Frame
from harness.run.inputs import Inputs
from harness.run.native.launch import STARTUP_SECONDS, Child, command_line
from harness.run.outcome import Outcome
from harness.run.setup import Setup
from harness.toolchain.elf.image import load_image
from harness.toolchain.executable import Executable

OnCrash = Callable[[Executable, Outcome], None]


def debug_live(setup: Setup, inputs: Inputs, on_crash: OnCrash) -> int:
    """GDB stops at a fatal signal first. If the user goes on from there, `on_crash` is called."""
    stdin = inputs.given
    with scratch_folder() as scratch:
        given = None if stdin is None else scratch / "stdin"
        if given and stdin is not None:
            given.write_bytes(stdin)
        command = gdb_command(
            setup, inputs.args, "stepper", _facts(setup, inputs, scratch, given), scratch
        )
        while True:
            if setup.is_emulated:
                status = _emulated(setup, inputs, command, scratch, given, on_crash)
            else:
                with (
                    on_interrupt(lambda: None),
                    Child(setup, inputs, command=command, prepare=(end_with_parent,)) as program,
                ):
                    status = _attend(program.process, program, on_crash)
            if status or not (scratch / "again").exists():
                return status


def _emulated(
    setup: Setup,
    inputs: Inputs,
    command: list[str],
    scratch: Path,
    given: Path | None,
    on_crash: OnCrash,
) -> int:
    """GDB leaves the terminal alone while the program runs, so the two can share it.

    Only a signal stops QEMU. In a session of its own, it misses those meant for GDB's prompt.
    """
    socket = scratch / "socket"
    socket.unlink(missing_ok=True)
    with contextlib.ExitStack() as cleanup:
        emulator = Child(
            setup,
            inputs,
            command=command_line(setup, inputs.args, "-g", str(socket)),
            stdin=cleanup.enter_context(given.open("rb")) if given else None,
            start_new_session=True,
        )
        cleanup.enter_context(emulator)

        def pass_on() -> None:
            if (scratch / "running").exists():
                emulator.signal(signal.SIGINT)

        cleanup.enter_context(on_interrupt(pass_on))
        deadline = time.monotonic() + STARTUP_SECONDS
        while not socket.exists():
            if process.wait(emulator.process, 0.01) or time.monotonic() > deadline:
                raise refuse("cannot-start", "QEMU did not open its debugger socket; see `doctor`")
        debugger = process.start(Launch(command, {}, prepare=(end_with_parent,)))
        cleanup.callback(process.end, debugger)
        return _attend(debugger, emulator, on_crash)


def _attend(
    debugger: "subprocess.Popen[bytes]",
    program: Child,
    on_crash: OnCrash,
) -> int:
    def on_stop(frame: Frame) -> None:
        outcome = program.stopped(frame)
        on_crash(program.setup.executable, outcome)
        program.probe.exit(outcome.status)

    program.wait(on_stop, on_idle=lambda: debugger.poll() is not None)
    return debugger.wait()


def _facts(setup: Setup, inputs: Inputs, scratch: Path, stdin: Path | None) -> dict[str, object]:
    """What inside/stepper.py needs to know."""
    image = load_image(setup.executable)
    target, code = image.target, Code(image)

    def ends_of(flow: Flow) -> dict[int, int]:
        return {at: code.after(at) for at, each in code.instructions.items() if each.flow is flow}

    return {
        "socket": os.fspath(scratch / "socket") if setup.is_emulated else None,
        "again": os.fspath(scratch / "again"),
        "running": os.fspath(scratch / "running"),
        "stdin": stdin and os.fspath(stdin),
        "args": list(inputs.args),
        "memory": [(at, list(content)) for at, content in inputs.memory(setup).items()],
        "entry": image.runtime["entry"],
        "rows": [(row.start, row.end, *row.origin[0]) for row in image.rows],
        "calls": ends_of(Flow.CALL),
        "system_calls": ends_of(Flow.SYSTEM_CALL),
        "returns": ends_of(Flow.RETURN),
        "veneers": list(code.in_passing - code.delay_slots.keys()),
        "jumps_by_trap": image.runtime.get("jumps") != image.runtime.get("jumps_end"),
        "tags": sum(each.tag for each in target.instruction_sets),
        "link": target.convention.link,
        "gdb_names": target.gdb_names,
        "registers": [
            name for name in target.convention.registers if name not in target.convention.reserved
        ],
        "mask": 256**target.word - 1,
    }

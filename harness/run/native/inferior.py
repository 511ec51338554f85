"""The Inferior that is a real process. inferior/protocol.py describes its members."""

import contextlib
import signal
import time

from harness.arch.errors import Errno
from harness.diagnostics import refuse
from harness.host import process
from harness.host.clock import Stopwatch
from harness.host.process import MIB
from harness.run.folder import QuotaError, WorkingFolder
from harness.run.frame import Frame
from harness.run.inputs import Inputs
from harness.run.journal.interventions import Interventions
from harness.run.journal.journal import Journal, Recording, heap_of
from harness.run.native import restart
from harness.run.native.launch import STARTUP_SECONDS, WHERE_ARE_YOU, Child
from harness.run.native.probe import CHANNEL
from harness.run.native.quota import Quota
from harness.run.native.recorded import journal_of
from harness.run.native.restart import InitialMemory
from harness.run.native.streams import Pipes, Terminal
from harness.run.outcome import Outcome, Pause, Reason, seconds
from harness.run.protocol import PAUSE, SCRIPTED, ProbeLost, encode_seed
from harness.run.script import Script, has_invalid_flags
from harness.run.setup import Setup
from harness.run.streams import MAX_OUTPUT
from harness.toolchain.elf.image import load_image

_SHORTEST_WAIT = 0.01
_USUAL_STARTUP = 0.1  # of processor time; where starting takes longer, limits stretch in proportion


class NativeInferior:
    """With `will_restart`, it watches the program so as to restart it in place if it can."""

    def __init__(self, setup: Setup, inputs: Inputs, *, will_restart: bool) -> None:
        self.image, self.target = load_image(setup.executable), setup.executable.target
        self._setup, self._will_restart = setup, will_restart
        self.site, self._callees = 0, dict(setup.breakpoints)
        self._names = {number: name for name, number in self.target.linux.numbers.items()}
        self._resources = contextlib.ExitStack()
        self.frame: Frame | None = None
        self._launch(inputs)

    def close(self) -> None:
        self.frame = None
        self._resources.close()

    def restart(self, inputs: Inputs) -> None:
        if self._initial and self._can_restart_in_place(inputs):
            with contextlib.suppress(ProbeLost):
                if self.child.recorder is None or self.child.recorder.rewind():
                    self._initial.restore()
                    flags = SCRIPTED if inputs.script else 0
                    seed = encode_seed(self.target, inputs.numeric_seed, flags)
                    self.probe.write(self.image.runtime["seed"], seed)
                    self._begin(inputs)
                    return
        self.close()
        self._launch(inputs)

    def _can_restart_in_place(self, inputs: Inputs) -> bool:
        """Nothing of the last run may be left but memory, and the process must suit the next."""

        def fixed(it: Inputs) -> object:
            return it.args, it.numeric_seed is None, it.is_terminal, self._watched(it)

        return (
            self.is_alive
            and self._is_restartable
            and not self._has_failed
            and inputs.files is self._inputs.files is None
            and not inputs.is_terminal
            and fixed(inputs) == fixed(self._inputs)
            and (
                not self.image.executable.libc
                or restart.is_library_harmless(self.child.recorder, self.target)
            )
        )

    def _watched(self, inputs: Inputs) -> set[str]:
        """The system calls at which these inputs need the program to stop."""
        is_needed = {
            "read": inputs.given is None,
            "getrandom": inputs.script is not None,
            "nanosleep": not inputs.sleeps,
            **dict.fromkeys(("exit", "exit_group"), not inputs.is_terminal),
        }
        return {name for name, needed in is_needed.items() if needed}

    def _launch(self, inputs: Inputs) -> None:
        setup, numbers, began = self._setup, self.target.linux.numbers, time.thread_time()
        watched = {numbers[name] for name in self._watched(inputs)}
        if self._will_restart:
            watched |= restart.watched_calls(self.target)
        holds_library_exit = self._will_restart and setup.executable.libc
        self._is_restartable = True  # it has done nothing that we saw and that outlasts a restart
        self._has_failed, self._folder = False, None
        with contextlib.ExitStack() as cleanup:
            if inputs.files is not None:
                self._folder = WorkingFolder(inputs.files, setup.confinement)
                cleanup.callback(self._folder.close)
                setup = setup._replace(cwd=self._folder.path)
            streams = self.streams = Terminal() if inputs.is_terminal else Pipes()
            cleanup.callback(streams.close)
            self.child = cleanup.enter_context(
                Child(
                    setup,
                    inputs,
                    flags=PAUSE | (SCRIPTED if inputs.script else 0),
                    watched=watched,
                    supplied=[numbers["exit_group"]] if holds_library_exit else (),
                    prepare=(_ignore_until_caught, *streams.prepare),
                    outputs=streams.outputs,
                    **streams.for_child,
                )
            )
            self.probe = self.child.probe
            self.start = self._first_frame()
            if self.child.recorder:
                self.child.recorder.mark()
            spent = time.thread_time() - began
            answers = journal_of(self.child, None).answers if setup.executable.libc else ()
            self.heap, self._initial = heap_of(answers, self.target), None
            if self._will_restart:
                self._initial = InitialMemory.of(self.image, self.probe, self.start, self.heap)
            self._begin(inputs)
            self._resources = cleanup.pop_all()
        self._stopwatch = Stopwatch(self.child.process.pid)
        startup = spent + self._stopwatch.startup
        self.slowness = max(1.0, startup / _USUAL_STARTUP)
        self._quota = self.child.folder and Quota(self.child.folder, self._stopwatch.pid)

    def _begin(self, inputs: Inputs) -> None:
        """Pause at the first instruction, with memory as it was at the start."""
        self._inputs = self.child.inputs = inputs
        self._interventions, self._is_at_trap, self._has_ended = Interventions(), True, False
        self.frame = self.start.copy()
        if isinstance(self.streams, Pipes):
            self.streams.reset(inputs.given or b"")
        for address, content in inputs.memory(self._setup).items():
            self.write(address, content)

    def _first_frame(self) -> Frame:
        frame = self.child.next_stop(STARTUP_SECONDS, self._drain)
        if frame and frame["pc"] == self.image.runtime["paused"]:
            frame.skip_trap()
            return frame
        self.streams.drain(MAX_OUTPUT)
        said = (self.streams.stderr or self.streams.stdout)[:300].decode(errors="replace").strip()
        raise refuse(
            "cannot-start", f"the program did not start: {said or 'it may need too much memory'}"
        )

    def advance(
        self, timeout: float, *, since: float | None = None, until_output: bool = False
    ) -> Outcome | Pause:
        """Run to the next event. The time limit counts from `since`, or from now."""
        stopwatch, limit = self._stopwatch, timeout * self.slowness
        if since != stopwatch.began:
            stopwatch.start(since or time.monotonic())
        left = stopwatch.began + limit - time.monotonic()
        printed = len(self.streams.stdout)

        def on_idle() -> Pause | None:
            self._drain()
            self._enforce_quota()
            has_printed = until_output and len(self.streams.stdout) > printed
            return Pause.PRINTED if has_printed or self._is_flooded() else None

        event, left = None, left if left > 0 else stopwatch.left(limit)
        while event is None and left > 0:
            with contextlib.suppress(ProbeLost):  # the wait will find out why
                self._resume()
            event = self.child.wait(
                self._on_stop, on_idle, time.monotonic() + max(left, _SHORTEST_WAIT)
            )
            left = stopwatch.left(limit) if event is None else 0
        self._drain()
        if event in (None, Pause.PRINTED) and self._is_flooded():
            event = self._stop(Reason.OUTPUT, f"{MAX_OUTPUT // MIB} MiB")
        event = event or self._stop(Reason.TIME, seconds(limit))
        if isinstance(event, Outcome) and event.reason is not Reason.EXIT:
            self._has_failed = True
        if not isinstance(event, Outcome) or self._interventions.is_broken:
            return event
        self._has_ended, outcome = True, event
        return outcome._replace(recording=lambda: self.recording(outcome))

    def read(self, address: int, size: int) -> bytes:
        return self.probe.read(address, size)

    def write(self, address: int, content: bytes | bytearray) -> None:
        """While the program is paused at its start, or between calls."""
        self._interventions.note_write(address, content)
        self.probe.write(address, content)

    def abandon_call(self) -> None:
        """Clear the runtime's record of a call that crashed, or later reports would cite it."""
        if self.frame:
            for address, content in self.image.executable.system.abandon_call(self.image).items():
                self.probe.write(address, content)

    def _resume(self) -> None:
        if self.frame:
            paused, self.frame = self.frame, None
            self._interventions.is_broken |= self._has_ended  # a replay cannot go past an ending
            if self._is_at_trap:
                self._interventions.note_resume(paused)
                self._is_at_trap = False
            self.probe.resume(paused)

    def _drain(self) -> None:
        self.streams.drain(MAX_OUTPUT)

    def _enforce_quota(self) -> None:
        if self._quota and self._quota.is_exceeded():
            process.end(self.child.process)
            raise QuotaError

    def _is_flooded(self) -> bool:
        return max(len(self.streams.stdout), len(self.streams.stderr)) > MAX_OUTPUT

    def _stop(self, reason: Reason, limit: str) -> Outcome:
        if self.frame is None:
            # The probe may have output to flush first, so there must be room for it.
            self.frame = self.child.interrupt(lambda: self.streams.drain(2 * MAX_OUTPUT))
            self._is_restartable = False  # our signal may still be pending
            self._drain()
        return self.child.at_limit(reason, limit, self.frame)

    def _on_stop(self, frame: Frame) -> Outcome | Pause | None:
        self._enforce_quota()
        self.frame = frame
        event = self._handle(frame)
        if event is None:
            self._resume()
        return event

    def _handle(self, frame: Frame) -> Outcome | Pause | None:
        """Deal with a stop, or give the event that the caller must deal with."""
        pc, runtime = frame["pc"], self.image.runtime
        if frame.signal != signal.SIGTRAP:
            return self.child.stopped(frame)
        self._is_at_trap = pc in (runtime["returned"], runtime.get("drawing"))
        if pc == runtime["returned"]:
            return Pause.RETURNED
        if pc in self._callees:
            self.site = pc
            frame.transfer(self._callees[pc], self.image)
            return Pause.BREAKPOINT
        if pc == runtime.get("drawing") and self._inputs.script:
            if draw := self.image.executable.system.draw(self.child.examine(frame)):
                self._inputs.script.answer_draw(draw, frame)
            frame.skip_trap()
            return None
        if frame.is_at_hook(self.image):
            return self._system_call(frame)
        return self.child.stopped(frame)

    def _system_call(self, frame: Frame) -> Outcome | Pause | None:
        name, first = self._names.get(frame.enter_call()), frame[self.target.linux.arguments[0]]
        if name in ("exit", "exit_group") and (
            self._is_restartable or self.image.executable.display
        ):
            return Outcome(Reason.EXIT, first & 0xFF, self.child.examine(frame))
        if name == "read" and first == 0 and self.streams.would_wait():
            return Pause.WAITING
        if name == "getrandom" and self._inputs.script:
            self.skip_call(self._getrandom(frame, self._inputs.script))
        elif name == "nanosleep" and not self._inputs.sleeps:
            self.skip_call(0)
        elif name == "close" and first == CHANNEL:  # a program may close all that it can
            self.skip_call(-Errno.EBADF)
        elif name not in restart.HARMLESS:
            self._is_restartable = False
        return None

    def _getrandom(self, frame: Frame, script: Script) -> int:
        address, size, flags = (frame[name] for name in self.target.linux.arguments[:3])
        if has_invalid_flags(flags):
            return -Errno.EINVAL
        if not self.probe.is_writable(address, size):
            return -Errno.EFAULT
        if isinstance(answer := script.answer_getrandom(size, self.target), int):
            return answer
        self.probe.write(address, answer)
        return len(answer)

    def files(self) -> dict[str, bytes] | None:
        return self._folder.read() if self._folder else None

    def skip_call(self, result: int) -> None:
        """Answer the system call that the program is paused at, in the kernel's place."""
        assert self.frame is not None
        self.frame.skip_call(result)

    def journal(self, outcome: Outcome | None = None) -> Journal:
        """What has come in since the start. Give the outcome if the run is over."""
        flags = PAUSE | (SCRIPTED if self._inputs.script else 0)
        journal = journal_of(self.child, outcome)
        return journal._replace(flags=flags, interventions=self._interventions.so_far())

    def recording(self, outcome: Outcome | None = None) -> Recording:
        return Recording(self.child.setup, self.journal(outcome))

    @property
    def interventions(self) -> int:
        """How often the program has been sent on from a trap."""
        return self._interventions.count

    @property
    def is_alive(self) -> bool:
        return self.frame is not None and self.child.process.returncode is None

    @property
    def is_replayable(self) -> bool:
        return not self._interventions.is_broken


def _ignore_until_caught() -> None:
    """A sandbox gets our signal too, and must not die of it. The probe installs a handler."""
    signal.signal(WHERE_ARE_YOU, signal.SIG_IGN)

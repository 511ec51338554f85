"""The Inferior on the replay engine. worker.py is the other end."""

import contextlib
import functools

from harness.host.workers import Worker
from harness.inferior import worker
from harness.inferior.worker import Ended, OverQuota, Paused, Resume, Trap
from harness.replay.cpu import loader
from harness.run.folder import QuotaError, WorkingFolder
from harness.run.frame import Frame
from harness.run.inputs import Inputs, Stdin
from harness.run.journal.journal import Intervention, Journal, Recording, heap_of
from harness.run.outcome import Outcome, Pause, Reason
from harness.run.protocol import PAUSE, SCRIPTED
from harness.run.setup import Setup
from harness.run.streams import CTRL_C, CTRL_D, Streams
from harness.systems.machine import RemoteMachine
from harness.toolchain.elf.image import load_image


class _HeldStreams(Streams):
    """What is sent waits here until the program is resumed."""

    def __init__(self, *, is_terminal: bool) -> None:
        super().__init__()
        self._is_terminal, self.typed = is_terminal, bytearray()

    @property
    def echoes(self) -> bool:
        return self._is_terminal

    def send(self, content: bytes) -> None:
        self.typed += content
        if self.echoes and content not in (CTRL_C, CTRL_D):
            self.stdout += content


class EmulatedInferior:
    """Each run has a worker of its own."""

    is_alive = is_replayable = True

    def __init__(self, setup: Setup, inputs: Inputs) -> None:
        self.image, self.target = load_image(setup.executable), setup.executable.target
        self._given_setup, self._callees, self.site = setup, dict(setup.breakpoints), 0
        self._resources = contextlib.ExitStack()
        self.frame: Frame | None = None
        self.restart(inputs)

    def restart(self, inputs: Inputs) -> None:
        self.close()
        setup = self._given_setup
        if inputs.files is not None:
            folder = WorkingFolder(inputs.files, setup.confinement)
            self._resources.callback(folder.close)
            setup = setup._replace(cwd=folder.path)
        self._setup, self._inputs = setup, inputs
        self.streams = _HeldStreams(is_terminal=inputs.is_terminal)
        self._stack = loader.new_stack(setup, inputs.args, self.image)
        self._interventions: list[Intervention] = []
        self._drawn: list[bytes | int] = []  # the script's answers to `getrandom`
        self._settled = (0, 0)  # how many of each there were at the last return
        self._since: float | None = None
        self.start = self._launch().copy()
        answers = self.recording().journal.answers if setup.executable.libc else ()
        self.heap = heap_of(answers, self.target)

    def close(self) -> None:
        self._resources.close()

    def advance(
        self, timeout: float, *, since: float | None = None, until_output: bool = False
    ) -> Outcome | Pause:
        is_continued, self._since = since is not None and since == self._since, since
        while True:
            typed = bytes(self.streams.typed)
            self.streams.typed.clear()
            self._worker.send(Resume(self._intervene(), typed, timeout, is_continued, until_output))
            event, is_continued = self._next_event(), True
            if isinstance(event, Ended):
                link = self._worker
                machine = RemoteMachine(link, self.target, event.signal, event.fault_address)
                outcome = event.outcome._replace(machine=machine)
                if self._setup.counted_limit and outcome.reason is Reason.TIME:
                    return outcome  # the limit is not the test's, so a replay would be wasted
                return outcome._replace(recording=self.recording)
            if pause := event if isinstance(event, Pause) else self._on_trap(event.address):
                return pause

    @property
    def machine(self) -> RemoteMachine:
        return RemoteMachine(self._worker, self.target, 0, 0)

    def read(self, address: int, size: int) -> bytes:
        return bytes(self._worker.ask("read", address, size))

    def write(self, address: int, content: bytes | bytearray) -> None:
        self._writes.append((address, bytes(content)))
        self._worker.ask("write", *self._writes[-1])

    def abandon_call(self) -> None:
        """The engine cannot go on from an ending, so a new one is brought to before the call."""
        interventions, drawn = self._settled
        if self.interventions > interventions:
            writes = self._interventions[interventions].memory
            del self._interventions[interventions:], self._drawn[drawn:]
            self._worker.close()
            self._launch()
            for each in writes:
                self.write(*each)

    def files(self) -> dict[str, bytes] | None:
        return None if self._inputs.files is None else dict(self._worker.ask("files"))

    def recording(self) -> Recording:
        journal: Journal = self._worker.ask("journal")
        return Recording(self._setup, journal._replace(interventions=tuple(self._interventions)))

    @property
    def interventions(self) -> int:
        return len(self._interventions)

    def _launch(self) -> Frame:
        setup, inputs = self._setup, self._inputs
        journal = Journal(
            inputs.conditions(setup),
            self.target.name,
            answers=(),
            stack=self._stack,
            flags=PAUSE | (SCRIPTED if inputs.script else 0),
            interventions=self._interventions,
        )
        stdin = Stdin.PIPE if callable(inputs.stdin) else inputs.stdin
        as_data = inputs._replace(seed=inputs.numeric_seed, stdin=stdin, earlier=journal)
        work = functools.partial(worker.serve, setup, as_data, self._drawn)
        self._worker = Worker(setup.confine, work, {"getrandom": self._draw_bytes})
        self._resources.callback(self._worker.close)
        self._writes: list[tuple[int, bytes]] = []
        try:
            self._next_event()
        except BaseException:
            self.close()
            raise
        assert self.frame is not None
        self.frame.skip_trap()
        return self.frame

    def _next_event(self) -> Pause | Trap | Ended:
        paused: Paused = self._worker.receive()
        if isinstance(paused.event, OverQuota):
            raise QuotaError
        self.streams.stdout += paused.stdout
        self.streams.stderr += paused.stderr
        self._is_at_trap = isinstance(paused.event, Trap)
        self.frame = Frame.of(self.target, paused.registers) if paused.registers else None
        if self.frame and isinstance(paused.event, Trap):  # Unicorn's own pc is stale at a trap
            self.frame["pc"] = paused.event.address
        return paused.event

    def _on_trap(self, address: int) -> Pause | None:
        frame, script = self.frame, self._inputs.script
        assert frame is not None
        if address in self._callees:
            self.site = address
            frame.transfer(self._callees[address], self.image)
            return Pause.BREAKPOINT
        frame.skip_trap()
        if address == self.image.runtime["returned"]:
            self._settled = (self.interventions, len(self._drawn))
            return Pause.RETURNED
        if script and (draw := self.image.executable.system.draw(self.machine)):
            script.answer_draw(draw, frame)
        return None

    def _intervene(self) -> Intervention | None:
        frame, self.frame = self.frame, None
        if not (self._is_at_trap and frame):
            return None
        self._interventions.append(Intervention(frame.registers(), self._writes))
        self._writes = []
        return self._interventions[-1]

    def _draw_bytes(self, size: int) -> bytes | int:
        assert self._inputs.script is not None
        self._drawn.append(self._inputs.script.answer_getrandom(size, self.target))
        return self._drawn[-1]

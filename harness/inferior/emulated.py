"""A Session for a program that needs the replay engine. live.py is the other end."""

import functools

from harness.host.workers import Link, Worker
from harness.inferior.worker import EmulatorWorker, Ended, Inputs, Paused, Resume, Trap
from harness.replay.cpu import loader
from harness.run.frame import PAUSE, SCRIPTED, Frame
from harness.run.journal.journal import Conditions, Intervention, Journal, Recording
from harness.run.native.inferior import Pause
from harness.run.native.streams import CTRL_C, CTRL_D, Streams
from harness.run.outcome import Outcome
from harness.run.script import Script
from harness.run.setup import Setup
from harness.systems.machine import RemoteMachine
from harness.toolchain.elf.image import load_image


class _Typing(Streams):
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
    """It starts paused. `frame` is where it is, while it is at a trap."""

    is_alive = is_replayable = True

    def __init__(self, setup: Setup, inputs: Inputs, script: Script | None) -> None:
        self.image, self.target = load_image(setup.executable), setup.executable.target
        self.streams = _Typing(is_terminal=inputs.is_terminal)
        self._setup, self._inputs, self._script = setup, inputs, script
        stack, flags = loader.new_stack(setup, self.image), PAUSE | (SCRIPTED if script else 0)
        self._blank = Journal(Conditions.of(setup), self.target.name, (), stack=stack, flags=flags)
        self._interventions: list[Intervention] = []
        self._writes: list[tuple[int, bytes]] = []
        self._settled = 0  # the interventions up to the last return
        self._since: float | None = None
        self.frame: Frame | None = None
        self.start = self._launch().copy()

    def close(self) -> None:
        self._apart.close()

    def advance(
        self, timeout: float, *, since: float | None = None, until_output: bool = False
    ) -> Outcome | Pause:
        """Run to the next event. Advances with the same `since` share the time limit."""
        is_continued, self._since = since is not None and since == self._since, since
        while True:
            typed = bytes(self.streams.typed)
            self.streams.typed.clear()
            self._apart.send(Resume(self._intervene(), typed, timeout, is_continued, until_output))
            event, is_continued = self._next_event(), True
            if isinstance(event, Pause):
                return event
            if isinstance(event, Ended):
                machine = RemoteMachine(self._apart, self.target, event.signal, event.fault_address)
                return event.outcome._replace(machine=machine, recording=self.recording)
            self.frame = self._frame_at(event)
            if event.address == self.image.runtime["returned"]:
                self._settled = self.interventions
                return Pause.RETURNED
            self._answer_draw(self.frame)

    def read(self, address: int, size: int) -> bytes:
        return bytes(self._apart.ask("read", address, size))

    def write(self, address: int, content: bytes | bytearray) -> None:
        """While the program is paused at its start, or between calls."""
        self._writes.append((address, bytes(content)))
        self._apart.ask("write", *self._writes[-1])

    def abandon_call(self) -> None:
        """The engine cannot go on from an ending, so a new one is brought to before the call."""
        if self.interventions > self._settled:
            writes = self._interventions[self._settled].memory
            del self._interventions[self._settled :]
            self.close()
            self._launch()
            for each in writes:
                self.write(*each)

    def files(self) -> dict[str, bytes]:
        return dict(self._apart.ask("files"))

    def recording(self) -> Recording:
        journal: Journal = self._apart.ask("journal")
        return Recording(self._setup, journal._replace(interventions=tuple(self._interventions)))

    @property
    def interventions(self) -> int:
        return len(self._interventions)

    def _launch(self) -> Frame:
        start = self._blank._replace(interventions=self._interventions)
        self._apart = Worker(
            self._setup.confine, functools.partial(_serve, self._setup, start, self._inputs)
        )
        try:
            trap = self._next_event()
            assert isinstance(trap, Trap)
        except BaseException:
            self.close()
            raise
        self.frame = self._frame_at(trap)
        return self.frame

    def _next_event(self) -> Pause | Trap | Ended:
        paused: Paused = self._apart.receive()
        self.streams.stdout += paused.stdout
        self.streams.stderr += paused.stderr
        return paused.event

    def _frame_at(self, trap: Trap) -> Frame:
        frame = Frame(self.target, bytes(self.target.frame.size))
        for name in frame.names:
            frame[name] = trap.registers[name]
        frame["pc"] = trap.address + 4
        return frame

    def _intervene(self) -> Intervention | None:
        if self.frame is None:
            return None
        self._interventions.append(Intervention(self.frame.registers(), self._writes))
        self.frame, self._writes = None, []
        return self._interventions[-1]

    def _answer_draw(self, frame: Frame) -> None:
        machine = RemoteMachine(self._apart, self.target, 0, 0)
        if self._script and (draw := self.image.executable.system.draw(machine)):
            self._script.answer_draw(draw, frame)


def _serve(setup: Setup, start: Journal, inputs: Inputs, link: Link) -> None:
    EmulatorWorker(setup, start, inputs, link).serve()

"""One run of a program, in which we can stand at any moment (see history/position.py)."""

import functools
from collections.abc import Callable, Iterator

from harness.analysis.code import Code
from harness.arch.signals import Signal
from harness.diagnostics import Diagnostic, Refusal
from harness.replay.console import ReplayConsole
from harness.replay.cpu import loader
from harness.replay.edits import RunEditor
from harness.replay.history.calls import Call, CallStack
from harness.replay.history.changes import Step, StepDiffer
from harness.replay.history.counts import Counts
from harness.replay.history.emulator import Emulator
from harness.replay.history.history import SEGMENT, History, Scan
from harness.replay.history.navigation import Navigator, Stop, Triggers
from harness.replay.history.position import Position
from harness.replay.history.search import Search, Watch
from harness.replay.history.steps import InterruptedSearchError, Steps
from harness.replay.history.writers import RegisterWriters
from harness.replay.kernel.heap import HeapBlock
from harness.replay.record import ReplayRecord
from harness.replay.tap import Tap
from harness.replay.typed import TypedInput
from harness.run.console import Console
from harness.run.inputs import Inputs
from harness.run.journal.journal import Journal, Recording
from harness.run.journal.recorded_inputs import RecordedInputs
from harness.run.outcome import Outcome
from harness.run.setup import Setup
from harness.systems.machine import StoppedMachine
from harness.toolchain.elf.image import load_image

__all__ = ["Call", "EmptyRunRefusal", "Step", "Stop", "Timeline", "Triggers", "Watch"]

_CALLS_LISTED, _CALLS_EFFORT = 200, 4 * SEGMENT
THOROUGH = 256 * SEGMENT  # an effort for calls that the user has asked to see
_NONE = Triggers()
_NO_LINE = "the program runs no line of its source"
_decoded = functools.lru_cache(maxsize=1)(Code)  # a worker may play one program many times


class EmptyRunRefusal(Refusal):
    """The run ended before any line of the source, so it has an outcome but no moment."""

    def __init__(self, outcome: Outcome, journal: Journal) -> None:
        tip = "is there a `.text` line before its code? `run` says how it ends"
        super().__init__(Diagnostic("cannot-replay", _NO_LINE, tip=tip))
        self.outcome, self.journal = outcome, journal


class Timeline:
    """A StoppedMachine at the moment `now`, which starts as the first.

    A journal in `inputs.earlier` is replayed exactly if it fits. If not, its input, random numbers
    and times are given as far as they go, as RecordedInputs are. Beyond that the run is live, and
    is kept as it goes. `interrupted` may be replaced; it is asked often during a long move.

    The timeline itself moves, and gives the machine's state. Its parts do the rest: `position`,
    `console`, `typed`, `counts`, `record` and `edits`.
    """

    signal: int = Signal.SIGINT
    fault_address = 0

    def __init__(
        self,
        setup: Setup,
        inputs: Inputs,
        *,
        is_sealed: bool = False,
        world: Console | None = None,
    ) -> None:
        self.image = load_image(setup.executable)
        self.target, self.code = self.image.target, _decoded(self.image)
        self.interrupted: Callable[[], bool] = lambda: False
        self.watch: Watch | None = None
        earlier, journal, conditions = inputs.earlier, inputs.journal, inputs.conditions(setup)
        exact = journal if journal and journal.conditions == conditions else None
        stack = (exact and exact.stack) or loader.new_stack(setup, inputs.args, self.image)
        given = RecordedInputs.of(earlier, conditions) if isinstance(earlier, Journal) else earlier
        self._machine = Emulator(
            setup,
            inputs,
            self.code,
            stack,
            given or RecordedInputs(),
            followed=exact,
            world=world,
        )
        self._machine.kernel.is_sealed = is_sealed
        history = self._history = History(self._machine, self.code)
        steps = self._steps = Steps(history, self.code, lambda: self.interrupted())  # noqa: PLW0108
        self._calls = CallStack(history, self.code)
        self._navigator = Navigator(history, steps, self.code)
        self._differ = StepDiffer(history, steps, self.code)
        self._search: dict[object, Search] = {}  # the last, by what it looks for
        position = self.position = Position(history, steps)
        self.console = ReplayConsole(history, position, self._navigator)
        self.typed = TypedInput(history, position)
        self.counts = Counts(history, steps)
        self.record = ReplayRecord(
            history, position, setup, conditions, stack, is_repeat=earlier is not None
        )
        self.edits = RunEditor(history, steps, position, self.record)
        self._writers = RegisterWriters(history, steps, self.code, self.edits.log)
        if exact:
            self.record.follow(exact)
        if (start := steps.after(-1)) is None:
            raise self._without_steps()
        position.start = position.now = start

    def _without_steps(self) -> Refusal:
        outcome, problem = self.record.ending() if self.position.is_whole else (None, None)
        if outcome:
            return EmptyRunRefusal(outcome, self.record.journal())
        return Refusal(problem or Diagnostic("cannot-replay", _NO_LINE))

    @classmethod
    def of(cls, recording: Recording) -> "Timeline":
        """A replay that never reaches outside. Where its journal is cut short, it waits."""
        return cls(recording.setup, Inputs.repeating(recording.journal), is_sealed=True)

    # Where we are

    @property
    def steps(self) -> dict[int, int]:
        """The address at which each step of the program starts, and where its instructions end."""
        return self._steps.spans

    @property
    def now(self) -> int:
        """Set it only to a moment at which the timeline has stood; `go` takes any number."""
        return self.position.now

    @now.setter
    def now(self, moment: int) -> None:
        self.position.now = moment

    @property
    def ending(self) -> Outcome | None:
        """How the program ended, if it has by now."""
        outcome = self.record.ending().outcome if self.position.has_ended else None
        if outcome is None or self._history.edits:
            return outcome
        return outcome._replace(
            recording=lambda: Recording(self.record.setup, self.record.journal())
        )

    @property
    def problem(self) -> Diagnostic | None:
        """Why the replay cannot go on or cannot be trusted, if it has come to that by now."""
        problem = self.record.ending().problem if self.position.has_ended else None
        return problem and problem._replace(place=self.image.place(self.pc))

    # The state, now. At the end, registers are as they were before the last step.

    @property
    def pc(self) -> int:
        return self._steps.address(self.position.current_step)

    def register(self, name: str) -> int:
        self._history.seek(self.position.current_step)
        return self._machine.register(name)

    def registers(self) -> dict[str, int]:
        self._history.seek(self.position.current_step)
        return self._machine.registers()

    @property
    def kernel_registers(self) -> list[str]:
        """Those among `registers` that only a program with a handler has."""
        return list(self._machine.kernel_registers)

    def read(self, address: int, size: int) -> bytes:
        return self.position.machine().read(address, size)

    def heap(self) -> list[HeapBlock]:
        """A freed block is among them until its memory is given out again."""
        return self._machine.heap.blocks(self.position.machine().kernel.state)

    def calls(
        self, limit: int = _CALLS_LISTED, effort: int = _CALLS_EFFORT, skip: int = 0
    ) -> list[Call]:
        """Those that are waiting, the innermost first. See calls.py for `effort`."""
        return self._calls.at(self.position.current_step, limit, effort, skip)

    def call_sites(self) -> list[int]:
        """Those of all the calls that are waiting, the innermost first."""
        return self._calls.sites(self.position.current_step, THOROUGH)

    def describe(self) -> Step | None:
        """What the current step does; None at the end, or if it waits or is interrupted."""
        try:
            following = None if self.position.has_ended else self._steps.following(self.now)
        except InterruptedSearchError:
            return None
        if following is None:
            return None
        is_last = self.position.is_whole and following == self.position.reached
        step = self._differ.describe(self.now, following, is_last=is_last)
        return self.edits.log.as_taken(step, following)

    def writer(self, register: str) -> tuple[int, int] | None:
        """The moment and the address of the step that gave a register its value. It is quick."""
        moment = self._writers.last(register, self.position.current_step)
        return None if moment is None else (moment, self._steps.address(moment))

    # Single instructions, for a tool that follows them all. Time counts them, as moments do.

    def scan(self, segment: int, *, with_accesses: bool = True) -> Scan:
        """The instructions and accesses of a segment. We stay here."""
        return self._history.scan(segment, with_accesses=with_accesses)

    def tap(self) -> Tap:
        """A new one, which is slow to make."""
        return Tap(self._history, self._steps)

    def machine_at(self, time: int) -> StoppedMachine:
        """It is good until the timeline is next used. At a time where the CPU cannot stop, in a
        delay slot or among a library's predicated instructions, it is just past them."""
        self._history.seek(time)
        return self._machine

    # Moving

    def go(self, moment: int) -> None:
        """To the last moment at or before a number."""
        self._history.seek(max(moment - moment % SEGMENT, 0))
        found = self._steps.containing(max(moment, self.position.start))
        assert found is not None
        self.now = (
            self.position.reached
            if self.position.is_whole and moment >= self.position.reached
            else found
        )

    def step(self, *, backward: bool = False, triggers: Triggers = _NONE) -> Stop:
        before = self.now
        try:
            moment = (
                self._steps.containing(before - 1) if backward else self._steps.following(before)
            )
        except InterruptedSearchError:
            return Stop.INTERRUPTED
        if moment is None:
            return self._at_edge(backward=backward)
        self.now = moment
        self.watch = self._navigator.watch_between(
            *sorted((before, moment)), watches=triggers.watches
        )
        if self.watch:
            return Stop.WATCH
        return Stop.END if self.position.has_ended else Stop.ARRIVED

    @property
    def is_skipped(self) -> bool:
        """Whether this step will do nothing, since its instruction's predicate is false."""
        return not self.position.has_ended and self._steps.is_skipped(self.now)

    def call_ahead(self, *, backward: bool = False) -> Call | None:
        """The call that one step would enter, from its start or, going backward, from its end."""
        if self.position.has_ended:
            return None
        site = self._navigator.call_crossed(self.now, backward=backward)
        stack_pointer = self.register(self.target.convention.stack_pointer)
        return None if site is None else Call(site, stack_pointer)

    def run(
        self, *, backward: bool = False, triggers: Triggers = _NONE, leaving: Call | None = None
    ) -> Stop:
        """To a trigger or the edge of the run, or until the call `leaving` has been left.

        That is just after it returns or, going backward, where it is made.
        """
        try:
            landing = self._navigator.landing(self.now, triggers, leaving, backward=backward)
        except InterruptedSearchError as error:
            self.go(min(error.time, self.now) if backward else max(error.time, self.now))
            return Stop.INTERRUPTED
        if landing is None:
            return self._at_edge(backward=backward)
        self.now, stop, self.watch = landing
        return Stop.END if self.position.has_ended and stop is Stop.ARRIVED else stop

    def visit(
        self, triggers: Triggers, *, backward: bool = False, until: int | None = None
    ) -> Iterator[int]:
        """Go to each step that starts at a breakpoint or touches a watch, and at last to the edge.

        Going forward, the current step counts too. The caller may move between two visits.
        """
        wanted, previous = (frozenset(triggers.breakpoints), tuple(triggers.watches)), None
        if wanted not in self._search:  # a search has a CPU of its own, which is slow to make
            addresses = dict.fromkeys(triggers.breakpoints)
            self._search = {wanted: Search(self._history, self._steps, addresses, triggers.watches)}
        search = self._search[wanted]
        try:
            for hit in search.hits(self.now, backward=backward, until=until):
                moment = self._steps.containing(hit.time)
                if moment is not None and moment != previous:
                    self.now = previous = moment
                    yield moment
        except InterruptedSearchError as error:
            self.go(error.time)
        else:
            if until is None:
                self._at_edge(backward=backward)
            else:
                self.now = until

    def run_ahead(self, start: int | None = None) -> int | None:
        """Run on from a time, or from as far as is known. We stay here, which spares a search.

        It gives the time at which it was interrupted; None if it got to the edge of the run.
        """
        history = self._history
        if start is None and history.end:
            return None
        try:
            for segment in self._steps.segments(history.reached if start is None else start):
                if history.play(segment, self._machine.plain):
                    history.scan(segment)
        except InterruptedSearchError as error:
            return error.time
        return None

    def to_last_write(self, what: str | range) -> bool:
        """Go back to the step that last wrote a register or some bytes, if one did."""
        moment = self._navigator.last_write(self.now, what)
        self.now = self.now if moment is None else moment
        return moment is not None

    def _at_edge(self, *, backward: bool) -> Stop:
        self.go(self.position.start if backward else self.position.reached + 1)
        return Stop.START if backward else Stop.END if self.position.is_whole else Stop.WAITING

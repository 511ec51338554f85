"""One run of a program, in which we can stand at any moment.

A moment is a whole number that grows with the run. At one, a step is about to be taken; the last
is the end, where none is. Moments are not step numbers, since steps are counted only on request.
"""

import contextlib
import functools
import signal
from collections import Counter
from collections.abc import Callable, Iterator

from harness.analysis.code import Code
from harness.diagnostics import Diagnostic, Refusal, refuse
from harness.replay.cpu import loader
from harness.replay.cpu.halt import Cause
from harness.replay.cpu.memory import WRITE
from harness.replay.history import changes
from harness.replay.history.calls import Call, CallStack
from harness.replay.history.changes import Step, StepDiffer
from harness.replay.history.counts import Counts
from harness.replay.history.emulator import Emulator
from harness.replay.history.ending import ReplayEnding, ending_of
from harness.replay.history.history import SEGMENT, History, Scan
from harness.replay.history.navigation import Navigator, Stop, Triggers
from harness.replay.history.search import Search, Watch
from harness.replay.history.steps import InterruptedSearchError, Steps
from harness.replay.kernel.state import Piece
from harness.run.console import Console
from harness.run.journal.journal import Conditions, Journal, Recording
from harness.run.journal.recorded_inputs import RecordedInputs
from harness.run.outcome import Outcome
from harness.run.setup import Setup
from harness.systems.devices import Stroke
from harness.systems.machine import StoppedMachine
from harness.systems.system import Block
from harness.toolchain.elf.image import load_image

__all__ = ["Call", "Step", "Stop", "Timeline", "Triggers", "Watch"]

_CALLS_LISTED, _CALLS_EFFORT = 200, 4 * SEGMENT


_NONE = Triggers()
_NEAR = 4 * SEGMENT  # up to here, scanning is quicker than counting


class Timeline:
    """A StoppedMachine at the moment `now`, which starts as the first.

    An `earlier` journal is replayed exactly if it fits the setup. If not, its input, random numbers
    and times are given as far as they go, as a Supply's are. Beyond that the run is live, and is
    kept as it goes. `interrupted` may be replaced; it is asked often during a long move.
    """

    signal: int = signal.SIGINT
    fault_address = 0

    def __init__(
        self,
        setup: Setup,
        earlier: Journal | RecordedInputs | None = None,
        *,
        is_terminal: bool = False,
        is_sealed: bool = False,
        world: Console | None = None,
    ) -> None:
        self.image = load_image(setup.executable)
        self.target, self.code = self.image.target, Code(self.image)
        self.interrupted: Callable[[], bool] = lambda: False
        self.watch: Watch | None = None
        self._conditions, self._earlier = Conditions.of(setup), earlier
        self.is_terminal, self._exact = is_terminal, None
        if isinstance(earlier, Journal) and earlier.conditions == self._conditions:
            self._exact = earlier
        self._stack = (self._exact and self._exact.stack) or loader.new_stack(setup, self.image)
        supply = (
            RecordedInputs.of(earlier, setup)
            if isinstance(earlier, Journal)
            else earlier or RecordedInputs()
        )
        flags = self._exact.flags if self._exact else 0
        self._machine = Emulator(
            setup, self.code, self._stack, supply, flags=flags, is_terminal=is_terminal, world=world
        )
        self._setup, self._kernel = setup, self._machine.kernel
        self._kernel.is_sealed = is_sealed
        if self._exact:
            self._take(self._exact)
        self._history = History(self._machine, self.code)
        self._steps = Steps(self._history, self.code, lambda: self.interrupted())  # noqa: PLW0108
        self._calls = CallStack(self._history, self.code)
        self._navigator = Navigator(self._history, self._steps, self.code)
        self._describer = StepDiffer(self._history, self._steps, self.code)
        self._search: dict[object, Search] = {}  # the last, by what it looks for
        self._unfinished: Callable[[], Stop] = self.step
        if (start := self._steps.after(-1)) is None:
            problem = self._ending().problem if self.is_whole else None
            message = "the program runs no line of its source"
            raise Refusal(problem) if problem else refuse("cannot-replay", message)
        self.start = self.now = start

    @classmethod
    def of(cls, recording: Recording) -> "Timeline":
        """A replay that never reaches outside. Where its journal is cut short, it waits."""
        return cls(*recording, is_sealed=True)

    # Where we are

    @property
    def steps(self) -> dict[int, int]:
        """The address at which each step of the program starts, and where its instructions end."""
        return self._steps.spans

    @property
    def reached(self) -> int:
        """The run is known to last this long. Once `is_whole`, this is its last moment."""
        return self._history.reached

    @property
    def last(self) -> int:
        """The latest moment that is known: the end, the step that waits, or about `reached`."""
        end = self._history.end
        waiting = self._steps.containing(end.time) if end and not self.is_whole else None
        return max(self.reached if waiting is None else waiting, self.now)

    @property
    def first_edit(self) -> int | None:
        return min(self._history.edits, default=None)

    @property
    def is_whole(self) -> bool:
        end = self._history.end
        return end is not None and end.halt.cause is not Cause.INPUT

    @property
    def has_ended(self) -> bool:
        return self.is_whole and self.now == self.reached

    @property
    def is_waiting(self) -> bool:
        """Whether the current step cannot be taken until input is fed."""
        end = self._history.end
        return (
            end is not None and not self.is_whole and self._steps.containing(end.time) == self.now
        )

    @property
    def ending(self) -> Outcome | None:
        """How the program ended, if it has by now."""
        outcome = self._ending().outcome if self.has_ended else None
        if outcome is None or self._history.edits:
            return outcome
        return outcome._replace(recording=lambda: Recording(self._setup, self.journal()))

    @property
    def problem(self) -> Diagnostic | None:
        """Why the replay cannot go on or cannot be trusted, if it has come to that by now."""
        problem = self._ending().problem if self.has_ended else None
        return problem and problem._replace(place=self.image.place(self.pc))

    @property
    def has_outrun_journal(self) -> bool:
        """Whether a sealed replay waits for an answer, and not for a test's next intervention."""
        end = self._history.end
        if end is None or self.is_whole:
            return False
        self._history.seek(end.time)
        return self._machine.register("pc") != self.image.runtime["returned"]

    @property
    def is_past_earlier(self) -> bool:
        """Whether it has by now needed input or random numbers that the earlier run cannot give."""
        state, supply = self._synced().kernel.state, self._kernel.outside.supply
        is_past_input = self.is_waiting or state.input > (len(supply.input), 0)
        return self._earlier is not None and (is_past_input or state.random > len(supply.random))

    # The state, now. At the end, registers are as they were before the last step.

    @property
    def pc(self) -> int:
        return self._steps.address(self._step_moment)

    def register(self, name: str) -> int:
        self._history.seek(self._step_moment)
        return self._machine.register(name)

    def registers(self) -> dict[str, int]:
        self._history.seek(self._step_moment)
        return self._machine.registers()

    @property
    def kernel_registers(self) -> list[str]:
        """Those among `registers` that only a program with a handler has."""
        return list(self._machine.kernel_registers)

    def flags(self) -> dict[str, bool]:
        flags = self.target.emulation.flags.items()
        return {name: bool(self.register(register) >> bit & 1) for name, (register, bit) in flags}

    def read(self, address: int, size: int) -> bytes:
        return self._synced().read(address, size)

    def heap(self) -> list[Block]:
        return self._machine.heap.blocks(self._synced().kernel.state)

    def calls(self, limit: int = _CALLS_LISTED, effort: int = _CALLS_EFFORT) -> list[Call]:
        """Those that are waiting, the innermost first. See calls.py for `effort`."""
        return self._calls.at(self._step_moment, limit, effort)

    def console(self, start: int = 0) -> list[Piece]:
        """What has been printed and read, from an offset. A waiting step's prompt is included."""
        return changes.console(self._with_prompt(), start)

    @property
    def console_size(self) -> int:
        return changes.console_size(self._with_prompt())

    @property
    def slept(self) -> float:
        """The seconds that the program has asked to sleep by now."""
        return self._synced().kernel.state.slept / 1e9

    @property
    def uses_keyboard(self) -> bool:
        """Whether it has one, which it may poll without our knowing."""
        return self._machine.peripherals is not None

    @property
    def expects_keys(self) -> bool:
        """Kernel code alone brings a keyboard too, but is no sign that it will be used."""
        executable = self._setup.executable
        return self.uses_keyboard and (executable.names_device or executable.display is not None)

    def describe(self) -> Step | None:
        """What the current step does; None at the end, or if it waits or is interrupted."""
        try:
            following = None if self.has_ended else self._steps.following(self.now)
        except InterruptedSearchError:
            return None
        if following is None:
            return None
        is_last = self.is_whole and following == self.reached
        return self._describer.describe(self.now, following, is_last=is_last)

    def counts(self, until: int | None = None) -> Counter[int]:
        """How often each step runs before a moment, or as far as the run can go. We stay here."""
        return self._counts.count(until)

    def step_number(self, moment: int) -> int | None:
        """How many steps come before a moment, if `counts` has ever got that far."""
        return self._counts.number(moment)

    def moment_of_step(self, number: int) -> int | None:
        """The reverse of `step_number`."""
        return self._counts.moment(number)

    def steps_between(self, start: int, end: int) -> int:
        """How many are taken from one moment to a later one."""
        if end - start <= _NEAR:
            return self._steps.between(start, end)
        before = self.counts(start).total()
        return self.counts(end).total() - before

    def journal(self) -> Journal:
        """Of the whole run so far, wherever we stand in it."""
        outcome = self._ending().outcome if self.is_whole and not self._history.edits else None
        answers, status = tuple(self._kernel.answers), outcome.status if outcome else None
        if self._history.edits:  # what followed an edit would not follow without it
            answers = answers[: self._history.edits[min(self._history.edits)].kernel.answers]
        keys = tuple(self._machine.peripherals.keys) if self._machine.peripherals else None
        return Journal(self._conditions, self.target.name, answers, status, self._stack, keys)

    def supply(self) -> RecordedInputs:
        """All that this run has been given, used or not, for a run of another build."""
        outside = self._kernel.outside
        used = RecordedInputs.of(self.journal()._replace(answers=self._kernel.answers))
        random = max(used.random, outside.supply.random, key=len)
        clock = {**outside.supply.clock, **used.clock}
        return RecordedInputs(tuple(outside.chunks), random, clock, used.keys)

    # Single instructions, for a tool that follows them all. Time counts them, as moments do.

    def scan(self, segment: int) -> Scan:
        """The instructions and accesses of a segment. We stay here."""
        return self._history.scan(segment, with_accesses=True)

    def is_last_segment(self, segment: int) -> bool:
        """Of one that has been scanned: whether the run ends or waits in it, or before it."""
        return not self._history.has(segment + 1)

    def machine_at(self, time: int) -> StoppedMachine:
        """It is good until the timeline is next used. The time must not be a delay slot's."""
        self._history.seek(time)
        return self._machine

    # Moving

    def go(self, moment: int) -> None:
        """To the last moment at or before a number."""
        self._history.seek(max(moment - moment % SEGMENT, 0))
        found = self._steps.containing(max(moment, self.start))
        assert found is not None
        self.now = self.reached if self.is_whole and moment >= self.reached else found

    def step(self, *, backward: bool = False, triggers: Triggers = _NONE) -> Stop:
        self._unfinished, before = functools.partial(self.step, triggers=triggers), self.now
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
        return Stop.END if self.has_ended else Stop.ARRIVED

    def over(self, *, backward: bool = False, triggers: Triggers = _NONE) -> Stop:
        """One step, with the whole of a call that it makes or, going backward, returns from."""
        if (call := self.call_ahead(backward=backward)) is None:
            return self.step(backward=backward, triggers=triggers)
        return self.leave(call, backward=backward, triggers=triggers)

    def call_ahead(self, *, backward: bool = False) -> Call | None:
        """The call that one step would enter, from its start or, going backward, from its end."""
        if self.has_ended:
            return None
        site = self._navigator.call_crossed(self.now, backward=backward)
        stack_pointer = self.register(self.target.convention.stack_pointer)
        return None if site is None else Call(site, stack_pointer)

    def leave(self, call: Call, *, backward: bool = False, triggers: Triggers = _NONE) -> Stop:
        """To just after a call returns or, going backward, to where it is made."""
        return self._run(triggers, call, backward=backward)

    def out(self, *, backward: bool = False, triggers: Triggers = _NONE) -> Stop:
        """To just after the current function returns or, going backward, to its call."""
        calls = self.calls(limit=1)
        return self._run(triggers, calls[0] if calls else None, backward=backward)

    def run(self, *, backward: bool = False, triggers: Triggers = _NONE) -> Stop:
        return self._run(triggers, None, backward=backward)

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

    def run_ahead(self) -> bool:
        """Learn how far the run goes, and tell whether that is known. We stay here."""
        history = self._history
        with contextlib.suppress(InterruptedSearchError):
            for segment in () if history.end else self._steps.segments(self.reached):
                if history.play(segment, self._machine.plain):
                    history.scan(segment)
                if history.end:
                    break
        return history.end is not None

    def skim(self, time: int) -> int | None:
        """Run on from a time until interrupted, and give the time then; None at the run's edge.

        We stay here, which spares the slow search for the step at that time.
        """
        try:
            for segment in self._steps.segments(time):
                if self._history.play(segment, self._machine.plain):
                    self._history.scan(segment)
        except InterruptedSearchError as error:
            return error.time
        return None

    def resume(self) -> Stop:
        """Go on with the last forward move, after it waited or was interrupted."""
        return self._unfinished()

    def to_last_write(self, what: str | range) -> bool:
        """Go back to the step that last wrote a register or some bytes, if one did."""
        moment = self._navigator.last_write(self.now, what)
        self.now = self.now if moment is None else moment
        return moment is not None

    def to_printer(self, offset: int) -> None:
        """Go to the step that put a byte on the console."""
        self.now = self._navigator.printer(offset, self.start)

    def restart(self) -> None:
        """Go to the start, and take back every edit."""
        if self._history.edits:
            self._history.undo_edits()
            self._drop_answers()
        self.now = self.start

    # Changing the run

    def feed(self, content: bytes) -> None:
        """Add input, which one read can take at most. No bytes are the end of input."""
        self._kernel.outside.chunks.append(content)
        self._history.reopen()

    def press(self, key: str) -> None:
        """A key goes down, which drops the future. It is named as a browser names it."""
        self._strike(key, Stroke.DOWN)

    def release(self, key: str) -> None:
        self._strike(key, Stroke.UP)

    def extend(self, journal: Journal) -> None:
        """The recorded run has gone on, and this is its journal now."""
        self._exact = journal
        self._take(journal)
        if self._machine.peripherals:
            self._machine.peripherals.keys[:] = journal.keys or ()
        self._history.reopen()

    def set_register(self, name: str, value: int) -> None:
        """This drops the future. The pc can only be set to the start of a step."""
        if name == "pc" and value not in self.steps:
            raise ValueError(f"no line of the program starts at {value:#x}")
        self._edit(lambda: self._machine.set_register(name, value))

    def write(self, address: int, content: bytes) -> None:
        """This drops the future."""
        if self._synced().memory.accessible(address, len(content), WRITE) < len(content):
            raise ValueError(f"the memory at {address:#x} cannot be written")
        self._edit(lambda: self._machine.memory.write(address, content))

    def drop_future(self) -> None:
        """What was typed from here on is asked for again. Random numbers stay the same."""
        self.now = self._step_moment
        self._history.seek(self.now)
        self._history.forget_after(self.now)
        self._drop_answers()
        if self._machine.peripherals:
            self._machine.peripherals.drop_after(self.now)
        outside, (chunk, offset) = self._kernel.outside, self._kernel.state.input
        if outside.is_terminal:
            del outside.chunks[chunk + 1 if offset else chunk :]

    def commit_files(self, *, even_if_repeated: bool = False) -> None:
        """Change the files that the program has changed by now. No change is made twice."""
        if self._earlier is None or even_if_repeated:
            self._kernel.outside.files.commit(self._synced().kernel.state.answers)

    # The rest is private.

    @functools.cached_property
    def _counts(self) -> Counts:
        return Counts(self._history, self._steps)

    @property
    def _step_moment(self) -> int:
        moment = self._steps.containing(self.now) if self.has_ended else self.now
        assert moment is not None
        return moment

    def _take(self, journal: Journal) -> None:
        self._kernel.answers[:] = journal.answers
        self._kernel.interventions = journal.interventions
        self._kernel.is_closed = journal.status is not None

    def _synced(self) -> Emulator:
        self._history.seek(self.now)
        return self._machine

    def _with_prompt(self) -> Emulator:
        end = self._history.end
        self._history.seek(end.time if end and self.is_waiting else self.now)
        return self._machine

    def _ending(self) -> ReplayEnding:
        recorded = self._exact if self._kernel.is_closed else None
        return ending_of(self._history, recorded, self._conditions.cpu)

    def _edit(self, change: Callable[[], None]) -> None:
        self.drop_future()
        change()
        self._history.note_edit(self.now)

    def _strike(self, name: str, stroke: Stroke) -> None:
        peripherals = self._machine.peripherals
        if peripherals and not self.has_ended and (key := peripherals.encode(name)):
            self.drop_future()
            peripherals.add(key, stroke, self.now)
            self._history.play_again(self.now)

    def _drop_answers(self) -> None:
        """Those that follow the machine's state."""
        kernel, state = self._kernel, self._kernel.state
        kernel.outside.supply = kernel.outside.supply._replace(random=self.supply().random)
        del kernel.answers[state.answers :]
        kernel.is_closed = False
        kernel.transcript.truncate(state.transcript)
        kernel.outside.files.rewind(state.answers)
        self._machine.heap.truncate(state)

    def _at_edge(self, *, backward: bool) -> Stop:
        self.go(self.start if backward else self.reached + 1)
        return Stop.START if backward else Stop.END if self.is_whole else Stop.WAITING

    def _run(self, triggers: Triggers, call: Call | None, *, backward: bool) -> Stop:
        self._unfinished = functools.partial(self._run, triggers, call, backward=backward)
        try:
            landing = self._navigator.landing(self.now, triggers, call, backward=backward)
        except InterruptedSearchError as error:
            self.go(min(error.time, self.now) if backward else max(error.time, self.now))
            return Stop.INTERRUPTED
        if landing is None:
            return self._at_edge(backward=backward)
        self.now, stop, self.watch = landing
        return Stop.END if self.has_ended and stop is Stop.ARRIVED else stop

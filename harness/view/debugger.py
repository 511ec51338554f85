"""One build of a program as the user explores it: moves, breakpoints, input and edits."""

import functools
import itertools
from collections.abc import Callable
from typing import NamedTuple

from harness.diagnostics import Place
from harness.present.names import Names
from harness.replay.timeline import Stop, Timeline, Triggers
from harness.run.journal.recorded_inputs import RecordedInputs
from harness.view.background import BackgroundScan, within
from harness.view.breakpoints import Breakpoints
from harness.view.pace import Pace
from harness.view.sources import Sources
from harness.view.values import Type
from harness.view.wire import CannotError


class DeviceOptions(NamedTuple):
    """What the page has added to the machine that the command line asked for."""

    display: str | None = None
    has_devices: bool = False


Loader = Callable[[RecordedInputs | None, DeviceOptions], Timeline]  # it builds, and starts a run

MAX_SEARCH = 10  # seconds, for the step that wrote a value
_SLICE = 0.08  # seconds of a long move between two pictures of it
_SHOWN_SLICE = 0.005  # for a game; finding the step at which it stopped fills the rest of a frame
_SKIMMED_SLICE = 0.012  # for one that need not stop at a step
_FINDING_PLACE = 2  # seconds, after a rebuild


class Debugger:
    def __init__(self, timeline: Timeline, sources: Sources) -> None:
        self.timeline, self.sources, self.names = timeline, sources, Names(timeline.image)
        self.survey = BackgroundScan(timeline)
        self.breakpoints = Breakpoints(timeline)
        self.types: dict[str, Type] = {}  # that the user has chosen, by the id of the area
        self.is_running = False
        self._stops = self.breakpoints.addresses
        self._triggers = Triggers(self._stops)
        self._move: Callable[[], Stop] = self._run
        self._slice = _SLICE
        self.display, self.is_paced = timeline.image.executable.display, True
        self._pace, self._is_free_run = Pace(timeline), True
        self._skimmed: int | None = None  # the time to which the run has got, past `timeline.now`
        self._keys: dict[str, bool] = {}  # whether the user is holding each down
        self._may_have_stale_keys = False  # ones that were down at the moment gone back to

    @property
    def is_game(self) -> bool:
        return self.display is not None or self.timeline.console.expects_keys

    @property
    def due(self) -> float:
        """When the move under way may go on, by the monotonic clock."""
        return self._pace.due if self._is_held else 0.0

    @property
    def _is_held(self) -> bool:
        return self.is_paced and self._is_free_run and self.is_game

    @property
    def is_at_breakpoint(self) -> bool:
        return self.timeline.pc in self._stops and not self.timeline.position.has_ended

    # Moving

    def start(self, kind: str, *, backward: bool = False) -> None:
        timeline, call, self._may_have_stale_keys = self.timeline, None, True
        if kind == "over":
            call = timeline.call_ahead(backward=backward)
        elif kind == "out":
            call = next(iter(timeline.calls(limit=1)), None)
        if call:
            move = functools.partial(timeline.run, leaving=call)
        else:
            move = functools.partial(timeline.step if kind in ("step", "over") else timeline.run)
        self._move = functools.partial(move, backward=backward, triggers=self._triggers)
        self._is_free_run, self._pace.due = kind == "run" and not backward, 0.0
        self.go_on()
        if backward and not self.is_running:
            self.pause()

    def go_on(self) -> None:
        """One slice of the move. It grows while it is too short for a single step."""
        self.settle()
        before = self.timeline.now
        if self._is_held:
            with within(self.timeline, self._slice):
                stop = self._pace.play_frame(self._stops)
        else:
            is_shown = self.is_game and self._slice == _SLICE
            with within(self.timeline, _SHOWN_SLICE if is_shown else self._slice):
                stop = self._move()
        has_moved = self.timeline.now != before
        self.is_running = stop is Stop.INTERRUPTED and not (has_moved and self.is_at_breakpoint)
        self._slice = 2 * self._slice if self.is_running and not has_moved else _SLICE

    def skim(self) -> bool:
        """One frame of a game that nothing holds back or stops, if this is one.

        The timeline stays behind, so `settle` must come before any use of it.
        """
        if self.is_paced or self._stops or not (self._is_free_run and self.is_game):
            return False
        with within(self.timeline, _SKIMMED_SLICE):
            time = self.timeline.run_ahead(self._skimmed or self.timeline.now)
        self._skimmed = time or self._skimmed
        return time is not None

    def settle(self) -> None:
        if self._skimmed is not None:
            self.timeline.go(max(self._skimmed, self.timeline.now))
            self._skimmed = None

    def screen(self) -> bytes:
        """The units that the display shows."""
        assert self.display
        machine = self.timeline.machine_at(self._skimmed or self.timeline.now)
        return self.timeline.image.executable.system.screen(machine, self.display)

    def pause(self) -> None:
        self.is_running, self._move, self._is_free_run = False, self._run, True
        self._may_have_stale_keys = True

    def go(self, moment: int) -> None:
        self.pause()
        self.timeline.go(max(min(moment, self.timeline.position.reached), 0))

    def go_to_step(self, number: int) -> None:
        moment = self.timeline.counts.moment(max(number, 0))
        self.go(self.timeline.position.last if moment is None else moment)

    def restart(self) -> None:
        self.pause()
        was_edited = self.timeline.edits.first is not None
        self.timeline.edits.undo()
        if was_edited:
            self.survey = BackgroundScan(self.timeline)

    def to_origin(self, what: str | range) -> None:
        self.pause()
        with within(self.timeline, MAX_SEARCH) as is_late:
            if not self.timeline.to_last_write(what):
                raise CannotError(
                    "That was written too long ago to find quickly; go back, and try again."
                    if is_late()
                    else "No step has written that: it has had this value since the start."
                )

    def to_painter(self, column: int, row: int) -> None:
        """Go to the step that drew a unit of the display as it now shows."""
        timeline, display, now = self.timeline, self.display, self.timeline.now
        if not (display and 0 <= column < display.columns and 0 <= row < display.rows):
            return
        unit = display.unit_at(column, row)
        if display.repaint is None:
            self.to_origin(unit)
            return
        self.pause()
        shown = self.screen()
        with within(timeline, MAX_SEARCH):
            repaint = range(display.repaint, display.repaint + timeline.target.word)
            if timeline.to_last_write(repaint) and timeline.to_last_write(unit):
                painter = timeline.now
                timeline.step()
                if shown.startswith(
                    timeline.read(unit.start, len(unit)), unit.start - display.base
                ):
                    timeline.now = painter
                    return
        timeline.now = now
        raise CannotError("No step drew that: it has been blank since the display was cleared.")

    def _run(self) -> Stop:
        return self.timeline.run(triggers=self._triggers)

    def toggle_breakpoint(self, place: Place) -> None:
        if (line := self.breakpoints.with_code(place)) is None:
            raise CannotError("There is no code on that line or after it.")
        self.breakpoints.toggle([line])

    # Changing the run

    def type(self, content: bytes) -> None:
        """Anywhere but at the end of what is known, this takes the place of later input."""
        timeline = self.timeline
        if timeline.position.has_ended:
            raise CannotError("The program has ended. Go back to give it another answer.")
        if not timeline.console.is_terminal:
            raise CannotError("This run takes its input from the file that --stdin named.")
        if not timeline.position.is_waiting:
            timeline.edits.drop_future()
            self.survey = BackgroundScan(timeline)
            self.pause()
        timeline.console.feed(content)
        self.survey.reopen()
        self.go_on()

    def set_key(self, key: str, *, is_down: bool) -> None:
        """A key takes the place of all later ones. Letting go of one alone changes no past game."""
        timeline, was_waiting = self.timeline, self.timeline.position.is_waiting
        self._keys[key] = is_down
        if timeline.position.has_ended or not (is_down or self.is_running or was_waiting):
            return
        for each, is_held in self._keys.items():
            if not is_held and (each == key or self._may_have_stale_keys):
                timeline.edits.release(each)
        self._may_have_stale_keys = False
        if is_down:
            timeline.edits.press(key)
        self.survey = BackgroundScan(timeline)
        if was_waiting and not timeline.position.is_waiting:
            self.go_on()

    def edit(self, where: str | int, bits: int, size: int) -> None:
        """Set a register, or some bytes at an address."""
        self.pause()
        timeline = self.timeline
        if timeline.position.has_ended:
            raise CannotError("The program has ended. Step back to change a value.")
        try:
            if isinstance(where, str):
                timeline.edits.set_register(where, bits)
            else:
                timeline.edits.write(where, bits.to_bytes(size, timeline.target.byte_order))
        except ValueError as error:
            raise CannotError(f"That cannot be changed: {error}.") from None
        self.survey = BackgroundScan(timeline)

    # A new build

    def take_over(self, old: "Debugger") -> None:
        """Keep the user's choices, and come back to the same visit of the same line."""

        def here(place: Place | None) -> Place | None:
            return place and self.breakpoints.with_code(old.sources.moved(place, self.sources))

        self.types, self.is_paced = old.types, old.is_paced
        self.breakpoints.toggle(filter(None, map(here, old.breakpoints.places)))
        before = old.timeline
        if before.console.expects_keys or (
            before.now == before.position.start and not before.position.is_waiting
        ):
            return
        place, counts = before.image.place(before.pc), old.survey.counts()
        is_paused = not (old.is_running or before.position.has_ended or before.position.is_waiting)
        if is_paused and place and counts is not None and (line := here(place)):
            entries = old.breakpoints.entries[place]
            is_entered = before.pc not in entries  # it is in the middle of a macro
            visits = counts[entries[0]]
            if self._to_visit(line, visits - 1 if is_entered else visits):
                return
        self.timeline.edits.undo()
        self.start("run")

    def _to_visit(self, line: Place, earlier: int) -> bool:
        with within(self.timeline, _FINDING_PLACE):
            visits = self.timeline.visit(Triggers(self.breakpoints.entries[line][:1]))
            timely = itertools.takewhile(lambda _: not self.timeline.interrupted(), visits)
            return next(itertools.islice(timely, max(earlier, 0), None), None) is not None

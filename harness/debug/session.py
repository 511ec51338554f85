"""A debug session: one run as the user explores it, with moves, breakpoints, input and edits.

It knows no socket, terminal or JSON. A face begins a move and advances it a slice at a time, and
between two slices shows the output and listens to its user.
"""

import contextlib
from collections.abc import Iterator

from harness.debug.answers import Answers, SetAside
from harness.debug.background import BackgroundScan
from harness.debug.breakpoints import Breakpoints
from harness.debug.deadline import within
from harness.debug.goal import Goal, Move, Unit
from harness.debug.pace import Pace
from harness.diagnostics import refuse
from harness.replay.kernel.state import Piece
from harness.replay.timeline import Stop, Timeline
from harness.run.screen import shown_units

_SHORTEST_SLICE = 1e-6  # seconds; one of 0 could not grow
_LOOK_AHEAD = 1  # seconds, for a step that may be a long call of a library


class DebugSession:
    """`is_paced` holds a game to the speed that it was written for.

    `goal` outlasts a stop, so `advance` takes the move up again after input, or after a breakpoint
    whose condition the face finds false. Only `begin` and `pause` end it.

    Whatever drops something of the user's says so in `notices`, which the face shows and clears.
    """

    def __init__(self, timeline: Timeline, *, is_paced: bool = False) -> None:
        self.timeline, self.is_paced = timeline, is_paced
        self.breakpoints, self.scan = Breakpoints(timeline), BackgroundScan(timeline)
        self.display = timeline.image.executable.display
        self.answers = Answers(timeline)
        self.notices: list[str] = []
        self.goal: Goal | None = None
        self.last_stop = Stop.ARRIVED
        self.is_running = False
        self._pace = Pace(timeline)
        self._stretch = 1  # of a slice, which grows while one library call outlasts it
        self._keys: dict[str, bool] = {}  # whether the user is holding each down
        self._is_stepping = False  # whether the last move was less than a run
        self._has_stopped_at_start = False

    @property
    def has_arrived(self) -> bool:
        return self.goal is not None and self.goal.is_reached

    @property
    def is_at_breakpoint(self) -> bool:
        timeline = self.timeline
        if self._is_before_first_breakpoint:
            return False
        return timeline.pc in self.breakpoints.addresses and not timeline.position.has_ended

    @property
    def _is_before_first_breakpoint(self) -> bool:
        """No step leads to the first line, so a run must stop there before it takes one."""
        timeline, breakpoints = self.timeline, self.breakpoints
        if timeline.now != timeline.position.start or self._has_stopped_at_start:
            return False
        return any(timeline.pc in breakpoints.entries[each] for each in breakpoints.places)

    def stop_at_start(self) -> bool:
        """Stop at a breakpoint on the first line, if a run that began now would."""
        if not self._is_before_first_breakpoint:
            return False
        self._has_stopped_at_start = True
        return True

    # Moving

    def begin(
        self, move: Move, *, backward: bool = False, unit: Unit = Unit.STEP, times: int = 1
    ) -> None:
        """Nothing moves until `advance`."""
        self.pause()
        self.goal = Goal(self.timeline, move, unit, times, backward=backward)
        self.is_running, self._pace.due = True, 0.0
        self._is_stepping = move is not Move.CONTINUE

    def advance(self, seconds: float, *, one_step: bool = False) -> Stop | None:
        """Carry the move on for about that long, or for one step of the way. None: it goes on."""
        self.settle()
        if self.goal is None:
            return Stop.INTERRUPTED
        before = self.timeline.now
        with within(self.timeline, max(seconds, _SHORTEST_SLICE) * self._stretch):
            stop = self._pursue(self.goal, one_step=one_step)
        self.is_running, self.last_stop = stop is None, stop or Stop.INTERRUPTED
        self._stretch = 2 * self._stretch if stop is None and self.timeline.now == before else 1
        self._has_stopped_at_start &= self.timeline.now == before
        return stop

    def _pursue(self, goal: Goal, *, one_step: bool) -> Stop | None:
        timeline, triggers = self.timeline, self.breakpoints.triggers
        if goal.move is Move.CONTINUE and not goal.backward and self.stop_at_start():
            return Stop.BREAKPOINT
        while not goal.is_reached:
            before = timeline.now
            if self.is_held and not one_step:
                stop = self._pace.play_frame(triggers.breakpoints)
            else:
                stop = goal.approach(triggers, one_step=one_step)
            has_moved = timeline.now != before
            if stop not in (Stop.ARRIVED, Stop.INTERRUPTED):
                return stop
            if goal.is_reached or (one_step and has_moved):
                break
            if has_moved and self.is_at_breakpoint:
                return Stop.BREAKPOINT
            if stop is Stop.INTERRUPTED or timeline.interrupted():
                return None
        return Stop.END if timeline.position.has_ended else Stop.ARRIVED

    def pause(self) -> None:
        """Give up the move, and stay where it has got to."""
        self.settle()
        self.goal, self.last_stop, self.is_running = None, Stop.ARRIVED, False
        self._stretch = 1
        self.answers.note_progress()

    def go(self, moment: int) -> None:
        self.pause()
        self._has_stopped_at_start = False
        self.timeline.go(max(min(moment, self.timeline.position.reached), 0))

    def go_to_step(self, number: int) -> None:
        moment = self.timeline.counts.moment(max(number, 0))
        self.go(self.timeline.position.last if moment is None else moment)

    def restart(self) -> None:
        """Go to the start and take back every edit, and with that the last loss of answers."""
        self.pause()
        self._has_stopped_at_start = False
        was_edited = self.timeline.edits.first is not None
        self.timeline.edits.undo()
        if was_edited:
            self.notices.append("Your edits of values are undone.")
            for earlier in self.answers.set_aside[:1]:
                if earlier.after == len(self.timeline.typed.answers):
                    self.answers.put_back(earlier)
            self._rescan()

    # Games

    @property
    def is_game(self) -> bool:
        return self.display is not None or self.timeline.console.expects_keys

    @property
    def is_held(self) -> bool:
        """Whether the move under way is taken a frame at a time."""
        return self.is_paced and self._is_playing

    @property
    def due(self) -> float:
        """When the move under way may go on, by the monotonic clock."""
        return self._pace.due if self.is_held else 0.0

    @property
    def _is_playing(self) -> bool:
        goal = self.goal
        is_free = goal is not None and goal.move is Move.CONTINUE and not goal.backward
        return is_free and self.is_game and not self.breakpoints.watches

    def skim(self, seconds: float) -> bool:
        """Advance a game that nothing holds back or stops; False if `advance` must do it.

        The timeline stays behind, so `settle` must come before any use of it.
        """
        if self.is_paced or self.breakpoints.addresses or not self._is_playing:
            return False
        return self._pace.skim(seconds)

    def settle(self) -> None:
        self._pace.settle()

    def screen(self) -> bytes:
        """The units that the display shows."""
        assert self.display
        machine = self.timeline.machine_at(self._pace.time)
        return shown_units(self.timeline.image, machine, self.display)

    # Input and output

    def output(self, since: int = 0) -> list[Piece]:
        """What has been printed and read up to the current moment, from an offset."""
        return self.timeline.console.with_buffered(since)

    def feed(self, text: bytes, *, one_step: bool = False) -> None:
        """Give input, and go on as the user last moved. No bytes are the end of input.

        In the past, it takes the place of all later input. Otherwise it waits its turn.
        """
        timeline, was_waiting = self.timeline, self.timeline.position.is_waiting
        if timeline.position.has_ended:
            raise refuse("usage", "The program has ended. Go back to give it another answer.")
        if not (was_waiting or timeline.console.is_terminal):
            raise refuse("usage", "This run takes its input from the file that --stdin named.")
        self.settle()
        if self.answers.is_in_past:
            with self._new_future():
                timeline.edits.drop_future()
        timeline.console.feed(text)
        self.scan.reopen()
        self._is_stepping |= one_step
        self._resume(is_asked=was_waiting or self._reads_next())

    def restore(self, earlier: SetAside) -> None:
        """Give the run answers that were set aside, in the place of those that followed instead."""
        self.pause()
        if len(self.timeline.typed.answers) > earlier.after:
            self.answers.go_to_reader(earlier.after)
            with self._new_future():
                self.timeline.edits.drop_future()
        self.answers.put_back(earlier)
        self.scan.reopen()
        self.notices.append("Those answers are back. The program reads them as it goes on.")

    def take_back_answer(self, other: bytes | None) -> None:
        """Go to the step that reads an answer, which is to get another or else to ask again.

        It is the current step if that reads one, and otherwise the last that has.
        """
        self.pause()
        timeline, typed = self.timeline, self.timeline.typed
        if not (timeline.position.is_waiting or self._reads_next()):
            if not typed.answers_read:
                raise refuse("usage", "The program has read no answer yet.")
            self.answers.go_to_reader(typed.answers_read - 1)
        with self._new_future():
            timeline.edits.drop_future()
            timeline.edits.drop_input()
        if other is not None:
            timeline.console.feed(other)

    def _reads_next(self) -> bool:
        timeline, now = self.timeline, self.timeline.now
        before = timeline.typed.answers_read
        with within(timeline, _LOOK_AHEAD):
            timeline.step()
        after, timeline.now = timeline.typed.answers_read, now
        return after > before

    def _resume(self, *, is_asked: bool) -> None:
        """A forward move that is under way goes on. Stepping takes only the step that reads."""
        goal = self.goal
        is_under_way = goal is not None and not (goal.backward or goal.is_reached)
        if is_under_way and (self.is_running or self.last_stop is Stop.WAITING):
            self.is_running = True
        elif not self._is_stepping:
            self.begin(Move.CONTINUE)
        elif is_asked:
            self.begin(Move.STEP)
        else:
            self.notices.append("The program will read that when it next asks.")

    # Keys

    def press(self, key: str) -> None:
        """It takes the place of all later keys."""
        timeline, was_waiting = self.timeline, self.timeline.position.is_waiting
        if timeline.position.has_ended:
            raise refuse("usage", "The program has ended. Go back to play on.")
        if not timeline.typed.has_key(key):
            raise refuse("usage", f"This program's keyboard has no key `{key}`.")
        self.settle()
        self._keys[key] = True
        with self._new_future(presses=1):
            timeline.edits.press(key)
        if was_waiting:
            self._resume(is_asked=True)
        elif not self.is_running:
            self.notices.append(f"The program will get the key `{key}` when it goes on.")

    def release(self, key: str | None = None) -> None:
        """Let go of a key, or of all. It goes up after the run's last key, so none is dropped."""
        self._keys = {it: is_held and key not in (it, None) for it, is_held in self._keys.items()}
        self.settle()
        timeline, now = self.timeline, self.timeline.now
        if timeline.position.has_ended or not self._stale_keys():
            return
        was_waiting = timeline.position.is_waiting
        if now < timeline.typed.last_key_moment:
            timeline.go(timeline.typed.last_key_moment)
        with self._new_future():
            timeline.edits.drop_future()
        timeline.now = now
        if was_waiting:
            self._resume(is_asked=True)

    def _stale_keys(self) -> list[str]:
        """Those that the run would hold down for good, though the user has let go of them."""
        typed = self.timeline.typed
        return [
            key for key, is_held in self._keys.items() if not is_held and typed.is_left_down(key)
        ]

    # Edits, which drop the future. Each raises ValueError for what cannot be changed.

    def set_register(self, name: str, value: int) -> None:
        with self._new_future():
            self.timeline.edits.set_register(name, value)

    def write(self, address: int, content: bytes) -> None:
        with self._new_future():
            self.timeline.edits.write(address, content)

    @contextlib.contextmanager
    def _new_future(self, *, presses: int = 0) -> Iterator[None]:
        """Around a change at this moment, which adds that many presses. It tells what is lost."""
        timeline, typed = self.timeline, self.timeline.typed
        answers, keys = typed.answers, typed.presses + presses
        has_later_edits = typed.last_edit_moment > timeline.now
        yield
        for key in self._stale_keys():
            timeline.edits.release(key)
        self._rescan()
        if count := self.answers.keep_dropped(answers):
            which = "answer from here on is" if count == 1 else f"{count} answers from here on are"
            self.notices.append(f"Your {which} set aside.")
        if typed.presses < keys:
            self.notices.append("The keys that you pressed after this moment are dropped.")
        if has_later_edits:
            self.notices.append("Your edits of values after this moment are undone.")

    def _rescan(self) -> None:
        self.scan = BackgroundScan(self.timeline)

"""A debug session: one run as the user explores it, with moves, breakpoints, input and edits.

It knows no socket, terminal or JSON. A face begins a move and advances it a slice at a time, and
between two slices shows the output and listens to its user.
"""

from harness.debug.background import BackgroundScan
from harness.debug.breakpoints import Breakpoints
from harness.debug.deadline import within
from harness.debug.goal import Goal, Move, Unit
from harness.debug.pace import Pace
from harness.diagnostics import refuse
from harness.replay.kernel.state import Piece
from harness.replay.timeline import Stop, Timeline

_SHORTEST_SLICE = 1e-6  # seconds; one of 0 could not grow


class DebugSession:
    """`is_paced` holds a game to the speed that it was written for.

    `goal` outlasts a stop, so `advance` takes the move up again after input, or after a breakpoint
    whose condition the face finds false. Only `begin` and `pause` end it.
    """

    def __init__(self, timeline: Timeline, *, is_paced: bool = False) -> None:
        self.timeline, self.is_paced = timeline, is_paced
        self.breakpoints, self.scan = Breakpoints(timeline), BackgroundScan(timeline)
        self.display = timeline.image.executable.display
        self.goal: Goal | None = None
        self.last_stop = Stop.ARRIVED
        self.is_running = False
        self._pace = Pace(timeline)
        self._stretch = 1  # of a slice, which grows while one library call outlasts it
        self._keys: dict[str, bool] = {}  # whether the user is holding each down
        self._may_have_stale_keys = False  # ones that were down at the moment gone back to

    @property
    def has_arrived(self) -> bool:
        return self.goal is not None and self.goal.is_reached

    @property
    def is_at_breakpoint(self) -> bool:
        timeline = self.timeline
        return timeline.pc in self.breakpoints.addresses and not timeline.position.has_ended

    # Moving

    def begin(
        self, move: Move, *, backward: bool = False, unit: Unit = Unit.STEP, times: int = 1
    ) -> None:
        """Nothing moves until `advance`."""
        self.pause()
        self.goal = Goal(self.timeline, move, unit, times, backward=backward)
        self.is_running, self._pace.due = True, 0.0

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
        self._may_have_stale_keys |= self.goal.backward
        return stop

    def _pursue(self, goal: Goal, *, one_step: bool) -> Stop | None:
        timeline, triggers = self.timeline, self.breakpoints.triggers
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
        self._stretch, self._may_have_stale_keys = 1, True

    def go(self, moment: int) -> None:
        self.pause()
        self.timeline.go(max(min(moment, self.timeline.position.reached), 0))

    def go_to_step(self, number: int) -> None:
        moment = self.timeline.counts.moment(max(number, 0))
        self.go(self.timeline.position.last if moment is None else moment)

    def restart(self) -> None:
        """Go to the start, and take back every edit."""
        self.pause()
        was_edited = self.timeline.edits.first is not None
        self.timeline.edits.undo()
        if was_edited:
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
        return self.timeline.image.executable.system.screen(machine, self.display)

    # Input and output

    def output(self, since: int = 0) -> list[Piece]:
        """What has been printed and read up to the current moment, from an offset."""
        return self.timeline.console.pieces(since)

    def feed(self, text: bytes) -> None:
        """Give input, and set the program running. No bytes are the end of input.

        Unless the program is waiting for it, it takes the place of all later input.
        """
        timeline = self.timeline
        if timeline.position.has_ended:
            raise refuse("usage", "The program has ended. Go back to give it another answer.")
        if not timeline.position.is_waiting:
            if not timeline.console.is_terminal:
                raise refuse("usage", "This run takes its input from the file that --stdin named.")
            self.pause()
            timeline.edits.drop_future()
            self._rescan()
        timeline.console.feed(text)
        self.scan.reopen()
        self._resume()

    def set_key(self, key: str, *, is_down: bool) -> None:
        """A key takes the place of all later ones. Letting go of one alone changes no past game."""
        edits, position = self.timeline.edits, self.timeline.position
        self._keys[key], was_waiting = is_down, position.is_waiting
        if position.has_ended or not (is_down or self.is_running or was_waiting):
            return
        for each, is_held in self._keys.items():
            if not is_held and (each == key or self._may_have_stale_keys):
                edits.release(each)
        if is_down:
            edits.press(key)
        self._rescan()
        if was_waiting and not position.is_waiting:
            self._resume()
        self._may_have_stale_keys = False

    def _resume(self) -> None:
        """After input, a forward move goes on. One that had arrived takes the step that reads."""
        if self.goal is None or self.goal.backward:
            self.begin(Move.CONTINUE)
        elif self.goal.is_reached:
            self.begin(Move.STEP)
        self.is_running = True

    # Edits, which drop the future. Each raises ValueError for what cannot be changed.

    def set_register(self, name: str, value: int) -> None:
        self.timeline.edits.set_register(name, value)
        self._rescan()

    def write(self, address: int, content: bytes) -> None:
        self.timeline.edits.write(address, content)
        self._rescan()

    def _rescan(self) -> None:
        self.scan = BackgroundScan(self.timeline)

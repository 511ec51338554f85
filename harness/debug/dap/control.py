"""The control of a launched program: its moves, its input, and the events that tell of them."""

import time
from typing import Any

from harness.debug.dap.breakpoints import EditorBreakpoints
from harness.debug.dap.console import EditorConsole
from harness.debug.dap.places import EditorPlaces
from harness.debug.dap.variables import VariableTree
from harness.debug.dap.wire import EditorLink
from harness.debug.goal import Move, Unit
from harness.debug.label_types import LabelTypes
from harness.debug.session import DebugSession
from harness.diagnostics import NEVER_STARTED, Diagnostic, render
from harness.present.presenter import Presenter
from harness.replay.timeline import Stop, Timeline
from harness.run.outcome import Reason

THREAD = 1
_SLICE = 0.05  # seconds of a move between two looks for a request


class RunControl:
    """`is_stopped` is what the editor has been told. A program that waits for input is running."""

    def __init__(
        self, timeline: Timeline, link: EditorLink, places: EditorPlaces, *, has_terminal: bool
    ) -> None:
        self.timeline, self._link, self._has_terminal = timeline, link, has_terminal
        self.session, self.presenter = DebugSession(timeline, is_paced=True), Presenter(timeline)
        self.breakpoints = EditorBreakpoints(self.session, self.presenter, places)
        self.console = EditorConsole(self.session, link, has_terminal=has_terminal)
        self.tree = VariableTree(timeline, self.presenter)
        self._label_types = LabelTypes(timeline, self.presenter)
        self.is_stopped, self.stops_at_crash, self._has_told_of_input = True, True, False

    @property
    def rest(self) -> float | None:
        """The seconds until `work` has something to do; None if it waits for the editor."""
        return max(self.session.due - time.monotonic(), 0) if self.session.is_running else None

    @property
    def failure(self) -> list[Diagnostic]:
        """The explanation of the crash at this moment, if there is one. Its causes come first."""
        ending = self.timeline.ending
        if not self.timeline.position.has_ended or (ending and ending.reason is Reason.EXIT):
            return []
        self.session.scan.explain_ending()
        return [each.diagnostic for each in self.session.scan.problems]

    def move(self, move: Move, *, backward: bool = False, unit: Unit = Unit.LINE) -> None:
        if backward:
            self.leave_end()
        elif move is Move.CONTINUE and self.timeline.position.has_ended:
            self._exit()
            return
        self.session.begin(move, backward=backward, unit=unit)
        self.is_stopped = False

    def leave_end(self) -> None:
        """A crash is shown as the moment before its step, so whatever comes next starts there."""
        if self.timeline.position.has_ended:
            self.session.go(self.timeline.position.current_step)

    def pause(self) -> None:
        self.session.pause()
        self.stop("pause")

    def give_up(self, reason: str) -> None:
        """Stop a move that has failed. Nothing is asked of the timeline, which may fail again."""
        self.session.is_running, self.is_stopped = False, True
        self.console.say(reason, "important")
        self._link.event("stopped", reason="pause", threadId=THREAD, allThreadsStopped=True)

    def feed(self, text: str) -> None:
        """No text is the end of input. A stopped program takes at most the step that reads it."""
        self.session.feed(text.encode(errors="replace"), one_step=self.is_stopped)
        self.console.start_here()
        self.tell_notices()
        if self.is_stopped and self.session.is_running:
            self.is_stopped = False
            self.tell_of_move()

    def tell_of_move(self) -> None:
        """For one that the editor has not asked for in the protocol's own terms."""
        self._link.event("continued", threadId=THREAD, allThreadsContinued=True)

    def work(self) -> None:
        """Carry the move on for a slice, and tell how it ended if it did."""
        stop = self.session.advance(_SLICE)
        if stop in (Stop.BREAKPOINT, Stop.WATCH):
            self._at_trigger(stop)
        elif stop is Stop.ARRIVED:
            self.stop("step")
        elif stop is Stop.START:
            self.stop("entry", description="Paused at the start of the run")
        elif stop is Stop.END:
            self._at_end()
        else:
            self.console.show()
            if stop is Stop.WAITING:
                self._ask_for_input()

    def stop(self, reason: str, **details: Any) -> None:
        self.is_stopped = True
        self.tree.forget()
        self._label_types.learn()
        self.console.show()
        self.tell_notices()
        self._link.event(
            "stopped", reason=reason, threadId=THREAD, allThreadsStopped=True, **details
        )

    def tell_notices(self) -> None:
        for each in dict.fromkeys(self.session.notices):
            self.console.say(each, "important")
        self.session.notices.clear()

    def _at_trigger(self, stop: Stop) -> None:
        watch = self.timeline.watch if stop is Stop.WATCH else None
        if hits := self.breakpoints.hits(watch):
            self.stop("data breakpoint" if watch else "breakpoint", hitBreakpointIds=hits)
        elif self.timeline.position.has_ended:
            self._at_end()
        else:
            self.session.is_running = True

    def _ask_for_input(self) -> None:
        if self._has_terminal:
            self._link.event("asmlab/waiting")
        elif not self._has_told_of_input:
            self.console.say("\nThe program waits for input. Type a line here; ^D ends the input.")
        self._has_told_of_input = True

    def _at_end(self) -> None:
        self.console.show()
        if failure := self.failure:
            self.console.say(render(failure), "stderr")
        if failure and self.stops_at_crash:
            self.stop("exception", description="Crashed", text=failure[-1].message)
        else:
            self._exit()

    def _exit(self) -> None:
        ending, self.is_stopped = self.timeline.ending, True
        self._link.event("exited", exitCode=ending.status if ending else NEVER_STARTED)
        self._link.event("terminated")

"""The one loop behind the page: commands first, then a move under way, then chores.

All share one timeline, so each works in short slices and there are no threads.
"""

import asyncio
import functools
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness.debug.goal import Move
from harness.debug.rebuild import inputs_to_repeat, take_over
from harness.debug.session import DebugSession
from harness.diagnostics import Diagnostic, Refusal, refuse
from harness.inferior.timelines import lacks_devices
from harness.replay.timeline import Timeline
from harness.run.journal.recorded_inputs import RecordedInputs
from harness.view.commands import go_on, obey
from harness.view.panels.areas import AreaChoice
from harness.view.panels.listing import Listing
from harness.view.panels.screen import ScreenWriter
from harness.view.panels.state import StateWriter
from harness.view.sources import Sources
from harness.view.wire import Json

MAX_WAITING = 1000  # commands; more are dropped
_POLL = 0.1  # seconds between looks at the files
_GAP = 0.002  # seconds between slices, in which the server does its own work
_QUIET = 0.15  # seconds after a command or a request before chores go on
_GAME_REPORTS = 0.25  # seconds between two `state` messages while a game runs
_SKIMMED_SLICE = 0.012  # seconds, for a game that need not stop at a step
_KEYS = ("press", "release")


class DeviceOptions(NamedTuple):
    """What the page has added to the machine that the command line asked for."""

    display: str | None = None
    has_devices: bool = False


Loader = Callable[[RecordedInputs | None, DeviceOptions], Timeline]  # it builds, and starts a run


class CommandLoop:
    """`latest` has the last message of each type, the oldest first.

    `changed` is set, and replaced, with each.
    """

    def __init__(self, path: Path, load: Loader) -> None:
        """Raise Refusal if the program fails to build for a reason that no line can show."""
        self._path, self._load = path, load
        self.latest: dict[str, Json] = {}
        self.changed = asyncio.Event()
        self.errors: tuple[Diagnostic, ...] = ()
        self.session: DebugSession | None = None
        self._commands: asyncio.Queue[Json] = asyncio.Queue(MAX_WAITING)
        self._serial, self._builds, self._polled = 0, 0, 0.0
        self._built = self._shown = Sources(path, ())  # they differ while the source has errors
        self._screen = ScreenWriter()
        self._choices: dict[str, AreaChoice] = {}  # by the id of the area
        self._equipment = DeviceOptions()
        self._reported = 0.0
        self._build()
        if self.errors and not any(each.place for each in self.errors):
            raise Refusal(*self.errors)
        self._stamp = self._built_stamp = self._shown.stamp()
        self.put_off_chores()

    def submit(self, command: object) -> None:
        if isinstance(command, dict) and not self._commands.full():
            self._commands.put_nowait(command)

    def put_off_chores(self) -> None:
        """The page is at work, and will soon want more."""
        self._chores_due = time.monotonic() + _QUIET

    async def work(self) -> None:
        """Until it is cancelled. Before Python 3.12, `wait_for` could lose the cancellation."""
        is_busy, command = True, asyncio.create_task(self._commands.get())
        while True:
            await asyncio.wait([command], timeout=_GAP if is_busy else _POLL)
            if command.done():
                self._obey_all(command.result())
                self._attach_devices()
                command = asyncio.create_task(self._commands.get())
            self._follow_files()
            is_busy = self._work_a_slice()

    def _obey_all(self, first: Json) -> None:
        commands = [first, *(self._commands.get_nowait() for _ in range(self._commands.qsize()))]
        for command, following in zip(commands, [*commands[1:], {}], strict=True):
            if isinstance(command.get("serial"), int):
                self._serial = command["serial"]
            if not command.get("do") == following.get("do") == "go":  # the slider has moved on
                self._obey(command)
        if not (session := self.session):
            return
        will_report = session.is_running and session.due < time.monotonic() + _GAME_REPORTS
        if not (will_report and all(each.get("do") in _KEYS for each in commands)):
            self._publish_state()
        self.put_off_chores()

    def _obey(self, command: Json) -> None:
        """A command that names an address says which build it was made for."""
        if not self.session:
            return
        self.session.settle()
        try:
            if command.get("build", self._builds) != self._builds:
                raise refuse("usage", "The program was rebuilt meanwhile, so nothing was changed.")
            if command.get("do") == "display":
                self._set_display(str(command.get("setting") or "") or None)
            else:
                obey(command, self.session, self._writer)
        except Refusal as refusal:
            self._tell(refusal.diagnostics[0].message, is_refusal=True)

    def _set_display(self, setting: str | None) -> None:
        """With no setting, the display is again what the source or the command line says."""
        assert self.session
        try:
            display = self.session.timeline.image.executable.with_display(setting).display
        except ValueError as error:
            raise refuse("usage", f"The display {error}.") from None
        self._equipment = self._equipment._replace(display=setting)
        if setting is None or any(it and it.is_device for it in (display, self.session.display)):
            self._build()
            display = self.session.timeline.image.executable.display
        self.session.display = display

    def _work_a_slice(self) -> bool:
        """Whether there may be more to do."""
        session = self.session
        if session is None:
            return False
        if session.is_running:
            if time.monotonic() >= session.due:
                self._go_on(session)
        elif time.monotonic() > self._chores_due:
            if session.scan.has_news():
                self._publish_state()
            return session.scan.work() or session.scan.is_unreported
        return True

    def _go_on(self, session: DebugSession) -> None:
        """The whole state takes too long to tell with each frame of a game."""
        if not session.skim(_SKIMMED_SLICE):
            go_on(session)
        is_playing = session.is_game and session.is_running
        will_rest = session.due > time.monotonic() + _GAME_REPORTS
        if is_playing and not will_rest and time.monotonic() < self._reported + _GAME_REPORTS:
            self._publish_screen()
        else:
            session.settle()
            self._publish_state()
            self._attach_devices()

    def _attach_devices(self) -> None:
        """Start again with them, if the program has crashed on an address that it worked out."""
        if self.session is None or self._equipment.has_devices:
            return
        timeline = self.session.timeline
        if lacks_devices(timeline):
            self._equipment = self._equipment._replace(has_devices=True)
            self._build()
            self.session.begin(Move.CONTINUE)
            go_on(self.session)
            self._publish_state()
            self._tell("The program uses a device, so it has started again with one.")

    def _follow_files(self) -> None:
        """An editor may save in several writes, so the files must first stand still."""
        if time.monotonic() < self._polled + _POLL:
            return
        self._polled, before, self._stamp = time.monotonic(), self._stamp, self._shown.stamp()
        if self._stamp == before != self._built_stamp:
            self._built_stamp = self._stamp
            self._build()

    def _build(self) -> None:
        old, had_errors = self.session, bool(self.errors)
        if old:
            old.settle()
        try:
            timeline = self._load(inputs_to_repeat(old) if old else None, self._equipment)
        except Refusal as refusal:
            self.errors = refusal.diagnostics
            self._show(self._shown.after_failure(self.errors))
            return
        self.errors = ()
        if old and old.timeline.image.executable == timeline.image.executable:
            if had_errors:
                self._show(self._built)
            return
        before, self._built = self._built, Sources(self._path, timeline.image.executable.sources)
        self._builds += 1
        if old:
            moved = functools.partial(before.moved, later=self._built)
            is_kept = functools.partial(before.is_kept, later=self._built)
            self.session = take_over(old, timeline, moved, is_kept)
            if self._equipment.display:
                self.session.notices.append("The display has the settings made on this page.")
            if self.session.is_running:
                go_on(self.session)
        else:
            self.session = DebugSession(timeline, is_paced=True)
        self._show(self._built)

    def _show(self, sources: Sources) -> None:
        self._shown = sources
        listing = Listing(sources, self._built, self.session)
        self._publish(listing.message(self._path.name, self.errors))
        if self.session:
            self._writer = StateWriter(self.session, listing, self._choices)
            self._publish_state()

    def _publish_state(self) -> None:
        assert self.session
        self._publish_screen()
        if notices := self.session.notices:
            self._tell(" ".join(dict.fromkeys(notices)))
            notices.clear()
        self._publish({**self._writer.message(), "serial": self._serial, "build": self._builds})
        self._reported = time.monotonic()

    def _tell(self, text: str, *, is_refusal: bool = False) -> None:
        refused = self._serial if is_refusal else None
        self._publish({"type": "notice", "text": text, "refused": refused})

    def _publish_screen(self) -> None:
        if self.session and (message := self._screen.news(self.session)):
            self._publish(message)

    def _publish(self, message: Json) -> None:
        self.latest.pop(message["type"], None)
        self.latest[message["type"]] = message
        self.changed.set()
        self.changed = asyncio.Event()

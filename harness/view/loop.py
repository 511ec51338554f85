"""The one loop behind the page: commands first, then a move under way, then chores.

All share one timeline, so each works in short slices and there are no threads.
"""

import asyncio
import contextlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness.debug.goal import Move
from harness.debug.rebuild import take_over
from harness.debug.session import DebugSession
from harness.diagnostics import Diagnostic, Refusal
from harness.inferior.timelines import lacks_devices
from harness.replay.timeline import Timeline
from harness.run.journal.recorded_inputs import RecordedInputs
from harness.source_map import Element
from harness.view.commands import go_on, obey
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
    """`latest` has the last message of each type. `changed` is set, and replaced, with each."""

    def __init__(self, path: Path, load: Loader) -> None:
        """Raise Refusal if the program fails to build for a reason that no line can show."""
        self._path, self._load = path, load
        self.latest: dict[str, Json] = {}
        self.changed = asyncio.Event()
        self.errors: tuple[Diagnostic, ...] = ()
        self.session: DebugSession | None = None
        self._commands: asyncio.Queue[Json] = asyncio.Queue(MAX_WAITING)
        self._serial, self._polled = 0, 0.0
        self._built = self._shown = Sources(path, ())  # they differ while the source has errors
        self._screen = ScreenWriter()
        self._types: dict[str, Element] = {}  # that the user has chosen, by the id of the area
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
        is_busy = True
        while True:
            with contextlib.suppress(asyncio.TimeoutError):
                command = await asyncio.wait_for(self._commands.get(), _GAP if is_busy else _POLL)
                self._obey_all(command)
                self._attach_devices()
            self._follow_files()
            is_busy = self._work_a_slice()

    def _obey_all(self, first: Json) -> None:
        commands = [first, *(self._commands.get_nowait() for _ in range(self._commands.qsize()))]
        if not self.session:
            return
        self.session.settle()
        notice = ""
        for command, following in zip(commands, [*commands[1:], {}], strict=True):
            if isinstance(command.get("serial"), int):
                self._serial = command["serial"]
            if command.get("do") == "display":
                notice = self._set_display(str(command.get("setting")))
            elif not command.get("do") == following.get("do") == "go":  # the slider has moved on
                notice = obey(command, self.session, self._writer) or notice
        if not (self.session.is_running and all(each.get("do") in _KEYS for each in commands)):
            self._publish_state(notice)
        self.put_off_chores()

    def _set_display(self, setting: str) -> str:
        """Give what is wrong with the setting, if anything."""
        assert self.session
        try:
            display = self.session.timeline.image.executable.with_display(setting).display
        except ValueError as error:
            return f"The display {error}."
        self._equipment = self._equipment._replace(display=setting)
        if any(each and each.is_device for each in (display, self.session.display)):
            self._build()
        else:
            self.session.display = display
        return ""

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
            self._publish_state("The program uses a device, so it has started again with one.")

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
            timeline = self._load(old.timeline.record.inputs() if old else None, self._equipment)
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
        if old:
            self.session = take_over(old, timeline, lambda it: before.moved(it, self._built))
            if self.session.is_running:
                go_on(self.session)
        else:
            self.session = DebugSession(timeline, is_paced=True)
        self._show(self._built, "Rebuilt, with the same input." if old else "")

    def _show(self, sources: Sources, notice: str = "") -> None:
        self._shown = sources
        listing = Listing(sources, self._built, self.session)
        self._publish(listing.message(self._path.name, self.errors))
        if self.session:
            self._writer = StateWriter(self.session, listing, self._types)
            self._publish_state(notice)

    def _publish_state(self, notice: str = "") -> None:
        self._publish_screen()
        self._publish({**self._writer.message(), "serial": self._serial, "notice": notice})
        self._reported = time.monotonic()

    def _publish_screen(self) -> None:
        if self.session and (message := self._screen.news(self.session)):
            self._publish(message)

    def _publish(self, message: Json) -> None:
        self.latest[message["type"]] = message
        self.changed.set()
        self.changed = asyncio.Event()

"""The one loop behind the page: commands first, then a move under way, then chores.

All share one timeline, so each works in short slices and there are no threads.
"""

import asyncio
import contextlib
import time
from pathlib import Path

from harness.diagnostics import Diagnostic, Refusal
from harness.view.commands import obey
from harness.view.debugger import Debugger, DeviceOptions, Loader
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
_KEYS = ("press", "release")


class CommandLoop:
    """`latest` has the last message of each type. `changed` is set, and replaced, with each."""

    def __init__(self, path: Path, load: Loader) -> None:
        """Raise Refusal if the program fails to build for a reason that no line can show."""
        self._path, self._load = path, load
        self.latest: dict[str, Json] = {}
        self.changed = asyncio.Event()
        self.errors: tuple[Diagnostic, ...] = ()
        self.debugger: Debugger | None = None
        self._commands: asyncio.Queue[Json] = asyncio.Queue(MAX_WAITING)
        self._serial, self._polled = 0, 0.0
        self._shown, self._screen = Sources(path, ()), ScreenWriter()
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
        if not self.debugger:
            return
        self.debugger.settle()
        notice = ""
        for command, following in zip(commands, [*commands[1:], {}], strict=True):
            if isinstance(command.get("serial"), int):
                self._serial = command["serial"]
            if command.get("do") == "display":
                notice = self._set_display(str(command.get("setting")))
            elif not command.get("do") == following.get("do") == "go":  # the slider has moved on
                notice = obey(command, self.debugger, self._writer) or notice
        if not (self.debugger.is_running and all(each.get("do") in _KEYS for each in commands)):
            self._publish_state(notice)
        self.put_off_chores()

    def _set_display(self, setting: str) -> str:
        """Give what is wrong with the setting, if anything."""
        assert self.debugger
        try:
            display = self.debugger.timeline.image.executable.with_display(setting).display
        except ValueError as error:
            return f"The display {error}."
        self._equipment = self._equipment._replace(display=setting)
        if any(each and each.is_device for each in (display, self.debugger.display)):
            self._build()
        else:
            self.debugger.display = display
        return ""

    def _work_a_slice(self) -> bool:
        """Whether there may be more to do."""
        debugger = self.debugger
        if debugger is None:
            return False
        if debugger.is_running:
            if time.monotonic() >= debugger.due:
                self._go_on(debugger)
        elif time.monotonic() > self._chores_due:
            if debugger.survey.has_news():
                self._publish_state()
            return debugger.survey.work() or debugger.survey.is_unreported
        return True

    def _go_on(self, debugger: Debugger) -> None:
        """The whole state takes too long to tell with each frame of a game."""
        if not debugger.skim():
            debugger.go_on()
        is_playing = debugger.is_game and debugger.is_running
        will_rest = debugger.due > time.monotonic() + _GAME_REPORTS
        if is_playing and not will_rest and time.monotonic() < self._reported + _GAME_REPORTS:
            self._publish_screen()
        else:
            debugger.settle()
            self._publish_state()
            self._attach_devices()

    def _attach_devices(self) -> None:
        """Start again with them, if the program has crashed on an address that it worked out."""
        if self.debugger is None or self._equipment.has_devices:
            return
        timeline = self.debugger.timeline
        if (ending := timeline.ending) and ending.is_device_fault(timeline.image.executable):
            self._equipment = self._equipment._replace(has_devices=True)
            self._build()
            self.debugger.start("run")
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
        old, had_errors = self.debugger, bool(self.errors)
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
                self._show(old.sources)
            return
        self.debugger = Debugger(timeline, Sources(self._path, timeline.image.executable.sources))
        if old:
            self.debugger.take_over(old)
        self._show(self.debugger.sources, "Rebuilt, with the same input." if old else "")

    def _show(self, sources: Sources, notice: str = "") -> None:
        self._shown = sources
        listing = Listing(sources, self.debugger)
        self._publish(listing.message(self._path.name, self.errors))
        if self.debugger:
            self._writer = StateWriter(self.debugger, listing)
            self._publish_state(notice)

    def _publish_state(self, notice: str = "") -> None:
        self._publish_screen()
        self._publish({**self._writer.message(), "serial": self._serial, "notice": notice})
        self._reported = time.monotonic()

    def _publish_screen(self) -> None:
        if self.debugger and (message := self._screen.news(self.debugger)):
            self._publish(message)

    def _publish(self, message: Json) -> None:
        self.latest[message["type"]] = message
        self.changed.set()
        self.changed = asyncio.Event()

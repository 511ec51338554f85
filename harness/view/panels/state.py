"""The `state` message: all that the page shows of one moment."""

from collections import Counter

from harness.debug.label_types import LabelTypes
from harness.debug.session import DebugSession
from harness.debug.why import Derivation
from harness.observe.changes import Change, Entry, Observer
from harness.present.names import AddressContext
from harness.present.presenter import Presenter
from harness.replay.kernel.state import ERRORS, INPUT, OUTPUT
from harness.run.outcome import Reason
from harness.text import KEEP_BYTES, legible
from harness.view.panels.areas import AreaChoice
from harness.view.panels.calls import CallsPanel
from harness.view.panels.cells import Cells
from harness.view.panels.listing import Listing
from harness.view.panels.memory import MemoryPanels
from harness.view.panels.registers import registers_message
from harness.view.panels.why import why_message
from harness.view.wire import Json, problem_json

MAX_CONSOLE = 32 * 1024  # bytes, from the end
MAX_CHANGES = 12  # of one step, in words
_STREAMS = {INPUT: "input", OUTPUT: "output", ERRORS: "errors"}


class StateWriter:
    def __init__(
        self, session: DebugSession, listing: Listing, choices: dict[str, AreaChoice]
    ) -> None:
        self._session, self._timeline, self.listing = session, session.timeline, listing
        self.presenter = Presenter(self._timeline)
        self._observer = Observer(self._timeline, self.presenter)
        self._label_types = LabelTypes(self._timeline, self.presenter)
        self.memory = MemoryPanels(self._timeline, self.presenter, choices, listing.locate)
        self.why: Derivation | None = None  # it lapses with the next move
        self._calls = CallsPanel(session, self.presenter, listing.locate)

    def message(self) -> Json:
        session, timeline, locate = self._session, self._timeline, self.listing.locate
        if timeline.position.has_ended:
            session.scan.explain_ending()
        if not session.is_running:
            self._label_types.learn()
        previous = None if session.is_running else self._previous()
        counts = None if session.is_running else session.scan.quick_counts()
        place, *macros = timeline.image.origin(timeline.pc) or [None]
        step, ending = previous.step if previous else None, timeline.ending
        cells, around = Cells(step), self.presenter.context()
        if self.why and self.why.moment != timeline.now:
            self.why = None
        memory = self.memory.message(cells, around)  # first, as changes are named after its cells
        verdict = None if session.is_running else self.presenter.verdict()
        return {
            "type": "state",
            "status": self._status(),
            "exitStatus": ending.status if ending else None,
            "moment": timeline.now,
            "isAtStart": timeline.now == timeline.position.start,
            "step": None if session.is_running else session.scan.step_number(timeline.now),
            "slider": self._slider(),
            "place": locate(place),
            "macros": [locate(each) for each in macros],
            "verdict": verdict.value if verdict else None,
            "atBreakpoint": session.is_at_breakpoint,
            "previous": self._changes(previous, around) if previous else None,
            "breakpoints": [locate(each) for each in sorted(session.breakpoints.places)],
            "counts": None if counts is None else self._by_line(counts),
            **registers_message(self.presenter, step),
            **memory,
            "why": self.why and why_message(self.why),
            "calls": self._calls.message(),
            "console": self._console(),
            "setAside": [
                [legible(it.decode(errors=KEEP_BYTES)) for it in each.answers]
                for each in session.answers.set_aside
            ],
            "devices": self._devices(),
            "problems": [problem_json(each, locate) for each in session.scan.problems],
        }

    def console_offset(self, piece: int, index: int) -> int | None:
        """Of a character, by its index in the piece of the console that starts at an offset."""
        for each in self._session.output(piece)[:1]:
            before = each.text.decode(errors=KEEP_BYTES)[:index].encode(errors=KEEP_BYTES)
            return piece + min(len(before), len(each.text) - 1)
        return None

    def _status(self) -> str:
        timeline = self._timeline
        if self._session.is_running:
            return "running"
        if timeline.problem:
            return "stuck"
        if ending := timeline.ending:
            return "ended" if ending.reason is Reason.EXIT else "crashed"
        is_waiting = timeline.position.is_waiting and not timeline.record.is_sealed
        return "waiting" if is_waiting else "paused"

    def _slider(self) -> Json:
        """It is measured in moments until the steps of all the known run have been counted."""
        timeline, scan = self._timeline, self._session.scan
        moments = [it.moment for it in scan.problems if it.moment is not None]
        ends = {
            "first": timeline.position.start,
            "now": timeline.now,
            "last": timeline.position.last,
        }
        is_counted = not self._session.is_running and scan.is_counted

        def position(moment: int) -> int | None:
            return scan.step_number(moment) if is_counted else moment

        return {
            **{name: position(moment) for name, moment in ends.items()},
            "unit": "step" if is_counted else "moment",
            "isWhole": timeline.position.is_whole,
            "marks": {each: position(each) for each in moments},
        }

    def _previous(self) -> Entry | None:
        timeline, now = self._timeline, self._timeline.now
        if now == timeline.position.start or timeline.position.has_ended:
            return None
        timeline.step(backward=True)
        entry, timeline.now = self._observer.take_step(), now
        return entry

    def _changes(self, entry: Entry, around: AddressContext) -> Json:
        changes = [self._change(each, around) for each in entry.changes[:MAX_CHANGES]]
        return {"place": self.listing.locate(next(iter(entry.origin), None)), "changes": changes}

    def _change(self, change: Change, around: AddressContext) -> Json:
        """A cell has the name and the type that it has in its panel."""
        old, new = change
        if isinstance(cell := new.where, range) and (area := self.memory.areas.with_cell(cell)):
            order = self._timeline.target.byte_order
            contents = (each.bits.to_bytes(len(cell), order) for each in change)
            old, new = (self.presenter.element(area, cell.start, it, around) for it in contents)
        return {"what": new.name, "old": old.text, "new": new.text}

    def _by_line(self, counts: Counter[int]) -> dict[str, dict[int, int]]:
        found: dict[str, dict[int, int]] = {}
        for place, entries in self._session.breakpoints.entries.items():
            times = sum(counts[each] for each in entries)
            if times and (shown := self.listing.locate(place)):
                found.setdefault(shown["file"], {})[shown["line"]] = times
        return found

    def _devices(self) -> Json:
        display = self._session.display
        settings = display and {
            "setting": str(display),
            "name": display.name,
            "width": display.width,
            "height": display.height,
            "unitWidth": display.unit_width,
            "unitHeight": display.unit_height,
            "base": hex(display.base),
        }
        return {
            "display": settings,
            "canDraw": self._timeline.image.executable.system.default_display is not None,
            "usesKeyboard": self._timeline.console.expects_keys,
            "isPaced": self._session.is_paced,
        }

    def _console(self) -> Json:
        hidden = max(self._timeline.console.size - MAX_CONSOLE, 0)
        pieces = [
            {
                "stream": _STREAMS[each.stream],
                "offset": each.offset,
                "text": legible(each.text.decode(errors=KEEP_BYTES)),
            }
            for each in self._session.output(hidden)
        ]
        return {"hidden": hidden, "pieces": pieces}

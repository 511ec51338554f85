"""Frames as the user sees them: named slots, and a sentence on any damage."""

import functools
from typing import NamedTuple

from harness.diagnostics import Place, StepNote
from harness.present.areas import Area, member_area
from harness.present.frames import MAX_FRAMES, Damage, Frames, StackFrame
from harness.present.layouts import Member
from harness.present.names import AddressContext, Names
from harness.present.registers import RegisterView, RegisterViews
from harness.replay.timeline import Timeline
from harness.source_map import FLOAT

_VIEWS_KEPT = 10 * MAX_FRAMES


class ShownSlot(NamedTuple):
    """Part of a frame. It is a local unless it has `saved` what a register held on entry."""

    area: Area
    offset: str  # as in `sp+16`
    name: str  # the program's for that offset, if it has one
    saved: str | None
    is_return_address: bool
    is_damaged: bool

    @property
    def role(self) -> str:
        saved = f"saved {self.saved}" if self.saved else self.name
        return "return address" if self.is_return_address else saved


class ShownFrame(NamedTuple):
    """`place` is the next line or, in a caller, the call. Slots rise from the stack pointer.

    It has no `returns_to` once its return address is damaged.
    """

    function: str
    place: Place | None
    extent: range
    returns_to: Place | None
    slots: list[ShownSlot]
    damage: list[StepNote]


class ShownStack:
    def __init__(self, timeline: Timeline, names: Names, views: RegisterViews) -> None:
        self._timeline, self._image, self._names = timeline, timeline.image, names
        self._link = timeline.target.convention.link
        self.frames, self._views = Frames(timeline), views
        self._view_at = functools.lru_cache(_VIEWS_KEPT)(self._view_of)

    def now(self, limit: int, skip: int = 0) -> list[ShownFrame]:
        """The innermost first, less `skip` of them."""
        around = self._context()
        return [self._frame(each, around) for each in self.frames.now(limit, skip)]

    def area_at(self, address: int) -> Area | None:
        """That of the slot which holds an address."""
        level = self.frames.level_of(address)
        frames = [] if level is None else self.frames.now(1, level)
        slots = (slot for each in frames for slot in self._slots(each, set(), self._context()))
        return next((each.area for each in slots if address in each.area.extent), None)

    def _context(self) -> AddressContext:
        timeline = self._timeline
        return AddressContext(timeline.register(timeline.target.convention.stack_pointer))

    def _frame(self, frame: StackFrame, around: AddressContext) -> ShownFrame:
        damage = self.frames.damage(frame)
        damaged = {each.register for each in damage}
        back = None if self._link in damaged else frame.return_address
        returns_to = None if back is None else self._image.place(back)
        slots, notes = self._slots(frame, damaged, around), list(map(self._note, damage))
        return ShownFrame(frame.function, frame.place, frame.extent, returns_to, slots, notes)

    def _slots(
        self, frame: StackFrame, damaged: set[str], around: AddressContext
    ) -> list[ShownSlot]:
        registers, found = {it.offset: name for name, it in frame.saves.items()}, []
        for member in self.frames.members(frame):
            offset = self._names.address(frame.top + member.offset, around)
            register = registers.get(member.offset)
            saved = self._names.register(register).name if register else None
            if register and member.size > self._image.target.word:
                saved = self._names.part(register, member.size) or saved
            shown = member
            if register and (view := self._part_in_use(frame, register, member)):
                is_big_endian = self._image.target.byte_order == "big"
                start = member.offset + (member.size - view.type.width if is_big_endian else 0)
                shown = member._replace(offset=start, size=view.type.width, type=view.type)
                saved = saved if view.name == saved else f"{saved} ({view.name})"
            area = member_area(self._timeline, member.name or f"[{offset}]", frame.top, shown)
            is_link, is_damaged = register == self._link, register in damaged
            found.append(ShownSlot(area, offset, member.name, saved, is_link, is_damaged))
        return found

    def _part_in_use(self, frame: StackFrame, register: str, save: Member) -> RegisterView | None:
        """The caller's view of a register, if it used half and the whole would read differently."""
        bits, half = self.frames.held(frame, save), 8 * save.size // 2
        reads_the_same = not bits or (save.type.kind != FLOAT and not bits >> half - 1)
        if frame.entered is None or bits >> half or reads_the_same:
            return None
        view = self._view_at(frame.entered, register, bits)
        return view if view.type.width < save.size else None

    def _view_of(self, moment: int, register: str, bits: int) -> RegisterView:
        timeline, now = self._timeline, self._timeline.now
        timeline.go(moment)
        view, timeline.now = self._views.current(register), now
        return view if view.upper else view.fitted_to({view.register: bits})

    def _note(self, damage: Damage) -> StepNote:
        name = self._names.register(damage.register).name
        what = "its return address" if damage.register == self._link else f"its saved {name}"
        if damage.writer is None:
            return StepNote.at(damage.moment, f"you changed {what}", None)
        place = self._image.place(damage.writer)
        return StepNote.at(damage.moment, f"{what} was overwritten", place)

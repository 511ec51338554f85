"""Moves back to the step that wrote a value or drew a pixel. Each refuses if it finds none."""

from harness.debug.deadline import within
from harness.debug.session import DebugSession
from harness.diagnostics import refuse

MAX_SEARCH = 10  # seconds


def to_origin(session: DebugSession, what: str | range) -> str:
    """`what` is a register's name, or some bytes. Give a note for the user, if any."""
    session.pause()
    timeline, edit = session.timeline, session.timeline.edits.moment_of(what)
    now = timeline.now
    if isinstance(what, str):  # at the end, registers are as they were before the last step
        timeline.now = timeline.position.current_step
    with within(timeline, MAX_SEARCH) as is_late:
        is_found = timeline.to_last_write(what)
        if edit is not None and (timeline.now < edit if is_found else not is_late()):
            timeline.now = edit
            return "You set this value yourself, before this step."
        if not is_found:
            timeline.now = now
            raise refuse(
                "usage",
                "That was written too long ago to find quickly; go back, and try again."
                if is_late()
                else "No step has written that: it has had this value since the start.",
            )
    return ""


def to_painter(session: DebugSession, column: int, row: int) -> None:
    """Go to the step that drew a unit of the display as it now shows."""
    timeline, display = session.timeline, session.display
    if not (display and 0 <= column < display.columns and 0 <= row < display.rows):
        return
    unit = display.unit_at(column, row)
    if display.repaint is None:
        if note := to_origin(session, unit):
            session.notices.append(note)
        return
    session.pause()
    shown, now = session.screen(), timeline.now
    with within(timeline, MAX_SEARCH):
        repaint = range(display.repaint, display.repaint + timeline.target.word)
        if timeline.to_last_write(repaint) and timeline.to_last_write(unit):
            painter = timeline.now
            timeline.step()
            if shown.startswith(timeline.read(unit.start, len(unit)), unit.start - display.base):
                timeline.now = painter
                return
    timeline.now = now
    raise refuse("usage", "No step drew that: it has been blank since the display was cleared.")

"""The commands of the page. Anything else is ignored."""

import re
import time

from harness.debug.edits import set_value
from harness.debug.goal import Move
from harness.debug.origins import to_painter
from harness.debug.session import DebugSession
from harness.debug.why import to_cause
from harness.diagnostics import Place
from harness.source_map import Element
from harness.view.panels.state import StateWriter
from harness.view.wire import Json

_WIDEST = 16  # bytes in a cell
_SLICE = 0.08  # seconds of a long move between two pictures of it
_SHOWN_SLICE = 0.005  # for a game; finding the step at which it stopped fills the rest of a frame


def go_on(session: DebugSession) -> None:
    """One slice of the move under way."""
    session.advance(_SHOWN_SLICE if session.is_game and not session.is_held else _SLICE)


def obey(command: Json, session: DebugSession, writer: StateWriter) -> None:
    """Raise Refusal for what cannot be done."""
    match command:
        case {"do": "step", "slow": True, "backward": False} if session.stop_at_start():
            pass
        case {"do": "run" | "step" | "over" | "out" as kind}:
            session.begin(Move(kind), backward=bool(command.get("backward")))
            go_on(session)
        case {"do": "pause"}:
            session.pause()
        case {"do": "restart"}:
            session.restart()
        case {"do": "go", "moment": int(moment)}:
            session.go(moment)
        case {"do": "go", "step": int(number)}:
            session.go_to_step(number)
        case {"do": "breakpoint", "file": str(file), "line": int(line)}:
            session.breakpoints.toggle(writer.listing.as_built(Place(file, line)))
        case {"do": "origin"} if what := _value(command, writer):
            writer.why = to_cause(session, writer.presenter, what)
        case {"do": "follow"} if what := _value(command, writer):
            writer.memory.follow(what)
        case {"do": "printer", "offset": int(piece), "index": int(index)} if piece >= 0:
            if (offset := writer.console_offset(piece, index)) is not None:
                session.go(session.timeline.console.printer(offset))
        case {"do": "input", "text": str(text)}:
            session.feed(text.encode(errors="replace"), one_step=bool(command.get("slow")))
            go_on(session)
        case {"do": "restore", "index": int(at)} if 0 <= at < len(session.answers.set_aside):
            session.restore(session.answers.set_aside[at])
        case {"do": "press", "key": str(key)}:
            session.press(key)
            if session.is_running and time.monotonic() >= session.due:
                go_on(session)  # or a key that came in the same batch would replace it unread
        case {"do": "release", "key": str() | None as key}:
            session.release(key)
        case {"do": "pixel", "column": int(column), "row": int(row)}:
            to_painter(session, column, row)
        case {"do": "pace", "held": bool(is_held)}:
            session.is_paced = is_held
        case {"do": "set", "value": str(text)}:
            _set(command, text, session, writer)
            writer.why = None  # the step that it tells of may now do something else
        case {"do": "show"}:
            writer.memory.obey(command)


def _set(command: Json, text: str, session: DebugSession, writer: StateWriter) -> None:
    presenter = writer.presenter
    match command:
        case {"register": str(name)} if name in presenter.views.listed:
            values = presenter.parse_register(name, text, is_hex=bool(command.get("isHex")))
            for register, bits in values.items():
                set_value(session, register, bits)
        case _ if cell := _cell(command):
            area = writer.memory.areas.shown(str(command.get("area")))
            kind = area.type.kind if area else presenter.value(cell).type.kind
            held = session.timeline.read(cell.start, len(cell))
            set_value(session, cell, presenter.parse_cell(Element(kind, len(cell)), text, held))


def _value(command: Json, writer: StateWriter) -> str | range | None:
    """The register or the cell that a command names."""
    name = command.get("register")
    return name if name in writer.presenter.views.listed else _cell(command)


def _cell(command: Json) -> range | None:
    match command:
        case {"address": str(text), "size": int(size)} if re.fullmatch("0x[0-9a-f]{1,15}", text):
            return range(int(text, 16), int(text, 16) + size) if 0 < size <= _WIDEST else None
    return None

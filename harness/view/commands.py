"""What the page may ask for. Anything else is ignored."""

import re

from harness.diagnostics import Place
from harness.present.declarations import FLOAT, INTEGER
from harness.view.debugger import Debugger
from harness.view.panels.state import StateWriter
from harness.view.values import TYPES, parse
from harness.view.wire import CannotError, Json

_WIDEST = 16  # bytes in a cell


def obey(command: Json, debugger: Debugger, writer: StateWriter) -> str:
    """Give what the user should be told, if anything."""
    try:
        _obey(command, debugger, writer)
    except CannotError as error:
        return str(error)
    return ""


def _obey(command: Json, debugger: Debugger, writer: StateWriter) -> None:
    match command:
        case {"do": "run" | "step" | "over" | "out" as kind}:
            debugger.start(kind, backward=bool(command.get("backward")))
        case {"do": "pause"}:
            debugger.pause()
        case {"do": "restart"}:
            debugger.restart()
        case {"do": "go", "moment": int(moment)}:
            debugger.go(moment)
        case {"do": "go", "step": int(number)}:
            debugger.go_to_step(number)
        case {"do": "breakpoint", "file": str(file), "line": int(line)}:
            debugger.toggle_breakpoint(writer.listing.as_built(Place(file, line)))
        case {"do": "origin", "register": str(name)} if name in writer.registers.all:
            debugger.to_origin(name)
        case {"do": "origin"} if cell := _cell(command):
            debugger.to_origin(cell)
        case {"do": "printer", "offset": int(piece), "index": int(index)} if piece >= 0:
            if (offset := writer.console_offset(piece, index)) is not None:
                debugger.pause()
                debugger.timeline.now = debugger.timeline.console.printer(offset)
        case {"do": "input", "text": str(text)}:
            debugger.type(text.encode(errors="replace"))
        case {"do": "press" | "release" as kind, "key": str(key)}:
            debugger.set_key(key, is_down=kind == "press")
        case {"do": "pixel", "column": int(column), "row": int(row)}:
            debugger.to_painter(column, row)
        case {"do": "pace", "held": bool(is_held)}:
            debugger.is_paced = is_held
        case {"do": "set", "value": str(text)}:
            _set(command, text, debugger, writer)
        case {"do": "show", "area": str(id), "type": str(name)} if name in TYPES:
            if writer.areas.shown(id):
                debugger.types[id] = TYPES[name]
                writer.areas.turn(id, 0)
        case {"do": "show", "area": str(id), "first": int(first)} if writer.areas.shown(id):
            writer.areas.turn(id, first)


def _set(command: Json, text: str, debugger: Debugger, writer: StateWriter) -> None:
    timeline, image = debugger.timeline, debugger.timeline.image
    match command:
        case {"register": str(name)} if register := writer.registers.all.get(name):
            if name in image.target.convention.constant:
                raise CannotError("That register cannot be changed.")
            size = writer.registers.spelling(register, timeline.register(name)).size
            bits = parse(text, FLOAT if register.is_float else INTEGER, size, image)
            if register.upper:
                high, bits = divmod(bits, 1 << 8 * image.target.word)
                debugger.edit(register.upper, high, size)
            debugger.edit(name, bits, size)
        case _ if cell := _cell(command):
            area = writer.areas.shown(str(command.get("area")))
            kind = area.type.kind if area else writer.stack.kind_at(cell.start)
            bits = parse(text, kind, len(cell), image)
            debugger.edit(cell.start, bits, len(cell))


def _cell(command: Json) -> range | None:
    match command:
        case {"address": str(text), "size": int(size)} if re.fullmatch("0x[0-9a-f]{1,15}", text):
            return range(int(text, 16), int(text, 16) + size) if 0 < size <= _WIDEST else None
    return None

"""`trace`: each line as it runs, with what it changed."""

import functools
import itertools
import json
import math
from argparse import Namespace
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from harness import replay
from harness.diagnostics import Place, shorten
from harness.present.values import FLAGS, ShownValue
from harness.sources import DISK
from harness.text import KEEP_BYTES, legible, one_line, quoted_text

if TYPE_CHECKING:
    from harness.observe.changes import Change, Entry
    from harness.replay.timeline import Timeline

_CODE_WIDTH, _CHANGES_SHOWN, _TEXT_SHOWN = 28, 8, 200
_LETTERS = frozenset((0, *b"\t\n", *range(ord(" "), ord("~") + 1)))


def trace(arguments: Namespace) -> int:
    replay.require()
    from harness.cli.playback import playing

    if arguments.calls:
        from harness.cli.call_tree import trace_calls

        return trace_calls(arguments)

    with playing(arguments, echoes=False) as playback:
        from harness.observe.trace import Tracer
        from harness.replay.timeline import Stop

        timeline, end = playback.timeline, None
        tracer = Tracer(timeline, arguments.watch or (), arguments.function)
        if arguments.last:
            while timeline.run() is Stop.WAITING and playback.supply_input():
                pass
            playback.settle()
            end = timeline.now
            tracer.rewind(arguments.last)
        entries = tracer.entries(playback.supply_input, end)
        as_json = arguments.format == "json"
        for line in _json(entries, timeline, end) if as_json else _text(entries, timeline):
            print(line)
        if not arguments.last:
            playback.settle()
        return playback.report()


def _json(entries: Iterable["Entry"], timeline: "Timeline", end: int | None) -> Iterator[str]:
    """Steps count from 1, or back from `end`."""
    number, previous = 1, timeline.position.start
    if end is not None:
        previous = timeline.now
        number = -timeline.counts.between(previous, end)
    file_name = functools.cache(lambda path: legible(shorten(path)))
    for step, (place, *_), changes in entries:
        number, previous = number + timeline.counts.between(previous, step.moment), step.moment
        fields = {
            "step": number,
            "file": file_name(place.file),
            "line": place.line,
            "changes": [
                {"what": new.name, "old": _plain(old), "new": _plain(new)} for old, new in changes
            ],
            "output": _decoded(step.output),
        }
        yield json.dumps(fields if step.taken is None else {**fields, "taken": step.taken})


def _plain(value: ShownValue) -> int | float | str:
    """Flags are given by their letters, and JSON has no infinity and no NaN."""
    number = value.number
    return number if value.type.kind != FLAGS and math.isfinite(number) else value.literal


def _text(entries: Iterable["Entry"], timeline: "Timeline") -> Iterator[str]:
    image = timeline.image
    lines = functools.cache(DISK.lines)  # for C, which has no statements in the source map
    last_lines = {row.origin[0].file: row.origin[0] for row in image.rows}
    width = max(len(str(place)) for place in last_lines.values())

    @functools.cache
    def heading(origin: tuple[Place, ...]) -> str:
        file, line = origin[-1]
        written = image.source_map.text(origin[-1]) or "".join(lines(file)[line - 1 : line])
        statement = " ".join(written.split())
        return one_line(f"{origin[0]!s:<{width}}  {statement:<{_CODE_WIDTH}}")

    for step, origin, changes in entries:
        parts = list(_changes(changes, is_call=step.calls_out))
        if len(parts) > _CHANGES_SHOWN:
            parts[_CHANGES_SHOWN:] = [f"and {len(parts) - _CHANGES_SHOWN:,} more"]
        if step.input:
            parts.append(f"reads {quoted_text(step.input, _TEXT_SHOWN)}")
        if step.output:
            parts.append(f"prints {quoted_text(step.output, _TEXT_SHOWN)}")
        if step.taken is not None:
            parts.append("taken" if step.taken else "not taken")
        yield f"{heading(origin)}  {'   '.join(parts)}".rstrip()


def _changes(changes: list["Change"], *, is_call: bool) -> Iterator[str]:
    """Letters that a call puts side by side are shown as one text."""

    def run_of(item: tuple[int, "Change"]) -> int | None:
        index, (_, new) = item
        where = new.where
        if is_call and isinstance(where, range) and len(where) == 1 and new.number in _LETTERS:
            return where.start - index
        return None

    for start, group in itertools.groupby(enumerate(changes), run_of):
        run = [change for _, change in group]
        if start is None or len(run) == 1:
            yield from (one_line(f"{new.name}: {old.text} -> {new.text}") for old, new in run)
        else:
            text = quoted_text(bytes(each.new.bits for each in run), _TEXT_SHOWN)
            yield f"{one_line(run[0].new.name)}..{one_line(run[-1].new.name)}: -> {text}"


def _decoded(content: bytes) -> str:
    return legible(content.decode(errors=KEEP_BYTES))

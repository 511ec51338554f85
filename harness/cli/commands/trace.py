"""`trace`: each line as it runs, with what it changed."""

import functools
import io
import itertools
import json
import math
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from harness import replay
from harness.diagnostics import shorten
from harness.host.garbage import collector_paused
from harness.present.values import FLAGS, ShownValue
from harness.sources import DISK
from harness.text import KEEP_BYTES, legible, one_line, quoted_text

if TYPE_CHECKING:
    from harness.observe.sweep import TracedStep
    from harness.replay.timeline import Timeline

_CODE_WIDTH, _CHANGES_SHOWN, _TEXT_SHOWN = 28, 8, 200
_LETTERS = frozenset((0, *b"\t\n", *range(ord(" "), ord("~") + 1)))
_Change = tuple[ShownValue, ShownValue]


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
        if tracer.shows_all and isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(line_buffering=False, write_through=False)  # input flushes it
        steps = tracer.steps(playback.supply_input, end)
        if arguments.format == "json":
            lines = _json(steps, timeline, end, has_gaps=not tracer.shows_all)
        else:
            lines = _text(steps, timeline)
        with collector_paused():  # steps make many objects, and no cycles
            sys.stdout.writelines(lines)
        if not arguments.last:
            playback.settle()
        return playback.report()


def _json(
    steps: Iterable["TracedStep"], timeline: "Timeline", end: int | None, *, has_gaps: bool
) -> Iterator[str]:
    """Steps count from 1, or back from `end`."""
    from harness.replay.history.changes import StepVerdict

    number, previous = 1, timeline.position.start
    if end is not None:
        previous = timeline.now
        number = -timeline.counts.between(previous, end)

    @functools.cache
    def where(address: int) -> tuple[str, int]:
        file, line = timeline.image.origin(address)[0]
        return legible(shorten(file)), line

    for moment, address, changes, verdict, entry in steps:
        number += timeline.counts.between(previous, moment) if has_gaps else moment != previous
        (file, line), previous = where(address), moment
        fields = {
            "step": number,
            "file": file,
            "line": line,
            "changes": [
                {"what": new.name, "old": _plain(old), "new": _plain(new)} for old, new in changes
            ],
            "output": _decoded(entry.step.output) if entry else "",
        }
        if verdict is StepVerdict.SKIPPED:
            fields["skipped"] = True
        elif verdict:
            fields["taken"] = verdict is StepVerdict.TAKEN
        yield json.dumps(fields) + "\n"


def _plain(value: ShownValue) -> int | float | str:
    """Flags are given by their letters, and JSON has no infinity and no NaN."""
    number = value.number
    return number if value.type.kind != FLAGS and math.isfinite(number) else value.literal


def _text(steps: Iterable["TracedStep"], timeline: "Timeline") -> Iterator[str]:
    image = timeline.image
    lines = functools.cache(DISK.lines)  # for C, which has no statements in the source map
    last_lines = {row.origin[0].file: row.origin[0] for row in image.rows}
    width = max(len(str(place)) for place in last_lines.values())

    @functools.cache
    def heading(address: int) -> str:
        origin = image.origin(address)
        file, line = origin[-1]
        written = image.source_map.text(origin[-1]) or "".join(lines(file)[line - 1 : line])
        statement = " ".join(written.split())
        return one_line(f"{origin[0]!s:<{width}}  {statement:<{_CODE_WIDTH}}")

    for _, address, changes, verdict, entry in steps:
        if entry is None and verdict is None and len(changes) == 1:  # most steps
            yield f"{heading(address)}  {_change(*changes[0])}\n"
            continue
        if entry and entry.step.calls_out:
            parts = list(_changes_by_call(changes))
        else:
            parts = list(itertools.starmap(_change, changes))
        if len(parts) > _CHANGES_SHOWN:
            parts[_CHANGES_SHOWN:] = [f"and {len(parts) - _CHANGES_SHOWN:,} more"]
        if entry and entry.step.input:
            parts.append(f"reads {quoted_text(entry.step.input, _TEXT_SHOWN)}")
        if entry and entry.step.output:
            parts.append(f"prints {quoted_text(entry.step.output, _TEXT_SHOWN)}")
        if verdict:
            parts.append(verdict.value)
        yield f"{heading(address)}  {'   '.join(parts)}".rstrip() + "\n"


def _change(old: ShownValue, new: ShownValue) -> str:
    return one_line(f"{new.name}: {old.text} -> {new.text}")


def _changes_by_call(changes: Sequence[_Change]) -> Iterator[str]:
    """Letters that a call puts side by side are shown as one text."""

    def run_of(item: tuple[int, _Change]) -> int | None:
        index, (_, new) = item
        where = new.where
        if isinstance(where, range) and len(where) == 1 and new.number in _LETTERS:
            return where.start - index
        return None

    for start, group in itertools.groupby(enumerate(changes), run_of):
        run = [change for _, change in group]
        if start is None or len(run) == 1:
            yield from itertools.starmap(_change, run)
        else:
            text = quoted_text(bytes(new.bits for _, new in run), _TEXT_SHOWN)
            yield f"{one_line(run[0][1].name)}..{one_line(run[-1][1].name)}: -> {text}"


def _decoded(content: bytes) -> str:
    return legible(content.decode(errors=KEEP_BYTES))

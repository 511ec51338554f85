"""`trace --calls`: the tree of calls, as text or JSON."""

import functools
import json
import math
import sys
from argparse import Namespace
from collections.abc import Iterator

from harness.cli import output
from harness.cli.playback import playing
from harness.diagnostics import refuse, shorten
from harness.host.garbage import collector_paused
from harness.observe.calls.interfaces import Carrier
from harness.observe.calls.outline import Outline, as_lines
from harness.observe.calls.tree import MAX_CALLS, CallTree, Invocation
from harness.present.presenter import Presenter
from harness.present.values import floating, signed
from harness.replay.timeline import Timeline
from harness.source_map import FLOAT
from harness.text import count, legible

_WHOLE, _FOLDED = 5_000, 200  # rows
_REMEMBERED = 4096  # lines of JSON


def trace_calls(arguments: Namespace) -> int:
    for option in ("watch", "function", "last"):
        if getattr(arguments, option):
            raise refuse("usage", f"--{option} chooses steps, so it cannot go with --calls")
    with playing(arguments, echoes=True) as playback:
        timeline = playback.timeline
        tree = CallTree(timeline)
        while True:
            with collector_paused():
                tree.follow(timeline.interrupted)
            timeline.go(tree.time)
            if not playback.supply_input():
                break
        playback.settle()
        if tree.is_full:
            message = f"the program makes more than {MAX_CALLS:,} calls, which is too many to list"
            raise refuse("usage", message, tip="give it a smaller input, or try `profile`")
        lines = _json(tree, timeline) if arguments.format == "json" else _text(tree, timeline)
        sys.stdout.writelines(f"{line}\n" for line in lines)
        sys.stdout.flush()
        if not len(tree):
            output.say("note: the program made no calls")
        elif len(tree) > _WHOLE and arguments.format != "json":
            output.say(f"note: {count(len(tree), 'call')} are folded; --format json lists them all")
        return playback.report()


def _text(tree: CallTree, timeline: Timeline) -> Iterator[str]:
    return as_lines(Outline(timeline, Presenter(timeline), tree).rows(_WHOLE, _FOLDED))


def _json(tree: CallTree, timeline: Timeline) -> Iterator[str]:
    @functools.lru_cache(_REMEMBERED)
    def line(invocation: Invocation, depth: int, result: int | None) -> str:
        route, values = invocation
        name, arguments, _, carrier = route.interface
        place = timeline.image.origin(route.site)[0]
        fields = {
            "function": name,
            "depth": depth,
            "arguments": list(map(_number, arguments or (), values)),
            "result": None if carrier is None or result is None else _number(carrier, result),
            "file": file_name(place.file),
            "line": place.line,
        }
        return json.dumps(fields)

    file_name = functools.cache(lambda path: legible(shorten(path)))
    return map(line, tree.invocations, tree.depths(), tree.results)


def _number(carrier: Carrier, bits: int) -> int | float | str:
    """JSON has no infinity and no NaN."""
    kind, width = carrier.type_of(bits)
    number = (floating if kind == FLOAT else signed)(bits, width)
    return number if math.isfinite(number) else repr(number)

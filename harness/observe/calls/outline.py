"""The tree of calls as rows to read. A large one is folded, except around a moment of interest."""

from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from harness.diagnostics import Place
from harness.observe.calls.interfaces import Carrier
from harness.observe.calls.tree import TOP, CallTree, Linkage
from harness.present.names import AddressContext
from harness.present.presenter import Presenter
from harness.present.registers import RegisterView
from harness.replay.timeline import Timeline
from harness.source_map import INTEGER, TEXT
from harness.text import count, one_line, quoted_text

_FIRST, _NEAR, _LAST = 10, 3, 3  # the calls that are shown of a long series
_LEVELS = 12  # of the calls that the moment of interest is inside
_INDENTED = 30  # levels; a deeper call has its depth as a number
_TEXT_SHOWN, _TEXTS_KEPT = 40, 20_000
_NOTES = {Linkage.CALL: "", Linkage.TAIL_CALL: "tail call", Linkage.CALLBACK: "called back"}


class CallRow(NamedTuple):
    """A call or, with no `place`, a stretch of calls that is left out, from the one of `number`.

    `start` and `end` are times in the function's first step, and in the step after its return.
    """

    number: int
    depth: int
    call: str  # as in `fib(3)`
    start: int
    place: Place | None = None
    result: str | None = None
    end: int | None = None
    notes: tuple[str, ...] = ()
    is_running: bool = False

    def __str__(self) -> str:
        indent = "  " * min(self.depth, _INDENTED) + f"[{self.depth}] " * (self.depth > _INDENTED)
        result = "" if self.result is None else f" = {self.result}"
        notes = f"  ({'; '.join(self.notes)})" if self.notes else ""
        return f"{indent}{self.call}{result}{notes}"


def as_lines(rows: list[CallRow]) -> Iterator[str]:
    """Each follows the place of its call. An arrow marks the call that is running."""
    places = [one_line(str(row.place or "")) for row in rows]
    width = max(map(len, places), default=0)
    for place, row in zip(places, rows, strict=True):
        yield f"{place:<{width}}  {row}{'  <- you are here' if row.is_running else ''}"


class _Valued(NamedTuple):
    time: int
    carrier: Carrier
    bits: int


class Outline:
    def __init__(self, timeline: Timeline, presenter: Presenter, tree: CallTree) -> None:
        self._timeline, self._presenter, self.tree = timeline, presenter, tree
        self._lowest = min(each.start for each in timeline.image.sections)
        self._texts: dict[_Valued, str] = {}

    def rows(self, whole: int, folded: int, moment: int | None = None) -> list[CallRow]:
        """All, if there are at most `whole`; otherwise about `folded` of them."""
        tree = self.tree
        running = TOP if moment is None else tree.running(moment)
        if len(tree) <= whole:
            layout = [(call, depth, 0) for call, depth in enumerate(tree.depths())]
        else:
            latest = tree.lineage(TOP if moment is None else tree.latest(moment))
            just_left = list(takewhile(lambda each: each != running, latest))[-1:]
            layout = self._fold([*just_left, *tree.lineage(running)], folded)
        if len(self._texts) > _TEXTS_KEPT:
            self._texts.clear()
        self._write([it for call, _, gap in layout if not gap for it in self._values(call)])
        opened = {tree.parents[call] for call, _, _ in layout}
        return [
            CallRow(call, depth, f"... {count(gap, 'more call')}", tree.starts[call])
            if gap
            else self._row(call, depth, is_open=call in opened, is_running=call == running)
            for call, depth, gap in layout
        ]

    # Folding

    def _fold(self, path: list[int], limit: int) -> list[tuple[int, int, int]]:
        """Each row's call, its depth, and how many calls it leaves out, if it is a gap.

        Whole levels are opened while they fit, so that calls which are alike look alike.
        """
        tree, path, outer = self.tree, path[:_LEVELS], path[_LEVELS:]
        root = outer[0] if outer else TOP
        inner = dict(zip([*path, root], [None, *path], strict=True))
        shown = {call: self._children(call, near) for call, near in inner.items()}
        level = shown[root]
        while level:
            more = {it: self._children(it, None) for it in level if it not in shown}
            if sum(map(len, (*shown.values(), *more.values()))) > limit:
                break
            shown |= more
            level = [child for each in level for child in shown[each]]

        def inside(parent: int, depth: int) -> Iterator[tuple[int, int, int]]:
            expected = parent + 1
            for child in shown.get(parent, ()):
                if child != expected:
                    yield expected, depth, child - expected
                yield child, depth, 0
                yield from inside(child, depth + 1)
                expected = tree.stop(child)

        if not outer:
            return list(inside(root, 0))
        before, after = (0, 0, root + 1), (tree.stop(root), 0, len(tree) - tree.stop(root))
        return [before, *inside(root, 1), *([after] if after[-1] else [])]

    def _children(self, parent: int, near: int | None) -> list[int]:
        tree, stop = self.tree, self.tree.stop(parent)

        def later(call: int) -> Iterator[int]:
            while call < stop:
                yield call
                call = tree.stop(call)

        def earlier(call: int) -> Iterator[int]:
            while call - 1 > parent:
                call = next(it for it in tree.lineage(call - 1) if tree.parents[it] == parent)
                yield call

        found = set(islice(later(parent + 1), _FIRST + 1))
        if len(found) > _FIRST:
            found.update(islice(earlier(stop), _LAST))
            if near is not None:
                found.update(islice(earlier(near), _NEAR), islice(later(near), _NEAR + 1))
        return sorted(found)

    # Words

    def _row(self, call: int, depth: int, *, is_open: bool, is_running: bool) -> CallRow:
        tree, route = self.tree, self.tree.invocations[call].route
        interface, end = route.interface, tree.end(call)
        texts = [self._texts[each] for each in self._values(call)]
        result = None if tree.results[call] is None else texts.pop()
        first_other, names = len(interface.arguments or ()), self._presenter.names
        for index, each in enumerate(interface.others, first_other):
            texts[index] = f"{names.register(each.register).name}={texts[index]}"
        notes = [_NOTES[route.linkage]]
        if end is None and (tree.is_whole or not tree.is_open(call)):
            notes.append("never returned")
        elif end is None:
            notes.append("not yet returned")
        if not is_open and (inner := tree.stop(call) - call - 1):
            notes.append(f"{count(inner, 'call')} inside")
        arguments = "..." if interface.arguments is None else ", ".join(texts)
        if end is not None and route.linkage is Linkage.CALLBACK:
            end -= 1  # the library's own code has no step to go to
        return CallRow(
            call,
            depth,
            f"{one_line(interface.name)}({arguments})",
            tree.starts[call],
            self._timeline.image.origin(route.site)[0],
            result,
            end,
            tuple(filter(None, notes)),
            is_running,
        )

    def _values(self, call: int) -> Iterator[_Valued]:
        """Its arguments, its other registers and its result."""
        tree, (route, values) = self.tree, self.tree.invocations[call]
        _, arguments, others, result = route.interface
        for carrier, bits in zip((*(arguments or ()), *others), values, strict=True):
            yield _Valued(tree.starts[call], carrier, bits)
        if result and (given := tree.results[call]) is not None:
            yield _Valued(tree.end(call) or 0, result, given)

    def _write(self, values: list[_Valued]) -> None:
        """In the order of time, since an address is named, and its text read, as it was then."""
        timeline, now = self._timeline, self._timeline.now
        for each in sorted(set(values) - self._texts.keys(), key=lambda it: it.time):
            timeline.go(each.time)  # to the start of the step, before a library has done its work
            self._texts[each] = self._text(each.carrier, each.bits)
        timeline.now = now

    def _text(self, carrier: Carrier, bits: int) -> str:
        if carrier.is_pair:
            half = Carrier("", carrier.type._replace(width=carrier.type.width // 2), is_narrow=True)
            high, low = divmod(bits, 256**half.type.width)
            return f"({self._text(half, low)}, {self._text(half, high)})"
        presenter, element = self._presenter, carrier.type_of(bits)
        around = AddressContext()
        if carrier.type.kind == INTEGER and bits >= self._lowest:
            around, variable = presenter.context(), presenter.names.variables.at(bits)
            if carrier.is_text or (variable and variable.kind == TEXT):
                content = self._timeline.read(bits, _TEXT_SHOWN + 1)
                text = content.partition(b"\0")[0]
                is_legible = b"".join(text.split()).decode(errors="replace").isprintable()
                if content and is_legible and (text or carrier.is_text):
                    return quoted_text(text, _TEXT_SHOWN)
            element = carrier.type if presenter.names.pointer(bits, around) else element
        view = RegisterView("", "", element)
        return one_line(presenter.register(view, {"": bits}, around).text)

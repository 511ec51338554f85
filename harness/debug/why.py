"""The cause of a value, a step at a time: one sentence, and the values to ask about next."""

from collections.abc import Iterator
from typing import NamedTuple

from harness.arch.instruction import Access, Copy, Flow
from harness.debug.origins import to_origin
from harness.debug.session import DebugSession
from harness.explain import transfers
from harness.present.presenter import Presenter
from harness.present.values import DOUBLE, ShownValue
from harness.replay.timeline import Timeline
from harness.text import listing


class Derivation(NamedTuple):
    """Of the step at a `moment`. `sources` are as they were before it."""

    moment: int
    sentence: str
    sources: list[ShownValue]


def to_cause(session: DebugSession, presenter: Presenter, what: str | range) -> Derivation:
    """Go back to the step that wrote a register or some bytes, and say what it did."""
    timeline = session.timeline
    if sentence := to_origin(session, what):
        return Derivation(timeline.now, sentence, [])
    moment = timeline.now
    if isinstance(what, range):
        what = _last_part(timeline, what)
    timeline.step()
    result, timeline.now = presenter.value(what), moment
    step = _WritingStep(timeline, presenter)
    words, sources = step.register(what) if isinstance(what, str) else step.memory(what)
    value = f"the address `{result.pointer}`" if result.pointer else f"the value {result.literal}"
    return Derivation(moment, f"`{result.name}` got {value} {words}.", sources)


def _last_part(timeline: Timeline, cell: range) -> range:
    """Of an array, the element that the current step writes."""
    if len(cell) <= DOUBLE or (step := timeline.describe()) is None:
        return cell
    spans = (range(each.address, each.address + len(each.new)) for each in step.writes)
    parts = (range(max(it.start, cell.start), min(it.stop, cell.stop)) for it in spans)
    part = next(filter(None, parts), cell)
    return part if len(part) <= DOUBLE else part[:1]


class _WritingStep:
    """The current step. Each method gives the end of a sentence, and the values that it names."""

    def __init__(self, timeline: Timeline, presenter: Presenter) -> None:
        self._timeline, self._presenter = timeline, presenter
        self._analysed_as = timeline.target.emulation.analysed_as

    def register(self, name: str) -> tuple[str, list[ShownValue]]:
        transfer = transfers.into_register(self._timeline, self._analysed_as.get(name, name))
        if transfer is None or self._timeline.code.is_compiled(transfer.at):
            return self._unseen(), []
        if transfer.read:
            size = self._timeline.code.instructions[transfer.at].alignment or len(transfer.read)
            start = transfer.read.start  # a double may be loaded as two registers
            return self._loaded(range(start, start + size))
        sources = list(self._values(transfer.sources))
        if isinstance(transfer.effect, Access) or (transfer.sources and not sources):
            return "here", []
        if not sources:
            return "here, from the line itself", []
        if isinstance(transfer.effect, Copy) and not transfer.effect.offset:
            return f"here, copied from `{sources[0].name}`", sources
        return f"here, worked out from {listing(map(_with_value, sources))}", sources

    def memory(self, cell: range) -> tuple[str, list[ShownValue]]:
        timeline = self._timeline
        made = {} if timeline.code.is_compiled(timeline.pc) else transfers.stores(timeline)
        stores = {
            at: it for at, it in made.items() if at.start < cell.stop and cell.start < at.stop
        }
        if not stores:
            return self._unseen(), []
        sources = list(self._values([str(each.register) for each in stores.values()]))
        is_whole = all(any(address in each for each in stores) for address in cell)
        names = listing(f"`{each.name}`" for each in sources) if sources else ""
        how = f"stored from {names}" if names else "from the line itself"
        return f"here, {how}" if is_whole else f"here, in part {how}", sources

    def _loaded(self, cell: range) -> tuple[str, list[ShownValue]]:
        image = self._timeline.image
        section = image.section_at(cell.start)
        if section and section.executable and not self._presenter.names.variables.at(cell.start):
            return "here, from the line itself", []  # through a literal pool
        source = self._presenter.value(cell)
        return f"here, loaded from `{source.name}`", [source]

    def _unseen(self) -> str:
        """For a value that a library, the kernel or a line of C wrote."""
        code = self._timeline.code
        for at, each in transfers.step_at(code, self._timeline.pc):
            if each.flow is Flow.SYSTEM_CALL:
                return "from this system call"
            if each.flow is Flow.CALL and not code.is_compiled(at):
                name = code.callee_name(at)
                return f"from this call of `{name}`" if name else "from this call"
        return "here"

    def _values(self, analysed: list[str]) -> Iterator[ShownValue]:
        """Of the registers that are shown, so the upper half of a double is left out."""
        listed = self._presenter.views.listed
        for name in dict.fromkeys(analysed):
            shown = (it for it in listed if self._analysed_as.get(it, it) == name)
            yield from map(self._presenter.value, shown)


def _with_value(value: ShownValue) -> str:
    return f"`{value.name}` ({value.text})"

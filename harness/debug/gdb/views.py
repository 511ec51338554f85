"""The text that GDB shows of a moment: its stop screen, its frames and its heap."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice

from harness.debug.gdb.screen import RegisterCell, StopScreen, render
from harness.present.areas import Area
from harness.present.presenter import Presenter
from harness.replay.history.changes import StepVerdict
from harness.replay.timeline import Stop, Timeline
from harness.run.outcome import Reason
from harness.source_map import TEXT
from harness.sources import DISK, SourceStore

_COMPARED = 1 << 20  # bytes of each variable
_CHANGES_SHOWN = 8
_FRAMES_SHOWN, _BLOCKS_SHOWN, _ELEMENTS_SHOWN = 20, 20, 64
_VERDICTS = {
    StepVerdict.TAKEN: "The branch will be taken.",
    StepVerdict.NOT_TAKEN: "The branch will not be taken.",
    StepVerdict.SKIPPED: "The condition is false, so this instruction will be skipped.",
}


class Views:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._image = timeline, timeline.image
        self.presenter = Presenter(timeline)
        self._names = self.presenter.names
        self._last_contents: dict[int, bytes] = {}
        self._last_registers: dict[str, int] = {}
        files = {place.file for row in self._image.rows for place in row.origin}
        self._as_built = SourceStore({each: "\n".join(DISK.lines(each)) for each in files})

    def text(self, stop: Stop, notes: Sequence[str] = ()) -> str:
        """The screen. Its source is as it was built, whatever has been saved since."""
        screen, built = self.screen(stop), self._as_built
        if any(DISK.lines(each) != built.lines(each) for each in built.unsaved):
            notes = [*notes, "The source has been edited since. `run` builds it again."]
        return render(screen._replace(notes=[*screen.notes, *notes]), built)

    def screen(self, stop: Stop) -> StopScreen:
        """Changes are counted from the last call of this."""
        cells, self._last_registers = list(self._registers()), self._timeline.registers()
        place = self._image.place(self._timeline.pc)
        return StopScreen(cells, place, self._changes(), list(self._notes(stop)))

    def _notes(self, stop: Stop) -> Iterator[str]:
        timeline = self._timeline
        if timeline.problem:
            yield "The replay cannot go on from here. Start `debug` again with --live."
        elif (ending := timeline.ending) and ending.reason is Reason.EXIT:
            yield (
                f"The program exited with status {ending.status}. "
                "`reverse-step` goes back, `run` starts again and `quit` leaves."
            )
        elif ending:
            yield "The program cannot go on. `continue` explains why, and `reverse-step` goes back."
        elif stop is Stop.START:
            yield "This is the start of the run."
        if verdict := self.presenter.verdict():
            yield _VERDICTS[verdict]

    # Registers

    def register_named(self, word: str) -> str | None:
        """A label hides a register of its name, unless the word starts with `$`."""
        if not word.startswith("$") and word in self._image.labels:
            return None
        others = {word.removeprefix("$")} & self._timeline.registers().keys()
        return min(self._names.typed_register(word) or others, default=None)

    def _registers(self) -> Iterator[RegisterCell]:
        target = self._timeline.target
        always = set(target.convention.registers).difference(target.convention.reserved)
        for value in self.presenter.registers(self._last_registers):
            register = str(value.where)
            if register in always or self.presenter.views.is_used(register):
                yield RegisterCell(value.name, value.text, value.has_changed)

    # Memory

    def _changes(self) -> list[str]:
        contents = {
            each.address: self._timeline.read(each.address, min(each.size, _COMPARED))
            for each in self._names.variables
        }
        found = list(islice(self._differences(contents), _CHANGES_SHOWN + 1))
        self._last_contents = contents
        return [*found[:_CHANGES_SHOWN], "and more"] if found[_CHANGES_SHOWN:] else found

    def _differences(self, contents: dict[int, bytes]) -> Iterator[str]:
        around = self.presenter.context()
        for start, new in contents.items():
            old, variable = self._last_contents.get(start, new), self._names.variables.at(start)
            if old == new or variable is None:
                continue
            for at in range(0, len(new), variable.width):
                pair = old[at : at + variable.width], new[at : at + variable.width]
                if pair[0] != pair[1]:
                    was, now = (self.presenter.cell(start + at, each, around) for each in pair)
                    yield f"{now.name}: {was.text} -> {now.text}"

    # The stack

    def kept_for_caller(self, level: int) -> dict[str, int]:
        return self.presenter.stack.frames.kept_for_caller(level)

    def stack(self, first: int) -> Iterator[str]:
        frames = self.presenter.stack.now(_FRAMES_SHOWN + 1, first)
        for level, frame in enumerate(frames[:_FRAMES_SHOWN], first):
            yield f"#{level}  {frame.function} ({frame.place}), {len(frame.extent)} bytes"
            for message, place in frame.damage:
                yield f"    damaged: {message} by {place}" if place else f"    damaged: {message}"
            for slot in frame.slots:
                role = f"saved {slot.saved}" if slot.saved else slot.name
                yield f"    {slot.offset:10}{self._contents(slot.area):15} {role}".rstrip()
        if frames[_FRAMES_SHOWN:]:
            yield f"... `frames {first + _FRAMES_SHOWN}` shows older calls."

    # The heap

    def heap(self, first: int) -> Iterator[str]:
        """The blocks from one number on."""
        heap = self._timeline.heap()
        blocks = sorted((it for it in heap if it.number >= first), key=lambda it: it.number)
        areas = self.presenter.structures.areas(blocks[:_BLOCKS_SHOWN], heap)
        for block, area in zip(blocks, areas, strict=False):
            where = f" at {self._image.place(block.freed_at)}" if block.freed_at else ""
            freed = f", freed{where}" if block.is_freed else ""
            yield f"{area.name} ({area.place}), {block.size} bytes at {block.address:#x}{freed}"
            for field in area.fields or [area]:
                offset, name = field.extent.start - block.address, field.name.partition(".")[2]
                yield f"    {offset:<+10}{self._contents(field):15} {name}".rstrip()
        if blocks[_BLOCKS_SHOWN:]:
            yield f"... `heap {blocks[_BLOCKS_SHOWN].number}` shows later blocks."

    def _contents(self, area: Area) -> str:
        shown = range(min(area.length, _ELEMENTS_SHOWN))
        values = self.presenter.memory(area, shown, self.presenter.context())
        more = "..." if area.length > len(shown) else ""
        if area.type.kind == TEXT:
            text, terminator, _ = "".join(each.character for each in values).partition("\0")
            return json.dumps(text, ensure_ascii=False) + ("" if terminator else more)
        texts = ", ".join(each.text for each in values)
        return texts if area.length == 1 else f"{{{texts}{more}}}"

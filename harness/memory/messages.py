"""Messages for memory misuse: the object, where its address came from, and what was hit."""

import itertools
from collections.abc import Mapping
from typing import NamedTuple

from harness.analysis.kinds.rule import Mismatch
from harness.analysis.program import analyse
from harness.check.formatter import Formatter
from harness.check.kinds import wrong_kind
from harness.diagnostics import CallSite, Diagnostic, StepNote
from harness.memory import detector
from harness.memory.detector import LostLocal, MemoryAccess, MisuseRecord, Use
from harness.memory.intent import Intent, intent_of
from harness.memory.values import (
    Allocation,
    Execution,
    FailedCall,
    FailedOpen,
    LabelObject,
    ShadowFrame,
)
from harness.present.names import Names
from harness.present.variables import Variable
from harness.replay.timeline import Timeline
from harness.source_map import TEXT
from harness.systems.signatures import Takes
from harness.text import count


class Misuse(NamedTuple):
    """`written` is what a stray write has hit, and `read` what a stray read has."""

    diagnostic: Diagnostic
    moment: int
    written: range | None = None
    read: range | None = None


class _Wording(NamedTuple):
    message: str
    notes: list[tuple[str, Execution]]
    tip: str = ""


class MisuseMessages:
    def __init__(self, timeline: Timeline, names: Names, blocks: Mapping[int, Allocation]) -> None:
        self._timeline, self._image = timeline, timeline.image
        self._names, self._blocks = names, blocks

    def of(self, mistake: MisuseRecord) -> Misuse | None:
        """None if the rest of the run has shown that it was no mistake."""
        what, intent, written, read = mistake.what, Intent.MISTAKEN, None, None
        if isinstance(what, FailedCall):
            if _is_handled(what):
                return None
            wording = _unopened(what, what.cause) if what.cause else self._failure(what)
        elif isinstance(what, Use):
            wording = self._use(what)
        elif isinstance(what, LostLocal):
            wording = _lost(what)
        elif mistake.code == detector.INVALID_FREE:
            wording = self._invalid_free(what)
        else:
            if mistake.code == detector.OUT_OF_BOUNDS:
                variables, word = self._names.variables, self._image.target.word
                intent = intent_of(what, mistake.reach, variables, self._blocks, word)
            wording = self._touch(mistake, what)
            hit = _outside(what, mistake)
            written, read = (hit, None) if what.is_write else (None, hit)
        if intent is Intent.DELIBERATE:
            return None
        if intent is Intent.DOUBTFUL:
            waiver = f"add the comment `asmlab: ignore {mistake.code}` to the line"
            wording = wording._replace(tip=wording.tip or f"if that is meant, {waiver}")
        diagnostic = Diagnostic(
            mistake.code,
            wording.message,
            self._image.place(mistake.event.site),
            tuple(
                StepNote.at(self._moment(event), text, self._image.place(event.site))
                for text, event in wording.notes
            ),
            wording.tip,
            "warning" if intent is Intent.DOUBTFUL else "error",
            self._call_sites(mistake),
        )
        return Misuse(diagnostic, self._moment(mistake.event), written, read)

    def of_kind(self, mismatch: Mismatch, time: int) -> Misuse:
        diagnostic = wrong_kind(mismatch, Formatter(self._image))
        return Misuse(diagnostic, self._moment(Execution(mismatch.site, time)))

    def _failure(self, failure: FailedCall) -> _Wording:
        register = self._names.register(failure.register).name
        if failure.takes is Takes.DESCRIPTOR:
            number = self._image.target.signed(failure.value)
            cause = f"{number} in {register} is not a descriptor that is open for it"
            tip = "0 is the input and 1 the output; after opening a file, test the result"
        else:
            cause = f"it cannot use the memory at {failure.value:#x}, the address in {register}"
            tip = f"{register} must hold {failure.takes.value}, and the size must fit what is there"
        message = f"{failure.name} fails here, and the program does not test its result: {cause}"
        return _Wording(message, [], tip)

    def _use(self, use: Use) -> _Wording:
        block, load = use.value.block, Execution(use.value.site, use.value.time)
        source = "a part of a heap block" if block else "a stack slot"
        notes = [] if load == use.event else [(f"it was loaded here, from {source}", load)]
        if block:
            notes.append(("the block was allocated here", block.made))
            tip = "a new block holds whatever was there before; store to it first, or use `calloc`"
        else:
            tip = "the stack holds whatever was there before; store to the slot first"
        return _Wording(f"this {use.purpose} a value that was never written", notes, tip)

    def _invalid_free(self, access: MemoryAccess) -> _Wording:
        region = access.pointer.region
        if isinstance(region, Allocation):
            size = count(region.end - region.start, "byte")
            where = f"offset {access.address - region.start} of a block of {size}"
            return _Wording(
                f"{access.by} is given {where}, but needs the block's start",
                [("the block was allocated here", region.made)],
                "keep the address that you were given, and move a copy of it",
            )
        place = f"`{region.variable.name}`" if isinstance(region, LabelObject) else "the stack"
        return _Wording(
            f"{access.by} is given an address in {place}, which is not on the heap",
            self._origin(access, "that address"),
            "free only what `malloc` and its kin have given you",
        )

    def _touch(self, mistake: MisuseRecord, access: MemoryAccess) -> _Wording:
        region = access.pointer.region
        action = f"{access.by or 'this'} {'writes' if access.is_write else 'reads'}"
        if isinstance(region, LabelObject):
            return self._beyond_label(access, region, action)
        if isinstance(region, ShadowFrame):
            return self._beyond_frame(mistake, access, region, action)
        size, made = count(region.end - region.start, "byte"), "the block was allocated here"
        if region.freed and mistake.code != detector.OUT_OF_BOUNDS:
            notes = [("it was freed here", region.freed), (made, region.made)]
            if mistake.code == detector.DOUBLE_FREE:
                return _Wording(f"this frees a block of {size} for the second time", notes)
            where = f"offset {access.address - region.start} of a block of {size}"
            tip = "take what you need from a block before you free it"
            return _Wording(f"{action} {where} that has been freed", notes, tip)
        where = f"{count(access.size, 'byte')} at offset {access.address - region.start}"
        message, notes = f"{action} {where} of a heap block of {size}", [(made, region.made)]
        first = _first_outside(access)
        hit = next((it for it in self._blocks.values() if it.start <= first < it.end), None)
        if hit and hit.made.time < access.event.time:
            message += f"; it {'overwrites' if access.is_write else 'gets part of'} another block"
            notes.append(("that other block was allocated here", hit.made))
        return _Wording(message, notes)

    def _beyond_label(self, access: MemoryAccess, label: LabelObject, action: str) -> _Wording:
        name, offset = label.variable.name, access.address - label.start
        where = f"`{name}{offset:+}`" if offset else f"`{name}`"
        has, tip = f"`{name}` has {count(label.variable.size, 'byte')}", ""
        if offset < 0:
            message = f"{action} {where}, which is before the start of `{name}`"
        elif access.address >= label.end:
            message = f"{action} {where}, but {has}"
        elif access.is_string:
            message = f"{action} a string past the end of `{name}`, as no zero byte ends it"
            tip = "end the string with a zero byte, and leave room for that byte"
        else:
            message = f"{action} {count(access.size, 'byte')} at {where}, but {has}"
            tip = "" if access.by else _narrower(label.variable, access)
        first = _first_outside(access)
        if hit := self._names.variables.at(first):
            cell = self._names.cell(first - (first - hit.address) % hit.width, hit.width)
            verb = "overwrites" if access.is_write else "runs into" if access.by else "gets"
            message += f"; it {verb} `{cell}`"
        return _Wording(message, self._origin(access, f"the address of `{name}`"), tip)

    def _beyond_frame(
        self, mistake: MisuseRecord, access: MemoryAccess, frame: ShadowFrame, action: str
    ) -> _Wording:
        owner = f"the frame of `{self._function(access.pointer.site)}`"
        notes = self._origin(access, "an address in that frame")
        if frame.returned and mistake.code == detector.RETURNED_FRAME:
            notes.append(("the function returned here", frame.returned))
            tip = "let the caller pass in the memory, or keep the data at a label"
            return _Wording(f"{action} memory in {owner}, which has returned", notes, tip)
        if mistake.return_slot is not None:
            return _Wording(f"{action} over a saved return address, by way of {owner}", notes)
        has = count(frame.end - frame.start, "byte")
        return _Wording(f"{action} past the end of {owner}, which has {has}", notes)

    def _origin(self, access: MemoryAccess, what: str) -> list[tuple[str, Execution]]:
        pointer, image = access.pointer, self._image
        if not pointer.register or image.place(pointer.site) == image.place(access.event.site):
            return []
        name = self._names.register(pointer.register, image.origin(pointer.site)).name
        return [(f"{name} got {what} here", Execution(pointer.site, pointer.time))]

    def _call_sites(self, mistake: MisuseRecord) -> tuple[CallSite, ...]:
        sites = mistake.calls[:-1]
        if sites[:1] == [mistake.event.site]:  # the call to the library
            sites = sites[1:]
        return tuple(
            CallSite(self._function(site), self._image.place(site), len(list(repeats)))
            for site, repeats in itertools.groupby(sites)
        )

    def _function(self, site: int) -> str:
        functions = analyse(self._image).functions_at(site)
        return self._image.name(functions[0].entry if functions else site)

    def _moment(self, event: Execution) -> int:
        timeline, now = self._timeline, self._timeline.now
        timeline.go(event.time)
        moment, timeline.now = timeline.now, now
        return moment


def _narrower(variable: Variable, access: MemoryAccess) -> str:
    """The tip for a load or store that is wider than the values which a label declares."""
    if not variable.is_typed or variable.kind == TEXT or variable.width >= access.size:
        return ""
    verb, width = "store" if access.is_write else "load", count(variable.width, "byte")
    return f"{verb} only {width}, or declare `{variable.name}` with values of {access.size} bytes"


def _is_handled(failure: FailedCall) -> bool:
    """A program that tests only what it reads takes a missing file for an empty one."""
    return failure.is_seen and (failure.cause is None or failure.cause.is_seen)


def _unopened(failure: FailedCall, cause: FailedOpen) -> _Wording:
    name = f"`{cause.path}`" if cause.path.isprintable() else repr(cause.path)
    if cause.path.endswith("\n"):
        tip = "the name ends with the newline that was typed; store a zero byte over it"
    elif cause.is_missing and not cause.path.startswith("/"):
        tip = "the file is looked for from the folder in which you run the program"
    else:
        tip = "test the result of opening a file before you use it"
    message = f"{failure.name} fails here, since {name} could not be opened: {cause.reason}"
    note = "opening it fails here, and the program goes on as if it had worked"
    return _Wording(message, [(note, Execution(cause.site, cause.time))], tip)


def _lost(local: LostLocal) -> _Wording:
    return _Wording(
        "this loads a value that was kept below the stack pointer, and has been overwritten",
        [("it was stored here", local.stored), ("it was overwritten here", local.overwritten)],
        "lower the stack pointer to make room for the value before you store it",
    )


def _first_outside(access: MemoryAccess) -> int:
    region = access.pointer.region
    return access.address if access.address < region.start else max(access.address, region.end)


def _outside(access: MemoryAccess, mistake: MisuseRecord) -> range:
    """What an access and its repeats have hit, less the object that they were meant for."""
    region, reach = access.pointer.region, mistake.reach
    if mistake.code != detector.OUT_OF_BOUNDS or mistake.return_slot is not None:
        return reach
    return range(region.end, reach.stop) if region.start <= reach.start < region.end else reach

"""The origin of a bad value, traced back through the replay to the step that produced it."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from harness.arch.instruction import DESTINATION, Access, Copy
from harness.diagnostics import Note, Place, StepNote
from harness.explain import transfers
from harness.explain.context import CrashContext
from harness.systems.machine import read_word

if TYPE_CHECKING:
    from harness.explain.crash_replay import CrashReplay
    from harness.memory.check import Misuse
    from harness.replay.timeline import Timeline

_MAX_STEPS, _MAX_NOTES = 32, 3
_FRAME = 1 << 16  # bytes from the stack pointer, within which a slot is taken for a local


@dataclass
class Origin:
    """`trail` is each instruction that the value passed through, with the register that held it.

    If it `is_whole`, nothing else had a part in the value. `loads` are moments, with their bytes.
    """

    trail: list[tuple[int, str]]
    is_whole: bool = False
    loads: list[tuple[int, range]] = field(default_factory=list)
    stores: list[int] = field(default_factory=list)
    notes: tuple[Note, ...] = ()
    tip: str = ""


def trace(context: CrashContext, register: str) -> Origin:
    """Where the value that the crashing instruction found in a register came from."""
    sources = context.sources(context.at, register)
    origin = Origin([(context.at, name) for name in dict.fromkeys([register, *sources])])
    if context.replayed and context.is_in_c:
        _Tracer(context, context.replayed, origin).follow_argument(context.registers.get(register))
    elif len(sources) == 1 and context.replayed:
        _Tracer(context, context.replayed, origin).follow(sources[0])
    elif len(sources) == 1:
        _infer(context, origin, sources[0])
    return _with_misuses(context, origin)


def trace_destination(context: CrashContext) -> Origin:
    """Where a jump through a register got its address. It may have loaded that itself."""
    register = str(context.instruction.target)
    if register != DESTINATION:
        return trace(context, register)
    origin = Origin([(context.at, register)])
    if context.instruction.access and context.replayed:
        _Tracer(context, context.replayed, origin).follow_destination()
    return _with_misuses(context, origin)


def _with_misuses(context: CrashContext, origin: Origin) -> Origin:
    """A stray store or load, if the value came through one, is the thing to mend."""
    if origin.stores and (
        stray := stray_write(context, {*map(context.image.place, origin.stores)})
    ):
        origin.notes = (*stray, *(each for each in origin.notes if each.place != stray[0].place))
        origin.tip = "mend that store first; the crash follows from it"
    elif read := _stray_read(context, origin):
        # A load that starts in its own variable may have been meant to take that one's address.
        is_astray = origin.loads[0][1].start in (read.read or ())
        cure = origin.tip if origin.tip and not is_astray else "the crash follows from it"
        origin.notes, origin.tip = _earlier(read), f"mend that load first; {cure}"
    others = {each.place: each for each in origin.notes}
    if origin.trail[0][1] != DESTINATION:  # or the crashing line has itself loaded the value
        others.pop(context.image.place(context.at), None)
    origin.notes = (*_first_overrun(context), *others.values())[:_MAX_NOTES]
    return origin


def stray_write(
    context: CrashContext, places: Container[Place | None] | None = None
) -> tuple[Note, ...]:
    """A note on the first write outside its object: at some lines, or a sure one anywhere."""
    for misuse in context.replayed.misuses if context.replayed else ():
        found = misuse.diagnostic
        if misuse.written and (
            found.severity == "error" if places is None else found.place in places
        ):
            return _earlier(misuse)
    return ()


def _stray_read(context: CrashContext, origin: Origin) -> "Misuse | None":
    """A load that took the value from outside the object that it was meant for."""
    lines = {context.image.place(at) for at, _ in origin.trail} - {context.image.place(context.at)}
    for misuse in context.replayed.misuses if context.replayed and origin.loads else ():
        found, read = misuse.diagnostic, misuse.read or ()
        if found.severity == "error" and found.place in lines:
            if any(slot[-1] in read for _, slot in origin.loads):
                return misuse
    return None


def _first_overrun(context: CrashContext) -> tuple[Note, ...]:
    """A note on where the crashing line left its object, in an earlier round of its loop."""
    for misuse in context.replayed.misuses if context.replayed and not context.inside else ():
        found = misuse.diagnostic
        if found.place == context.image.place(context.at) and (misuse.written or misuse.read):
            return _earlier(misuse)
    return ()


def _earlier(misuse: "Misuse") -> tuple[Note, ...]:
    found = misuse.diagnostic
    return (StepNote.at(misuse.moment, f"earlier, {found.message}", found.place),)


class _Tracer:
    """A backward walk. Each method looks at one step, and gives the next register to follow."""

    def __init__(self, context: CrashContext, replayed: "CrashReplay", origin: Origin) -> None:
        self._scene, self._past, self._origin = context, replayed, origin
        self._timeline = replayed.at_crash()
        self._is_exact = True  # the value has only been copied since
        self._is_stepped = False  # a loop has moved it, so its earlier values may all be good

    def follow_argument(self, value: int | None) -> None:
        """A line of C is one step, so the trail starts at the call that passed the value."""
        for call in self._timeline.calls(limit=1):
            if call.time is not None:
                self._timeline.go(call.time)
                arguments = self._scene.convention.arguments
                passed = [name for name in arguments if self._timeline.register(name) == value]
                if passed:
                    self.follow(passed[0])

    def follow_destination(self) -> None:
        context = self._scene
        transfer = transfers.into_destination(self._timeline)
        if transfer and transfer.read and isinstance(load := transfer.effect, Access):
            value = read_word(self._timeline, transfer.read.start) or 0
            got = f"{DESTINATION} got {_in_words(context, value)}"
            self._is_exact = False  # no tip on how to load an address fits a jump
            if source := self._loaded(transfer.at, load, transfer.read, value, got):
                self._origin.trail.append((self._timeline.pc, source))
                self.follow(source)

    def follow(self, register: str) -> None:
        timeline, origin = self._timeline, self._origin
        origin.is_whole = True
        for _ in range(_MAX_STEPS):
            value = timeline.register(register)
            if not timeline.to_last_write(register):
                origin.is_whole &= not self._past.is_spent
                return
            origin.trail.append((timeline.pc, register))
            if (source := self._written(register, value)) is None:
                return
            register = source
            origin.trail.append((timeline.pc, register))
        origin.is_whole = False

    def _written(self, register: str, value: int) -> str | None:
        context, timeline = self._scene, self._timeline
        got = f"{context.written(register, timeline.pc)} got {_in_words(context, value)}"
        if (transfer := transfers.into_register(timeline, register)) is None:
            self._note(f"{got} from this call")
            return None
        at, effect, sources, slot = transfer
        if isinstance(effect, Access):
            return self._loaded(at, effect, slot, value, got)
        values = {name: timeline.register(name) for name in sources if name in context.registers}
        if isinstance(effect, Copy) and list(values.values()) == [value]:
            return sources[0]
        self._note(f"{got} here")
        self._is_exact = False
        pointers = [name for name, held in values.items() if timeline.read(held, 1)]
        is_cut = isinstance(effect, Copy) and effect.narrow and not effect.offset
        if is_cut and values and not self._is_stepped:
            self._origin.tip = "an address needs all 64 bits of an x register"
        suspects = [name for name in values if name not in pointers] or pointers
        self._origin.is_whole &= len(set(sources)) == len(values) <= 1
        self._is_stepped |= suspects in ([register], pointers)
        return suspects[0] if len(suspects) == 1 else None

    def _loaded(
        self, at: int, load: Access, slot: range | None, value: int, got: str
    ) -> str | None:
        context, timeline = self._scene, self._timeline
        if slot is None:
            self._origin.is_whole = False
            return None
        name, is_first = variable_at(context, slot.start), not self._origin.loads
        self._origin.loads.append((timeline.now, slot))
        contents = f", the contents of `{name}`" if name else ""
        loaded = note_now(context, timeline, f"{got} here{contents}")
        is_local = abs(slot.start - timeline.register(context.convention.stack_pointer)) < _FRAME
        if is_first and self._is_exact:
            if name and _fixed_address(context, at) is not None:
                self._origin.tip = _address_tip(context, at, str(load.register), name, value)
            elif not value and not is_local and load.size == context.target.word:
                self._origin.tip = "if 0 can be there, as at the end of a list, test for it first"
        was_stored = timeline.to_last_write(slot)
        source = register_stored(context, timeline, slot) if was_stored else None
        if was_stored:
            self._origin.stores.append(timeline.pc)
        is_same_function = context.function_at(timeline.pc) is context.function_at(at)
        is_spill = source is not None and is_local and is_same_function
        if not self._is_stepped and (name or not is_spill):
            self._origin.notes += loaded
            if was_stored:
                self._note(f"`{name}` was last written here" if name else "it was stored here")
        self._origin.is_whole &= source is not None or not (was_stored or self._past.is_spent)
        return source

    def _note(self, message: str) -> None:
        if not self._is_stepped:
            self._origin.notes += note_now(self._scene, self._timeline, message)


def note_now(context: CrashContext, timeline: "Timeline", message: str) -> tuple[Note, ...]:
    """A note on the current step, if it has a line."""
    return tuple(StepNote.at(timeline.now, *each) for each in context.note(timeline.pc, message))


def register_stored(context: CrashContext, timeline: "Timeline", slot: range) -> str | None:
    """The register that the current step stores in exactly these bytes."""
    store = transfers.stores(timeline).get(slot)
    return str(store.register) if store and store.register in context.registers else None


def _infer(context: CrashContext, origin: Origin, register: str) -> None:
    """With no replay, the analysis may know the line. It counts if it gives the value seen."""
    value = context.registers.get(register)
    setters = {state.registers[register].origin for state in context.states_at(context.at)}
    if value is None or len(setters) != 1 or (at := setters.pop()) is None:
        return
    origin.trail.append((at, register))
    got = f"{context.written(register, at)} got {_in_words(context, value)} here"
    address, access = _fixed_address(context, at), context.code.instructions[at].access
    if address is not None and access and (name := variable_at(context, address)):
        if read_word(context.machine, address, access.size) == value:
            origin.notes = context.note(at, f"{got}, the contents of `{name}`")
            origin.tip = _address_tip(context, at, register, name, value)
    elif all(state.registers[register].base is None for state in context.states_at(context.at)):
        origin.notes = context.note(at, got)


def _fixed_address(context: CrashContext, at: int) -> int | None:
    """The address that an instruction always loads from, if there is one."""
    access, states = context.code.instructions[at].access, context.states_at(at)
    if access is None or access.is_store or access.indexed or not states:
        return None
    if isinstance(access.base, int):
        return access.base + access.offset
    base = states[0].registers[access.base]
    return base.offset + access.offset if base.base is None else None


def variable_at(context: CrashContext, address: int) -> str:
    """The name of the variable at an address. A literal pool's entry has none."""
    label = context.image.label_at(address)
    is_named = label and label.address not in context.code.instructions
    if context.code.is_data(address) and not context.names.variables.at(address):
        return ""  # a literal pool may follow a label of data
    return context.image.name(address) if is_named and context.image.section_at(address) else ""


def _address_tip(context: CrashContext, at: int, register: str, name: str, value: int) -> str:
    load = context.phrase("load_address", context.written(register, at), name)
    tip = f"for the address of `{name}`, write {load}"
    return tip if value else f"if `{name}` is a pointer, set it before this; {tip}"


def _in_words(context: CrashContext, value: int) -> str:
    label = context.image.label_at(value)
    if label and label.address == value:
        return f"the address of `{label.name}`"
    return f"the value {context.number(value)}"

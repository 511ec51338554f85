"""A moment of the timeline, in the user's own terms."""

from collections.abc import Iterator
from itertools import islice

from harness.arch.instruction import Flow
from harness.debug.gdb.screen import Cell, StopScreen
from harness.present.frames import Frames
from harness.present.names import AddressContext, Names, Written, floating, signed
from harness.replay.timeline import Stop, Timeline
from harness.run.outcome import Reason

_COMPARED = 1 << 20  # bytes of each variable
_CHANGES_SHOWN = 8
_FRAMES_SHOWN, _SLOTS_SHOWN = 20, 32
_DOUBLE = 8


class Views:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._image, self._target = timeline, timeline.image, timeline.target
        self._convention = self._target.convention
        self._names, self._frames = Names(self._image), Frames(timeline)
        self._spell = self._image.executable.system.spell
        self._written = self._registers_written()
        self._last_contents: dict[int, bytes] = {}
        self._last_bits: dict[str, object] = {}

    def screen(self, stop: Stop) -> StopScreen:
        """Changes are counted from the last call of this."""
        cells = []
        for key, (name, value, bits) in self._registers().items():
            cells.append(Cell(name, value, self._last_bits.get(key, bits) != bits))
            self._last_bits[key] = bits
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
        if not timeline.position.has_ended and (taken := self._will_branch()) is not None:
            yield f"The branch will {'' if taken else 'not '}be taken."

    def _will_branch(self) -> bool | None:
        """Only a branch is tried out, since any other step may be a long call of a library."""
        timeline = self._timeline
        own = map(timeline.code.instructions.get, range(timeline.pc, timeline.steps[timeline.pc]))
        step = timeline.describe() if any(it and it.flow is Flow.BRANCH for it in own) else None
        return step.taken if step else None

    def _around(self) -> AddressContext:
        stack = self._timeline.register(self._convention.stack_pointer)
        blocks = (range(each.address, each.address + each.size) for each in self._timeline.heap())
        return AddressContext(stack, sorted(blocks, key=lambda each: each.start))

    # Registers

    def register_named(self, word: str) -> str | None:
        """GDB puts `$` before every register, and some dialects do not."""
        bare = word.removeprefix("$")
        if word == bare and word in self._image.labels:
            return None
        found = self._names.meanings(bare) or self._names.meanings(f"${bare}")
        return min(found or {bare} & self._timeline.registers().keys(), default=None)

    def _registers_written(self) -> dict[str, set[Written]]:
        """The names and sizes under which the code writes each. A double may fill two registers."""
        found: dict[str, set[Written]] = {}
        for address, instruction in self._timeline.code.instructions.items():
            floats = [it for it in instruction.writes if it in self._convention.float_registers]
            is_pair = len(floats) > 1 and self._target.word < _DOUBLE
            for register in floats[:1] if is_pair else instruction.writes:
                written = self._names.register(register, self._image.origin(address))
                found.setdefault(register, set()).add(
                    written._replace(size=_DOUBLE) if is_pair else written
                )
        return found

    def _registers(self) -> dict[str, tuple[str, str, object]]:
        """For each that is shown: its name, its value, and the bits that tell if it has changed."""
        values, around, convention = self._timeline.registers(), self._around(), self._convention
        found: dict[str, tuple[str, str, object]] = {}
        for register in convention.registers:
            if register not in convention.reserved:
                bits = values[register]
                name, size = self._as_written(register, bits)
                value = self._names.register_value(register, bits, size, around)
                is_address = value.isdecimal() and self._timeline.read(bits, 1)
                found[register] = name, hex(bits) if is_address else value, bits
        for register, following in zip(
            convention.float_registers, (*convention.float_registers[1:], ""), strict=True
        ):
            if register in self._written:
                size, bits = max(each.size for each in self._written[register]), values[register]
                if size > self._target.word and following:
                    bits |= values[following] << 8 * self._target.word
                value = self._names.register_value(register, bits, size)
                found[register] = self._spell(register), value, bits
        emulation = self._target.emulation
        holders = {register for register, _ in emulation.flags.values()}
        for register, analysed_as in emulation.analysed_as.items():
            if analysed_as in self._written and register in holders:
                flags = " ".join(name for name, is_set in self._timeline.flags().items() if is_set)
                found[register] = "flags", flags or "none", flags
            elif analysed_as in self._written:
                found[register] = register, self._names.value(values[register]), values[register]
        return found

    def _as_written(self, register: str, bits: int) -> Written:
        """A negative number in the low half of a register is shown under that half's name."""
        whole = self._names.register(register)
        for half in sorted(self._written.get(register, ())):
            if half.size < whole.size and bits >> 8 * half.size == 0 > signed(bits, half.size):
                return half
        return whole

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
        names = self._names
        for start, new in contents.items():
            old, variable = self._last_contents.get(start, new), names.variables.at(start)
            if old == new or variable is None:
                continue
            for offset in range(0, len(new), variable.width):
                was, now = (each[offset : offset + variable.width] for each in (old, new))
                if was != now:
                    at = start + offset
                    cell = names.cell(at, variable.width)
                    yield f"{cell}: {names.content(at, was)} -> {names.content(at, now)}"

    # The stack

    def kept_for_caller(self, level: int) -> dict[str, int]:
        """The callee-saved registers as the caller of a frame will get them back."""
        values = self._timeline.registers()
        for frame in self._frames.now(level + 1):
            for register, slot in frame.saved.items():
                values[register] = int.from_bytes(slot.content, self._target.byte_order)
        kept = self._convention.callee_saved
        return {each: values[each] for each in self._convention.registers if each in kept}

    def stack(self) -> Iterator[str]:
        frames, around = self._frames.now(_FRAMES_SHOWN + 1), self._around()
        for level, frame in enumerate(frames[:_FRAMES_SHOWN]):
            yield f"#{level}  {frame.function} ({frame.place}), {len(frame.extent)} bytes"
            for slot in frame.slots[:_SLOTS_SHOWN]:
                bits = int.from_bytes(slot.content, self._target.byte_order)
                size = len(slot.content)
                value = (
                    repr(floating(bits, size))
                    if slot.is_float
                    else self._names.value(bits, size, around)
                )
                role = f"saved {self._spell(slot.saved)}" if slot.saved else ""
                yield f"    {self._names.address(slot.address, around):10}{value:16}{role}".rstrip()
            if frame.slots[_SLOTS_SHOWN:]:
                yield "    ..."
        if frames[_FRAMES_SHOWN:]:
            yield "... `bt` lists more calls."

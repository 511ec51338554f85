"""The registers as the page shows them: by the names that the lines nearby give them."""

import functools
from typing import NamedTuple

from harness.analysis.program import analyse
from harness.present.names import Names, Written, floating
from harness.replay.history.changes import Step
from harness.replay.timeline import Timeline
from harness.view.panels.cells import Cells
from harness.view.wire import Json

_DOUBLE = 8


class Register(NamedTuple):
    """Where a double takes two registers, `upper` is the second."""

    id: str
    is_used: bool
    is_float: bool
    upper: str | None = None


class Registers:
    def __init__(self, timeline: Timeline, names: Names) -> None:
        self._timeline, self._names, self._target = timeline, names, timeline.target
        self._analysis = analyse(timeline.image)
        instructions = timeline.code.instructions.values()
        self._mentioned = {name for each in instructions for name in (*each.reads, *each.writes)}
        self._mentions = functools.cache(self._mentions_in)
        self.all = {each.id: each for each in (*self._whole(), *self._floats())}

    def message(self, previous: Step | None, cells: Cells) -> Json:
        changes, values = previous.registers if previous else {}, self._timeline.registers()
        flags = []
        for name, (register, bit) in self._target.emulation.flags.items():
            old, new = changes.get(register, (values[register], values[register]))
            if self._is_mentioned(register):
                is_set, has_changed = values[register] >> bit & 1, (old ^ new) >> bit & 1
                flags.append({"name": name, "set": bool(is_set), "changed": bool(has_changed)})
        registers = [
            {
                **self._register(it, values, cells),
                "changed": it.id in changes or it.upper in changes,
            }
            for it in self.all.values()
        ]
        return {"registers": registers, "flags": flags}

    def spelling(self, register: Register, bits: int) -> Written:
        """A name for the low half is used only while the rest is zero."""
        pc, home = self._timeline.pc, self._names.register(register.id)
        functions = self._analysis.functions_at(pc)
        mentions = self._mentions(functions[0].entry).get(register.id, ()) if functions else ()
        _, written = min(mentions, key=lambda it: abs(it[0] - pc), default=(pc, home))
        if register.upper or written.size > self._target.word:
            return written._replace(size=_DOUBLE)
        return home if bits >> 8 * written.size else written

    def _register(self, register: Register, values: dict[str, int], cells: Cells) -> Json:
        bits, word = values[register.id], self._target.word
        name, size = self.spelling(register, bits)
        if register.upper:
            bits |= values[register.upper] << 8 * word
        convention, pointer, character = self._target.convention, None, ""
        if register.is_float:
            number = repr(floating(bits, size))
        elif register.id == convention.stack_pointer:
            number = hex(bits)
        else:
            is_address = register.id in (convention.link, *self._timeline.kernel_registers)
            number = cells.number(bits, size, is_address=is_address)
            pointer, character = cells.pointer(bits, size), _character(bits)
        return {
            "id": register.id,
            "name": name,
            "home": self._names.register(register.id).name,
            "signed": number,
            "hex": hex(bits),
            "char": character,
            "pointer": pointer,
            "used": register.is_used,
        }

    def _is_mentioned(self, register: str) -> bool:
        return self._target.emulation.analysed_as.get(register, register) in self._mentioned

    def _whole(self) -> list[Register]:
        convention, emulation = self._target.convention, self._target.emulation
        hidden = {
            "pc",
            *convention.float_registers,
            *(name for name, _ in emulation.flags.values()),
        }
        others = [it for it in emulation.registers if it not in hidden and self._is_mentioned(it)]
        implicit = (*convention.reserved, *convention.constant)
        return [
            Register(name, self._is_mentioned(name) and name not in implicit, is_float=False)
            for name in dict.fromkeys((*convention.registers, *others))
            if name in emulation.registers
        ] + [Register(it, is_used=True, is_float=False) for it in self._timeline.kernel_registers]

    def _floats(self) -> list[Register]:
        floats, pairs = self._target.convention.float_registers, {}
        if self._target.word < _DOUBLE:
            uses = {
                frozenset(names)
                for it in self._timeline.code.instructions.values()
                for names in (it.reads, it.writes)
            }
            halves = zip(floats[::2], floats[1::2], strict=True)
            pairs = {low: high for low, high in halves if any({low, high} <= each for each in uses)}
        return [
            Register(name, is_used=True, is_float=True, upper=pairs.get(name))
            for name in floats
            if self._is_mentioned(name) and name not in pairs.values()
        ]

    def _mentions_in(self, entry: int) -> dict[str, list[tuple[int, Written]]]:
        """Where a function's lines name each register."""
        found: dict[str, list[tuple[int, Written]]] = {}
        for address in self._analysis.functions[entry].body:
            instruction, origin = (
                self._timeline.code.instructions[address],
                self._timeline.image.origin(address),
            )
            for register in {*instruction.reads, *instruction.writes}:
                if written := self._names.written(register, origin):
                    found.setdefault(register, []).append((address, written))
        return found


def _character(bits: int) -> str:
    is_shown = bits < 128 and (chr(bits).isprintable() or chr(bits) in "\n\t")
    return ascii(chr(bits)) if is_shown else ""

"""MARS's keyboard and text display, and the LED display and keypad of Pitt's MARS.

Where MARS would lose a key from a terminal, or an interrupt that comes too soon, these hold it.
"""

import re
from collections.abc import Container
from dataclasses import dataclass
from types import MappingProxyType

from harness.arch.mips import MIPS_REGISTERS
from harness.systems.devices import Stroke
from harness.systems.kernel_mode import KernelMode, Processor
from harness.systems.machine import Layout, StoppedMachine, read_word
from harness.systems.mars import runtime
from harness.systems.mars.displays import LED

_WORD = 4
_KEY_CONTROL, _KEY, _DISPLAY_CONTROL, _CHARACTER = range(0xFFFF_0000, 0xFFFF_0010, _WORD)
_NEAR_DEVICES = range(
    0xFFFF_0000, 0xFFFF_8000
)  # a higher address is a null pointer's, less a little
_FRAME_REGISTERS = ("$fp", "$sp")
_READY, _INTERRUPTS = 1, 2  # bits of a control register
_KEYBOARD_CAUSE, _DISPLAY_CAUSE = 0x100, 0x200
_MOVE_CURSOR = 7
_FIRST_ACCESS_OPCODE = 0x20
_AT, _IMMEDIATE_OPCODES = 1, range(0x08, 0x10)  # addi to lui
_PATIENCE = 64  # ticks for which a key that has interrupted waits to be read

LED_FRAME = 0xFFFE_0000  # where we keep the pixels as they were last shown
_REPAINT, _KEYPAD = _KEY_CONTROL, _KEY
_ARROWS = {
    "ArrowUp": b"\x1b[A",
    "ArrowDown": b"\x1b[B",
    "ArrowLeft": b"\x1b[D",
    "ArrowRight": b"\x1b[C",
}
# The keypad's bits, from the lowest. Letters stand in for the arrows too.
_BUTTONS = {
    key: 1 << bit
    for keys in (_ARROWS.values(), (b"w", b"s", b"a", b"d", b"b", b"z", b"x", b"c"))
    for bit, key in enumerate(keys)
}


@dataclass
class KeyboardAndDisplay:
    layout: Layout
    steps: Container[int]
    kernel_mode: KernelMode
    unread: bytes = b""
    ignored_for: int | None = None  # ticks since the unread key interrupted
    is_sending: bool = False
    is_early: bool = False  # the unread key was typed ahead, while interrupts were not yet enabled

    loads, stores, own_memory = range(_KEY, _KEY + 1), range(_CHARACTER, _CHARACTER + 1), range(0)
    named_keys = MappingProxyType(
        {"Enter": b"\n", "Tab": b"\t", "Backspace": b"\b", "Escape": b"\x1b", "Delete": b"\x7f"}
    )

    def boot(self, machine: Processor) -> None:
        _set_ready(machine, _DISPLAY_CONTROL, is_ready=True)

    def load(self, machine: Processor) -> None:
        self.withdraw(machine)

    def store(self, machine: Processor, value: int) -> bytes:
        """The display takes time over a character only if it is to interrupt afterwards."""
        control, character = _low_byte(machine, _DISPLAY_CONTROL), value & 0xFF
        if not (control & _READY or self.is_sending):
            return b""
        if control & _INTERRUPTS:
            self.is_sending = True
            _set_ready(machine, _DISPLAY_CONTROL, is_ready=False)
        return b"" if character == _MOVE_CURSOR else chr(character).encode()

    def tick(self, machine: Processor) -> None:
        if self.is_sending:
            _set_ready(machine, _DISPLAY_CONTROL, is_ready=True)
        if self.ignored_for == _PATIENCE or self._is_discarded(machine):
            self.withdraw(machine)
        elif self.ignored_for is not None:
            self.ignored_for += 1
        elif self.unread:
            self.is_early &= not _low_byte(machine, _KEY_CONTROL) & _INTERRUPTS
            _set_ready(machine, _KEY_CONTROL, is_ready=True)

    def _is_discarded(self, machine: Processor) -> bool:
        """A store has cleared the ready bit. An early key outlives one that enables interrupts."""
        control = _low_byte(machine, _KEY_CONTROL)
        is_spared = control & _READY or (self.is_early and control & _INTERRUPTS)
        return bool(self.unread) and not is_spared

    def has_key(self, key: bytes) -> bool:
        return True

    def first_key(self, typed: bytes) -> bytes:
        return typed[:1]

    def accepts(self, machine: Processor, stroke: Stroke) -> bool:
        """As in MARS, a key that is pressed in live play replaces one that is still unread."""
        if stroke is Stroke.TYPED and self.unread:
            return False
        return stroke is Stroke.UP or not self.kernel_mode.is_in_handler(machine)

    def give(self, machine: Processor, key: bytes, stroke: Stroke) -> None:
        if stroke is not Stroke.UP:
            self.unread, self.ignored_for = key, None
            is_enabled = _low_byte(machine, _KEY_CONTROL) & _INTERRUPTS
            self.is_early = stroke is Stroke.TYPED and not is_enabled
            machine.write(_KEY, key.ljust(_WORD, b"\0"))
            _set_ready(machine, _KEY_CONTROL, is_ready=True)

    def withdraw(self, machine: Processor) -> bytes:
        key = b"" if self._is_discarded(machine) else self.unread
        self.unread, self.ignored_for = b"", None
        _set_ready(machine, _KEY_CONTROL, is_ready=False)
        return key

    def interrupt(self, machine: Processor, *, is_asleep: bool) -> None:
        if self.is_sending and not _low_byte(machine, _DISPLAY_CONTROL) & _INTERRUPTS:
            self.is_sending = False
        is_new_key = bool(self.unread) and self.ignored_for is None
        if self.is_sending:
            self.is_sending = not self._raise(machine, _DISPLAY_CAUSE, is_asleep)
        elif is_new_key and _low_byte(machine, _KEY_CONTROL) & _INTERRUPTS:
            self.ignored_for = 0 if self._raise(machine, _KEYBOARD_CAUSE, is_asleep) else None

    def _raise(self, machine: Processor, cause: int, is_asleep: bool) -> bool:
        """To MARS a syscall is one instruction, so an interrupt in a sleep comes just after it."""
        if not self.kernel_mode.accepts_interrupt(machine):
            return False
        if is_asleep:
            machine.set_register("pc", runtime.unwind_call(machine, self.layout) + _WORD)
        elif self.layout.in_runtime(machine.register("pc")):
            return False
        else:
            self._back_to_step(machine)
        self.kernel_mode.interrupt(machine, cause)
        return True

    def _back_to_step(self, machine: Processor) -> None:
        """A pseudo-instruction that has only set $at starts again, as a handler may change that."""
        pc = machine.register("pc")
        while pc not in self.steps and _sets_at(read_word(machine, pc - _WORD)):
            pc -= _WORD
        if pc in self.steps:
            machine.set_register("pc", pc)


@dataclass
class LedDisplay:
    """A typed key stays down until the program has seen it, and then up until it has seen that."""

    held: int = 0
    tapped: int = 0
    is_seen: bool = True

    loads, stores = range(_KEYPAD, _KEYPAD + 1), range(_REPAINT, _REPAINT + 1)
    own_memory = range(LED_FRAME, LED_FRAME + LED.size)
    named_keys = MappingProxyType(_ARROWS)

    def boot(self, machine: Processor) -> None:
        pass

    def load(self, machine: Processor) -> None:
        self.is_seen = True

    def store(self, machine: Processor, value: int) -> None:
        machine.write(LED_FRAME, machine.read(LED.base, LED.size))
        if value:
            machine.write(LED.base, bytes(LED.size))

    def tick(self, machine: Processor) -> None:
        if self.tapped and self.is_seen:
            self._set(machine, self.held, 0)

    def has_key(self, key: bytes) -> bool:
        return key in _BUTTONS or key.lower() in _BUTTONS

    def first_key(self, typed: bytes) -> bytes:
        return typed[:3] if re.match(rb"\x1b\[[A-D]", typed) else typed[:1]

    def accepts(self, machine: Processor, stroke: Stroke) -> bool:
        return stroke is Stroke.DOWN or self.is_seen

    def give(self, machine: Processor, key: bytes, stroke: Stroke) -> None:
        button = _BUTTONS.get(key) or _BUTTONS.get(key.lower(), 0)
        if stroke is Stroke.TYPED:  # any other key lets a frame go by
            self._set(machine, self.held, button)
        elif bool(self.held & button) != (stroke is Stroke.DOWN):
            self._set(machine, self.held ^ button, self.tapped)

    def withdraw(self, machine: Processor) -> bytes:
        return b""

    def interrupt(self, machine: Processor, *, is_asleep: bool) -> None:
        pass

    def _set(self, machine: Processor, held: int, tapped: int) -> None:
        self.held, self.tapped, self.is_seen = held, tapped, False
        machine.write(_KEYPAD, (held | tapped).to_bytes(_WORD, "little"))


def is_accessed(machine: StoppedMachine, *, has_high_memory: bool) -> bool:
    """Whether the next instruction loads or stores there. QEMU's signal does not tell.

    In MARS the rest of the devices' segment is plain memory, so a frame below address 0 works.
    """
    word = read_word(machine, machine.register("pc"))
    if word is None or word >> 26 < _FIRST_ACCESS_OPCODE:
        return False
    offset = (word & 0x7FFF) - (word & 0x8000)
    base = MIPS_REGISTERS[word >> 21 & 31]
    address = (machine.register(base) + offset) % 2**32
    is_local = has_high_memory and base in _FRAME_REGISTERS and address >= _NEAR_DEVICES.stop
    return is_local or address in _NEAR_DEVICES


def _sets_at(word: int | None) -> bool:
    if word is None:
        return False
    opcode, rt, rd = word >> 26, word >> 16 & 31, word >> 11 & 31
    return rd == _AT if opcode == 0 else opcode in _IMMEDIATE_OPCODES and rt == _AT


def _low_byte(machine: Processor, address: int) -> int:
    return machine.read(address, 1)[0]


def _set_ready(machine: Processor, control: int, *, is_ready: bool) -> None:
    others = _low_byte(machine, control) & ~_READY
    machine.write(control, bytes([others | _READY if is_ready else others]))

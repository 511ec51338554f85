"""MARS's kernel mode: coprocessor 0, and the way into a handler and out of it."""

from enum import IntEnum

from harness.arch.mips import MIPS_REGISTERS, coprocessor
from harness.systems.kernel_mode import Processor
from harness.systems.machine import Layout, StoppedMachine, read_word
from harness.systems.mars import runtime

DEVICES = range(0xFFFF_0000, 0x1_0000_0000)

_WORD = 4
_BAD_ADDRESS, _STATUS, _CAUSE, _EPC = 8, 12, 13, 14
_NAMES = {_BAD_ADDRESS: "vaddr", _STATUS: "status", _CAUSE: "cause", _EPC: "epc"}
_FIRST_STATUS = 0xFF11
_INTERRUPTS_ENABLED, _EXCEPTION_LEVEL = 1, 2  # bits of Status
_CAUSE_REPLACED, _CODE_SHIFT, _CODE_MASK = 0x3FC, 2, 0x1F


class ExceptionCode(IntEnum):
    LOAD = 4
    STORE = 5
    SYSCALL = 8
    BREAK = 9
    OVERFLOW = 12
    TRAP = 13


# The instructions that fail by themselves: a mask, the bits under it, and the exception.
_OPCODE, _FUNCTION, _IMMEDIATE_TRAP = 0xFC00_0000, 0xFC00_003F, 0xFC18_0000
_FAILURES = (
    (_FUNCTION, 0x0D, ExceptionCode.BREAK),
    (_FUNCTION, 0x20, ExceptionCode.OVERFLOW),  # add
    (_FUNCTION, 0x22, ExceptionCode.OVERFLOW),  # sub
    (_OPCODE, 0x2000_0000, ExceptionCode.OVERFLOW),  # addi
    *((_FUNCTION, function, ExceptionCode.TRAP) for function in range(0x30, 0x37)),  # tge to tne
    (_IMMEDIATE_TRAP, 0x0408_0000, ExceptionCode.TRAP),  # tgei to tnei
)


class MarsKernelMode:
    device_memory = DEVICES

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._handler = layout.runtime.get("handler")
        self.registers = {name: self._address(number) for number, name in _NAMES.items()}

    def boot(self, machine: Processor) -> None:
        self._set(machine, _STATUS, _FIRST_STATUS)

    def execute(self, machine: Processor, address: int) -> bool:
        operation = coprocessor.from_system_call(_word(machine, address))
        if operation is None:
            return False
        general = MIPS_REGISTERS[operation.general]
        if operation.mnemonic == "eret":
            self._set(machine, _STATUS, self._get(machine, _STATUS) & ~_EXCEPTION_LEVEL)
            machine.set_register("pc", self._get(machine, _EPC))
        elif operation.mnemonic == "mtc0":
            self._set(machine, operation.special, machine.register(general))
        elif operation.general:  # $zero stays zero
            machine.set_register(general, self._get(machine, operation.special))
        return True

    def catch(self, machine: Processor, pc: int) -> bool:
        if self._handler is None or pc % _WORD:
            return False
        code, address = _failure(machine, pc)
        if self._layout.in_runtime(pc):
            # A handler that asks again at the end of the input would never stop.
            if runtime.complaint(machine, self._layout) == "end-of-input":
                return False
            machine.set_register("pc", pc)
            pc = runtime.unwind_call(machine, self._layout)
            code = ExceptionCode.SYSCALL if address is None else code
        if code is None:
            return False
        if address is not None:
            self._set(machine, _BAD_ADDRESS, address)
        self._enter(machine, code << _CODE_SHIFT, pc)
        return True

    def accepts_interrupt(self, machine: StoppedMachine) -> bool:
        bits = self._get(machine, _STATUS) & (_INTERRUPTS_ENABLED | _EXCEPTION_LEVEL)
        return self._handler is not None and bits == _INTERRUPTS_ENABLED

    def is_in_handler(self, machine: StoppedMachine) -> bool:
        return bool(self._get(machine, _STATUS) & _EXCEPTION_LEVEL)

    def last_fault(self, machine: StoppedMachine) -> int | None:
        code = self._get(machine, _CAUSE) >> _CODE_SHIFT & _CODE_MASK
        return self._get(machine, _EPC) if code else None

    def interrupt(self, machine: Processor, cause: int) -> None:
        self._enter(machine, cause, machine.register("pc"))

    def _enter(self, machine: Processor, cause: int, pc: int) -> None:
        assert self._handler is not None
        self._set(machine, _CAUSE, self._get(machine, _CAUSE) & ~_CAUSE_REPLACED | cause)
        self._set(machine, _STATUS, self._get(machine, _STATUS) | _EXCEPTION_LEVEL)
        self._set(machine, _EPC, pc)
        machine.set_register("pc", self._handler)

    def _get(self, machine: StoppedMachine, number: int) -> int:
        return _word(machine, self._address(number))

    def _set(self, machine: Processor, number: int, value: int) -> None:
        machine.write(self._address(number), value.to_bytes(_WORD, machine.target.byte_order))

    def _address(self, number: int) -> int:
        return self._layout.runtime["coprocessor"] + _WORD * number


def _failure(machine: StoppedMachine, pc: int) -> tuple[ExceptionCode | None, int | None]:
    """The exception that an instruction can raise, and the address if it is a load or a store."""
    word, addressing = _word(machine, pc), machine.target.emulation.addressing
    if addressing and (access := addressing(word)):
        address = (machine.register(access.base) + access.offset) % DEVICES.stop
        return ExceptionCode.STORE if access.is_write else ExceptionCode.LOAD, address
    return next((code for mask, bits, code in _FAILURES if word & mask == bits), None), None


def _word(machine: StoppedMachine, address: int) -> int:
    word = read_word(machine, address)
    assert word is not None
    return word

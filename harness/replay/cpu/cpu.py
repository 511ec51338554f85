"""One Unicorn CPU on the shared memory. Hooks slow a CPU for good, so each purpose gets its own."""

import ctypes
import functools
from collections.abc import Callable, Mapping
from typing import Any

import unicorn
from unicorn.unicorn_py3.unicorn import Uc, UcContext, uclib

from harness.arch.instruction_set import InstructionSet
from harness.arch.signals import Signal
from harness.arch.target import Target
from harness.host import signals
from harness.host.process import MIB
from harness.replay.cpu.halt import Cause, Halt, HaltError
from harness.replay.cpu.memory import EXECUTE, WRITE, Memory, Region

Context = UcContext

_TRANSLATION_BUFFER = 16 * MIB
_FETCHES = (unicorn.UC_MEM_FETCH_UNMAPPED, unicorn.UC_MEM_FETCH_PROT)
_ACCESSES = unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE
_POINTER, _U64 = ctypes.c_void_p, ctypes.c_uint64
_EVERYWHERE = range(1, 1)

# Calls through this keep Python's lock, which each hook would otherwise take and release.
_locked = ctypes.PyDLL(uclib._name)
_locked.uc_emu_start.argtypes = uclib.uc_emu_start.argtypes
_locked.uc_reg_read.restype = None


class Cpu:
    """`on_call` gets the address of each system call. `on_trap` tells whether it has dealt with
    one. Both may raise HaltError. `jumps` has where the probe's handler sends each of the undefined
    instructions that stand for a jump.

    With `is_flat`, no address is translated or privileged.

    `trace` is the list, if there is one, to which a hook adds the address of each instruction.
    """

    def __init__(
        self,
        target: Target,
        model: str | None,
        memory: Memory,
        on_call: Callable[[int], None],
        on_trap: Callable[[], bool],
        *,
        is_flat: bool,
        jumps: Mapping[int, int],
    ) -> None:
        self.trace: list[int] | None = None
        self._is_flat, self._jumps = is_flat, jumps
        self._emulation, self._memory, self._on_call = target.emulation, memory, on_call
        emulation, self._on_trap = self._emulation, on_trap
        self._mode, self._model = emulation.modes[target.byte_order], model
        self._mask = 256**target.word - 1
        self._target, self._status = target, emulation.status
        self._halt: Halt | None = None
        self._hooks: list[tuple[int, object, range]] = []
        self._handle = _POINTER()
        self._open()

        # The binding takes microseconds over each register and hook, so these go around it.
        count = len(emulation.registers)
        self._value, self._values = _U64(), (_U64 * count)()
        self._value_pointer = ctypes.byref(self._value)
        first = ctypes.addressof(self._values)
        self._batch = (
            (ctypes.c_int * count)(*emulation.registers.values()),
            (_POINTER * count)(*range(first, first + 8 * count, 8)),
            count,
        )

    def _open(self) -> None:
        emulation = self._emulation
        self._uc: Any = Uc(emulation.architecture, self._mode)
        if self._model in emulation.cpus:
            self._uc.ctl_set_cpu_model(emulation.cpus[self._model])
        self._uc.ctl_set_tcg_buffer_size(_TRANSLATION_BUFFER)
        self._uc.ctl_exits_enabled(True)  # with no exits, so that no address ends a run
        if self._is_flat:
            self._uc.ctl_set_tlb_mode(unicorn.UC_TLB_VIRTUAL)
        emulation.prepare(self._uc)
        self._uc.hook_add(unicorn.UC_HOOK_INTR, self._on_interrupt)
        self._uc.hook_add(unicorn.UC_HOOK_MEM_INVALID, self._on_bad_access)
        if emulation.traps:
            self._uc.hook_add(unicorn.UC_HOOK_INSN_INVALID, self._on_undefined)
        self._handle.value = self._uc._uch.value
        self._mapped: dict[Region, list[tuple[int, memoryview]]] = {}
        self._regions: tuple[Region, ...] = ()
        for hook in self._hooks:
            self._install(*hook)

    def run(self, count: int) -> Halt | None:
        """Run `count` instructions, and then the rest of any that Unicorn cannot stop between.

        Those are a branch and its delay slot, or a block that shares a condition.
        """
        self.follow_map()
        self._halt = None
        instruction_set = self.instruction_set()
        start = self.register("pc") | (instruction_set.tag if instruction_set else 0)
        with signals.deferred():  # an exception inside a hook would be lost
            status = _locked.uc_emu_start(self._handle, start, 0, 0, count)
        if self._uc._hook_exception:
            raise self._uc._hook_exception
        if status != unicorn.UC_ERR_OK:
            self._halt = self._halt or Halt(Cause.SIGNAL, Signal.SIGILL)
        if self._halt and self._halt.is_fetch:
            # Unicorn can crash in a later run on a CPU that has tried to fetch from nowhere.
            context = self.save()
            self._open()
            self.restore(context)
        return self._halt

    def stop(self, halt: Halt) -> None:
        """From a hook."""
        self._note(halt)
        self._uc.emu_stop()

    def fault(self, address: int, halt: Halt) -> None:
        """From a hook on an instruction, which counts as tried although no later hook sees it."""
        if self.trace is not None:
            self.trace.append(address)
        self.stop(halt)

    def _note(self, halt: Halt) -> None:
        self._halt = self._halt or halt._replace(traced=len(self.trace or ()))

    def follow_map(self) -> None:
        if self._regions is self._memory.regions:
            return
        self._regions = self._memory.regions
        for region in self._mapped.keys() - set(self._regions):
            self._uc.mem_unmap(region.start, region.end - region.start)
            del self._mapped[region]
        for region in set(self._regions) - self._mapped.keys():
            self._mapped[region] = self._memory.views(region)
            for start, piece in self._mapped[region]:
                pointer = ctypes.addressof(ctypes.c_char.from_buffer(piece))
                self._uc.mem_map_ptr(start, len(piece), region.access, pointer)

    def _on_interrupt(self, _: object, number: int, __: object) -> None:
        if self._halt:  # Unicorn forgets a stop that is asked for where it cannot make one
            self.stop(self._halt)
        elif number != self._emulation.system_call:
            self._on_signal(self._emulation.signals.get(number, Signal.SIGSEGV))
        else:
            instruction_set = self.instruction_set()
            size = instruction_set.alignment if instruction_set else self._target.system_call_size
            try:
                self._on_call(self.register("pc") - size)
                self.follow_map()
            except HaltError as error:
                self.stop(error.halt)

    def _on_signal(self, received: int) -> None:
        try:
            if not (received == Signal.SIGTRAP and self._on_trap()):
                self.stop(Halt(Cause.SIGNAL, received))
        except HaltError as error:
            self.stop(error.halt)

    def _on_undefined(self, *_: object) -> bool:
        pc, instruction_set = self.register("pc"), self.instruction_set()
        assert instruction_set
        if pc in self._jumps:
            self.set_register("pc", self._jumps[pc])
            return True
        content = self._memory.read(pc, instruction_set.alignment)
        word = int.from_bytes(content, self._target.byte_order)
        is_trap = word in self._emulation.traps[instruction_set]
        self._on_signal(Signal.SIGTRAP if is_trap else Signal.SIGILL)
        return True

    def _on_bad_access(self, _: object, kind: int, address: int, *__: object) -> bool:
        self._note(Halt(Cause.SIGNAL, Signal.SIGSEGV, address, kind in _FETCHES))
        return False

    # Registers

    def register(self, name: str) -> int:
        if name in self._emulation.vector_registers:
            return int(self._uc.reg_read(self._emulation.vector_registers[name]))
        self._value.value = 0  # a narrow register fills only its own bytes
        _locked.uc_reg_read(self._handle, self._emulation.registers[name], self._value_pointer)
        return self._value.value

    def reader(self, name: str, into: ctypes.c_uint64) -> Callable[[], None]:
        """The quickest way for a hook to read a register. A narrow one fills only its own bytes."""
        number = self._emulation.registers[name]
        return functools.partial(_locked.uc_reg_read, self._handle, number, ctypes.byref(into))

    def registers(self) -> dict[str, int]:
        uclib.uc_reg_read_batch(self._handle, *self._batch)
        return dict(zip(self._emulation.registers, self._values[:], strict=True))

    def instruction_set(self) -> InstructionSet | None:
        """The one that the CPU is reading, if it has several."""
        return self._status and self._status.instruction_set(self.register(self._status.name))

    def set_register(self, name: str, value: int) -> None:
        """The pc takes a pointer to code, with the tag of its instruction set."""
        if name in self._emulation.vector_registers:
            self._uc.reg_write(self._emulation.vector_registers[name], value)
        elif self._status and name == self._status.name:
            settable = self._status.settable
            self._write(name, self.register(name) & ~settable | value & settable)
        else:
            self._write(name, value)

    def _write(self, name: str, value: int) -> None:
        self._value.value = value & self._mask
        uclib.uc_reg_write(self._handle, self._emulation.registers[name], self._value_pointer)

    @property
    def thread_pointer(self) -> int:
        return int(self._uc.reg_read(self._emulation.thread_register))

    @thread_pointer.setter
    def thread_pointer(self, address: int) -> None:
        self._uc.reg_write(self._emulation.thread_register, address)

    def save(self) -> Context:
        context: Context = self._uc.context_save()
        return context

    def restore(self, context: Context) -> None:
        self._uc.context_restore(context)
        if any(each.access & WRITE and each.access & EXECUTE for each in self._regions):
            self._uc.ctl_flush_tb()  # its code may have changed with its memory

    # Hooks. Each must be added before the first run. A callback's first argument is of no use.

    def on_instruction(self, callback: Callable[[int, int], object], at: int | None = None) -> None:
        """The callback gets the address."""
        self._hook(unicorn.UC_HOOK_CODE, callback, (_U64,), _only(at))

    def on_block(self, callback: Callable[[int, int, int], object], at: int | None = None) -> None:
        """The callback gets the address and the size, perhaps twice if a run stops there."""
        self._hook(unicorn.UC_HOOK_BLOCK, callback, (_U64, ctypes.c_uint32), _only(at))

    def on_access(
        self,
        callback: Callable[[int, int, int, int], object],
        *,
        is_write: bool,
        span: range = _EVERYWHERE,
    ) -> None:
        """The callback gets Unicorn's kind of access, the address and the size."""
        kind = unicorn.UC_HOOK_MEM_WRITE if is_write else unicorn.UC_HOOK_MEM_READ
        self._hook(kind, callback, (ctypes.c_int, _U64, ctypes.c_int), span)

    def on_any_access(self, callback: Callable[[int, int, int], object]) -> None:
        """Like `on_access` for both kinds, without the size."""
        self._hook(_ACCESSES, callback, (ctypes.c_int, _U64), _EVERYWHERE)

    def on_store(self, callback: Callable[[int, int, int, int, int], object], span: range) -> None:
        """Like `on_access`, with the value as well."""
        self._hook(
            unicorn.UC_HOOK_MEM_WRITE, callback, (ctypes.c_int, _U64, ctypes.c_int, _U64), span
        )

    def _hook(self, kind: int, callback: Any, types: tuple[Any, ...], span: range) -> None:
        if self._status and self._status.stale and kind & _ACCESSES:
            callback = self._clearing_stale_bits(callback)
        native = ctypes.CFUNCTYPE(None, _POINTER, *types)(callback)
        self._hooks.append((kind, native, span))
        self._install(kind, native, span)

    def _clearing_stale_bits(self, callback: Callable[..., object]) -> Callable[..., None]:
        assert self._status
        name, stale, status = self._status.name, self._status.stale, _U64()
        read_status = self.reader(name, status)

        def on_access(*arguments: int) -> None:
            callback(*arguments)
            read_status()
            if status.value & stale:
                self._write(name, status.value & ~stale)

        return on_access

    def _install(self, kind: int, native: object, span: range) -> None:
        handle = ctypes.byref(ctypes.c_size_t())
        uclib.uc_hook_add(self._handle, handle, kind, native, None, span.start, span.stop - 1)


def _only(address: int | None) -> range:
    return _EVERYWHERE if address is None else range(address, address + 1)

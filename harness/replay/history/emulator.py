"""The emulated program at one point of its run: CPU, memory and kernel."""

import copy
import functools
import gc
import weakref
from collections.abc import Collection
from typing import NamedTuple, Protocol, runtime_checkable

from harness.analysis.code import Code
from harness.arch.signals import Signal
from harness.replay.cpu import loader, withheld
from harness.replay.cpu.alignment import AlignmentCheck
from harness.replay.cpu.cpu import Context, Cpu
from harness.replay.cpu.halt import Cause, Halt
from harness.replay.cpu.memory import READ, WRITE, Contents, Memory, Region, page_up
from harness.replay.cpu.predication import Predicates
from harness.replay.kernel.clocks import SLEEPS
from harness.replay.kernel.descriptors import standard_descriptors
from harness.replay.kernel.heap import Heap, Hook
from harness.replay.kernel.kernel import Kernel
from harness.replay.kernel.peripherals import Peripherals
from harness.replay.kernel.state import INPUT, OUTPUT, KernelState
from harness.replay.kernel.syscalls import SyscallEmulator
from harness.run.console import Console
from harness.run.inputs import Inputs
from harness.run.journal.journal import InitialStack, Journal
from harness.run.journal.recorded_inputs import RecordedInputs
from harness.run.protocol import encode_settings
from harness.run.screen import UNPAINTED, initial_data
from harness.run.setup import Setup
from harness.systems import libc
from harness.systems.calls import COUNTER_CALL, COUNTER_RATE
from harness.systems.devices import Device
from harness.toolchain.elf.image import Image

# A machine's hooks refer back to it, so only the collector frees its many descriptors.
_MAX_ALIVE = 8
_alive: "weakref.WeakSet[Emulator]" = weakref.WeakSet()
_PROBE_TRAPS = ("paused", "returned", "drawing")
# Roughly the nanoseconds that the engine takes over each on a desktop computer.
_INSTRUCTION, _TRACED_INSTRUCTION, _DEVICE_ACCESS, _CALL_OR_FAULT = 20, 400, 4_000, 40_000


@runtime_checkable
class Tester(Protocol):
    """A Console that also looks inside the program, and acts at the probe's traps."""

    def attach(self, machine: "Emulator") -> None:
        """This is the machine, which has yet to run."""

    def at_trap(self, address: int) -> None:
        """It must add its next intervention to the journal that the run was started with."""


class Snapshot(NamedTuple):
    context: Context
    contents: Contents
    kernel: KernelState
    device: Device | None


def _jumps_of(image: Image) -> dict[int, int]:
    """The runtime's table of traps and their destinations."""
    start, word = image.runtime.get("jumps", 0), image.target.word
    rows = range(start, image.runtime.get("jumps_end", start), 2 * word)
    return {image.number(at, word) or 0: image.number(at + word, word) or 0 for at in rows}


class Emulator:
    """A StoppedMachine, whose registers are in whichever of its CPUs ran last.

    `followed` is the journal of this very run, if there is one.
    """

    signal: int = Signal.SIGINT
    fault_address = 0

    def __init__(
        self,
        setup: Setup,
        inputs: Inputs,
        code: Code,
        stack: InitialStack,
        supply: RecordedInputs,
        *,
        followed: Journal | None,
        world: Console | None,
    ) -> None:
        if len(_alive) >= _MAX_ALIVE:
            gc.collect()
        _alive.add(self)
        self.image, self.target, self._model = code.image, code.target, setup.cpu
        self.caught: list[int] = []  # places in a trace at which the program's handler took over
        self._code, self._effort = code, 0
        self.predicates, flags = Predicates(code), followed.flags if followed else 0
        self._alignment = AlignmentCheck(code, self.predicates, followed and followed.status)
        self.memory, self.heap = Memory(), Heap(code)
        loaded = loader.load(setup, self.image, stack, self.memory)
        for address, content in inputs.memory(setup).items():
            self.memory.write(address, content)
        self._counter_reads = {each.site: each for each in setup.executable.counter_reads}
        for site in self._counter_reads:  # so that each comes to the kernel
            call = int.from_bytes(self.target.linux.instruction, "little")
            self.memory.write(
                site, call.to_bytes(self.target.system_call_size, self.target.byte_order)
            )
        self._covered = self._copy_covered_data()
        self.call_site = 0  # of the latest system call
        outside = SyscallEmulator(setup, inputs, supply, stack_top=loaded.stack_top, world=world)
        settings = encode_settings(self.target, inputs.numeric_seed, flags)
        descriptors = standard_descriptors(inputs.terminals)
        state = KernelState(loaded.program_break, loaded.program_break, descriptors)
        self.kernel = Kernel(self.image, self.memory, outside, state, settings)
        self.kernel.withheld = stack.withheld
        self.kernel.is_watched = world is not None and OUTPUT in inputs.terminals
        executable = self.image.executable
        self.kernel_mode = (
            executable.system.kernel_mode(self.image) if executable.needs_replay else None
        )
        # They are shown only in a program that has a handler.
        self.kernel_registers = (
            self.kernel_mode.registers if self.kernel_mode and code.handler else {}
        )
        if self.kernel_mode:
            devices = self.kernel_mode.device_memory
            self.memory.map(Region(devices.start, devices.stop, READ | WRITE))
            self.kernel_mode.boot(self)
        self.kernel.transcript.on_print = world.show if world else None
        self.peripherals = self._attach(supply)
        # A handler takes the program's own traps, and a Tester only ours, so they are told apart.
        self._probe_traps = []
        if flags and (self.kernel_mode or isinstance(world, Tester)):
            runtime = self.image.runtime
            self._probe_traps = [runtime[name] for name in _PROBE_TRAPS if name in runtime]
            self._probe_traps += [each.site for each in setup.breakpoints]
        self._trap: int | None = None  # Unicorn's pc is stale by the time that one is taken
        self._jumps = _jumps_of(self.image)
        self.plain = self.cpu = self.new_cpu()
        self.cpu.set_register("pc", loaded.entry)
        self.cpu.set_register(self.target.convention.stack_pointer, stack.pointer)
        if isinstance(world, Tester):
            world.attach(self)

    def new_cpu(self) -> Cpu:
        is_flat = self.kernel_mode is not None
        cpu = Cpu(
            self.target,
            self._model,
            self.memory,
            self._on_call,
            self._on_trap,
            is_flat=is_flat,
            jumps=self._jumps,
        )
        self.predicates.connect(cpu)
        self._alignment.connect(cpu)
        for address, hook in self.heap.hooks.items():
            cpu.on_block(functools.partial(self._run_hook, hook), at=address)
        for address in self._probe_traps:
            cpu.on_instruction(self._note_trap, at=address)
        if self.peripherals:
            self.peripherals.connect(cpu)
        if self._covered:
            cpu.on_access(self._paint, is_write=True, span=self._covered)
        withheld.watch(cpu, self.kernel.withheld, self._code)
        return cpu

    @property
    def key_times(self) -> Collection[int]:
        return self.peripherals.times if self.peripherals else ()

    @property
    def effort(self) -> int:
        """Nominal nanoseconds of work so far. Being counted, they are the same on every host."""
        accesses = self.peripherals.accesses if self.peripherals else 0
        return self._effort + accesses * _DEVICE_ACCESS

    def tick(self) -> None:
        """Between two runs of the CPU."""
        if self.peripherals:
            self.kernel.state.recent_readings = 0
            self.peripherals.tick()
            self.peripherals.device.interrupt(self, is_asleep=False)

    def run(self, count: int, cpu: Cpu) -> Halt | None:
        if cpu is not self.cpu:
            cpu.restore(self.cpu.save())
            self.cpu = cpu
        self._effort += count * (_INSTRUCTION if cpu.trace is None else _TRACED_INSTRUCTION)
        self.kernel.transfers.clear()
        self._trap = None
        halt = self._run_catching(count) if self.kernel_mode else cpu.run(count)
        self.predicates.settle(cpu)
        # A run may stop just before a hook or just after it. The state must not tell which.
        if halt is None and self.heap.hooks and (hook := self.heap.hooks.get(cpu.register("pc"))):
            self._run_hook(hook)
        return halt

    def save(self) -> Snapshot:
        device = copy.copy(self.peripherals.device) if self.peripherals else None
        return Snapshot(self.cpu.save(), self.memory.save(), copy.copy(self.kernel.state), device)

    def restore(self, snapshot: Snapshot) -> None:
        self.memory.restore(snapshot.contents)
        self.cpu.restore(snapshot.context)
        self.kernel.state = copy.copy(snapshot.kernel)
        if self.peripherals and snapshot.device:
            self.peripherals.device = copy.copy(snapshot.device)

    def register(self, name: str) -> int:
        if name in self.kernel_registers:
            content = self.read(self.kernel_registers[name], self.target.word)
            return int.from_bytes(content, self.target.byte_order)
        return self.cpu.register(name)

    def registers(self) -> dict[str, int]:
        return self.cpu.registers() | {name: self.register(name) for name in self.kernel_registers}

    def read(self, address: int, size: int) -> bytes:
        return self.memory.read(address, size)

    def buffered_output(self) -> bytes:
        """What the program has printed, and the C library has not yet written."""
        stream = self.image.labels.get(libc.STANDARD_OUTPUT) if self.image.executable.libc else None
        return libc.buffered_output(self, stream) if stream else b""

    def set_register(self, name: str, value: int) -> None:
        if name in self.kernel_registers:
            word, order = self.target.word, self.target.byte_order
            self.write(self.kernel_registers[name], (value % 256**word).to_bytes(word, order))
        else:
            self.cpu.set_register(name, self.image.code_pointer(value) if name == "pc" else value)

    def write(self, address: int, content: bytes) -> None:
        self.memory.write(address, content)

    def _attach(self, supply: RecordedInputs) -> Peripherals | None:
        if self.kernel_mode is None:
            return None
        executable, starts = self.image.executable, {start for start, _, _ in self.image.rows}
        device = executable.system.device(self.image, starts, self.kernel_mode, executable.display)
        if device is None:
            return None
        if own := device.own_memory:
            self.memory.map(Region(own.start, own.stop, READ))
        device.boot(self)
        self.kernel.has_devices = self.kernel.outside.clocks.is_paced = True
        return Peripherals(device, self, self.kernel, supply.keys)

    def _copy_covered_data(self) -> range:
        """The initial data that lies under the display; see run/screen.py."""
        display = self.image.executable.display
        if not (display and (initial := initial_data(self.image, display))):
            return range(0)
        self.memory.map(Region(UNPAINTED, UNPAINTED + page_up(len(initial)), READ))
        self.memory.write(UNPAINTED, initial)
        return range(display.base, display.base + len(initial), display.unit_size)

    def _paint(self, _: int, __: int, address: int, size: int) -> None:
        offset, unit = address - self._covered.start, self._covered.step
        self.memory.write(UNPAINTED + offset - offset % unit, bytes(max(size, unit)))

    def _run_catching(self, count: int) -> Halt | None:
        """Let the program's handler take its faults. Only a trace tells where and when one was."""
        assert self.kernel_mode
        trace = self.cpu.trace
        if trace is None:
            return self.cpu.run(count)
        end = len(trace) + count
        while halt := self.cpu.run(end - len(trace)):
            is_fault = halt.cause is Cause.SIGNAL and halt.traced and not halt.is_fetch
            if not (is_fault and self.kernel_mode.catch(self, trace[halt.traced - 1])):
                return halt
            self._effort += _CALL_OR_FAULT
            del trace[halt.traced :]
            self.caught.append(len(trace) - 1)
            if len(trace) >= end:
                break
        return None

    def _run_hook(self, hook: Hook, *_: int) -> None:
        hook(self, self.kernel.state)

    def _note_trap(self, _: int, address: int) -> None:
        self._trap = address

    def _on_trap(self) -> bool:
        kernel, world = self.kernel, self.kernel.outside.world
        if self._probe_traps:
            trap, self._trap = self._trap, None
            if trap is None:
                return False
            is_new = kernel.state.interventions == len(kernel.interventions)
            if is_new and isinstance(world, Tester):
                world.at_trap(trap)
        registers = kernel.intervene()
        for name, value in (registers or {}).items():
            self.set_register(name, value)
        return registers is not None

    def _on_call(self, address: int) -> None:
        self._effort += _CALL_OR_FAULT
        if self.kernel_mode and self.kernel_mode.execute(self, address):
            return
        if read := self._counter_reads.get(address):
            value = (
                COUNTER_RATE if read.is_rate else self.kernel.call(address, COUNTER_CALL, [0] * 4)
            )
            if read.register:
                self.cpu.set_register(read.register, value)
            return
        linux, cpu, self.call_site = self.target.linux, self.cpu, address
        arguments = [cpu.register(name) for name in linux.arguments]
        number, slept = cpu.register(linux.number_register), self.kernel.state.slept
        name = self.kernel.name_of(number)
        if self.peripherals and name == "read" and arguments[0] == INPUT:
            self.peripherals.before_reading()
        if name == "write" and arguments[0] == OUTPUT and (buffered := self.buffered_output()):
            is_flush = arguments[2] == len(buffered) and self.read(*arguments[1:3]) == buffered
            self.kernel.state.flushes += is_flush
        result = self.kernel.call(address, number, arguments)
        if name == "set_tls":
            cpu.thread_pointer = arguments[0]
        elif name == "get_tls":
            result = cpu.thread_pointer
        if linux.failure_register:
            cpu.set_register(linux.failure_register, int(result < 0))
            result = abs(result)
        cpu.set_register(linux.result, result)
        if self.peripherals and self.kernel.state.slept > slept:
            self.peripherals.tick()
            if name in SLEEPS:
                self.peripherals.device.interrupt(self, is_asleep=True)

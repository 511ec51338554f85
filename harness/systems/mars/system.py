"""MARS, as our runtime plays it on Linux."""

from collections.abc import Container, Iterable, Mapping

from harness.arch.target import Phrases, Target
from harness.systems import numbering
from harness.systems.devices import Device
from harness.systems.display import Display
from harness.systems.kernel_mode import KernelMode
from harness.systems.machine import Layout, ReadableMemory, StoppedMachine
from harness.systems.mars import devices, displays, runtime, services
from harness.systems.mars.dialects import MIPSY, Dialect
from harness.systems.mars.exceptions import DEVICES, MarsKernelMode
from harness.systems.signatures import Signature, Takes
from harness.systems.system import Block, CallInProgress, Draw, Service, ServiceFailure, System


class MarsSystem(System):
    exits_at_end_of_code = True
    places_data_itself = True
    default_display = displays.BITMAP
    other_numberings = numbering.NEAR_MARS

    def __init__(self, target: Target, dialect: Dialect) -> None:
        super().__init__(target)
        self.dialect, self.title = dialect, dialect.title
        self.given_at_start = dialect.given_at_start

    @property
    def phrases(self) -> Phrases:
        phrases = self.target.phrases._replace(exit=f"li $v0, {services.EXIT}; syscall")
        if self.dialect.pitt or self.dialect is MIPSY:
            return phrases._replace(save="push {register}", restore="pop {register}")
        return phrases

    def spell(self, assembly: str) -> str:
        return self.dialect.spell(assembly)

    def encode(self, text: str) -> bytes:
        return text.encode("utf-8" if self.dialect.spim_like else "latin-1", "replace")

    def display_in(self, texts: Iterable[str]) -> Display | None:
        return displays.described_in(texts, self.dialect)

    @property
    def numbering(self) -> Mapping[str, int]:
        return numbering.MARS

    def services(self) -> Mapping[int | None, Service]:
        return services.services(self.dialect)

    def signatures(self) -> Mapping[int, Signature]:
        return services.SIGNATURES

    def refused(self, machine: StoppedMachine) -> tuple[Takes, ...]:
        """A bad address stops a MARS program."""
        return (Takes.DESCRIPTOR,) if self.target.signed(machine.register("$v0")) < 0 else ()

    def reads_input(self, machine: StoppedMachine) -> bool:
        service = machine.register("$v0")
        is_standard = service == services.READ_FILE and machine.register("$a0") == 0
        return is_standard or service in services.READS

    def only_prints(self, machine: StoppedMachine) -> bool:
        return machine.register("$v0") in services.PRINTS

    def draw(self, machine: StoppedMachine) -> Draw:
        service = machine.register("$v0")
        if service == services.RANDOM_INT:
            return Draw(-(2**31), 2**32, "$v0")
        if service == services.RANDOM_BELOW:
            return Draw(0, machine.register("$a1"), "$v0")
        return Draw(0, 1.0, "$f0", is_single=service == services.RANDOM_FLOAT)

    def call_in_progress(self, machine: StoppedMachine, layout: Layout) -> CallInProgress:
        return runtime.call_in_progress(machine, layout)

    def granted_block(self, machine: StoppedMachine, layout: Layout) -> Block:
        site = self.call_in_progress(machine, layout).site
        return Block(runtime.end_of_heap(machine, layout), machine.register("$a0"), site)

    def unwritten_output(self, machine: StoppedMachine, layout: Layout) -> bytes:
        return runtime.unwritten_output(machine, layout)

    def is_device_access(self, machine: StoppedMachine) -> bool:
        return devices.is_accessed(machine, has_high_memory=not self.dialect.spim_like)

    def device(
        self,
        layout: Layout,
        steps: Container[int],
        kernel_mode: KernelMode,
        display: Display | None,
    ) -> Device | None:
        if display == displays.LED:
            return devices.LedDisplay()
        is_covered = display is not None and display.base == kernel_mode.device_memory.start
        return None if is_covered else devices.KeyboardAndDisplay(layout, steps, kernel_mode)

    def screen(self, machine: ReadableMemory, display: Display) -> bytes:
        base = devices.LED_FRAME if display == displays.LED else display.base
        return machine.read(base, display.size)

    def is_abort(self, machine: StoppedMachine) -> bool:
        return runtime.holds(machine.register("pc"))

    def is_device(self, address: int) -> bool:
        return address in DEVICES

    def kernel_mode(self, layout: Layout) -> KernelMode:
        return MarsKernelMode(layout)

    def failure(
        self, machine: StoppedMachine, layout: Layout, registers: Mapping[str, int]
    ) -> ServiceFailure:
        code, line = runtime.complaint(machine, layout), runtime.last_line(machine, layout)
        values = {name: self.target.signed(value) for name, value in registers.items()}
        return services.failure(code, line, values, self.dialect)

    def exit_service(self, machine: StoppedMachine, layout: Layout) -> int | None:
        saved = runtime.saved_registers(machine, layout)
        return saved["$v0"] if saved else None

    def abandon_call(self, layout: Layout) -> Mapping[int, bytes]:
        return runtime.outside_any_service(layout)

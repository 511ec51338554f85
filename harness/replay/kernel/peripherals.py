"""A system's device, joined to the machine and to the keys of the journal.

A device acts by itself only at a tick: the end of a segment, a sleep, a frame, or the moment at
which a key was pressed in the page. Every run of a program has the same ticks, so a key is kept
with the number of the tick at which it came.
"""

from collections.abc import Callable, Sequence

from harness.replay.cpu.cpu import Cpu
from harness.replay.cpu.halt import HaltError
from harness.replay.kernel.kernel import Kernel
from harness.replay.kernel.state import OUTPUT
from harness.run.journal.journal import Key
from harness.systems.devices import Device, Stroke
from harness.systems.kernel_mode import Processor

_LONGEST_KEY = 8


class Peripherals:
    def __init__(
        self, device: Device, machine: Processor, kernel: Kernel, keys: Sequence[Key]
    ) -> None:
        self.device, self._machine, self._kernel = device, machine, kernel
        self.keys = list(keys)
        self.times = {key.time for key in keys if key.time is not None}
        self.accesses = 0  # the loads and stores that have been hooked
        self.on_repaint: Callable[[], None] = lambda: None  # not when one is replayed
        self._returnable: int | None = None  # the count of keys, if the last came from the world
        self._latest = 0  # the last tick that has been lived through

    def connect(self, cpu: Cpu) -> None:
        def on_store(_: int, __: int, ___: int, size: int, value: int) -> None:
            self.accesses += 1
            try:
                self._store(value % 256**size)
            except HaltError as error:
                cpu.stop(error.halt)

        def on_load(*_: int) -> None:
            self.accesses += 1
            self.device.load(self._machine)

        cpu.on_access(on_load, is_write=False, span=self.device.loads)
        cpu.on_store(on_store, span=self.device.stores)

    def tick(self) -> None:
        state, device, machine = self._kernel.state, self.device, self._machine
        state.ticks += 1
        device.tick(machine)
        if state.ticks > self._latest:
            self._latest = state.ticks
            self._take_typed()
        while state.keys < len(self.keys):
            tick, key, stroke, _ = self.keys[state.keys]
            if tick > state.ticks or not device.accepts(machine, Stroke(stroke)):
                break
            device.give(machine, key, Stroke(stroke))
            state.keys += 1

    def before_reading(self) -> None:
        """Keys and standard input may be one stream, so a key that is still unread goes back."""
        key, world = self.device.withdraw(self._machine), self._kernel.outside.world
        if key and world and self._returnable == self._kernel.state.keys:
            world.keys()[:0], self._returnable = key, None

    def encode(self, name: str) -> bytes | None:
        """A key, from a browser's name for it; None if the device has no such key."""
        is_character = len(name) == 1 and ord(name) <= 0xFF
        key = name.encode("latin-1") if is_character else self.device.named_keys.get(name)
        return key if key and self.device.has_key(key) else None

    def add(self, key: bytes, stroke: Stroke, time: int) -> None:
        """The machine is at that time, which becomes a tick unless it is one already."""
        ticks = self._kernel.state.ticks
        self.keys.append(Key(ticks if time in self.times else ticks + 1, key, stroke, time))
        self.times.add(time)

    def drop_after(self, time: int) -> None:
        """The machine is at that time."""
        state = self._kernel.state
        self.keys = [
            key
            for key in self.keys
            if (key.tick <= state.ticks if key.time is None else key.time <= time)
        ]
        self.times, self._latest = {at for at in self.times if at <= time}, state.ticks

    def _take_typed(self) -> None:
        state, world = self._kernel.state, self._kernel.outside.world
        typed = world.keys() if world else None
        is_past_journal = state.answers == len(self._kernel.answers) and not self._kernel.is_closed
        is_idle = is_past_journal and state.keys == len(self.keys)
        if typed and is_idle and self.device.accepts(self._machine, Stroke.TYPED):
            key = self.device.first_key(bytes(typed[:_LONGEST_KEY]))
            del typed[: len(key)]
            self.keys.append(Key(state.ticks, key, Stroke.TYPED))
            self._returnable = len(self.keys)

    def _store(self, value: int) -> None:
        printed = self.device.store(self._machine, value)
        if printed is None:
            if self._kernel.state.ticks == self._latest:
                self.on_repaint()
            self.tick()
        else:
            self._kernel.transcript.add(self._kernel.state, OUTPUT, printed)

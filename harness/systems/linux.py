"""Linux, as a GNU-syntax program sees it."""

from collections.abc import Mapping

from harness.arch.errors import Errno
from harness.systems.machine import Layout, StoppedMachine, registers_of
from harness.systems.signatures import Signature, Takes, parameters, signature
from harness.systems.system import CallInProgress, Service, System
from harness.text import encode

# Arguments, how many of the first are handles, and whether the result is a mere count.
_CALLS = {
    "read": (3, 2, True),
    "write": (3, 2, True),
    "getrandom": (3, 1, True),
    "close": (1, 1, True),
    "open": (2, 1, False),
    "openat": (3, 0, False),
    "nanosleep": (1, 1, True),
    "clock_gettime": (2, 0, True),
    "exit": (1, 0, False),
    "exit_group": (1, 0, False),
}
_KINDS = {
    "read": "descriptor destination size",
    "write": "descriptor source size",
    "getrandom": "destination size",
    "close": "descriptor",
    "open": "string",
    "openat": "descriptor string",
    "nanosleep": "source",
    "clock_gettime": "number destination",
    "exit": "number",
    "exit_group": "number",
}
_REFUSED: dict[int, tuple[Takes, ...]] = {
    Errno.EBADF: (Takes.DESCRIPTOR,),
    Errno.EFAULT: (Takes.STRING, Takes.SOURCE, Takes.DESTINATION),
}


class LinuxSystem(System):
    def encode(self, text: str) -> bytes:
        return encode(text)

    def services(self) -> Mapping[int | None, Service]:
        linux = self.target.linux
        writes = tuple(filter(None, (linux.result, linux.failure_register)))
        table: dict[int | None, Service] = {
            linux.numbers[name]: Service(
                linux.arguments[:count], writes, linux.arguments[:handles], is_count, "exit" in name
            )
            for name, (count, handles, is_count) in _CALLS.items()
            if name in linux.numbers
        }
        openat = linux.numbers["openat"]
        table[openat] = table[openat]._replace(relative=linux.arguments[:2])
        return {**table, None: Service(writes=writes)}

    def signatures(self) -> Mapping[int, Signature]:
        linux = self.target.linux
        return {
            linux.numbers[name]: signature(f"`{name}`", linux.arguments, parameters(kinds))
            for name, kinds in _KINDS.items()
            if name in linux.numbers
        }

    def refused(self, machine: StoppedMachine) -> tuple[Takes, ...]:
        linux = self.target.linux
        result = self.target.signed(machine.register(linux.result))
        if linux.failure_register and machine.register(linux.failure_register):
            result = -result
        return _REFUSED.get(-result, ())

    def reads_input(self, machine: StoppedMachine) -> bool:
        return self._is_call(machine, "read", 0)

    def only_prints(self, machine: StoppedMachine) -> bool:
        return self._is_call(machine, "write", 1, 2)

    def _is_call(self, machine: StoppedMachine, name: str, *descriptors: int) -> bool:
        linux = self.target.linux
        is_named = machine.register(linux.number_register) == linux.numbers[name]
        return is_named and machine.register(linux.arguments[0]) in descriptors

    def call_in_progress(self, machine: StoppedMachine, layout: Layout) -> CallInProgress:
        site = layout.site_of_stub(machine.register("pc"))
        return CallInProgress(site or hooked_site(machine, layout), registers_of(machine))


def hooked_site(machine: StoppedMachine, layout: Layout) -> int:
    """The call that the probe is handling. It returns into the stub, or straight to the user."""
    target = machine.target
    back = machine.register(target.linux.hook_return) & 0xFFFF_FFFF  # the rest may hold a size
    return layout.site_of_stub(back) or back - target.call_size

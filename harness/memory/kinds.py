"""The kinds of values along one run, whose real bits then settle what the analysis leaves open.

A confusion shows the first time that its line runs. So after the start of a run, only the segments
that reach new code are followed, and a long loop costs nothing.
"""

from bisect import bisect_left
from collections import Counter
from typing import NamedTuple

from harness.analysis.kinds.declared import DeclaredKinds
from harness.analysis.kinds.library import library_kinds, may_store, service_may_store
from harness.analysis.kinds.memory import Location
from harness.analysis.kinds.rule import CELL, INTEGERS, Mismatch, is_plain_integer
from harness.analysis.kinds.state import KindState
from harness.arch.instruction import Access, Flow, Instruction
from harness.arch.kinds import Operand, ValueKind
from harness.replay.history.history import Scan
from harness.replay.history.scanners import ScannedAccess
from harness.replay.timeline import Timeline
from harness.systems.machine import StoppedMachine

_ALWAYS_FOLLOWED = 5000  # of the user's instructions
_MAX_DOUBTS = 8  # times that one instruction's bits are looked at, and found innocent


class _Excursion(NamedTuple):
    """A call out of the user's code, and what it will have done when it comes `back`."""

    site: int
    back: int
    changes: tuple[str, ...]
    gives: tuple[Operand, ...]
    may_store: bool
    stores: tuple[tuple[int, ValueKind], ...] = ()


class KindFollower:
    """`new` has the misuses that have not been taken yet, each with its time."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._code, self._target = timeline, timeline.code, timeline.target
        self._declared = DeclaredKinds(timeline.code)
        self._system = timeline.image.executable.system
        self._services = self._system.services()
        self._state = KindState.at_start(self._declared)
        self._unreached = set(self._code.instructions)
        self._excursion: _Excursion | None = None
        self._next_time: int | None = (
            None  # of the user's next instruction, unless a call intervenes
        )
        self._followed = 0
        self._doubts: Counter[int] = Counter()
        self._blamed: set[object] = set()
        self.new: list[tuple[Mismatch, int]] = []

    def follow(self, scan: Scan, since: int, until: int) -> None:
        if not self._declared.telling:
            return
        instructions, first = self._code.instructions, since - scan.start
        addresses = scan.addresses[first : until - scan.start]
        if self._followed >= _ALWAYS_FOLLOWED and self._unreached.isdisjoint(addresses):
            if not instructions.keys().isdisjoint(addresses):
                self._lose_track()
            elif self._excursion and self._excursion.may_store:  # one long call goes on
                self._state.memory.store(None, None)
            return
        self._unreached.difference_update(addresses)
        for offset in [at for at, site in enumerate(addresses, first) if site in instructions]:
            site, time = scan.addresses[offset], scan.start + offset
            if self._next_time not in (None, time):
                self._pass_over(scan, offset)
                self._arrive(site, time)
            instruction = instructions[site]
            self._next_time, self._followed = time + instruction.parts, self._followed + 1
            if offset not in scan.faults and offset not in scan.skipped:
                own = _accesses(scan, offset, offset + instruction.parts)
                self._execute(site, time, instruction, own[0][1] if own else None)
        self._pass_over(scan, until - scan.start)

    def _pass_over(self, scan: Scan, end: int) -> None:
        """Forget the kinds that a call has overwritten, up to an offset in a scan."""
        if self._next_time and self._excursion and self._excursion.may_store:
            for _, address, size, is_write in _accesses(scan, self._next_time - scan.start, end):
                if is_write:
                    self._state.memory.erase(address, size)

    def _lose_track(self) -> None:
        self._state, self._excursion = KindState(self._declared), None
        self._state.memory.store(None, None)

    def _execute(self, site: int, time: int, instruction: Instruction, address: int | None) -> None:
        def locate(access: Access) -> Location:
            first = min(it.offset for it in instruction.accesses)
            return None if address is None else address + access.offset - first

        self._weigh(self._state.execute(site, instruction._replace(predicate=None), locate), time)
        if instruction.flow is Flow.SYSTEM_CALL:
            number = self._timeline.machine_at(time).register(self._target.linux.number_register)
            service = self._services.get(number, self._services[None])
            self._weigh(self._state.judge(site, service.takes, f"syscall {number}"), time)
            self._excursion = _Excursion(
                site,
                site + instruction.size,
                service.writes,
                service.gives,
                service_may_store(self._system, number),
            )
        elif instruction.flow is Flow.CALL and self._code.is_library(instruction.target):
            self._call_library(site, time, instruction)

    def _call_library(self, site: int, time: int, call: Instruction) -> None:
        name, machine = self._code.callee_name(site), self._timeline.machine_at(time)
        kinds = library_kinds(
            name, self._target, lambda at, size: machine.read(machine.register(at), size)
        )
        stores = tuple((machine.register(each.register), each.kind) for each in kinds.stores)
        mismatch = self._state.judge(site, kinds.takes, f"`{name}`")
        self._weigh(mismatch, time)
        kept = self._target.convention.callee_saved
        changes = tuple(each for each in self._code.registers if each not in kept)
        gives = () if mismatch else kinds.gives
        self._excursion = _Excursion(
            site, site + call.size, changes, gives, may_store(name), stores
        )

    def _arrive(self, address: int, time: int) -> None:
        """Unless a call returns, this is a callback, or a test that calls a function."""
        excursion, self._excursion = self._excursion, None
        if excursion is None or excursion.back != address:
            self._lose_track()
            return
        self._state.forget(excursion.changes)
        self._state.receive(excursion.site, excursion.gives)
        if excursion.stores:
            machine = self._timeline.machine_at(time)
            for at, kind in excursion.stores[: max(self._scanned(machine), 0)]:
                is_short = kind is ValueKind.INT32 and not self._is_extended(machine, at)
                self._state.scan(excursion.site, kind, at, is_short=is_short)

    def _scanned(self, machine: StoppedMachine) -> int:
        return _signed(machine.register(self._target.convention.results[0]), ValueKind.INT32)

    def _is_extended(self, machine: StoppedMachine, address: int) -> bool:
        narrow, wide = (
            int.from_bytes(machine.read(address, size), self._target.byte_order, signed=True)
            for size in (CELL, ValueKind.INT64.size)
        )
        return narrow == wide

    def _weigh(self, mismatch: Mismatch | None, time: int) -> None:
        if mismatch is None or self._code.is_compiled(mismatch.site):
            return
        keys = {(mismatch.site,), mismatch.held.label or mismatch.held.site}
        if keys & self._blamed or self._doubts[mismatch.site] == _MAX_DOUBTS:
            return
        if self._shows(mismatch, self._timeline.machine_at(time)):
            self._blamed |= keys
            self.new.append((mismatch, time))
        else:
            self._doubts[mismatch.site] += 1

    def _shows(self, mismatch: Mismatch, machine: StoppedMachine) -> bool:
        """Zero is the same in every kind, and a large integer may well be a float's bits."""
        wanted, held = mismatch.wanted, mismatch.held
        if held.kind in INTEGERS and wanted.kind.is_float:
            number = _signed(machine.register(wanted.register), ValueKind.INT32)
            return bool(number) and is_plain_integer(number)
        return held.kind is ValueKind.DOUBLE or any(map(machine.register, wanted.registers))


def _signed(bits: int, kind: ValueKind) -> int:
    half = 1 << 8 * kind.size - 1
    return (bits + half) % (2 * half) - half


def _accesses(scan: Scan, start: int, end: int) -> list[ScannedAccess]:
    accesses = scan.accesses or []
    return accesses[bisect_left(accesses, (start,)) : bisect_left(accesses, (end,))]

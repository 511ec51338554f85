"""A search for the times at which a run comes to an address or touches some memory.

Most segments hold nothing of interest. So a CPU with hooks at just those places sifts them, nearly
at full speed, and only the rest are scanned.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from harness.replay.cpu.halt import Cause, Halt
from harness.replay.history.emulator import Emulator
from harness.replay.history.history import SEGMENT, History, Scan
from harness.replay.history.steps import Steps

Condition = Callable[[Emulator], bool]

_WIDEST_ACCESS = 8  # Unicorn splits a wider one, and compares only where an access starts
_MAX_HOOKS = 200  # Unicorn tries every hook at each hooked instruction, so more would be slower
_BATCH = 32  # segments that a backward search sifts in one forward pass


class Watch(NamedTuple):
    """A write counts only if it changes the bytes, unless `every_write` is set."""

    address: int
    size: int
    writes: bool = True
    reads: bool = False
    every_write: bool = False

    def covers(self, address: int, size: int, is_write: bool) -> bool:
        overlaps = address < self.address + self.size and self.address < address + size
        return overlaps and (self.writes if is_write else self.reads)


class Hit(NamedTuple):
    time: int
    what: int | Watch
    is_write: bool = False


def holds(history: History, hit: Hit, condition: Condition | None) -> bool:
    return condition is None or (history.seek(hit.time) and condition(history.machine))


class Search:
    """An address counts only while its condition, if it has one, holds just before it."""

    def __init__(
        self,
        history: History,
        steps: Steps,
        addresses: Mapping[int, Condition | None],
        watches: Collection[Watch] = (),
    ) -> None:
        self._history, self._steps, self._machine = history, steps, history.machine
        self._addresses, self._watches = addresses, watches
        self._sieve = None if addresses or watches else self._machine.plain
        self._known: tuple[Scan | None, list[Hit]] = (None, [])

    def hits(self, time: int, *, backward: bool, until: int | None = None) -> Iterator[Hit]:
        """Those from a time on, in order and `until` another; or those before it, latest first."""
        first = time - 1 if backward else time
        for segment in self._steps.segments(first, backward=backward):
            if until is not None and segment * SEGMENT >= until:
                return
            if segment == first // SEGMENT or self.may_hit(segment, backward=backward):
                found = [it for it in self._hits_in(segment) if until is None or it.time < until]
                wanted = (it for it in found if (it.time < time) == backward)
                yield from filter(self._holds, reversed(list(wanted)) if backward else wanted)

    def between(self, start: int, end: int) -> Iterator[Hit]:
        for segment in range(start // SEGMENT, (end - 1) // SEGMENT + 1):
            yield from (hit for hit in self._hits_in(segment) if start <= hit.time < end)

    def _hits_in(self, segment: int) -> list[Hit]:
        scan = self._history.scan(segment, with_accesses=bool(self._watches))
        if self._known[0] is not scan:
            self._known = (scan, self._hits_of(scan))
        return self._known[1]

    def _hits_of(self, scan: Scan) -> list[Hit]:
        start, addresses, accesses, *_ = scan
        found = [Hit(n, at) for n, at in enumerate(addresses, start) if at in self._addresses]
        found += [
            Hit(start + min(offset, SEGMENT - 1), watch, is_write)
            for watch in self._watches
            for offset, address, size, is_write in accesses or ()
            if watch.covers(address, size, is_write)
        ]
        return sorted(found, key=lambda hit: hit.time)

    def _holds(self, hit: Hit) -> bool:
        condition = self._addresses[hit.what] if isinstance(hit.what, int) else None
        return holds(self._history, hit, condition)

    def may_hit(self, segment: int, *, backward: bool) -> bool:
        if len(self._addresses) > _MAX_HOOKS:
            return True
        if self._sieve is None:
            self._sieve = self._machine.new_cpu()
            self._add_hooks()
        if backward and segment % _BATCH == _BATCH - 1:
            for earlier in range(segment + 1 - _BATCH, segment):
                self._history.seek(earlier * SEGMENT)  # which leaves a checkpoint there
        is_plain = self._sieve is self._machine.plain
        if self._history.play(segment, self._sieve, remembers=not is_plain):
            return True
        transfers = self._machine.kernel.transfers
        return segment in {at // SEGMENT for at in self._history.edits} or any(
            watch.covers(*each) for watch in self._watches for each in transfers
        )

    def _add_hooks(self) -> None:
        """A hook ends the run at once, so it does not matter what it does to a delay slot."""
        assert self._sieve
        sieve = self._sieve

        def on_address(_: int, address: int) -> None:
            condition = self._addresses[address]
            if condition is None or condition(self._machine):
                sieve.stop(Halt(Cause.HOOK))

        def on_access(*_: int) -> None:
            sieve.stop(Halt(Cause.HOOK))

        for address in self._addresses:
            sieve.on_instruction(on_address, at=address)
        for watch in self._watches:
            span = range(max(watch.address - _WIDEST_ACCESS + 1, 0), watch.address + watch.size)
            for is_write in (True, False):
                if watch.writes if is_write else watch.reads:
                    sieve.on_access(on_access, is_write=is_write, span=span)

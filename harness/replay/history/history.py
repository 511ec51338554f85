"""A whole run, in which the machine can be put at any time.

Time counts machine instructions, in segments of a fixed length. A delay slot that falls just past
the end of a segment runs with its branch and is not counted. Since every run is cut at the same
segments, that happens at the same times, and counts cannot drift. The same holds for the rest of a
library's block of predicated instructions (see cpu/predication.py).

A plain CPU crosses a segment in a fraction of a millisecond, and tells nothing of the way. What
happened in a segment is learned only when it is wanted, by a scan. A plain CPU cannot even tell
where a fault was, so a segment in which the program handles one is always run on a scanner's CPU.
"""

import bisect
import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from harness.analysis.code import Code
from harness.arch.signals import Signal
from harness.replay.cpu.cpu import Cpu
from harness.replay.cpu.halt import Cause, Halt, HaltError
from harness.replay.history.block_scanner import BlockScanner
from harness.replay.history.checkpoints import Checkpoints
from harness.replay.history.emulator import Emulator, Snapshot
from harness.replay.history.scanners import AccessScanner, ScannedAccess, Scanner

SEGMENT = 1 << 14
_FIRST_INTERVAL = 32 * SEGMENT
_SCANS_KEPT = 16
_WARM_UP = 4  # full scans of accesses, before a BlockScanner is worth making
_MAX_PARTS = 8  # of one segment that are scanned for their accesses, before the whole of it is


class Scan(NamedTuple):
    """The instructions of a segment, from `start`; `accesses` is None unless asked for.

    `faults` has the offsets of those that failed, and sent the program to its handler. `skipped`
    has those of the user's that did nothing since their condition was false, other than branches.
    """

    start: int
    addresses: list[int]
    accesses: list[ScannedAccess] | None
    faults: frozenset[int] = frozenset()
    skipped: frozenset[int] = frozenset()


class End(NamedTuple):
    """`time` follows the last instruction that was tried. `snapshot` is from before it failed."""

    time: int
    halt: Halt
    snapshot: Snapshot


class History:
    """`reached` is the latest time that the run is known to get to."""

    def __init__(self, machine: Emulator, code: Code) -> None:
        self.machine, self._code = machine, code
        self.end: End | None = None
        self.reached = 0
        self.edits: dict[int, Snapshot] = {}  # the state after each change from outside
        self.on_forget: list[Callable[[int], None]] = []
        self._time: int | None = 0  # None while the machine is in no state of the run
        self._checkpoints = Checkpoints(machine.save(), _FIRST_INTERVAL)
        self._scans: dict[int, Scan] = {}
        self._with_faults: set[int] = set()  # the segments in which the program handles one
        self._access_scans = 0
        self._parts = (0, 0)  # the last segment that was scanned in parts, and in how many

    def has(self, segment: int) -> bool:
        """Whether a segment is, or may be, part of the run."""
        return segment >= 0 and (self.end is None or segment * SEGMENT < self.end.time)

    def seek(self, time: int) -> bool:
        """Put the machine at a time that is no delay slot's; tell whether the run gets that far."""
        if self.end and time >= self.end.time:
            if self._time != self.end.time:
                self._restore(self.end.time, self.end.snapshot)
            return time == self.end.time
        if time == self._time:
            return True
        start, snapshot = self._checkpoints.before(time)
        if self._time is None or not start <= self._time < time:
            self._restore(start, snapshot)
        while self._time is not None and (now := self._time) < time:
            until = min(time, now - now % SEGMENT + SEGMENT)
            if self._play(self._quickest(now // SEGMENT), until):
                self.scan(now // SEGMENT)
                return self.seek(time)
            if until % SEGMENT == 0 and until + SEGMENT > time:
                self._remember()
            if self.end and time >= self.end.time:
                return self.seek(time)
        if self._has_overshot(time):
            self._time = None
        return True

    def _has_overshot(self, time: int) -> bool:
        """Whether the CPU could not stop at a time, so that to go on from here would miscount."""
        scan = self._scans.get(time // SEGMENT)
        expected = scan.addresses[time % SEGMENT : time % SEGMENT + 1] if scan else []
        return bool(expected) and expected != [self.machine.register("pc")]

    def play(self, segment: int, cpu: Cpu, *, remembers: bool = False) -> Halt | None:
        """Run a segment on a CPU with hooks. After a halt, only a scan tells where that was."""
        if not self.seek(segment * SEGMENT) or not self.has(segment):
            return self.end and self.end.halt
        if remembers:
            self._remember()
        return self._play(cpu, (segment + 1) * SEGMENT)

    def scan(self, segment: int, *, with_accesses: bool = False) -> Scan:
        known = self._scans.get(segment)
        if known and (known.accesses is not None or not with_accesses):
            return known
        self._access_scans += with_accesses
        is_warm = with_accesses and self._access_scans > _WARM_UP
        scan = self._scan_blocks(segment) if is_warm else None
        if scan is None:
            scan = self._scan_instructions(segment, with_accesses=with_accesses)
            if is_warm and self.has(segment + 1) and not scan.faults:
                self._block_scanner.learn(scan.addresses, scan.accesses or ())
        if scan.addresses:
            if len(self._scans) == _SCANS_KEPT:
                del self._scans[next(iter(self._scans))]
            self._scans[segment] = scan
        return scan

    def _scan_blocks(self, segment: int) -> Scan | None:
        scanner = self._block_scanner
        if self.is_cut(segment) or not self.has(segment + 1) or not scanner.begin():
            return None
        if self.play(segment, scanner.cpu, remembers=True):
            return None
        found = scanner.collect(SEGMENT)
        return found and Scan(segment * SEGMENT, *found)

    def _scan_instructions(self, segment: int, *, with_accesses: bool) -> Scan:
        start = segment * SEGMENT
        if not self.seek(start) or not self.has(segment):
            return Scan(start, [], [])
        scanner = self._access_scanner if with_accesses else self._scanner
        scanner.clear()
        halt = self.play(segment, scanner.cpu, remembers=True)
        addresses, accesses = scanner.addresses[:SEGMENT], scanner.collect_accesses()
        if caught := frozenset(self.machine.caught):
            self._with_faults.add(segment)
            accesses = [each for each in accesses if each[0] not in caught]
        if halt and self.end is None:
            self.end = self._locate(start, scanner.addresses, halt)
            self.reached = self.end.time
        if self.end and self.end.time <= start + SEGMENT:
            del addresses[self.end.time - start :]
            done = len(addresses) - (not self.end.halt.is_fetch)  # a bad jump has itself been made
            accesses = [each for each in accesses if each[0] < done]
        skipped = frozenset(scanner.skipped)
        return Scan(start, addresses, accesses if with_accesses else None, caught, skipped)

    def accesses(self, start: int, end: int) -> Iterator[ScannedAccess]:
        """Those from one time to another, neither of which is a delay slot's."""
        if self._is_worth_scanning_apart(start, end):
            self.seek(start)
            self._access_scanner.clear()
            self._play(self._access_scanner.cpu, end)
            yield from self._access_scanner.collect_accesses()
            return
        for segment in range(start // SEGMENT, (end - 1) // SEGMENT + 1):
            base, _, accesses, *_ = self.scan(segment, with_accesses=True)
            assert accesses is not None
            first = bisect.bisect_left(accesses, (start - base,))
            is_whole = end - base >= SEGMENT  # with an uncounted delay slot, if it has one
            last = len(accesses) if is_whole else bisect.bisect_left(accesses, (end - base,))
            yield from accesses[first:last]

    def _is_worth_scanning_apart(self, start: int, end: int) -> bool:
        """Accesses make a scan five times as slow, and a jump wants only those of one step."""
        segment = start // SEGMENT
        scan, parts = self._scans.get(segment), self._parts[1] if self._parts[0] == segment else 0
        self._parts = (segment, parts + 1)
        if scan is None or scan.accesses is not None or scan.faults:
            return False
        return parts < _MAX_PARTS and end < scan.start + len(scan.addresses)

    def reopen(self) -> None:
        """Let a run that was waiting for input go on."""
        if self.end and self.end.halt.cause is Cause.INPUT:
            self._scans.pop((self.end.time - 1) // SEGMENT, None)
            self.reached, self.end, self._time = self.end.time - 1, None, None

    def forget_after(self, time: int) -> None:
        """Drop all that follows a time, at which the machine now is."""
        self.end, self.reached = None, time
        self.edits = {at: it for at, it in self.edits.items() if at <= time}
        self._checkpoints.forget_after(max(time - 1, 0))
        self._scans = {n: it for n, it in self._scans.items() if n < time // SEGMENT}
        self._with_faults = {n for n in self._with_faults if n <= time // SEGMENT}
        for listener in self.on_forget:
            listener(time)

    def note_edit(self, time: int) -> None:
        """The machine, which is at that time, has been changed from outside."""
        self.forget_after(time)
        self.edits[time] = self.machine.save()

    def play_again(self, time: int) -> None:
        """What happens at that time has changed, and the future has been forgotten."""
        self._time = None
        self.seek(time)

    def is_cut(self, segment: int) -> bool:
        """Whether an edit or a key falls inside it, so that it is run in pieces."""
        return any(at // SEGMENT == segment for at in (*self.edits, *self.machine.key_times))

    def undo_edits(self) -> None:
        first = min(self.edits)
        self.edits, self._time = {}, None
        self.forget_after(first)
        self.seek(first)

    @functools.cached_property
    def _scanner(self) -> Scanner:
        return Scanner(self.machine)

    @functools.cached_property
    def _access_scanner(self) -> Scanner:
        return AccessScanner(self.machine)

    @functools.cached_property
    def _block_scanner(self) -> BlockScanner:
        return BlockScanner(self.machine, self._code)

    def _quickest(self, segment: int) -> Cpu:
        if segment not in self._with_faults:
            return self.machine.plain
        self._fault_finder.clear()
        return self._fault_finder.cpu

    @functools.cached_property
    def _fault_finder(self) -> Scanner:
        return Scanner(self.machine)

    def _restore(self, time: int, snapshot: Snapshot) -> None:
        self._time = None
        self.machine.restore(snapshot)
        self._time = time

    def _remember(self) -> None:
        if self._time is not None and self._time not in self._checkpoints:
            self._checkpoints.add(self._time, self.machine.save())

    def _play(self, cpu: Cpu, until: int) -> Halt | None:
        """Run up to a later time in the same segment, or to its end."""
        assert self._time is not None
        key_times = self.machine.key_times
        cuts = (at for at in (*self.edits, *key_times) if self._time < at < until)
        for stop in sorted({until, *cuts}):
            count, self._time = stop - self._time, None
            if halt := self.machine.run(count, cpu):
                return halt
            if stop % SEGMENT == 0 or stop in key_times:
                self.machine.tick()
            if stop in self.edits:
                self.machine.restore(self.edits[stop])
            self._time, self.reached = stop, max(self.reached, stop)
        if self._checkpoints.is_due(until):
            try:
                self._checkpoints.add(until, self.machine.save())
            except HaltError as error:  # it has grown too large
                time, snapshot = self._checkpoints.before(until - 1)
                self.end, self.reached, self._time = End(time + 1, error.halt, snapshot), time, None
                self._scans.clear()
                return error.halt
        return None

    def _locate(self, start: int, addresses: list[int], halt: Halt) -> End:
        """Find the instruction that halted, which is the first that cannot be run."""
        if halt.traced and not halt.is_fetch:
            addresses = addresses[: halt.traced]
        odd = self._first_misaligned(start, addresses)
        tried = min(len(addresses) if odd is None else odd, SEGMENT)
        if odd is not None:
            halt = Halt(Cause.SIGNAL, Signal.SIGBUS, addresses[odd], is_fetch=True)
        elif halt.cause is Cause.SIGNAL:
            halt = self._as_failed_jump(halt, addresses) or halt
        if halt.is_fetch:
            self._run_afresh(start, tried)
        else:
            while self._run_afresh(start, tried - 1):
                tried -= 1
        self._time = None
        return End(start + tried, halt, self.machine.save())

    def _first_misaligned(self, start: int, addresses: list[int]) -> int | None:
        """Unicorn runs on from such an address, where a processor stops."""
        image, target = self._code.image, self._code.target
        widest = max((each.alignment for each in target.instruction_sets), default=0)
        for index, address in enumerate(addresses):
            if not self._code.is_aligned(address):
                return index
            if widest and address % widest:
                marked = image.instruction_set_at(address)
                if marked is None or address % marked.alignment:  # only the CPU's state can tell
                    self._run_afresh(start, index)
                    current = self.machine.cpu.instruction_set()
                    return index if current and address % current.alignment else None
        return None

    def _as_failed_jump(self, halt: Halt, addresses: list[int]) -> Halt | None:
        """Where a jump has a delay slot, Unicorn does not tell the exact target that it refuses."""
        jump = self._code.instructions.get(addresses[-2]) if len(addresses) > 1 else None
        if jump is None or not jump.slot_size or not isinstance(jump.target, str):
            return None
        if addresses[-1] != addresses[-2] + jump.own_size:
            return None
        target = self.machine.register(jump.target)
        is_refused = not self._code.is_aligned(target) or not self.machine.read(target, 1)
        return halt._replace(address=target, is_fetch=True) if is_refused else None

    def _run_afresh(self, start: int, count: int) -> Halt | None:
        self._time = None
        self.seek(start)
        return self._play(self._quickest(start // SEGMENT), start + count) if count > 0 else None

"""The landing of a move from some moment. The timeline then goes there."""

import contextlib
from collections.abc import Callable, Collection
from enum import Enum, auto
from typing import NamedTuple

from harness.analysis.code import Code
from harness.analysis.program import analyse
from harness.arch.instruction import Flow
from harness.replay.history.calls import Call
from harness.replay.history.changes import console, console_size
from harness.replay.history.history import History
from harness.replay.history.search import Condition, Hit, Search, Watch, holds
from harness.replay.history.steps import InterruptedSearchError, Steps
from harness.replay.kernel.state import OUTPUT


class Stop(Enum):
    ARRIVED = auto()
    BREAKPOINT = auto()
    WATCH = auto()  # `Timeline.watch` says which
    START = auto()
    END = auto()  # `Timeline.ending` or `Timeline.problem` says why
    WAITING = auto()  # for input: `console.feed`, and then move again
    INTERRUPTED = auto()


class Triggers(NamedTuple):
    """What stops a move early. A breakpoint stops before the step that comes to its address.

    A watch stops after the step that triggers it or, going backward, before it.
    """

    breakpoints: Collection[int] = ()
    watches: Collection[Watch] = ()


class Landing(NamedTuple):
    moment: int
    stop: Stop
    watch: Watch | None = None


class _Goal(NamedTuple):
    """A call's instruction or its return address, in the right activation."""

    address: int
    condition: Condition | None


class Navigator:
    def __init__(self, history: History, steps: Steps, code: Code) -> None:
        self._history, self._steps, self._code = history, steps, code
        self._machine = history.machine

    # Triggers and calls

    def landing(
        self, now: int, triggers: Triggers, call: Call | None, *, backward: bool
    ) -> Landing | None:
        """At the first trigger, or where a call is left; None at the edge of the run."""
        goal = self._goal(call, backward=backward) if call else None
        addresses: dict[int, Condition | None] = dict([goal] if goal else [])
        addresses.update(dict.fromkeys(triggers.breakpoints))
        search = Search(self._history, self._steps, addresses, triggers.watches)
        for hit in search.hits(now, backward=backward):
            moment, stop, watch = self._steps.containing(hit.time), Stop.BREAKPOINT, None
            if isinstance(hit.what, Watch):
                if moment is None or not self._triggers(hit.what, hit):
                    continue
                stop, watch = Stop.WATCH, hit.what
                moment = moment if backward else self._steps.following(moment)
            elif goal and hit.what == goal.address and holds(self._history, hit, goal.condition):
                stop = Stop.ARRIVED
                moment = moment if backward else self._steps.following(hit.time - 1)
            elif hit.what not in triggers.breakpoints:
                continue
            if moment is not None and moment != now:
                return Landing(moment, stop, watch)
        return None

    def watch_between(self, start: int, end: int, *, watches: Collection[Watch]) -> Watch | None:
        hits = (
            Search(self._history, self._steps, {}, watches).between(start, end) if watches else ()
        )
        for hit in hits:
            if isinstance(hit.what, Watch) and self._triggers(hit.what, hit):
                return hit.what
        return None

    def call_crossed(self, now: int, *, backward: bool) -> int | None:
        """The call that the step at a moment makes, or that the step before it returns from."""
        moment = self._steps.containing(now - 1) if backward else now
        if moment is None:
            return None
        path = self._steps.own_instructions(moment)
        ran = (
            at for n, at in enumerate(path[:-1] or path, moment) if not self._steps.is_skipped(n)
        )
        own = {at: it for at in ran if (it := self._code.instructions.get(at))}
        if not backward:
            return next((at for at, each in own.items() if each.flow is Flow.CALL), None)
        targets = (each.target for each in own.values())
        has_returned = any(isinstance(it, str) or self._code.is_library(it) for it in targets)
        return self._code.call_before(self._steps.address(now)) if has_returned else None

    def _triggers(self, watch: Watch, hit: Hit) -> bool:
        moment = self._steps.containing(hit.time)
        if moment is None or (following := self._steps.following(moment)) is None:
            return False
        if watch.every_write or not hit.is_write:
            return True
        self._history.seek(moment)
        old = self._machine.read(watch.address, watch.size)
        self._history.seek(following)
        return self._machine.read(watch.address, watch.size) != old

    def _goal(self, call: Call, *, backward: bool) -> _Goal:
        """Only a recursion needs the stack pointer, which a faulty callee may not give back."""
        analysis, target, floor = analyse(self._code.image), self._code.target, call.stack_pointer
        callees = (analysis.functions[each] for each in analysis.called_from([call.site]))
        instruction = self._code.instructions[call.site]
        is_direct = isinstance(instruction.target, int)
        may_recur = not is_direct or any(call.site in each.body for each in callees)
        address = call.site if backward else call.site + instruction.size
        if not may_recur or floor is None:
            return _Goal(address, None)
        return _Goal(address, lambda it: it.register(target.convention.stack_pointer) >= floor)

    # Origins

    def last_write(self, now: int, what: str | range) -> int | None:
        if isinstance(what, str) and what in self._machine.kernel_registers:
            return self._last_kernel_write(now, what)
        if isinstance(what, range):
            watch = Watch(what.start, len(what), every_write=True)
            search = Search(self._history, self._steps, {}, [watch])
        else:
            search = Search(self._history, self._steps, dict.fromkeys(self._possible_writers(what)))
        with contextlib.suppress(InterruptedSearchError):
            for hit in search.hits(now, backward=True):
                moment = self._steps.containing(hit.time)
                if moment is None:
                    break
                if isinstance(what, range) or self._writes(hit, moment, what):
                    return moment
        return None

    def printer(self, offset: int, start: int) -> int:
        """The step that put a byte on the console or, before that, in the C library's buffer."""
        machine = self._machine
        writer = self._last_before(lambda: console_size(machine) > offset, start)
        self._history.seek(writer)
        size, flushes, buffered = (
            console_size(machine),
            machine.kernel.state.flushes,
            machine.buffered_output(),
        )
        if not buffered or not self._history.seek(
            self._steps.following(writer) or self._history.reached
        ):
            return writer
        pieces = [each for each in console(machine, size) if each.offset <= offset]
        if machine.kernel.state.flushes == flushes or not pieces or pieces[-1].stream != OUTPUT:
            return writer
        index = sum(len(it.text[: offset - it.offset]) for it in pieces if it.stream == OUTPUT)
        return self.buffering_step(flushes, index, start) if index < len(buffered) else writer

    def buffering_step(self, flushes: int, index: int, start: int) -> int:
        """The one that put a byte in the C library's buffer, after so many flushes."""
        machine = self._machine

        def is_past() -> bool:
            return (machine.kernel.state.flushes, len(machine.buffered_output())) > (flushes, index)

        return self._last_before(is_past, start)

    def _last_before(self, is_past: Callable[[], bool], start: int) -> int:
        """The last moment at which the machine is not yet past something."""
        low, high = start, self._history.reached
        while high - low > 1:
            middle = self._steps.containing((low + high) // 2)
            if middle is None or middle <= low:
                middle = self._steps.following(low)
            if middle is None or middle >= high:
                break
            self._history.seek(middle)
            low, high = (low, middle) if is_past() else (middle, high)
        return low

    def _last_kernel_write(self, now: int, register: str) -> int | None:
        """The writer is a privileged instruction, or the step before the handler starts."""
        code = self._code
        privileged = code.target.decoder.privileged
        sites = [
            at
            for at, it in code.instructions.items()
            if it.mnemonic in privileged or at == code.handler
        ]
        search = Search(self._history, self._steps, dict.fromkeys(sites))
        with contextlib.suppress(InterruptedSearchError):
            for hit in search.hits(now + 1, backward=True):
                for time in (hit.time, hit.time - 1):
                    moment = self._steps.containing(time) if time < now else None
                    if moment is not None and self._writes(hit, moment, register):
                        return moment
        return None

    def _possible_writers(self, register: str) -> list[int]:
        """The kernel and the C library keep the convention, and each look at a call is slow."""
        is_kept = register in self._code.target.convention.callee_saved
        flows = () if is_kept else (Flow.CALL, Flow.SYSTEM_CALL)
        return [
            at
            for at, each in self._code.instructions.items()
            if self._is_written_at(at, register) or each.flow in flows
        ]

    def _writes(self, hit: Hit, moment: int, register: str) -> bool:
        """An instruction says what it writes. Of a call, we can see only what it changed."""
        if self._steps.is_skipped(hit.time):
            return False
        if isinstance(hit.what, int) and self._is_written_at(hit.what, register):
            return True
        following, end = self._steps.following(moment), self._history.end
        if following is None or (end and following == end.time):
            return False
        self._history.seek(moment)
        old = self._machine.register(register)
        self._history.seek(following)
        return self._machine.register(register) != old

    def _is_written_at(self, address: int, register: str) -> bool:
        name = self._code.target.emulation.analysed_as.get(register, register)
        return name in self._code.instructions[address].writes

"""The calls of a run, numbered in the order in which they began.

A jump to another function is a tail call, which is put inside the call that it ends. A jump to the
top of the running function is a loop. There may be millions of calls, so they are kept in columns.
"""

import bisect
import ctypes
import functools
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from harness.analysis.program import analyse
from harness.arch.instruction import DESTINATION, Flow
from harness.observe.calls.interfaces import Carrier, Interface, Interfaces
from harness.replay.history.history import SEGMENT
from harness.replay.timeline import Timeline

MAX_CALLS = 5_000_000
TOP = -1  # stands for the entry function, as the parent of its calls
_OPEN = 1 << 62  # as the end of a call, and as the number that follows its last inner call
_SHARED = 1 << 16  # the most invocations that are remembered in order to be shared


class Linkage(Enum):
    CALL = auto()
    TAIL_CALL = auto()
    CALLBACK = auto()  # by the C library, as of `qsort`'s comparison


@dataclass(frozen=True, eq=False)
class Route:
    """A way into a function. For a callback, `site` is the call of the library."""

    site: int
    linkage: Linkage
    interface: Interface
    is_library: bool
    readers: tuple[Callable[[], int], ...]  # of the arguments, and then of the other registers
    read_result: Callable[[], int] | None


class Invocation(NamedTuple):
    """A call as it began, with the bits that its route's readers gave."""

    route: Route
    values: tuple[int, ...]


class CallTree:
    """It covers the run up to `time`, and is good until the run is edited.

    For each call, `starts` has the time of the function's first instruction, and `results` has the
    bits of its result, if it has given one.
    """

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._code, self._tap = timeline, timeline.code, timeline.tap()
        analysis = analyse(timeline.image)
        self._functions, self._entry = analysis.functions, analysis.entry
        self._interfaces, self._convention = Interfaces(analysis), timeline.target.convention
        self.starts, self.parents = array("q"), array("q")
        self.invocations: list[Invocation] = []
        self.results: list[int | None] = []
        self._ends, self._stops = array("q"), array("q")
        self._returns_to, self._stack_pointers = array("Q"), array("Q")
        self._abandoned: set[int] = set()
        self._open: list[int] = []
        self._awaited = Counter[int]()  # the return addresses of the open calls
        self._invocation = functools.lru_cache(_SHARED)(Invocation)
        self._route, self._plan = functools.cache(self._route_of), functools.cache(self._plan_of)
        self._segment, self._is_quiet = 0, False
        self._edge: int | None = None  # the time at which the run ends or waits
        self._read_stack_pointer = self._reader(self._convention.stack_pointer)
        self._indirect: dict[int, str] = {}
        self._entries = set(self._functions) - {self._code.handler}
        for site, each in self._code.instructions.items():
            if each.flow is Flow.CALL:
                self._listen(site + each.size)
            if each.flow in (Flow.CALL, Flow.JUMP) and isinstance(each.target, str):
                self._indirect[site] = each.target
            elif isinstance(each.target, int) and self._is_callee(each.target, each.flow):
                self._entries.add(each.target)
        for address in (*self._entries, *self._indirect):
            self._listen(address)
        self._before_veneer: int | None = None
        for veneer, destination in self._code.veneers.items():
            if destination in self._entries:
                self._tap.actions[veneer] = self._pass_through

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def time(self) -> int:
        return self._segment * SEGMENT if self._edge is None else self._edge

    @property
    def is_full(self) -> bool:
        return len(self) > MAX_CALLS

    @property
    def is_whole(self) -> bool:
        """Whether it covers the run to its end."""
        position = self._timeline.position
        return position.is_whole and self._edge == position.reached

    def follow(self, should_stop: Callable[[], bool]) -> bool:
        """Cover more of the run. Tell whether it has ended or waits, or the tree is full."""
        if self._edge is not None:  # input may have come since
            self._cut(self._segment * SEGMENT)
            self._edge, self._is_quiet = None, False
        while not self.is_full:
            if not self._is_quiet or self._tap.may_act(self._segment):
                self._is_quiet = True  # until something happens
                self._edge = self._tap.play(self._segment)
                if self._edge is not None:
                    self._cut(self._edge)
                    return True
            self._segment += 1
            if should_stop():
                return False
        return True

    # Queries

    def end(self, call: int) -> int | None:
        """The time of the first instruction after its return, if it has returned."""
        return None if self._ends[call] == _OPEN or call in self._abandoned else self._ends[call]

    def is_open(self, call: int) -> bool:
        return self._ends[call] == _OPEN

    def stop(self, call: int) -> int:
        """The number that follows those of its inner calls."""
        return len(self) if call == TOP else min(self._stops[call], len(self))

    def lineage(self, call: int) -> Iterator[int]:
        """A call, and those that it is inside."""
        while call != TOP:
            yield call
            call = self.parents[call]

    def latest(self, time: int) -> int:
        """The last call to have begun by a time."""
        return bisect.bisect(self.starts, time) - 1

    def running(self, time: int) -> int:
        """The innermost call that is under way at a time."""
        return next((it for it in self.lineage(self.latest(time)) if self._ends[it] > time), TOP)

    def depths(self) -> Iterator[int]:
        found = array("q")
        for parent in self.parents:
            found.append(0 if parent == TOP else found[parent] + 1)
            yield found[-1]

    # Following the run

    def _is_callee(self, address: int, flow: Flow) -> bool:
        is_called = flow is Flow.CALL and not self._code.image.in_runtime(address)
        return is_called or self._code.is_library(address)

    def _listen(self, address: int) -> None:
        self._tap.actions[address] = self._arrive

    def _pass_through(self, _: int) -> None:
        self._before_veneer = self._tap.previous

    def _arrive(self, address: int) -> None:
        previous = self._before_veneer or self._tap.previous
        self._is_quiet, self._before_veneer = False, None
        source, linkage, may_return = self._plan(previous, address)
        if may_return and self._awaited[address] and not self._is_switch(source):
            self._return(address)
        elif linkage:
            self._enter(source, address, linkage)
        if (register := self._indirect.get(address, DESTINATION)) != DESTINATION:
            target = self._code.target.code_address(self._tap.cpu.register(register))
            flow = self._code.instructions[address].flow
            if target not in self._entries and self._is_callee(target, flow):
                self._entries.add(target)
                self._listen(target)
                self._plan.cache_clear()

    def _is_switch(self, source: int) -> bool:
        """Whether a jump through a register stays in a frame, although it lands after a call."""
        if source not in self._indirect:
            return False
        return self._read_stack_pointer() < self._stack_pointers[self._open[-1]]

    def _plan_of(self, previous: int | None, address: int) -> tuple[int, Linkage | None, bool]:
        """The instruction that led to an address, how it enters it, and whether it may return."""
        if previous is None:
            return address, None, False
        source = self._code.delay_slots.get(previous, previous)
        instruction, linkage = self._code.instructions.get(source), None
        if self._code.falls_past(source, address):
            return source, None, False
        is_computed = instruction is None or isinstance(instruction.target, str)
        if address not in self._entries:
            pass
        elif instruction is None:
            linkage = Linkage.CALLBACK if address in self._functions else None
        elif instruction.flow is Flow.CALL and (is_computed or instruction.target == address):
            linkage = Linkage.CALL
        elif instruction.flow in (Flow.JUMP, Flow.BRANCH) and address != self._entry:
            is_loop = address in self._functions and source in self._functions[address].body
            if (is_computed or instruction.target == address) and not is_loop:
                linkage = Linkage.TAIL_CALL
        return source, linkage, is_computed and linkage is not Linkage.CALL

    def _enter(self, site: int, entry: int, linkage: Linkage) -> None:
        stack, stack_pointer = self._open, self._read_stack_pointer()
        if stack and (caller := self.invocations[stack[-1]].route).is_library:
            if linkage is Linkage.CALLBACK:
                site = caller.site
            else:  # the library has jumped back into the program, as `longjmp` does
                while stack and self._stack_pointers[stack[-1]] <= stack_pointer:
                    self._abandoned.add(self._close())
        elif linkage is Linkage.CALLBACK:
            return
        route = self._route(site, entry, linkage, None)
        if route is None:
            text = self._tap.machine.memory.string(
                self._tap.cpu.register(self._format(site, entry))
            )
            route = self._route(site, entry, linkage, text)
            assert route is not None
        if linkage is Linkage.CALL:
            returns_to = self._code.after(site)
        else:
            link = self._tap.cpu.register(self._convention.link)
            self._listen(returns_to := self._code.target.code_address(link))
        invocation = self._invocation(route, tuple([read() for read in route.readers]))
        self.parents.append(stack[-1] if stack else TOP)
        stack.append(len(self.starts))
        self.starts.append(self._tap.time)
        self.invocations.append(invocation)
        self.results.append(None)
        self._ends.append(_OPEN)
        self._stops.append(_OPEN)
        self._returns_to.append(returns_to)
        self._stack_pointers.append(stack_pointer)
        self._awaited[returns_to] += 1

    def _return(self, address: int) -> None:
        while self._returns_to[call := self._close()] != address:
            self._abandoned.add(call)
        while True:
            route, stack = self.invocations[call].route, self._open
            if route.read_result:
                self.results[call] = route.read_result()
            if route.linkage is not Linkage.TAIL_CALL:
                return
            if not stack or self._returns_to[stack[-1]] != address:
                return
            call = self._close()

    def _close(self) -> int:
        call = self._open.pop()
        self._ends[call], self._stops[call] = self._tap.time, len(self.starts)
        self._awaited[self._returns_to[call]] -= 1
        return call

    def _cut(self, time: int) -> None:
        """Forget all that happened from a time on."""
        count = bisect.bisect_left(self.starts, time)
        columns = (self.starts, self.parents, self._ends, self._stops, self._returns_to)
        for column in (*columns, self._stack_pointers, self.invocations, self.results):
            del column[count:]
        self._open = [each for each in self.lineage(count - 1) if self._ends[each] >= time][::-1]
        for call in self._open:
            self._ends[call], self._stops[call], self.results[call] = _OPEN, _OPEN, None
        self._abandoned = {it for it in self._abandoned if it < count and not self.is_open(it)}
        self._awaited = Counter(self._returns_to[each] for each in self._open)

    def _format(self, site: int, entry: int) -> str:
        return self._interfaces.format_register(site, entry) or ""

    def _route_of(
        self, site: int, entry: int, linkage: Linkage, text: bytes | None
    ) -> Route | None:
        """None if it depends on the `text` of a format."""
        if text is None and self._format(site, entry):
            return None
        interface = self._interfaces.of(site, entry, text or b"")
        readers = tuple(map(self._carried, (*(interface.arguments or ()), *interface.others)))
        read_result = self._carried(interface.result) if interface.result else None
        is_library = entry not in self._code.instructions
        return Route(site, linkage, interface, is_library, readers, read_result)

    def _reader(self, register: str) -> Callable[[], int]:
        value = ctypes.c_uint64()
        read = self._tap.cpu.reader(register, value)
        return lambda: read() or value.value

    def _carried(self, carrier: Carrier) -> Callable[[], int]:
        read, width, offset = self._reader(carrier.register), carrier.type.width, carrier.offset
        if offset is not None:
            memory, order = self._tap.machine.read, self._timeline.target.byte_order
            return lambda: int.from_bytes(memory(read() + offset, width), order)
        if carrier.upper:
            read_upper = self._reader(carrier.upper)
            return lambda: read() | read_upper() << 8 * width // 2
        return read

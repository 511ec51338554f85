"""The calls that are waiting at a moment.

They are followed from the start of the run, which is exact even when the stack is damaged. Where
that would take too long, they are read off the stack, as in a crash report.
"""

import functools
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from harness.analysis.code import Code
from harness.analysis.program import analyse
from harness.analysis.unwind import Activation, Unwinder
from harness.arch.instruction import Flow
from harness.replay.history.history import SEGMENT, History
from harness.systems.machine import registers_of

_FRAMES_SKIPPED = 8  # the most that one return is taken to leave behind


class Call(NamedTuple):
    """A call instruction, with the stack pointer and the time at it where those are known."""

    site: int
    stack_pointer: int | None
    time: int | None = None


class _Link(NamedTuple):
    site: int
    time: int
    caller: "_Link | None"


class _Stack(NamedTuple):
    top: _Link | None = None
    previous: int | None = None  # the last instruction that was run


class CallStack:
    def __init__(self, history: History, code: Code) -> None:
        self._history, self._code = history, code
        self._sites = {at for at, it in code.instructions.items() if it.flow is Flow.CALL}
        self._events = self._sites | set(map(code.after, self._sites))
        self._stacks = [_Stack()]  # at the start of each segment
        self._stack_pointers: dict[int, int] = {}
        self._may_return = functools.cache(self._could_be_return)
        history.on_forget.append(self._forget_after)

    def at(self, moment: int, limit: int, effort: int, skip: int = 0) -> list[Call]:
        """The innermost first. `effort` is how many instructions may be scanned to be exact."""
        if not self._is_in_reach(moment, effort):
            return self._unwound(moment)[skip : skip + limit]
        links = list(islice(self._links(moment), min(skip + limit, moment)))[skip:]
        calls = [Call(it.site, self._stack_pointer(it.time), it.time) for it in reversed(links)]
        return calls[::-1]

    def sites(self, moment: int, effort: int) -> list[int]:
        """Of them all, which is quick as no stack pointer is looked up."""
        is_exact = self._is_in_reach(moment, effort)
        return [each.site for each in (self._links(moment) if is_exact else self._unwound(moment))]

    def _is_in_reach(self, moment: int, effort: int) -> bool:
        return (moment // SEGMENT - len(self._stacks)) * SEGMENT < effort

    def _links(self, moment: int) -> Iterator[_Link]:
        segment = moment // SEGMENT
        while len(self._stacks) <= segment:
            self._stacks.append(self._follow(len(self._stacks) - 1, len(self._stacks) * SEGMENT))
        link = self._follow(segment, moment + 1).top
        while link:
            if link.time < moment:
                yield link
            link = link.caller

    def _follow(self, segment: int, until: int) -> _Stack:
        (top, previous), scan = self._stacks[segment], self._history.scan(segment)
        addresses = scan.addresses[: until - scan.start]
        for index, address in [each for each in enumerate(addresses) if each[1] in self._events]:
            if top and self._may_return(addresses[index - 1] if index else previous, address):
                top = self._returned(top, address)
            if address in self._sites and index not in scan.skipped:
                top = _Link(address, scan.start + index, top)
        return _Stack(top, addresses[-1] if addresses else previous)

    def _could_be_return(self, last: int | None, address: int) -> bool:
        """Whether control came through a register or from a library, and not by a plain branch."""
        if last is None:
            return False
        if last not in self._code.instructions:  # it may be a delay slot
            last = self._code.delay_slots.get(last)
        if last is None:
            return True
        if self._code.falls_past(last, address):
            return False
        is_computed = isinstance(self._code.instructions[last].target, str)
        return is_computed and not self._is_switch(last, address)

    def _is_switch(self, jump: int, address: int) -> bool:
        """Whether a jump through a register stays in its function, whose frame is still in use."""
        if self._code.instructions[jump].flow is not Flow.JUMP:
            return False
        name, analysis = self._code.target.convention.stack_pointer, analyse(self._code.image)
        return any(
            state.registers[name].base == name and state.registers[name].offset < 0
            for function in analysis.functions_at(jump)
            if address in function.body
            for state in function.states_at(jump)
        )

    def _returned(self, top: _Link, address: int) -> _Link | None:
        link: _Link | None = top
        for _ in range(_FRAMES_SKIPPED):
            if link is None:
                break
            if self._code.after(link.site) == address:
                return link.caller
            link = link.caller
        return top

    def _stack_pointer(self, time: int) -> int:
        if time not in self._stack_pointers:
            self._history.seek(time)
            name = self._code.target.convention.stack_pointer
            self._stack_pointers[time] = self._history.machine.register(name)
        return self._stack_pointers[time]

    def _unwound(self, moment: int) -> list[Call]:
        self._history.seek(moment)
        machine, name = self._history.machine, self._code.target.convention.stack_pointer
        start = Activation(machine.register("pc"), registers_of(machine))
        frames, _ = Unwinder(analyse(self._code.image), machine).chain(start)
        return [Call(each.pc, each.registers.get(name)) for each in frames[1:]]

    def _forget_after(self, time: int) -> None:
        del self._stacks[time // SEGMENT + 1 :]
        self._stack_pointers = {at: it for at, it in self._stack_pointers.items() if at < time}

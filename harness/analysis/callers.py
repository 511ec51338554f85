"""The call graph: each function's callers, and the registers that they have set."""

import functools
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

from harness.analysis.dataflow.function import Function
from harness.analysis.program import Analysis
from harness.arch.instruction import Flow

Node = TypeVar("Node", bound=Hashable)


def spread(seeds: Iterable[Node], edges: Mapping[Node, Iterable[Node]]) -> set[Node]:
    """The nodes that are reachable from the seeds, which are included."""
    reached = set(seeds)
    pending = list(reached)
    while pending:
        for each in edges.get(pending.pop(), ()):
            if each not in reached:
                reached.add(each)
                pending.append(each)
    return reached


class Callers:
    """`unknown` are the functions that code which we cannot see, or a compiler's, may call."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._functions = analysis, analysis.functions
        self._sites: dict[int, list[tuple[Function, int]]] = {each: [] for each in self._functions}
        for function in self._functions.values():
            for address, call in function.calls.items():
                if call.target in self._sites:
                    self._sites[call.target].append((function, address))
        self.unknown = {entry for entry in self._functions if self._has_unknown_callers(entry)}
        starts = self.unknown | ({analysis.entry, analysis.code.handler} & self._functions.keys())
        callees = {entry: each.callees for entry, each in self._functions.items()}
        self.reachable = spread((each for each in starts if each is not None), callees)
        self._inputs = functools.cache(self._trace_inputs)

    def of(self, function: Function) -> list[tuple[Function, int]]:
        """The calls of a function that can happen, each with the function that makes it."""
        sites = self._sites[function.entry]
        return [each for each in sites if each[0].entry in self.reachable]

    def may_set(self, function: Function, register: str) -> bool:
        """Whether something has set a register before some call of a function."""
        return function.entry in self._inputs(register)[0]

    def may_leave_unset(self, function: Function, register: str) -> bool:
        return function.entry in self._inputs(register)[1]

    def _trace_inputs(self, register: str) -> tuple[set[int], set[int]]:
        """The functions that can be entered with a register set, and with it unset."""
        outermost = (*self.unknown, self._analysis.entry)
        unset = {each for each in outermost if each is not None}
        is_set, handed_on = set[int](), dict[int, list[int]]()
        for entry, function in self._functions.items():
            for caller, address in self.of(function):
                for registers in caller.calls[address].before:
                    is_inherited = caller.is_inherited(registers[register], register)
                    if is_inherited and register not in caller.summary.may_set:
                        handed_on.setdefault(caller.entry, []).append(entry)
                    else:
                        is_set.add(entry)
        return spread(is_set, handed_on), spread(unset, handed_on)

    def _has_unknown_callers(self, entry: int) -> bool:
        analysis, sites = self._analysis, self._sites[entry]
        if entry == analysis.entry:
            return analysis.is_library
        if entry in self._pointed_to or any(analysis.code.is_compiled(at) for _, at in sites):
            return True
        if entry in self._exported and analysis.is_library:
            return True
        is_public = entry in self._exported or (analysis.is_library and not self._exported)
        is_uncalled = all(caller.entry == entry for caller, _ in sites)
        is_jumped_to = entry in self._run_by_others
        return (is_uncalled and not is_jumped_to) and (is_public or self._calls_through_pointers)

    @functools.cached_property
    def _exported(self) -> set[int]:
        image = self._analysis.image
        addresses = {image.labels.get(name) for name in image.executable.exports}
        return {entry for entry in self._functions if entry in addresses}

    @functools.cached_property
    def _pointed_to(self) -> set[int]:
        return {at for each in self._functions.values() for at in each.pointers}

    @functools.cached_property
    def _run_by_others(self) -> set[int]:
        functions = self._functions.items()
        return {at for entry, each in functions for at in each.callees if at != entry}

    @functools.cached_property
    def _calls_through_pointers(self) -> bool:
        return any(
            each.flow in (Flow.CALL, Flow.JUMP) and isinstance(each.target, str)
            for each in self._analysis.code.instructions.values()
        )

"""The whole-program analysis: it finds the functions, and analyses callees before callers."""

import bisect
import functools
from collections.abc import Iterable, Iterator

from harness.analysis import cfg
from harness.analysis.code import Code
from harness.analysis.dataflow.events import EventKind, Summary
from harness.analysis.dataflow.function import Function
from harness.analysis.dataflow.scope import Context
from harness.analysis.jumps import calls_as_jumps
from harness.arch.instruction import Copy, Flow
from harness.host.garbage import collector_paused
from harness.systems.signatures import Takes
from harness.toolchain.elf.image import Image

_MAX_ROUNDS = 12  # for one function in a cycle of calls
_MAIN_ARGUMENTS = 3  # argc, argv and envp


class Analysis:
    def __init__(self, image: Image) -> None:
        self.image, self.code = image, Code(image)
        self.entry = image.runtime.get("entry", 0) if image.executable.entry else None
        self.functions: dict[int, Function] = {}
        declared = self._declared_starts()
        self.code.instructions |= calls_as_jumps(self.code, self._direct_calls(), declared)
        self.calls_to = self._calls()
        self._summaries = dict.fromkeys(sorted({*self._direct_calls(), *declared}), Summary())
        self._context = Context(self.code, self._summaries, image.executable.system.services())
        with collector_paused():  # it would scan many states, and free none
            self._follow_all()
            self._follow_uncalled()

    @property
    def is_library(self) -> bool:
        """Whether it is a file of functions, for some other program to call."""
        if self.entry is None or self.entry not in self.functions:
            return True
        return self._may_be_library and self.functions[self.entry].has_caller

    def functions_at(self, address: int) -> list[Function]:
        """Those that run an instruction; the nearest entry before it first."""
        found = (each for each in self.functions.values() if address in each.body)
        return sorted(found, key=lambda each: (each.entry > address, abs(address - each.entry)))

    def is_inner_label(self, entry: object) -> bool:
        """Whether only a function's own code calls it, so that it is meant to be run into."""
        calls = self.calls_to.get(entry, ())
        function = self.functions.get(entry) if isinstance(entry, int) else None
        return bool(calls) and function is not None and function.body.issuperset(calls)

    def called_from(self, addresses: Iterable[int]) -> set[int]:
        """The functions that some instructions lead to, directly or through others."""
        reached, pending = set[int](), list(addresses)
        while pending:
            target = self.code.instructions[pending.pop()].target
            if isinstance(target, int) and target in self.functions and target not in reached:
                reached.add(target)
                pending += self.functions[target].body
        return reached

    def _calls(self) -> dict[object, list[int]]:
        calls: dict[object, list[int]] = {}
        for address, instruction in self.code.instructions.items():
            if instruction.flow is Flow.CALL:
                calls.setdefault(instruction.target, []).append(address)
        return calls

    def _direct_calls(self) -> dict[int, list[int]]:
        return {
            target: calls
            for target, calls in self._calls().items()
            if isinstance(target, int) and target in self.code.instructions
        }

    def _declared_starts(self) -> set[int]:
        code, image = self.code, self.image
        starts: set[int | None] = {symbol.address for symbol in image.symbols if symbol.is_function}
        if self.entry is None:
            starts |= {image.labels.get(name) for name in image.executable.exports}
        return {
            each
            for each in (*starts, self.entry, code.handler)
            if isinstance(each, int) and each in code.instructions
        }

    def _follow_all(self) -> None:
        callees = {entry: self._callees(entry) for entry in self._summaries}
        callers: dict[int, dict[int, None]] = {entry: {} for entry in callees}
        pending = dict.fromkeys(_callees_first(callees))
        rounds = dict.fromkeys(callees, 0)
        while pending:
            batch, pending = pending, {}
            for entry in list(batch):
                del batch[entry]
                function = self.functions[entry] = self._follow(entry)
                for each in function.callees:  # a jump table can reveal more of them
                    callers[each][entry] = None
                rounds[entry] += 1
                if function.summary != self._summaries[entry] and rounds[entry] < _MAX_ROUNDS:
                    self._summaries[entry] = function.summary
                    pending.update({each: None for each in callers[entry] if each not in batch})

    def _callees(self, entry: int) -> set[int]:
        found = set()
        for address in cfg.reachable(self.code, [entry], self._summaries):
            instruction = self.code.instructions[address]
            targets = (instruction.target, *cfg.successors(instruction, address))
            found |= {each for each in targets if isinstance(each, int) and each in self._summaries}
        return found

    def _follow(self, entry: int) -> Function:
        """A callee that leaves the stack pointer moved is at fault, unless its caller counts on it.

        Some programs have the callee pop its arguments, or push its result.
        """
        plain = self._follow_in(self._context, entry)
        if not any(self._summaries[each].stack_shift for each in plain.callees):
            return plain
        shifted = self._follow_in(self._context._replace(follows_shifts=True), entry)
        is_meant = shifted.is_balanced and (
            not plain.is_balanced
            or (bool(plain.summary.stack_shift) and not shifted.summary.stack_shift)
        )
        return shifted if is_meant else plain

    def _follow_in(self, context: Context, entry: int) -> Function:
        executable, convention = self.image.executable, self.image.target.convention
        if entry == self.code.handler:  # it gets whatever the interrupted code had
            return Function(context, entry, frozenset(self.code.registers), has_caller=False)
        always = {convention.stack_pointer, convention.link, *self._set_by_handler}
        given = set(always)
        if entry != self.entry or self._may_be_library:
            given |= {*convention.arguments, *convention.float_arguments, *convention.also_given}
            function = Function(context, entry, frozenset(given), has_caller=True)
            falls_off = any(event.kind is EventKind.OFF_THE_END for event in function.events)
            only_exits = bool(function.dead_ends) and not function.summary.returns
            if entry != self.entry or not (falls_off or only_exits):
                return function
            given = set(always)
        given.update(executable.system.given_at_start)
        if executable.entry_has_caller:
            given |= {*convention.arguments[:_MAIN_ARGUMENTS]}
        has_caller = executable.entry_has_caller
        if not executable.libc:
            # The command's arguments are no value for a system call, unless the program reads them.
            function = Function(
                context, entry, frozenset(given - {*convention.arguments}), has_caller=has_caller
            )
            passed = given.intersection(convention.arguments)
            if not self._reads_any(function, passed) and not self._opens_with_count(entry):
                return function
        return Function(context, entry, frozenset(given), has_caller=has_caller)

    def _reads_any(self, function: Function, registers: set[str]) -> bool:
        """Whether an instruction, as against a system call, may read one of them while unset."""
        for event in function.events:
            if event.kind is EventKind.UNSET and event.register in registers:
                reader = self.code.instructions[event.address]
                callee = (
                    self.functions.get(reader.target) if isinstance(reader.target, int) else None
                )
                readers = [self.code.instructions[at] for at in callee.body] if callee else []
                if any(event.register in each.reads for each in (reader, *readers)):
                    return True
        return False

    def _opens_with_count(self, entry: int) -> bool:
        """Whether the first thing that it does is to give a system call the number of arguments."""
        first, executable = self.code.instructions[entry], self.image.executable
        second = self.code.instructions.get(entry + first.size)
        if second is None or second.flow is not Flow.SYSTEM_CALL:
            return False
        register = self.image.target.linux.number_register
        return any(
            first.effects == (Copy(register, number, 0),)
            and [each.takes for each in callee.parameters.values()] == [Takes.NUMBER]
            for number, callee in executable.system.signatures().items()
        )

    @functools.cached_property
    def _set_by_handler(self) -> set[str]:
        """The registers that may get a value at any time."""
        code = self.code
        body = cfg.reachable(code, [code.handler], ()) if code.handler else ()
        return {register for at in body for register in code.instructions[at].writes}

    @functools.cached_property
    def _may_be_library(self) -> bool:
        """MARS would start a file of functions at its top. It has a label there, and no main."""
        labels = self.image.labels
        is_top = self.image.executable.entry == "top"
        return is_top and "main" not in labels and self.entry in labels.values()

    def _follow_uncalled(self) -> None:
        """Labelled code that nothing leads to is a function if it is global or behaves like one."""
        covered = {address for each in self.functions.values() for address in each.body}
        exports = set(self.image.executable.exports)
        entries, rejected = sorted(self.functions), set[int]()
        for name, address in sorted(self.image.labels.items(), key=lambda item: item[1]):
            if address in covered or address not in self.code.instructions:
                continue
            index = bisect.bisect(entries, address)
            may_be_a_case = index and self.functions[entries[index - 1]].loses_track
            if (may_be_a_case or address in rejected) and name not in exports:
                continue
            function = self._follow(address)
            pops_a_frame = any(
                e.kind is EventKind.UNBALANCED and e.detail is not None and e.detail < 0
                for e in function.events
            )
            stands_alone = function.is_seen_to_return and covered.isdisjoint(function.body)
            if name in exports or (stands_alone and not pops_a_frame):
                self.functions[address] = function
                bisect.insort(entries, address)
                covered |= function.body
            else:
                rejected |= function.body


def _callees_first(callees: dict[int, set[int]]) -> Iterator[int]:
    """A depth-first order, without recursion, since a chain of calls can be long."""
    seen: set[int] = set()
    path = [(-1, iter(callees))]
    while path:
        following = next((each for each in path[-1][1] if each not in seen), None)
        if following is not None:
            seen.add(following)
            path.append((following, iter(sorted(callees[following]))))
        elif (finished := path.pop()[0]) >= 0:
            yield finished


@functools.lru_cache(maxsize=4)
def analyse(image: Image) -> Analysis:
    return Analysis(image)

"""The loop that a stretch of a replay goes round, and the branches that could end it."""

import itertools
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from harness.analysis import cfg
from harness.analysis.dataflow.function import Function
from harness.analysis.program import Analysis
from harness.arch.instruction import Flow

if TYPE_CHECKING:
    from harness.replay.timeline import Timeline

MIN_PASSES = 4
_JUMPS = (Flow.JUMP, Flow.BRANCH)  # into a library, these are tail calls


@dataclass
class Invocation:
    """A call in progress, with the times at which it ran each of its own instructions.

    It came to its `entry` at `time`, if the trace has seen that. The C library's has no `site`.
    """

    site: int | None = None
    entry: int | None = None
    time: int = 0
    times: defaultdict[int, list[int]] = field(default_factory=lambda: defaultdict(list))


@dataclass
class StrayReturn:
    """A return at `site` to `destination`, which follows none of the calls in progress."""

    site: int
    time: int
    destination: int
    call: Invocation


class CallTrace:
    """The calls and returns in some segments. `stack` is as they leave it, outermost first.

    `executed` are those of the instructions `reached` whose predicate, if any, has ever held.
    """

    def __init__(self, timeline: "Timeline", analysis: Analysis, segments: range) -> None:
        self.stack, self.reached, self.executed = [Invocation()], set[int](), set[int]()
        self.strays: list[StrayReturn] = []
        self.end, self._code = 0, timeline.code
        instructions, in_passing = self._code.instructions, self._code.in_passing
        previous, then, flow, was_outside = None, 0, Flow.NEXT, False
        for segment in segments:
            scan = timeline.scan(segment, with_accesses=False)
            self.reached.update(instructions.keys() & scan.addresses)
            for time, at in enumerate(scan.addresses, scan.start):
                if at not in instructions:
                    was_outside |= at not in in_passing
                    continue
                if previous is None:
                    if at == analysis.entry and analysis.functions[at].has_caller and was_outside:
                        self.stack[0] = Invocation(None, at, time)
                elif flow is Flow.CALL and at in analysis.functions and not was_outside:
                    self.stack.append(Invocation(previous, at, time))
                elif flow is Flow.RETURN or (flow in _JUMPS and was_outside):
                    self._return(previous, then, at, is_direct=not was_outside)
                self.stack[-1].times[at].append(time)
                previous, then, flow, was_outside = at, time, Flow.NEXT, False
                if time - scan.start not in scan.skipped:
                    flow = instructions[at].flow
                    self.executed.add(at)
            if scan.addresses:
                self.end = scan.start + len(scan.addresses)
        self.last_return = (previous, then) if previous and flow is Flow.RETURN else None

    def _return(self, site: int, time: int, destination: int, *, is_direct: bool) -> None:
        call = self._code.call_before(destination)
        for depth in range(len(self.stack) - 1, 0, -1):
            if self.stack[depth].site == call:
                del self.stack[depth:]
                return
        if is_direct and (len(self.stack) > 1 or self.stack[0].times.get(call or 0)):
            self.strays.append(StrayReturn(site, time, destination, self.stack[-1]))
        elif is_direct and len(self.stack) == 1:  # the call was made before the trace began
            self.stack[0] = Invocation()


@dataclass
class Loop:
    """`times` has the instructions that ran in its passes, less those of its callees.

    `exits` are the tests that always went one way, where the other could have left the loop.
    `idle` are the instructions, its callees' too, that it could have run and did not.
    """

    times: dict[int, list[int]]
    passes: list[int]  # the time of one instruction in each
    exits: list[int]
    idle: set[int]


def loop_in(trace: CallTrace, analysis: Analysis) -> Loop | None:
    """The outermost loop that is still going round at the end of the trace."""
    for invocation in trace.stack:
        going = [each for each in invocation.times.values() if _is_going(each, trace.end)]
        if not going:
            continue
        passes = max(going, key=_longest_gap)
        times = {
            at: each
            for at, each in invocation.times.items()
            if any(passes[1] <= time <= passes[-1] for time in each)
        }
        function = next(iter(analysis.functions_at(min(times))), None)
        if function is None:
            return None
        graph = _Graph(analysis, function)
        body = graph.natural_loop(times)
        untaken = {at for at in times.keys() - trace.executed if leaves_function(analysis, at)}
        exits = [at for at in sorted(times) if at in untaken or graph.can_leave(at, times, body)]
        calls = (at for at in body if analysis.code.instructions[at].flow is Flow.CALL)
        called = (analysis.functions[each].body for each in analysis.called_from(calls))
        idle = body.union(*called) - trace.executed
        return Loop(times, passes, exits, idle)
    return None


def static_loop(analysis: Analysis, pc: int) -> set[int]:
    """The instructions that an instruction leads to and that lead back to it."""
    function = next(iter(analysis.functions_at(pc)), None)
    if function is None:
        return set()
    graph = _Graph(analysis, function)
    onward = set(graph.walk(graph.successors[pc], graph.successors, ()))
    return onward.intersection(graph.walk([pc], graph.predecessors, ())) if pc in onward else set()


def leaves_function(analysis: Analysis, at: int) -> bool:
    """Whether an instruction returns, or ends the program, if its predicate holds."""
    instruction = analysis.code.instructions[at]
    is_dead_end = any(at in each.dead_ends for each in analysis.functions_at(at))
    return bool(instruction.predicate) and (instruction.flow is Flow.RETURN or is_dead_end)


def _is_going(times: list[int], end: int) -> bool:
    return len(times) >= MIN_PASSES and end - times[-1] <= 2 * _longest_gap(times)


def _longest_gap(times: list[int]) -> int:
    return max(later - earlier for earlier, later in itertools.pairwise(times))


class _Graph:
    """A function's control-flow graph."""

    def __init__(self, analysis: Analysis, function: Function) -> None:
        self._instructions, self._function = analysis.code.instructions, function
        self.successors = defaultdict[int, list[int]](list)
        self.predecessors = defaultdict[int, list[int]](list)
        ends = {at for at in function.dead_ends if not self._instructions[at].predicate}
        for at in function.body - ends:
            for following in cfg.successors(self._instructions[at], at):
                self.successors[at].append(following)
                self.predecessors[following].append(at)

    @staticmethod
    def walk(
        starts: Iterable[int], edges: defaultdict[int, list[int]], barriers: Container[int]
    ) -> Iterator[int]:
        """All that can be reached without passing a barrier, the nearest first."""
        queue = [at for at in dict.fromkeys(starts) if at not in barriers]
        seen = set(queue)
        for at in queue:
            yield at
            new = [each for each in edges[at] if each not in seen and each not in barriers]
            seen.update(new)
            queue += new

    def natural_loop(self, executed: Iterable[int]) -> set[int]:
        """The whole of the loop, of which some instructions have run."""
        body, entry = set(executed), [self._function.entry]
        header = next((at for at in self.walk(entry, self.successors, ()) if at in body), None)
        if header is None:
            return body
        undominated = {header, *self.walk(entry, self.successors, {header})}
        return body.union(self.walk(self.predecessors[header], self.predecessors, undominated))

    def can_leave(self, branch: int, executed: Container[int], body: set[int]) -> bool:
        if self._instructions[branch].flow is not Flow.BRANCH:
            return False
        untaken = self.walk(self.successors[branch], self.successors, executed)
        return any(at not in body for at in untaken)

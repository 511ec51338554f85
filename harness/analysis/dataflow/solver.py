"""The worklist solver, which follows every path through one function to a fixed point."""

import heapq
from collections.abc import Callable, Generator, Iterator

from harness.analysis import cfg, switches
from harness.analysis.dataflow import conditions
from harness.analysis.dataflow.events import Event, EventKind, Observations
from harness.analysis.dataflow.interpreter import Interpreter
from harness.analysis.dataflow.merging import Blocks
from harness.analysis.dataflow.scope import Scope
from harness.analysis.dataflow.values import Kind, Opaque, State
from harness.arch.instruction import DESTINATION, PRODUCT, Condition, Flow, Instruction, registers
from harness.systems.libc import LIBC_ARGUMENTS

Edge = tuple[int, State]

_ASSUMED_ARGUMENTS = 3  # how many are taken to be live at a call of unknown arity
_STATES_KEPT = 5000  # addresses
_CALLS = (Flow.CALL, Flow.SYSTEM_CALL)


class Solver:
    """The control flow of the abstract interpretation. `Interpreter` has the rest."""

    def __init__(self, scope: Scope, log: Observations, entry: int, *, has_caller: bool) -> None:
        self.entry, self.has_caller = entry, has_caller
        self._scope, self._log, self._code, self._sp = scope, log, scope.code, scope.sp
        self._interpreter = Interpreter(scope, log)
        self._known: dict[int, list[State]] = {}
        self._leaders = {entry}
        self.starts = {entry}  # and the targets of jump tables
        self.live: dict[int, frozenset[str]] = {}
        self.returns: list[tuple[int, State]] = []  # each one's address and state
        self.dead_ends: set[int] = set()  # exits, and calls that never come back
        self.loses_track = False

    def solve(self) -> list[Event]:
        self._cover(self.entry)
        if not self._settle(widens=False):
            self._settle(widens=True)
        return self._conclude()

    def states_at(self, address: int) -> list[State]:
        """What is known just before an instruction, on each kind of path that reaches it."""
        start: int | None = address
        while start is not None and start not in self._blocks.states and address not in self._known:
            start = self._code.before(start)
        if start is not None and address not in self._known:
            found: dict[int, list[State]] = {address: []}
            for state in self._blocks.states[start].values():
                list(
                    self._run_block(
                        start,
                        state.copy(),
                        lambda at, it: found.setdefault(at, []).append(it.copy()),
                    )
                )
            # The rest of a long block is asked for next, and would each time be run from its start.
            self._known = found if len(self._known) > _STATES_KEPT else self._known | found
        return self._known.get(address, [])

    # The fixed point

    def _cover(self, start: int) -> None:
        if start not in self.live:
            instructions = cfg.reachable(self._code, [start], self._scope.summaries)
            self._leaders |= cfg.leaders(self._code, instructions)
            self.live = cfg.live_registers(self._code, instructions, self._also_read) | self.live
        self._leaders.add(start)

    def _also_read(self, address: int, instruction: Instruction) -> tuple[str, ...]:
        linux, convention = self._code.target.linux, self._scope.convention
        if instruction.flow is Flow.SYSTEM_CALL:
            return (linux.number_register, *linux.arguments[:_ASSUMED_ARGUMENTS])
        if instruction.flow is Flow.CALL and isinstance(instruction.target, int):
            known = self._scope.summaries.get(instruction.target)
            return tuple(known.needs) if known else convention.arguments[:_ASSUMED_ARGUMENTS]
        if instruction.flow is Flow.RETURN:
            return convention.results
        return ()

    def _settle(self, *, widens: bool) -> bool:
        """Tell whether the states settled; they do not if a loop keeps moving the stack."""
        blocks = self._blocks = Blocks(self._scope, widens=widens)
        first = blocks.merge(self.entry, self._scope.initial_state(), self.live[self.entry])
        pending, dirty = [self.entry], {self.entry: {first: None}}
        while pending:
            address = heapq.heappop(pending)
            for key in dirty.pop(address):
                for target, state in self._run_block(address, blocks.states[address][key].copy()):
                    if (changed := blocks.merge(target, state, self.live.get(target, ()))) is None:
                        continue
                    if blocks.keeps_moving(target):
                        return False
                    if target not in dirty:
                        heapq.heappush(pending, target)
                    dirty.setdefault(target, {})[changed] = None
        return True

    def _conclude(self) -> list[Event]:
        """Run each settled state once more. Only what happens now is reported."""
        self._log.events, self._log.calls, self.returns, self.dead_ends = [], {}, [], set()
        drift_misaligns = self._scope.convention.faults_on_misaligned_sp and any(
            drift % self._scope.stack_unit for drift in self._blocks.drifts
        )
        for address, variants in sorted(self._blocks.states.items()):
            for state in variants.values():
                list(self._run_block(address, state.copy()))
                stack = state.registers[self._sp].base
                if drift_misaligns and isinstance(stack, Opaque) and stack.kind is Kind.DRIFT:
                    if stack.source is not None:
                        self._log.report(state, EventKind.MISALIGNED, stack.source, self._sp)
        # A function that never returns need not save registers.
        may_return = self.returns or self.loses_track
        return [
            each for each in self._log.events if may_return or each.kind is not EventKind.UNSAVED
        ]

    # One block

    def _run_block(
        self, address: int, state: State, watch: Callable[[int, State], None] | None = None
    ) -> Iterator[Edge]:
        """A predicated instruction forks the path, so a block may be run in several ways."""
        paths = [(address, state, self._code.before(address) or address)]
        while paths:
            address, state, last = paths.pop()
            instruction = self._code.instructions[address]
            following = address + instruction.size
            if watch:
                watch(address, state)
            last = last if instruction.mnemonic == "nop" else address
            is_boundary = (
                following in self._scope.summaries or following not in self._code.instructions
            )
            executing, onward = self._apply_predicate(state, instruction, address)
            if executing:
                goes_on = yield from self._execute(executing, instruction, address)
                if goes_on or (goes_on is None and not is_boundary):
                    onward.append(executing)
                elif instruction.flow in _CALLS and not instruction.predicate:
                    self.dead_ends.add(address)
            for each in onward:
                if is_boundary:
                    self._fall_out(each, last, following)
                elif following in self._leaders:
                    yield following, each
                else:
                    paths.append((following, each, last))

    def _apply_predicate(
        self, state: State, instruction: Instruction, address: int
    ) -> tuple[State | None, list[State]]:
        """The state in which an instruction runs, and that in which it is skipped, if they can."""
        if (predicate := instruction.predicate) is None:
            return state, []
        for register in registers(predicate.left, predicate.right):
            self._interpreter.registers.use(state, register, address)
        holds, may_fail = self._decide(state, predicate)
        return holds, [state] if may_fail else []

    def _execute(
        self, state: State, instruction: Instruction, address: int
    ) -> Generator[Edge, None, bool | None]:
        """Yield its jumps, and tell whether the next instruction follows; None if it might not."""
        self._interpreter.execute(state, instruction, address)
        if instruction.flow is Flow.NEXT:
            return True
        if instruction.flow is Flow.CALL:
            return self._call(state, instruction, address)
        if instruction.flow is Flow.SYSTEM_CALL:
            return self._interpreter.system_calls.call(state, address)
        if instruction.flow is Flow.BRANCH:
            taken, goes_on = self._split(state, instruction, address)
            if taken and isinstance(instruction.target, int):
                yield from self._jump(taken, address, instruction.target)
            return goes_on
        yield from self._leave_block(state, instruction, address)
        return False

    def _call(self, state: State, instruction: Instruction, address: int) -> bool | None:
        """Tell whether it comes back; None if it might not."""
        target = self._destination(state, instruction, address)
        if not self._interpreter.calls.call(state, address, target):
            return False
        is_known = (
            target in self._scope.summaries or self._code.callee_name(address) in LIBC_ARGUMENTS
        )
        return True if is_known else None

    def _destination(self, state: State, instruction: Instruction, address: int) -> int | None:
        if not isinstance(instruction.target, str):
            return instruction.target
        is_link = state.registers[instruction.target].is_entry_of(self._scope.convention.link)
        if not is_link and instruction.target != DESTINATION:
            self._interpreter.registers.use(state, instruction.target, address)
        value = state.registers[instruction.target]
        if value.base is not None or instruction.flow is Flow.CALL:
            return None
        return self._code.target.code_address(value.offset)

    def _split(
        self, state: State, instruction: Instruction, address: int
    ) -> tuple[State | None, bool]:
        """The state if the branch is taken, and whether it may also not be."""
        state.marks = state.marks._replace(last_branch=address)
        if self._guards_division(instruction, address):
            return None, True
        if instruction.condition is None:
            return state.copy(), True
        return self._decide(state, instruction.condition)

    def _decide(self, state: State, condition: Condition) -> tuple[State | None, bool]:
        """The state in which a condition holds, and whether `state` is one where it fails."""
        test, left, right = condition
        values = (
            self._interpreter.registers.read(state, left),
            self._interpreter.registers.read(state, right),
        )
        relation, taken_on = conditions.question(test, *values)
        known = conditions.answer(relation, state.facts)
        if known is not None:
            return (state, False) if known == taken_on else (None, True)
        taken = state.copy()
        conditions.learn(relation, taken_on, taken.facts)
        conditions.learn(relation, not taken_on, state.facts)
        return taken, True

    def _guards_division(self, branch: Instruction, address: int) -> bool:
        """MARS's `div` skips a division by zero. That path is unintended, so it is not followed."""
        following = address + branch.size
        skipped = self._code.instructions.get(following)
        if not skipped or PRODUCT not in skipped.writes:
            return False
        is_same_line = self._code.image.row_at(address) == self._code.image.row_at(following)
        return is_same_line and branch.target == following + skipped.size

    def _leave_block(self, state: State, instruction: Instruction, address: int) -> Iterator[Edge]:
        link, via = self._scope.convention.link, instruction.target
        if instruction.flow is Flow.STOP:
            self.loses_track |= instruction.mnemonic not in self._code.target.decoder.traps
        elif isinstance(via, str) and (
            instruction.flow is Flow.RETURN or via == link or state.registers[via].is_entry_of(link)
        ):
            if via not in (link, DESTINATION):
                self._interpreter.registers.use(state, via, address)
            back = state.registers[via].base
            if via in (link, DESTINATION) or back == link or not isinstance(back, str):
                self._return(state, address, via)  # else it returns to its caller's caller
        elif (target := self._destination(state, instruction, address)) is not None:
            yield from self._jump(state, address, target)
        else:
            value, functions = state.registers[str(via)], self._scope.summaries
            table = self._log.tables.get(value.base)
            targets = switches.cases(
                self._code, table, value.offset, address, self.entry, functions
            )
            self.loses_track |= not targets
            for each in targets:
                if each not in self._scope.summaries:
                    self.starts.add(each)
                yield from self._jump(state.copy(), address, each)

    def _jump(self, state: State, address: int, target: int) -> Iterator[Edge]:
        is_function = target in self._scope.summaries and target != self.entry
        stack = state.registers[self._sp]
        is_tail_call = is_function and (
            stack.is_entry_of(self._sp) or not self._scope.summaries[target].returns
        )
        if target in self._code.instructions and not is_tail_call:
            if is_function and stack.base == self._sp and state.marks.jump_with_frame is None:
                state.marks = state.marks._replace(jump_with_frame=address)
            self._cover(target)
            yield target, state
        elif is_function or self._code.is_library(target):
            if self._interpreter.calls.call(state, address, target, links=False):
                self._return(state, address, self._scope.convention.link)
        elif target in self._code.image.ends_of_code or self._code.is_data(target):
            if not self._code.image.executable.system.exits_at_end_of_code:
                self._fall_out(state, address, target)
        else:
            self.loses_track = True

    def _return(self, state: State, address: int, via: str) -> None:
        only_growth = state.marks.last_allocation is not None and self._blocks.only_grows(
            state.registers[self._sp]
        )
        self._interpreter.returns.check(state, address, via, only_growth=only_growth)
        state.registers[self._scope.convention.link] = state.registers[via]  # where it goes back to
        self.returns.append((address, state))

    def _fall_out(self, state: State, last: int, following: int) -> None:
        image = self._code.image
        if following in self._scope.summaries:
            self._log.report(state, EventKind.INTO_FUNCTION, last, "", following)
            if (
                self._interpreter.calls.call(state, last, following, links=False)
                and self.has_caller
            ):
                self.returns.append((last, state))
            return
        label = image.label_at(following)
        is_named_data = label and label.address == following and self._code.is_data(following)
        self._log.report(
            state,
            EventKind.INTO_DATA if is_named_data else EventKind.OFF_THE_END,
            last,
            "",
            following,
        )
        self.loses_track |= self.has_caller

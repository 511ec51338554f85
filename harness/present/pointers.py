"""A points-to analysis: the loads and stores that reach a function's frame or a block of the heap.

The blocks that one line allocates count as one object. Registers are followed along each path, and
a callee once for each call that gives it a pointer. Memory is taken to hold all that is ever stored
in it. The results choose only how bytes are grouped and typed, so they need not be complete.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple

from harness.analysis import cfg
from harness.analysis.dataflow.function import Function
from harness.analysis.program import Analysis
from harness.arch.instruction import Access, Combine, Copy, Effect, Flow, Instruction, Term
from harness.present.variables import Variables

_MAX_VISITS = 100_000  # of instructions; what has been found by then stands


class Displacement(NamedTuple):
    """From the start of an object. One that `varies` is this on some path, or was added to it."""

    offset: int
    varies: bool = False


class Reach(NamedTuple):
    """An instruction's use of an object. With no `access`, it only takes an address in it."""

    address: int
    where: Displacement
    access: Access | None
    written_offset: int  # the constant that the instruction adds


class _Visit(NamedTuple):
    """A function as one call runs it, and also its frame. A root has no `site`."""

    entry: int
    site: int = 0


_Value = Mapping[Hashable, Displacement]  # by object; that of None is a plain number
_Registers = dict[str, _Value]
_Point = tuple[_Visit, int]
_UNKNOWN: _Value = {None: Displacement(0, varies=True)}


class PointsTo:
    """`sites` are the instructions that allocate. Pointers are followed through `variables` too."""

    def __init__(
        self,
        analysis: Analysis,
        roots: Iterable[int],
        sites: Collection[int] = (),
        variables: Variables | None = None,
    ) -> None:
        self._analysis, self._instructions = analysis, analysis.code.instructions
        self._target, self._convention = analysis.code.target, analysis.code.target.convention
        self._sites, self._variables = sites, variables
        self._own = (self._convention.stack_pointer, self._convention.frame_pointer)
        self._states: dict[_Point, _Registers] = {}
        self._exits: dict[_Visit, _Registers] = {}
        self._cells = defaultdict[Hashable, dict[Displacement, _Value]](dict)
        self._readers = defaultdict[Hashable, set[_Point]](set)  # of an object's cells, or an exit
        self._reaches: dict[_Point, list[tuple[Hashable, Reach]]] = {}
        self._pending: set[_Point] = set()
        for entry in roots:
            self._enter(_Visit(entry), {})
        self._solve()

    def of_frame(self, entry: int) -> list[Reach]:
        """Offsets count from the stack pointer on entry."""
        return self._of(_Visit(entry))

    def of_blocks(self, site: int) -> list[Reach]:
        return self._of(site)

    def fixed_depth(self, entry: int) -> int | None:
        """The offset from which a function lowers the stack pointer by an unknown amount."""
        root = _Visit(entry)
        values = (
            it.get(self._own[0], {}) for point, it in self._states.items() if point[0] == root
        )
        return max(
            (it[root].offset for it in values if root in it and it[root].varies), default=None
        )

    def _of(self, wanted: Hashable) -> list[Reach]:
        found = {it for each in self._reaches.values() for target, it in each if target == wanted}
        return sorted(found, key=lambda it: (it.address, it.where))

    # Control

    def _solve(self) -> None:
        visits = 0
        while self._pending and visits < _MAX_VISITS:
            point: _Point | None = min(self._pending)
            while point:
                self._pending.discard(point)
                following = [(point[0], each) for each in self._run(point)]
                point, visits = (
                    next(filter(self._pending.__contains__, following), None),
                    visits + 1,
                )

    def _enter(self, visit: _Visit, given: _Registers) -> None:
        if visit.entry in self._instructions:
            self._flow((visit, visit.entry), {**given, self._own[0]: {visit: Displacement(0)}})

    def _flow(self, point: _Point, registers: _Registers) -> None:
        old = self._states.get(point)
        if (new := registers if old is None else _join_all(old, registers)) != old:
            self._states[point] = new
            self._pending.add(point)

    def _run(self, point: _Point) -> list[int]:
        """Carry out one instruction, and give those that may come next."""
        (visit, address), registers = point, dict(self._states[point])
        instruction, function = self._instructions[address], self._analysis.functions[visit.entry]
        self._reaches[point] = []
        for effect in instruction.effects:
            self._apply(effect, instruction, point, registers)
        if instruction.flow in (Flow.CALL, Flow.SYSTEM_CALL):
            self._call(instruction, point, registers)
        elif instruction.flow is Flow.RETURN:
            old = self._exits.get(visit)
            if (new := registers if old is None else _join_all(old, registers)) != old:
                self._exits[visit] = new
                self._pending |= self._readers[visit, Flow.RETURN]
        following = [it for it in self._successors(function, address) if it in self._instructions]
        for each in following:
            if each in function.body:
                self._flow((visit, each), registers)
            elif self._sites:  # a tail call, whose frame is another
                self._flow(
                    (visit, each), {k: v for k, v in registers.items() if k not in self._own}
                )
        return following

    def _successors(self, function: Function, address: int) -> Iterable[int]:
        instruction = self._instructions[address]
        if instruction.flow is Flow.JUMP and isinstance(instruction.target, str):  # a switch
            plain = (cfg.successors(self._instructions[at], at) for at in function.body)
            return sorted(function.body.difference([function.entry], *plain))
        return () if address in function.dead_ends else cfg.successors(instruction, address)

    def _call(self, instruction: Instruction, point: _Point, registers: _Registers) -> None:
        site, results = point[1], self._convention.results
        target = instruction.target
        callee = self._analysis.functions.get(target) if isinstance(target, int) else None
        if callee is None:
            registers[results[0]] = {site: Displacement(0)} if site in self._sites else _UNKNOWN
            return
        wanted = {*self._convention.arguments, *callee.summary.needs}.difference(self._own)
        given = {
            name: registers[name]
            for name in wanted & callee.live_at(callee.entry) & registers.keys()
            if any(self._objects(registers[name]))
        }
        visit = _Visit(callee.entry, site if given else 0)
        if given:
            self._enter(visit, given)
        self._readers[visit, Flow.RETURN].add(point)
        left = self._exits.get(visit, {})
        for name in (callee.summary.writes | callee.summary.changes).difference(self._own):
            registers[name] = left.get(name, _UNKNOWN)

    # Values

    def _apply(
        self, effect: Effect, instruction: Instruction, point: _Point, registers: _Registers
    ) -> None:
        def read(term: Term) -> _Value:
            if isinstance(term, str):
                return registers.get(term, _UNKNOWN)
            return {None: Displacement(self._target.signed(term % 256**self._target.word))}

        def plus(base: Term, index: Term) -> _Value:
            return _sum(read(base), read(index), adds_offset=bool({base, index} & {*self._own}))

        if isinstance(effect, Access):
            index = [it for it in instruction.uses if it != effect.base and effect.indexed]
            base = plus(effect.base, index[-1]) if index else read(effect.base)
            loaded = self._access(effect, _moved(base, effect.offset), read(effect.register), point)
            if not effect.is_store:
                registers[str(effect.register)] = loaded
            return
        if isinstance(effect, Copy):
            value = _moved(read(effect.source), effect.offset)
            if effect.to not in self._own and read(effect.source) in map(read, self._own):
                self._note(point, value, None, effect.offset)
        elif isinstance(effect, Combine) and effect.operation in ("add", "or"):
            value = plus(effect.left, effect.right)
        elif isinstance(effect, Combine) and effect.operation == "sub":
            number = read(effect.right).get(None, _UNKNOWN[None])
            amount: _Value = _UNKNOWN if number.varies else {None: Displacement(-number.offset)}
            value = _sum(read(effect.left), amount, adds_offset=False)
        elif isinstance(effect, Combine) and effect.operation == "index":
            value = _sum(read(effect.left), _UNKNOWN, adds_offset=False)
        else:
            value = _UNKNOWN
        registers[effect.to] = value

    def _access(self, access: Access, address: _Value, stored: _Value, point: _Point) -> _Value:
        self._note(point, address, access, access.offset)
        if access.size != self._target.word:
            return _UNKNOWN
        number = address.get(None)
        if number and not number.varies and self._variables and not access.is_store:
            section = self._analysis.image.section_at(number.offset)
            if section and not section.writable:  # a literal pool
                constant = self._analysis.image.number(number.offset, access.size)
                return {None: Displacement(constant)} if constant else _UNKNOWN
        loaded = _UNKNOWN
        for target, where in self._objects(address):
            cells = self._cells[target]
            if not access.is_store:
                self._readers[target].add(point)
                for at, value in cells.items():
                    if at.offset == where.offset or at.varies or where.varies:
                        loaded = _join(loaded, value)
            elif pointers := dict(self._objects(stored)):
                if (new := _join(cells.get(where, {}), pointers)) != cells.get(where):
                    cells[where] = new
                    self._pending |= self._readers[target]
        return loaded

    def _objects(self, value: _Value) -> Iterator[tuple[Hashable, Displacement]]:
        """A number counts if it is an address in a variable."""
        for target, where in value.items():
            if target is not None:
                yield target, where
            elif self._variables and (variable := self._variables.at(where.offset)):
                yield variable.name, where._replace(offset=where.offset - variable.address)

    def _note(self, point: _Point, value: _Value, access: Access | None, offset: int) -> None:
        self._reaches[point] += [
            (target, Reach(point[1], where, access, offset))
            for target, where in value.items()
            if target is not None
        ]


def _moved(value: _Value, offset: int) -> _Value:
    if not offset:
        return value
    return {target: Displacement(it.offset + offset, it.varies) for target, it in value.items()}


def _sum(left: _Value, right: _Value, *, adds_offset: bool) -> _Value:
    """With `adds_offset`, the constant in a varying index is taken for the start of an array."""
    found: dict[Hashable, Displacement] = {}
    for one, other in ((left, right), (right, left)):
        number = other.get(None, _UNKNOWN[None])
        for target, where in one.items():
            counts = adds_offset or target is None or not number.varies
            offset = where.offset + (number.offset if counts else 0)
            if target is not None or None in other:
                found[target] = Displacement(offset, where.varies or number.varies)
    return found


def _join(old: _Value, new: _Value) -> _Value:
    """Of two offsets the first is kept, which in a loop is where it starts."""
    if old is new or old == new:
        return old
    found = {**new, **old}
    for target in old.keys() & new.keys():
        if old[target] != new[target]:
            found[target] = old[target]._replace(varies=True)
    return found


def _join_all(old: _Registers, new: _Registers) -> _Registers:
    return {it: _join(old.get(it, _UNKNOWN), new.get(it, _UNKNOWN)) for it in {**old, **new}}

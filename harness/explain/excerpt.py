"""An excerpt of a replay, with its def-use chains: the definition that each value came from."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from harness.arch.instruction import (
    DESTINATION,
    Access,
    Combine,
    Copy,
    Effect,
    Flow,
    Instruction,
    Term,
    registers,
)
from harness.replay.history.history import SEGMENT
from harness.replay.history.scanners import ScannedAccess
from harness.replay.timeline import Timeline

Location = str | int  # a register, or an address
_PAGE = 4096  # an address is built from a multiple of this, and then its low part


@dataclass(eq=False, slots=True)
class Def:
    """One write of a location, at a time, by the instruction at `site`.

    A value from before the excerpt has no site. `base` is the value that this one copies or, with
    `is_step`, adds to. `inputs` are the others that it depends on, such as a load's address.
    """

    location: Location
    time: int = -1
    site: int | None = None
    base: "Def | None" = None
    inputs: tuple["Def", ...] = ()
    is_step: bool = False
    is_outside: bool = False  # a library function or a system call wrote it
    replaced: "Def | None" = field(default=None, repr=False)

    def lineage(self) -> Iterator["Def"]:
        """Itself, and all that it was copied or stepped from."""
        found: Def | None = self
        while found:
            yield found
            found = found.base

    @property
    def original(self) -> "Def":
        """The definition of which this is an exact copy."""
        return next(each for each in self.lineage() if each.is_step or each.base is None)


class Excerpt:
    """The user's instructions from `start` up to `end`.

    By time, `reads` has the registers that each branch or predicated jump tested, `destinations`
    the address of each jump through a register, and `outside` the site of each library or system
    call. `link` is what the link register held at the start.
    """

    def __init__(self, timeline: Timeline, start: int, end: int) -> None:
        self._code, self._convention = timeline.code, timeline.target.convention
        self.defs: list[Def] = []
        self.latest: dict[Location, Def] = {}
        self.reads: dict[int, dict[str, Def]] = {}
        self.destinations: dict[int, Def] = {}
        self.outside: dict[int, int] = {}
        self.used: set[Def] = set()
        self._timeline, self._last = timeline, (start, 0)
        self._is_outside = False
        self._page_defs: set[Def] = set()
        self.link = self._use(self._convention.link)
        for segment in range(start // SEGMENT, (end - 1) // SEGMENT + 1):
            scan, accesses = timeline.scan(segment), dict[int, list[ScannedAccess]]()
            for access in scan.accesses or ():
                accesses.setdefault(scan.start + access[0], []).append(access)
            first = max(start, scan.start)
            for time, at in enumerate(scan.addresses[first - scan.start : end - scan.start], first):
                self._follow(time, at, accesses, is_skipped=time - scan.start in scan.skipped)

    def _follow(
        self, time: int, at: int, accesses: dict[int, list[ScannedAccess]], *, is_skipped: bool
    ) -> None:
        if instruction := self._code.instructions.get(at):
            self._last, self._is_outside = (time, at), False
            if instruction.flow is not Flow.NEXT:
                test = instruction.predicate
                tested = registers(test.left, test.right) if test else instruction.reads
                self.reads[time] = {name: self._use(name) for name in tested}
            if not is_skipped:
                moved = accesses.get(time + instruction.parts - 1)
                self._execute(instruction, moved[0][1] if moved else None)
        elif at not in self._code.in_passing:
            if not self._is_outside:
                self._leave()
            for _, address, size, is_write in accesses.get(time, ()):
                if is_write:
                    self._define(Def(address, *self._last, is_outside=True), size)

    def _leave(self) -> None:
        time, at = self._last
        self.outside[time], self._is_outside = at, True
        convention, target = self._convention, self._code.target
        if self._code.instructions[at].flow is Flow.SYSTEM_CALL:
            services = self._code.image.executable.system.services()
            number = self._timeline.machine_at(time).register(target.linux.number_register)
            changed = list(services.get(number, services[None]).writes)
        else:
            kept = {*convention.callee_saved, *convention.constant, convention.link}
            kept |= {convention.stack_pointer, convention.frame_pointer}
            changed = [name for name in self._code.registers if name not in kept]
        for name in changed:
            self._define(Def(name, time, at, is_outside=True))

    def _execute(self, instruction: Instruction, address: int | None) -> None:
        time, target = self._last[0], instruction.target
        if isinstance(target, str) and target != DESTINATION:
            self.destinations[time] = self._use(target)
        if instruction.flow is Flow.CALL:
            self._define(Def(self._convention.link, *self._last))
        results = [self._result(instruction, each, address) for each in instruction.effects]
        for result in results:
            if result:
                self._define(*result)
        if target == DESTINATION:
            self.destinations[time] = self._use(DESTINATION)

    def _result(
        self, instruction: Instruction, effect: Effect, address: int | None
    ) -> tuple[Def, int] | None:
        """What an effect defines, and the size of that in memory."""
        if isinstance(effect, Access):
            return None if address is None else self._moved(instruction, effect, address)
        found = Def(effect.to, *self._last)
        if isinstance(effect, Copy) and isinstance(effect.source, str):
            found.base = self._use(effect.source)
            found.is_step = bool(effect.offset)
            if found.is_step and found.base in self._page_defs:
                found.base, found.is_step = None, False
        elif isinstance(effect, Copy):
            if effect.source and int(effect.source) % _PAGE == 0:
                self._page_defs.add(found)
        elif isinstance(effect, Combine) and _accumulates(effect):
            found.base, found.is_step = self._use(effect.to), True
            found.inputs = self._uses(*{effect.left, effect.right} - {effect.to})
        else:
            found.inputs = self._uses(*instruction.uses)
        return found, 1

    def _moved(
        self, instruction: Instruction, access: Access, lowest: int
    ) -> tuple[Def, int] | None:
        offsets = (each.offset for each in instruction.accesses)
        address, register = lowest + access.offset - min(offsets), access.register
        pointers = self._uses(*instruction.uses)
        if access.is_store:
            stored = self._use(register) if isinstance(register, str) else None
            return Def(address, *self._last, stored, pointers), access.size
        if not isinstance(register, str):
            return None
        parts = (self.latest.get(address + n) for n in range(access.size))
        loaded = max(filter(None, parts), key=lambda it: it.time, default=None)
        return Def(register, *self._last, loaded or self._use(address), pointers), 1

    def _uses(self, *terms: Term) -> tuple[Def, ...]:
        return tuple([self._use(each) for each in terms if isinstance(each, str)])

    def _use(self, location: Location) -> Def:
        found = self.latest.get(location) or self.latest.setdefault(location, Def(location))
        if found.is_outside:
            self.used.add(found)
        return found

    def _define(self, found: Def, size: int = 1) -> None:
        location = found.location
        found.replaced, self.latest[location] = self.latest.get(location), found
        self.defs.append(found)
        if isinstance(location, int):
            self.latest.update(dict.fromkeys(range(location, location + size), found))


def _accumulates(effect: Combine) -> bool:
    return effect.operation in ("add", "sub") and effect.to in (effect.left, effect.right)

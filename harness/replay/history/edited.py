"""The log of the values that the user has set, which no step must be credited with."""

from typing import NamedTuple

from harness.replay.history.changes import Step, Write


class RegisterEdit(NamedTuple):
    moment: int
    register: str
    old: int


class MemoryEdit(NamedTuple):
    moment: int
    address: int
    old: bytes

    def overlaps(self, span: range) -> bool:
        return self.address < span.stop and span.start < self.address + len(self.old)


class EditLog:
    """Each list is in the order in which its edits were made, which is that of their moments."""

    def __init__(self) -> None:
        self.registers: list[RegisterEdit] = []
        self.memory: list[MemoryEdit] = []

    def forget_after(self, time: int) -> None:
        self.registers = [each for each in self.registers if each.moment <= time]
        self.memory = [each for each in self.memory if each.moment <= time]

    def clear(self) -> None:
        self.registers, self.memory = [], []

    def latest(self, what: str | range, now: int) -> int | None:
        """The last moment, up to one, at which a register or any of some bytes was set."""
        if isinstance(what, str):
            moments = [each.moment for each in self.registers if each.register == what]
        else:
            moments = [each.moment for each in self.memory if each.overlaps(what)]
        return max((each for each in moments if each <= now), default=None)

    def replaced(self, moment: int) -> dict[str, int]:
        """What the registers that were set at a moment held until then."""
        return {it.register: it.old for it in reversed(self.registers) if it.moment == moment}

    def as_taken(self, step: Step, following: int) -> Step:
        """A step as the program took it, without what was set at the moment that follows it."""
        if not (self.registers or self.memory):
            return step
        replaced = self.replaced(following)
        changes = {it: (old, replaced.get(it, new)) for it, (old, new) in step.registers.items()}
        return step._replace(
            registers={it: (old, new) for it, (old, new) in changes.items() if old != new},
            writes=[self._as_written(each, following) for each in step.writes],
        )

    def _as_written(self, write: Write, following: int) -> Write:
        content = dict(enumerate(write.new, write.address))
        for edit in reversed(self.memory):
            if edit.moment == following:
                content |= {at: it for at, it in enumerate(edit.old, edit.address) if at in content}
        return write._replace(new=bytes(content.values()))

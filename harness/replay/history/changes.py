"""The changes that one step made."""

from enum import Enum
from typing import NamedTuple

from harness.analysis.code import Code
from harness.arch.instruction import Flow
from harness.replay.history.emulator import Emulator
from harness.replay.history.history import History
from harness.replay.history.scanners import ScannedAccess
from harness.replay.history.steps import Steps
from harness.replay.kernel.state import INPUT, OUTPUT, Piece


class Write(NamedTuple):
    address: int
    old: bytes
    new: bytes


class StepVerdict(Enum):
    """What came of a step's condition, if that is worth telling."""

    TAKEN = "taken"
    NOT_TAKEN = "not taken"
    SKIPPED = "skipped"


class Step(NamedTuple):
    """`registers` has the old and new value of each that changed. `taken` is None but for a branch.

    A step that `calls_out` goes through the kernel, our runtime or a library. Its `writes` and
    `reads` are merged where they touch, and leave out the runtime's memory and the dead stack.
    A step `is_skipped` if it is predicated, and did nothing since its condition was false.
    """

    moment: int
    address: int
    registers: dict[str, tuple[int, int]]
    writes: list[Write]
    reads: list[range]
    output: bytes
    input: bytes
    taken: bool | None
    calls_out: bool
    is_skipped: bool = False

    @property
    def verdict(self) -> StepVerdict | None:
        if self.taken is None:
            return StepVerdict.SKIPPED if self.is_skipped else None
        return StepVerdict.TAKEN if self.taken else StepVerdict.NOT_TAKEN


def console(machine: Emulator, start: int = 0) -> list[Piece]:
    """What a terminal would show, from an offset."""
    kernel, image = machine.kernel, machine.image
    written = kernel.state.transcript
    pieces = list(kernel.transcript.pieces(start, written))
    unwritten = image.executable.system.unwritten_output(machine, image)[max(start - written, 0) :]
    return [*pieces, Piece(OUTPUT, max(start, written), unwritten)] if unwritten else pieces


def console_size(machine: Emulator) -> int:
    unwritten = machine.image.executable.system.unwritten_output(machine, machine.image)
    return machine.kernel.state.transcript + len(unwritten)


def branch_target(code: Code, start: int, end: int) -> int | None:
    """Of a step. A branch that stays within the step is only a part of a pseudo-instruction."""
    for address, branch in code.within(start, end).items():
        if branch.flow is Flow.BRANCH and isinstance(branch.target, int):
            if not start < branch.target <= max(end, address + branch.size):
                return branch.target
    return None


class StepDiffer:
    def __init__(self, history: History, steps: Steps, code: Code) -> None:
        self._history, self._steps, self._code = history, steps, code
        self._machine, image = history.machine, code.image
        self._runtime = [range(it.start, it.end) for it in image.sections if it.is_runtime]
        self._sp = code.target.convention.stack_pointer

    def describe(self, moment: int, following: int, *, is_last: bool) -> Step:
        machine, path = self._machine, self._steps.own_instructions(moment)
        ran = [at for n, at in enumerate(path[:-1], moment) if not self._steps.is_skipped(n)]
        calls_out = following - moment > len(path) or any(map(self._is_system_call, ran))
        accesses = list(self._history.accesses(moment, following))
        self._history.seek(moment)
        before = machine.registers()
        writes, reads = (
            self._spans(accesses, is_write, before[self._sp] if calls_out else None)
            for is_write in (True, False)
        )
        old = [machine.read(span.start, len(span)) for span in writes]
        shown, buffered = (
            (console_size(machine), machine.buffered_output()) if calls_out else (0, b"")
        )
        self._history.seek(following)
        after = before if is_last else machine.registers()
        pieces = console(machine, shown) if calls_out else []
        output = b"".join(each.text for each in pieces if each.stream != INPUT)
        # The C library's text belongs to the step that printed it, not to the one that flushes.
        if calls_out and (now_buffered := machine.buffered_output()) != buffered:
            output = (output + now_buffered).removeprefix(buffered)
        return Step(
            moment,
            path[0],
            {it: (was, after[it]) for it, was in before.items() if was != after[it] and it != "pc"},
            [
                Write(span.start, was.ljust(len(span), b"\0"), machine.read(span.start, len(span)))
                for span, was in zip(writes, old, strict=True)
            ],
            reads,
            output,
            b"".join(each.text for each in pieces if each.stream == INPUT),
            None if is_last else self._taken(path, after["pc"]),
            calls_out,
            len(path) > 1 and not ran,
        )

    def _is_system_call(self, address: int) -> bool:
        instruction = self._code.instructions.get(address)
        return instruction is not None and instruction.flow is Flow.SYSTEM_CALL

    def _spans(self, accesses: list[ScannedAccess], is_write: bool, sp: int | None) -> list[range]:
        """`sp` is given for a step that calls out."""
        found = [range(at, at + size) for _, at, size, writes in accesses if writes == is_write]
        if sp is None:
            return found
        regions = self._machine.memory.regions
        dead = [range(it.start, sp) for it in regions if it.start <= sp <= it.end]
        merged: list[range] = []
        for span in sorted(set(found), key=lambda each: each.start):
            if not span or any(span.start in each for each in (*self._runtime, *dead)):
                continue
            if merged and span.start <= merged[-1].stop:
                merged[-1] = range(merged[-1].start, max(merged[-1].stop, span.stop))
            else:
                merged.append(span)
        return merged

    def _taken(self, path: list[int], following: int) -> bool | None:
        target = branch_target(self._code, path[0], self._steps.spans[path[0]])
        return None if target is None else following == target

"""One step of a replay, read backward: what it took a register's or a cell's new value from.

A crash report follows these links by itself, and the debugger takes one at a time.
"""

from typing import TYPE_CHECKING, NamedTuple

from harness.analysis.code import Code
from harness.arch.instruction import DESTINATION, Access, Copy, Effect, Instruction
from harness.toolchain.dependencies import COMPILED_SUFFIXES

if TYPE_CHECKING:
    from harness.replay.timeline import Timeline


class Transfer(NamedTuple):
    """`sources` are registers as they were before the step. A load has the bytes that it `read`."""

    at: int
    effect: Effect
    sources: list[str]
    read: range | None = None


def step_at(code: Code, address: int) -> list[tuple[int, Instruction]]:
    """The instructions of the step that an address is in."""
    row = code.image.row_at(address)
    is_c = row is not None and row.origin[0].file.endswith(COMPILED_SUFFIXES)
    is_whole_row = code.target.expands_instructions or is_c
    span = code.within(row.start, row.end) if row and is_whole_row else [address]
    return [(at, code.instructions[at]) for at in span if at in code.instructions]


def sources(code: Code, address: int, register: str) -> list[str]:
    """The registers that one got its value from, between the start of a step and an address."""
    names = [register]
    for at, each in reversed(step_at(code, address)):
        if at < address and set(names) & set(each.writes):
            names = [name for name in names if name not in each.writes] + each.reads
    return list(dict.fromkeys(names))


def into_register(timeline: "Timeline", register: str) -> Transfer | None:
    """None if no instruction of the current step writes it, as when a call does."""
    code = timeline.code
    writers = [(at, it) for at, it in step_at(code, timeline.pc) if register in it.writes]
    if not writers:
        return None
    at, writer = writers[-1]
    for load in writer.accesses:
        if load.register == register and not load.is_store:
            step = timeline.describe()
            if step is None or not step.reads or (code.is_compiled(at) and len(step.reads) > 1):
                return Transfer(at, load, [])
            return Transfer(at, load, [], _bytes_moved(writer, load, step.reads[0].start))
    effect = next(it for it in writer.effects if getattr(it, "to", None) == register)
    read = [effect.source] if isinstance(effect, Copy) else writer.uses
    names = [name for it in read if isinstance(it, str) for name in sources(code, at, it)]
    return Transfer(at, effect, names)


def into_destination(timeline: "Timeline") -> Transfer | None:
    """The load of the address that the current step jumps to, if it makes one."""
    at, jump = step_at(timeline.code, timeline.pc)[-1]
    load = next((it for it in jump.accesses if it.register == DESTINATION), None)
    if load is None or (step := timeline.describe()) is None or not step.reads:
        return None
    return Transfer(at, load, [], _bytes_moved(jump, load, step.reads[0].start))


def stores(timeline: "Timeline") -> dict[range, Access]:
    """Those of the current step, by the bytes that each writes. None of a call's are known."""
    step = timeline.describe()
    if step is None or step.calls_out or not step.writes:
        return {}
    return {
        _bytes_moved(each, store, step.writes[0].address): store
        for _, each in reversed(step_at(timeline.code, step.address))
        for store in each.accesses
        if store.is_store
    }


def _bytes_moved(instruction: Instruction, access: Access, lowest: int) -> range:
    """The bytes of one register, where an instruction may move several."""
    start = lowest + access.offset - min(each.offset for each in instruction.accesses)
    return range(start, start + access.size)

"""The registers that a function in an object file may clobber, read from its machine code."""

import functools

from harness.analysis import cfg
from harness.analysis.code import Code
from harness.arch.instruction import Flow

_MAX_INSTRUCTIONS = 2000
_CACHED_FUNCTIONS = 256


@functools.lru_cache(maxsize=_CACHED_FUNCTIONS)
def foreign_writes(code: Code, entry: int | None) -> frozenset[str]:
    """The registers that it or its callees write; all of them, if some path cannot be followed.

    The C library differs from one machine to the next, so nothing that might be in it is read.
    """
    everything = frozenset(code.registers)
    if entry is None or code.image.executable.libc:
        return everything
    link, written = code.target.convention.link, set[str]()
    seen, pending = {entry}, [entry]
    while pending:
        address = pending.pop()
        section = code.image.section_at(address)
        if section is None or not section.executable or len(seen) > _MAX_INSTRUCTIONS:
            return everything
        instruction = code.decode_one(address)
        flow, target = instruction.flow, instruction.target
        is_return = flow is Flow.RETURN or (flow is Flow.JUMP and target == link)
        if flow is Flow.STOP or (isinstance(target, str) and not is_return):
            return everything
        if flow is Flow.SYSTEM_CALL:
            services = code.image.executable.system.services().values()
            written.update(*(each.writes for each in services))
        written.update(instruction.writes)
        if instruction.slot_size:
            written.update(code.decode_one(address + instruction.own_size).writes)
        following = set(cfg.successors(instruction, address))
        if isinstance(target, int):
            following.add(target)
        pending += following - seen
        seen |= following
    return frozenset(written)

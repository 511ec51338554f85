"""The registers that a callee which we cannot follow may write, read from machine code."""

import functools
from typing import NamedTuple

from harness.analysis import cfg
from harness.analysis.code import Code
from harness.arch.instruction import FLAGS, Access, Flow

_MAX_INSTRUCTIONS = 2000
_CACHED_FUNCTIONS = 256
_CACHED_PROGRAMS = 4
_MAY_EXIT = (Flow.CALL, Flow.SYSTEM_CALL)


class ForeignWrites(NamedTuple):
    """Of the `possible` writes, the `destructive` ones neither are undone nor can be a status."""

    possible: frozenset[str]
    destructive: frozenset[str] = frozenset()


@functools.lru_cache(maxsize=_CACHED_FUNCTIONS)
def foreign_writes(code: Code, entry: int | None) -> ForeignWrites:
    """The writes of a function and its callees; any is possible if a path cannot be followed.

    The C library differs from one machine to the next, so it is taken to destroy all that it may.
    """
    everything = frozenset(code.registers)
    if entry is None:
        return ForeignWrites(everything)
    if _may_be_in_library(code, entry):
        return ForeignWrites(everything, everything)
    convention, written, saved = code.target.convention, set[str](), {FLAGS}
    seen, pending = {entry}, [entry]
    while pending:
        address = pending.pop()
        section = code.image.section_at(address)
        if section is None or not section.executable or len(seen) > _MAX_INSTRUCTIONS:
            return ForeignWrites(everything)
        instruction = code.decode_one(address)
        flow, target = instruction.flow, instruction.target
        is_return = flow is Flow.RETURN or (flow is Flow.JUMP and target == convention.link)
        if flow is Flow.STOP or (isinstance(target, str) and not is_return):
            return ForeignWrites(everything)
        if flow is Flow.CALL and isinstance(target, int) and _may_be_in_library(code, target):
            return ForeignWrites(everything)
        if flow is Flow.SYSTEM_CALL:
            services = code.image.executable.system.services().values()
            written.update(*(each.writes for each in services))
        written.update(instruction.writes)
        saved.update(
            str(each.register)
            for each in instruction.effects
            if isinstance(each, Access) and each.is_store and each.base == convention.stack_pointer
        )
        if instruction.slot_size:
            written.update(code.decode_one(address + instruction.own_size).writes)
        following = set(cfg.successors(instruction, address))
        if isinstance(target, int):
            following.add(target)
        pending += following - seen
        seen |= following
    return ForeignWrites(frozenset(written), frozenset(written - saved))


@functools.lru_cache(maxsize=_CACHED_PROGRAMS)
def writes_behind_pointers(code: Code) -> dict[int, frozenset[str]]:
    """For each label that only a call can lead to, what its code and its callees write."""
    instructions = code.instructions
    continued = {each for at, it in instructions.items() for each in cfg.successors(it, at)}
    after_exits = {at + it.size for at, it in instructions.items() if it.flow in _MAY_EXIT}
    entries = (instructions.keys() - (continued - after_exits)) & {*code.image.labels.values()}
    found = {}
    for entry in entries - {code.image.runtime.get("entry")}:
        body, starts = set[int](), {entry}
        while starts:
            body |= cfg.reachable(code, starts, body)
            targets = {instructions[at].target for at in body}
            starts = {at for at in targets - body if isinstance(at, int) and at in instructions}
        found[entry] = frozenset(each for at in body for each in instructions[at].writes)
    return found


def _may_be_in_library(code: Code, entry: int) -> bool:
    executable, labels = code.image.executable, code.image.labels
    return executable.libc and all(labels.get(name) != entry for name in executable.exports)

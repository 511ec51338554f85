"""Tracing a bad value back to the line that produced it."""

from typing import NamedTuple

from harness.analysis.instruction import Access, Combine, Copy, Flow
from harness.analysis.scene import Scene
from harness.analysis.values import State
from harness.diagnostics import Note

_MAX_STEPS = 16


class Origin(NamedTuple):
    """`trail` is each instruction that the value passed through, with the register that held it."""

    trail: list[tuple[int, str]]
    address: int | None = None
    register: str = ""
    variable: tuple[int, int] | None = (
        None  # its address and size, if the value was loaded from one
    )
    constant: int | None = None


def trace(scene: Scene, register: str) -> Origin:
    """Follow copies, within the function and up through its callers, to what made the value."""
    callers = iter(scene.frames[1:])
    at = scene.pc or 0
    trail = [(at, register)]
    for _ in range(_MAX_STEPS):
        origins = {state.registers[register].origin for state in scene.states_at(at)}
        if origins == {None} and (caller := next(callers, None)):
            at = caller.pc
        elif len(origins) != 1 or (setter := origins.pop()) is None:
            return Origin(trail)
        elif (source := _copied_from(scene, setter, register, at)) is None:
            return _made_at(scene, setter, register, [*trail, (setter, register)])
        else:
            at, register = setter, source
        trail.append((at, register))
    return Origin(trail)


def _copied_from(scene: Scene, setter: int, register: str, reader: int) -> str | None:
    """The register to follow further, if `setter` merely passes a value on."""
    is_same_line = scene.image.place(setter) == scene.image.place(reader)
    for effect in scene.code.instructions[setter].effects:
        if isinstance(effect, Copy) and effect.to == register and isinstance(effect.source, str):
            is_constant = all(
                s.registers[effect.source].base is None for s in scene.states_at(setter)
            )
            steps_itself = effect.source == register
            return None if steps_itself or (is_constant and effect.offset) else effect.source
        if isinstance(effect, Combine) and effect.to == register and is_same_line:
            return (
                effect.right if isinstance(effect.right, str) else None
            )  # an index, in `label($t0)`
    return None


def _made_at(scene: Scene, setter: int, register: str, trail: list[tuple[int, str]]) -> Origin:
    instruction, states = scene.code.instructions[setter], scene.states_at(setter)
    access = instruction.access
    if access and not access.is_store and access.register == register and states:
        address = _fixed_address(access, states[0])
        if (
            address is not None
            and scene.image.label_at(address)
            and not _is_literal(scene, address)
        ):
            return Origin(trail, setter, register, (address, access.size))
    after = scene.states_at(setter + instruction.size)
    value = after[0].registers[register] if after else None
    return Origin(
        trail, setter, register, None, value.offset if value and value.base is None else None
    )


def _is_literal(scene: Scene, address: int) -> bool:
    """Whether this is the assembler's own copy of a constant, from `ldr x0, =...`."""
    label = scene.image.label_at(address)
    return scene.code.is_data(address) and bool(label and label.address in scene.code.instructions)


def _fixed_address(access: Access, state: State) -> int | None:
    if isinstance(access.base, int):
        return access.base + access.offset
    base = state.registers[access.base]
    return base.offset + access.offset if base.base is None and not access.indexed else None


def value_of(scene: Scene, origin: Origin) -> int | None:
    return scene.memory.word(*origin.variable) if origin.variable else origin.constant


def describe(scene: Scene, origin: Origin) -> tuple[tuple[Note, ...], str]:
    """A note on where a value came from, and the tip that follows from it."""
    if origin.address is None or scene.image.place(origin.address) == scene.image.place(
        scene.pc or 0
    ):
        return (), ""
    register, value = scene.register(origin.register), value_of(scene, origin)
    got = (
        "its value"
        if value is None
        else f"the value {scene.number(value % 256**scene.target.word)}"
    )
    if origin.variable is None:
        flow = scene.code.instructions[origin.address].flow
        how = "from this call" if flow in (Flow.CALL, Flow.SYSTEM_CALL) else "here"
        return scene.note(origin.address, f"{register} got {got} {how}"), ""
    name = scene.image.name(origin.variable[0])
    tip = (
        f"for the address of `{name}`, write {scene.phrase('load_address', origin.register, name)}"
    )
    if value == 0:
        tip = f"if `{name}` is a pointer, set it before this; {tip}"
    return scene.note(origin.address, f"{register} got {got} here, the contents of `{name}`"), tip

"""Explaining a load or store that failed, in the user's code or in what it called."""

import signal

from harness.analysis import origins
from harness.analysis.events import What
from harness.analysis.findings import Finding
from harness.analysis.instruction import Access, Flow
from harness.analysis.scene import Scene
from harness.diagnostics import Diagnostic, Note

_NEAR = 0x10000
_DEVICES = range(0xFFFF0000, 0xFFFF8000)
_DEEP = 200  # calls
_READS = (What.UNSET, What.OVERWRITTEN, What.MAYBE_OVERWRITTEN, What.STALE_RESULT)
_NOT_GIVEN_BACK = (What.UNSAVED, What.UNRESTORED, What.WRONG_SLOT, What.HALF_SAVED)
_EATS_STACK = (What.INTO_FUNCTION, What.GROWING_STACK, What.LOST_LINK)

Explanation = tuple[list[Finding], Diagnostic]  # what caused it, and what happened


def explain_fault(scene: Scene) -> Explanation:
    access = None if scene.inside else scene.instruction.access
    address = scene.frame.fault_address
    if access and not access.indexed:
        base = scene.registers[access.base] if isinstance(access.base, str) else access.base
        exact = (base + access.offset) % 256**scene.target.word
        address = address if 0 <= address - exact < 2 * access.size else exact
    if _is_overflow(scene, address):
        return _overflow(scene)
    if scene.image.executable.is_mars and address in _DEVICES:
        message = f"{address:#x} is a memory-mapped keyboard or display, which is not supported"
        return [], scene.diagnostic(
            "unsupported", message, scene.pc, (), "run this program in MARS itself"
        )
    register = _address_register(scene, access, address)
    origin = origins.trace(scene, register) if register else origins.Origin([(scene.pc or 0, "")])
    return causes(scene, origin), _bad_access(scene, access, address, origin)


def causes(scene: Scene, origin: origins.Origin) -> list[Finding]:
    """Findings about the registers that a value passed through."""
    places = {scene.image.place(address) for address, _ in origin.trail}
    registers = {register for _, register in origin.trail}
    if scene.inside:
        registers |= {*scene.convention.arguments}
    callees = {
        scene.code.instructions[at].target
        for address, _ in origin.trail
        for function in scene.analysis.functions_at(address)
        for at in function.body
        if scene.code.instructions[at].flow is Flow.CALL
    }
    is_bus_error = scene.frame.signal == signal.SIGBUS
    return [
        each
        for each in scene.findings
        if (
            each.event.what in _READS
            and each.event.register in registers
            and each.diagnostic.place in places
        )
        or (
            each.event.what in _NOT_GIVEN_BACK
            and each.event.register in registers
            and each.function.entry in callees
        )
        or (each.event.what is What.MISALIGNED and is_bus_error and _sp_is_misaligned(scene))
    ]


def _sp_is_misaligned(scene: Scene) -> bool:
    convention = scene.convention
    unit = convention.stack_alignment if convention.faults_on_misaligned_sp else scene.target.word
    return scene.registers[convention.stack_pointer] % unit != 0


def _address_register(scene: Scene, access: Access | None, address: int) -> str | None:
    if access:
        return access.base if isinstance(access.base, str) else None
    for register in scene.convention.arguments:  # which argument led there?
        if scene.inside == "the system call":
            value: int | None = scene.registers[register]
        else:
            value = origins.value_of(scene, origins.trace(scene, register))
        if value is not None and abs(address - value) < 64:
            return register
    return scene.convention.arguments[0] if scene.inside == "the system call" else None


def _is_overflow(scene: Scene, address: int) -> bool:
    sp = scene.frame[scene.convention.stack_pointer]
    if scene.frame.signal != signal.SIGSEGV or not -_NEAR < address - sp < _NEAR or sp < 1 << 29:
        return False
    return any(scene.memory.word(address + (1 << power)) is not None for power in range(6, 27))


def _overflow(scene: Scene) -> Explanation:
    functions = {
        each.entry for frame in scene.frames for each in scene.analysis.functions_at(frame.pc)
    }
    found = [
        f for f in scene.findings if f.event.what in _EATS_STACK and f.function.entry in functions
    ]
    call, times = next(iter(scene.calls.most_common(1)), (None, 0))
    if call is None or times < _DEEP:
        tip = "look for a loop that pushes and never pops, or a huge local array"
        return found, scene.diagnostic(
            "stack-overflow", "the program ran out of stack", scene.pc, (), tip
        )
    name = scene.code.callee_name(call)
    message = f"the program ran out of stack after {times:,} nested calls" + f" to `{name}`" * bool(
        name
    )
    tip = "check that the recursion has a base case, and that each call moves towards it"
    notes = scene.note(scene.pc, "the stack ran out here")
    return found, scene.diagnostic("stack-overflow", message, call, notes, tip)


def _bad_access(
    scene: Scene, access: Access | None, address: int, origin: origins.Origin
) -> Diagnostic:
    if access:
        doing = "writing to" if access.is_store else "reading"
        values = scene.values(scene.reads_on_line(scene.pc or 0))
    else:
        doing = f"inside {scene.inside}, using" if scene.inside else "using"
        values = scene.values([origin.trail[0][1]]) if scene.inside == "the system call" else ()
    message = f"the program crashed {doing} address {address:#x}"
    came_from, tip = origins.describe(scene, origin)
    section, is_mapped = scene.image.section_at(address), bool(scene.memory.read(address, 1))
    name = scene.image.name(address)

    if is_mapped and scene.frame.signal == signal.SIGBUS:
        if access and access.base == scene.convention.stack_pointer and _sp_is_misaligned(scene):
            message += ", because the stack pointer is not aligned"
            return scene.diagnostic("misaligned-stack", message, scene.pc, values + came_from)
        size = 8 if scene.instruction.mnemonic.endswith("dc1") else access.size if access else 4
        where = (Note(f"that address is `{name}`"),) if scene.image.label_at(address) else ()
        tip = (
            f"multiply an index by {size}, and put `.align {size.bit_length() - 1}` before `.space`"
        )
        message += f", which is not a multiple of {size}"
        return scene.diagnostic(
            "unaligned-access", message, scene.pc, came_from + values + where, tip
        )
    if section and not section.writable:
        label = scene.image.label_at(address)
        place = scene.image.definition(label.name) if label else None
        note = Note(f"that is `{name}`, in {section.name}, which is read-only", place)
        return scene.diagnostic(
            "read-only", message, scene.pc, (note, *values), "put variables after a `.data` line"
        )
    what, advice = _what_is_at(scene, address)
    return scene.diagnostic(
        "bad-address",
        message,
        scene.pc,
        (*came_from, Note("; ".join([*(each.message for each in values), what]))),
        tip or advice,
    )


def _what_is_at(scene: Scene, address: int) -> tuple[str, str]:
    content = address.to_bytes(scene.target.word, scene.target.byte_order).rstrip(b"\0")
    ends = [
        each
        for each in scene.image.sections
        if each.writable and not each.is_runtime and each.end <= address
    ]
    if address == 0:
        return (
            "address 0 is a null pointer, and nothing is there",
            "give the register an address first",
        )
    if address < _NEAR:
        return (
            "nothing is at so small an address",
            "it looks like a value that was used as an address",
        )
    if len(content) > 3 and all(byte in b"\t\n" or 32 <= byte < 127 for byte in content):
        return (
            f"nothing is there, but its bytes spell {content.decode()!r}",
            "text was used as an address",
        )
    if ends and address - ends[-1].end < 64 * _NEAR:
        return (
            "nothing is there: it lies past the end of the program's data",
            "check the index, and where the loop ends",
        )
    return (
        "nothing is there: it is outside the program's code, data and stack",
        "check how the address is worked out",
    )

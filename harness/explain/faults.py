"""Explanations of a load or store that failed, in the user's code or in what it called."""

from harness.analysis.dataflow.events import EventKind
from harness.analysis.dataflow.function import Function
from harness.arch.instruction import Access, Flow
from harness.arch.signals import Signal
from harness.check.findings import Finding
from harness.diagnostics import BUG, Diagnostic, Note, Place
from harness.explain import origins
from harness.explain.context import SYSTEM_CALL, CrashContext
from harness.systems.libc import LIBC_ARGUMENTS, takes_format
from harness.systems.machine import StoppedMachine, read_word

_NEAR = 0x10000
_WIDEST_ACCESS = 64  # bytes
_LOWEST_STACK = 1 << 29
# An overflow leaves sp below the stack by the size of one frame, from 64 bytes to 64 MiB.
_FRAME_SIZES = [1 << power for power in range(6, 27)]
_PAST_THE_DATA = 4 << 20  # how far an overrun is taken to reach
_DEEP = 200  # calls
_READS = (
    EventKind.UNSET,
    EventKind.OVERWRITTEN,
    EventKind.MAYBE_OVERWRITTEN,
    EventKind.NO_RESULT,
    EventKind.STALE_RESULT,
)
_NOT_RESTORED = (
    EventKind.UNSAVED,
    EventKind.UNRESTORED,
    EventKind.WRONG_SLOT,
    EventKind.HALF_SAVED,
)
MOVES_STACK = (EventKind.UNBALANCED, EventKind.GROWING_STACK)
_GROWS_STACK = (EventKind.INTO_FUNCTION, EventKind.GROWING_STACK, EventKind.LOST_LINK)

Explanation = tuple[list[Finding], Diagnostic]  # what caused it, and what happened


def explain_fault(context: CrashContext) -> Explanation:
    access = None if context.inside else context.instruction.access
    address = _fault_address(context)
    if is_overflow(context.machine):
        return _overflow(context)
    if context.machine.signal == Signal.SIGSEGV and context.system.is_device_access(
        context.machine
    ):
        message = f"{address:#x} belongs to a keyboard or display, which this run does not have"
        tip = "`run` and `asm.run` have them, and so has any command with --again after `run`"
        return [], context.placed(Diagnostic("needs-replay", message, tip=tip), context.at)
    register = _address_register(context, access, address)
    origin = origins.trace(context, register) if register else origins.Origin([(context.at, "")])
    if context.inside and register is None:  # the library's own data may have been damaged
        origin.notes = origins.stray_write(context)
    found = _falls(context) or causes(context, origin)
    return found, _bad_access(context, access, address, origin)


def _falls(context: CrashContext) -> list[Finding]:
    """Findings of code that runs on into a function, where the run is there without a call."""
    waiting = context.replayed.calls() if context.replayed else None
    if waiting is None:
        return []
    calls, functions = [each.site for each in waiting], context.analysis.functions
    entries = [*(context.code.instructions[at].target for at in calls), context.analysis.entry]
    return [
        each
        for entry, at in zip(entries, [context.at, *calls], strict=True)
        for each in context.findings
        if each.event.kind is EventKind.INTO_FUNCTION
        and each.event.other is not None
        and each.function.entry == entry
        and each.diagnostic.impact == BUG
        and at in functions[each.event.other].body - each.function.body
        and each.event.other not in _jump_targets(context, each.function)
    ]


def _jump_targets(context: CrashContext, function: Function) -> set[object]:
    instructions = (each for _, each in context.instructions_of(function.body))
    return {each.target for each in instructions if each.flow is not Flow.CALL}


def explain_fault_after_main(context: CrashContext) -> Explanation:
    """The C library crashed, and no call of the user's is waiting for it."""
    found = [each for each in context.findings if each.event.kind in MOVES_STACK]
    message = "the program crashed inside the C library, with no call of yours in progress"
    stray = origins.stray_write(context)
    notes = stray or context.note(context.last_jump, "this is the last of your lines that ran")
    return [] if stray else found[:1], context.diagnostic("bad-address", message, None, notes)


def _fault_address(context: CrashContext) -> int:
    """The signal gives 0, or a shortened address, for one that is far out of range."""
    address = context.machine.fault_address
    accesses = context.code.decode_one(context.true_pc).accesses
    if not accesses:
        return address
    access = min(accesses, key=lambda each: each.offset)
    base = context.machine.register(access.base) if isinstance(access.base, str) else access.base
    exact = (base + access.offset) % 256**context.target.word
    if access.indexed:
        return address or exact
    width = max(sum(each.size for each in accesses), _WIDEST_ACCESS)
    return address if 0 <= address - exact < width else exact


def causes(context: CrashContext, origin: origins.Origin) -> list[Finding]:
    """Findings about the registers that a value passed through."""
    places = {context.image.place(address) for address, _ in origin.trail}
    registers = {register for _, register in origin.trail}
    if context.inside:
        registers |= {*context.convention.arguments}
    functions = (
        each for address, _ in origin.trail for each in context.analysis.functions_at(address)
    )
    callees = context.analysis.called_from({at for each in functions for at in each.body})
    writes = [(at, name) for at, name in origin.trail if _is_written(context, at, name)]
    suspects = [
        each
        for each in context.findings
        if each.event.kind in _NOT_RESTORED and each.event.register in registers
    ]
    clobbers = [
        each
        for each in suspects
        if any(at in each.function.body and name == each.event.register for at, name in writes)
    ]
    if not clobbers and not origin.is_whole:
        clobbers = [each for each in suspects if each.function.entry in callees]
    is_bus_error = context.machine.signal == Signal.SIGBUS
    return [
        each
        for each in context.findings
        if (
            each.event.kind in _READS
            and each.event.register in registers
            and each.diagnostic.place in places
        )
        or each in clobbers
        or (each.event.kind is EventKind.MISALIGNED and is_bus_error and _sp_is_misaligned(context))
    ]


def _is_written(context: CrashContext, address: int, register: str) -> bool:
    return any(register in each.writes for _, each in context.step_at(address))


def _sp_is_misaligned(context: CrashContext) -> bool:
    convention = context.convention
    unit = convention.stack_alignment if convention.faults_on_misaligned_sp else context.target.word
    return context.registers[convention.stack_pointer] % unit != 0


def _address_register(context: CrashContext, access: Access | None, address: int) -> str | None:
    """The register that gave the address: an instruction's base or index, or a call's argument."""
    arguments = context.convention.arguments
    if access:
        if not isinstance(access.base, str):
            return None
        has_sound_base = access.indexed and context.machine.read(context.registers[access.base], 1)
        index = context.instruction.uses[-1]
        return index if has_sound_base and index in context.registers else access.base
    for register in arguments:
        value = _argument(context, register)
        if (
            value is not None
            and abs(context.target.untagged(address) - context.target.untagged(value))
            < _WIDEST_ACCESS
        ):
            return register
    name = context.code.callee_name(context.at)
    has_one = LIBC_ARGUMENTS.get(name) == (1, 0) and not takes_format(name)
    return arguments[0] if has_one or context.inside == SYSTEM_CALL else None


def _argument(context: CrashContext, register: str) -> int | None:
    """What a register held as the call was made."""
    if context.inside == SYSTEM_CALL:
        return context.registers[register]
    return context.replayed.at_crash().register(register) if context.replayed else None


def is_overflow(machine: StoppedMachine) -> bool:
    sp, address = machine.register(machine.target.convention.stack_pointer), machine.fault_address
    if machine.signal != Signal.SIGSEGV or abs(address - sp) >= _NEAR or sp < _LOWEST_STACK:
        return False
    return any(read_word(machine, address + size) is not None for size in _FRAME_SIZES)


def _overflow(context: CrashContext) -> Explanation:
    functions = {
        each.entry for frame in context.frames for each in context.analysis.functions_at(frame.pc)
    }
    found = [
        f
        for f in context.findings
        if f.event.kind in _GROWS_STACK and f.function.entry in functions
    ]
    call, times = next(iter(context.calls.most_common(1)), (None, 0))
    if call is None or times < _DEEP:
        tip = "look for a loop that pushes and never pops, or a huge local array"
        return found, context.diagnostic(
            "stack-overflow", "the program ran out of stack", context.pc, (), tip
        )
    name = context.code.callee_name(call)
    callee = f" to `{name}`" if name else ""
    message = f"the program ran out of stack after {times:,} nested calls{callee}"
    tip = "check that the recursion has a base case, and that each call moves towards it"
    notes = context.note(context.pc, "the stack ran out here")
    return found, context.diagnostic("stack-overflow", message, call, notes, tip)


def _bad_access(
    context: CrashContext, access: Access | None, address: int, origin: origins.Origin
) -> Diagnostic:
    if access:
        doing = "writing to" if access.is_store else "reading"
        values = context.values(context.reads_on_line(context.at))
    else:
        doing = f"inside {context.inside}, using" if context.inside else "using"
        values = context.values([origin.trail[0][1]]) if context.inside == SYSTEM_CALL else ()
    message = f"the program crashed {doing} address {address:#x}"
    came_from, tip = origin.notes, origin.tip
    section, is_mapped = context.image.section_at(address), bool(context.machine.read(address, 1))

    if access and access.base == context.convention.stack_pointer and _sp_is_misaligned(context):
        if context.machine.signal == Signal.SIGBUS:
            message += ", because the stack pointer is not aligned"
            return context.diagnostic("misaligned-stack", message, context.pc, values + came_from)
    if is_mapped and context.machine.signal == Signal.SIGBUS:
        return _unaligned(context, access, address, message, came_from + values)
    if section and not section.writable:
        name, where = context.image.name(address), section.name.removesuffix(".user")
        note = Note(
            f"that is `{name}`, in {where}, which is read-only", _definition(context, address)
        )
        tip = "put variables after a `.data` line"
        return context.diagnostic(
            "read-only", message, context.pc, (note, *came_from, *values), tip
        )
    what, advice = _what_is_at(context, address)
    state = Note("; ".join([*(each.message for each in values), what]))
    return context.diagnostic(
        "bad-address", message, context.pc, (*came_from, state), tip or advice
    )


def _definition(context: CrashContext, address: int) -> Place | None:
    label = context.image.label_at(address)
    return context.image.definition(label.name) if label else None


def _unaligned(
    context: CrashContext,
    access: Access | None,
    address: int,
    message: str,
    notes: tuple[Note, ...],
) -> Diagnostic:
    size = context.instruction.alignment or (access.size if access else context.target.word)
    tip = f"multiply an index by {size}, and move a pointer in steps of {size}"
    label, variable = context.image.label_at(address), context.names.variables.at(address)
    if access and variable and variable.is_typed and variable.width < size:
        held = "bytes" if variable.width == 1 else f"values of {variable.width} bytes"
        notes = (
            Note(f"`{variable.name}` is declared here, and holds {held}", variable.place),
            *notes,
        )
        verb = "store" if access.is_store else "load"
        tip = f"{verb} {held}, not {size} bytes at once"
        if variable.width == 1:
            tip += f": use {context.phrase(f'{verb}_byte')}"
    elif label and label.address % size:
        notes = (
            Note(f"`{label.name}` itself is not aligned", _definition(context, address)),
            *notes,
        )
        tip = f"put `.align {size.bit_length() - 1}` on the line before `{label.name}`"
    elif label:
        notes += (Note(f"that address is `{context.image.name(address)}`"),)
    message += f", which is not a multiple of {size}"
    return context.diagnostic("unaligned-access", message, context.pc, notes, tip)


def _what_is_at(context: CrashContext, address: int) -> tuple[str, str]:
    content = address.to_bytes(context.target.word, context.target.byte_order).rstrip(b"\0")
    ends = [
        each
        for each in context.image.sections
        if each.writable and not each.is_runtime and each.end <= address
    ]
    if address == 0:
        return (
            "address 0 is a null pointer, and nothing is there",
            "set the pointer before it is used",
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
    if ends and address - ends[-1].end < _PAST_THE_DATA:
        return (
            "nothing is there: it lies past the end of the program's data",
            "check the index, and where the loop ends",
        )
    return (
        "nothing is there: it is outside the program's code, data and stack",
        "check how the address is worked out",
    )

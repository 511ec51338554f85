"""System calls and library functions, judged at the user's line.

What one reads follows from its arguments, since a library reads in wide chunks and beyond the
end. What it writes is taken from the replay.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from harness.arch.instruction import Flow
from harness.host.process import MIB
from harness.memory.allocators import InnerAllocations
from harness.memory.detector import MemoryAccess, MisuseDetector
from harness.memory.exposed import ExposedLocals
from harness.memory.files import OPENS, failed_open
from harness.memory.heap import Request, ShadowHeap
from harness.memory.shadow import STACK_SIZE, Shadow
from harness.memory.values import (
    Allocation,
    Execution,
    FailedCall,
    FailedOpen,
    Failure,
    Pointer,
    ShadowFrame,
    Taint,
    Unwritten,
    Value,
)
from harness.replay.history.scanners import ScannedAccess
from harness.replay.kernel.state import ERRORS, OUTPUT
from harness.replay.timeline import Timeline
from harness.systems import libc
from harness.systems.machine import StoppedMachine, read_word
from harness.systems.signatures import Parameter, Signature, Takes, signature
from harness.systems.system import Service

_LONGEST = MIB  # of a string or a buffer that is looked through
_CHUNK = 256


class _Argument(NamedTuple):
    register: str  # empty if it is on the stack
    parameter: Parameter
    bits: int
    value: Value


@dataclass
class _Call:
    """A call in progress. It has `service` if it is a system call."""

    event: Execution
    back: int | None = None
    name: str = ""
    function: str = ""
    service: Service | None = None
    arguments: list[_Argument] = field(default_factory=list)
    frame: ShadowFrame | None = None
    passed: list[Value] = field(default_factory=list)  # in the first two argument registers
    request: Request = (None, None)
    may_write: bool = True
    writes: set[tuple[int, int]] = field(default_factory=set)

    def bits(self, takes: Takes) -> list[int]:
        return [each.bits for each in self.arguments if each.parameter.takes is takes]


class CallChecker:
    def __init__(
        self,
        timeline: Timeline,
        shadow: Shadow,
        detector: MisuseDetector,
        heap: ShadowHeap,
        exposed: ExposedLocals,
    ) -> None:
        self._timeline, self._shadow, self._detector = timeline, shadow, detector
        self._code, self._target = timeline.code, timeline.target
        self._system = timeline.image.executable.system
        self._services, self._signatures = self._system.services(), self._system.signatures()
        self._call: _Call | None = None
        self._heap, self._exposed, self._inner = heap, exposed, InnerAllocations(timeline, heap)

    def leave(self, event: Execution, time: int) -> None:
        """An instruction has passed control out of the user's code, to arrive at `time`."""
        instruction = self._code.instructions[event.site]
        if instruction.flow is Flow.SYSTEM_CALL:
            self._call = self._system_call(event, event.site + instruction.size)
        elif instruction.flow in (Flow.CALL, Flow.JUMP, Flow.BRANCH):
            self._call = self._library_call(event, self._timeline.machine_at(time))
        else:
            self._call = _Call(event)

    def note(self, addresses: Sequence[int], time: int, accesses: Sequence[ScannedAccess]) -> None:
        """Record what ran outside the user's code from a time, and what it wrote."""
        if not (call := self._call):
            return
        if not call.service and call.function not in libc.ALLOCATORS:
            self._inner.follow(addresses, time, call.event)
        sp = self._shadow.sp
        own_stack = range(sp - STACK_SIZE, sp)
        if call.may_write:
            call.writes.update(
                (address, address + size)
                for _, address, size, is_write in accesses
                if is_write and address not in own_stack
            )
        if self._exposed.cells and call.function:
            is_result = any(each in own_stack for each in call.bits(Takes.DESTINATION))
            for _, address, size, is_write in () if is_result else accesses:
                if is_write and address in own_stack:
                    self._exposed.overwrite(range(address, address + size), call.event)

    def come_back(self, address: int | None, time: int) -> bool:
        """Whether control has come to where the call returns. With no address, the run is over."""
        call, self._call = self._call, None
        if call is None:
            return False
        if address is not None:
            self._inner.finish(time, call.event)
        self._apply_writes(call)
        if address is None or address != call.back:
            return False
        convention, held = self._target.convention, self._shadow.registers
        if call.service:
            held.update(dict.fromkeys(call.service.writes))
            self._note_failure(call, call.service, time)
        else:
            for name in held.keys() - set(convention.callee_saved):
                held[name] = None
        self._follow_descriptors(call, time)
        if call.request != (None, None):
            self._change_heap(call, time)
        elif call.function and call.function not in libc.LIBC_GIVES_A_NUMBER:
            self._find_origin(call, time)
        if call.frame:
            self._shadow.return_from(call.frame, call.event)
        return True

    # At the call

    def _system_call(self, event: Execution, back: int) -> _Call:
        machine = self._timeline.machine_at(event.time)
        number = machine.register(self._target.linux.number_register)
        service = self._services.get(number, self._services[None])
        known = self._signatures.get(number, Signature("the system call", {}))
        others = dict.fromkeys(service.reads, Parameter(Takes.ANYTHING))
        arguments = self._arguments(machine, {**others, **known.parameters}, event)
        call = _Call(event, back, known.name, service=service, arguments=arguments)
        call.may_write = number not in self._services or bool(call.bits(Takes.DESTINATION))
        if service.allocates:
            call.request = (call.bits(Takes.SIZE)[0], None)
        self._judge_arguments(call, machine)
        return call

    def _library_call(self, event: Execution, machine: StoppedMachine) -> _Call:
        convention, function = self._target.convention, self._code.callee_name(event.site)
        back = self._target.code_address(machine.register(convention.link))
        call = _Call(event, back, f"`{function}`", function)
        if isinstance(link := self._shadow.registers.get(convention.link), ShadowFrame):
            call.frame = link
        call.passed = [self._shadow.registers.get(each) for each in convention.arguments[:2]]
        if libc.takes_format(function):
            call.arguments = list(self._formatted(machine, function, event))
        else:
            known = signature("", convention.arguments, libc.LIBC_PARAMETERS.get(function, ()))
            call.arguments = self._arguments(machine, known.parameters, event)
        if function in libc.ALLOCATORS:
            call.request = libc.ALLOCATORS[function](
                *map(machine.register, convention.arguments[:2])
            )
            call.may_write = False
            self._judge_freeing(call)
        self._judge_arguments(call, machine)
        return call

    def _arguments(
        self, machine: StoppedMachine, parameters: Mapping[str, Parameter], event: Execution
    ) -> list[_Argument]:
        held = self._shadow.registers
        return [
            self._traced(_Argument(name, parameter, machine.register(name), held.get(name)), event)
            for name, parameter in parameters.items()
        ]

    def _formatted(
        self, machine: StoppedMachine, function: str, event: Execution
    ) -> Iterator[_Argument]:
        """All but the floats, in registers and on the stack."""
        convention, word = self._target.convention, self._target.word
        sp = machine.register(convention.stack_pointer)
        text = _string(machine, machine.register(libc.format_register(function, self._target)))
        is_skewed = bool(sp % convention.stack_alignment)
        for each in libc.call_arguments(function, text, self._target, is_skewed=is_skewed):
            if each.is_float:
                continue
            if each.stack_offset is None:
                yield from self._arguments(machine, {each.registers[0]: each.parameter}, event)
            elif (bits := read_word(machine, sp + each.stack_offset)) is not None:
                value = self._shadow.load(sp + each.stack_offset, word, None, *event)
                yield self._traced(_Argument("", each.parameter, bits, value), event)

    def _traced(self, argument: _Argument, event: Execution) -> _Argument:
        if not argument.parameter.takes.is_address:
            return argument
        return argument._replace(value=self._heap.with_origin(argument.value, argument.bits, event))

    def _judge_freeing(self, call: _Call) -> None:
        size, address = call.request
        pointer = address and self._heap.with_origin(call.passed[0], address, call.event)
        if address and isinstance(pointer, Pointer):
            if code := self._heap.fault_in_freeing(pointer.region, address):
                access = MemoryAccess(call.event, pointer, address, 0, is_write=False, by=call.name)
                self._detector.stray(code, access)
                call.request = (size, None)

    def _judge_arguments(self, call: _Call, machine: StoppedMachine) -> None:
        for argument in call.arguments:
            value, takes = argument.value, argument.parameter.takes
            if isinstance(value, Failure):
                is_exit = call.service is not None and call.service.exits
                value.is_seen |= takes in (Takes.NUMBER, Takes.ANYTHING) and not is_exit
            elif isinstance(value, Taint):
                self._detector.use(value, call.event, f"gives {call.name}")
            elif isinstance(value, Pointer) and takes in (Takes.STRING, Takes.SOURCE):
                self._judge_reading(call, argument, value, machine)

    def _judge_reading(
        self, call: _Call, argument: _Argument, pointer: Pointer, machine: StoppedMachine
    ) -> None:
        address, is_string = argument.bits, argument.parameter.takes is Takes.STRING
        if call.function in libc.LIBC_MAY_STOP_EARLY or "." in argument.parameter.conversion:
            size = min([1, *call.bits(Takes.SIZE)])
        elif is_string:
            size = len(_string(machine, address)) + 1
        else:
            size = math.prod(call.bits(Takes.SIZE))
        if not size or not machine.read(address, 1) or not machine.read(address + size - 1, 1):
            return  # the call fails or crashes, and is reported as that
        self._detector.access(
            MemoryAccess(call.event, pointer, address, size, False, call.name, is_string)
        )
        region = pointer.region
        block = region if isinstance(region, Allocation) else None
        is_shown = is_string or bool({OUTPUT, ERRORS} & set(call.bits(Takes.DESCRIPTOR)))
        if is_shown and (isinstance(region, ShadowFrame) or (block and not block.freed)):
            for at in range(address, min(address + size, address + _LONGEST, region.end)):
                if isinstance(value := self._shadow.load(at, 1, block, *call.event), Unwritten):
                    what = "a string that runs into" if is_string else "bytes that include"
                    self._detector.use(value, call.event, f"gives {call.name} {what}")
                    break

    # At the return

    def _apply_writes(self, call: _Call) -> None:
        spans = _merged(call.writes)
        destinations = call.bits(Takes.DESTINATION)
        for _, parameter, address, pointer in call.arguments:
            if parameter.takes is Takes.DESTINATION and isinstance(pointer, Pointer):
                # A function that appends starts to write at the end of the string.
                is_appending = call.function in libc.LIBC_APPENDS
                last = max(pointer.region.end - 1, address) if is_appending else address
                for span in spans:
                    if span.start <= last and address < span.stop:
                        start = max(span.start, address)
                        end = min([span.stop, *(it for it in destinations if it > start)])
                        access = MemoryAccess(
                            call.event, pointer, start, end - start, True, call.name
                        )
                        self._detector.access(access)
                        break
        for span in spans:
            self._shadow.store(span.start, len(span))

    def _note_failure(self, call: _Call, service: Service, time: int) -> None:
        suspects = [
            each
            for each in call.arguments
            if each.parameter.takes.is_address or each.parameter.takes is Takes.DESCRIPTOR
        ]
        if not suspects or not service.writes:
            return
        refused = self._system.refused(self._timeline.machine_at(time))
        for register, parameter, bits, value in suspects:
            if parameter.takes in refused and not isinstance(value, FailedOpen):
                failure = FailedCall(*call.event, call.name, register, parameter.takes, bits)
                self._shadow.registers.update(
                    dict.fromkeys(service.writes, self._detector.fail(failure))
                )
                return

    def _follow_descriptors(self, call: _Call, time: int) -> None:
        """Mark the result of an `open` that failed, and of any call that is then given it."""
        held, names = self._shadow.registers, call.bits(Takes.STRING)
        results = call.service.writes if call.service else self._target.convention.results[:1]
        gives_descriptor = call.service and names and self._target.linux.result in results
        if (gives_descriptor or call.function in OPENS) and not held.get(results[0]):
            if failure := failed_open(self._timeline, call.event, time, next(iter(names), None)):
                held.update(dict.fromkeys(results, failure))
        for register, parameter, bits, value in call.arguments:
            if parameter.takes is Takes.DESCRIPTOR and isinstance(value, FailedOpen):
                if value.is_seen and not call.bits(Takes.SIZE):
                    continue  # the way out after a failure may close the file all the same
                refusal = FailedCall(*call.event, call.name, register, parameter.takes, bits, value)
                held.update(dict.fromkeys(results, self._detector.fail(refusal)))

    def _change_heap(self, call: _Call, time: int) -> None:
        result = call.service.writes[0] if call.service else self._target.convention.results[0]
        is_free, is_packed = call.request[0] is None, call.service is not None
        address = 0 if is_free else self._timeline.machine_at(time).register(result)
        clears = is_packed or call.function in libc.LIBC_CLEARS
        block = self._heap.change(
            call.request, address, call.event, clears=clears, is_packed=is_packed
        )
        if block:
            self._shadow.registers[result] = Pointer(block, result, *call.event)

    def _find_origin(self, call: _Call, time: int) -> None:
        """A function may return an address in a block, or in the object of an argument."""
        result = self._target.convention.results[0]
        address = self._timeline.machine_at(time).register(result)
        for value in (*call.passed, self._heap.with_origin(None, address, call.event)):
            if isinstance(value, Pointer) and value.region.is_live:
                if value.region.start <= address < value.region.end:
                    self._shadow.registers[result] = value
                    return


def _string(machine: StoppedMachine, address: int) -> bytes:
    text = b""
    while len(text) < _LONGEST:
        chunk = machine.read(address + len(text), _CHUNK).partition(b"\0")[0]
        text += chunk
        if len(chunk) < _CHUNK:
            break
    return text


def _merged(spans: Iterable[tuple[int, int]]) -> list[range]:
    merged: list[range] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1].stop:
            merged[-1] = range(merged[-1].start, max(end, merged[-1].stop))
        elif start < end:
            merged.append(range(start, end))
    return merged

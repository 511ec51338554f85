"""The analysis's events as findings: one for each mistake, in words, at the user's lines."""

from collections.abc import Hashable
from typing import NamedTuple

from harness.analysis.code import Code
from harness.analysis.dataflow.events import Event, EventKind
from harness.analysis.dataflow.function import Function
from harness.analysis.program import Analysis, analyse
from harness.arch.instruction import Flow
from harness.check.arguments import wrong_arguments
from harness.check.float_flags import uncopied_flags
from harness.check.formatter import Formatter
from harness.check.impact import GRAVITY, Impacts
from harness.check.kinds import wrong_kinds
from harness.check.messages import Messages
from harness.check.numbers import wrong_numbers
from harness.check.stack_at_calls import wrong_stacks
from harness.check.unset import Source
from harness.diagnostics import BUG, CONVENTION, Diagnostic, Place
from harness.systems.libc import LIBC_EXCUSES_RAW_EXIT
from harness.toolchain.assemble.messages import hidden_entry
from harness.toolchain.dependencies import COMPILED_SUFFIXES
from harness.toolchain.elf.image import Image

# A compiler relies on what it has proved about its own functions and paths.
_IGNORED_IN_COMPILED_CODE = (
    EventKind.MAYBE_OVERWRITTEN,
    EventKind.UNSET,
    EventKind.NO_RESULT,
    EventKind.UNFLUSHED,
    EventKind.INTO_FUNCTION,
    EventKind.OFF_THE_END,
)
# Kernel code follows no calling convention, and may find a value in any register.
_IGNORED_IN_KERNEL = (
    EventKind.UNSET,
    EventKind.OVERWRITTEN,
    EventKind.MAYBE_OVERWRITTEN,
    EventKind.NO_RESULT,
    EventKind.UNSAVED,
)
_ONCE_A_FUNCTION = (
    EventKind.UNBALANCED,
    EventKind.WRONG_SLOT,
    EventKind.BELOW_STACK,
    EventKind.MISALIGNED,
    EventKind.RETURN_FROM_START,
)
_RUNS_ON = (EventKind.INTO_FUNCTION, EventKind.INTO_DATA, EventKind.OFF_THE_END)
_ESCALATION = (EventKind.MAYBE_OVERWRITTEN, EventKind.OVERWRITTEN)


class Finding(NamedTuple):
    diagnostic: Diagnostic
    event: Event
    function: Function

    @property
    def rank(self) -> tuple[int, bool]:
        return _rank(self.event, self.diagnostic.impact)


def findings(analysis: Analysis) -> list[Finding]:
    """In the order of their lines."""
    return _findings(analysis, Impacts(analysis))


def _findings(analysis: Analysis, impacts: Impacts) -> list[Finding]:
    found: dict[Hashable, Finding] = {}
    epilogues = _called_epilogues(analysis)
    messages, formatter = Messages(analysis, impacts), Formatter(analysis.image)
    for function in analysis.functions.values():
        if function.entry in epilogues:
            continue
        unsaved = {each.register for each in function.events if each.kind is EventKind.UNSAVED}
        for event in dict.fromkeys(function.events):
            if (
                event.kind is EventKind.UNSET
                and impacts.unset.source(event, function) is Source.CALLERS
            ):
                if event.register in unsaved or analysis.is_inner_label(function.entry):
                    continue  # sharing the register is reported as that, or is no mistake
            if not _is_reportable(event, function, analysis):
                continue
            if event.kind is EventKind.INTO_FUNCTION and event.other in epilogues:
                continue
            key = _mistake_key(event, function)
            impact = impacts.of(event, function)
            if key not in found or _rank(event, impact) > found[key].rank:
                diagnostic = messages.of(event, function)._replace(
                    impact=impact, function=formatter.function(function.entry)
                )
                found[key] = Finding(diagnostic, event, function)
    by_line: dict[Hashable, Finding] = {}
    for finding in sorted(found.values(), key=lambda each: -GRAVITY.index(each.diagnostic.impact)):
        diagnostic = finding.diagnostic
        by_line.setdefault((diagnostic.place, diagnostic.code), finding)
    return sorted(by_line.values(), key=lambda each: each.diagnostic.place or Place("", 0))


def check(analysis: Analysis, *, honour_waivers: bool = True) -> list[Diagnostic]:
    """All that `check` reports: the build's warnings, and the findings that are not waived."""
    impacts = Impacts(analysis)

    def weigh(diagnostic: Diagnostic) -> Diagnostic:
        is_harmless = impacts.never_runs(diagnostic.place)
        return diagnostic._replace(impact=CONVENTION) if is_harmless else diagnostic

    found = list(map(weigh, analysis.image.executable.warnings))
    causes = {it.place: weigh(it) for it in (*wrong_numbers(analysis), *uncopied_flags(analysis))}
    found += causes.values()  # all else at such a line follows from that
    of_events = (each.diagnostic for each in _findings(analysis, impacts))
    found += (each for each in of_events if each.place not in causes)
    found += map(weigh, wrong_arguments(analysis))
    found += map(weigh, wrong_stacks(analysis, impacts.callers))
    found += map(weigh, wrong_kinds(analysis))
    found += _whole_program_findings(analysis)
    return [each for each in found if not (honour_waivers and _is_waived(each, analysis))]


def blame_for_call(image: Image, entry: int, registers: set[str]) -> list[Diagnostic]:
    """The findings that explain why a function, or one that it calls, did not keep registers."""
    analysis = analyse(image)
    function = analysis.functions.get(entry)
    reached = {entry, *analysis.called_from(function.body if function else ())}
    return [
        each.diagnostic
        for each in findings(analysis)
        if each.function.entry in reached and each.event.register in registers
    ]


def _whole_program_findings(analysis: Analysis) -> list[Diagnostic]:
    """An entry that the linker cannot see, code among the data, or no code at all."""
    image, instructions = analysis.image, analysis.code.instructions
    if analysis.entry is None:
        for label in image.target.entry_labels:
            if label in image.labels and image.place(image.labels[label]):
                return [hidden_entry(label, image.definition(label))]
    targets = {analysis.entry, *(each.target for each in instructions.values())}
    elsewhere = sorted(each for each in targets - instructions.keys() if isinstance(each, int))
    if misplaced := next(filter(None, map(Formatter(image).code_in_data, elsewhere)), None):
        return [misplaced]
    if not instructions:
        message = "no instruction could be traced to a line, so nothing was checked"
        tip = "if a compiler wrote the file, compile it without -g"
        sections = (
            image.section_at(at) for at in image.labels.values() if not image.in_runtime(at)
        )
        impact = BUG if any(each and each.executable for each in sections) else CONVENTION
        return [Diagnostic("unchecked", message, tip=tip, severity="warning", impact=impact)]
    return []


def _rank(event: Event, impact: str) -> tuple[int, bool]:
    """The rank of an event. Of one mistake's events, the highest is reported."""
    return GRAVITY.index(impact), event.kind is EventKind.OVERWRITTEN


def _mistake_key(event: Event, function: Function) -> Hashable:
    """Events with the same key are symptoms of one mistake."""
    kind = event.kind
    if kind in _ESCALATION:
        return EventKind.OVERWRITTEN, event.other, event.register
    if kind in (EventKind.UNSET, EventKind.UNSAVED, EventKind.LOST_LINK):
        return kind, function.entry, event.register
    if kind is EventKind.NO_RESULT:
        return kind, event.detail
    if kind in _ONCE_A_FUNCTION:
        return kind, function.entry
    return kind, event.address


def _is_reportable(event: Event, function: Function, analysis: Analysis) -> bool:
    place = analysis.image.place(event.address)
    if place is None or place.file.endswith(COMPILED_SUFFIXES):
        return False
    if function.has_caller and _is_in_start(event.address, analysis):
        return False  # a function has jumped back there, and is not to blame for what follows
    if event.kind is EventKind.INTO_FUNCTION and function.has_caller:
        if analysis.is_inner_label(event.other):
            return False
    if event.kind in _RUNS_ON and _is_final_call(event.address, analysis):
        return False
    if event.kind in _IGNORED_IN_COMPILED_CODE and analysis.code.is_compiled(event.address):
        return False
    if event.kind in _IGNORED_IN_KERNEL and analysis.code.is_kernel(event.address):
        return False
    if event.kind is EventKind.UNFLUSHED:
        calls = (each[0] for each in analysis.calls_to.values())
        return not any(analysis.code.callee_name(at) in LIBC_EXCUSES_RAW_EXIT for at in calls)
    return True


def _is_final_call(address: int, analysis: Analysis) -> bool:
    call = analysis.code.instructions[address]
    callee = analysis.functions.get(call.target) if isinstance(call.target, int) else None
    return call.flow is Flow.CALL and callee is not None and callee.never_comes_back


def _called_epilogues(analysis: Analysis) -> set[int]:
    """The labels at which a function pops its frame, and which it reaches by calls, as if jumps."""
    found = set()
    for function in analysis.functions.values():
        for event in function.events:
            if event.kind is EventKind.INTO_FUNCTION and function.has_caller and event.other:
                shift = analysis.functions[event.other].summary.stack_shift
                stack = analysis.image.target.convention.stack_pointer
                depths = {each[stack].offset for each in function.calls[event.address].before}
                calls = analysis.calls_to.get(event.other, ())
                if shift > 0 and depths == {-shift} and function.body.issuperset(calls):
                    found.add(event.other)
    return found


def _is_in_start(address: int, analysis: Analysis) -> bool:
    start = None if analysis.entry is None else analysis.functions.get(analysis.entry)
    if start is None or start.has_caller or address not in start.body:
        return False
    return analysis.functions_at(address)[0] is start


def _is_waived(diagnostic: Diagnostic, analysis: Analysis) -> bool:
    place = diagnostic.place
    return place is not None and is_waived(diagnostic.code, place, analysis.code)


def is_waived(name: str, place: Place, code: Code) -> bool:
    """Whether a comment on a line waives the diagnostic code `name`."""
    return name in code.image.source_map.waivers.get(place, ())

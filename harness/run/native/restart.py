"""The restart of a program in its own process, where that is safe.

A program can be restarted in place if all that it has changed is its own memory. So we watch
every system call that could change more, and start afresh after one. The C library's calls do not
stop the program, so we look for those in its journal.
"""

from collections.abc import Sequence

from harness.arch.target import Target
from harness.host.process import MIB
from harness.run.frame import Frame
from harness.run.journal.records import Records
from harness.run.native.probe import Probe
from harness.run.native.recorder import Recorder
from harness.run.protocol import ROUTES
from harness.toolchain.elf.image import Image, Section

# Calls that leave nothing behind in the process but what it can see in its own memory.
HARMLESS = (
    "read",
    "write",
    "getrandom",
    "nanosleep",
    "clock_gettime",
    "clock_gettime64",
    "gettimeofday",
)

_ALIGNMENT = 1 << 16  # a multiple of every page size
_PAGE = 4096
_STACK_DEPTH = 4 * MIB  # all of MARS's, and more than any run that does not overflow
_MAX_COPIED = 4 * MIB  # of a program with the C library; a larger one starts afresh
_HARMLESS_IN_LIBRARY = (*HARMLESS, *"writev fstat newfstatat statx lseek _llseek futex".split())


def watched_calls(target: Target) -> set[int]:
    """All that might outlast a restart."""
    first = target.linux.first_number
    return set(range(first, first + ROUTES)) - _numbers(target, HARMLESS)


def _numbers(target: Target, names: Sequence[str]) -> set[int]:
    return {number for name, number in target.linux.numbers.items() if name in names}


def is_library_harmless(recorder: Recorder | None, target: Target) -> bool:
    """Its one `ioctl` asks whether a stream is a terminal, and fails."""
    if recorder is None or recorder.has_stopped:
        return False
    numbers, harmless = target.linux.numbers, _numbers(target, _HARMLESS_IN_LIBRARY)
    return all(
        each.number in harmless or (each.number == numbers["ioctl"] and each.result < 0)
        for each in Records(target, recorder.since_mark())
    )


class InitialMemory:
    """A program's memory as it was at its first instruction."""

    def __init__(self, probe: Probe, start: Frame) -> None:
        self._probe = probe
        self._zeros: list[tuple[int, int]] = []
        self._contents: list[tuple[int, bytes]] = []
        self._plan_stack(start[start.target.convention.stack_pointer])

    @classmethod
    def of(cls, image: Image, probe: Probe, first: Frame, heap: range) -> "InitialMemory | None":
        """The C library has run already, so its data and its heap are copied as they now are."""
        sections = [
            each for each in image.sections if each.writable and each.name != ".asmlab.probe"
        ]
        if not image.executable.libc:
            initial = cls(probe, first)
            initial._plan_sections(sections)
            return initial
        sealed = image.elf.iter_segments("PT_GNU_RELRO")  # read-only once it has started
        sealed_end = max((it["p_vaddr"] + it["p_memsz"] for it in sealed), default=0)
        kept = [each for each in sections if each.end > sealed_end]
        if not (heap and kept):
            return None
        start, end = max(kept[0].start, sealed_end), max(each.end for each in kept)
        spans = [range(start, end + -end % _PAGE), heap]
        if sum(map(len, spans)) > _MAX_COPIED:
            return None
        initial = cls(probe, first)
        initial._contents += [(it.start, probe.read(it.start, len(it))) for it in spans]
        return initial

    def _plan_sections(self, sections: Sequence[Section]) -> None:
        spans: list[list[int]] = []
        for section in sections:
            if spans and section.start - spans[-1][1] < _PAGE:
                spans[-1][1] = section.end
            else:
                spans.append([section.start, section.end])
        for start, end in spans:
            self._plan_zeros(start, end + -end % _PAGE)
        for section in sections:
            if content := section.content.lstrip(b"\0"):
                self._contents.append(
                    (section.start + len(section.content) - len(content), content)
                )

    def _plan_zeros(self, start: int, end: int) -> None:
        low, high = start + -start % _ALIGNMENT, end - end % _ALIGNMENT
        if low < high:
            self._zeros.append((low, high - low))
        edges = ((start, low), (high, end)) if low < high else ((start, end),)
        self._contents += [(first, bytes(last - first)) for first, last in edges]

    def _plan_stack(self, sp: int) -> None:
        """The top of the stack holds the arguments, so it is copied; the rest is just zeros."""
        top = sp - sp % _ALIGNMENT
        self._stack = (top + _ALIGNMENT - _STACK_DEPTH, _STACK_DEPTH - _ALIGNMENT)
        end = sp + _PAGE - sp % _PAGE
        copy = self._probe.read(top, end + _PAGE - top)
        if not self._probe.is_writable(end, 1):
            copy = copy[: end - top]
        self._contents.append((top, copy))
        self._probe.write(top, copy)

    def restore(self) -> None:
        self._probe.map_zeros(*self._stack, is_stack=True)
        for address, size in self._zeros:
            self._probe.map_zeros(address, size)
        for address, content in self._contents:
            self._probe.write(address, content)

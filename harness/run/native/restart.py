"""Running a program many times, in one process where that is safe.

A program can be restarted in place if all that it has changed is its own memory. So we watch
every system call that could change more, and start afresh after one. The C library's calls do not
stop the program, so we look for those in its journal.
"""

import contextlib
import functools
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from harness.diagnostics import STOPPED_BY_LIMIT
from harness.host.process import MIB
from harness.run.frame import SCRIPTED
from harness.run.journal.journal import Answer
from harness.run.journal.records import Records
from harness.run.native.inferior import HARMLESS, NativeInferior, Pause
from harness.run.native.probe import ROUTES, ProbeLost, encode_seed
from harness.run.native.streams import Pipes, Streams
from harness.run.outcome import Outcome, Reason
from harness.run.script import Script
from harness.run.setup import Setup
from harness.toolchain.elf.image import Section

_ALIGNMENT = 1 << 16  # a multiple of every page size
_PAGE = 4096
_STACK_DEPTH = 4 * MIB  # all of MARS's, and more than any run that does not overflow
_MAX_COPIED = 4 * MIB  # of a program with the C library; a larger one starts afresh
_HARMLESS_IN_LIBRARY = (*HARMLESS, "writev", "fstat", "newfstatat", "lseek", "futex")
_GIVEN_UP = Outcome(Reason.INTERRUPT, STOPPED_BY_LIMIT)

Player = Callable[[bytes], bytes | None]  # from the output so far to the next input, or its end


class Round(NamedTuple):
    """What differs from one run to the next."""

    seed: int | None = None
    script: Script | None = None
    stdin: bytes | Player = b""
    # Written before the first instruction. A bytearray is read back whenever the program stops.
    memory: Mapping[int, bytes | bytearray] | None = None
    sleeps: bool = True
    # Called at the start (with no pause), at each pause, and at an end that leaves the program
    # there. If it says that it has seen enough, the run is given up as interrupted.
    watch: "Callable[[Restarter, Pause | None], bool] | None" = None


class Playable(Protocol):
    """What a round needs of a Session."""

    @property
    def streams(self) -> Streams: ...

    @property
    def is_alive(self) -> bool: ...

    def advance(self, timeout: float, *, since: float | None = None) -> Outcome | Pause: ...

    def read(self, address: int, size: int) -> bytes: ...

    def write(self, address: int, content: bytes | bytearray) -> None: ...


def play_round(
    session: Playable,
    round_: Round,
    timeout: float,
    watch: Callable[[Pause | None], bool] | None = None,
) -> Outcome:
    """From the program's start to its end, or until `watch` has seen enough."""
    memory, began, pause = round_.memory or {}, time.monotonic(), None

    def look(pause: Pause | None) -> bool:
        if session.is_alive:
            with contextlib.suppress(ProbeLost):
                for address, content in memory.items():
                    if isinstance(content, bytearray):
                        content[:] = session.read(address, len(content))
                return watch is not None and watch(pause)
        return False

    for address, content in memory.items():
        session.write(address, content)
    while not look(pause):
        if pause is Pause.WAITING:
            reply = round_.stdin(bytes(session.streams.stdout)) if callable(round_.stdin) else None
            session.streams.send(reply or b"")
        event = session.advance(timeout, since=began)
        if isinstance(event, Outcome):
            look(None)
            return event
        pause = event
    return _GIVEN_UP


class Restarter:
    """After `run`, `session` holds the output, and the program if it can still be examined."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._session: NativeInferior | None = None
        self._initial: _InitialMemory | None = None
        self._at_start: Sequence[Answer] = ()  # what the C library asked for as it started
        self._kind: object = None
        self._can_restart = False

    @property
    def session(self) -> NativeInferior:
        assert self._session is not None
        return self._session

    @property
    def heap(self) -> range:
        """That of the C library, as it is at the start. It differs from one process to the next."""
        return _heap(self.session, self._at_start)

    def run(self, round_: Round, timeout: float) -> Outcome:
        session = self._ready(round_)
        assert isinstance(session.streams, Pipes)
        session.streams.reset(round_.stdin if isinstance(round_.stdin, bytes) else b"")
        session.script, session.sleeps, self._can_restart = round_.script, round_.sleeps, False
        watch = round_.watch and functools.partial(round_.watch, self)
        outcome = play_round(session, round_, timeout, watch)
        is_held = outcome is _GIVEN_UP or (outcome.reason is Reason.EXIT and bool(outcome.machine))
        self._can_restart = is_held and session.is_restartable and self._is_library_harmless()
        return outcome

    def _is_library_harmless(self) -> bool:
        """Its one `ioctl` asks whether a stream is a terminal, and fails."""
        if not self._setup.executable.libc:
            return True
        recorder, numbers = self.session.child.recorder, self.session.target.linux.numbers
        if recorder is None or recorder.has_stopped:
            return False
        harmless = {numbers[name] for name in _HARMLESS_IN_LIBRARY}
        return all(
            each.number in harmless or (each.number == numbers["ioctl"] and each.result < 0)
            for each in Records(self.session.target, recorder.since_mark())
        )

    def _ready(self, round_: Round) -> NativeInferior:
        kind = (round_.seed is None, round_.script is None, callable(round_.stdin), round_.sleeps)
        if self._can_restart and self._initial and kind == self._kind:
            recorder = self.session.child.recorder
            with contextlib.suppress(ProbeLost):
                if recorder is None or recorder.rewind():
                    return self._restart(self._initial, round_)
        self.close()
        self._kind = kind
        setup = self._setup._replace(seed=round_.seed)
        has_libc = setup.executable.libc
        session = self._session = NativeInferior(
            setup, Pipes(), self._watched(round_), round_.script, holds_library_exit=has_libc
        )
        self._at_start = session.journal().answers if has_libc else ()
        self._initial = _InitialMemory.of(session, self._at_start)
        return session

    def _watched(self, round_: Round) -> set[int]:
        linux = self._setup.executable.target.linux
        needed = {"read"} if callable(round_.stdin) else set()
        needed |= set() if round_.sleeps else {"nanosleep"}
        unwatched = {linux.numbers[name] for name in HARMLESS if name not in needed}
        return set(range(linux.first_number, linux.first_number + ROUTES)) - unwatched

    def _restart(self, initial: "_InitialMemory", round_: Round) -> NativeInferior:
        session = self.session
        initial.restore()
        session.child.setup = session.child.setup._replace(seed=round_.seed)
        flags = SCRIPTED if round_.script else 0
        session.probe.write(
            session.image.runtime["seed"], encode_seed(session.target, round_.seed, flags)
        )
        session.start_again()
        return session

    def close(self) -> None:
        self._can_restart = False
        if self._session:
            self._session.close()
            self._session = None


def _heap(session: NativeInferior, answers: Sequence[Answer]) -> range:
    breaks = [it.result for it in answers if it.number == session.target.linux.numbers["brk"]]
    return range(breaks[0], breaks[-1]) if breaks else range(0)


class _InitialMemory:
    """How to put a program's memory back as it was at its first instruction."""

    def __init__(self, session: NativeInferior) -> None:
        self._probe = session.probe
        self._zeros: list[tuple[int, int]] = []
        self._contents: list[tuple[int, bytes]] = []
        self._plan_stack(session.start[session.target.convention.stack_pointer])

    @classmethod
    def of(cls, session: NativeInferior, answers: Sequence[Answer]) -> "_InitialMemory | None":
        """The C library has run already, so its data and its heap are copied as they now are."""
        sections = [
            each
            for each in session.image.sections
            if each.writable and each.name != ".asmlab.probe"
        ]
        if not session.image.executable.libc:
            initial = cls(session)
            initial._plan_sections(sections)
            return initial
        heap = _heap(session, answers)
        sealed = session.image.elf.iter_segments("PT_GNU_RELRO")  # read-only once it has started
        sealed_end = max((it["p_vaddr"] + it["p_memsz"] for it in sealed), default=0)
        kept = [each for each in sections if each.end > sealed_end]
        if not (heap and kept):
            return None
        start, end = max(kept[0].start, sealed_end), max(each.end for each in kept)
        spans = [range(start, end + -end % _PAGE), heap]
        if sum(map(len, spans)) > _MAX_COPIED:
            return None
        initial = cls(session)
        initial._contents += [(it.start, session.probe.read(it.start, len(it))) for it in spans]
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

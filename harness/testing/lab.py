"""The object behind the `asm` fixture."""

import contextlib
import os
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from harness.diagnostics import Diagnostic, Refusal
from harness.host.process import Confinement
from harness.inferior.backends import start, start_game
from harness.inferior.protocol import Inferior
from harness.inferior.runner import Runner, Watcher
from harness.run.inputs import Inputs, Stdin
from harness.run.journal.journal import Episode
from harness.run.outcome import Outcome, Pause, Reason
from harness.run.script import Answers, Script, ScriptError
from harness.run.setup import Breakpoint, Setup
from harness.testing.blame import Course, UndecidedError, WrongTypeError, WrongValueError
from harness.testing.building import BuildOptions, ProgramBuilder, ProgramName
from harness.testing.checking import Checker
from harness.testing.convention import Contract, Mode, SingleFloat
from harness.testing.game import RunningGame
from harness.testing.machine import Loaded, Machine
from harness.testing.owner import ResourceScope
from harness.testing.results import CannotRunError, Result, as_text, excerpt
from harness.testing.subject import ProgramUnderTest
from harness.testing.trial import RunRecord
from harness.text import encode
from harness.toolchain.elf.image import Image, load_image

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from harness.observe.written import WrittenInstruction
    from harness.testing.dialogue import Dialogue

TIMEOUT = 10.0

Player = Callable[[str], str | None]
Files = Mapping[str, str | bytes]
Memory = Mapping[str | int, bytes | bytearray]


class Lab:
    """A program is a bundled name, or a path relative to the test file."""

    def __init__(
        self,
        owners: list[ResourceScope],
        confinement: Confinement | None = None,
        course: Course | None = None,
        *,
        keeps_episodes: bool = False,
    ) -> None:
        self._owners, self._builder = owners, ProgramBuilder(confinement, course)
        self._course, self._keeps_episodes = course, keeps_episodes
        self._is_grading = confinement is not None

    def load(
        self,
        program: ProgramName,
        *,
        stdin: str | bytes = "",
        seed: int | None = None,
        random: Answers | None = None,
        files: Files | None = None,
        convention: Mode = "raise",
        check: bool = False,
        timeout: float = TIMEOUT,
        **options: "Unpack[BuildOptions]",
    ) -> Machine:
        """A machine that is paused before its first instruction, for calling single functions."""
        __tracebackhide__ = True
        with _as_failures():
            setup = self._setup(program, options, needs_entry=False)
            inputs = self._inputs(seed, random, (), files)._replace(stdin=_bytes(stdin))
            checker = self._checker() if check else None
            contract = Contract(setup.executable.target.convention, convention)
            inferior = start(setup, inputs)
        subject, loaded = self._subject(inferior, program, options), Loaded(inferior)
        machine = Machine(subject, loaded, timeout, contract, checker)
        self._owners[-1].adopt(machine, loaded.close)
        if checker:
            self._owners[-1].adopt(machine, checker.close)
        return machine

    def run(
        self,
        program: ProgramName,
        *,
        stdin: str | bytes | Player = "",
        keys: str | bytes | None = None,
        args: Sequence[object] = (),
        seed: int | None = None,
        random: Answers | None = None,
        memory: Memory | None = None,
        files: Files | None = None,
        sleep: bool = True,
        check: bool = False,
        timeout: float = TIMEOUT,
        **options: "Unpack[BuildOptions]",
    ) -> Result:
        """Run a program to its end. Within a test, later runs reuse the process where they can."""
        __tracebackhide__ = True
        with _as_failures(), contextlib.ExitStack() as cleanup:
            setup = self._setup(program, options, needs_entry=True)
            checker = self._checker() if check else None
            feed = _Answering(stdin) if callable(stdin) else _bytes(stdin)
            inputs = self._inputs(seed, random, args, files)._replace(
                stdin=feed,
                keys=None if keys is None else _bytes(keys),
                settings=tuple((at, bytes(data)) for at, data in (memory or {}).items()),
                sleeps=sleep,
            )
            read_back = _reading_back(load_image(setup.executable), memory or {})
            outcome, inferior = self._run(setup, inputs, timeout, read_back)
            if isinstance(feed, _Answering):
                feed.require_asked(inferior)
            subject = self._subject(inferior, program, options)
            subject.note_inputs(inputs, timeout)
            subject.note(stdin=feed.typed if isinstance(feed, _Answering) else feed)
            result = subject.result(outcome)
            if checker:
                cleanup.callback(checker.close)
                if problem := checker.problem(outcome.recording):
                    raise AssertionError(f"the program {problem}")
        return result

    def play(
        self,
        program: ProgramName,
        *,
        args: Sequence[object] = (),
        seed: int | None = None,
        random: Answers | None = None,
        files: Files | None = None,
        timeout: float = TIMEOUT,
        **options: "Unpack[BuildOptions]",
    ) -> "Dialogue":
        """A dialogue with a program, on a terminal."""
        __tracebackhide__ = True
        from harness.testing.dialogue import Dialogue

        with _as_failures():
            setup = self._setup(program, options, needs_entry=True)
            inputs = self._inputs(seed, random, args, files)._replace(stdin=Stdin.TERMINAL)
            inferior = start(setup, inputs)
        subject = self._subject(inferior, program, options)
        subject.note_inputs(inputs, timeout)
        dialogue = Dialogue(subject, timeout)
        self._owners[-1].adopt(dialogue, inferior.close)
        return dialogue

    def game(
        self,
        program: ProgramName,
        *,
        seed: int | None = None,
        random: Answers | None = None,
        files: Files | None = None,
        timeout: float = TIMEOUT,
        **options: "Unpack[BuildOptions]",
    ) -> RunningGame:
        """A game that is paused before its first frame."""
        __tracebackhide__ = True
        with _as_failures():
            setup = self._setup(program, options, needs_entry=True)
            if setup.executable.system.default_display is None:
                raise AssertionError("a game must be a MARS program, since no other has a display")
            inferior = start_game(setup, self._inputs(seed, random, (), files))
        game = RunningGame(self._subject(inferior, program, options), inferior, timeout)
        self._owners[-1].adopt(game, inferior.close)
        return game

    def single(self, value: float) -> float:
        """The nearest single-precision float, which a call passes as one."""
        return SingleFloat(struct.unpack("f", struct.pack("f", value))[0])

    def check(self, program: ProgramName, **options: "Unpack[BuildOptions]") -> list[Diagnostic]:
        """What `asmlab check` finds. In grading, comments waive nothing."""
        __tracebackhide__ = True
        from harness.analysis.program import analyse
        from harness.check.findings import check

        image = self.image(program, needs_entry=False, **options)
        return check(analyse(image), honour_waivers=not self._is_grading)

    def instructions(
        self, program: ProgramName, **options: "Unpack[BuildOptions]"
    ) -> list["WrittenInstruction"]:
        """What the user wrote, in the order of the code."""
        __tracebackhide__ = True
        from harness.observe.written import written_instructions

        return written_instructions(self.image(program, needs_entry=False, **options))

    def image(
        self, program: ProgramName, *, needs_entry: bool = True, **options: "Unpack[BuildOptions]"
    ) -> Image:
        """The built program, for the bundled rubrics. This is not public."""
        __tracebackhide__ = True
        with _as_failures():
            return load_image(self._setup(program, options, needs_entry=needs_entry).executable)

    def watch(
        self,
        program: ProgramName,
        inputs: Inputs,
        watcher: Watcher,
        breakpoints: tuple[Breakpoint, ...],
        timeout: float,
        **options: "Unpack[BuildOptions]",
    ) -> tuple[Outcome, Inferior]:
        """A run that is left unexplained, for the bundled rubrics. This is not public."""
        with _as_failures():
            setup = self._setup(program, options, needs_entry=True)
            setup = setup._replace(breakpoints=breakpoints)
            outcome, inferior = self._run(setup, inputs, timeout, watcher)
        if self._course and outcome.reason is Reason.TIME:
            self._course.on_timeout()
        return outcome, inferior

    def _setup(self, program: ProgramName, options: BuildOptions, *, needs_entry: bool) -> Setup:
        return self._builder.setup(program, self._folder, options, needs_entry=needs_entry)

    @property
    def _folder(self) -> Path:
        return self._owners[-1].folder

    def _inputs(
        self, seed: int | None, random: Answers | None, args: Sequence[object], files: Files | None
    ) -> Inputs:
        if isinstance(args, str):
            raise WrongTypeError(f"args must be a list, such as {args.split()!r}")
        for name in map(PurePosixPath, files or ()):
            if name.is_absolute() or not name.parts or ".." in name.parts:
                raise WrongValueError(f"files= takes names within the folder, not {str(name)!r}")
        contents = None if files is None else {name: _bytes(it) for name, it in files.items()}
        return Inputs(self._randomness(seed, random), args=tuple(map(str, args)), files=contents)

    def _randomness(self, seed: int | None, random: Answers | None) -> int | Script:
        if random is not None:
            if seed is not None:
                raise WrongTypeError("pass seed= or random=, not both")
            return Script(random)
        if seed is not None and not (isinstance(seed, int) and -(2**63) <= seed < 2**63):
            raise WrongValueError(f"a seed is a whole number that fits 64 bits, not {seed!r}")
        return self._owners[-1].draw_seed() if seed is None else seed

    def _run(
        self, setup: Setup, inputs: Inputs, timeout: float, watcher: Watcher
    ) -> tuple[Outcome, Inferior]:
        __tracebackhide__ = True
        runner = self._owners[-1].runner((setup, os.getcwd()), lambda: Runner(setup))
        try:
            return runner.run(inputs, timeout, watcher), runner.inferior
        except ScriptError as error:
            printed = excerpt("it had printed", as_text(runner.inferior.streams.stdout))
            raise AssertionError(f"{error}\n{printed}") from None

    def _subject(
        self, inferior: Inferior, program: ProgramName, options: BuildOptions
    ) -> ProgramUnderTest:
        def on_trial(trial: RunRecord | None) -> None:
            self._owners[-1].last_trial = trial
            if self._course and trial and trial.has_timed_out:
                self._course.on_timeout()

        def on_episode(episode: Episode | None) -> None:
            self._owners[-1].last_episode = episode

        executable = inferior.image.executable
        trial, is_model = self._builder.authorship(program, self._folder, options, executable)
        return ProgramUnderTest(
            inferior,
            trial,
            on_trial,
            is_model,
            on_episode if self._keeps_episodes else None,
            needs_reasons=self._course is None or self._course.needs_reasons,
        )

    def _checker(self) -> Checker:
        return Checker(honour_waivers=not self._is_grading)


@contextlib.contextmanager
def _as_failures() -> Iterator[None]:
    __tracebackhide__ = True
    try:
        yield
    except Refusal as refusal:
        raise CannotRunError(refusal) from None


def _bytes(text: str | bytes) -> bytes:
    return encode(text) if isinstance(text, str) else bytes(text)


def _reading_back(image: Image, memory: Memory) -> Watcher:
    """It refreshes each bytearray from the program, whenever that stops."""
    blocks = {image.writable_address(at, len(data)): data for at, data in memory.items()}

    def read_back(inferior: Inferior, _: Pause | None) -> bool:
        for address, data in blocks.items():
            if isinstance(data, bytearray):
                data[:] = inferior.read(address, len(data))
        return False

    return read_back


class _Answering:
    """A test's function as standard input. `typed` is all that it has given."""

    def __init__(self, choose: Player) -> None:
        self._choose, self.typed = choose, b""
        self._has_ended = False

    def require_asked(self, inferior: Inferior) -> None:
        """A read made by libc does not pause a process, which finds the end of input instead."""
        __tracebackhide__ = True
        if inferior.image.executable.libc and not self._has_ended:
            at_end = (inferior.target.linux.numbers["read"], 0, 0)
            if any(
                (it.number, it.arguments[0], it.result) == at_end
                for it in inferior.recording().journal.answers
            ):
                raise UndecidedError(
                    "the program reads through the C library, which a function as stdin cannot "
                    "answer; the test must give text, or use asm.play"
                )

    def __call__(self, output: bytes) -> bytes | None:
        if (line := self._choose(as_text(output))) is None:
            self._has_ended = True
            return None
        self.typed += (content := encode(f"{line}\n"))
        return content

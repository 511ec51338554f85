"""The object behind the `asm` fixture."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from harness import replay
from harness.diagnostics import Diagnostic, Refusal
from harness.host.process import Confinement
from harness.run.native.inferior import NativeInferior
from harness.run.native.restart import Restarter, Round, play_round
from harness.run.native.streams import Pipes, Terminal
from harness.run.outcome import Outcome, Reason
from harness.run.script import Answers, Script, ScriptError
from harness.run.setup import Breakpoint, Setup
from harness.testing.blame import (
    AssignmentError,
    Course,
    UndecidedError,
    WrongTypeError,
    WrongValueError,
    require_known_cpu,
)
from harness.testing.checking import Checker
from harness.testing.convention import Contract, Mode
from harness.testing.folder import Files, Folder
from harness.testing.graded_build import build_for_grading
from harness.testing.machine import Loaded, Machine
from harness.testing.owner import ResourceScope
from harness.testing.results import CannotRunError, Result, as_text, excerpt
from harness.testing.subject import AnySession, ProgramUnderTest
from harness.testing.trial import RunRecord
from harness.text import encode
from harness.toolchain import builder
from harness.toolchain.elf.image import Image, load_image
from harness.toolchain.executable import Executable, Options

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from harness.inferior.emulated import EmulatedInferior
    from harness.observe.written import WrittenInstruction
    from harness.testing.dialogue import Dialogue

TIMEOUT = 10.0

Program = str | os.PathLike[str]
Player = Callable[[str], str | None]
Ran = tuple[AnySession, Folder | None, Outcome]


class BuildOptions(TypedDict, total=False):
    target: str
    dialect: str
    start: str
    link: Program | Sequence[Program]
    include: Program | Sequence[Program]
    cpu: str
    display: str


def _paths(folder: Path, names: Program | Sequence[Program]) -> tuple[str, ...]:
    listed = [names] if isinstance(names, str | os.PathLike) else names
    return tuple(str(Path(folder, each)) for each in listed)


class Lab:
    """A program is a bundled name, or a path relative to the test file."""

    def __init__(
        self,
        owners: list[ResourceScope],
        confinement: Confinement | None = None,
        course: Course | None = None,
    ) -> None:
        self._owners, self._confinement, self._course = owners, confinement, course
        self._is_grading = confinement is not None
        self._built: dict[object, Executable] = {}  # only in grading, where sources never change

    def load(
        self,
        program: Program,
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
            setup = self._setup(program, (), options, needs_entry=False)
            seed, script = self._randomness(seed, random)
            checker = self._checker() if check else None
            contract = Contract(setup.executable.target.convention, convention)
            setup, folder = self._in_folder(setup._replace(seed=seed), files)
            if setup.executable.needs_replay:
                session: AnySession = _on_engine(setup, folder, script, stdin=_bytes(stdin))
            else:
                numbers, streams = setup.executable.target.linux.numbers, Pipes()
                streams.reset(_bytes(stdin))
                session = NativeInferior(
                    setup, streams, (numbers["exit"], numbers["exit_group"]), script
                )
        subject, loaded = self._subject(session, folder, program, options), Loaded(session)
        machine = Machine(subject, loaded, timeout, contract, checker)
        self._owners[-1].adopt(machine, loaded.close)
        if checker:
            self._owners[-1].adopt(machine, checker.close)
        return machine

    def run(
        self,
        program: Program,
        *,
        stdin: str | bytes | Player = "",
        keys: str | bytes | None = None,
        args: Sequence[object] = (),
        seed: int | None = None,
        random: Answers | None = None,
        memory: Mapping[str | int, bytes | bytearray] | None = None,
        files: Files | None = None,
        sleep: bool = True,
        check: bool = False,
        timeout: float = TIMEOUT,
        **options: "Unpack[BuildOptions]",
    ) -> Result:
        """Run a program to its end. Within a test, later runs reuse the process where they can."""
        __tracebackhide__ = True
        with _as_failures(), contextlib.ExitStack() as cleanup:
            setup = self._setup(program, args, options, needs_entry=True)
            image, checker = load_image(setup.executable), self._checker() if check else None
            given = {at: bytes(data) for at, data in (memory or {}).items()}
            patches = {
                image.writable_address(at, len(data)): data for at, data in (memory or {}).items()
            }
            feed = _Answering(stdin) if callable(stdin) else _bytes(stdin)
            pressed = None if keys is None else _bytes(keys)
            round_ = Round(*self._randomness(seed, random), feed, patches, sleep)
            outcome = None
            if not setup.executable.needs_replay:
                session, folder, outcome = self._run_process(setup, round_, files, timeout)
            if outcome is None or outcome.needs_engine(setup.executable):
                for at, data in (memory or {}).items():
                    if isinstance(data, bytearray):
                        data[:] = given[at]
                round_ = round_._replace(script=None if random is None else Script(random))
                setup = setup._replace(executable=setup.executable.with_devices(), seed=round_.seed)
                session, folder, outcome = self._run_engine(
                    setup, round_, files, pressed, timeout, cleanup
                )
            if isinstance(feed, _Answering) and isinstance(session, NativeInferior):
                feed.require_asked(session)
            subject = self._subject(session, folder, program, options)
            typed = feed.typed if isinstance(feed, _Answering) else feed
            subject.note(args=setup.args, seed=round_.seed, memory=given, files=list(files or ()))
            subject.note(stdin=typed, keys=pressed, timeout=timeout)
            result = subject.result(outcome)
            if checker:
                cleanup.callback(checker.close)
                if problem := checker.problem(outcome.recording):
                    raise AssertionError(f"the program {problem}")
        return result

    def play(
        self,
        program: Program,
        *,
        args: Sequence[object] = (),
        seed: int | None = None,
        random: Answers | None = None,
        files: Files | None = None,
        timeout: float = TIMEOUT,
        **options: "Unpack[BuildOptions]",
    ) -> "Dialogue":
        """A dialogue with a program, on a real terminal."""
        __tracebackhide__ = True
        from harness.testing.dialogue import Dialogue

        with _as_failures():
            setup = self._setup(program, args, options, needs_entry=True)
            seed, script = self._randomness(seed, random)
            setup, folder = self._in_folder(setup._replace(seed=seed), files)
            if setup.executable.needs_replay:
                session: AnySession = _on_engine(
                    setup, folder, script, is_terminal=True, can_wait=True
                )
            else:
                read = setup.executable.target.linux.numbers["read"]
                session = NativeInferior(setup, Terminal(), [read], script)
        subject = self._subject(session, folder, program, options)
        subject.note(args=setup.args, seed=seed, files=list(files or ()), timeout=timeout)
        dialogue = Dialogue(subject, timeout)
        self._owners[-1].adopt(dialogue, session.close)
        return dialogue

    def check(self, program: Program, **options: "Unpack[BuildOptions]") -> list[Diagnostic]:
        """What `asmlab check` finds. In grading, comments waive nothing."""
        __tracebackhide__ = True
        from harness.analysis.program import analyse
        from harness.check.findings import check

        image = self.image(program, needs_entry=False, **options)
        return check(analyse(image), honour_waivers=not self._is_grading)

    def instructions(
        self, program: Program, **options: "Unpack[BuildOptions]"
    ) -> list["WrittenInstruction"]:
        """What the user wrote, in the order of the code."""
        __tracebackhide__ = True
        from harness.observe.written import written_instructions

        return written_instructions(self.image(program, needs_entry=False, **options))

    def image(
        self, program: Program, *, needs_entry: bool = True, **options: "Unpack[BuildOptions]"
    ) -> Image:
        """The built program, for the bundled rubrics. This is not public."""
        __tracebackhide__ = True
        with _as_failures():
            return load_image(self._setup(program, (), options, needs_entry=needs_entry).executable)

    def watch(
        self,
        program: Program,
        round_: Round,
        breakpoints: tuple[Breakpoint, ...],
        timeout: float,
        **options: "Unpack[BuildOptions]",
    ) -> tuple[Outcome, NativeInferior]:
        """A run that is left unexplained, for the bundled rubrics. This is not public."""
        with _as_failures():
            setup = self._setup(program, (), options, needs_entry=True)
            setup = setup._replace(breakpoints=breakpoints)
            restarter = self._owners[-1].restarter((setup, os.getcwd()), lambda: Restarter(setup))
            outcome = restarter.run(round_, timeout)
        if self._course and outcome.reason is Reason.TIME:
            self._course.on_timeout()
        return outcome, restarter.session

    def _setup(
        self, program: Program, args: Sequence[object], options: BuildOptions, *, needs_entry: bool
    ) -> Setup:
        if unknown := options.keys() - BuildOptions.__annotations__.keys():
            raise WrongTypeError(f"there is no option {min(unknown)!r}")
        if isinstance(args, str):
            raise WrongTypeError(f"args must be a list, such as {args.split()!r}")
        if self._is_grading and (cpu := options.get("cpu")):
            require_known_cpu(cpu)
        path, chosen = self._request(program, options)
        key = (path, chosen, needs_entry)
        executable = self._built.get(key) or self._build(path, chosen, needs_entry)
        if self._is_grading:
            self._built[key] = executable
        try:
            executable = executable.with_display(options.get("display"))
        except ValueError as error:
            # A student who hands in a program with no display is not the test's mistake.
            kind = WrongValueError if executable.system.default_display else ValueError
            raise kind(f"display {error}") from None
        return Setup(
            executable,
            [str(each) for each in args],
            cpu=options.get("cpu"),
            confinement=self._confinement,
        )

    def _request(self, program: Program, options: BuildOptions) -> tuple[Path, Options]:
        folder = self._owners[-1].folder
        chosen = Options(
            options.get("target"),
            options.get("dialect"),
            options.get("start"),
            _paths(folder, options.get("link", ())),
            _paths(folder, options.get("include", ())),
        )
        for each in (program, *chosen.link, *chosen.include):
            self._require_present(each, folder)
        return builder.locate(program, folder), chosen

    def _require_present(self, name: Program, folder: Path) -> None:
        """In grading, a missing file is the assignment's unless it is sought in the submission."""
        if self._confinement and not Path(folder, name).is_relative_to(self._confinement.root):
            try:
                builder.locate(name, folder)
            except Refusal as refusal:
                raise AssignmentError(refusal.diagnostics[0].message) from None

    def _build(self, path: Path, options: Options, needs_entry: bool) -> Executable:
        if self._confinement is None:
            return builder.build(path, options, needs_entry=needs_entry)
        return build_for_grading(path, options, needs_entry, self._confinement, self._course)

    def _run_process(self, setup: Setup, round_: Round, files: Files | None, timeout: float) -> Ran:
        __tracebackhide__ = True
        setup, folder = self._in_folder(setup, files)
        restarter = self._owners[-1].restarter((setup, os.getcwd()), lambda: Restarter(setup))
        try:
            outcome = restarter.run(round_, timeout)
        except ScriptError as error:
            raise _unscripted(error, restarter.session) from None
        return restarter.session, folder, outcome

    def _run_engine(
        self,
        setup: Setup,
        round_: Round,
        files: Files | None,
        keys: bytes | None,
        timeout: float,
        cleanup: contextlib.ExitStack,
    ) -> Ran:
        __tracebackhide__ = True
        setup, folder = self._in_folder(setup, files)
        stdin = round_.stdin if isinstance(round_.stdin, bytes) else b""
        session = _on_engine(
            setup,
            folder,
            round_.script,
            stdin=stdin,
            keys=keys,
            sleeps=round_.sleeps,
            can_wait=True,
        )
        cleanup.callback(session.close)
        try:
            return session, folder, play_round(session, round_, timeout)
        except ScriptError as error:
            raise _unscripted(error, session) from None

    def _subject(
        self, session: AnySession, folder: Folder | None, program: Program, options: BuildOptions
    ) -> ProgramUnderTest:
        def on_trial(trial: RunRecord | None) -> None:
            self._owners[-1].last_trial = trial
            if self._course and trial and trial.has_timed_out:
                self._course.on_timeout()

        if self._confinement is None:
            return ProgramUnderTest(session, folder, None, on_trial)
        (path, chosen), root = self._request(program, options), self._confinement.root
        parts = [path, *map(Path, chosen.link)]
        if not any(each.is_relative_to(root) for each in parts):
            sources = session.image.executable.sources
            course, files = self._course, (*parts, *map(Path, (*chosen.include, *sources)))
            is_model = course is not None and all(course.owns(each, root) for each in files)
            return ProgramUnderTest(session, folder, None, on_trial, is_model)
        absent = session.image.executable.absent
        trial = RunRecord(path, chosen, options.get("cpu"), options.get("display"), absent=absent)
        return ProgramUnderTest(session, folder, trial, on_trial)

    def _in_folder(self, setup: Setup, files: Files | None) -> tuple[Setup, Folder | None]:
        if files is None:
            return setup, None
        folder, owner = Folder(files, self._confinement), self._owners[-1]
        owner.adopt(owner, folder.close)
        return setup._replace(cwd=folder.path), folder

    def _checker(self) -> Checker:
        return Checker(honour_waivers=not self._is_grading)

    def _randomness(
        self, seed: int | None, random: Answers | None
    ) -> tuple[int | None, Script | None]:
        if random is not None:
            if seed is not None:
                raise WrongTypeError("pass seed= or random=, not both")
            return None, Script(random)
        if seed is not None and not (isinstance(seed, int) and -(2**63) <= seed < 2**63):
            raise WrongValueError(f"a seed is a whole number that fits 64 bits, not {seed!r}")
        return self._owners[-1].draw_seed() if seed is None else seed, None


@contextlib.contextmanager
def _as_failures() -> Iterator[None]:
    __tracebackhide__ = True
    try:
        yield
    except Refusal as refusal:
        raise CannotRunError(refusal) from None


def _bytes(text: str | bytes) -> bytes:
    return encode(text) if isinstance(text, str) else bytes(text)


def _unscripted(error: ScriptError, session: AnySession) -> AssertionError:
    return AssertionError(f"{error}\n{excerpt('it had printed', as_text(session.streams.stdout))}")


def _on_engine(
    setup: Setup, folder: Folder | None, script: Script | None, **inputs: Any
) -> "EmulatedInferior":
    replay.require()
    from harness.inferior.emulated import EmulatedInferior
    from harness.inferior.worker import Inputs

    return EmulatedInferior(
        setup, Inputs(files=folder.read() if folder else None, **inputs), script
    )


class _Answering:
    """A test's function as standard input. `typed` is all that it has given."""

    def __init__(self, choose: Player) -> None:
        self._choose, self.typed = choose, b""
        self._has_ended = False

    def require_asked(self, session: NativeInferior) -> None:
        """A read made by libc does not pause the program, so it finds the end of input instead."""
        __tracebackhide__ = True
        if session.image.executable.libc and not self._has_ended:
            at_end = (session.target.linux.numbers["read"], 0, 0)
            if any(
                (it.number, it.arguments[0], it.result) == at_end
                for it in session.journal().answers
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

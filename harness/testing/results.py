"""The results that the fixture hands back, and the wording of its failures."""

import functools
from dataclasses import dataclass, field

from harness.diagnostics import Diagnostic, Refusal, render
from harness.explain import explain
from harness.run.outcome import Outcome, Reason
from harness.run.screen import picture_of
from harness.run.streams import Streams
from harness.systems.display import Picture
from harness.testing.convention import ResultRegisters
from harness.testing.costs import Costs, Examinable
from harness.text import printable
from harness.toolchain.elf.image import Image

_SHOWN = 3000  # characters of output in a failure


@dataclass(frozen=True)
class Result(Examinable):
    """A whole run. After a crash or a limit, `stderr` ends with the `diagnostics` as text.

    `service` is the MARS syscall that it exited by, if any. The rubric needs it. Neither it nor
    `picture` is public.
    """

    stdout: str
    stderr: str
    status: int
    service: int | None = field(default=None, repr=False, compare=False)
    reason: Reason = field(default=Reason.EXIT, repr=False, compare=False)
    diagnostics: tuple[Diagnostic, ...] = field(default=(), repr=False, compare=False)
    picture: Picture | None = field(default=None, repr=False, compare=False)

    @functools.cached_property
    def screen(self) -> list[list[int]]:
        """The display at the end, as rows of 0xRRGGBB."""
        __tracebackhide__ = True
        return colours_of(self.picture)


@dataclass(frozen=True)
class Returned(Examinable):
    """One call. The numbers are views of the result registers; `output` is what it printed."""

    value: int
    int32: int = field(repr=False)
    unsigned: int = field(repr=False)
    double: float = field(repr=False)
    output: str
    values: tuple[int, ...] = field(default=(), repr=False, compare=False)
    violations: list[str] = field(default_factory=list, repr=False, compare=False)
    single: float = field(default=0.0, repr=False, compare=False)

    def attach_registers(self, registers: ResultRegisters) -> None:
        object.__setattr__(self, "_registers", registers)

    def __getstate__(self) -> dict[str, object]:
        return {**super().__getstate__(), "_registers": None}

    def register(self, name: str, kind: str | None = None) -> int | float:
        """Signed, or as `kind` says: "unsigned", "single" or "double"."""
        registers: ResultRegisters = vars(self)["_registers"]
        return registers.read(name, kind)


class CannotRunError(AssertionError):
    """A test's failure because the program could not be built or started."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal)
        self.refusal = refusal

    def __str__(self) -> str:
        return f"the program cannot be run\n{self.refusal}"


def colours_of(picture: Picture | None) -> list[list[int]]:
    __tracebackhide__ = True
    if picture is None:
        advice = 'name it in the test, as in display="256x256/8@0x10008000"'
        raise AssertionError(f"no display is known for this program; {advice}")
    return picture.colours()


def as_text(content: bytes | bytearray) -> str:
    return content.decode(errors="replace")


def result_of(
    outcome: Outcome, image: Image, streams: Streams, *, is_traced: bool = True
) -> Result:
    """Unless it `is_traced`, a crash is explained without the replay that finds its cause."""
    executable, stdout, stderr = image.executable, as_text(streams.stdout), as_text(streams.stderr)
    diagnostics = tuple(
        explain(executable, outcome if is_traced else outcome._replace(recording=None))
    )
    if diagnostics:
        if stderr and not stderr.endswith("\n"):
            stderr += "\n"
        stderr += f"{render(diagnostics)}\n"
    service = None
    if outcome.machine and outcome.reason is Reason.EXIT:
        service = executable.system.exit_service(outcome.machine, image)
    picture = picture_of(executable, outcome.machine)
    result = Result(stdout, stderr, outcome.status, service, outcome.reason, diagnostics, picture)
    if outcome.reason in (Reason.EXIT, Reason.CRASH) and outcome.recording:
        recording = outcome.recording()  # now, since the next run takes its place
        result.attach_costs(Costs(lambda: recording))
    return result


def excerpt(title: str, output: str) -> str:
    """The end of a program's output, quoted so that it cannot be taken for our own message."""
    lines = printable(output[-_SHOWN:]).splitlines()
    left_out = len(output) - _SHOWN
    cut = [f"  ({left_out:,} earlier characters left out)"] if left_out > 0 else []
    return "\n".join([f"{title}:", *cut, *(f"  | {line}" for line in lines or ["(nothing)"])])

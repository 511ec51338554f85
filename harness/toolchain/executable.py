"""The options of a build, and its executable."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from harness.arch import TARGETS
from harness.arch.target import Target
from harness.diagnostics import Diagnostic, Place
from harness.systems import parse_display, system_for
from harness.systems.display import Display
from harness.toolchain.dependencies import COMPILED_SUFFIXES

if TYPE_CHECKING:
    from harness.systems.system import System


# Absent labels lie where nothing is mapped: just below the code, within reach of a branch.
ABOVE_ABSENT = 0x40_0000
_ABSENT_START, _ABSENT_STEP, MAX_ABSENT = ABOVE_ABSENT - 0x1_0000, 0x100, 200


def absent_address(index: int) -> int:
    return _ABSENT_START + index * _ABSENT_STEP


def is_compiled(path: str) -> bool:
    """Whether a file is C, or an object that may have been."""
    return path.lower().endswith((*COMPILED_SUFFIXES, ".o", ".a"))


class Exercises(NamedTuple):
    """The names of the functions that an assignment asks for."""

    certain: tuple[str, ...] = ()
    possible: tuple[str, ...] = ()


class Grading(NamedTuple):
    """The terms on which a submission is built."""

    supplied: tuple[str, ...]  # files within it that are the course's, or that a test chose
    allows_absent: bool  # a label that nobody defines fails only the runs that reach it
    exercises: Exercises = Exercises()


class Options(NamedTuple):
    """Whatever is left out is worked out from the source."""

    target: str | None = None
    dialect: str | None = None
    start: str | None = None
    link: tuple[str, ...] = ()
    include: tuple[str, ...] = ()


class CounterRead(NamedTuple):
    """An instruction that reads the CPU's counter or, with `is_rate`, how fast that counts."""

    site: int
    register: str | None
    is_rate: bool


class Executable(NamedTuple):
    path: Path
    target: Target
    dialect: str
    entry: str  # the label where it starts, "top", or "" for a file of functions
    libc: bool
    sources: tuple[str, ...]  # every file of the user's that went in
    exports: tuple[str, ...]
    macro_lines: tuple[tuple[Place, ...], ...]
    warnings: tuple[Diagnostic, ...]
    lacking: tuple[int, ...] = ()  # the addresses of instructions that the usual CPU lacks
    entry_has_caller: bool = False  # the C library or SPIM calls it; otherwise the kernel starts it
    has_library: bool = False  # some system calls were hooked after the link
    replay_cause: Place | None = None  # the first line that no Linux process could run
    names_device: bool = False  # and so has more than kernel code as its cause
    display: Display | None = None  # if it is known to draw
    absent: tuple[Diagnostic, ...] = ()  # in grading, the error for each `absent_address`
    callable_labels: tuple[str, ...] | None = None  # in grading, where libc's are there too
    counter_reads: tuple[CounterRead, ...] = ()

    def absent_at(self, address: int) -> Diagnostic | None:
        index = (address - _ABSENT_START) // _ABSENT_STEP
        return self.absent[index] if 0 <= index < len(self.absent) else None

    @property
    def needs_replay(self) -> bool:
        """Whether it uses kernel mode or the devices' addresses, which only the replay has."""
        is_beyond = self.display is not None and self.system.is_device(self.display.base)
        return self.replay_cause is not None or is_beyond

    @property
    def system(self) -> "System":
        return system_for(self.target, self.dialect)

    def to_json(self) -> dict[str, Any]:
        names = {"path": self.path.name, "target": self.target.name}
        return {**self._asdict(), **names, "display": self.display and str(self.display)}

    def with_devices(self) -> "Executable":
        """For a program that turns out to use them, though no line of it shows that."""
        cause = self.replay_cause or Place(self.sources[0], 1)
        return self._replace(replay_cause=cause, names_device=True)

    def with_display(self, setting: str | None) -> "Executable":
        """With the user's own choice, if there is one. A ValueError says what a bad one needs."""
        if setting is None:
            return self
        if self.system.default_display is None:
            raise ValueError("needs a MARS program, since no other has a display")
        return self._replace(display=parse_display(setting))

    @classmethod
    def from_json(cls, folder: Path, fields: dict[str, Any]) -> "Executable":
        return cls(
            folder / fields["path"],
            TARGETS[fields["target"]],
            fields["dialect"],
            fields["entry"],
            fields["libc"],
            tuple(fields["sources"]),
            tuple(fields["exports"]),
            tuple(tuple(Place(*place) for place in body) for body in fields["macro_lines"]),
            tuple(map(Diagnostic.from_json, fields["warnings"])),
            tuple(fields["lacking"]),
            fields["entry_has_caller"],
            fields["has_library"],
            fields["replay_cause"] and Place(*fields["replay_cause"]),
            fields["names_device"],
            fields["display"] and parse_display(fields["display"]),
            tuple(map(Diagnostic.from_json, fields.get("absent", ()))),
            None if (labels := fields.get("callable_labels")) is None else tuple(labels),
            tuple(CounterRead(*each) for each in fields["counter_reads"]),
        )

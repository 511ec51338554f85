"""A loaded program, whose functions a test calls one at a time."""

import contextlib
from collections.abc import Mapping, Sequence

from harness.diagnostics import Refusal, render
from harness.host.workers import ReplayLostError
from harness.inferior.protocol import Inferior
from harness.run.frame import Frame
from harness.run.journal.journal import Recording
from harness.run.outcome import Outcome, Pause, Reason
from harness.run.protocol import ProbeLost
from harness.run.script import ScriptError
from harness.testing.checking import Checker
from harness.testing.convention import (
    Argument,
    Arguments,
    Breach,
    Buffer,
    Contract,
    Data,
    ResultRegisters,
    precision_of,
    spelling_of,
)
from harness.testing.costs import Costs
from harness.testing.results import Returned, as_text, excerpt
from harness.testing.subject import ProgramUnderTest
from harness.testing.trial import RunRecord
from harness.testing.values import brief
from harness.text import listing


class Loaded:
    """The inferior behind a machine. Results outlive it, and may yet ask for its recording."""

    def __init__(self, inferior: Inferior) -> None:
        self._inferior = inferior
        self._last: Recording | None = None

    def recording(self) -> Recording:
        return self._last or self._inferior.recording()

    def close(self) -> None:
        with contextlib.closing(self._inferior), contextlib.suppress(ReplayLostError):
            self._last = self._inferior.recording()


class Machine:
    """A loaded program. Its memory lasts from one call to the next."""

    def __init__(
        self,
        subject: ProgramUnderTest,
        loaded: Loaded,
        timeout: float,
        contract: Contract,
        checker: Checker | None,
    ) -> None:
        inferior = self._inferior = subject.inferior
        self._subject = subject
        self._loaded, self._timeout, self._contract = loaded, timeout, contract
        self._image, self._convention = inferior.image, inferior.target.convention
        self._template = inferior.start.copy()
        self._template[self._convention.link] = self._image.runtime["returned"]
        contract.prepare(self._template)
        self._allocated: list[Buffer] = []
        self._names: dict[int, str] = {}  # of the addresses that the test has been given
        self._checker: Checker | None = None  # the runtime's own call needs none
        self._counted = 0  # the interventions up to the end of the user's last call
        if "unbuffer" in self._image.runtime:
            self.call(self._image.runtime["unbuffer"])
        self._checker, self._counted = checker, 0

    @property
    def trial(self) -> RunRecord | None:
        """Not public."""
        return self._subject.trial

    @property
    def screen(self) -> list[list[int]]:
        """The display now, as rows of 0xRRGGBB."""
        __tracebackhide__ = True
        self._require_alive()
        return self._subject.screen()

    def address(self, label: str) -> int:
        __tracebackhide__ = True
        address = self._subject.address(label)
        pointer = self._image.code_pointer(address) if self._image.row_at(address) else address
        self._names[pointer] = f"&{label}"
        return pointer

    def alloc(self, data: Data) -> int:
        """The address of a copy that lasts. A call that writes just outside it fails."""
        __tracebackhide__ = True
        self._require_alive()
        name = f"block {len(self._allocated) + 1} from alloc"
        buffer = Buffer.place(self._inferior, name, data, self._allocated)
        self._allocated.append(buffer)
        self._names[buffer.address] = f"block {len(self._allocated)}"
        return buffer.address

    def read(self, label: str | int, size: int) -> bytes:
        """The bytes at a label, or at an address such as one that a call returned."""
        __tracebackhide__ = True
        self._require_alive()
        return self._subject.read(label, size)

    def write(self, label: str | int, data: bytes | bytearray | Sequence[int]) -> None:
        __tracebackhide__ = True
        self._require_alive()
        if isinstance(data, int | str):
            raise TypeError(f"write() takes bytes, not {data!r}")
        is_ours = isinstance(label, int) and self._is_block_or_device(label, len(data))
        self._inferior.write(
            self._subject.address(label, None if is_ours else len(data)), bytes(data)
        )

    def call(
        self,
        label: str | int,
        *args: Argument,
        registers: Mapping[str, Argument] | None = None,
        results: str | Sequence[str] = (),
    ) -> Returned:
        """Call a function. Fail on a crash, a hang, an overrun or a broken convention.

        `registers` has more arguments, by name. The function may change those in `results`.
        """
        __tracebackhide__ = True
        self._require_alive()
        inferior, frame = self._inferior, self._template.copy()
        entry = inferior.target.code_address(self._subject.address(label))
        frame.jump(self._image.code_pointer(entry))
        self._require_written(self._names.get(label, "")[1:] if isinstance(label, int) else label)
        inferior.streams.stdout.clear()
        inferior.streams.stderr.clear()
        named, outputs = registers or {}, self._holding(results)
        described = self._describe(label, args, named)  # now, as the function may change them
        violations: list[str] = []
        has_returned = False
        try:
            arguments = Arguments(inferior, frame, args, named, self._allocated)
            before, inferior.frame = frame.copy(), frame
            self._subject.note(causes=(), picture=None, unset={})
            event = inferior.advance(self._timeout)
            self._subject.keep_episode(event, described, self._counted)
            if event is not Pause.RETURNED:
                assert isinstance(event, Outcome)
                problem = self._did_not_return(event)
            else:
                frame, has_returned = inferior.frame, True
                self._subject.note(unset=self._contract.unset_result(frame))
                overrun, misuse = arguments.collect(), self._misuse(arguments.buffers)
                breach = self._contract.breach(before, frame, outputs)
                violations = self._violations(breach, arguments)
                problem = misuse or overrun
                if violations and self._contract.is_enforced and not problem:
                    problem = self._broken_convention(violations, breach, entry)
        except ScriptError as error:
            problem = f"could not go on: {error}"
        except Refusal as refusal:  # the engine's
            problem = f"could not go on\n{refusal}"
        except ProbeLost:
            inferior.frame, problem = None, "lost touch with the program"
        output = as_text(inferior.streams.stdout)
        self._subject.note(call=described, output=output, violations=violations)
        if not has_returned:
            inferior.abandon_call()
        since, self._counted = self._counted, inferior.interventions
        if problem:
            printed = f"\n{excerpt('it printed', output)}" if output else ""
            raise self._subject.failure(f"{described} {problem}{printed}")
        result = self._returned(frame, output, violations)
        recording = self._loaded.recording if inferior.is_replayable else None
        result.attach_costs(Costs(recording, since, self._counted))
        result.attach_trial(self._subject.trial)
        result.attach_files(inferior.files())
        return result

    def _returned(self, frame: Frame, output: str, violations: list[str]) -> Returned:
        first, values = (
            self._convention.results[0],
            tuple(map(frame.signed, self._convention.results)),
        )
        int32 = (frame[first] + 2**31) % 2**32 - 2**31
        double = frame.double(self._convention.float_results[0])
        single = frame.single(self._convention.float_results[0])
        result = Returned(
            values[0], int32, frame[first], double, output, values, violations, single
        )
        result.attach_registers(ResultRegisters(frame.copy()))
        return result

    def _holding(self, results: str | Sequence[str]) -> set[str]:
        """With the other half of each register that may be part of a double."""
        held, target = set[str](), self._inferior.target
        for name in [results] if isinstance(results, str) else results:
            register = spelling_of(target, name).register
            is_float = register in self._convention.float_registers
            may_be_double = is_float and precision_of(target, name) != "single"
            held.update(self._template.parts(register) if may_be_double else [register])
        return held

    def _require_written(self, label: str) -> None:
        """In grading, the C library does not stand in for a function that a test calls."""
        __tracebackhide__ = True
        written = self._image.executable.callable_labels
        if written is not None and label in self._image.labels and label not in written:
            raise AssertionError(f"the assembly has no label `{label}`")

    def _is_block_or_device(self, address: int, size: int) -> bool:
        executable = self._image.executable
        if executable.system.is_device(address):
            return len(self._inferior.read(address, size)) == size
        return any(each.address <= address <= each.end - size for each in self._allocated)

    def _require_alive(self) -> None:
        __tracebackhide__ = True
        if not self._inferior.is_alive:
            raise AssertionError("the program has ended; load it again")

    def _describe(
        self, label: str | int, args: Sequence[Argument], named: Mapping[str, Argument]
    ) -> str:
        """A call as the test wrote it, with names for the addresses that it was given."""

        def shown(value: Argument) -> str:
            return (isinstance(value, int) and self._names.get(value)) or brief(value)

        listed = (*map(shown, args), *(f"{name}={shown(it)}" for name, it in named.items()))
        return f"{label}({', '.join(listed)})"

    def _misuse(self, buffers: Sequence[Buffer]) -> str:
        __tracebackhide__ = True
        if self._checker is None:
            return ""
        inferior = self._inferior
        return self._checker.problem(
            inferior.recording if inferior.is_replayable else None, buffers
        )

    def _did_not_return(self, outcome: Outcome) -> str:
        diagnostics = self._subject.explain(outcome)
        if outcome.reason is Reason.EXIT:
            return f"exited with status {outcome.status} and did not return"
        verb = "crashed" if outcome.reason is Reason.CRASH else "did not return"
        return f"{verb}\n{render(diagnostics)}"

    def _violations(self, breach: Breach, arguments: Arguments) -> list[str]:
        found, moved = [], breach.stack_shift
        if breach.changed:
            found.append(f"changed {listing(breach.changed)}, which the caller may rely on")
        if moved:
            side = "high" if moved > 0 else "low"
            found.append(f"left {self._convention.stack_pointer} {abs(moved)} bytes too {side}")
        if self._contract.is_strict:
            found += (
                f"wrote to {it}, which it may only read" for it in arguments.changed_constants()
            )
        return found

    def _broken_convention(self, violations: list[str], breach: Breach, entry: int) -> str:
        from harness.check.findings import blame_for_call

        moved = [self._convention.stack_pointer] if breach.stack_shift else []
        causes = blame_for_call(self._image, entry, {*breach.changed, *moved})
        self._subject.note(causes=causes)
        return f"broke the calling convention: it {listing(violations)}\n{render(causes)}".rstrip()

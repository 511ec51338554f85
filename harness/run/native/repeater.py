"""The input, random numbers and time of an earlier run, given to a real process."""

import collections
import contextlib
import errno
import os

from harness.arch.target import Target
from harness.run.frame import Frame
from harness.run.journal.journal import Journal
from harness.run.journal.recorded_inputs import (
    CLOCK_CALLS,
    INPUT_DEVICES,
    RANDOM_DEVICES,
    RecordedInputs,
    RepeatListener,
    reading_of,
)
from harness.run.native.launch import Child
from harness.run.script import has_invalid_flags
from harness.systems.calls import BEYOND_REPLAY, CALLS
from harness.toolchain.elf.image import load_image
from harness.toolchain.executable import Executable

INPUT, RANDOM, CLOCK = "input", "random numbers", "readings of the clock"
_SIGNALLING = ("kill", "tgkill")
_SIGNALLING_FUNCTIONS = ("__kill", "__sigqueue")  # unlike `raise`, they take any process's number


def can_keep_process_id(executable: Executable, earlier: Journal) -> bool:
    """A signal to the old number would reach a stranger, so we must see every one that is sent."""
    numbers, labels = executable.target.linux.numbers, load_image(executable).labels
    is_cut_short = earlier.answers and earlier.answers[-1].number in map(numbers.get, BEYOND_REPLAY)
    return not is_cut_short and not any(name in labels for name in _SIGNALLING_FUNCTIONS)


class InputRepeater:
    def __init__(
        self, supply: RecordedInputs, listener: RepeatListener | None, *, gives_input: bool
    ) -> None:
        self._input = collections.deque(supply.input if gives_input else ())
        self._random = bytearray(supply.random)
        self._clock = {name: collections.deque(each) for name, each in supply.clock.items()}
        self._listener, self._gives_input = listener, gives_input
        self._process_id = supply.process_id
        self.has_run_out = False

    def calls(self, target: Target) -> dict[int, str]:
        names = ("read", "getrandom", *CLOCK_CALLS)
        numbers, of_process = (
            target.linux.numbers,
            ("getpid", *_SIGNALLING) if self._process_id else (),
        )
        return {numbers[it]: it for it in (*names, *of_process) if it in numbers}

    def watched(self, target: Target) -> list[int]:
        """The calls that must stop the program even after its recording has stopped."""
        return [number for number, name in self.calls(target).items() if name in _SIGNALLING]

    @property
    def unused(self) -> list[str]:
        left = {INPUT: any(self._input), RANDOM: self._random}
        return [what for what, is_left in left.items() if is_left]

    def handle(self, child: Child, frame: Frame) -> bool:
        """Answer and resume a program that has stopped at a system call, or else give False."""
        if not frame.is_at_hook(load_image(child.setup.executable)):
            return False
        name = self.calls(frame.target).get(frame.enter_call(), "")
        arguments = [frame[register] for register in frame.target.linux.arguments]
        if name == "getpid" and self._process_id:
            frame.skip_call(self._process_id)
        elif name in _SIGNALLING:
            for register in frame.target.linux.arguments[: 1 if name == "kill" else 2]:
                if frame[register] % 2**32 == self._process_id:
                    frame[register] = child.process.pid
        elif what := self._wanted(child, name, arguments):
            index = CALLS[name].buffer
            assert index is not None
            if answer := self._take(
                what, reading_of(name, arguments) or name, size=arguments[min(index + 1, 2)]
            ):
                result, data = answer
                if (
                    data
                    and arguments[index]
                    and child.probe.is_writable(arguments[index], len(data))
                ):
                    child.probe.write(arguments[index], data)
                elif data and (arguments[index] or what != CLOCK):
                    result = -errno.EFAULT
                frame.skip_call(result)
            elif self._listener and not self.has_run_out:
                self.has_run_out = True
                self._listener.on_spent(what, child.examine(frame))
        child.probe.resume(frame)
        return True

    def _wanted(self, child: Child, name: str, arguments: list[int]) -> str | None:
        if name in CLOCK_CALLS:
            return CLOCK
        if name == "getrandom":
            return None if has_invalid_flags(arguments[2]) else RANDOM
        if name != "read" or not arguments[2]:
            return None
        path = _path_of(child, arguments[0])
        if path and path in (_path_of(child, 0), *INPUT_DEVICES):
            return INPUT if self._gives_input else None
        return RANDOM if path in RANDOM_DEVICES else None

    def _take(self, what: str, name: str, size: int) -> tuple[int, bytes] | None:
        """A result and its data, unless there is no more."""
        if what == CLOCK:
            return self._clock[name].popleft() if self._clock.get(name) else None
        if what == RANDOM:
            if len(self._random) < size:
                return None
            data = bytes(self._random[:size])
            del self._random[:size]
            return size, data
        if not self._input:
            return None
        piece = self._input.popleft()
        if rest := piece[size:]:
            self._input.appendleft(rest)
        if self._listener:
            self._listener.on_input(piece[:size])
        return len(piece[:size]), piece[:size]


def _path_of(child: Child, descriptor: int) -> str | None:
    with contextlib.suppress(OSError):
        return os.readlink(f"/proc/{child.process.pid}/fd/{descriptor}")
    return None

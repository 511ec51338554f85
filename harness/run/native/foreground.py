"""A run of a process on the user's own terminal or pipes."""

import contextlib
import math
import signal
import termios
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, BinaryIO

from harness.run.frame import Frame
from harness.run.inputs import Inputs
from harness.run.journal.journal import Journal, Recording
from harness.run.native.launch import STARTUP_SECONDS, Child
from harness.run.native.recorded import journal_of
from harness.run.outcome import Outcome, Reason, seconds
from harness.run.protocol import NUMBER_MASK, PAUSE, ProbeLost
from harness.run.setup import Setup

if TYPE_CHECKING:
    from harness.run.journal.recorded_inputs import RepeatListener
    from harness.run.native.repeater import InputRepeater


@contextlib.contextmanager
def run_as_process(
    setup: Setup, inputs: Inputs, timeout: float | None, listener: "RepeatListener | None"
) -> Iterator[tuple[Outcome, Journal]]:
    """Run to the end. Inside the block, a program that has stopped or drawn can be examined."""
    target, memory = setup.executable.target, inputs.memory(setup)
    again = _repeater(setup, inputs, inputs.journal, listener) if inputs.journal else None
    counter = None
    if setup.executable.counter_reads:
        from harness.run.native.counter import CounterTraps

        counter = CounterTraps(setup, inputs.journal)
    supplied = again.calls(target) if again else ()
    exit_call = target.linux.numbers["exit_group"]
    watched = again.watched(target) if again else []
    if setup.executable.display:
        watched.append(exit_call)
    with (
        _terminal_restored(),
        _as_file(inputs.given) as source,
        Child(
            counter.setup if counter else setup,
            inputs,
            flags=PAUSE if memory else 0,
            watched=watched,
            supplied=supplied,
            stdin=source,
        ) as child,
    ):

        def unless_supplied(frame: Frame) -> Frame | Outcome | None:
            if watched and (ending := _exit_at(child, frame, exit_call)):
                return ending
            if counter and counter.handle(child, frame):
                return None
            return None if again and again.handle(child, frame) else frame

        with contextlib.suppress(ProbeLost):
            if memory and isinstance(
                frame := child.wait(unless_supplied, deadline=time.monotonic() + STARTUP_SECONDS),
                Frame,
            ):
                for address, content in memory.items():
                    child.probe.write(address, content)
                frame.skip_trap()
                child.probe.resume(frame)
        # A terminal signals both of us, but `kill` and CI runners signal only us.
        previous = {
            number: signal.signal(number, lambda received, _: child.signal(received))
            for number in (signal.SIGINT, signal.SIGQUIT)
        }
        try:
            outcome = _wait(child, timeout, unless_supplied)
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)
        journal = journal_of(child, outcome)
        yield outcome._replace(recording=lambda: Recording(setup, journal)), journal
    is_left = again and again.unused and not again.has_run_out
    if again and listener and is_left and outcome.reason is Reason.EXIT:
        listener.on_unused(again.unused)


def _repeater(
    setup: Setup, inputs: Inputs, earlier: Journal, listener: "RepeatListener | None"
) -> "InputRepeater":
    from harness.run.journal.recorded_inputs import RecordedInputs
    from harness.run.native.repeater import InputRepeater, can_keep_process_id

    recorded, new = RecordedInputs.of(earlier), []
    if recorded.process_id and not can_keep_process_id(setup.executable, earlier):
        recorded = recorded._replace(process_id=None)
        new.append("the process number")
    if setup.executable.counter_reads and not setup.is_emulated:
        new.append("the CPU's counter")
    if listener:
        listener.on_start()
        for each in new:
            listener.on_unrepeatable(each)
    return InputRepeater(recorded, listener, gives_input=inputs.given is None)


def _exit_at(child: Child, frame: Frame, exit_call: int) -> Outcome | None:
    """The outcome, if the program has been stopped on its way out."""
    from harness.toolchain.elf.image import load_image

    linux, image = frame.target.linux, load_image(child.setup.executable)
    if not frame.is_at_hook(image) or frame[linux.number_register] & NUMBER_MASK != exit_call:
        return None
    return Outcome(Reason.EXIT, frame[linux.arguments[0]] & 0xFF, child.examine(frame))


def _wait(
    child: Child, timeout: float | None, on_stop: Callable[[Frame], Frame | Outcome | None]
) -> Outcome:
    event = child.wait(on_stop, deadline=time.monotonic() + (timeout or math.inf))
    if event is None:
        assert timeout is not None
        return child.at_limit(Reason.TIME, seconds(timeout), child.interrupt())
    return child.stopped(event) if isinstance(event, Frame) else event


@contextlib.contextmanager
def _as_file(content: bytes | None) -> Iterator[BinaryIO | None]:
    if content is None:
        yield None
        return
    from harness.run.native.streams import input_file  # a cached run seldom needs that module

    ours, theirs = input_file()
    with open(ours, "wb") as store, open(theirs, "rb") as file:
        store.write(content)
        store.flush()
        yield file


@contextlib.contextmanager
def _terminal_restored() -> Iterator[None]:
    """A program that turns echo off and then crashes should not leave it off."""
    try:
        before = termios.tcgetattr(0)
    except termios.error:
        before = None
    try:
        yield
    finally:
        with contextlib.suppress(termios.error):
            if before and termios.tcgetattr(0) != before:
                termios.tcsetattr(0, termios.TCSANOW, before)

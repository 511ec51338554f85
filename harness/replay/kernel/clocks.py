"""The clocks of an emulated program, and the system calls that read them or sleep."""

import functools
import time
from collections.abc import Callable

from harness.arch.errors import Errno, SyscallError
from harness.replay.cpu.halt import cannot_replay
from harness.replay.kernel.request import Handler, Reply, Request
from harness.systems.calls import COUNTER, COUNTER_PERIOD

SLEEPS = ("nanosleep", "clock_nanosleep", "clock_nanosleep_time64")
BILLION = 10**9
_TICK = BILLION // 100  # the unit of `times`
_DATE, _SINCE_BOOT, _PROCESSOR = (0, 5, 11), (1, 4, 6, 7), (2, 3)  # the clocks' numbers
_ALARMS, _FOR_SLEEPING = (8, 9), (0, 1, 7, 11)
_ABSOLUTE = 1
_TIME64 = 8  # bytes in a field of a time, in the calls that 32-bit machines got for 2038
TIME_ZONE_SIZE = 8
_UPTIME = 3600 * BILLION  # at the start of a run whose time is counted


class Clocks:
    """All times are in nanoseconds. A replay does not sleep, so it is told what it has `slept`."""

    def __init__(self) -> None:
        self.is_paced = False  # whoever runs it may spend the time that it sleeps
        self._boot = time.time_ns() - time.monotonic_ns()
        self._last_reading = (time.time_ns(), 0)  # and what had been slept by then
        began = time.process_time_ns()
        self._processor: Callable[[], int] = lambda: time.process_time_ns() - began
        self._start: int | None = None

    def count(self, start: int, effort: Callable[[], int]) -> None:
        """Go by the work that has been done since a date, and not by the host's clocks."""
        self._start, self._boot, self._processor = start, start - _UPTIME, effort

    def date(self, slept: int) -> int:
        if self._start is not None:
            return self._start + self._processor() + slept
        if not self.is_paced:
            return time.time_ns() + slept
        last, slept_then = self._last_reading
        self._last_reading = (max(time.time_ns(), last + slept - slept_then), slept)
        return self._last_reading[0]

    def handlers(self) -> dict[str, Handler]:
        return {
            "clock_gettime": self._read,
            "clock_gettime64": functools.partial(self._read, size=_TIME64),
            "gettimeofday": self._time_of_day,
            "time": self._seconds,
            "times": self._times,
            COUNTER: lambda it: (self.date(it.state.slept) - self._boot) // COUNTER_PERIOD,
        }

    def _read(self, call: Request, size: int = 0) -> Reply:
        if (clock := _valid_clock(call)) in _PROCESSOR:
            reading = self._processor()
        else:
            reading = self.date(call.state.slept) - (self._boot if clock in _SINCE_BOOT else 0)
        return call.filling(1, call.pack(*divmod(reading, BILLION), size=size))

    def _time_of_day(self, call: Request) -> Reply:
        if call.arguments[1]:
            call.require_room(1, TIME_ZONE_SIZE)
        seconds, rest = divmod(self.date(call.state.slept), BILLION)
        return _if_wanted(call, 0, seconds, rest // 1000)

    def _seconds(self, call: Request) -> Reply:
        seconds = self.date(call.state.slept) // BILLION
        return _if_wanted(call, seconds, seconds)

    def _times(self, call: Request) -> Reply:
        ticks = (self.date(call.state.slept) - self._boot) // _TICK
        return _if_wanted(call, ticks % 2**31, self._processor() // _TICK, 0, 0, 0)


def require_plain_sleep(name: str, call: Request) -> None:
    if name != "nanosleep":
        if _valid_clock(call) not in _FOR_SLEEPING or call.integer(1) & _ABSOLUTE:
            raise cannot_replay("it uses clock_nanosleep with a deadline, or on a special clock")


def sleep_time(name: str, call: Request) -> int:
    """How long one of SLEEPS asks for. A deadline, which only a journal has, counts as none."""
    if name != "nanosleep" and call.integer(1) & _ABSOLUTE:
        return 0
    size = _TIME64 if name.endswith("time64") else call.target.word
    seconds, rest = call.words(0 if name == "nanosleep" else 2, 2, size)
    rest = call.target.signed(rest)  # the rest of a wider field is padding
    if seconds >> 8 * size - 1 or not 0 <= rest < BILLION:
        raise SyscallError(Errno.EINVAL)
    return seconds * BILLION + rest


def _valid_clock(call: Request) -> int:
    if (clock := call.integer(0)) < 0 or clock in _ALARMS:
        raise cannot_replay(f"it uses the special clock {clock}")
    if clock not in (*_DATE, *_SINCE_BOOT, *_PROCESSOR):
        raise SyscallError(Errno.EINVAL)
    return clock


def _if_wanted(call: Request, result: int, *words: int) -> Reply:
    """For a call whose first argument may be a null pointer."""
    return call.filling(0, call.pack(*words), result) if call.arguments[0] else (result, b"")

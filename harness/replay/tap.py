"""A CPU that lets a tool look at the machine just before chosen instructions, as it runs."""

from collections.abc import Callable

from harness.replay.history.history import SEGMENT, History
from harness.replay.history.scanners import Scanner
from harness.replay.history.search import Search
from harness.replay.history.steps import Steps


class Tap(Scanner):
    """An action gets its address. It may read `cpu` and `machine`, and add more `actions`.

    It must not use the timeline, and an exception that it raises is lost.
    """

    def __init__(self, history: History, steps: Steps) -> None:
        self.actions: dict[int, Callable[[int], None]] = {}
        self.machine, self.start = history.machine, 0
        self._history, self._steps = history, steps
        self._before: int | None = None  # the last address of the segment before
        self._sieves: dict[int, Search] = {}  # the last, by its number of addresses
        super().__init__(history.machine)

    @property
    def time(self) -> int:
        """For an action: that of its instruction."""
        return self.start + len(self.addresses)

    @property
    def previous(self) -> int | None:
        """For an action: the address of the instruction that ran last."""
        return self.addresses[-1] if self.addresses else self._before

    @property
    def is_skipped(self) -> bool:
        """For an action: whether its instruction will do nothing, since its condition is false."""
        return self.skipped[-1:] == [len(self.addresses)]

    def play(self, segment: int) -> int | None:
        """Run a segment. If the run ends or waits in it, give the time; later actions are void."""
        history, start = self._history, segment * SEGMENT
        if self.time == start:
            self._before = self.previous
        else:
            self._before = history.scan(segment - 1).addresses[-1] if segment else None
        self.start = start
        self.clear()
        if history.play(segment, self.cpu, remembers=True):
            history.scan(segment)
        end = history.end
        return end.time if end and end.time <= start + SEGMENT else None

    def may_act(self, segment: int) -> bool:
        """Whether a segment is worth playing, which this learns at many times the speed."""
        if (count := len(self.actions)) not in self._sieves:
            self._sieves = {count: Search(self._history, self._steps, dict.fromkeys(self.actions))}
        return self._sieves[count].may_hit(segment, backward=False)

    def _add_hooks(self) -> None:
        actions, append = self.actions, self.addresses.append

        def on_instruction(_: int, address: int) -> None:
            if address in actions:
                actions[address](address)
            append(address)

        self.cpu.on_instruction(on_instruction)

"""The record of a timeline's dealings with the outside: its journal, its inputs and its files."""

from harness.replay.history.ending import ReplayEnding, ending_of
from harness.replay.history.history import History
from harness.replay.history.position import Position
from harness.replay.kernel.state import INPUT
from harness.run.journal.journal import Conditions, InitialStack, Journal
from harness.run.journal.recorded_inputs import RecordedInputs
from harness.run.setup import Setup


class ReplayRecord:
    """`is_repeat` says that the run was given an earlier one's journal or inputs."""

    def __init__(
        self,
        history: History,
        position: Position,
        setup: Setup,
        conditions: Conditions,
        stack: InitialStack,
        *,
        is_repeat: bool,
    ) -> None:
        self._history, self._position, self.setup = history, position, setup
        self._machine, self._kernel = history.machine, history.machine.kernel
        self.conditions, self._stack, self._is_repeat = conditions, stack, is_repeat
        self._followed: Journal | None = None

    @property
    def is_sealed(self) -> bool:
        """Whether the run stops where its journal does, and takes no input."""
        return self._kernel.is_sealed

    @property
    def has_outrun_journal(self) -> bool:
        """Whether a sealed replay waits for an answer, and not for a test's next intervention."""
        end = self._history.end
        if end is None or self._position.is_whole:
            return False
        self._history.seek(end.time)
        return self._machine.register("pc") != self._machine.image.runtime["returned"]

    @property
    def is_past_earlier(self) -> bool:
        """Whether it has by now needed input or random numbers that the earlier run cannot give."""
        state, given = self._position.machine().kernel.state, self._kernel.outside.supply
        is_past_input = self._position.is_waiting or state.input > (len(given.input), 0)
        return self._is_repeat and (is_past_input or state.random > len(given.random))

    def input_read(self, time: int) -> list[bytes]:
        """What each read of standard input has got by a time. At the end of input, it is empty."""
        self._history.seek(time)
        read = self._machine.target.linux.numbers["read"]
        answers = self._kernel.answers[: self._kernel.state.answers]
        return [it.data for it in answers if it.number == read and it.arguments[0] == INPUT]

    def ending(self) -> ReplayEnding:
        """How the run ends, checked against the journal that it follows. The run must be whole."""
        recorded = self._followed if self._kernel.is_closed else None
        return ending_of(self._history, recorded, self.conditions.cpu)

    def journal(self) -> Journal:
        """Of the whole run so far, wherever we stand in it."""
        edits, peripherals = self._history.edits, self._machine.peripherals
        outcome = self.ending().outcome if self._position.is_whole and not edits else None
        answers, status = tuple(self._kernel.answers), outcome.status if outcome else None
        if edits:  # what followed an edit would not follow without it
            answers = answers[: edits[min(edits)].kernel.answers]
        keys = tuple(peripherals.keys) if peripherals else None
        target = self._machine.target.name
        return Journal(self.conditions, target, answers, status, self._stack, keys)

    def inputs(self) -> RecordedInputs:
        """All that this run has been given, used or not, for a run of another build."""
        outside = self._kernel.outside
        used = RecordedInputs.of(self.journal()._replace(answers=self._kernel.answers))
        random = max(used.random, outside.supply.random, key=len)
        clock = {**outside.supply.clock, **used.clock}
        return RecordedInputs(tuple(outside.chunks), random, clock, used.keys, outside.process_id)

    def follow(self, journal: Journal) -> None:
        """Answer each system call as a journal of this very run does."""
        self._followed = journal
        self._kernel.answers[:] = journal.answers
        self._kernel.interventions = journal.interventions
        self._kernel.is_closed = journal.status is not None

    def extend(self, journal: Journal) -> None:
        """The recorded run has gone on, and this is its journal now."""
        self.follow(journal)
        if self._machine.peripherals:
            self._machine.peripherals.keys[:] = journal.keys or ()
        self._history.reopen()

    def truncate(self) -> None:
        """Drop the answers that follow the machine's state. Random numbers will come again."""
        kernel, state = self._kernel, self._kernel.state
        kernel.outside.supply = kernel.outside.supply._replace(random=self.inputs().random)
        kernel.truncate()
        self._machine.heap.truncate(state)

    def commit_files(self, *, even_if_repeated: bool = False) -> None:
        """Change the files that the program has changed by now. No change is made twice."""
        if even_if_repeated or not self._is_repeat:
            self._kernel.outside.files.commit(self._position.machine().kernel.state.calls)

"""The scope of a test or a fixture: what it has started, and the seeds that it has used."""

import weakref
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # pytest loads this module in every project, so it must stay light
    from harness.inferior.runner import Runner
    from harness.run.journal.journal import Episode
    from harness.testing.trial import RunRecord


class ResourceScope:
    """A test, or a fixture that outlives one. What it starts ends with it."""

    def __init__(self, folder: Path, seed: int, *, varies_seed: bool) -> None:
        self.folder, self.seed = folder, seed
        self.seeds_drawn = 0
        self.last_trial: RunRecord | None = None  # of a submission
        self.last_episode: Episode | None = None  # only for --asm-view
        self._varies_seed = varies_seed
        self._runner: Runner | None = None
        self._runner_key: object = None
        self._finalizers: list[Callable[[], object]] = []

    def draw_seed(self) -> int:
        seed = self.seed + self.seeds_drawn if self._varies_seed else self.seed
        self.seeds_drawn += 1
        return seed

    def adopt(self, holder: object, close: Callable[[], object]) -> None:
        """Call `close` when the owner ends, or as soon as `holder` is garbage."""
        self._finalizers.append(weakref.finalize(holder, close))

    def runner(self, key: object, make: Callable[[], "Runner"]) -> "Runner":
        """The one that is kept between runs. A different `key` replaces it."""
        if self._runner is None or key != self._runner_key:
            if self._runner:
                self._runner.close()
            self._runner, self._runner_key = make(), key
            self.adopt(self, self._runner.close)
        return self._runner

    def close(self) -> None:
        self._runner = None
        while self._finalizers:
            self._finalizers.pop()()

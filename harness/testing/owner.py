"""What a test or a fixture has started, and the seeds that it has used."""

import weakref
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # pytest loads this module in every project, so it must stay light
    from harness.run.native.restart import Restarter
    from harness.testing.trial import RunRecord


class ResourceScope:
    """A test, or a fixture that outlives one. What it starts ends with it."""

    def __init__(self, folder: Path, seed: int, *, varies_seed: bool) -> None:
        self.folder, self.seed = folder, seed
        self.seeds_drawn = 0
        self.last_trial: RunRecord | None = None  # of a submission
        self._varies_seed = varies_seed
        self._restarter: Restarter | None = None
        self._restarter_key: object = None
        self._finalizers: list[Callable[[], object]] = []

    def draw_seed(self) -> int:
        seed = self.seed + self.seeds_drawn if self._varies_seed else self.seed
        self.seeds_drawn += 1
        return seed

    def adopt(self, holder: object, close: Callable[[], object]) -> None:
        """Call `close` when the owner ends, or as soon as `holder` is garbage."""
        self._finalizers.append(weakref.finalize(holder, close))

    def restarter(self, key: object, make: Callable[[], "Restarter"]) -> "Restarter":
        """The one process that is kept between runs. A different `key` replaces it."""
        if self._restarter is None or key != self._restarter_key:
            if self._restarter:
                self._restarter.close()
            self._restarter, self._restarter_key = make(), key
            self.adopt(self, self._restarter.close)
        return self._restarter

    def close(self) -> None:
        self._restarter = None
        while self._finalizers:
            self._finalizers.pop()()

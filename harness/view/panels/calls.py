"""The Calls panel: the run's tree of calls, which opens around the current moment."""

from collections.abc import Callable

from harness.debug.session import DebugSession
from harness.diagnostics import Place
from harness.observe.calls.outline import Outline
from harness.present.presenter import Presenter
from harness.view.wire import Json

_WHOLE, _FOLDED = 200, 60  # rows


class CallsPanel:
    def __init__(
        self,
        session: DebugSession,
        presenter: Presenter,
        locate: Callable[[Place | None], Json | None],
    ) -> None:
        self._session, self._presenter, self._locate = session, presenter, locate
        self._outline: Outline | None = None

    def message(self) -> Json | None:
        """None while the program runs, and the panel stays as it is."""
        session, timeline, tree = self._session, self._session.timeline, self._session.scan.calls
        if session.is_running:
            return None
        if tree is None:
            return {"rows": [], "count": 0, "isWhole": False}
        if self._outline is None or self._outline.tree is not tree:
            self._outline = Outline(timeline, self._presenter, tree)
        moment = timeline.position.current_step
        rows = [
            {
                "number": row.number,
                "depth": row.depth,
                "call": row.call,
                "place": self._locate(row.place),
                "start": row.start,
                "result": row.result,
                "end": row.end,
                "notes": "; ".join(row.notes),
                "isRunning": row.is_running,
                "isAhead": row.start > moment,
            }
            for row in self._outline.rows(_WHOLE, _FOLDED, moment if moment < tree.time else None)
        ]
        return {"rows": rows, "count": len(tree), "isWhole": tree.is_whole}

"""The panels of data and of the stack together, and the commands that change what they show."""

from harness.diagnostics import refuse
from harness.present.names import AddressContext
from harness.present.presenter import Presenter
from harness.replay.timeline import Timeline
from harness.view.panels.areas import TYPES, AreaChoice, Areas
from harness.view.panels.cells import Cells
from harness.view.panels.stack import Stack
from harness.view.wire import Json, Locate

_MAX_QUERY = 200  # characters


class MemoryPanels:
    def __init__(
        self,
        timeline: Timeline,
        presenter: Presenter,
        choices: dict[str, AreaChoice],
        locate: Locate,
    ) -> None:
        self._presenter, self._code = presenter, timeline.code
        self.areas = Areas(timeline, presenter, choices, locate)
        self._stack = Stack(timeline, presenter.stack, self.areas, locate)

    def message(self, cells: Cells, around: AddressContext) -> Json:
        return {
            **self.areas.message(cells, around),
            **self._stack.message(cells, around),
            "target": self.areas.take_target(),
        }

    def obey(self, command: Json) -> None:
        areas = self.areas
        match command:
            case {"area": str(id), "type": str(name)} if areas.shown(id):
                areas.choose_type(id, TYPES.get(name))
            case {"area": str(id), "columns": int(columns)} if areas.shown(id):
                areas.choose_columns(id, columns)
            case {"area": str(id), "first": int(first)} if areas.shown(id):
                areas.turn(id, first)
            case {"level": int(level)}:
                self._stack.turn(level)
            case {"findArea": str(query)}:
                areas.query = query[:_MAX_QUERY]
            case {"findCall": str(query)}:
                self._stack.find(query[:_MAX_QUERY])

    def follow(self, pointer: str | range) -> None:
        """Bring into sight what a register or a cell points at."""
        value = self._presenter.value(pointer)
        if value.bits not in self._code.instructions and not self._presenter.area_at(value.bits):
            raise refuse("usage", f"`{value.text}` is not inside a label, a block or a frame.")
        self.areas.reveal(value.bits)
        self._stack.reveal(value.bits)

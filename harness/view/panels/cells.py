"""Cells of memory as the page shows them, with a mark on those that the last step touched."""

from harness.present.values import ShownValue
from harness.replay.history.changes import Step
from harness.source_map import TEXT
from harness.view.wire import Json


class Cells:
    def __init__(self, previous: Step | None) -> None:
        self._marks: dict[range, str] = {}
        if previous:
            written = (range(it.address, it.address + len(it.new)) for it in previous.writes)
            self._marks = dict.fromkeys(written, "written")
            self._marks.update((it, "read") for it in previous.reads if it not in self._marks)

    def touched(self, extent: range) -> range | None:
        """The first access of the last step that overlaps some memory."""
        for access in self._marks:
            if access.start < extent.stop and extent.start < access.stop:
                return access
        return None

    def message(self, value: ShownValue) -> Json:
        """A row of characters reads as text, so they have no quotes."""
        assert isinstance(value.where, range)
        access = self.touched(value.where)
        return {
            "address": hex(value.where.start),
            "size": len(value.where),
            "value": value.character if value.type.kind == TEXT else value.text,
            "mark": self._marks[access] if access else "",
            "pointer": value.pointer is not None,
        }

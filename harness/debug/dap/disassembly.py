"""The machine instructions of the user's code, for the editor's disassembly view."""

import bisect
import functools

from harness.debug.dap.places import EditorPlaces
from harness.host.streams import Json
from harness.replay.timeline import Timeline

MAX_LISTED = 10_000


class Disassembly:
    def __init__(self, timeline: Timeline, places: EditorPlaces) -> None:
        self._timeline, self._image, self._places = timeline, timeline.image, places

    def window(self, address: int, offset: int, count: int) -> list[Json]:
        """Exactly `count` rows, from `offset` rows after an address. Padding fills both ends."""
        first = bisect.bisect_left(self._addresses, address) + offset
        return [self._row(index) for index in range(first, first + min(count, MAX_LISTED))]

    @functools.cached_property
    def _texts(self) -> dict[int, str]:
        return dict(self._timeline.code.listing())

    @functools.cached_property
    def _addresses(self) -> list[int]:
        return sorted(self._texts)

    def _row(self, index: int) -> Json:
        nearest = min(max(index, 0), len(self._addresses) - 1)
        beyond = (index - nearest) * self._timeline.target.longest_instruction
        address = self._addresses[nearest] + beyond
        if beyond:
            return {
                "address": hex(max(address, 0)),
                "instruction": "",
                "presentationHint": "invalid",
            }
        row: Json = {"address": hex(address), "instruction": self._texts[address]}
        if (label := self._image.label_at(address)) and label.address == address:
            row["symbol"] = label.name
        if place := self._image.place(address):
            location = self._places.location(place)
            row |= {"location": location["source"], "line": location["line"]}
        return row

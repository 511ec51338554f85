"""The `screen` message: what the display shows."""

import base64

from harness.view.debugger import Debugger
from harness.view.wire import Json


class ScreenWriter:
    def __init__(self) -> None:
        self._shown: object = None

    def news(self, debugger: Debugger) -> Json | None:
        """A message, unless the picture is that of the last one."""
        timeline, display = debugger.timeline, debugger.display
        if display is None:
            return None
        memory = debugger.screen()
        if (display, memory) == self._shown:
            return None
        self._shown = (display, memory)
        picture = display.picture(memory, timeline.target.byte_order)
        rgb = base64.b64encode(picture.rgb).decode()
        return {"type": "screen", "columns": picture.columns, "rows": picture.rows, "rgb": rgb}

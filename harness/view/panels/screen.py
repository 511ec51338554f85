"""The `screen` message: what the display shows."""

import base64

from harness.debug.session import DebugSession
from harness.view.wire import Json


class ScreenWriter:
    def __init__(self) -> None:
        self._shown: object = None

    def news(self, session: DebugSession) -> Json | None:
        """A message, unless the picture is that of the last one."""
        timeline, display = session.timeline, session.display
        if display is None:
            return None
        memory = session.screen()
        if (display, memory) == self._shown:
            return None
        self._shown = (display, memory)
        picture = display.picture(memory, timeline.target.byte_order)
        rgb = base64.b64encode(picture.rgb).decode()
        return {"type": "screen", "columns": picture.columns, "rows": picture.rows, "rgb": rgb}

"""The page that `pytest --asm-view` opens, on a replay of what a failed test did."""

import asyncio
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path

from harness.debug.goal import Move
from harness.host.terminal import has_desktop
from harness.observe.costs import Stretch, open_stretch
from harness.run.journal.journal import Episode
from harness.view.loop import CommandLoop
from harness.view.server import LOOPBACK, Server, listen


def open_episode(episode: Episode) -> CommandLoop:
    """It stands at the first step of the run or the call, or goes on to a crash."""
    timeline, start = open_stretch(Stretch(episode.recording, episode.since, episode.until))
    if start > timeline.now:
        timeline.go(start)
        if timeline.now < start:
            timeline.step()
    # A recording fits only the build that it was made with, so a save changes nothing.
    engine = CommandLoop(Path(timeline.image.executable.sources[0]), lambda *_: timeline)
    assert engine.session
    if episode.has_crashed:
        engine.session.begin(Move.CONTINUE)
    return engine


def serve_episode(episode: Episode, say: Callable[[str], None]) -> None:
    """Until Ctrl-C."""

    def announce() -> None:
        say(server.address)
        say(f"That page has {episode.call or 'the run'}. Ctrl-C stops it.")
        if has_desktop():
            threading.Thread(target=webbrowser.open, args=(server.address,), daemon=True).start()

    with listen(LOOPBACK, 0) as listener:
        server = Server(open_episode(episode), listener, LOOPBACK)
        asyncio.run(server.serve(announce))

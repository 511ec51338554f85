"""Copies of unsaved files, for the tools that open files themselves: m4, cpp and the compiler."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from harness.diagnostics import refuse, shorten
from harness.toolchain.dependencies import Dependencies


class Overlay:
    """A tree in the scratch folder that mirrors the user's. With nothing unsaved, there is none.

    The saved files that a source includes are copied too, since a tool looks beside each of them.
    """

    def __init__(self, included: Iterable[str], inputs: Dependencies, scratch: Path) -> None:
        self._store = inputs.store
        self.root = str(scratch / "unsaved") if self._store.unsaved else ""
        for path in filter(inputs.allows, {*included, *self._store.unsaved} if self.root else ()):
            os.makedirs(self.path(os.path.dirname(path)), exist_ok=True)
            content = self._store.unsaved.get(path)
            Path(self.path(path)).write_bytes(inputs.bytes(path) if content is None else content)

    def path(self, original: str) -> str:
        """A drive of Windows cannot stand within a path, so it is spelt in hexadecimal."""
        drive, rest = os.path.splitdrive(original)
        return self.root + os.fsencode(drive).hex() + rest if self.root else original

    def folders(self, originals: Iterable[str]) -> list[str]:
        """The folders for a tool to search: each mirror, and then its original."""
        found = []
        for folder in originals:
            if self.root:
                os.makedirs(self.path(folder), exist_ok=True)
                found.append(self.path(folder))
            found.append(folder)
        return found

    def restore(self, output: str) -> str:
        """A tool's output, with the user's own paths in it."""
        if not self.root:
            return output
        mirror = rf"{re.escape(self.root)}((?:[0-9a-f]{{2}})*)"
        return re.sub(mirror, lambda found: os.fsdecode(bytes.fromhex(found[1])), output)

    def original(self, opened: str) -> str:
        """The file behind a path that a tool opened. Refuses if it missed unsaved text."""
        if opened in self._store.unsaved:
            message = f"{shorten(opened)} is included in a way that cannot see its unsaved text"
            raise refuse("unsupported", message, tip="save it, or include it by a relative name")
        return self.restore(opened)

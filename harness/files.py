"""Writing the files that a user asks for, without losing any that they have."""

import tempfile
from pathlib import Path


def write_whole(path: Path, content: bytes, mode: int = 0o666) -> None:
    """Write a file that is either complete or, if we are interrupted, as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".asmlab-", dir=path.parent) as scratch:
        partial = Path(scratch, "partial")
        partial.touch(mode)
        partial.write_bytes(content)
        partial.replace(path)

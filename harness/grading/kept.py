"""Finished grades in the cache, each with the state of all that its tests looked at."""

import contextlib
import json
from pathlib import Path
from typing import Any

from harness.files import write_whole
from harness.grading.reads import Reads, state_of
from harness.grading.scores import Evidence, Score
from harness.toolchain import cache
from harness.toolchain.dependencies import digest


def seal(name: str, value: object) -> bytes:
    """JSON, after a line with a digest of it and of its file's name."""
    text = json.dumps(value).encode()
    return f"{digest(name.encode() + text)}\n".encode() + text


def unseal(path: Path) -> Any:
    """None if the file is missing or damaged, or was written under another name."""
    try:
        expected, _, text = path.read_bytes().partition(b"\n")
    except OSError:
        return None
    return json.loads(text) if digest(path.name.encode() + text).encode() == expected else None


def kept_scores(key: str) -> tuple[Score, ...] | None:
    record = unseal(_path(key))
    if record and all(state_of(it) == was for it, was in record["states"].items()):
        return tuple(
            Score(*each[:-1])._replace(evidence=Evidence(*each[-1])) for each in record["scores"]
        )
    return None


def keep_scores(key: str, scores: tuple[Score, ...], reads: Reads) -> None:
    path = _path(key)
    with contextlib.suppress(OSError):  # a grade is worth more than its copy
        write_whole(path, seal(path.name, {"states": reads.states, "scores": scores}))


def _path(key: str) -> Path:
    return cache.grades_folder() / f"{key}.json"

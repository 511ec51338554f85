"""Processes on Windows, which has no limits to set on them and no numbers for its users."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from harness.host.portable.processes import cores, limit_own_heap, scratch_file, wait

__all__ = [
    "command_line",
    "cores",
    "end",
    "group",
    "has_no_room",
    "limit_own_heap",
    "machine",
    "popen_options",
    "scratch_file",
    "user",
    "user_cache",
    "wait",
    "wrote_too_much",
]

_FIRST_USER = 1000  # as Linux numbers the owner of a laptop


def machine() -> str:
    """`platform.machine` would start a shell."""
    return os.environ.get("PROCESSOR_ARCHITECTURE", "")


def user() -> int:
    return _FIRST_USER


def group() -> int:
    return _FIRST_USER


def user_cache() -> str:
    return os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local")


def has_no_room(folder: Path, size: int, files: int) -> bool:
    return shutil.disk_usage(folder).free < size


def popen_options(
    limits: Mapping[str, int], descriptors: Iterable[int], prepare: Sequence[Callable[[], object]]
) -> dict[str, Any]:
    assert not descriptors and not prepare, "only the sandbox and the native backend have these"
    return {}


def wrote_too_much(process: "subprocess.Popen[bytes]") -> bool:
    return False


def end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.wait()


def command_line(words: Iterable[str], typed: Sequence[str] = ()) -> str:
    """For PowerShell. cmd takes it too, unless it has input or a word in single quotes."""
    lines = ",".join(f"'{line}'" for line in typed)
    return (f"{lines} | " if typed else "") + " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """Both shells take double quotes, but within them PowerShell gives `$` and "`" a meaning."""
    if re.fullmatch(r"[\w=:./\\-]+", word):
        return word
    return "'{}'".format(word.replace("'", "''")) if re.search('[$`"]', word) else f'"{word}"'

"""The command with which a student can watch the run that failed."""

import re
import shlex
from pathlib import Path

from harness.testing.trial import RunRecord
from harness.text import listing

_LONGEST = 2000  # characters
_ESCAPES = {ord("\n"): r"\n", ord("\\"): r"\\", ord("%"): "%%"}


def how_to_see(trial: RunRecord, root: Path) -> str:
    """Empty if the command line cannot do what the test did, or would need the course's files."""
    words = _words(trial, root)
    if words is None or (trial.keys and trial.stdin):
        return ""
    (program, build, run), typed = words, trial.keys or trial.stdin
    feed = f"printf {_as_format(typed)} | " if typed else ""
    view = ["asmlab", "view", program, *build]
    if trial.has_crashed or trial.keys:  # only a recorded run has keys, or opens at its crash
        limit = [] if trial.has_crashed else ["--timeout", f"{trial.timeout:g}"]
        record = shlex.join(["asmlab", "run", program, *build, *limit, *run])
        command = f"{feed}{record}{'' if typed else ' < /dev/null'}; {shlex.join(view)} --again"
    else:
        command = feed + shlex.join([*view, *(("--stdin", "/dev/stdin") if typed else ()), *run])
    needs = f", with the test's {listing(trial.files)} in the folder" if trial.files else ""
    return f"to see it{needs}: {command}" if len(command) <= _LONGEST else ""


def _words(trial: RunRecord, root: Path) -> tuple[str, list[str], list[str]] | None:
    """The program, the options that build it, and those that run it."""
    options = trial.options
    paths = [trial.program, *map(Path, (*options.link, *options.include))]
    is_labelled = all(isinstance(at, str) and data for at, data in trial.memory.items())
    if trial.seed is None or not is_labelled or not all(it.is_relative_to(root) for it in paths):
        return None
    program, *others = (re.sub("^-", "./-", str(each.relative_to(root))) for each in paths)
    flags = ["link"] * len(options.link) + ["include"] * len(options.include)
    build = [
        *((name, getattr(options, name)) for name in ("target", "dialect", "start")),
        ("display", trial.display),
        *zip(flags, others, strict=True),
    ]
    run = [
        ("seed", str(trial.seed)),
        ("cpu", trial.cpu),
        *(("set", f"{at}={','.join(map(str, data))}") for at, data in trial.memory.items()),
    ]
    return program, _flags(build), [*_flags(run), *(("--", *trial.args) if trial.args else ())]


def _flags(options: list[tuple[str, str | None]]) -> list[str]:
    return [word for name, value in options if value for word in (f"--{name}", value)]


def _as_format(content: bytes) -> str:
    """Any bytes as the argument of the shell's printf."""
    text = "".join(
        _ESCAPES.get(byte, chr(byte) if 0x20 <= byte < 0x7F else f"\\{byte:03o}")
        for byte in content
    )
    return f"{'-- ' if text.startswith('-') else ''}{shlex.quote(text)}"

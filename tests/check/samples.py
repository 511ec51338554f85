"""The sample programs, and reading a report as the user sees it."""

import re
from pathlib import Path

from tests.support import PROGRAMS

MISTAKES = PROGRAMS / "mistakes"
CORRECT = PROGRAMS / "correct"
HANG = 0.3  # seconds
WAIT_LIMIT = 120


def programs_in(folder):
    return sorted(path for path in folder.glob("*/*") if path.suffix in (".s", ".asm"))


def mistakes(kind):
    return [path for path in programs_in(MISTAKES) if f"expect: {kind}." in path.read_text()]


def short_name(path):
    return f"{path.parent.name}/{path.name}"


def run_sample(asm, path, timeout=WAIT_LIMIT):
    stdin = Path(path).with_suffix(".stdin")
    return asm.run(path, stdin=stdin.read_text() if stdin.exists() else "", timeout=timeout)


def codes(report):
    return re.findall(r"(?m)(?:error|warning|note): .* \[([a-z-]+)\]$", report)


def first_lines(report):
    """The lines that the first diagnostic and its first two placed notes point at."""
    found = re.findall(r"(?m)^.*?:(\d+): (error|warning|note): ", report)
    lines = [int(line) for line, _ in found[:1]]
    for line, kind in found[1:3]:
        if kind != "note":
            break
        lines.append(int(line))
    return lines

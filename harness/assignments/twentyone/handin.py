"""The zip that the handout asks for: its files, and finding what is wrong with one."""

import re
import zipfile
from pathlib import Path

from harness.text import decode, encode, listing

SOURCE, README = "twentyone.asm", "readme.txt"
_NAMES_SHOWN = 8
_MACOS_LITTER = re.compile(r"^__MACOSX/|(^|/)\.DS_Store$")  # Compress adds these unasked


def zip_name(user: str) -> str:
    return f"{user}_proj1.zip"


def signed(source: str, user: str, name: str) -> bytes:
    """The source, with a comment at its top that says whose it is."""
    opening = _opening_comment(source)
    is_signed = name in opening and user in opening
    return encode(source if is_signed else f"# Name: {name}\n# Username: {user}\n{source}")


def readme(user: str, name: str, problems: str, notes: str) -> bytes:
    return encode(
        f"Name: {name}\nUsername: {user}\n\n"
        f"What does not work:\n{problems}\n\n"
        f"Notes for the grader:\n{notes}\n"
    )


def problems_with(path: Path) -> list[str]:
    """The zip has already been checked for size."""
    problems = []
    if not re.fullmatch(r".+_proj1\.zip", path.name):
        problems.append(f"it is called {path.name}, not {zip_name('USERNAME')}")
    with zipfile.ZipFile(path) as archive:
        names = [each for each in archive.namelist() if not _MACOS_LITTER.search(each)]
        if sorted(names) != [README, SOURCE]:
            held = listing(sorted(names)[:_NAMES_SHOWN]) if names else "nothing"
            problems.append(f"it holds {held}, not just {SOURCE} and {README} with no folder")
        if SOURCE in names and not re.search(r"\w", _opening_comment(decode(archive.read(SOURCE)))):
            problems.append(f"{SOURCE} has no comment at the top with a name and username")
        if README in names:
            text = decode(archive.read(README))
            if not text.strip() or "\0" in text or text.startswith(("{\\rtf", "%PDF")):
                problems.append(f"{README} is empty, or not plain text")
    return problems


def _opening_comment(source: str) -> str:
    found = re.match(r"(?:\s*#.*)*", source)
    return found[0] if found else ""

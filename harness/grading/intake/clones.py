"""Clones of GitHub Classroom's repositories, each named ASSIGNMENT-USER."""

from pathlib import Path

from harness.grading import lms
from harness.grading.intake.submissions import Student, Submission
from harness.grading.sheets import letters

_FOLDER_SUFFIX = "-submissions"  # `gh classroom clone` adds it to the assignment's name


def as_clone(path: Path, assignment: str) -> Submission | None:
    """None unless it is one. A user's name may hold dashes, so the assignment's must be known."""
    if not (path / ".git").exists():
        return None
    words, folder = path.name.split("-"), path.parent.name
    slugs = [folder.removesuffix(_FOLDER_SUFFIX)] if folder.endswith(_FOLDER_SUFFIX) else []
    for slug in (*slugs, assignment):
        for count in range(1, len(words)):
            user = "-".join(words[count:])
            if user and letters("".join(words[:count])) == letters(slug):
                keys = {lms.GITHUB_COLUMN: user, lms.REPOSITORY_COLUMN: path.name}
                return Submission(user, path, (Student(user, keys),))
    return None

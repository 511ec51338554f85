"""A grade as the comment that a learning system shows to the student. Moodle takes it as HTML."""

import html
import re

from harness.grading.scores import Grade
from harness.grading.sheets import letters
from harness.text import encode
from harness.toolchain.dependencies import digest

_LONGEST_REASON = 1000  # characters


def feedback_for(grade: Grade) -> str:
    """It is ASCII, so that it fits a roster in any encoding."""
    shown = grade.for_student()
    lines = [f"Score: {shown.total}", *shown.remarks]
    for reason, titles in shown.reasons.items():
        cut = " ..." if len(reason) > _LONGEST_REASON else ""
        lines += ["", f"{'; '.join(titles)}:", *f"{reason[:_LONGEST_REASON]}{cut}".splitlines()]
    lines += ["", shown.rules] if shown.rules else []
    return "<br>".join(map(html.escape, lines)).encode("ascii", "xmlcharrefreplace").decode()


def fingerprint(comment: str) -> str:
    """It outlasts a change of markup, as between an import and the next export."""
    return digest(encode(letters(html.unescape(re.sub(r"<[^<>]*>", "", comment)))))

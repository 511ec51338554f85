"""The tree of calls in GDB."""

from pathlib import Path

from tests.cli.test_debug import check_replies

PROGRAM = Path(__file__).parents[1] / "observe" / "programs" / "calls.s"


def test_the_tree_marks_the_running_call_and_follows_an_edit():
    check_replies(
        PROGRAM,
        [
            ("break negate",),
            ("continue",),
            ("calls", r"calls.s:10 +negate\(-3\) = 3  <- you are here", r"exit\(0\)"),
            ("set var $x0 = 8",),
            ("calls", r"negate\(8\) = -8", r"\", -8, 2.5"),
            ("call 1 + 1", "= 2"),
        ],
    )

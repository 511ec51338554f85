"""Locals, the heap and causes in GDB."""

from pathlib import Path

from tests.cli.test_debug import check_replies

LIST = Path(__file__).parents[1] / "present" / "programs" / "list.s"


def test_frames_blocks_and_causes_are_shown():
    check_replies(
        LIST,
        [
            ("break hurt",),
            ("continue",),
            ("frames", "damaged: its return address was overwritten by .*list.s:72", r"\{7, 7\}"),
            ("frames main", "!smash", r"3 +i_s", r"\{0, -1, -4, .*\} squares_s", '"31415" +name_s'),
            ("frames 5", "not that many"),
            ("heap", r"heap#1 .*, freed at .*list.s:45", r"\+8 +heap#1 \(freed\) +NEXT"),
            ("heap 3", "!heap#1", r"-4\.0 +WEIGHT"),
            ("origin head", "`head` got the address `heap#3` here, stored from `x0`"),
            ("origin", "from this call of `malloc`"),
        ],
    )

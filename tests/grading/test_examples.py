"""The example assignments give their model answers full marks, and charge a fault once."""

import pytest

from tests.support import ROOT


@pytest.mark.parametrize(
    ("model", "old", "new", "lost"),
    [
        ("largest/solution/largest.s", "ldp     x19, x20, [sp, #16]", "", 2),
        ("largest/solution/largest.s", "w1, ge", "w1, hs", 1),
        ("simplify/solution/simplify.s", "udiv    r1", "sdiv    r1", 1),
        ("shout/solution/shout.asm", "subi    $t0", "xori    $t0", 2),
    ],
)
def test_an_example_grades_fairly(grade, write, tmp_path, model, old, new, lost):
    source = ROOT / "examples" / model
    text = source.read_text()
    write(f"class/model{source.suffix}", text)
    write(f"class/wrong{source.suffix}", text.replace(old, new))
    assignment = source.parent.with_name(f"test_{source.stem}.py")
    assert [each["score"] for each in grade(assignment, tmp_path / "class")] == [10, 10 - lost]

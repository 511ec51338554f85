"""The source and the pictures in a report, and the class page's groups."""

import base64
import re

from harness.systems.display import Picture
from harness.systems.png import png

ASSIGNMENT = '''
import pytest

@pytest.mark.points(1)
def test_double(asm, submission):
    """Doubles"""
    assert asm.load(submission).call("double", 3).value == 6

@pytest.mark.points(1)
def test_flag(asm, submission):
    """Draws the flag"""
    assert asm.run(submission, display="64x64/32@0x10008000").screen == [[255, 0], [0, 255]]

@pytest.mark.points(1, visibility="hidden")
def test_secret(asm, submission):
    """Draws another"""
    assert asm.run(submission, display="64x64/32@0x10008000").screen == [[7, 7], [7, 7]]

@pytest.mark.points(1, visibility="hidden")
def test_other(asm, submission):
    """Has another function"""
    asm.load(submission).call("other")
'''
MAIN = "main: li $t0, 255\nsw $t0, ($gp)\nli $v0, 10\nsyscall\n"
OTHER = "#\n" * 9 + "# far <away>\nother: lw $t0, 4($zero)\njr $ra\n"
DOUBLES = {
    "ann": "# near <by>\nlw $v0, ($a0)",
    "bob": "nop\nnop\nlw $t1, ($a0)",
    "cy": "move $v0, $a0",
}


def test_reports_show_the_evidence_and_group_failures(write, tmp_path, grade):
    for name, body in DOUBLES.items():
        write(f"class/{name}/lab.asm", f"{MAIN}double:\n{body}\njr $ra\n{OTHER}")
    out = tmp_path / "out"
    results = grade(write("course/test_lab.py", ASSIGNMENT), tmp_path / "class", "--output", out)
    student, whole = ((out / it / "ann.html").read_text() for it in ("students", "instructor"))
    assert "# near &lt;by&gt;\n&gt;    7 | lw $v0, ($a0)" in student
    assert "far &lt;away" in whole and "far &lt;away" not in student
    blue, black = b"\0\0\xff", bytes(3)
    assert [base64.b64decode(it) for it in re.findall('base64,(.*?)"', student)] == [
        png(Picture(2, 2, blue + 3 * black)),
        png(Picture(2, 2, blue + 2 * black + blue)),
    ]
    assert whole.count("<img") == 4
    assert re.findall(r"--asm-view -k (\w+)", student) == ["test_double", "test_flag"]
    assert results[0]["tests"][0]["output"].endswith("pytest --asm-view -k test_double")
    groups = re.findall(r"<h3>(.*?):.*\n(.*)", (out / "index.html").read_text())
    members = {title: re.findall(r">(\w+)</a>", links) for title, links in groups}
    assert (members["Doubles"], members["Draws the flag"]) == (["ann", "bob"], list(DOUBLES))


OVERLAPPING = """
import pytest

@pytest.mark.points(1, visibility="hidden")
def test_sum_secret():
    pass

@pytest.mark.points(1)
def test_sum_all(asm, submission):
    assert asm.load(submission).call("f").value == 1

@pytest.mark.points(1)
def test_sum(asm, submission):
    assert asm.load(submission).call("f").value == 2

@pytest.mark.points(1, requires="test_sum")
@pytest.mark.parametrize("n", [3])
def test_more(n):
    pass
"""


def test_a_report_names_just_the_test_that_failed_and_no_case_of_one_not_tried(write, grade):
    result = grade(write("course/test_lab.py", OVERLAPPING), write("lab.s", "f: mov x0, #0\nret\n"))
    _, first, second, third = (each.get("output", "") for each in result["tests"])
    assert first.endswith("-k test_sum_all")
    assert second.endswith('-k "test_sum and not test_sum_all"')
    assert third == 'this was not tried, because it needs "test_sum"'

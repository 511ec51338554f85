"""An instructor's own assignment, for one submission."""

import os
import stat
import zipfile

import pytest

from tests.support import asmlab


def test_the_result_is_gradescopes(grade, assignment, write, work):
    result = grade(assignment, write("lab.asm", work("goodbye")))
    assert result["score"] == 3
    rows = [
        (each["name"], each["score"], each["max_score"], each["status"]) for each in result["tests"]
    ]
    assert rows == [("Doubles a number", 3, 3, "passed"), ("Says hello", 0, 1.5, "failed")]
    assert "goodbye" in result["tests"][1]["output"]
    assert os.listdir("course") == ["test_lab.py"]


def test_one_failing_case_fails_the_item_and_what_requires_it_says_so(
    grade, assignment, write, work
):
    first, second = grade(assignment, write("lab.asm", work(body="li $v0, 2")))["tests"]
    assert first["output"].startswith("with 20: expected 40, but got 2")
    assert second["output"] == 'this was not tried, because it needs "Doubles a number"'


def test_doubt_is_flagged_for_review(grade, assignment, write, work):
    done = grade(assignment, write("lab.asm", work("hola")), as_json=False)
    assert "? / 1.5 REVIEW Says hello" in done.stdout
    assert "3 / 4.5 so far; a person must review this" in done.stdout


def test_a_build_error_is_shown_at_the_students_own_line(grade, assignment, write, work):
    result = grade(assignment, write("deep/lab.asm", work(body="frob $v0")))
    assert result["score"] == 0
    assert "\nlab.asm:9: error" in result["tests"][0]["output"]


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("def test_x(:", "SyntaxError"),
        ("def test_x(): pass", "no test has a mark"),
        ("def test_x(): 'Same'\ndef test_y(): 'Same'", "title of an earlier test"),
        ("import pytest\n@pytest.mark.points(1, requires='y')\ndef test_x(): pass", "requires y"),
        ("import pytest\n@pytest.mark.points('many')\ndef test_x(): pass", "needs a number"),
    ],
)
def test_a_broken_assignment_is_refused_and_nobody_is_scored(grade, write, work, source, said):
    done = grade(write("test_bad.py", source), write("lab.asm", work()), as_json=False)
    assert (done.returncode, done.stdout) == (125, "")
    assert said in done.stderr
    assert "[bad-assignment]" in done.stderr


def test_a_zip_as_students_make_them_is_graded(grade, assignment, write, work, zipped):
    files = {"My Lab/LAB.ASM": work(), "My Lab/notes.txt": "", "__MACOSX/My Lab/._LAB.ASM": b"\0\5"}
    assert grade(assignment, write("x.zip", zipped(files)))["score"] == 4.5


def test_unsafe_zips_are_refused_and_the_rest_of_the_class_is_graded(
    grade, assignment, write, work, zipped
):
    link = zipfile.ZipInfo("lab.asm")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    write("class/good.asm", work())
    write("class/dots.zip", zipped({"lab.asm": work(), "../../escaped": ""}))
    write("class/absolute.zip", zipped({os.path.abspath("escaped"): ""}))
    write("class/link.zip", zipped({link: os.path.abspath("class/good.asm")}))
    write("class/huge.zip", zipped({"lab.asm": bytes(40 << 20)}))
    write("class/many.zip", zipped({f"{n}.asm": "" for n in range(1001)}))
    os.symlink("good.asm", "class/copy.asm")
    write("class/corrupt.zip", b"PK not really")
    results = {each["name"]: each for each in grade(assignment, "class")}
    assert results.pop("good")["score"] == 4.5
    assert "[bad-file]" in results.pop("corrupt")["output"]
    assert len(results) == 6
    assert all(
        each["score"] == 0 and "[unsafe-submission]" in each["output"] for each in results.values()
    )
    assert not os.path.exists("escaped")


def test_arguments_in_the_wrong_order_are_explained(write):
    assert (
        "the assignment comes before" in asmlab("grade", write("a.asm", "nop"), "twentyone").stderr
    )


def test_a_tool_that_is_missing_here_costs_the_student_nothing_yet(assignment, write, work):
    source, bare = write("lab.asm", work()), {**os.environ, "PATH": os.getcwd()}
    done = asmlab("grade", assignment, source, "--no-sandbox", env=bare)
    assert "? / 3   REVIEW Doubles a number" in done.stdout
    assert "[missing-tool]" in done.stdout


@pytest.mark.parametrize("files", [{"a/lab.asm": "nop", "b/lab.asm": "nop"}, {"lab.pdf": "%PDF"}])
def test_a_zip_with_two_programs_or_none_is_for_a_person(grade, assignment, write, zipped, files):
    for name in ("ann", "bob"):
        write(f"class/{name}.zip", zipped(files))
    assert "2 to review" in grade(assignment, "class", as_json=False).stdout

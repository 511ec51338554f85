"""A score is for the student's own assembly, and never pays for the assignment's mistakes."""

import pytest

TWICE = ".global twice\ntwice: add x0, x0, x0\nret\n"
STRLEN = ".global strlen\nstrlen: mov x0, #5\nret\n"
CUBE = ".global cube\ncube: cbz x0, 1f\nb square\n1: ret\n"
IN_C = "int twice(int n) { return 2 * n; }\nint square(int n) { return 27; }\n"
IN_C += "int cube(int n) { return 27; }\nunsigned long strlen(const char *s) { return 5; }\n"
DRIVER = """
#include <stdio.h>
int twice(int), cube(int);
unsigned long strlen(const char *);
int main(int argc, char **argv) {
    printf("%d", *argv[1] == 't' ? twice(21) : *argv[1] == 'c' ? cube(3) : (int)strlen("hello"));
}
"""
ITEMS = """
import pytest
@pytest.mark.points(1)
def test_twice(asm, submission):
    assert asm.load(submission).call("twice", 21).int32 == 42
@pytest.mark.points(1)
def test_cube(asm, submission):
    assert asm.load(submission).call("cube", 3).int32 == 27
@pytest.mark.points(1)
def test_strlen(asm, submission):
    assert asm.load(submission).call("strlen", "hello").int32 == 5
"""
DRIVEN = """
@pytest.mark.points(1)
def test_driven_{0}(asm, submission):
    assert asm.run(submission, link="{2}", args=["{0}"], stdin="{0}").stdout == "{1}"
"""


def assignment_with(write, driver):
    answers = {"twice": 42, "cube": 27, "strlen": 5}
    driven = "".join(DRIVEN.format(*each, driver) for each in answers.items())
    return write("course/test_lab.py", ITEMS + driven)


def marks(result):
    return "".join("?" if "tags" in it else str(int(it["score"])) for it in result["tests"])


def test_only_assembly_earns_and_a_missing_function_costs_its_own_items(grade, write):
    write("course/driver.c", DRIVER)
    students = {
        "alone": ({"lab.s": TWICE}, "100100"),
        "calls_libc": ({"lab.s": TWICE + "count: b strlen\n"}, "100100"),
        "c_version": ({"lab.s": TWICE + CUBE, "lab.c": IN_C}, "100100"),
        "c_helper": ({"lab.s": TWICE + CUBE + STRLEN, "more.c": IN_C}, "1?11?1"),
        "c_main": ({"a.s": TWICE, "b.s": STRLEN, "main.c": IN_C + "int main() {}"}, "101101"),
        "c_only": ({"lab.c": IN_C}, "000000"),
        "no_square": ({"lab.s": TWICE + CUBE + STRLEN}, "101101"),
    }
    for name, (files, _) in students.items():
        for file, text in files.items():
            write(f"class/{name}/{file}", text)
    results = {each["name"]: each for each in grade(assignment_with(write, "driver.c"), "class")}
    assert {name: marks(it) for name, it in results.items()} == {
        name: expected for name, (_, expected) in students.items()
    }
    assert "no label `square`" in results["no_square"]["tests"][4]["output"]


def test_a_driver_that_uses_only_libc_earns_nothing(grade, write):
    source = (
        '#include <stdio.h>\n#include <string.h>\nint main() { printf("%zu", strlen("hello")); }'
    )
    write("course/driver.c", source)
    tests = write("course/test_lab.py", "import pytest" + DRIVEN.format("strlen", 5, "driver.c"))
    write("class/ann.s", TWICE)
    write("class/bob.s", TWICE + STRLEN)
    assert [marks(each) for each in grade(tests, "class")] == ["0", "1"]


def test_a_missing_mars_function_costs_its_own_items(grade, write):
    write(
        "course/driver.asm",
        ".globl main\nmain: li $v0, 12\nsyscall\nli $a0, 21\nbeq $v0, 't', t\nbeq $v0, 'c', c\n"
        "jal strlen\nb show\nc: jal cube\nb show\nt: jal twice\n"
        "show: move $a0, $v0\nli $v0, 1\nsyscall\nli $v0, 10\nsyscall\n",
    )
    source = (
        ".globl twice, cube, strlen\ntwice: add $v0, $a0, $a0\njr $ra\ncube: bnez $a0, square\n"
    )
    result = grade(assignment_with(write, "driver.asm"), write("lab.asm", source))
    assert marks(result) == "100100"
    assert "no label `square`" in result["tests"][1]["output"]
    assert "no label `strlen`" in result["tests"][5]["output"]


@pytest.mark.parametrize(
    ("call", "named"),
    [
        ('asm.run(submission, link="drivr.c")', "did you mean"),
        ('asm.run(submission, link="broken.c")', "broken.c:1"),
        ('asm.load(submission, link="broken.s")', "broken.s:1"),
        ('asm.run(submission, link="headless.c")', "lab.h"),
        ("asm.run(submission)", "main.c:2"),
        ('asm.load(submission, include="headers")', "headers"),
        ('asm.load("model.s")', "model.s"),
        ('asm.load("broken.s")', "broken.s:1"),
        ('asm.run("crashes.s")', "crashes.s failed"),
        ('asm.load("crashes.s").call("twice")', "crashes.s failed"),
        ('asm.load(submission, target="x86")', "x86"),
        ('asm.load(submission, cpu="z80")', "z80"),
        ('asm.load(submission, stdn="")', "stdn"),
        ('asm.load(submission).call("twice", timeout=1)', "timeout"),
    ],
)
def test_the_assignments_mistake_is_said_once_and_stops_grading(grade, write, call, named):
    write("course/driver.c", DRIVER)
    write("course/broken.c", "int main( {\n")
    write("course/headless.c", '#include "lab.h"\n')
    write("course/broken.s", "mov x0, x99, x1\n")
    write("course/crashes.s", ".global _start\n_start: mov x0, #0\nldr x0, [x0]\n")
    write("course/provided/main.c", "int twice(int);\nint main() { return twice(1) }\n")
    tests = f"import pytest\n@pytest.mark.points(1)\ndef test_it(asm, submission):\n    {call}\n"
    done = grade(write("course/test_lab.py", tests), write("lab.s", TWICE), as_json=False)
    assert (done.returncode, done.stdout, done.stderr.count("[bad-assignment]")) == (125, "", 1)
    assert named in done.stderr


def test_a_name_that_the_driver_misspells_is_not_charged(grade, write):
    write("course/driver.c", DRIVER.replace("twice(21)", "twise(21)"))
    result = grade(assignment_with(write, "driver.c"), write("lab.s", TWICE + STRLEN))
    assert marks(result) == "101?01"


def test_work_in_the_wrong_language_is_not_the_drivers_fault(grade, write):
    write("course/driver.c", DRIVER)
    source = write("lab.asm", "twice: add $v0, $a0, $a0\njr $ra\n")
    assert marks(grade(assignment_with(write, "driver.c"), source)) == "100000"


HEADER_DRIVER = """
#include <stdio.h>
#include <string.h>
int twice(int);
int main(int argc, char **argv) { printf("%d", twice(0) + (int)strlen(argv[1])); }
"""
ASSEMBLY_DRIVER = """
.global main
main: stp x29, x30, [sp, -16]!
ldr x0, [x1, 8]
bl strlen
bl twice
lsr x1, x0, 1
adr x0, form
ldp x29, x30, [sp], 16
b printf
form: .asciz "%d"
"""


@pytest.mark.parametrize(
    ("driver", "item", "model", "mark"),
    [
        ("driver.c", "strlen", TWICE + STRLEN, "0"),
        ("driver.s", "strlen", TWICE + STRLEN, "0"),
        ("driver.c", "strlen", None, "?"),
        ("driver.c", "length", TWICE + STRLEN, "?"),
        ("driver.c", "strlen", TWICE, "1"),
        ("driver.s", "length", None, "1"),
    ],
)
def test_libc_answers_no_function_that_the_assignment_sets(grade, write, driver, item, model, mark):
    write("course/driver.c", HEADER_DRIVER)
    write("course/driver.s", ASSEMBLY_DRIVER)
    if model:
        write("course/solution/lab.s", model)
    tests = write("course/test_lab.py", "import pytest" + DRIVEN.format(item, 6, driver))
    assert marks(grade(tests, write("lab.s", TWICE))) == mark


ONE_ITEM = """
import pytest
@pytest.mark.points(1)
def test_it(asm, {}):
    {}
"""
INCLUDING = '.include "n.inc"\n.global main\nmain: mov x0, N\nb twice\n.include "lab.s"\n'


@pytest.mark.parametrize(
    "run",
    [
        'asm.run("driver.s", include=submission.parent)',
        'asm.run("driver.s")',
        'asm.run(submission.with_name("other.s"), link="linked.s")',
        "asm.run(joined)",
    ],
)
def test_a_students_text_is_confined_however_it_reaches_a_build(grade, write, run):
    write("course/driver.s", INCLUDING)
    write("course/linked.s", INCLUDING + ".data\n.quad other\n")
    write("course/n.inc", ".equ N, 21\n")
    secret = write("private/answer.s", TWICE).absolute()
    joins = (
        'joined = tmp_path / "all.s"; '
        'joined.write_text(".global main\\nmain: mov x0, 21\\nb twice\\n" + submission.read_text())'
    )
    tests = write(
        "course/test_lab.py",
        ONE_ITEM.format("submission, tmp_path", f"{joins}; assert {run}.status == 42"),
    )
    crashes = "twice: mov x0, 0\nldr x0, [x0]\n"
    for name, text in {"ann": TWICE, "bob": f'.include "{secret}"\n', "cy": crashes}.items():
        write(f"class/{name}/lab.s", text)
        write(f"class/{name}/other.s", ".global other\nother: ret\n")
    ann, bob, cy = grade(tests, "class")
    assert (marks(ann), bob["score"], marks(cy)) == ("1", 0, "0")
    assert "outside the submission" in bob["tests"][0]["output"]


def test_a_file_that_may_be_the_one_asked_for_is_for_a_person(grade, write):
    students = {
        "copies": ({"a/sum.s": TWICE, "b/sum.s": TWICE}, "1"),
        "old_below": ({"sum.s": TWICE, "old/sum.s": CUBE}, "1"),
        "two_versions": ({"draft/sum.s": CUBE, "final/sum.s": TWICE}, "?"),
        "downloaded": ({"sum (1).s": TWICE}, "?"),
        "notepad": ({"sum.s.txt": TWICE}, "?"),
        "another": ({"summary.s": TWICE, "sum.c": IN_C}, "?"),
    }
    for name, (files, _) in students.items():
        for file, text in files.items():
            write(f"class/{name}/{file}", text)
    call = 'assert asm.load(handed_in("sum.s")).call("twice", 2).value == 4'
    results = grade(write("course/test_lab.py", ONE_ITEM.format("handed_in", call)), "class")
    assert {it["name"]: marks(it) for it in results} == {n: it for n, (_, it) in students.items()}

"""The files in the autograder's zip."""

from importlib.metadata import version

import pytest

from harness.diagnostics import Refusal
from harness.grading.assignment import find_assignment
from harness.grading.exercises import exercises_of
from harness.grading.packing import pack
from harness.grading.sandbox import Unconfined

TEST = """import pathlib, sys, pytest
HERE = pathlib.Path(__file__).parent
@pytest.mark.points(1)
@pytest.mark.parametrize("n", [1, 2])
def test_it(asm, submission, n):
    {}
"""
TWICE = ".global twice\ntwice: add w0, w0, w0\nret\n"
CASES = "assert asm.load(submission).call('twice', n).int32 == int((HERE / {}).read_text())"


@pytest.fixture
def packed(write):
    def packed(body, files):
        for name, content in {"course/test_lab.py": TEST.format(body), **files}.items():
            write(name, content)
        return pack(find_assignment("course/test_lab.py"), Unconfined)

    return packed


@pytest.mark.parametrize("model", ["course/lab.s", "course/solution/lab.s", "elsewhere.s"])
@pytest.mark.parametrize("name", ["f'case{n}.json'", "'.'.join(['case' + str(n), 'json'])"])
def test_it_holds_the_data_and_not_the_model_or_the_class(packed, model, name):
    files = {"course/case1.json": "2", "course/case2.json": "4", model: TWICE}
    files |= {"course/class/ann.s": TWICE, "course/roster.csv": ""}
    body = f"(HERE / {name}).read_text(); {CASES.format(name)}"
    result = packed(body, files)
    assert result.companions == ["case1.json", "case2.json"]
    assert result.grade.earned == (model != "elsewhere.s")


@pytest.mark.parametrize("model", ["course/solution/lab.s", "elsewhere.s"])
def test_a_shared_driver_keeps_its_place_and_brings_its_header(packed, model):
    driver = '#include "n.h"\nint twice(int);\nint main(void) { return twice(N); }\n'
    files = {"common/driver.c": driver, "common/n.h": "#define N 21\n", model: TWICE}
    result = packed("assert asm.run(submission, link='../common/driver.c').status == 42", files)
    assert result.companions == ["common/driver.c", "common/n.h"]
    assert result.test == "course/test_lab.py"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("assert asm.load(submission).call('twice', n).int32 == 2", 'does not pass "test_it"'),
        ("open(HERE / 'gone.json')", "FileNotFoundError"),
        ("open('TOP/far/n')", "far/n by a path that only this machine has"),
        ("asm.load(submission, include='solution')", "is copied to each submission"),
        ("assert (HERE.parent / 'far').is_dir()", "with only the files in the zip"),
    ],
)
def test_a_zip_that_would_grade_wrongly_or_show_the_model_is_refused(packed, tmp_path, body, words):
    with pytest.raises(Refusal, match=words):
        packed(body.replace("TOP", str(tmp_path)), {"course/solution/lab.s": TWICE, "far/n": ""})


def test_a_package_that_the_tests_import_is_installed_with_them(packed):
    result = packed("import json, helper", {"course/helper.py": "from jinja2 import Template"})
    assert [each.lower() for each in result.packages] == [f"jinja2=={version('jinja2')}"]


def test_without_the_model_it_still_knows_which_functions_are_set(packed, write):
    model = TWICE + ".global strlen\nstrlen: ret\n"
    result = packed("'strlen counts'", {"course/solution/lab.s": model})
    for name, content in result.files.items():
        write(f"unzipped/{name}", content)
    assert exercises_of(find_assignment("unzipped/test_lab.py")).certain == ("strlen",)

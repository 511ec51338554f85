import io
import json
import zipfile

import pytest

from tests.support import asmlab, sandbox_flags

ASSIGNMENT = '''
import pytest

@pytest.mark.points(3)
@pytest.mark.parametrize("n", [1, 20])
def test_doubles(asm, submission, n):
    """Doubles a number

    More words that are not the title.
    """
    assert asm.load(submission).call("double", n).value == 2 * n

@pytest.mark.points(1.5, requires="test_doubles")
def test_greets(asm, submission, review):
    """Says hello"""
    said = asm.run(submission, timeout=1).stdout
    if "hola" in said:
        review("this may be a greeting")
    assert said == "hello", said
'''


@pytest.fixture
def assignment(write):
    return write("course/test_lab.py", ASSIGNMENT)


@pytest.fixture
def work():
    """A MARS submission for that assignment."""

    def work(greeting="hello", body="add $v0, $a0, $a0"):
        main = "main: la $a0, s\nli $v0, 4\nsyscall\nli $v0, 10\nsyscall\n"
        return f'.data\ns: .asciiz "{greeting}"\n.text\n{main}double: {body}\njr $ra\n'

    return work


@pytest.fixture
def zipped():
    def zipped(files):
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return content.getvalue()

    return zipped


@pytest.fixture(scope="session")
def grade():
    def grade(*words, as_json=True):
        done = asmlab("grade", *words, *sandbox_flags(), *["--format=json"] * as_json)
        return json.loads(done.stdout) if as_json else done

    return grade

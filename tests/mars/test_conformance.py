"""Programs with the output of the real MARS. tests/programs/mars/README.md has the format."""

import re
import shutil
import sys

import pytest

from harness.diagnostics import KILLED_BY_SIGNAL
from tests.support import PROGRAMS, refusal

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FOLDER = PROGRAMS / "mars"
CASES = sorted(path.parent.relative_to(FOLDER).as_posix() for path in FOLDER.glob("*/*/main.asm"))
DIALECTS = {"MARS 4.5": "mars", "Pitt MARS 2018": "pitt-2018", "Pitt MARS 2024": "pitt-2024"}

# Where we differ on purpose: what we print.
OUR_OUTPUT = {
    "quirks/branch-immediate-wraparound": "5 <= max branched = 1\n5 > max branched = 0\n",
    "quirks/eqv-character-literal": "*",
    "quirks/label-ending-in-e": "2",
    "quirks/file-name-in-use": (
        "read a missing file = -1\nthen create it = 3\n"
        "create another = 4\nopen that one again = 5\n"
    ),
}
PARTLY_MATCHED = ["quirks/at-and-code-addresses", "quirks/float-out-of-range"]
MATCHED = [name for name in CASES if name not in (*OUR_OUTPUT, *PARTLY_MATCHED)]


def expectation(name):
    return tomllib.loads((FOLDER / name / "expect.toml").read_text())


def with_outcome(outcome):
    return [name for name in MATCHED if expectation(name)["outcome"] == outcome]


def recorded(name):
    return (FOLDER / name / "stdout").read_bytes().decode()


@pytest.fixture
def program(name, tmp_path, monkeypatch):
    """The case's main file, in a copy of its folder that is also the working folder."""
    folder = shutil.copytree(FOLDER / name, tmp_path / "case")
    monkeypatch.chdir(folder)
    return folder / "main.asm"


@pytest.fixture
def result(asm, name, program):
    stdin, args = program.with_name("stdin"), program.with_name("args")
    return asm.run(
        program,
        stdin=stdin.read_bytes() if stdin.exists() else b"",
        args=args.read_text().splitlines() if args.exists() else [],
        timeout=120,
        **({"start": "top"} if name == "memory/start-at-top" else {}),
    )


def test_no_case_is_missing():
    assert len(CASES) == 151


@pytest.mark.parametrize("name", with_outcome("exit"))
def test_a_program_prints_and_exits_as_in_mars(asm, name, program, result):
    expected = expectation(name)
    assert (result.stdout, result.status) == (recorded(name), expected["status"])
    assert bool(result.stderr) == (name == "syscalls/standard-descriptors")
    if name != "memory/start-at-top":
        assert asm.image(program).executable.dialect == DIALECTS[expected["oracle"]]


@pytest.mark.parametrize("name", with_outcome("runtime-error"))
def test_a_crash_keeps_the_output_and_names_the_line_that_mars_does(name, result):
    assert result.stdout == recorded(name)
    assert result.status > KILLED_BY_SIGNAL
    line = expectation(name).get("line", r"\d+")
    assert re.search(rf"(?m)^main\.asm:{line}: (error|note): ", result.stderr), result.stderr


@pytest.mark.parametrize("name", with_outcome("assembly-error"))
def test_a_refusal_names_the_line_that_mars_does(name, program):
    expected, first = expectation(name), refusal(program)[0]
    place = (str(program.with_name(expected.get("file", "main.asm"))), expected["line"])
    assert place in [first.place, *(note.place for note in first.notes)]


@pytest.mark.parametrize("name", OUR_OUTPUT)
def test_a_bug_of_mars_is_not_copied(name, result):
    assert (result.stdout, result.status) == (OUR_OUTPUT[name], 0)


@pytest.mark.parametrize("name", ["quirks/float-out-of-range"])
def test_conversions_out_of_range_match_but_a_computed_nan_has_other_bits(name, result):
    assert result.stdout == recorded(name).replace("0x7fc00000", "0x7fbfffff")


@pytest.mark.parametrize("name", ["quirks/at-and-code-addresses"])
def test_code_starts_where_it_does_in_mars_but_has_other_lengths(name, result):
    ours, theirs = result.stdout.splitlines(), recorded(name).splitlines()
    assert ours[:2] == theirs[:2]
    assert ours[2:5] != theirs[2:5]
    assert ours[6:] == theirs[6:]

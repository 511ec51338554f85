"""The mistakes that are made in a solution, and the verdicts on them."""

import json

import pytest

from harness.arch import TARGETS
from harness.authoring import verification
from harness.authoring.mutants import Slip, find_mutants
from harness.authoring.template import new_assignment
from harness.files import write_folder
from harness.grading.assignment import find_assignment
from harness.grading.sandbox import Unconfined
from harness.toolchain import builder
from harness.toolchain.executable import Options
from tests.support import asmlab

TESTS = """\
import pytest

@pytest.mark.points(3)
def test_counts(asm, submission):
    assert asm.load(submission, timeout=400).call("f", 2).value == 0

@pytest.mark.points(1)
def test_builds(asm, submission):
    asm.load(submission)
"""
SELECTED = """\
import pathlib, pytest

@pytest.mark.points(1)
def test_source(submission):
    with pathlib.Path(__file__).with_name("seen").open("a") as seen:
        seen.write(submission.read_text())
    assert "#4" not in submission.read_text()

@pytest.mark.points(1)
def test_f(asm, submission):
    assert asm.load(submission).call("f").value >= 3
"""
SOLUTION = "f: sub x0, x0, x0\n1: cbnz x0, 1b\nret\nmul x0, x0, x0\n"


def mutants_of(path, **options):
    executable = builder.build(path, Options(**options), needs_entry=False)
    found = find_mutants([executable], path.parent)
    return [(each.slip, *(" ".join(text.split()) for _, text in each.edits)) for each in found]


@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_a_new_assignment_is_for_its_target_and_has_mutants(tmp_path, target):
    write_folder(tmp_path / "lab", new_assignment("lab", target))
    assert f'TARGET = "{target.name}"' in (tmp_path / "lab/test_lab.py").read_text()
    (solution,), (starter,) = (list(tmp_path.glob(f"lab/{it}/lab.*")) for it in ("so*", "st*"))
    assert len(mutants_of(solution, target=target.name)) > len(mutants_of(starter)) > 0


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_each_kind_of_mistake_is_made_in_mips_as_it_was_written(write, ending):
    lines = [
        ".eqv LIMIT 10",
        "f: sw $s0, 0($sp)",
        "top:\tlb  $s0, 4($a0)  # lb 4",
        "blt $s0, LIMIT, top",
        "nop",
        "j next",
        "next: lw $s0, 0($sp)",
        "jr $31",
    ]
    path = write("lab.asm", ending.join(lines).encode())
    assert mutants_of(path) == [
        (Slip.BOUNDARY, "ble $s0, LIMIT, top"),
        (Slip.SAVE, "f:", "next:"),
        (Slip.SIGN, "top: lbu $s0, 4($a0) # lb 4"),
        (Slip.SIGN, "bltu $s0, LIMIT, top"),
        (Slip.STRIDE, "top: lb $s0, 1($a0) # lb 4"),
        (Slip.STRIDE, "top: lb $s0, 8($a0) # lb 4"),
        (Slip.STRIDE, "top: lh $s0, 4($a0) # lb 4"),
        (Slip.STRIDE, "top: lw $s0, 4($a0) # lb 4"),
        (Slip.CONSTANT, ".eqv LIMIT 11"),
        (Slip.CONSTANT, ".eqv LIMIT 9"),
        (Slip.FLIP, "bge $s0, LIMIT, top"),
        (Slip.DELETION, "top: # lb 4"),
        (Slip.DELETION, ""),
        (Slip.DELETION, ""),
    ]


def test_any_instruction_can_have_the_wrong_condition_in_either_syntax(write):
    lines = ["f: ldrltb r0, [r1]", "blne f", "bls f", ".syntax unified", "ldrheq r0, [r1]", "bx lr"]
    found = mutants_of(write("lab.s", "\n".join(lines)))
    assert [each for each in found if each[0] is not Slip.DELETION] == [
        (Slip.BOUNDARY, "f: ldrleb r0, [r1]"),
        (Slip.BOUNDARY, "blo f"),
        (Slip.SIGN, "f: ldrlob r0, [r1]"),
        (Slip.SIGN, "f: ldrltsb r0, [r1]"),
        (Slip.SIGN, "ble f"),
        (Slip.SIGN, "ldrsheq r0, [r1]"),
        (Slip.STRIDE, "f: ldrlt r0, [r1]"),
        (Slip.STRIDE, "f: ldrlth r0, [r1]"),
        (Slip.STRIDE, "ldrbeq r0, [r1]"),
        (Slip.FLIP, "f: ldrgeb r0, [r1]"),
        (Slip.FLIP, "bleq f"),
        (Slip.FLIP, "bhi f"),
        (Slip.FLIP, "ldrhne r0, [r1]"),
    ]


def test_a_list_loses_each_register_that_its_function_changes(write):
    """r5 and r6 are only padding."""
    text = "f: push {r4-r6, lr}\nmov r4, r0\nbl g\npop {r4-r6, pc}\n"
    text += "g: stmfd sp!, {r7}\nmov r7, r0\nldr r7, [sp], #4\nbx lr\n"
    found = mutants_of(write("lab.s", f".global f, g\n{text}"))
    assert [each[1:] for each in found if each[0] is Slip.SAVE] == [
        ("f: push {r4, r5, r6}", "pop {r4, r5, r6}; bx lr"),
        ("f: push {r5, r6, lr}", "pop {r5, r6, pc}"),
        ("g:", ""),
    ]


def test_verify_reports_free_points_and_survivors_and_stops_a_hang_by_steps(write):
    """Without its first line the solution spins, and the test would wait 400 seconds."""
    write("solution/lab.s", SOLUTION)
    write("starter/lab.s", "f: mov x0, #1\nret\n")
    done = asmlab("verify", write("test_lab.py", TESTS))
    assert done.returncode == 0
    assert "The starter gets 1 / 4, for nothing:\n   1 / 1   test_builds\n" in done.stdout
    assert "solution/lab.s:2: a deleted line loses no points\n    2 - 1: cbnz" in done.stdout
    assert "solution/lab.s: no test reaches line 4" in done.stdout
    assert "lab.s:4" not in done.stdout
    assert "The tests catch 3 of 5 mutants." in done.stdout


def test_a_mutant_meets_the_cases_that_reach_it_first_and_survives_only_all(write, monkeypatch):
    """test_source reaches no function, and no case reaches h."""
    monkeypatch.setattr(verification, "_WORTH_SELECTING", 1)
    write("solution/lab.s", ".global f, g, h\nf: mov x0, #3\nret\ng: ret\nh: mov x0, #1\nret\n")
    tests = write("test_lab.py", SELECTED)
    trial = verification.Verification(find_assignment(str(tests)), Unconfined)
    trial.mutants = [each for each in trial.mutants if each.slip is Slip.CONSTANT]
    killed = dict(trial.try_mutants())
    verdicts = {each.change: is_killed for each, is_killed in killed.items()}
    assert verdicts == {
        "f: mov x0, #2": True,
        "f: mov x0, #4": True,
        "h: mov x0, #0": False,
        "h: mov x0, #2": False,
    }
    assert trial.unreached(killed) == {("lab.s", 5)}
    seen = tests.with_name("seen").read_text()
    assert ("f: mov x0, #2" in seen, "f: mov x0, #4" in seen) == (False, True)


def test_a_solution_that_loses_points_gives_status_1_and_no_mutants(write):
    write("solution/lab.s", "f: ret\n")
    done = asmlab("verify", write("test_lab.py", TESTS), "--format", "json")
    expected = {"max_score": 4, "solution": 1, "starter": None, "mutants": []}
    assert (done.returncode, json.loads(done.stdout)) == (1, expected)


def test_two_runs_that_disagree_give_status_1(write):
    write("solution/lab.s", "f: ret\n")
    flaky = "def test_once():\n    (pathlib.Path(__file__).parent / 'ran').mkdir()\n"
    tests = write("test_lab.py", f"import pathlib, pytest\n@pytest.mark.points(1)\n{flaky}")
    done = asmlab("verify", tests)
    assert (done.returncode, "differs on: test_once" in done.stdout) == (1, True)


def test_new_overwrites_nothing(write):
    mine = write("lab/notes.txt", "mine")
    done = asmlab("new", "lab", "--target", "mips")
    assert (done.returncode, list(mine.parent.iterdir())) == (125, [mine])

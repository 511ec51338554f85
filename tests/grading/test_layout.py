"""One submission, a class, or a refusal."""

import random
from pathlib import Path

import pytest

from harness.diagnostics import Refusal
from harness.grading.intake.layout import find_submissions
from harness.grading.intake.unpacking import unpack

SOURCES = {
    "program": ".global main\nmain: nop\nloop: ret\n",
    "caller": ".global main\nmain: bl helper\nloop: ret\n",
    "includer": '.include "MACROS.asm"\nmain: done\n',
    "macros": ".macro done\n.end_macro\n",
    "helper": ".global helper\nhelper: nop\nloop: ret\n",
    "twice": "twice: ret\ncube: bl square\n",
    "whole": "twice: ret\ncube: bl square\nsquare: ret\n",
    "c": "int helper(void) { return 1; }\n",
    "driver": "int helper(void);\nint main(void) { return helper(); }\n",
}


def files_of(layout):
    return {name: SOURCES[kind] for name, kind in (each.split("=") for each in layout.split())}


def reading(path, wanted=""):
    try:
        found = find_submissions(Path(path).absolute(), "lab4", wanted)
    except Refusal as refusal:
        assert "program.toml" in refusal.diagnostics[0].tip
        return "refused"
    return " ".join(each.name for each in found.submissions) if found.is_class else "one"


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("game.s=caller maths.s=helper", "one"),
        ("game.asm=includer Macros.asm=macros", "one"),
        ("main.s=caller helpers.s=helper lib/more.s=twice", "one"),
        ("src/lab4.s=caller lib/maths.s=helper", "one"),
        ("lab4.s=program lab4_old.s=program backup/lab4.s=program", "one"),
        ("lab4.s=helper lab4.c=c", "one"),
        ("sum.s=helper try.c=driver", "one"),
        ("part1.s=program part2.s=program", "one"),
        ("q1/a.s=program q2/a.s=program", "one"),
        ("lab4a.s=program lab4b.s=program", "one"),
        ("ann.s=program bob.s.txt=program", "ann bob"),
        ("ann.s=twice bob.s=whole", "ann bob"),
        ("ann.s=helper bob.s=helper cy.c=c", "ann bob cy"),
        ("ann.s=twice bob/lab4.s=whole", "ann bob"),
        ("ann.s=twice bob/lab4.s=whole cy/lab4.s=twice", "ann bob cy"),
        ("lab4.s=twice bob/lab4.s=whole cy/lab4.s=twice", "bob cy lab4"),
        ("lab4_ann.s=twice lab4_bob.s=twice", "lab4_ann lab4_bob"),
        ("1001.s=twice 1002.s=twice", "1001 1002"),
        ("p1001/a.s=twice p1002/b.s=helper", "p1001 p1002"),
        ("ann/lab4.s=program", "ann"),
        ("ann.zip=c ann.s=program", "ann.s ann.zip"),
        ("lab4.s=twice bob/lab4.s=whole", "refused"),
        ("lab4.s=twice bob.s=whole", "refused"),
        ("ann.s=twice bob/a.s=helper", "refused"),
        ("sum.s=twice max.s=helper", "refused"),
        ("ann.s=helper bob.c=c", "refused"),
        ("ann.asm=includer bob.asm=includer macros.asm=macros", "refused"),
        ("ann.s=helper bob.s=helper driver.s=caller", "refused"),
        ("game/a.s=caller maths/b.s=helper", "refused"),
        ("export/ann/lab4.s=twice export/bob/lab4.s=twice", "refused"),
        ("sum.s=twice max.s=helper program.toml=c", "one"),
    ],
)
def test_a_folder(write, layout, expected):
    for name, text in files_of(layout).items():
        write(f"it/{name}", text)
    assert reading("it") == expected


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("ann.s=twice bob.s=whole", "refused"),
        ("all/ann/lab4.s=program all/bob/lab4.s=program", "refused"),
        ("lab4.s=program bob/lab4.s=program", "refused"),
        ("ann.zip=c bob.zip=c", "refused"),
        ("lab4.s=program trial.s=program old/lab4.s=program", "one"),
        ("sum.s=program max.s=program program.toml=c", "one"),
    ],
)
def test_a_zip(write, zipped, layout, expected):
    assert reading(write("it.zip", zipped(files_of(layout)))) == expected


def test_files_that_the_assignment_asks_for_are_one_hand_in(write):
    for name in ("sum.s", "max.s"):
        write(f"it/{name}", SOURCES["program"])
    assert reading("it", 'handed_in("sum.s"), handed_in("max.s")') == "one"


@pytest.mark.parametrize("seed", range(30))
def test_students_who_share_a_task_are_a_class_however_they_hand_in(write, zipped, seed):
    choose, names = random.Random(seed), ["ann", "bob", "cy", "dee"][: 2 + seed % 3]
    for name in names:
        text = SOURCES[choose.choice(["twice", "whole"])]
        form = choose.choice([".s", "/lab4.s", "/src/mine.s", ".zip"])
        write(f"it/{name}{form}", zipped({"lab4.s": text}) if form == ".zip" else text)
    assert reading("it") == " ".join(names)


@pytest.mark.parametrize(
    ("layout", "cause"),
    [("lab4.c=c", "no assembly source"), ("ann.s=twice bob.s=whole", "the same labels")],
)
def test_a_submission_with_no_one_assembly_program_is_not_guessed_at(tmp_path, layout, cause):
    with pytest.raises(Refusal, match=cause):
        unpack({name: text.encode() for name, text in files_of(layout).items()}, tmp_path, "lab4")

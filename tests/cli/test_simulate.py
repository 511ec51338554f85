import json
import math
import shlex
from collections import Counter

import pytest

from harness.cli.commands.simulate import wilson_interval
from tests.games import models
from tests.support import asmlab, on_terminal

DRAW = "main: li $a0, 0\nli $a1, {bound}\nli $v0, 42\nsyscall\n"
PRINT = "li $v0, 1\nsyscall\nli $v0, 10\nsyscall\n"


def simulate(*words):
    return json.loads(asmlab("simulate", *words, "--format", "json").stdout)


def assert_odds(report, odds):
    assert report["outcomes"].keys() == odds.keys()
    for line, share in odds.items():
        sigma = math.sqrt(share * (1 - share) / report["games"])
        assert report["outcomes"][line] / report["games"] == pytest.approx(share, abs=3.5 * sigma)


def test_game25_keeps_its_odds_and_game_k_is_that_of_seed_k():
    report = simulate("game25", "--games", 5000)
    wins = {
        f"Player {n} wins": share for n, share in enumerate((0.0781, 0.0786, 0.0791, 0.0790), 1)
    }
    assert_odds(report, {"No Winner": 0.6853, **wins})
    games = (models.game25(models.game25_deck(seed)) for seed in range(1, 5001))
    assert report["outcomes"] == Counter(game.splitlines()[-1] for game in games)


@pytest.mark.parametrize(
    ("options", "odds"),
    [([], (0.437749, 0.086010, 0.476241)), (["--stand-at", 0], (0.394812, 0.031614, 0.573574))],
)
def test_twentyone_keeps_its_odds(options, odds):
    report = simulate("twentyone", "--games", 4000, *options)
    assert_odds(report, dict(zip(("You won!", "You tied!", "You lost..."), odds, strict=True)))


def test_every_game_gets_the_same_input_and_many_outcomes_leave_a_remainder(write):
    source = write(
        "sum.asm", DRAW.format(bound=100) + "li $v0, 5\nsyscall\nadd $a0, $a0, $v0\n" + PRINT
    )
    outcomes = simulate(source, "--games", 300, "--stdin", write("input", "1000\n"))["outcomes"]
    assert (len(outcomes), sum(outcomes.values())) == (21, 300)
    assert all(line == "(other)" or 1000 <= int(line) < 1100 for line in outcomes)


@pytest.mark.parametrize(("bug", "status"), [("lw $a0, 0($a0)", 139), ("spin: j spin", 124)])
def test_the_first_bad_seed_is_named_with_a_command_that_replays_it(write, bug, status):
    write("rare.asm", DRAW.format(bound=90) + f"bnez $a0, fine\n{bug}\nfine: " + PRINT)
    first = next(seed for seed in range(1, 999) if models.JavaRandom(seed).below(90) == 0)
    done = asmlab("simulate", "rare.asm", "--games", first + 5, "--timeout", 0.5)
    assert done.returncode == status
    assert f"has seed {first}:\nrare.asm:6: error" in done.stderr
    assert asmlab(*shlex.split(done.stderr.rpartition("replay it: asmlab")[2])).returncode == status


def test_a_terminal_gets_progress_and_a_table():
    with on_terminal("simulate", "game25", "--games", 200, TERM="xterm") as child:
        child.expect_exact("Playing")
        child.expect(r"No Winner +\d+ +\d+\.\d\d% +\d+\.\d\d% - \d+\.\d\d% +[█#]+")


def test_the_interval_is_wilsons():
    assert wilson_interval(0, 100) == pytest.approx((0, 0.0370), abs=1e-4)
    assert wilson_interval(50, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)


@pytest.mark.parametrize("base", ["lui $t0, 0xffff", "li $t0, -1\nsll $t0, $t0, 16"])
def test_a_program_with_a_keyboard_is_played(write, base):
    source = f"main: {base}\nwait: lw $t1, ($t0)\nbeqz $t1, wait\nlw $a0, 4($t0)\n{PRINT}"
    report = simulate(write("key.asm", source), "--games", "3", "--stdin", write("keys", "k"))
    assert (report["outcomes"], report["first_failure"]) == ({str(ord("k")): 3}, None)

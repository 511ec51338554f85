"""Both rubrics from end to end, on real programs."""

import re
import shlex

import pytest

from tests.assignments.variants import SAMPLES, TITLES, grade, losses, variants
from tests.support import ASMLAB, EVERYTHING, ROOT, a_share_of, command

WRITE_TO_STDERR = "MOV X0, #2 ; LDR X1, =digit ; MOV X2, #1 ; MOV X8, #64 ; SVC 0"
VARIANTS = [each for game in TITLES for each in variants(game)]
ROUTINE = [each for each in VARIANTS if each.is_routine]


def replay(reason, folder):
    """Paste the reason's command into a shell, and compare the game with the one it quotes."""
    (typed,) = re.findall(r"^replay it: (.*)", reason, re.MULTILINE)
    script = f'asmlab() {{ {shlex.join(ASMLAB)} "$@"; }}; {typed}'
    result = command(["bash", "-c", script], cwd=folder)
    quoted = re.findall(r"^  \| (.*)", reason.partition("the game:")[2], re.MULTILINE)
    for line in quoted:
        unanswered = re.sub(r"[01]$", "", line).strip()
        assert line == "(nothing)" or unanswered in result.stdout
    assert quoted
    return result


@pytest.mark.parametrize("game", TITLES)
def test_our_own_games_get_full_marks(game):
    result = grade(game, ROOT / "asm" / game)
    assert losses(game, result) == {}
    assert result.earned == {"twentyone": 94, "game25": 100}[game]


@pytest.mark.parametrize(
    "sample",
    a_share_of(sorted(SAMPLES.glob("*/*-correct")), 2),
    ids=lambda it: f"{it.parent.name}-{it.name}",
)
def test_a_correct_sample_loses_nothing(sample):
    game = sample.parent.name
    assert losses(game, grade(game, sample)) == {}


@pytest.mark.parametrize("variant", VARIANTS if EVERYTHING else a_share_of(ROUTINE, 2), ids=str)
def test_a_variant_costs_just_its_own_items_with_a_game_that_replays(variant, tmp_path):
    lost = losses(variant.game, grade(variant.game, variant.write(tmp_path)))
    assert set(lost) == variant.costs
    for name, reason in lost.items():
        if name == "exit" and reason.endswith(" --check"):
            assert re.search(r"(?m)^game25.s:\d+: error: ", reason)
        elif not name.endswith("?") and name != "convention":
            assert reason.startswith("expected: ")
            assert "\nactual:   " in reason
            if variant.is_routine:
                status = replay(reason, tmp_path).returncode
                assert status or name not in ("crash", "exit")


def variant_named(name):
    return next(each for each in VARIANTS if str(each) == name)


def test_a_byte_on_standard_error_does_not_hide_a_fault(tmp_path):
    faulty = variant_named("game25-a-silent-without-a-winner")
    noisy = faulty._replace(edits=f"{faulty.edits} && BL shuffle => {WRITE_TO_STDERR} ; @")
    result = grade("game25", noisy.write(tmp_path))
    assert (set(losses("game25", result)), result.earned) == ({"winner"}, 85)


@pytest.mark.parametrize("status", [124, 139])
def test_an_exit_status_is_not_taken_for_a_hang_or_a_crash(status, tmp_path):
    edits = f"MOV X0, #0 ; MOV X8, #93 => {WRITE_TO_STDERR} ; MOV X0, #{status} ; MOV X8, #93"
    path = variant_named("game25-a-status-1")._replace(edits=edits).write(tmp_path)
    lost = losses("game25", grade("game25", path))
    assert set(lost) == {"exit"}
    assert "--timeout" not in lost["exit"]


def test_a_comment_that_looks_like_a_diagnostic_changes_no_grade(tmp_path):
    faulty = variant_named("twentyone-a-dealer-hits-on-17")
    path = faulty._replace(edits=f"{faulty.edits} && push s2 ; => && pop s2 ; =>").write(tmp_path)
    path.write_text(re.sub(r"(?m)^.*\bs2\b.*", r"\g<0> # [clobbered]", path.read_text()))
    lost = losses("twentyone", grade("twentyone", path))
    assert "[clobbered]" in lost["convention"]
    assert set(lost) == {"convention", "loop"}


def test_every_edit_applies_to_its_sample(tmp_path):
    texts = [each.write(tmp_path).read_text() for each in VARIANTS]
    assert len(set(texts)) == len(VARIANTS)


def test_a_submission_that_seeds_from_the_clock_always_gets_the_same_grade(tmp_path):
    variant = variant_named("twentyone-b-dealer-on-21-wins")
    first, second = (grade("twentyone", variant.write(tmp_path)) for _ in range(2))
    assert first == second
    assert "--set" not in losses("twentyone", first)["check"]


def test_a_dealer_who_plays_out_on_a_stand_costs_the_main_loop_alone():
    result = grade("twentyone", SAMPLES / "faulty" / "dealer-plays-out.asm")
    assert set(losses("twentyone", result)) == {"loop"}

"""A display's settings, `run --screenshot` and `result.screen`."""

import struct
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.systems.display import Display
from harness.systems.mars.dialects import MARS, PITT_2018
from harness.systems.mars.displays import BITMAP, LED, described_in, parse_display
from tests.mars.support import STOP, lines
from tests.support import asmlab, on_terminal, refusal

TORONTO = """\
######## Bitmap Display Configuration ########
# - Unit width in pixels:       32 (update this as needed)
# -Unit height in pixels: 32
# - Display width in pixels:\t128
# - Display height in pixels: 64   # - Base Address for Display: 0x10008000 ($gp)
"""
DRAW = "li $t0, 0x7f123456 | sw $t0, 4($gp) | li $t0, 0xff | sw $t0, 28($gp)"
DRAWN = [[0, 0x123456, 0, 0], [0, 0, 0, 0xFF]]


def read_png(path):
    content = path.read_bytes()
    width, height, bits, kind = struct.unpack(">IIBB", content[16:26])
    assert (bits, kind) == (8, 2)
    data = zlib.decompress(content[content.index(b"IDAT") + 4 :])
    starts = range(1, height * (3 * width + 1), 3 * width + 1)
    return [[int.from_bytes(data[at + 3 * n :][:3], "big") for n in range(width)] for at in starts]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TORONTO, "128x64/32@0x10008000"),
        ("#unit width: 4\n#unit height: 8\n#DISPLAY WIDTH = 256\n", "256x256/4x8@0x10010000"),
        ("# Unit width/height: 8 x 8\n# Based address for display: heap", "512x256/8@0x10040000"),
        ("# Unit Width: 2\n# Unit Height: 2\nli $t0, 0x10008000", "512x256/2@0x10008000"),
        ("# Bitmap Display\n# Set the base address to $gp", "512x256/1@0x10008000"),
        ("# Bitmap Display\nsw $t1, 132($gp)", "512x256/1@0x10008000"),
        ("# Connect the Bitmap Display first", str(BITMAP)),
        ("lw $t0, at # base address for display\n# the display width: 5 columns", "None"),
        ("# Unit width: 0\n# Unit height: 0", "None"),
        ("li $t0, 0xffff0008", "None"),
    ],
)
def test_comments_give_the_settings(text, expected):
    assert str(described_in([text], MARS)) == expected


@pytest.mark.parametrize("base", ["10008000", "268468224", "0x10008000 ($gp)", " $gp", "GP"])
def test_a_base_is_understood_as_people_write_it(base):
    assert parse_display(f"64x64@{base}").base == 0x10008000


def test_pitt_source_that_names_the_leds_has_them():
    assert described_in(["main:", ".eqv DISPLAY_BASE 0xFFFF0008"], PITT_2018) == LED


@given(st.integers(32, 1024), st.integers(32, 1024), st.integers(1, 32), st.integers(1, 32))
def test_settings_read_back_as_they_are_written(width, height, unit_width, unit_height):
    display = Display(width, height, unit_width, unit_height, 0x10008000)
    assert parse_display(str(display)) == display


@pytest.mark.parametrize(
    "text", ["", "256", "64x64/0", "64x64/128", "2048x64", "64x64@0x10008001", "64x64@0x400000"]
)
def test_bad_settings_say_what_is_needed(text, write):
    write("program.toml", f'display = "{text}"')
    [error] = refusal(write("main.asm", lines(STOP)))
    assert (error.code, "display needs" in error.message) == ("bad-settings", True)


@pytest.mark.parametrize(
    ("ending", "status"),
    [("li $a0, 3 | li $v0, 17 | syscall", 3), ("on: j on", 124), ("lw $t0, 0", 139)],
)
def test_a_screenshot_is_taken_however_the_run_ends(write, ending, status):
    path = write("main.asm", TORONTO + lines(f"{DRAW} | {ending}"))
    limit = ["--timeout", "1"] if status == 124 else []
    assert asmlab("run", path, "--screenshot", "shot.png", *limit).returncode == status
    assert read_png(path.with_name("shot.png")) == DRAWN


def test_the_option_wins_over_the_settings_file_and_that_over_comments(asm, write):
    path = write("main.asm", TORONTO + lines(DRAW))
    write("program.toml", 'display = "2x1@gp"')
    assert asm.run(path).screen == [[0, 0x123456]]
    assert asm.run(path, display="1x2@0x10008000").screen == [[0], [0x123456]]
    asmlab("run", path, "--display", "24x8/8@0x10008004", "--screenshot", "shot.png")
    assert read_png(path.with_name("shot.png")) == [[0x123456, 0, 0]]


def test_the_screen_outlasts_an_open_file_and_another_run(asm, write):
    opening = '.data | name: .asciiz "main.asm" | .text | la $a0, name | li $v0, 13 | syscall'
    path = write("main.asm", TORONTO + lines(f"{opening} | {DRAW}"))
    assert [each.screen for each in (asm.run(path), asm.run(path, target="mips"))] == [DRAWN] * 2


def test_a_screen_needs_a_display(run):
    with pytest.raises(AssertionError, match="display="):
        _ = run(DRAW).screen


def test_a_screenshot_replaces_only_a_picture(write):
    path = write("main.asm", lines(DRAW))
    assert "[would-overwrite]" in asmlab("run", path, "--screenshot", path).stderr
    assert path.read_text() == lines(DRAW)


def test_only_a_terminal_is_told_how_to_see_the_display(write):
    write("main.asm", TORONTO + lines(DRAW))
    assert asmlab("run", "main.asm").stderr == ""
    with on_terminal("run", "main.asm") as child:
        child.expect("This program draws.* view main.asm")


def test_the_leds_show_what_was_last_repainted(asm, write):
    paint = "li $t0, 0xffff0000 | li $t1, 5 | sb $t1, 73($t0) | sw $t1, 0($t0) | sb $t1, 8($t0)"
    path = write("main.asm", lines(paint))
    expected = [[0x404040] * 64 for _ in range(64)]
    expected[1][1] = 0x3366FF
    assert asm.run(path, display="led").screen == expected
    asmlab("run", path, "--display", "led", "--screenshot", "shot.png")
    assert read_png(path.with_name("shot.png")) == expected

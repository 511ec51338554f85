"""Playing a game on the page, in real Chromium."""

from tests.view.browser.support import BLACK, GREEN, ORANGE, RED, UNLIT, expect
from tests.view.support import PROGRAMS, Sample


def test_a_game_is_played_rewound_and_played_differently(game, page):
    dot = game(PROGRAMS / "dot.asm")
    dot.push("run")
    expect(dot.picture).to_be_focused()
    page.keyboard.type("d")
    dot.shows(ORANGE, ORANGE, BLACK)  # or the second key might be pressed before this moment
    page.keyboard.type("d")
    dot.shows(ORANGE, ORANGE, ORANGE, BLACK)
    dot.pause()

    dot.click_unit(1)
    expect(page.locator(".line.current")).to_contain_text("# paint")
    dot.shows(ORANGE, BLACK, BLACK)
    page.keyboard.press("s")  # a step, since the game is paused
    dot.shows(ORANGE, ORANGE, BLACK)

    page.locator("#keys").press("q")
    dot.push("run")
    dot.comes_to("Ended with status 0")
    dot.shows(ORANGE, ORANGE, BLACK)


def test_a_breakpoint_stops_a_game(game, page):
    dot = game(PROGRAMS / "dot.asm")
    line = Sample(PROGRAMS / "dot.asm", "").line("paint")
    page.locator(".line").nth(line - 1).locator("button").first.click()
    dot.push("run")
    dot.comes_to("At a breakpoint")
    dot.push("run")
    expect(dot.picture).to_be_focused()
    page.keyboard.press("d")
    dot.comes_to("At a breakpoint")
    dot.shows(ORANGE, BLACK)


def test_the_keypad_follows_a_key_down_and_up(game, page):
    leds = game(PROGRAMS / "keypad.asm")
    leds.push("run")
    expect(leds.picture).to_be_focused()
    page.keyboard.down("ArrowRight")
    leds.shows(RED, GREEN, UNLIT)
    page.keyboard.up("ArrowRight")
    leds.shows(RED, UNLIT, UNLIT)
    leds.pause()
    leds.click_unit(9)
    expect(page.locator("#notice")).to_contain_text("No step drew that")
    leds.click_unit(0)
    expect(page.locator(".line.current")).to_contain_text("# paint")


def test_a_display_is_added_and_its_pace_let_go(game, page, write):
    sleep = "li $a0, 3600000\nli $v0, 32\nsyscall\n"
    still = game(write("main.asm", f"li $t0, {RED}\nsw $t0, 0($gp)\n{sleep}sw $t0, 4($gp)\n"))
    still.push("add-display")
    page.get_by_label("Base address").fill("0x10008000")
    page.keyboard.press("Enter")
    expect(page.locator("#display-settings")).to_have_text("512x256/1@0x10008000")
    still.push("run")
    still.shows(RED, BLACK)
    still.comes_to("Running")
    still.push("pace")
    still.comes_to("Ended with status 0")
    still.shows(RED, RED)


def test_a_keyboard_appears_for_a_program_that_works_out_its_address(game, page, write):
    poll = "li $t0, 0xffff\nsll $t0, $t0, 16\nwait: lw $t1, ($t0)\nbeqz $t1, wait\n"
    echo = game(write("main.asm", f"{poll}lw $a0, 4($t0)\nli $v0, 11\nsyscall\n"))
    echo.push("run")
    expect(page.locator("#keys")).to_be_focused()
    page.keyboard.press("k")
    echo.comes_to("Ended with status 0")
    expect(page.get_by_role("log")).to_have_text("k")


def test_a_program_that_draws_waits_for_its_input(game, page, write):
    source = "li $v0, 5\nsyscall\nsw $v0, 0($gp)\n"
    asked = game(write("main.asm", source), "--display", "64x64/8@0x10008000")
    asked.push("run")
    asked.comes_to("Waiting for input")
    page.locator("#input").fill(str(GREEN))
    page.keyboard.press("Enter")
    asked.comes_to("Ended with status 0")
    asked.shows(GREEN, BLACK)


def test_kernel_code_alone_is_run_ahead_like_any_other(game, page, write):
    game(write("main.asm", "teq $0, $0\n.ktext 0x80000180\nli $v0, 10\nsyscall\n"))
    expect(page.locator("#slider")).to_have_attribute("data-whole", "true")
    expect(page.locator("#display")).to_be_hidden()


def test_a_game_that_is_not_held_back_takes_keys_and_ends(game, page):
    dot = game(PROGRAMS / "dot.asm")
    dot.push("pace")
    dot.push("run")
    expect(dot.picture).to_be_focused()
    page.keyboard.press("d")
    dot.shows(ORANGE, ORANGE)
    page.keyboard.press("q")
    dot.comes_to("Ended with status 0")
    dot.shows(ORANGE, ORANGE, BLACK)

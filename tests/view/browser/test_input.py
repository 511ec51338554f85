"""The page neither loses nor invents the user's input, and says so when it cannot take it."""

import shutil
import signal

import pytest

from tests.debug.test_input import MIPS_TOTALS, SLOW_READER
from tests.view.browser.support import BLACK, GREEN, ORANGE, RED, UNLIT, expect
from tests.view.support import PROGRAMS, Sample


@pytest.fixture
def copy(tmp_path):
    return lambda name: Sample(tmp_path / shutil.copy(PROGRAMS / name, tmp_path), "")


_DROP_AT_NEXT_COMMAND = """() => {
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function () {
    WebSocket.prototype.send = send;
    this.close();
  };
}"""


def test_a_move_goes_on_after_its_prompt_and_old_answers_can_be_had_back(open_view, page, write):
    view = open_view(write("main.asm", MIPS_TOTALS))
    view.click("step", "over")
    view.press("1", "Enter")
    view.expect_at(7)
    view.press("r", "2", "Enter")
    view.click(view.console.locator(".input").first)
    view.press("0", "Enter")  # an answer, and not Restart
    expect(view.console).to_have_text("0\n100")
    expect(view.notice).to_contain_text("2 answers from here on are set aside")
    view.click(page.get_by_role("button", name="Put back"), "run")
    expect(view.console).to_have_text("1\n1012\n103")

    page.get_by_label("Speed", exact=True).select_option("1")
    view.click(view.console.locator(".input").first)
    page.keyboard.type("5\n")
    expect(view.status).to_have_text("Running slowly")
    page.get_by_label("Speed", exact=True).select_option("full")


def test_a_save_tells_what_it_drops_and_an_open_editor_writes_nothing(open_view, page, copy):
    sample = copy("sum.asm")
    view = open_view(sample.path)
    view.click(*(view.breakpoint(sample.line(each)) for each in ("first", "load", "store")), "run")
    expect(view.status).to_have_text("At a breakpoint")
    view.expect_at(sample.line("first"))
    view.edit("total", "5")
    view.value("total").press("e")
    text = sample.path.read_text().replace("2, 3, 4", "2, 3, 4, 8")
    sample.path.write_text(text.replace("sw      $t1, total", "nop"))
    expect(view.notice).to_contain_text("Your edits of values are dropped. The breakpoint at")
    expect(page.locator(".line.breakpoint")).to_have_count(2)
    view.press("7", "Enter")
    expect(view.notice).to_contain_text("nothing was changed")
    expect(view.value("numbers[3]")).to_have_text("8")


def test_a_program_that_never_built_works_once_its_missing_file_appears(open_view, write, tmp_path):
    (tmp_path / "lib").mkdir()
    view = open_view(write("main.asm", 'li $t0, 1\n.include "lib/more.asm"\nli $t2, 3\n'))
    view.press("s")
    write("lib/more.asm", "li $t1, 2\n")
    view.slide(2)
    view.expect_at(3)


def test_a_suspended_server_and_a_lost_connection_are_told(open_view, page, write):
    view = open_view(write("main.asm", MIPS_TOTALS))
    view.click("run")
    view.server.send_signal(signal.SIGSTOP)
    try:
        page.keyboard.type("42\n")
        expect(page.get_by_role("alert").first).to_contain_text("The server does not answer")
    finally:
        view.server.send_signal(signal.SIGKILL)
    expect(view.status).to_have_text("Disconnected")
    expect(page.locator("#input")).to_have_value("42")


def test_a_connection_that_comes_back_goes_on_with_the_same_run(open_view, page, write):
    view = open_view(write("main.asm", MIPS_TOTALS))
    view.click("run")
    waiting = view.status.inner_text()
    page.evaluate(_DROP_AT_NEXT_COMMAND)
    page.keyboard.type("42\n")
    expect(view.status).to_have_text("Disconnected")
    expect(view.status).to_have_text(waiting)
    expect(page.locator("#input")).to_have_value("42")
    expect(view.console).not_to_contain_text("42")
    page.locator("#input").press("Enter")
    expect(view.console).to_contain_text("42")
    expect(page.locator("#input")).to_have_value("")


def test_a_held_key_does_not_delay_the_next_and_is_no_shortcut_at_a_breakpoint(game, page, write):
    slow = game(write("main.asm", SLOW_READER))
    slow.push("run")
    expect(page.locator("#keys")).to_be_focused()
    page.keyboard.press("ArrowLeft")
    expect(slow.notice).to_contain_text("has no key ArrowLeft")
    for _ in range(30):
        page.keyboard.down("a")
    page.keyboard.up("a")
    page.keyboard.press("b")
    expect(slow.console).to_contain_text("b")
    assert len(slow.console.inner_text()) < 30

    slow.push(slow.breakpoint(11))
    page.keyboard.down("s")
    slow.comes_to("At a breakpoint")
    page.keyboard.down("s")
    page.keyboard.up("s")
    slow.press("s")
    expect(slow.notice).to_contain_text("Press Esc")
    slow.expect_at(11)
    slow.press("Escape", "s")
    slow.expect_at(3)


def test_a_game_keeps_its_keys_after_a_click_and_has_none_after_a_save(game, page, copy):
    sample = copy("dot.asm")
    dot = game(sample.path)
    dot.push("run")
    dot.comes_to("Running")
    dot.push("pace")
    page.keyboard.press("d")
    dot.shows(ORANGE, ORANGE, BLACK)
    page.keyboard.press("q")
    dot.comes_to("Ended with status 0")
    sample.replace("0xff8000", "0xff0000")
    dot.comes_to("Ready to start")
    dot.push("run")
    dot.until("document.body.dataset.moment > 1e6")
    dot.shows(RED, BLACK)


def test_a_key_is_up_after_a_breakpoint_or_a_dropped_connection(game, page):
    leds, paint = game(PROGRAMS / "keypad.asm"), Sample(PROGRAMS / "keypad.asm", "").line("paint")
    for let_go in ("at a breakpoint", "by a reload"):
        leds.push("run")
        leds.comes_to("Running")
        page.keyboard.down("ArrowRight")
        leds.shows(RED, GREEN)
        if let_go == "by a reload":
            page.reload()
        else:
            leds.push(leds.breakpoint(paint))
            leds.comes_to("At a breakpoint")
            page.keyboard.up("ArrowRight")
            leds.click(leds.breakpoint(paint))
            leds.push("run")
        leds.shows(RED, UNLIT)
    page.keyboard.up("ArrowRight")


def test_the_source_stays_where_it_is_scrolled_while_a_game_runs(game, page, copy):
    sample = copy("dot.asm")
    sample.replace("quit:", "\n" * 200 + "quit:")
    dot = game(sample.path)
    dot.push("run")
    dot.comes_to("Running")
    page.locator(".block").last.scroll_into_view_if_needed()
    moment = page.locator("body").get_attribute("data-moment")
    dot.until(f"document.body.dataset.moment > {moment}")
    expect(dot.line(13)).not_to_be_in_viewport()
    expect(page.locator("#position")).to_contain_text("instruction")


def test_a_pixel_leads_to_its_store_while_the_program_waits(game, page):
    turns = game(PROGRAMS / "turns.asm")
    turns.click("run")
    turns.answer("3")
    turns.shows(RED, BLACK, BLACK, GREEN)
    turns.click_unit(3)
    expect(page.locator(".line.current")).to_contain_text("sw $t1, 0($t0)")
    turns.picture.press("ArrowRight")
    turns.press("ArrowLeft", "Enter")
    expect(page.locator(".line.current")).to_contain_text("sw $t1, 0($gp)")


def test_the_display_dialog_names_a_bad_field_and_its_setting_can_be_removed(game, page):
    dot, setting = game(PROGRAMS / "dot.asm"), page.locator("#display-settings")
    dot.click(setting)
    page.get_by_label("Base address").fill("somewhere")
    dot.press("Enter")
    expect(page.locator("#display-error")).to_contain_text("needs a base address")
    page.get_by_label("Base address").fill("10010000")
    dot.press("Enter")
    expect(setting).to_have_text("256x128/32@0x10010000")
    dot.click(setting)
    page.get_by_label("Kind of display").select_option("")
    dot.click(page.locator("#display-form .primary"))
    expect(setting).to_have_text("256x128/32@0x10008000")

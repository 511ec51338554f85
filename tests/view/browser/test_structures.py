"""Locals, structures, damage and causes on the page."""

import re
from pathlib import Path

from tests.view.browser.support import expect

PROGRAMS = Path(__file__).parents[2] / "present" / "programs"


def line_of(path, pattern):
    lines = enumerate(path.read_text().splitlines(), 1)
    return next(number for number, line in lines if re.search(pattern, line))


def run_to(view, path, label):
    view.click(view.breakpoint(line_of(path, f"^{label}:")), "run")


def choose(view, label, text):
    view.page.get_by_label(label, exact=True).fill(text)
    view.press("Enter")


def test_a_list_is_followed_explained_and_freed_and_a_frame_is_damaged(open_view):
    path = PROGRAMS / "list.s"
    view = open_view(path)
    page = view.page
    run_to(view, path, "built")
    expect(view.value("i_s")).to_have_text("3")
    expect(view.value("squares_s[2]")).to_have_text("-4")

    view.click(page.get_by_label("Follow head", exact=True))
    expect(view.value("heap#3.VALUE")).to_be_focused()
    view.value("heap#3.NEXT").focus()
    view.press("g")
    expect(view.value("heap#2.VALUE")).to_be_focused()

    choose(view, "Elements in a row of grid", "3")
    expect(view.value("grid[1][0]")).to_have_text("4")
    above, below = (view.value(f"grid[{row}][0]").bounding_box() for row in (0, 1))
    assert above["x"] == below["x"] and above["y"] < below["y"]

    menu = page.get_by_label("Type of format")
    menu.select_option("int64")
    expect(page.locator("#notice")).to_contain_text("That type takes 8 bytes")
    expect(menu).to_have_value("text")

    view.click(view.value("heap#3.NEXT"))
    expect(page.locator("#why")).to_contain_text("got the address heap#2 here, stored from x3.")
    view.click(page.get_by_role("button", name="Why x3?"))
    expect(page.locator("#why")).to_contain_text("loaded from head.")
    view.expect_at(line_of(path, r"ldr +x3"))
    view.click("run")
    expect(page.locator("#why")).to_be_hidden()

    run_to(view, path, "hurt")
    freed = page.get_by_role("group", name="heap#1", exact=True)
    expect(freed).to_contain_text(re.compile(rf"freed at \D*{line_of(path, 'frees$')}"))
    expect(view.value("heap#2.NEXT")).to_have_text("heap#1 (freed)")
    frame = page.get_by_role("group", name="smash", exact=True)
    expect(frame.locator(".returns")).to_be_hidden()
    view.click(frame.get_by_role("button", name="Damaged: its return address was overwritten"))
    view.expect_at(line_of(path, "overruns$"))


def test_any_frame_slot_and_label_can_be_reached(open_view, tmp_path):
    path = tmp_path / "many.asm"
    labels = "".join(f"extra{number}: .word {number}\n" for number in range(150))
    path.write_text(f"{(PROGRAMS / 'tree.asm').read_text()}.data\n{labels}")
    view = open_view(path)
    run_to(view, path, "bottom")

    choose(view, "Find a call", "main")
    expect(view.value("TOTAL")).to_have_text("300")
    view.click(view.page.get_by_label("Newer calls"))
    expect(view.value("TOTAL")).to_have_count(0)
    view.click(view.page.get_by_label("Follow $a1", exact=True))
    expect(view.page.get_by_role("group", name="main").locator(".value").first).to_be_focused()
    view.page.locator("#frames").get_by_label("First index").fill("299")
    view.press("Enter")
    expect(view.page.locator("#frames .area .value")).to_have_text("299")

    expect(view.value("extra149")).to_have_count(0)
    choose(view, "Find a label or a block", "extra149")
    expect(view.page.locator("#data .value")).to_have_text("149")

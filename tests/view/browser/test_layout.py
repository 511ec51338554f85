"""The page on a laptop: half a screen, the keyboard alone, and axe's checks."""

import pytest

from tests.support import PROGRAMS as ALL_PROGRAMS
from tests.view.browser.support import expect
from tests.view.support import PROGRAMS


@pytest.fixture
def half_screen(page):
    size = page.viewport_size
    page.set_viewport_size({"width": 960, "height": 950})
    yield
    page.set_viewport_size(size)


def height(page, id):
    return page.locator(f"#{id}").bounding_box()["height"]


def violations(page):
    from axe_playwright_python.sync_playwright import Axe

    found = {}
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("html")).to_have_attribute("data-theme", scheme)
        for each in Axe().run(page).response["violations"]:
            found[scheme, each["id"]] = [(it["html"], it["failureSummary"]) for it in each["nodes"]]
    return found


@pytest.mark.usefixtures("half_screen")
def test_a_game_fits_beside_an_editor_and_its_panels_fold_and_resize(game, page):
    turns = game(PROGRAMS / "turns.asm")
    turns.click("run")
    turns.expect_to_fit()
    assert min(height(page, each) for each in ("data", "console", "stack", "picture")) > 100
    expect(turns.console).to_be_in_viewport()
    assert violations(page) == {}

    before = height(page, "console")
    page.get_by_role("separator", name="Height of Console").press("ArrowUp")
    assert height(page, "console") > before + 10
    edge = page.locator("#narrow-floor").bounding_box()
    page.mouse.move(edge["x"] + 50, edge["y"] + 3)
    page.mouse.down()
    page.mouse.move(edge["x"] + 50, edge["y"] - 97)
    page.mouse.up()
    fold = page.get_by_role("button", name="Registers")
    fold.press("Enter")
    page.reload()
    expect(page.locator("#used-registers")).to_be_hidden()
    assert page.locator("#narrow-floor").bounding_box()["y"] == pytest.approx(
        edge["y"] - 100, abs=3
    )
    expect(page.locator("#input")).to_be_focused()
    turns.press("Escape", fold.get_attribute("aria-keyshortcuts"))
    expect(page.locator("#used-registers .value").first).to_be_focused()


def test_axe_finds_nothing_in_a_run_with_problems_or_in_the_help(open_view, page):
    view = open_view(ALL_PROGRAMS / "memory/bug-next-read-after-free.s")
    view.click("run", page.locator(".problem").first, "step")
    assert violations(page) == {}
    view.press("?")
    assert violations(page) == {}

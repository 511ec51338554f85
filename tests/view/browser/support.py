"""The page objects of the browser tests."""

import os
import warnings

import pytest

WAIT_LIMIT = 60_000  # milliseconds
BLACK, ORANGE, UNLIT, RED, GREEN = 0, 0xFF8000, 0x404040, 0xFF0000, 0x00FF00
TOP_ROW = """(count) => {
  const { data } = document.getElementById("picture").getContext("2d").getImageData(0, 0, count, 1);
  return Array.from({ length: count }, (_, n) => new DataView(data.buffer).getUint32(4 * n) >>> 8);
}"""
_ANSWERED = 'document.body.ariaBusy !== "true" && document.body.dataset.status !== "running"'
_UNTIL = """async (patience) => {
  for (const end = Date.now() + patience; !(%s);) {
    if (Date.now() > end) throw new Error(`still ${document.body.dataset.status}`);
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
}"""


def lack(what):
    """A missing browser fails the tests in CI, and elsewhere skips them with a warning."""
    reason = f"the page was not tested: {what}"
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    warnings.warn(reason, stacklevel=1)  # pytest does not show the reason for a skip
    pytest.skip(reason)


def expect(locator):
    """Playwright is imported late, so that without it only these tests fail."""
    from playwright.sync_api import expect

    expect.set_options(timeout=WAIT_LIMIT)
    return expect(locator)


class View:
    """Each action returns once the server has answered it."""

    def __init__(self, page, server):
        self.page, self.server = page, server
        self.status = page.locator("#status")
        self.console = page.locator("#transcript")
        self.notice = page.locator("#notice")
        page.goto(server.address)
        self.until('document.body.dataset.status !== "starting"')

    def until(self, condition):
        """Playwright's own waits soon look only once a second."""
        self.page.evaluate(_UNTIL % condition, WAIT_LIMIT)

    def settle(self):
        self.until(_ANSWERED)

    def push(self, target):
        """A real click, which waits neither for the element to stand still nor for its effect."""
        (self.page.locator(f"#{target}") if isinstance(target, str) else target).click(force=True)

    def click(self, *targets):
        for target in targets:
            self.push(target)
            self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def tab_to(self, selector):
        for _ in range(50):
            self.page.keyboard.press("Tab")
            if self.page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"the Tab key does not reach {selector}")

    def answer(self, text):
        self.page.locator("#input").fill(text)
        self.press("Enter")

    def edit(self, name, text):
        self.value(name).hover()
        self.page.get_by_label(f"Edit {name}", exact=True).click()
        self.page.locator("#editor-value").fill(text)
        self.press("Enter")

    def slide(self, position):
        self.until('document.getElementById("slider").dataset.unit === "step"')
        self.page.locator("#slider").fill(str(position))
        self.settle()

    def line(self, number):
        return self.page.locator(f'.listing.shown [data-line="{number}"]')

    def breakpoint(self, line):
        return self.line(line).locator(".gutter button")

    def cell(self, name):
        return self.page.locator(f'.cell[data-name="{name}"]')

    def value(self, name):
        return self.cell(name).locator(".value")

    def expect_at(self, line):
        current = self.page.locator(".listing.shown .current")
        expect(current).to_have_attribute("data-line", str(line))
        expect(current.locator(".gutter button")).to_be_in_viewport()

    def expect_to_fit(self):
        overflow = self.page.evaluate(
            """() => [document.documentElement, document.querySelector("header")].flatMap(
                (it) => [it.scrollWidth - it.clientWidth, it.scrollHeight - it.clientHeight])"""
        )
        assert overflow == [0, 0, 0, 0]
        for name in ("controls", "slider", "source", "registers", "stack", "data", "console"):
            expect(self.page.locator(f"#{name}")).to_be_in_viewport(ratio=0.99)


class Game(View):
    def __init__(self, page, server):
        super().__init__(page, server)
        self.picture = page.locator("#picture")
        expect(self.status).to_have_text("Ready to start")

    def shows(self, *colours):
        self.until(f"String(({TOP_ROW})({len(colours)})) === String({list(colours)})")

    def comes_to(self, status):
        self.until(f'document.getElementById("status").textContent === "{status}"')

    def pause(self):
        self.push("pause")
        self.comes_to("Paused")

    def click_unit(self, column):
        unit = self.picture.bounding_box()["width"] / int(self.picture.get_attribute("width"))
        self.picture.click(position={"x": unit * (column + 0.5), "y": unit / 2})

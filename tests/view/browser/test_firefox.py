"""The main path in Firefox, which is driven by its own protocol, Marionette."""

import shutil

import pytest

from tests.debug.test_input import MIPS_TOTALS
from tests.support import WAIT_LIMIT
from tests.view.browser.server import ForkedServer
from tests.view.browser.support import lack

ENTER = "\ue007"


@pytest.fixture
def firefox(tmp_path_factory, monkeypatch):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if not path:
        lack("Firefox is missing; on Debian, `make test` installs it")
    from marionette_driver.marionette import Marionette

    home = tmp_path_factory.mktemp("firefox")
    monkeypatch.setenv("HOME", str(home))
    browser = Marionette(bin=path, port=0, headless=True, workspace=str(home), gecko_log="-")
    try:
        browser.start_session()
        browser.timeout.implicit = WAIT_LIMIT
        yield browser
    finally:
        browser.cleanup()


def test_a_program_is_stepped_answered_edited_and_saved(firefox, write):
    from marionette_driver import Wait

    def find(selector):
        return firefox.find_element("css selector", selector)

    def expect(selector, text):
        script = "return document.querySelector(arguments[0])?.textContent"
        Wait(firefox, WAIT_LIMIT, 0.02).until(
            lambda _: firefox.execute_script(script, [selector]) == text, message=text
        )

    def press(keys):
        firefox.actions.sequence("key", "keyboard").send_keys(keys).perform()

    server = ForkedServer(path := write("main.asm", MIPS_TOTALS))
    try:
        firefox.navigate(server.address)
        expect("#status", "Ready to start")
        press("s")
        expect('[data-name="$s0"] .value', "100")
        find('[data-line="8"] .gutter button').click()
        find("#run").click()
        expect("#status", "Waiting for input")
        press(f"5{ENTER}")
        expect("#status", "At a breakpoint")
        find('[data-name="$s0"] .value').send_keys("e")
        press(f"20{ENTER}")
        expect('[data-name="$s0"] .value', "20")
        press("r")
        expect("#transcript", "5\n25")
        path.write_text(MIPS_TOTALS.replace("100", "300"))
        expect('[data-name="$s0"] .value', "300")
        press("r")
        expect("#transcript", "5\n305")
        find('[data-name="total"] .value').click()
        expect(".current .gutter button", "10")
    finally:
        assert "Traceback" not in server.interrupt()

import contextlib

import pytest

from bench.browser import chromium
from harness.diagnostics import Refusal
from tests.view.browser.server import ForkedServer
from tests.view.browser.support import Game, View, lack


@pytest.fixture(scope="module")
def tab():
    """A browser tab of the smallest size that we support.

    It lasts only for a module: while Playwright is open, its event loop is this thread's.
    """
    with contextlib.ExitStack() as stack:
        try:
            browser = stack.enter_context(chromium())
        except Refusal as refusal:
            lack(refusal.diagnostics[0].message)
        yield browser.new_page(viewport={"width": 1280, "height": 720})


@pytest.fixture
def page(tab):
    """The tab, in which no script may fail and nothing may break the content security policy."""
    failures = []

    def on_error(error):
        failures.append(error.stack)

    def on_console(message):
        if "Security Policy" in message.text:
            failures.append(message.text)

    tab.on("pageerror", on_error)
    tab.on("console", on_console)
    yield tab
    tab.goto("about:blank")
    tab.remove_listener("pageerror", on_error)
    tab.remove_listener("console", on_console)
    assert failures == []


@pytest.fixture
def open_view(page):
    """Starts a server, which must get through the test without a traceback, and opens its page."""
    servers = []

    def open_view(*words, kind=View):
        servers.append(ForkedServer(*words))
        return kind(page, servers[-1])

    yield open_view
    printed = "".join(each.interrupt() for each in servers)
    assert "Traceback" not in printed, printed


@pytest.fixture
def game(open_view):
    return lambda *words: open_view(*words, kind=Game)

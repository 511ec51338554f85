"""code-server with the packaged extension, in Chromium. `make test-editor` runs these tests."""

import contextlib
import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from bench.browser import chromium
from tests.support import PROGRAMS, ROOT

DIST = ROOT / "editors/vscode/dist"
PATIENCE = 90_000  # milliseconds
SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "files.autoSave": "off",
    "files.exclude": {".venv": True},
    "remote.autoForwardPorts": False,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",  # --disable-telemetry misses the built-in extensions
    "terminal.integrated.gpuAcceleration": "off",  # so that its text is in the document
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}


class Workbench:
    def __init__(self, page, folder):
        self.page, self.folder, self.press = page, folder, page.keyboard.press

    def see(self, selector, text=None):
        found = self.page.locator(selector, has_text=text).locator("visible=true").first
        expect(found).to_be_visible()
        return found

    def miss(self, selector, text=None):
        expect(self.page.locator(selector, has_text=text).locator("visible=true")).to_have_count(0)

    def pick(self, typed, row):
        self.press("F1")
        self.see(".quick-input-box input").fill(typed)
        self.see(".quick-input-list .monaco-list-row.focused", row)
        self.press("Enter")

    def command(self, title):
        self.pick(f">{title}", title)

    def open(self, name):
        self.command("Explorer: Focus on Folders View")
        self.see(".explorer-item", name).dblclick()
        self.see(".tab.active", name)
        self.see(".statusbar", "Assembly (asmlab)")  # keys are lost until the extension is known
        self.see(".view-line")

    def go_to(self, line, column=1):
        self.pick(f":{line}:{column}", str(line))
        self.see(".statusbar", f"Ln {line},")

    def stopped_at(self, line):
        self.see(".debug-call-stack [data-index='0'] .line-number", re.compile(f"^{line}:"))

    def picture(self, name):
        self.page.screenshot(path=ROOT / "build/editor" / f"{name}.png")


@contextlib.contextmanager
def code_server(home, *options):
    """Its address and its password."""
    assert shutil.which("code-server"), "put code-server on PATH; conda-forge has it"
    password = secrets.token_urlsafe()
    words = ["code-server", "--config", home / "config.yaml", "--user-data-dir", home / "data"]
    words += ["--extensions-dir", home / "extensions"]
    environment = {**os.environ, "EXTENSIONS_GALLERY": "{}", "PASSWORD": password}
    environment |= {"ASMLAB_CACHE": str(home / "cache"), "XDG_DATA_HOME": str(home)}
    (home / "data/User").mkdir(parents=True)
    (home / "data/User/settings.json").write_text(json.dumps(SETTINGS))
    subprocess.run(
        [*words, "--install-extension", DIST / "asmlab.vsix"], env=environment, check=True
    )
    words += ["--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check"]
    with subprocess.Popen(
        [*words, *options], env=environment, stdout=subprocess.PIPE, start_new_session=True
    ) as server:
        try:
            found = (re.search(rb"listening on (http://[\d.:]+)", line) for line in server.stdout)
            yield next(filter(None, found))[1].decode(), password
        finally:
            os.killpg(server.pid, signal.SIGTERM)


@pytest.fixture(scope="module")
def window(request, tmp_path_factory):
    """One for a module, which may name further OPTIONS for code-server."""
    home = tmp_path_factory.mktemp("editor")
    folder = shutil.copytree(PROGRAMS / "editor", home / "lab3")
    shutil.copy(ROOT / "bench/programs/animation.asm", folder)
    (folder / ".venv/bin").mkdir(parents=True)
    (folder / ".venv/bin/asmlab").symlink_to(Path(sys.executable).with_name("asmlab"))
    expect.set_options(timeout=PATIENCE)
    with code_server(home, *request.module.OPTIONS) as (address, password), chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(PATIENCE)
        page.request.post(f"{address}/login", form={"password": password})
        page.goto(f"{address}/?folder={folder}")
        window = Workbench(page, folder)
        window.see(".explorer-item", "deck.asm")
        yield window


@pytest.fixture
def editor(window, request):
    """The window, which is pictured as each test leaves it."""
    yield window
    window.picture(request.node.name)

import re

from playwright.sync_api import expect

from tests.support import processes_with

OPTIONS = ["--disable-workspace-trust"]
TERMINAL, VARIABLE = ".xterm-rows", ".debug-variables .expression"


def test_a_mistake_is_marked_as_it_is_typed_until_it_is_fixed(editor):
    editor.open("deck.asm")
    editor.go_to(13, 99)
    editor.page.keyboard.type("x ")
    editor.see(".squiggly-error")
    editor.command("Go to Next Problem (Error, Warning, Info)")
    editor.see(".marker-widget", "$v0x")
    editor.picture("mistake")
    editor.press("Escape")
    editor.press("F5")
    editor.see(TERMINAL, "deck.asm:13: error")
    editor.miss(".debug-toolbar")
    editor.miss(".monaco-dialog-box")
    editor.picture("refused")
    editor.open("deck.asm")
    editor.go_to(13, 99)
    editor.press("Backspace")
    editor.press("Backspace")
    editor.miss(".squiggly-error")


def test_32_bit_arm_has_its_own_comments_and_marks(editor):
    (editor.folder / "pi.s").write_text("main:   mov r0, #1 @one\n        bx  lr\n")
    editor.open("pi.s")
    comment = editor.see(".view-line span span", "@one").get_attribute("class")
    editor.go_to(2)
    editor.command("Toggle Line Comment")
    assert (
        editor.see(".view-line span span", re.compile(r"@\sbx")).get_attribute("class") == comment
    )
    assert editor.see(".view-line span span", "r0").get_attribute("class") != comment
    editor.command("Toggle Line Comment")
    editor.go_to(2, 99)
    editor.page.keyboard.type("; ret ")
    editor.see(".squiggly-error")
    editor.command("File: Revert and Close Editor")


def test_f5_debugs_with_input_and_goes_back(editor):
    editor.open("deck.asm")
    editor.go_to(32)
    editor.press("F9")
    editor.press("F5")
    editor.see(TERMINAL, "Add how much?")
    editor.see(".xterm.focus")
    editor.page.keyboard.type("19")
    editor.press("Backspace")
    editor.page.keyboard.type("0\n")
    editor.stopped_at(32)
    editor.see(TERMINAL, "Add how much? 10")
    editor.see(VARIABLE, "64")
    editor.press("Alt+F10")
    editor.stopped_at(31)

    editor.go_to(28, 23)
    editor.command("Go to What Wrote This")
    editor.stopped_at(28)
    editor.see(".notification-toast", "$t3 got the value 64")
    editor.see(".debug-variables .scope", "Data").click()
    editor.see(VARIABLE, "{13, 11, 14, 11, 15}")
    editor.see(".debug-inline-value")
    editor.picture("debugging")

    editor.press("Shift+Alt+F11")
    editor.stopped_at(14)
    editor.command("Remove All Breakpoints")
    editor.press("F5")
    editor.see(TERMINAL, "64The program ended with status 0.")
    editor.miss(".debug-toolbar")


def test_a_crash_is_explained_at_its_line(editor):
    editor.open("nodes.s")
    editor.press("F5")
    editor.see(".exception-widget", "nodes.s:21: error")
    editor.picture("crash")
    editor.press("Alt+F10")
    editor.stopped_at(22)
    editor.press("Shift+F5")
    editor.miss(".debug-toolbar")


def test_the_run_button_runs_in_a_terminal(editor):
    editor.open("deck.asm")
    editor.see(".editor-actions [aria-label='Run']").click()
    editor.see(TERMINAL, "Add how much?")
    editor.page.keyboard.type("1\n")
    editor.see(TERMINAL, "19")


def test_the_page_shows_a_display_in_a_panel_and_ends_with_it(editor):
    editor.open("animation.asm")
    editor.command("Open the Page, with the Display")
    page = editor.page.frame_locator("iframe.webview").frame_locator("#active-frame")
    expect(page.locator("body[data-moment]")).to_be_visible()
    page.locator("#run").click()
    expect(page.locator("canvas").first).to_be_visible()
    editor.picture("page")
    editor.command("View: Close All Editors")
    editor.miss(".tab")
    assert processes_with(str(editor.folder / "animation.asm")) == []

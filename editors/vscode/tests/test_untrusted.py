from tests.support import processes_with

OPTIONS = []


def test_asmlab_starts_only_once_the_folder_is_trusted(editor):
    editor.open("deck.asm")
    editor.go_to(13, 99)
    editor.page.keyboard.type("x ")
    editor.command("Developer: Show Running Extensions")
    editor.see(".runtime-extensions-editor .name", "asmlab")
    assert processes_with(str(editor.folder / ".venv")) == []

    editor.see(".statusbar-item", "Restricted Mode").click()
    editor.see(".workspace-trust-editor .monaco-button", "Trust").click()
    editor.miss(".statusbar-item", "Restricted Mode")
    editor.see("[aria-label*='Errors: 1']")

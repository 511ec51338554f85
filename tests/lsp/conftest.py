import pytest

from tests.lsp.client import Editor


@pytest.fixture(scope="session")
def running_editor(tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("workspace"))
    yield editor
    assert editor.quit() == 0


@pytest.fixture
def editor(running_editor, tmp_path):
    """One server for all tests, with no file open. The test's folder is a project of its own."""
    (tmp_path / ".git").mkdir()
    yield running_editor
    running_editor.close_all()

import pytest

from lsp_client import Editor


@pytest.fixture
def start():
    """Start an editor and its server on some folders."""
    editors = []

    def begin(*folders, **options):
        editors.append(Editor(*folders, **options))
        return editors[-1]

    yield begin
    for editor in editors:
        editor.quit()

from contextlib import contextmanager

from lsp_client import Editor


@contextmanager
def editing(clone, **env):
    editor = Editor(clone.path, draws=True, env=env)
    try:
        yield editor
    finally:
        editor.quit()


def approve(editor, clone):
    """Returns what the policy then holds against the review."""
    uri = clone.path.as_uri()
    editor.run("submit", uri=uri, id=editor.run("beginVerdict", uri=uri)["id"], verdict="approve")
    return editor.ask("gitreview/changes", uri=uri)["status"]["gate"]


def test_an_editor_signs_an_approval_unless_an_agent_started_it(team):
    team.protect().ask()
    (bob := team.bob).api.checkout("fix")
    with editing(bob, CLAUDECODE="1") as editor:
        assert approve(editor, bob)
        editor.until(lambda: any("will not count" in said for said in editor.messages))
    with editing(bob) as editor:
        assert approve(editor, bob) == []

"""Threads as diagnostics, hovers and code actions."""

import pytest

from sandbox import CART, GUARDED, Repo


def test_threads_follow_the_buffer_the_disk_and_the_store(start, repo):
    thread = repo.api.comment("lib/cart.py", lines=12, body="Empty list?\nIt divides by zero.")
    editor, file = start(repo.path), repo.path / "lib/cart.py"
    editor.until(lambda: editor.lines(file.as_uri()) == [11])
    repo.write("lib/cart.py", "\n" + CART)
    editor.until(lambda: editor.lines(file.as_uri()) == [12])

    uri = editor.open(file)
    editor.change(uri, "\f\n\u2028\n\n" + CART)
    assert "It divides by zero." in editor.hover(uri, 14)
    assert editor.hover(uri, 12) is None
    editor.until(lambda: editor.lines(uri) == [14])

    repo.agent.reply(thread.id, "Fixing it.")
    editor.until(lambda: editor.said(uri) == "Ada: Empty list?…\nclaude (for Ada): Fixing it.")
    editor.change(uri, "pass\n")
    editor.until(lambda: editor.said(uri).startswith("[outdated] "))
    assert editor.lines(uri) == [0]
    assert "len(items)" in editor.hover(uri, 0)

    editor.close(uri)
    editor.until(lambda: editor.lines(uri) == [12])
    repo.api.start("another")
    editor.until(lambda: editor.lines(uri) == [])
    assert editor.messages == []


@pytest.mark.parametrize(("encoding", "width"), [("utf-8", 7), ("utf-16", 4), ("utf-32", 3)])
def test_columns_are_in_the_agreed_units(start, repo, encoding, width):
    repo.write("a.txt", "aé🛒\r\nb\r\n").api.comment("a.txt", lines=1, body="Hm.")
    editor = start(repo.path, encoding=encoding)
    assert editor.capabilities["positionEncoding"] == encoding
    uri = editor.open(repo.path / "a.txt")
    end = {"line": 0, "character": width}
    editor.until(lambda: [d["range"]["end"] for d in editor.diagnostics.get(uri, [])] == [end])


def test_several_repositories_by_odd_routes(start, repo, tmp_path):
    name = "100% naïve; #1?.txt"
    other = Repo.init(tmp_path / "all" / "my shop").write(name, "one\n")
    other.api.comment(name, lines=1, body="In the other.")
    repo.api.comment("lib/cart.py", lines=12, body="In a linked subfolder.")
    (tmp_path / "link").symlink_to(repo.path / "lib")

    editor = start(tmp_path / "link")
    editor.until(lambda: editor.lines((tmp_path / "link/cart.py").as_uri()) == [11])
    folder, uri = {"uri": (tmp_path / "all").as_uri(), "name": "all"}, (other.path / name).as_uri()
    editor.tell("workspace/didChangeWorkspaceFolders", event={"added": [folder], "removed": []})
    editor.until(lambda: editor.said(uri) == "Ada: In the other.")
    assert editor.comment(uri, 1)["file"] == name
    editor.tell("workspace/didChangeWorkspaceFolders", event={"added": [], "removed": [folder]})
    editor.until(lambda: editor.lines(uri) == [])


def test_outside_a_repository_it_explains_and_waits(start, tmp_path):
    (tmp_path / "plain").mkdir()
    editor = start(tmp_path / "plain")
    (message,) = editor.until(lambda: editor.messages)
    assert "plain is not in a git repository" in message
    assert "git init" in message
    uri = editor.open(tmp_path / "plain/a.txt", "one\n")
    assert editor.actions(uri, 0) == {}

    late = Repo(tmp_path / "plain")
    late.git("init", "--quiet")
    late.used_by("Ada").write("a.txt", "one\n").api.comment("a.txt", lines=1, body="At last.")
    editor.until(lambda: editor.said(uri) == "Ada: At last.")


def test_the_actions_fit_the_lines(start, repo):
    thread = repo.api.comment("lib/cart.py", lines=12, body="Guard it.", suggest=GUARDED)
    editor = start(repo.path)
    uri = editor.open(repo.path / "lib/cart.py")
    assert list(editor.actions(uri, 5, 8)) == [
        "Comment on lines 6-8",
        "Suggest a change to lines 6-8",
    ]
    assert editor.actions(uri, 11, only=["source.fixAll"]) == {}
    actions = editor.actions(uri, 11)
    assert [title.split()[0] for title in actions] == [
        "Reply",
        "Apply",
        "Resolve",
        "Comment",
        "Suggest",
    ]
    editor.choose(actions['Resolve "Guard it.…"'])
    assert repo.api.show(thread.id).status == "resolved"


def test_others_text_does_not_act(start, repo):
    body = "\x1b[2J ![a](https://images.invalid/a) <IMG src=b>"
    repo.api.comment("README.md", lines=1, body=body)
    editor = start(repo.path)
    uri = editor.open(repo.path / "README.md")
    assert editor.hover(uri, 0).endswith(r"\x1b[2J ! [a](https://images.invalid/a) < IMG src=b>")
    assert "\x1b" not in editor.until(lambda: editor.said(uri)) + "".join(editor.actions(uri, 0))
    editor.run("switchReview", uri=uri, name="[x](command:y)")
    assert "'[x] (command:y)'. See `git review reviews`" in editor.messages[0]


def test_fetched_threads_lead_nowhere_else(start, repo, tmp_path):
    repo.api.comment("README.md", lines=1, body="Sound.")
    (tmp_path / "secret").write_text("secret\n")
    (repo.path / "way-out").symlink_to(tmp_path)
    for n, path in enumerate(["../secret", ".git/config", "way-out/secret", "lib/cart.py"]):
        anchor = {"path": path, "start": 2**31 - 1, "snapshot": "gone"}
        ids = {"thread": f"t_planted{n}", "comment": f"c_planted{n}"}
        repo.plant_event(
            "add_thread", repo.api.status().review.id, body="Hm.", anchor=anchor, **ids
        )
    editor = start(repo.path)
    uris = {(repo.path / name).as_uri() for name in ("README.md", "lib/cart.py")}
    editor.until(lambda: editor.diagnostics.keys() >= uris)
    assert (editor.diagnostics.keys(), editor.messages) == (uris, [])

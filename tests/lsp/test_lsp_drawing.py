"""What a client that draws threads itself can rely on."""

import pytest

from lsp_client import Refusal
from sandbox import AVERAGE, CART, GUARDED, Repo


def refusal(call, *args, **options):
    with pytest.raises(Refusal) as caught:
        call(*args, **options)
    assert caught.value.args[0]["hint"]
    return caught.value.args[0]["code"]


def test_reviews_and_threads(start, repo, tmp_path):
    (tmp_path / "plain").mkdir()
    unusual = Repo.init(tmp_path / "unusual")
    unusual.git("config", "core.repositoryFormatVersion", "99")
    editor = start(repo.path, unusual.path, tmp_path / "plain", draws=True)
    root, file = repo.path.as_uri(), (repo.path / "README.md").as_uri()
    assert not editor.capabilities.get("hoverProvider")
    ours, *others = editor.ask("gitreview/reviews")["folders"]
    assert ours == {"uri": root, "name": "main", "reviews": [], "remote": None, "error": None}
    assert [f["error"]["code"] for f in others] == ["git_failed", "not_a_repository"]

    seen = editor.changes
    thread = repo.api.comment("README.md", lines=1, body="Hm.")
    editor.until(lambda: editor.changes > seen)
    repo.agent.reply(thread.id, "Yes?")
    editor.run("edit", uri=root, comment=thread.comments[0].id, body="Longer, please.")
    whole = editor.run("comment", uri=root, body="On it all.")
    listed, _ = repo.json("list")["threads"]
    extra = {"uri": file, "mine": [thread.comments[0].id]}
    assert editor.ask("gitreview/threads", uri=file)["threads"] == [listed | extra]

    (repo.path / "link").symlink_to("README.md")
    seen, link = editor.changes, editor.open(repo.path / "link")
    assert editor.ask("gitreview/threads", uri=root)["threads"][0]["uri"] == link
    assert editor.changes > seen
    editor.close(link)

    editor.run("resolve", uri=root, thread=whole["id"])
    assert editor.run("startReview", uri=root, name="second")["active"]
    assert editor.ask("gitreview/threads", uri=root)["threads"] == []
    earlier = editor.ask("gitreview/threads", uri=root, review="main")["threads"]
    assert [(t["uri"], t["status"]) for t in earlier] == [(file, "open"), (None, "resolved")]
    assert editor.run("deleteReview", uri=root, name="second")["state"] == "deleted"
    assert (editor.diagnostics, editor.messages) == ({}, [])


def test_bad_requests_are_refused_with_nothing_written(start, repo):
    editor, file = start(repo.path, draws=True), (repo.path / "README.md").as_uri()
    assert refusal(editor.comment, file, 99) == "bad_range"
    assert refusal(editor.comment, file, "1") == "bad_request"
    assert refusal(editor.comment, file, 1, " ") == "empty_body"
    assert refusal(editor.comment, file, 1, "\ud800") == "bad_encoding"
    assert refusal(editor.comment, file, 1, draft=True) == "bad_request"
    for uri in ("untitled:1", "git:/x?y", f"{file}%00", (repo.path / ".git/config").as_uri()):
        assert refusal(editor.comment, uri, 1) == "not_a_repository"
    assert refusal(editor.ask, "gitreview/threads") == "bad_request"
    assert repo.tip() is None


def test_both_sides_of_a_diff(start, repo):
    repo.git("switch", "--quiet", "--create", "work")
    committed = "import math\n" + CART
    staged = committed.replace(AVERAGE, GUARDED)
    head = repo.write("lib/cart.py", committed).commit()
    repo.write("lib/cart.py", staged).git("add", ".")
    repo.write("lib/cart.py", "import os\n" + staged)
    editor, file = start(repo.path, draws=True), repo.path / "lib/cart.py"
    left, right = editor.open(file, committed, "HEAD"), editor.open(file, staged, "")

    old, new = editor.comment(left, 13, side="old"), editor.comment(right, 13)
    assert (old["side"], old["snapshot"], old["original"]["commit"]) == ("old", AVERAGE, head)
    assert (new["snapshot"], new["range"]["startLine"]) == (GUARDED, 14)

    def placed(uri, side):
        found = editor.ask("gitreview/threads", uri=uri, side=side)["threads"]
        return [(thread["id"], thread["range"]["startLine"]) for thread in found]

    assert placed(left, "old") == [(old["id"], 13)]
    assert placed(right, "new") == [(new["id"], 13)]
    assert placed(editor.open(file, CART, "main"), "old") == [(old["id"], 12)]


def test_a_version_shown_decrypted_takes_no_comment(start, repo):
    repo.write("vault.yml", "uhagre2\n").commit()
    editor = start(repo.path, draws=True)
    for ref, side in (("HEAD", "old"), ("~", "old"), ("", "new")):
        uri = editor.open(repo.path / "vault.yml", "hunter2\n", ref)
        assert refusal(editor.comment, uri, 1, side=side) == "converted_text"
    assert "hunter2" not in repo.every_object()


def test_threads_leave_a_tab_whose_file_is_gone(start, repo):
    repo.api.comment("lib/cart.py", lines=12, body="Empty?")
    repo.api.comment("README.md", lines=1, body="Hm.")
    editor, root = start(repo.path, draws=True), repo.path.as_uri()
    cart, readme = (editor.open(repo.path / name) for name in ("lib/cart.py", "README.md"))

    def placed(editor):
        found = editor.ask("gitreview/threads", uri=root)["threads"]
        return [(thread["uri"], thread["anchor"]) for thread in found]

    assert placed(editor) == [(cart, "exact"), (readme, "exact")]
    editor.change(cart, CART + "# Unsaved\n")
    repo.git("mv", "lib/cart.py", "lib/basket.py")
    repo.git("rm", "--quiet", "README.md")
    basket = (repo.path / "lib/basket.py").as_uri()
    editor.until(lambda: placed(editor) == [(basket, "moved"), (readme, "outdated")])

    # The tab's code can still be commented on, and a server that starts now sees the same.
    assert editor.comment(cart, 12)["snapshot"] == AVERAGE
    later = start(repo.path, draws=True)
    later.open(repo.path / "lib/cart.py", CART)
    assert placed(later) == [(basket, "moved"), (None, "outdated"), (basket, "moved")]


def test_a_file_that_was_never_saved_holds_its_threads_until_it_is_removed(start, repo):
    editor = start(repo.path)
    uri = editor.open(repo.path / "new.py", "x = 1\n")
    editor.comment(uri, 1)
    assert "outdated" not in editor.hover(uri, 0)
    repo.write("new.py", "x = 1\n")
    editor.tell("textDocument/didSave", textDocument={"uri": uri})
    assert "outdated" not in editor.hover(uri, 0)
    (repo.path / "new.py").unlink()
    editor.until(lambda: "[outdated]" in editor.said(uri))

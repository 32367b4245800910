"""A team's review through the language server: the inbox, the changes, verdicts and merging."""

import pytest

from lsp_client import Refusal
from sandbox import AVERAGE, CART, GUARDED
from teamwork import begin, give, review

LINE_12 = {"startLine": 12, "endLine": 12}


def changes(editor, repo, **options):
    return editor.ask("gitreview/changes", uri=repo.path.as_uri(), **options)


def open_old(editor, file):
    uri = file["oldUri"]
    text = editor.ask("gitreview/text", uri=uri)["text"]
    document = {"uri": uri, "languageId": "", "version": 0, "text": text}
    editor.tell("textDocument/didOpen", textDocument=document)
    return uri, text


def write(editor, uri, body, lines=LINE_12, **manner):
    begun = editor.run("begin", uri=uri, range=lines)
    return editor.run("finish", uri=uri, id=begun["id"], body=body, **manner)


def test_a_reviewer_goes_from_the_inbox_to_a_pushed_verdict(start, repo, bob):
    begin(repo)
    repo.api.request("bob@example.com")
    editor, root = start(bob.path, draws=True), bob.path.as_uri()
    assert editor.ask("gitreview/reviews")["folders"][0]["remote"] == "origin"
    assert editor.ask("gitreview/inbox", uri=root) == {"items": [], "notes": [], "unpushed": False}
    (item,) = editor.ask("gitreview/inbox", uri=root, fetch=True)["items"]
    assert (item["review"], item["says"], item["here"]) == ("fix", "review requested", False)

    bob.write("README.md", "Mine.\n")
    assert editor.refusal("checkout", uri=root, name=item["id"]) == "local_work"
    bob.git("restore", "README.md")
    editor.run("checkout", uri=root, name=item["id"])
    assert editor.ask("gitreview/inbox", uri=root)["items"][0]["here"]

    (file,) = changes(editor, bob)["files"]
    assert (file["file"], file["viewed"]) == ("lib/cart.py", False)
    old, text = open_old(editor, file)
    assert text == CART
    left = write(editor, old, "Why did this go?", draft=True)
    right = write(editor, file["uri"], "A long line.", nit=True)
    assert (left["side"], left["snapshot"], left["draft"]) == ("old", AVERAGE, True)
    assert (right["snapshot"], right["draft"], right["blocking"]) == (GUARDED, False, False)
    (placed,) = editor.ask("gitreview/threads", uri=old, side="old")["threads"]
    assert (placed["id"], placed["range"]) == (left["id"], LINE_12)
    editor.run("delete", uri=root, comment=right["comments"][0]["id"])

    editor.run("markViewed", uri=root, file=file["file"], blob=file["blob"])
    assert changes(editor, bob)["files"][0]["viewed"]
    begun = editor.run("beginVerdict", uri=root)
    assert (begun["review"], begun["drafts"]) == ("fix", 1)
    done = editor.run("submit", uri=root, id=begun["id"], verdict="request_changes", body="Nearly.")
    assert done["says"].endswith("changes. 1 draft published. Others see it only after a push.")
    assert editor.ask("gitreview/inbox", uri=root)["unpushed"]
    editor.run("push", uri=root)
    assert not editor.ask("gitreview/inbox", uri=root)["unpushed"]
    repo.api.fetch()
    assert [thread.body for thread in repo.api.threads().threads] == ["Why did this go?"]
    assert [round.body for round in repo.api.status().verdicts] == ["Nearly."]


def test_an_author_requests_sees_the_verdict_and_merges(start, repo, bob):
    editor, root = start(repo.path, draws=True), repo.path.as_uri()
    assert editor.refusal("planRequest", uri=root) == "nothing_to_review"
    begin(repo)
    assert editor.refusal("planMerge", uri=root) == "no_request"
    planned = editor.run("planRequest", uri=root)
    assert planned["says"] == "This pushes branch 'fix' and all shared reviews to origin."
    repo.write("scratch.txt", "Not yet.\n")
    assert editor.run("planRequest", uri=root)["says"].endswith("left out: scratch.txt")
    begin(repo, "secret", notes="Not for others.\n")
    assert editor.refusal("request", uri=root, plan=planned["plan"]) == "code_changed"
    assert "secret" not in repo.git("ls-remote", "origin")
    repo.git("switch", "--quiet", "fix")
    editor.run("request", uri=root, plan=planned["plan"], who=["bob@example.com"], message="Guard")
    assert [each["says"] for each in changes(editor, repo)["reviewers"]] == ["has not answered"]

    give(bob, body="Good.")
    (item,) = editor.ask("gitreview/inbox", uri=root, fetch=True)["items"]
    assert item["reason"] == "ready_to_merge"
    (said,) = changes(editor, repo)["reviewers"]
    assert (said["who"], said["says"], said["body"]) == ("Bob", "approved", "Good.")
    repo.write("more.txt", "More.\n").commit()
    now = changes(editor, repo)
    assert now["reviewers"][0]["says"] == "approved older code"
    assert now["drift"] == "The branch has changed since version 1."

    repo.git("reset", "--quiet", "--hard", "HEAD^")
    planned = editor.run("planMerge", uri=root)
    assert planned["says"].startswith("This pushes 'main' and all shared reviews to origin")
    agents = start(repo.path, draws=True, env={"CLAUDECODE": "1"})
    assert agents.refusal("merge", uri=root, plan=planned["plan"]) == "not_for_agents"
    assert review(repo).merged_as is None
    merged = editor.run("merge", uri=root, plan=planned["plan"], method="squash")
    assert review(repo).merged_as == merged["commit"] == repo.git("rev-parse", "origin/main")


def test_a_target_is_offered_or_must_be_chosen(start, repo):
    repo.git("branch", "--move", "stable")
    repo.git("branch", "next")
    begin(repo)
    editor, root = start(repo.path, draws=True), repo.path.as_uri()
    planned = editor.run("planRequest", uri=root)
    assert (planned["plan"]["target"], planned["targets"]) == (None, ["next", "stable"])
    editor.run("request", uri=root, plan=planned["plan"], target="stable", message="A\n\nB\nC")
    planned = editor.run("planRequest", uri=root)
    assert (planned["targets"], planned["message"]) == (["stable", "next"], "A\n\nB\nC")
    again = editor.run("request", uri=root, plan=planned["plan"], target="stable")
    assert again["says"].startswith("Asked anyone to look again at 'fix', for stable.")


def test_a_comment_on_a_request_says_that_it_needs_a_push(start, repo, origin):
    begin(repo)
    editor, uri = start(repo.path), (repo.path / "lib/cart.py").as_uri()
    editor.comment(uri, 12)
    assert editor.messages[-1].endswith("in 'fix'")
    repo.api.request()
    editor.comment(uri, 12)
    assert editor.messages[-1].endswith("in 'fix'. `git review push` sends it.")


def test_changes_since_a_look_at_uncommitted_work_take_comments_on_the_left(start, repo):
    editor, root = start(repo.path, draws=True), repo.path.as_uri()
    repo.replace("lib/cart.py", AVERAGE, GUARDED).write("new.txt", "New.\n")
    assert [file["oldUri"] is None for file in changes(editor, repo)["files"]] == [False, True]
    editor.run("look", uri=root)
    repo.replace("lib/cart.py", GUARDED, "    return 0")
    since = changes(editor, repo, sinceLast=True)
    assert since["compared"] == "since your last look"
    (file,) = since["files"]
    old, text = open_old(editor, file)
    assert text == CART.replace(AVERAGE, GUARDED)
    editor.run("look", uri=root)
    assert write(editor, old, "This was better.")["snapshot"] == GUARDED

    begun = editor.run("beginVerdict", uri=root)
    repo.write("new.txt", "Slipped in.\n")
    verdict = {"uri": root, "id": begun["id"], "verdict": "approve"}
    assert editor.refusal("submit", **verdict, insist=True) == "code_changed"
    assert editor.run("submit", **verdict, insist=True)["round"]["verdict"] == "approve"
    with pytest.raises(Refusal, match="unknown_file"):
        editor.ask("gitreview/text", uri=old)


def test_the_left_side_of_any_file_can_be_read(start, repo):
    odd = "a b#?%20é.txt"
    (repo.path / odd).write_bytes(b"\xef\xbb\xbfone\r\ntwo")
    (repo.path / "logo.png").write_bytes(b"\0one")
    repo.commit()
    (repo.path / odd).unlink()
    (repo.path / "logo.png").write_bytes(b"\0two")
    repo.git("mv", "lib/cart.py", "basket.py")
    editor = start(repo.path, draws=True)
    gone, moved, picture = changes(editor, repo)["files"]
    assert (gone["uri"], picture["form"], moved["oldFile"]) == (None, "binary", "lib/cart.py")
    assert open_old(editor, moved)[1] == CART
    old, text = open_old(editor, gone)
    assert text == "one\ntwo"
    made = write(editor, old, "Needed.", {"startLine": 2, "endLine": 2})
    assert (made["original"]["file"], made["snapshot"]) == (odd, "two")


def test_an_unreachable_remote_is_a_note_in_the_inbox(start, repo, origin):
    origin.path.rename(origin.path.with_name("gone"))
    editor = start(repo.path, draws=True)
    (note,) = editor.ask("gitreview/inbox", uri=repo.path.as_uri(), fetch=True)["notes"]
    assert "could not fetch from 'origin'" in note
    assert editor.messages == []


def test_the_authors_plain_reply_can_be_handed_back(start, repo, bob):
    begin(repo)
    repo.api.request()
    bob.api.checkout("fix")
    thread = bob.api.comment("lib/cart.py", lines=12, body="Why zero?")
    bob.api.push()
    repo.api.fetch()
    repo.api.reply(thread.id, "It adds up.")
    repo.api.push()
    bob.api.fetch()
    assert bob.api.show(thread.id).waiting_on == "reviewer"
    editor = start(bob.path)
    uri = editor.open(bob.path / "lib/cart.py")
    editor.choose(editor.actions(uri, 11)['Reopen "Why zero?"'])
    assert bob.api.show(thread.id).waiting_on == "author"

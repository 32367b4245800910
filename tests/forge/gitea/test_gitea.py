"""What is peculiar to Gitea, against the real one."""

import json
import os

import pytest

from gitreview.forge import sync
from gitreview.forge.gitea import wire
from gitreview.workflow.session import Session

from fake_github.messages import Response
from forge_fixtures import only
from forge_servers.real_gitea import PASSWORD
from sandbox import GUARDED, span

pytestmark = only("gitea")
PUSH = ("gitreview", "pr", "push", "--yes", "--json")


def conversations(clone):
    return [[c.body for c in thread.comments] for thread in clone.api.threads(all=True).threads]


def shift(server, repo):
    """Line 12 of the cart becomes line 13."""
    repo.write("lib/cart.py", "# More.\n" + repo.read("lib/cart.py")).commit()
    server.push("fix")


def test_a_review_begun_while_the_push_asks_is_not_published(server, bobs):
    server.comment("carol", "notes.txt", 1, "Why?")
    bobs.review("pr", "pull")
    bobs.api.reply(bobs.api.threads().threads[0].id, "Because.")
    bobs.api.submit("approve")

    def confirm(_):
        server.draft("bob", "notes.txt", 2, "half a thought")
        return True

    report = sync.push(Session(bobs.path), None, (), confirm, lambda _: None)
    assert (report.sent, server.wire.writes) == ([], [])
    assert ["pending review on Gitea" in item.reason for item in report.left] == [True, True]
    assert [r["body"] for r in server.reviews() if r["state"] == "PENDING"] == ["Unsent"]


def test_an_event_that_the_server_does_not_know_is_no_success(server, bobs, monkeypatch):
    monkeypatch.setitem(wire.EVENTS, "approve", "APPROVE")
    bobs.api.submit("approve")
    report = sync.push(Session(bobs.path), None, (), lambda _: True, lambda _: None)
    assert [item.reason for item in report.left] == ["Gitea left the review PENDING"]
    assert bobs.run(*PUSH).returncode == 0
    assert [review["state"] for review in server.reviews()] == ["APPROVED"]


def test_an_administrator_pulls_nobodys_pending_review(server, repo):
    server.draft("bob", "notes.txt", 1, "half a thought")
    server.sign_in("root")
    assert repo.json("pr", "pull")["received"]["rounds"] == 0
    repo.api.submit("comment", "Seen.")
    assert (repo.run(*PUSH).returncode, repo.bodies()) == (0, [])
    assert [review["state"] for review in server.reviews()] == ["PENDING", "COMMENT"]


def test_a_comment_makes_nobody_a_reviewer(server, repo):
    for login in ("bob", "carol"):
        server.comment(login, "notes.txt", 1, "Why?")
    server.ask("bob")
    repo.review("pr", "pull")
    assert [each.email for each in repo.api.reviews()[0].request.reviewers] == ["bob"]


def test_a_short_page_is_not_the_last(server, repo):
    """The server gives ten a page, of which one is hidden here."""
    server.draft("carol", "notes.txt", 1, "hidden")
    for n in range(11):
        server.review("bob", "comment", f"Review {n}")
    assert repo.json("pr", "pull")["received"]["rounds"] == 11


def test_a_list_that_changes_between_pages_deletes_nothing(server, repo):
    first = server.review("bob", "comment", "First")
    for n in range(9):
        server.review("bob", "comment", f"Review {n}")
    server.comment("bob", "notes.txt", 1, "On the second page")
    repo.review("pr", "pull")
    server.wire.intercept(
        lambda _: server.call("bob", "DELETE", f"/pulls/1/reviews/{first['id']}"),
        when=lambda request: request.path.endswith("/reviews"),
    )
    repo.review("pr", "pull")
    assert "On the second page" in repo.bodies()


def test_one_number_may_mean_two_lines(server, repo):
    server.comment("bob", "lib/cart.py", 12, "On the return")
    shift(server, repo)
    server.comment("carol", "lib/cart.py", 12, "On the def")
    server.comment("carol", "lib/cart.py", 13, "On the return, later")
    repo.review("pr", "pull")
    first, second, _ = repo.api.threads().threads
    assert [span(each)[1] for each in (first, second)] == [13, 12]
    repo.api.reply(first.id, "To Bob")
    assert repo.run(*PUSH).returncode == 0
    assert server.comments()[-1]["position"] == 12

    expected = [["On the return", "To Bob"], ["On the def"], ["On the return, later"]]
    other = server.clone("carol")
    other.review("pr", "checkout", "1")
    assert conversations(repo) == conversations(other) == expected


def test_two_threads_that_we_open_on_one_line_stay_two(server, repo, bobs):
    for body in ("One", "Two"):
        bobs.api.comment("lib/cart.py", lines=(11, 12), body=body, draft=True)
    bobs.api.submit("comment")
    assert bobs.run(*PUSH).returncode == 0
    server.sign_in("ada")
    repo.review("pr", "pull")
    assert sorted((t.body, *span(t)[1:3]) for t in repo.api.threads().threads) == [
        ("One", 11, 12),
        ("Two", 11, 12),
    ]


def test_a_thread_outlives_its_first_comment(server, repo):
    first = server.comment("bob", "notes.txt", 1, "First")
    server.reply("carol", first, "Second")
    repo.review("pr", "pull")
    server.delete("bob", first)
    server.reply("bob", first, "Third")
    repo.review("pr", "pull")
    repo.api.reply(repo.api.threads().threads[0].id, "Fourth")
    assert repo.run(*PUSH).returncode == 0
    assert conversations(repo) == [["Second", "Third", "Fourth"]]
    assert len(server.comments()) == 3


@pytest.mark.parametrize("ours_first", [True, False])
def test_a_new_clone_finds_one_thread_whose_first_comment_is_gone(server, repo, ours_first):
    first = server.comment("bob", "lib/cart.py", 12, "First")
    repo.review("pr", "pull")
    repo.api.reply(repo.api.threads().threads[0].id, "Ours")
    if ours_first:
        shift(server, repo)
        repo.review("pr", "push", "--yes")
    server.reply_on_the_page("carol", first, "Theirs")
    repo.review("pr", "push", "--yes")
    server.delete("bob", first)
    repo.review("pr", "pull")
    repo.api.push()
    other = server.clone("carol")
    other.review("pr", "checkout", "1")
    assert list(map(sorted, conversations(other))) == [["Ours", "Theirs"]]
    other.api.fetch()
    assert list(map(sorted, conversations(other))) == [["Ours", "Theirs"]]


def test_neither_commit_is_taken_on_trust(server, repo):
    old = repo.tip("fix")
    shift(server, repo)
    blamed = server.comment("bob", "lib/cart.py", 13, "usual")
    assert blamed["commit_id"] == old
    server.comment("bob", "lib/cart.py", 13, "said of an old commit", commit_id=old)
    server.comment("bob", "lib/cart.py", 12, "said of no commit", commit_id="fix")
    server.comment("bob", "lib/cart.py", 14, "blank, said of an old commit", commit_id=old)
    repo.review("pr", "pull")
    found = [(span(t)[1], t.snapshot) for t in repo.api.threads().threads]
    assert found == [(13, GUARDED), (12, "def average(items):"), (14, "")]


def test_places_that_gitea_did_not_check(server, repo):
    for path, line in (("notes.txt", 0), ("notes.txt", 99), ("gone.txt", 1), ("README.md", 1)):
        server.comment("bob", path, line, f"{path} {line}")
    repo.review("pr", "pull")
    assert [(t.file, t.snapshot or None) for t in repo.api.threads().threads] == [
        ("notes.txt", None),
        ("notes.txt", None),
        ("gone.txt", None),
        ("README.md", "# Shop"),
    ]


def test_files_with_awkward_names_take_comments_on_their_lines(server, repo):
    names = ["a b.txt", 'ünï "q".txt', "moved cart.py"]
    repo.git("mv", "lib/cart.py", names[2])
    repo.write(names[0], "x\n").write(names[1], "x\n").write("blob.bin", b"\0\1").commit()
    repo.git("push", "--quiet")
    repo.review("pr", "pull")
    for name, line in zip([*names, "blob.bin"], (1, 1, 12, None), strict=True):
        repo.api.comment(name, lines=line, body="Here.", draft=True)
    repo.api.submit("comment")
    assert repo.run(*PUSH).returncode == 0
    # Straight after the push, too: with the ref still behind, there would be no hunks.
    assert {(c["path"], c["position"], bool(c["diff_hunk"])) for c in server.comments()} >= {
        (names[0], 1, True),
        (names[2], 12, True),
        ("blob.bin", 0, False),
    }
    assert (names[1], 1) in {(c["path"], c["position"]) for c in server.comments()}


def test_resolving_stays_here_with_one_notice(server, repo):
    for line in (1, 2):
        server.comment("bob", "notes.txt", line, "Why?")
    repo.review("pr", "pull")
    repo.api.resolve(*(thread.id for thread in repo.api.threads().threads), body="Done.")
    assert repo.json("pr", "push", "--dry-run")["warnings"]
    report = repo.json("pr", "push", "--yes")
    assert ([item["kind"] for item in report["sent"]], report["left"]) == (["reply"] * 2, [])
    assert ["resolve or reopen" in each and "2 in all" in each for each in report["warnings"]] == [
        True
    ]
    assert repo.bodies() == []
    assert repo.json("pr", "push", "--yes")["warnings"] == []

    server.comment("bob", "notes.txt", 3, "And this?")
    repo.review("pr", "pull")
    repo.api.resolve(repo.api.threads().threads[0].id)
    (notice,) = repo.json("pr", "push", "--yes")["warnings"]
    assert "3 in all" in notice


def test_the_notice_is_not_repeated_when_the_threads_own_notes_come(server, repo, bobs):
    bobs.api.comment("notes.txt", lines=1, body="Why?", draft=True)
    bobs.review("submit")
    bobs.review("pr", "push", "--yes")
    bobs.review("push")
    server.sign_in("ada")
    repo.review("pr", "pull")
    repo.api.resolve(repo.api.threads().threads[0].id)
    assert repo.json("pr", "push", "--yes")["warnings"]
    repo.review("fetch")
    assert repo.json("pr", "push", "--yes")["warnings"] == []


def test_a_server_that_describes_a_call_to_resolve_is_sent_it(server, repo):
    """No Gitea that has it can be installed here, so the relay answers for one."""
    comment = server.comment("bob", "notes.txt", 1, "Why?")
    repo.review("pr", "pull")
    repo.api.resolve(repo.api.threads().threads[0].id)
    paths = {"paths": {"/repos/{owner}/{repo}/pulls/comments/{id}/resolve": {}}}
    server.wire.fail(200, paths, when=lambda request: request.path == "/swagger.v1.json")
    server.wire.schedule(lambda *_: Response(204), False, {"write": 1})
    assert [item["kind"] for item in repo.json("pr", "push", "--yes")["sent"]] == ["resolve"]
    assert server.wire.writes[0].path.endswith(f"/pulls/comments/{comment['id']}/resolve")


@pytest.mark.parametrize("case", ["own", "closed"])
def test_a_verdict_that_gitea_refuses_goes_as_a_comment(server, repo, case):
    server.sign_in("ada" if case == "own" else "bob")
    repo.review("pr", "pull")
    repo.api.submit("request_changes", "No.")
    if case == "closed":
        server.call("ada", "PATCH", "/pulls/1", state="closed")
    assert f"{case} pull request" in repo.json("pr", "push", "--yes")["warnings"][0]
    assert [review["state"] for review in server.reviews()] == ["COMMENT"]


def test_tokens_that_do_not_do_and_a_password_in_gits_helper(server, repo):
    def error(token):
        done = repo.run("gitreview", "pr", "pull", "--json", env={"GITEA_TOKEN": token})
        assert token not in done.stderr
        return json.loads(done.stderr)["error"]

    assert error("0" * 40)["code"] == "bad_token"
    narrow = error(server.gitea.new_token("ada", ["write:repository"]))
    assert (narrow["code"], "read:user" in narrow["message"]) == ("forge_forbidden", True)
    del os.environ["GITEA_TOKEN"]
    repo.git("config", "credential.helper", f"!echo username=ada; echo password={PASSWORD}; :")
    assert repo.json("pr", "pull")["pull"]["number"] == 1


def test_a_renamed_repository_is_followed(server, repo):
    server.comment("bob", "notes.txt", 1, "Why?")
    repo.review("pr", "pull")
    name = server.call("owner", "PATCH", "", name=f"{server.repository[4:]}-new")["full_name"]
    repo.api.reply(repo.api.threads().threads[0].id, "Because.")
    report = repo.json("pr", "push", "--yes")
    assert (report["pull"]["repository"], len(report["sent"])) == (name, 1)
    assert conversations(repo) == [["Why?", "Because."]]


def test_as_a_plain_git_host(hosted, repo):
    repo.review("request", "bob@example.com", "-m", "Guard the average")
    hosted.sign_in("bob")
    bob = hosted.clone("bob")
    assert [(i["review"], i["reason"]) for i in bob.json("inbox")["items"]] == [
        ("fix", "review_requested")
    ]
    bob.review("checkout", "fix")
    bob.review("submit", "--approve", "-m", "Good.")
    bob.review("push")
    hosted.sign_in("ada")
    merged = repo.json("merge", "--squash")
    assert hosted.call("ada", "GET", "/branches/main")["commit"]["id"] == merged["commit"]
    assert "refs/review/versions/" in repo.git("ls-remote", "origin")
    bob.review("fetch")
    assert [(r.state, r.merged_as) for r in bob.api.reviews()] == [("closed", merged["commit"])]
    assert hosted.wire.requests == []

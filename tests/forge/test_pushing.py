import json
import os
import pty
import subprocess
from pathlib import Path

import pytest

from gitreview.forge.wording import unmarked

from sandbox import GUARDED

CODERABBIT = (Path(__file__).parent / "bots/samples/coderabbit-body-three-sections.md").read_text()


def push(repo, *args):
    return repo.json("pr", "push", "--yes", *args)


def said(thread):
    return [unmarked(comment.body) for comment in thread.comments]


def submitted(pr):
    return [review for review in pr.reviews if review.body]


def assert_settled(repo, hub):
    """Another sync writes nothing on either side."""
    before = repo.tip(), len(hub.writes)
    push(repo)
    assert (repo.tip(), len(hub.writes)) == before


@pytest.fixture
def threads(repo, pr):
    """Three of Bob's threads: on GitHub, and their ids here."""
    remote = [pr.add_thread("bob", "notes.txt", n, f"line {n}") for n in (1, 2, 3)]
    repo.review("pr", "pull")
    return remote, [thread.id for thread in repo.api.threads().threads]


def test_answers_go_once_and_an_agents_are_labelled(repo, hub, threads):
    remote, ids = threads
    repo.agent.address(ids[0])
    repo.api.resolve(ids[0])
    repo.api.skip(ids[1], "By design.")
    repo.api.reply(ids[2], "Which line?", ask=True)
    repo.api.reply(ids[2], "a draft", draft=True)
    before = repo.api.threads(all=True).threads
    assert [item["kind"] for item in push(repo)["sent"]] == ["reply"] * 3 + ["resolve"]
    assert [said(thread)[1:] for thread in remote] == [
        ["Addressed.\n\n_Written by claude, an agent working for Ada._"],
        ["Skipped: By design."],
        ["Which line?"],
    ]
    assert [thread.resolved for thread in remote] == [True, False, False]
    assert_settled(repo, hub)

    def gist(threads):
        return [(t.status, t.outcome, t.waiting_on, [c.body for c in t.comments]) for t in threads]

    assert gist(repo.api.threads(all=True).threads) == gist(before)


def test_nothing_goes_unconfirmed(repo, hub, threads):
    repo.api.reply(threads[1][0], "Done.")
    refused = repo.run("git", "review", "pr", "push")
    assert (refused.returncode, "--yes" in refused.stderr) == (1, True)
    assert "      Done." in repo.review("pr", "push", "--dry-run")
    for answer, status in ((b"n\n", 1), (b"y\n", 0)):
        assert hub.writes == []
        ours, theirs = pty.openpty()
        os.write(ours, answer)
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        command = ["git", "review", "pr", "push"]
        assert (
            subprocess.run(command, cwd=repo.path, timeout=120, check=False, **streams).returncode
            == status
        )
        os.close(ours)
        os.close(theirs)
    assert said(threads[0][0]) == ["line 1", "Done."]


@pytest.mark.soak
def test_a_warning_that_came_before_the_question_is_not_repeated(repo, pr):
    repo.review("pr", "pull")
    repo.api.submit("approve")
    ours, theirs = pty.openpty()
    os.write(ours, b"y\n")
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    subprocess.run(["git", "review", "pr", "push"], cwd=repo.path, check=True, **streams)
    os.write(theirs, b"The end")
    shown = b""
    while b"The end" not in shown:
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert (shown.count(b"goes as a comment"), b"Sent:" in shown) == (1, True)


def test_local_talk_stays_local_unless_named(repo, pr, hub):
    talk = repo.api.comment("lib/cart.py", lines=12, body="Between us.", draft=True)
    repo.api.submit("request_changes", "Before the pull request.")
    repo.agent.reply(talk.id, "Noted.")
    repo.review("pr", "pull")
    later = repo.api.comment("notes.txt", lines=1, body="Also between us.")
    assert push(repo)["keptLocal"] == [talk.id, later.id]
    assert hub.writes == []
    push(repo, "--thread", talk.id[:7])
    (thread,) = pr.threads
    assert [text.partition("\n")[0] for text in said(thread)] == ["Between us.", "Noted."]
    thread.reply("bob", "Seen.")
    push(repo)
    assert [c.author for c in repo.api.show(talk.id).comments] == ["Ada", "Ada", "bob"]
    assert len(repo.bodies()) == 2


def draft_a_round(clone, pr):
    existing = pr.add_thread("carol", "notes.txt", 1, "Carol's")
    clone.review("pr", "pull")
    clone.api.reply(clone.api.threads().threads[0].id, "reply", draft=True)
    clone.api.comment("lib/cart.py", lines=(11, 12), body="range", draft=True)
    clone.api.comment("lib/cart.py", lines=12, body="old", old=True, draft=True)
    clone.api.comment("lib/cart.py", lines=3, body="outside", draft=True)
    clone.api.comment("notes.txt", body="file", draft=True)
    clone.api.comment("README.md", lines=1, body="untouched", draft=True)
    clone.api.submit("request_changes", "summary")
    return existing


@pytest.mark.parametrize("mode", ["null", "hidden", "works"])
def test_a_round_goes_as_one_review(reviewer, pr, hub, mode):
    hub.outside_diff = mode
    existing = draft_a_round(reviewer, pr)
    push(reviewer)
    (review,) = submitted(pr)
    assert (review.state, len(review.comments)) == ("CHANGES_REQUESTED", 5)
    assert unmarked(review.body) == "summary\n\n---\n\nOn `README.md:1`:\n\nuntouched"
    assert said(existing) == ["Carol's", "reply"]
    assert [(t.path, t.start_line, t.line, *said(t)) for t in pr.threads[1:]] == [
        ("lib/cart.py", 11, 12, "range"),
        ("lib/cart.py", None, 12, "old"),
        ("lib/cart.py", None, None, "On `lib/cart.py:3`:\n\noutside"),
        ("notes.txt", None, None, "file"),
    ]
    assert pr.threads[2].side == "LEFT"
    assert_settled(reviewer, hub)
    assert (len(reviewer.bodies()), len(reviewer.api.status().verdicts)) == (6, 1)
    review.dismiss()
    assert push(reviewer)["received"]["rounds"] == 1
    assert reviewer.api.status().verdicts == []


@pytest.mark.parametrize("lingers", [False, True])
@pytest.mark.parametrize("mode", ["null", "hidden"])
def test_a_line_that_github_refuses_after_all_fails_nothing(reviewer, pr, hub, mode, lingers):
    hub.outside_diff, hub.refused_review_lingers = mode, lingers
    for line in (3, 12):
        reviewer.api.comment("lib/cart.py", lines=line, body=f"line {line}", draft=True)
    reviewer.api.submit()
    lines = "".join(f" {line}\n" for line in reviewer.read("lib/cart.py").splitlines())
    file = {"filename": "lib/cart.py", "status": "modified", "additions": 1, "deletions": 1}
    wider = [file | {"patch": f"@@ -1,16 +1,16 @@\n{lines}"}]
    hub.fail(200, wider, when=lambda request: request.path.endswith("/files"))
    push(reviewer)
    assert {t.line: said(t) for t in pr.threads} == {
        12: ["line 12"],
        None: ["On `lib/cart.py:3`:\n\nline 3"],
    }
    assert [review.state for review in pr.reviews] == ["COMMENTED"]


def test_after_a_force_push_comments_are_placed_anew_and_no_approval_is_stretched(
    repo, reviewer, pr
):
    reviewer.api.comment("lib/cart.py", lines=12, body="x", draft=True)
    reviewer.api.submit("approve")
    repo.write("lib/cart.py", "import math\n" + repo.read("lib/cart.py")).commit("Again", "--amend")
    repo.git("push", "--quiet", "--force")
    (warning,) = push(reviewer)["warnings"]
    assert "not the code that was approved" in warning
    assert (pr.threads[0].line, submitted(pr)[0].state) == (13, "COMMENTED")


def test_an_approval_goes_as_one_except_on_ones_own_pull_request(repo, reviewer, pr, hub):
    reviewer.api.submit("approve")
    push(reviewer)
    os.environ.update(hub.env("ada"))
    repo.review("pr", "pull")
    repo.api.submit("approve", "Ready.")
    assert "own pull request" in push(repo)["warnings"][0]
    assert [review.state for review in pr.reviews] == ["APPROVED", "COMMENTED"]


def test_edits_deletions_and_reopening_go_too(repo, hub, threads):
    remote, ids = threads
    remote[2].resolve("bob")
    first, second = (repo.api.reply(id, "typo").comments[1].id for id in ids[:2])
    push(repo)
    repo.api.edit(first, "corrected")
    repo.api.delete(second)
    repo.api.reopen(ids[2])
    repo.agent.skip(ids[2], "No.")
    push(repo)
    assert (said(remote[0])[1:], said(remote[1])[1:], remote[2].resolved) == (
        ["corrected"],
        [],
        False,
    )
    assert repo.api.show(ids[2]).outcome == "skipped"
    assert_settled(repo, hub)
    remote[0].comments[1].edit("on the web")
    assert push(repo)["sent"] == []
    assert repo.api.show(ids[0]).comments[1].body == "on the web"


def test_it_warns_of_a_fix_that_is_not_pushed(repo, pr):
    pr.add_thread("bob", "lib/cart.py", 12, "Use a float.")
    repo.review("pr", "pull")
    (thread,) = repo.api.threads().threads
    repo.replace("lib/cart.py", GUARDED, f"{GUARDED}.0").api.address(thread.id)
    repo.commit()
    assert repo.json("pr", "push", "-n")["warnings"] == [
        f"thread {thread.id} is addressed, but the fix is not pushed"
    ]
    repo.git("push", "--quiet")
    assert push(repo)["warnings"] == []


def test_buried_findings_are_answered_in_one_comment(repo, pr, hub):
    pr.add_review("coderabbitai[bot]", "COMMENTED", CODERABBIT)
    repo.review("pr", "pull")
    first, second, *_ = repo.api.threads().threads
    repo.api.address(first.id)
    repo.api.skip(second.id, "Too\nfussy.")
    repo.api.resolve(first.id)
    push(repo)
    (comment,) = pr.comments
    assert comment.body.startswith("@coderabbitai\n")
    assert f"### `{first.file}:" in comment.body
    assert "\n> Addressed.\n" in comment.body
    assert "\n> Skipped: Too\n> fussy.\n" in comment.body
    assert_settled(repo, hub)


@pytest.mark.soak
def test_two_clones_neither_duplicate_nor_bounce(repo, reviewer, pr, hub):
    remote = pr.add_thread("carol", "notes.txt", 1, "Carol's")
    clones = {"ada": repo, "bob": reviewer}

    def sync(*logins):
        for login in logins:
            clones[login].review("pr", "sync", "--yes", env=hub.env(login))

    def exchange():
        for step in (repo.api.push, reviewer.api.push, repo.api.fetch):
            step()

    sync("ada", "bob")
    (id,) = (thread.id for thread in repo.api.threads().threads)
    repo.api.reply(id, "Ada's")
    repo.api.resolve(id)
    exchange()
    sync("bob")
    assert hub.writes == []
    reviewer.api.comment("notes.txt", lines=2, body="Bob's", draft=True)
    reviewer.api.submit("request_changes", "Bob's summary")
    sync("ada", "bob", "ada")
    remote.unresolve()
    sync("bob")
    writes = len(hub.writes)
    for _ in range(2):
        exchange()
        sync("ada", "bob")
    assert (len(hub.writes), remote.resolved) == (writes, False)
    assert repo.api.threads(all=True) == reviewer.api.threads(all=True)
    assert [[c.body for c in t.comments] for t in repo.api.threads().threads] == [
        ["Carol's", "Ada's"],
        ["Bob's"],
        ["Bob's summary"],
    ]
    assert len(repo.api.status().verdicts) == 1


def test_a_copied_marker_is_not_taken_for_a_delivery(repo, threads):
    remote, ids = threads
    comment = repo.api.reply(ids[0], "Mine.").comments[1]
    remote[0].reply("eve", f"Not yours.\n\n<!-- gitreview: {comment.id} -->")
    push(repo)
    assert said(remote[0]) == ["line 1", "Not yours.", "Mine."]


def test_an_objection_that_came_meanwhile_is_not_resolved_over(repo, threads):
    remote, ids = threads
    repo.api.resolve(ids[0])
    remote[0].reply("bob", "Wait.")
    done = repo.run("git", "review", "pr", "push", "--yes", "--json")
    assert (done.returncode, remote[0].resolved) == (1, False)
    assert "had not seen" in json.loads(done.stdout)["left"][0]["reason"]


def test_a_reply_to_the_imported_copy_survives_an_exchange(repo, reviewer, pr, hub):
    for line in (1, 2, 3):
        reviewer.api.comment("notes.txt", lines=line, body="x", draft=True)
    reviewer.api.submit()
    push(reviewer)
    os.environ.update(hub.env("ada"))
    repo.review("pr", "pull")
    repo.api.reply(repo.api.threads().threads[0].id, "Done.")
    reviewer.api.push()
    repo.api.fetch()
    push(repo)
    assert said(pr.threads[0]) == ["x", "Done."]


def test_talk_before_another_took_the_thread_to_github_stays(repo, reviewer, pr, hub):
    thread = reviewer.api.comment("notes.txt", lines=1, body="x")
    reviewer.api.push()
    repo.api.fetch()
    repo.api.reply(thread.id, "Between us.")
    repo.api.push()
    reviewer.api.fetch()
    reviewer.api.submit("request_changes", "Please add tests.")
    push(reviewer, "--thread", thread.id)
    reviewer.api.push()
    os.environ.update(hub.env("ada"))
    repo.api.fetch()
    assert (push(repo)["keptLocal"], said(pr.threads[0])) == ([thread.id], ["x"])
    assert repo.bodies() == ["x", "Please add tests."]


def test_only_the_last_outcome_goes_even_if_another_has_replied_since(repo, threads):
    remote, ids = threads
    repo.api.skip(ids[0], "No.")
    repo.api.address(ids[0])
    remote[0].reply("carol", "+1")
    repo.agent.address(ids[1])
    repo.api.reopen(ids[1])
    push(repo)
    assert (said(remote[0])[1:], said(remote[1])[1:]) == (["+1", "Addressed."], [])


def test_a_thread_that_goes_in_a_reviews_text(repo, pr, hub):
    thread = repo.api.comment("README.md", lines=1, body="x")
    repo.api.resolve(thread.id)
    assert [item["kind"] for item in push(repo, "--thread", thread.id)["sent"]] == ["thread"]
    assert repo.bodies(all=True) == ["x"]
    assert_settled(repo, hub)
    repo.api.edit(thread.id, "y")
    (warning,) = push(repo)["warnings"]
    assert warning.endswith(pr.reviews[0].url)
    pr.reviews[0].edit(pr.reviews[0].body.replace("\nx", "\ny"))
    assert push(repo)["warnings"] == []


def test_a_nit_and_a_thread_on_a_commit_say_what_they_are(reviewer, pr):
    reviewer.review("comment", "notes.txt:1", "--nit", "--draft", "-m", "Capital.")
    reviewer.review("comment", "--rev", "HEAD", "--draft", "-m", "Say why.")
    reviewer.api.submit("comment")
    reviewer.review("pr", "push", "--yes")
    assert unmarked(pr.threads[0].comments[0].body) == "Nit: Capital."
    summary = f"On the message of commit {pr.head_oid[:12]}:\n\nSay why."
    assert unmarked(pr.reviews[0].body) == summary

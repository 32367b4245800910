"""The commands behave alike on every forge."""

import json
import signal
import subprocess

import pytest

from gitreview.forge import sending, sync
from gitreview.workflow.session import Session

from forge_fixtures import every_forge
from sandbox import AVERAGE, GUARDED, span

pytestmark = every_forge
PUSH = ("gitreview", "pr", "push", "--yes", "--json")
FINDING = "The divisor may be zero when the cart has no items in it."


def conversations(clone):
    return sorted([c.body for c in t.comments] for t in clone.api.threads(all=True).threads)


def push_here(clone):
    """In this process, where a test can shorten the pauses."""
    return sync.push(Session(clone.path), None, (), lambda _: True, lambda _: None)


def test_threads_edits_deletions_verdicts_and_the_merge_are_pulled(server, repo):
    first = server.comment("bob", "lib/cart.py", 12, "Empty?")
    reply = server.reply("carol", first, "Agreed.")
    server.comment("bob", "lib/cart.py", 12, "Was fine.", side="old")
    server.review("carol", "approve", "")
    server.ask("bob")
    report = repo.json("pr", "pull")
    assert (report["pull"]["forge"], report["branch"]) == (server.name, "fix")
    new, old = repo.api.threads().threads
    assert (span(new), new.snapshot) == (("lib/cart.py", 12, 12, "exact"), GUARDED)
    assert (old.side, old.snapshot) == ("old", AVERAGE)
    assert {c["onGithub"] for c in repo.json("show", new.id)["comments"]} == {
        server.name == "GitHub"
    }
    request = repo.api.reviews()[0].request
    assert (request.title, request.email) == ("Guard the average", "ada@example.com")
    assert {r.email: r.state for r in request.reviewers} == {"bob": "pending", "carol": "approved"}
    tip = repo.tip()
    assert f"Nothing new on {server.name}." in repo.review("pr", "pull", server.url)
    assert repo.tip() == tip

    server.edit("bob", first, "Empty cart?")
    server.delete("carol", reply)
    commit = server.merge()
    repo.review("pr", "pull")
    assert conversations(repo) == [["Empty cart?"], ["Was fine."]]
    assert [(r.state, r.merged_as) for r in repo.api.reviews()] == [("closed", commit)]


@pytest.fixture
def work(server, bobs):
    """Makes one of every kind of write wait for a push. Returns a check that each is there once."""
    server.ask("bob")
    kept = []

    def prepare(n):
        first = server.comment("carol", "notes.txt", 1, f"asked{n}.") if not kept else kept[0]
        kept.append(first)
        server.reply("bob", first, f"typo{n}.")
        server.reply("bob", first, f"regret{n}.")
        api = bobs.api
        sync.pull(Session(bobs.path), None, lambda _: None)
        thread = api.threads(all=True).threads[0]
        ids = {comment.body: comment.id for comment in thread.comments}
        api.edit(ids[f"typo{n}."], f"corrected{n}.")
        api.delete(ids[f"regret{n}."])
        api.reply(thread.id, f"batched{n}.", draft=True)
        api.comment("lib/cart.py", lines=12, body=f"line{n}.", draft=True)
        api.comment("lib/cart.py", body=f"file{n}.", draft=True)
        api.comment("README.md", body=f"untouched{n}.", draft=True)
        verdict = ("approve", "request_changes")[len(kept) % 2]
        api.submit(verdict, f"summary{n}.")
        api.reply(thread.id, f"alone{n}.")
        api.comment("notes.txt", lines=2, body=f"draft{n}.", draft=True)

        def check():
            public, local = "\n".join(server.texts()), str(conversations(bobs))
            once = ("corrected", "batched", "line", "file", "untouched", "alone")
            for word in once:
                assert (word, public.count(f"{word}{n}."), local.count(f"{word}{n}.")) == (
                    word,
                    1,
                    1,
                )
            assert public.count(f"summary{n}.") == 1
            assert not any(f"{word}{n}." in public for word in ("typo", "regret", "draft"))
            assert server.verdicts()[len(kept) - 1 :] == [("bob", verdict)]
            assert sum(each.op == "submit" for each in bobs.api.log()) == len(kept)
            assert push_here(bobs).sent == []
            bobs.api.delete(bobs.api.threads().threads[-1].comments[0].id)

        return check

    return prepare


@pytest.mark.soak
def test_what_is_pushed_reaches_a_teammate_once_with_or_without_the_notes(server, repo, bobs, work):
    check = work(0)
    assert bobs.run(*PUSH).returncode == 0
    check()
    server.sign_in("ada")
    repo.review("pr", "pull")
    assert ["asked0.", "corrected0.", "batched0.", "alone0."] in conversations(repo)
    bobs.api.push()
    repo.api.fetch()
    repo.review("pr", "pull")
    assert [str(conversations(repo)).count(f"{w}0.") for w in ("line", "file", "alone")] == [1] * 3
    assert [v.verdict for v in repo.api.status().verdicts] == ["request_changes"]


@pytest.mark.soak
@pytest.mark.parametrize("applied", [True, False])
def test_a_push_that_is_killed_again_and_again_sends_each_thing_once(server, bobs, work, applied):
    """Each run gets one write further, so every write is the place of a kill."""
    check, kills, running = work(0), 0, []
    while kills < 20:
        write = 1 if applied or not kills else 2
        server.wire.intercept(lambda _: running[-1].kill(), apply=applied, write=write)
        with subprocess.Popen(PUSH, cwd=bobs.path, stdout=subprocess.DEVNULL) as process:
            running.append(process)
            if process.wait(120) != -signal.SIGKILL:
                break
        kills += 1
    server.wire.clear_faults()
    assert (process.returncode, kills >= 7) == (0, True)
    check()


@pytest.mark.soak
def test_every_write_applies_and_its_answer_is_lost(server, bobs, work, monkeypatch):
    monkeypatch.setattr(sending, "_SETTLE_SECONDS", 0)
    for n, fault in enumerate((server.wire.drop, server.wire.fail_after)):
        check = work(n)
        fault(when=lambda request: request.is_write, times=None)
        assert push_here(bobs).left == []
        server.wire.clear_faults()
        check()


@pytest.mark.soak
def test_a_draft_on_the_forge_stays_private_and_unpublished(server, bobs):
    server.comment("carol", "notes.txt", 1, "Why?")
    server.draft("bob", "notes.txt", 2, "half a thought")
    server.draft("carol", "notes.txt", 3, "someone else's")
    bobs.review("pr", "pull")
    asked, draft = bobs.api.threads().threads
    assert (draft.body, draft.private) == ("half a thought", True)
    bobs.api.reply(asked.id, "Because.")
    done = bobs.run(*PUSH)
    public = "\n".join(server.texts())
    assert ("Because." in public, done.returncode) == (
        (False, 1) if server.has_pending_reviews else (True, 0)
    )
    for text in ("half a thought", "someone else's"):
        assert text not in public + bobs.every_object()


@pytest.mark.soak
def test_reads_do_not_grow_with_threads(server, repo, bobs):
    def requests_for(threads):
        for n in range(threads):
            bobs.api.comment("notes.txt", lines=1 + n % 3, body=f"{threads} {n}", draft=True)
        bobs.api.submit("comment")
        server.sign_in("bob")
        push_here(bobs)
        server.sign_in("ada")
        before = len(server.wire.requests)
        repo.review("pr", "pull", "1")
        return len(server.wire.requests) - before

    few, many = requests_for(1), requests_for(15)
    assert (len(conversations(repo)), many - few <= 1) == (16, True)


@pytest.mark.soak
def test_bots_findings_auto_skip_and_the_history(server, repo):
    repo.git("config", "review.bot", "carol=gemini")
    server.comment("carol", "lib/cart.py", 12, FINDING)
    server.remark("carol", "I would also look at `lib/cart.py:8`, where the sum may overflow.")
    server.review("bob", "approve", "Fine.")
    repo.review("pr", "pull")
    inline, buried = repo.api.threads(source="gemini").threads
    repo.api.skip(inline.id, "The caller checks.")
    repo.api.reply(buried.id, "It cannot.")
    assert repo.run(*PUSH).returncode == 0
    assert "\n".join(server.texts()).count("It cannot.") == 1

    server.comment("carol", "lib/cart.py", 11, FINDING)
    (skip,) = repo.json("pr", "pull")["autoSkipped"]
    assert (skip["earlierThread"], skip["reason"]) == (inline.id, "The caller checks.")
    assert f"{server.repository}#1" in skip["earlier"]
    rows = json.loads(repo.review("db", "query", "SELECT source FROM findings", "--json"))
    assert [row["source"] for row in rows] == ["gemini"] * 3


@pytest.mark.soak
def test_a_purge_names_the_forge_and_a_pull_does_not_undo_it(server, repo):
    first = server.comment("bob", "notes.txt", 1, "The password is hunter2.")
    server.reply("carol", first, "Oh.")
    repo.review("pr", "pull")
    result = repo.json("purge", repo.api.threads().threads[0].comments[0].id, "--yes")
    assert (result["onGithub"], server.name in result["onForge"]) == (server.name == "GitHub", True)
    repo.review("pr", "pull")
    assert "hunter2" not in repo.every_object()


@pytest.mark.soak
def test_a_pull_tells_of_news_that_is_no_comment(server, repo):
    repo.review("pr", "pull")
    repo.write("notes.txt", "mine\n").commit()
    server.push("fix")
    assert "Nothing new" in repo.review("pr", "pull")
    repo.write("notes.txt", "another's\n").commit()
    server.push("fix")
    repo.git("reset", "--hard", "HEAD~")
    server.ask("bob")
    assert repo.review("pr", "pull").endswith(f"\nChanged on {server.name}: its code, reviewers.")
    server.merge()
    assert repo.review("pr", "pull").endswith("\nThe pull request was merged.")
    assert "Nothing new" in repo.review("pr", "pull")


@pytest.mark.parametrize("notes_come", ["first", "last"])
def test_a_comment_that_went_in_a_summary_is_not_brought_back_into_it(
    server, repo, bobs, notes_come
):
    bobs.api.comment(body="On the whole.", draft=True)
    bobs.review("submit", "-m", "Summary.")
    push_here(bobs)
    bobs.review("push")
    server.sign_in("ada")
    if notes_come == "last":
        repo.review("pr", "pull")
    repo.review("fetch")
    for _ in range(2):
        assert repo.json("pr", "pull")["received"]["edits"] == 0
        assert conversations(repo) == [["On the whole."], ["Summary."]]


def test_a_comment_is_its_writers_to_edit_whoever_pulled_it_first(server, repo, fails):
    server.comment("bob", "lib/cart.py", 12, "Empty?")
    repo.review("pr", "pull")
    repo.review("push")
    assert "git review pr sync" in repo.review("status")
    (thread,) = repo.api.threads().threads
    with fails("not_yours"):
        repo.api.edit(thread.id, "Mine now.")

    server.sign_in("bob")
    bob = server.clone("bob")
    bob.review("fetch")
    bob.review("pr", "checkout", "1")
    bob.api.edit(thread.id, "Empty cart?")
    assert [item.kind for item in push_here(bob).sent] == ["edit"]

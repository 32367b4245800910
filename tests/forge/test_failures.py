import json
import os
import signal
import subprocess
import time
from itertools import product

import pytest

from gitreview.forge.wording import unmarked

from soak import soak_except

PUSH = ("gitreview", "pr", "push", "--yes", "--json")
# Beginning the review, its file-level thread, its reply, submitting; a reply; an answer to a
# summary; an edit; a deletion; a resolve.
WRITES = 9


@pytest.fixture
def work(reviewer, pr, hub):
    """One of every kind of write, waiting to be pushed. Returns a check that each is there once."""
    first, second = (pr.add_thread("carol", "notes.txt", n, f"line {n}") for n in (1, 2))
    pr.add_review("carol", "COMMENTED", "Overall?")
    first.reply("bob", "typo")
    first.reply("bob", "regret")
    reviewer.review("pr", "pull")
    one, two, summary = reviewer.api.threads().threads
    reviewer.api.edit(one.comments[1].id, "corrected")
    reviewer.api.delete(one.comments[2].id)
    reviewer.api.reply(one.id, "in the round", draft=True)
    reviewer.api.comment("lib/cart.py", lines=12, body="on a line", draft=True)
    reviewer.api.comment("lib/cart.py", body="on a file", draft=True)
    reviewer.api.submit("request_changes", "summary")
    reviewer.api.reply(two.id, "alone")
    reviewer.api.resolve(two.id)
    reviewer.api.reply(summary.id, "answer")

    def check():
        expected = [
            ["line 1", "corrected", "in the round"],
            ["line 2", "alone"],
            ["on a line"],
            ["on a file"],
        ]
        assert [[unmarked(c.body) for c in thread.comments] for thread in pr.threads] == expected
        assert [r.state for r in pr.reviews if r.body] == ["COMMENTED", "CHANGES_REQUESTED"]
        assert (len(pr.comments), second.resolved) == (1, True)
        local = [[c.body for c in t.comments] for t in reviewer.api.threads(all=True).threads]
        assert sorted(local) == sorted([*expected, ["Overall?", "answer"]])

    return check


@pytest.fixture
def reply(repo, pr):
    """A thread on GitHub, to which an answer and a resolve wait here."""
    thread = pr.add_thread("bob", "notes.txt", 1, "x")
    repo.review("pr", "pull")
    repo.api.resolve(repo.api.threads().threads[0].id, body="Done.")
    return thread


def error_of(done):
    assert (done.returncode, done.stdout) == (1, "")
    return json.loads(done.stderr)["error"]


def test_the_work_is_as_many_writes_as_are_interrupted_below(reviewer, hub, work):
    assert reviewer.run(*PUSH).returncode == 0
    assert len(hub.writes) == WRITES
    work()


@pytest.mark.parametrize(
    ("write", "applied"), soak_except([(4, True)], product(range(1, WRITES + 1), [True, False]))
)
def test_killed_at_each_write(reviewer, hub, work, write, applied):
    hub.intercept(lambda _: process.kill(), apply=applied, write=write)
    with subprocess.Popen(PUSH, cwd=reviewer.path, stdout=subprocess.DEVNULL) as process:
        assert process.wait(120) == -signal.SIGKILL
    assert reviewer.run(*PUSH).returncode == 0
    work()


def test_a_reply_that_applies_and_then_fails_is_there_once(repo, hub, reply):
    hub.fail_after(write=1)
    assert (repo.run(*PUSH).returncode, len(reply.comments), reply.resolved) == (0, 2, True)


@pytest.mark.soak
@pytest.mark.parametrize("fault", ["fail_after", "drop"])
def test_every_write_applies_and_then_fails(reviewer, hub, work, fault):
    getattr(hub, fault)(when=lambda request: request.is_write, times=None)
    assert reviewer.run(*PUSH).returncode == 0
    assert len(hub.writes) == WRITES
    work()


@pytest.mark.soak
def test_writes_that_keep_failing_are_left_for_the_next_push(repo, hub, reply):
    hub.fail(502, when=lambda request: request.is_write, times=None)
    done = repo.run(*PUSH)
    assert [item["kind"] for item in json.loads(done.stdout)["left"]] == ["reply", "resolve"]
    assert (done.returncode, reply.resolved) == (1, False)
    hub.clear_faults()
    assert (repo.run(*PUSH).returncode, len(reply.comments), reply.resolved) == (0, 2, True)


def test_two_pushes_at_once_post_once(repo, reply):
    runs = [subprocess.Popen(PUSH, cwd=repo.path, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert ([run.wait(120) for run in runs], len(reply.comments)) == ([0, 0], 2)


def test_an_open_pending_review_is_left_alone(repo, pr, hub, reply):
    review = pr.add_review("ada", "PENDING")
    done = repo.run("git", "review", "pr", "push", "--yes")
    assert (done.returncode, hub.writes) == (1, [])
    assert "you have a pending review on GitHub" in done.stdout
    review.edit("Ready.")
    review.submit("COMMENTED")
    assert (repo.run(*PUSH).returncode, len(reply.comments)) == (0, 2)


def test_without_permission_to_resolve_the_reply_still_goes(repo, hub, reply):
    hub.user("eve", permission="read")
    done = repo.run(*PUSH, env=hub.env("eve"))
    assert (done.returncode, len(reply.comments), reply.resolved) == (1, 2, False)
    assert "no permission to resolve" in json.loads(done.stdout)["left"][0]["reason"]


@pytest.mark.parametrize(
    ("kind", "writing"),
    soak_except([("secondary", True)], product(["primary", "secondary"], [False, True])),
)
def test_a_short_throttle_is_waited_out(repo, hub, reply, kind, writing):
    fault = hub.throttle(kind, seconds=1, when=lambda request: request.is_write == writing)
    assert (repo.run(*PUSH).returncode, len(reply.comments), fault.hits) == (0, 2, 1)


@pytest.mark.parametrize("kind", ["primary", "secondary", "disguised"])
def test_a_long_throttle_stops_with_the_time_to_come_back(repo, hub, reply, kind):
    repo.git("config", "review.github.maxWait", "30")
    hub.throttle(kind, seconds=600, write=1)
    assert error_of(repo.run(*PUSH))["code"] == "rate_limited"
    assert (repo.run(*PUSH).returncode, len(reply.comments)) == (0, 2)


def test_writes_are_a_second_apart_by_default(repo, hub, reply):
    repo.git("config", "--unset", "review.github.writeInterval")
    moments = []
    hub.intercept(lambda _: moments.append(time.monotonic()), when=lambda r: r.is_write, times=2)
    repo.run(*PUSH)
    assert moments[1] - moments[0] >= 1


def test_a_page_that_times_out_is_halved(repo, hub, reply):
    hub.requests.clear()
    hub.fail(502, when=lambda request: request.operation == "Threads", times=2)
    repo.review("pr", "pull")
    assert [r.variables["first"] for r in hub.requests if r.operation == "Threads"] == [100, 50, 25]


@pytest.mark.parametrize("errors", [[{"type": "FORBIDDEN", "message": "Not for you"}], None])
def test_a_listing_with_a_gap_deletes_nothing(repo, hub, reply, errors):
    page = {"pageInfo": {"hasNextPage": False}, "nodes": [None]}
    body = {"data": {"node": {"reviewThreads": page}}} | ({"errors": errors} if errors else {})
    hub.fail(200, body, when=lambda request: request.operation == "Threads")
    assert repo.run("git", "review", "pr", "pull").returncode == bool(errors)
    assert len(repo.api.threads(all=True).threads[0].comments) == 2


def test_a_bad_token_and_no_network_lose_nothing(repo, hub, reply):
    assert error_of(repo.run(*PUSH, env={"GH_TOKEN": "expired"}))["code"] == "bad_token"
    assert error_of(repo.run(*PUSH, env={"GH_TOKEN": "two\nlines"}))["code"] == "bad_token"
    with hub.offline():
        assert error_of(repo.run(*PUSH))["code"] == "github_unreachable"
    assert (repo.run(*PUSH).returncode, len(reply.comments)) == (0, 2)


def test_the_token_is_in_no_output_and_no_note(repo, hub, reply):
    token = os.environ["GH_TOKEN"]
    hub.fail(422, {"message": f"We did not like Bearer {token}"})
    outputs = [repo.run(*PUSH), repo.run(*PUSH)]
    assert "We did not like" in outputs[0].stderr
    assert token not in "".join(o.stdout + o.stderr for o in outputs) + repo.every_object()


@pytest.mark.parametrize(
    ("argument", "code"),
    [("999", "no_pull_request"), ("x y", "bad_pull_request"), (None, "no_pull_request")],
)
def test_no_such_pull_request(repo, pr, argument, code):
    repo.git("switch", "main")
    done = repo.run("git", "review", "pr", "pull", "--json", *filter(None, [argument]))
    assert (error_of(done)["code"], repo.tip()) == (code, None)


def test_a_comment_dropped_on_submitting_goes_on_its_file_next_time(reviewer, pr, hub):
    reviewer.api.comment("lib/cart.py", lines=12, body="x", draft=True)
    reviewer.api.submit("request_changes")
    hub.intercept(lambda _: pr.threads[0].comments[0].delete(), write=2)
    done = reviewer.run(*PUSH)
    assert (done.returncode, len(json.loads(done.stdout)["left"])) == (1, 1)
    assert reviewer.run(*PUSH).returncode == 0
    assert [unmarked(t.comments[0].body) for t in pr.threads] == ["On `lib/cart.py:12`:\n\nx"]
    assert len(reviewer.bodies()) == 1


def test_a_review_that_is_carried_on_holds_only_todays_text(reviewer, pr, hub):
    regret, kept = (
        reviewer.api.comment("notes.txt", lines=n, body="old", draft=True) for n in (1, 2)
    )
    reviewer.api.submit()
    hub.fail(401, {"message": "Bad credentials"}, write=2)
    assert reviewer.run(*PUSH).returncode == 1
    reviewer.api.delete(regret.id)
    reviewer.api.edit(kept.id, "new")
    assert reviewer.run(*PUSH).returncode == 0
    assert [unmarked(thread.comments[0].body) for thread in pr.threads] == ["new"]


def test_a_pending_review_that_we_left_is_mentioned(repo, pr, hub):
    thread = repo.api.comment("notes.txt", lines=1, body="x")
    hub.fail(401, {"message": "Bad credentials"}, write=2)
    assert repo.run(*PUSH, "--thread", thread.id).returncode == 1
    assert "left a pending review" in repo.run(*PUSH).stdout

"""`wait`, `next` and `unclaim`."""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from unittest import mock

import pytest

import gitreview
from gitreview import NewComment

from sandbox import CART


def now(space, **options):
    return [thread.body for thread in space.wait(timeout=0, **options).threads]


def during_wait(space, action, **options):
    """What a wait returns, if `action` happens once it has found nothing."""
    pending = [action]

    def pause(_seconds):
        if pending:
            pending.pop()()

    with mock.patch("gitreview.checkout.watching.time", wraps=time) as clock:
        clock.sleep = pause
        return space.wait(timeout=60, **options)


@contextmanager
def waiting(repo, *options):
    command = ["git", "review", "wait", "--json", "--timeout", "120", *options]
    with subprocess.Popen(command, cwd=repo.path, stdout=subprocess.PIPE) as process:
        yield process


def test_it_is_whose_turn_the_last_word_says(repo):
    thread = repo.api.comment("lib/cart.py", lines=12, body="Empty?")
    repo.api.comment(body="Half written.", draft=True)
    assert (now(repo.agent), now(repo.api)) == (["Empty?"], [])
    repo.agent.reply(thread.id, "Looking.")
    assert now(repo.agent) == now(repo.api, role="reviewer") == []
    repo.agent.skip(thread.id, "Cannot happen.")
    assert now(repo.api, role="reviewer") == ["Empty?"]
    assert now(repo.agent, role="reviewer") == []
    repo.api.reopen(thread.id)
    assert now(repo.agent) == ["Empty?"]


def test_nothing_is_status_3(repo):
    done = repo.run("git", "review", "wait", "--timeout", "0.1", "--json")
    assert (done.returncode, json.loads(done.stdout)["timedOut"]) == (3, True)
    done = repo.run("git", "review", "next", "--json")
    assert (done.returncode, done.stdout) == (3, "null\n")
    assert repo.tip() is None


def test_a_first_thread_a_private_one_and_an_answer_each_end_a_wait(repo):
    [thread] = during_wait(repo.agent, lambda: repo.api.comment(body="First.")).threads
    answered = during_wait(repo.api, lambda: repo.agent.address(thread.id), role="reviewer")
    assert answered.threads[0].outcome == "addressed"

    def privately():
        repo.api.start("quiet", private=True)
        repo.api.comment(body="Private.")

    assert during_wait(repo.agent, privately).threads[0].body == "Private."


def test_a_verdict_is_told_once_even_if_it_came_between_waits(repo):
    repo.api.submit("request_changes", "Old news.")
    assert repo.agent.wait(timeout=0).timed_out
    [verdict] = during_wait(repo.agent, lambda: repo.api.submit("request_changes", "No.")).verdicts
    assert verdict.body == "No."
    assert repo.agent.wait(timeout=0).timed_out
    repo.api.submit("approve")
    repo.agent.comment(body="One more remark of mine.")
    assert "Ada approved" in repo.review("wait", "--agent", "claude", "--timeout", "0")
    assert repo.agent.wait(timeout=0).timed_out


def test_what_comes_while_the_agent_works_is_not_lost(repo):
    repo.api.comment(body="Fix.")
    thread = repo.agent.claim_next()
    repo.api.submit("request_changes", "And add a changelog.")
    repo.agent.address(thread.id)
    assert [v.body for v in repo.agent.wait(timeout=0).verdicts] == ["And add a changelog."]
    repo.api.close_review()
    assert [repo.agent.wait(timeout=0).timed_out for _ in range(2)] == [False, True]


def test_closing_the_review_ends_a_wait(repo):
    repo.api.start()
    news = during_wait(repo.agent, repo.api.close_review)
    assert (news.state, news.timed_out) == ("closed", False)


def test_a_wait_holds_no_lock_and_sees_packed_refs(repo):
    repo.api.start()
    repo.git("gc", "--quiet")
    with waiting(repo, "--agent", "claude") as process:
        repo.review("comment", "-m", "Now.")
        assert json.loads(process.communicate()[0])["threads"][0]["body"] == "Now."


def test_remote_fetches_and_outlasts_an_outage(repo, origin, bob):
    away = origin.path.rename(origin.path.with_name("away"))
    command = ["git", "review", "wait", "--remote", "--timeout", "120", "--agent", "claude"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=bob.path, text=True, **pipes) as process:
        assert "trying again" in process.stderr.readline()
        away.rename(origin.path)
        repo.api.comment(body="From afar.")
        repo.api.push()
        assert "From afar." in process.communicate()[0]
    assert bob.run("git", "review", "wait", "--remote", "nowhere").returncode == 1


def test_next_goes_by_priority_then_age_and_shows_the_present_code(repo):
    for body, priority in (("low", "LOW"), ("old", "MEDIUM"), ("new", "MEDIUM"), ("top", "HIGH")):
        repo.api.comment("lib/cart.py", lines=12, body=body, priority=priority)
    repo.api.comment("README.md", body="docs", priority="LOW")
    repo.write("lib/cart.py", "import os\n" + CART)
    assert repo.agent.claim_next("README.md").body == "docs"
    first = repo.json("next", "--agent", "claude")
    assert (first["body"], first["range"]["startLine"]) == ("top", 13)
    assert "total(items)" in first["code"]
    assert [repo.agent.claim_next().body for _ in range(3)] == ["old", "new", "low"]
    assert repo.agent.claim_next() is None


def test_four_agents_in_two_worktrees_never_get_the_same_thread(repo):
    threads = repo.api.comment_batch([NewComment(body=f"N{n}") for n in range(12)])
    other = repo.worktree("other")

    def drain(number):
        command = ["git", "review", "next", "--json", "--review", "main"]
        place, taken = (repo, other)[number % 2], []
        while (done := place.run(*command, "--agent", f"a{number // 2}")).returncode == 0:
            taken.append(json.loads(done.stdout)["id"])
        assert done.returncode == 3
        return taken

    with ThreadPoolExecutor(4) as pool:
        taken = [id for ids in pool.map(drain, range(4)) for id in ids]
    assert sorted(taken) == sorted(thread.id for thread in threads)


def test_a_claim_ends_by_unclaim_answer_or_time(repo, fails):
    thread, rival = repo.api.comment(body="Mine."), gitreview.open(repo.path, agent="rival")
    repo.agent.claim_next()
    assert (rival.claim_next(), now(rival), now(repo.agent)) == (None, [], [])
    with fails("not_yours"):
        rival.unclaim(thread.id)
    repo.review("unclaim", thread.id, "--agent", "claude")
    assert rival.claim_next().id == thread.id
    rival.reply(thread.id, "Which?", ask=True)
    repo.api.reply(thread.id, "That.")
    assert rival.claim_next().id == thread.id
    rival.skip(thread.id, "No.")
    repo.api.reopen(thread.id, "Yes.")
    assert repo.agent.claim_next(ttl=60).id == thread.id
    with mock.patch("time.time", return_value=time.time() + 61):
        assert rival.claim_next().id == thread.id
    repo.api.unclaim(thread.id)
    repo.write(".git/review/claims.json", "{ damaged")
    assert repo.agent.claim_next(ttl=0.2).id == thread.id
    assert rival.wait(timeout=60).threads[0].id == thread.id


@pytest.mark.parametrize("option", [("next", "--ttl", "nan"), ("wait", "--timeout", "nan")])
def test_no_number_is_refused(repo, option):
    done = repo.run("git", "review", *option)
    assert (done.returncode, done.stderr[:6]) == (1, "error:")

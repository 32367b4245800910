"""Nits, threads on commit messages, and fixes beside a thread's lines."""

import json

import pytest

from sandbox import AVERAGE
from teamwork import begin, give, inbox

GUARD = "    if not items:\n        return 0\n"


def test_a_nit_does_not_hold_up_the_check(repo):
    assert repo.json("comment", "lib/cart.py:3", "--nit", "-m", "Name it.")["blocking"] is False
    batch = json.dumps([{"body": "a", "nit": True}, {"body": "b", "blocking": False}])
    repo.review("comment", "--batch", "-", stdin=batch)
    assert repo.api.check().ok
    assert repo.review("list").count("· nit") == 3
    assert repo.api.comment(body="Wrong.").blocking
    assert len(repo.api.check().reasons) == 1


def test_a_request_with_only_nits_is_ready_to_merge(repo, bob):
    begin(repo)
    repo.api.request()
    bob.api.fetch()
    bob.review("comment", "--review", "fix", "--nit", "--draft", "-m", "Name it.")
    give(bob)
    assert inbox(repo) == {"fix": "ready_to_merge"}
    assert repo.api.merge().pushed


def test_both_kinds_survive_publishing(series):
    series.api.start(private=True)
    series.api.comment(body="Say why.", rev="HEAD~", nit=True)
    (thread,) = series.api.publish()
    assert (thread.private, thread.blocking, thread.subject) == (False, False, "Test it")


def reword(repo, sed):
    script = {"GIT_SEQUENCE_EDITOR": "sed -i s/^pick/reword/", "GIT_EDITOR": f"sed -i {sed}"}
    repo.git("rebase", "--interactive", "main", env=script)


def test_a_thread_follows_its_commit_through_a_rebase(series):
    made = series.json("comment", "--rev", "HEAD~", "-m", "Say what is tested.")
    assert (made["commit"], made["file"]) == (series.tip("HEAD~"), None)

    def now():
        thread = series.api.show(made["id"])
        return thread.commit == series.tip("HEAD~"), thread.anchor, thread.subject

    series.git("rebase", "main")
    assert now() == (True, "moved", "Test it")
    reword(series, "s/Test.it/Cover/")
    series.git("reflog", "expire", "--expire=now", "--all")
    series.git("gc", "--quiet", "--prune=now")
    assert now() == (True, "edited", "Cover")
    assert "Say what is tested." in series.review("diff", "--commit", "HEAD~")
    assert series.api.diff(commit="HEAD").threads == []
    assert "- Test it\n  + Cover" in series.review("show", made["id"])
    series.git("rebase", "--onto", "HEAD~2", "HEAD~")
    assert now() == (False, "outdated", "Test it")


def test_commits_that_look_alike_are_told_apart_by_their_changes(repo):
    repo.git("switch", "-c", "fix")
    for name in "abc":
        repo.write(name, f"{name}\n").commit("wip", "--date=2026-01-01T00:00:00")
    first, second = (repo.api.comment(body="Name it.", rev=rev) for rev in ("HEAD~2", "HEAD~"))
    repo.git("rebase", "--onto", "main", "HEAD~2")
    assert repo.api.show(first.id).anchor == "outdated"
    assert repo.api.show(second.id).commit == repo.tip("HEAD~")


def test_a_thread_follows_an_amended_commit_on_the_default_branch(repo):
    repo.write("a", "a\n").commit("Stuff")
    thread = repo.api.comment(body="Name it.", rev="HEAD")
    amended = repo.commit("Add a", "--amend")
    assert repo.api.show(thread.id).commit == amended


def test_a_purge_takes_the_quoted_message_too(series):
    thread = series.api.comment(body="A secret.", rev="HEAD~2")
    series.review("purge", thread.id, "--yes")
    assert "divided by zero" not in series.git("log", "-p", "refs/notes/review")


def test_a_fix_beside_the_lines_is_shown(repo):
    thread = repo.api.comment("lib/cart.py", lines=12, body="Empty?")
    repo.replace("lib/cart.py", AVERAGE, GUARD + AVERAGE)
    assert "+     if not items:" in repo.review("address", thread.id)
    assert repo.api.show(thread.id).nearby.now == GUARD + AVERAGE
    text = repo.review("list")
    assert "addressed by a change nearby" in text
    assert "has not changed" not in text


def test_a_change_further_off_is_no_fix(repo):
    thread = repo.api.comment("lib/cart.py", lines=12, body="Empty?")
    repo.replace("lib/cart.py", "0.2", "0.25").replace("lib/cart.py", "2)\n", "2)\n# End.\n")
    answered = repo.api.address(thread.id)
    assert (answered.addressed_without_change, answered.nearby) == (True, None)


@pytest.mark.parametrize("fix", [GUARD, "    a = 1\n    b = 2\n    c = 3\n    d = 4\n", ""])
def test_a_reviewer_who_lacks_the_fix_sees_what_was_recorded_of_it(repo, bob, fix):
    thread = bob.api.comment("lib/cart.py", lines=12, body="Empty?")
    bob.api.push(), repo.api.fetch()
    repo.replace("lib/cart.py", AVERAGE, fix + AVERAGE).replace("lib/cart.py", "0.2", "0.25")
    repo.api.address(thread.id)
    repo.api.push(), bob.api.fetch()
    near = bob.api.show(thread.id).nearby
    expected = "\n".join([*fix.splitlines()[-3:], AVERAGE])
    assert (near.then, near.now) == (AVERAGE, expected) if fix else near is None

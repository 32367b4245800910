import os

import pytest

import gitreview
from gitreview import NewComment, NewReply

from sandbox import AVERAGE, GUARDED, span


@pytest.fixture
def thread(repo):
    return repo.api.comment("lib/cart.py", lines=12, body="Handle the empty list.")


def state(thread):
    return thread.status, thread.outcome, thread.waiting_on


def test_the_first_comment_needs_no_set_up_and_changes_no_status(repo):
    before = repo.write("new.py", "x = 1\n").git("status", "--short", "--ignored")
    thread = repo.api.comment("new.py", lines=1, body="Name?")
    assert (thread.review, thread.private, thread.snapshot) == ("main", False, "x = 1")
    assert repo.git("status", "--short", "--ignored") == before


def test_a_thread_on_a_file_or_the_review_has_no_lines(repo):
    file = repo.write("keys.txt", "hunter2\n").api.comment("keys.txt", body="Do not commit this.")
    whole = repo.api.comment(body="Looks fine.")
    assert (file.file, file.range, whole.file, whole.range) == ("keys.txt", None, None, None)
    assert "hunter2" not in repo.every_object()


def test_the_turn_passes_back_and_forth(repo, thread):
    assert state(thread) == ("open", None, "author")
    assert state(repo.agent.reply(thread.id, "0 or raise?", ask=True)) == ("open", None, "reviewer")
    assert state(repo.api.reply(thread.id, "0.")) == ("open", None, "author")
    assert state(repo.agent.skip(thread.id, "Never empty.")) == ("open", "skipped", "reviewer")
    assert state(repo.api.reopen(thread.id, "It is.")) == ("open", None, "author")
    later = repo.agent.skip(thread.id, "Later.", not_addressed=True)
    assert state(later) == ("open", "not_addressed", "reviewer")
    assert state(repo.agent.address(thread.id)) == ("open", "addressed", "reviewer")
    assert state(repo.api.resolve(thread.id, body="Good.")[0]) == ("resolved", "addressed", None)
    assert (repo.bodies(), len(repo.bodies(all=True))) == ([], 1)


def test_a_reply_to_a_resolved_thread_is_listed_until_resolved_again(repo, thread):
    repo.agent.resolve(thread.id)
    repo.api.reply(thread.id, "But it still fails.")
    assert repo.bodies(waiting="author") == [thread.body]
    repo.api.resolve(thread.id)
    assert repo.bodies() == []


def test_a_repeated_key_joins_its_thread(repo, origin, bob):
    first = repo.api.comment("README.md", body="Too short.", key="lint/1")
    assert repo.api.comment("README.md", body="Too short.", key="lint/1") == first
    again = repo.api.comment("README.md", body="Still short.", key="lint/1")
    assert (again.id, len(again.comments)) == (first.id, 2)
    bob.api.comment_batch([NewComment(path="README.md", body="Too short.", key="lint/1")] * 2)
    bob.api.push()
    repo.api.fetch()
    assert [len(thread.comments) for thread in repo.api.threads().threads] == [2]
    repo.api.delete(first.id, force=True)
    assert repo.api.comment("README.md", body="Too short.", key="lint/1").id != first.id


def test_rev_and_old(repo):
    repo.git("switch", "-c", "fix")
    repo.replace("lib/cart.py", AVERAGE, GUARDED).commit()
    repo.write("lib/cart.py", "import math\n" + repo.read("lib/cart.py"))
    committed = repo.api.comment("lib/cart.py", lines=12, body="x", rev="HEAD")
    assert span(committed) == ("lib/cart.py", 13, 13, "moved")
    for options in ({}, {"rev": "HEAD"}):
        old = repo.api.comment("lib/cart.py", lines=12, body="x", old=True, **options)
        assert (old.side, old.code, old.anchor, old.code_changed) == (
            "old",
            AVERAGE,
            "exact",
            False,
        )


def test_move_keeps_the_original(repo, thread):
    moved = repo.api.move(thread.id, "lib/cart.py", lines=(6, 8))
    assert (span(moved), moved.original) == (("lib/cart.py", 6, 8, "exact"), thread.original)


def test_edit_and_delete(repo, thread, fails):
    answer = repo.agent.reply(thread.id, "On it.").comments[1]
    edited = repo.api.edit(thread.comments[0].id[:8], "Reworded.")
    assert (edited.body, bool(edited.comments[0].edited_at)) == ("Reworded.", True)
    with fails("not_yours"):
        repo.agent.edit(thread.id, "Nothing to fix.")
    with fails("not_yours"):
        repo.agent.delete(thread.id)
    assert len(repo.api.delete(answer.id).comments) == 1
    assert "On it." not in [event.body for event in repo.api.log()]
    assert repo.api.delete(thread.id).comments == []
    assert repo.bodies(all=True) == []


def test_a_batch_is_written_whole_or_not_at_all(repo, thread, fails):
    tip = repo.tip()
    with fails("bad_range") as caught:
        repo.api.comment_batch(
            [NewComment(body="a"), NewComment(path="README.md", lines=(9, 9), body="b")]
        )
    assert caught.value.message.startswith("item 2: ")
    with fails("empty_body"):
        repo.api.reply_batch(
            [NewReply(thread=thread.id, body="a"), NewReply(thread=thread.id, outcome="skipped")]
        )
    assert repo.tip() == tip


def test_filters(repo, thread):
    repo.agent.comment("README.md", body="readme", priority="HIGH")
    repo.agent.address(thread.id)
    assert repo.bodies(waiting="author") == repo.bodies(source="agent") == ["readme"]
    assert repo.bodies(priority="HIGH") == ["readme"]
    assert [t.id for t in gitreview.open(repo.path / "lib").threads(".").threads] == [thread.id]
    assert repo.api.threads("li").threads == []


def test_a_thread_is_found_in_any_review_by_prefix(repo, thread):
    repo.api.start("other")
    assert repo.api.show(thread.id[:6]).id == repo.api.show(thread.id[2:]).id == thread.id
    assert repo.api.reply(thread.id, "x").review == "main"


@pytest.mark.parametrize(
    "name", [b"caf\xe9.py", b'"quoted".py', b":magic*.py", b"two\nlines", b"-x"]
)
def test_odd_file_names(repo, name):
    repo.write(os.fsdecode(name), b"caf\xe9 = 1\n")
    thread = repo.api.comment(os.fsdecode(name), lines=1, body="x")
    assert (thread.snapshot, thread.anchor) == ("café = 1", "exact")
    assert repo.api.comment(thread.file, body="as printed").file == thread.file
    assert [file.file for file in repo.api.diff().files] == [thread.file]


def test_long_ranges_and_lines_stay_within_the_limits(repo):
    repo.write("long.txt", "".join(f"row {n}\n" for n in range(500))).write("min.js", "x" * 2**21)
    long = repo.api.comment("long.txt", lines=(1, 450), body="x")
    assert (long.snapshot.count("\n"), long.range.end_line, long.anchor) == (199, 450, "exact")
    assert repo.api.comment("min.js", lines=1, body="x").anchor == "exact"

"""However a review's summary was made, it is that of the fold."""

import os
import sqlite3
from contextlib import closing

import msgspec
import pytest

from gitreview.model import events
from gitreview.store import queries, sqlite
from gitreview.store.index import spool
from gitreview.store.index.database import Index
from gitreview.workflow.session import Session

from tangle import ADA, tangle, write

INDEX = ".git/review/index.sqlite"
STAMP = {"v": 1, "clock": 1, "ts": "2026-06-15T10:00:00.000Z", "author": ADA}


@pytest.fixture(autouse=True)
def little_memory(monkeypatch):
    """So that a review's events are partly decoded, partly in memory and partly in the file."""
    monkeypatch.setattr(spool, "_ROOM_DECODED", 100_000)
    monkeypatch.setattr(spool, "_ROOM_TO_INDEX_ONE", 0)
    monkeypatch.setattr(spool, "_BYTES_IN_MEMORY", 100_000)


def summed_up_at_once(repo):
    """How many summaries the first command leaves. It also checks all of them."""
    with Session(repo.path).reading() as ctx:
        kept = len(list(ctx.store.query(lambda index: index.summaries(None))))
        folded = ((id, queries.load_review(ctx.store, id)) for id in ctx.store.query(Index.reviews))
        expected = [r for id, r in folded if r.id == id and r.created and r.phase != "deleted"]
        assert len(expected) > 100
        assert queries.summaries(ctx.store) == list(map(queries.summarise, expected))
    return kept


def test_a_new_index_sums_up_most_reviews_as_it_reads_them(repo):
    made = tangle(1, 300)
    write(repo, made[:-30], made[-30:])
    (repo.path / INDEX).unlink()
    assert summed_up_at_once(repo) > 100


def test_a_large_fetch_completes_the_reviews_that_were_partly_here(repo, origin, bob):
    made = tangle(2, 300)
    write(bob, made[:40], made[40:60])
    bob.api.reviews()
    write(repo, made[60:])
    repo.api.push()
    bob.api.fetch()
    assert summed_up_at_once(bob) > 100


def test_a_purged_event_that_is_still_in_the_tree_is_not_summed_up(repo):
    made = tangle(3, 300)
    write(repo, made)
    with Session(repo.path).reading() as ctx:
        ids = tuple(entry.id for entry in queries.of_kinds(ctx.store, "resolve"))[:20]
    repo.plant(events.encode(events.Purge(**STAMP, review="r_0", events=ids)))
    (repo.path / INDEX).unlink()
    assert summed_up_at_once(repo) > 100


def test_a_full_temporary_folder_only_puts_the_summaries_off(repo, monkeypatch):
    write(repo, tangle(4, 300))
    (repo.path / INDEX).unlink()
    if not os.path.exists("/dev/full"):
        pytest.skip("needs /dev/full")
    monkeypatch.setattr(spool, "TemporaryFile", lambda **_: open("/dev/full", "r+b", 0))  # noqa: SIM115
    assert summed_up_at_once(repo) == 0


def test_a_damaged_summary_is_made_anew(repo):
    repo.api.comment(body="Why?")
    expected = repo.api.reviews()
    with closing(sqlite3.connect(repo.path / INDEX)) as db, db:
        assert db.execute("UPDATE summaries SET data = x'c1'").rowcount == 1
    assert repo.api.reviews() == expected


def test_a_purge_leaves_no_text_of_any_summary_in_the_index(repo, monkeypatch):
    def as_most_builds_have_it(db, *args, **options):
        connect(db, *args, **options)
        db.execute("PRAGMA secure_delete = OFF")

    connect = sqlite.Connection.__init__
    monkeypatch.setattr(sqlite.Connection, "__init__", as_most_builds_have_it)
    asked = {"request": "q_1", "target": "main", "branch": "work", "head": repo.tip("HEAD")}
    request = events.Request(**STAMP, review="r_1", title="hunter2", body="hunter2 " * 999, **asked)
    write(repo, [events.StartReview(**STAMP, review="r_1", name="work"), request])
    repo.api.reviews()
    assert b"hunter2" in (repo.path / INDEX).read_bytes()
    # The summary of this version is no longer in the table when the purge comes.
    write(repo, [msgspec.structs.replace(request, request="q_2", clock=2, title="Safe", body="")])
    with Session(repo.path).reading() as ctx:
        ids = tuple(e.id for e in queries.of_kinds(ctx.store, "request") if e.event == request)
    write(repo, [events.Purge(**STAMP, review="r_1", events=ids)])
    assert b"hunter2" not in (repo.path / INDEX).read_bytes()

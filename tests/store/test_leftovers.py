"""What a crash leaves behind: locks, damaged caches, and work that stopped between two steps."""

import os
import signal
import sqlite3
import time
from pathlib import Path
from random import Random

import pytest

from gitreview.analytics import forgetting
from gitreview.store.folder import Folder

import jobs
from forked import run, succeed
from jobs import SECRET, Trial, assert_sound, history, holders_of_secret
from old_database import DATABASE, finding, old_pass


def leave_lock(repo, name):
    lock = repo.write(f".git/{name}", "").path / ".git" / name
    os.utime(lock, (time.time() - 3600,) * 2)
    return lock


def die(*_):
    os.killpg(0, signal.SIGKILL)


def dying_at(owner, name, when=lambda *_: True):
    """For `prepare`: the command is killed as it is about to make this call."""

    def prepare():
        real = getattr(owner, name)
        setattr(owner, name, lambda *a, **k: die() if when(*a) else real(*a, **k))

    return prepare


@pytest.mark.parametrize(
    ("job", "lock"),
    [
        (jobs.first_draft, "review/private.new/config.lock"),
        (jobs.fetch, "packed-refs.lock"),
        (jobs.import_sarif, "config.lock"),
        (jobs.purge, "packed-refs.lock"),
    ],
)
def test_a_stale_lock_stops_nothing(repo, job, lock):
    trial = Trial(repo, job)
    trial.reset()
    repo.git("pack-refs", "--all")
    repo.git("config", "--remove-section", "branch.main")
    leave_lock(repo, lock)
    succeed(repo, *trial.job.args)
    trial.recover(was_acknowledged=True)
    assert_sound(repo)


def test_a_lock_that_is_not_ours_to_remove_is_named(repo, fails):
    lock = leave_lock(repo, "config.lock")
    with fails("git_failed") as caught:
        repo.api.start("other")
    assert "lock" in caught.value.message
    lock.unlink()
    assert repo.api.start("other").active


@pytest.mark.parametrize("name", ["lock", "history.lock"])
def test_our_locks_end_with_their_holder_whatever_the_file_holds(repo, name):
    def hold_and_die():
        with Folder(repo.path / ".git").lock(name):
            die()

    assert run(repo, prepare=hold_and_die).was_killed
    repo.write(f".git/review/{name}", b"x" * 5000).write(f".git/review/{name}-journal", b"x" * 600)
    repo.api.comment(body="Next.")
    succeed(repo, "db", "sync")
    assert history(repo)[0] == [("Next.",)]


def test_a_database_whose_writer_was_killed_can_be_imported(repo):
    old_pass(repo.path / DATABASE, [finding(1, "Kept.")])

    def write_and_die():
        db = sqlite3.connect(DATABASE)
        # With so small a cache, the change reaches the file before any commit.
        db.execute("PRAGMA cache_size = 1")
        db.execute("UPDATE comments SET body = zeroblob(1000000)")
        die()

    assert run(repo, prepare=write_and_die).was_killed
    succeed(repo, "import", "reviews-db")
    assert history(repo)[1] == [("Kept.",)]


def test_a_purge_killed_while_it_removes_a_pack_is_finished_by_the_next(repo):
    trial = Trial(repo, jobs.purge)
    trial.reset()
    [pack] = repo.path.glob(".git/objects/pack/*.pack")
    parts = [pack, pack.with_suffix(".idx")]

    def is_half_gone(file, *_):
        return file.stem == pack.stem and sum(part.exists() for part in parts) == 1

    assert run(repo, *trial.job.args, prepare=dying_at(Path, "unlink", is_half_gone)).was_killed
    assert_sound(repo)
    trial.recover(was_acknowledged=False)


def test_a_purge_killed_before_the_old_tools_rows_is_finished_by_the_next(repo):
    review = repo.api.start("main").id
    origin = {"system": "github", "host": "github.com", "id": "comment/7"}
    repo.plant_event("add_thread", review, thread="t_1", comment="c_1", body=SECRET, origin=origin)
    old_pass(repo.path / DATABASE, [finding(7, SECRET)])
    args = "purge", "t_1", "--yes"
    assert run(repo, *args, prepare=dying_at(forgetting, "forget")).was_killed
    succeed(repo, *args)
    assert holders_of_secret(repo) == []


@pytest.mark.parametrize(
    "name", [".git/review/index.sqlite", ".git/review/places.sqlite", DATABASE]
)
def test_any_page_of_a_database_may_be_lost(repo, name):
    succeed(repo, *jobs.batch(repo).args)
    repo.replace("lib/cart.py", "TAX_RATE = 0.2", "# VAT\nTAX_RATE = 0.2")
    questions = [("db", "search", "7"), ("db", "stats")] if name == DATABASE else [("list",)]

    def answers():
        outputs = (succeed(repo, *question, "--json").output for question in questions)
        return [[x for x in text.splitlines() if not x.startswith("warning")] for text in outputs]

    expected, file, dice = answers(), repo.path / name, Random(1)
    data = file.read_bytes()
    pages = range(0, len(data), 4096)
    for start in {0, *dice.sample(pages, min(len(pages), 6))}:
        noise = dice.choice([bytes(4096), dice.randbytes(4096)])
        file.write_bytes(data[:start] + noise + data[start + 4096 :])
        assert answers() == expected, start

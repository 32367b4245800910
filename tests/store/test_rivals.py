"""Other programs at work in the repository: their locks, `git gc`, and our own dead writers."""

import os
import platform
import signal
import sqlite3
import subprocess
import threading
import time
from contextlib import closing, contextmanager

import pytest

from gitreview.git import erasing, locks
from gitreview.store.folder import Folder

from forked import run, succeed
from hook_support import pause_next_ref_move, script
from jobs import SECRET, holders_of_secret
from old_database import DATABASE
from sandbox import NOTES

TRACKING = "refs/notes/remotes/origin/review"
HOOK = ".git/hooks/reference-transaction"


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(locks, "PATIENCE_SECONDS", 0.5)
    monkeypatch.setattr(locks, "_ABANDONED_SECONDS", 0.1)


def held(repo):
    return sorted(repo.path.glob(".git/**/refs/**/*.lock"))


def kill_while_locked(repo, *args, hook=HOOK, ref=NOTES):
    """The hook removes itself, so it acts once."""
    line = f'[ "$1" = prepared ] && grep -q " {ref}$" || exit 0\nrm "$0"\nkill -9 0'
    script(repo.path / hook, line)
    assert run(repo, *args).was_killed
    assert held(repo)


@contextmanager
def rival(repo, line):
    """A git that has locked a ref, and finishes when the block ends."""
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["git", "update-ref", "--stdin"], cwd=repo.path, **options) as git:
        print("start", line, "prepare", sep="\n", file=git.stdin, flush=True)
        assert [git.stdout.readline() for _ in "12"] == ["start: ok\n", "prepare: ok\n"]
        yield
        assert git.communicate("commit\n")[0] == "commit: ok\n"


@pytest.mark.parametrize("ref", [NOTES, TRACKING])
def test_a_live_lock_is_named_and_left_however_old(repo, origin, fails, ref):
    repo.api.comment(body="one")
    repo.api.push()
    with rival(repo, f"verify {ref} {repo.tip()}"):
        [lock] = held(repo)
        os.utime(lock, (0, 0))
        with fails("ref_busy") as caught:
            repo.api.comment(body="no") if ref == NOTES else repo.api.fetch()
        assert str(lock) in caught.value.message
        assert held(repo) == [lock]
    assert repo.bodies() == ["one"]


def test_a_write_waits_for_a_rival_and_keeps_its_note(repo, monkeypatch):
    monkeypatch.setattr(locks, "PATIENCE_SECONDS", 60)
    repo.api.comment(body="one")
    repo.git("update-ref", "refs/notes/other", NOTES)
    repo.git("notes", "--ref", "other", "add", "-m", "Verified+1")
    writer = threading.Thread(target=lambda: repo.api.comment(body="two"))
    with rival(repo, f"update {NOTES} refs/notes/other"):
        writer.start()
        writer.join(0.4)
    writer.join()
    assert (repo.bodies(), repo.api.doctor().foreign) == (["one", "two"], 1)


@pytest.mark.parametrize("store", ["shared", "private"])
def test_our_dead_writers_lock_is_removed(repo, store):
    draft, hook = [], HOOK
    if store == "private":
        repo.api.comment(body="one", draft=True)
        draft, hook = ["--draft"], ".git/review/private.git/hooks/reference-transaction"
        repo.git("-C", ".git/review/private.git", "config", "--unset", "core.hooksPath")
    kill_while_locked(repo, "comment", "-m", "lost", *draft, hook=hook)
    succeed(repo, "comment", "-m", "two", *draft)
    assert (repo.bodies()[-1], held(repo)) == ("two", [])
    assert not list(repo.path.glob(".git/**/review-locking-*"))


@pytest.mark.parametrize("command", ["fetch", "push"])
def test_so_is_its_lock_on_a_tracking_ref(repo, origin, bob, command):
    repo.api.init()
    (repo if command == "push" else bob).api.comment(body="one")
    bob.api.push()
    kill_while_locked(repo, command, ref=TRACKING)
    succeed(repo, command)
    assert (repo.tip(TRACKING), held(repo)) == (origin.tip(), [])


@pytest.mark.parametrize("verb", ["update", "verify"])
def test_a_lock_taken_after_our_writer_died_is_left(repo, fails, verb):
    repo.api.comment(body="one")
    kill_while_locked(repo, "comment", "-m", "lost")
    for lock in held(repo):
        lock.unlink()
    if verb == "verify":
        # Such a lock is empty, so only its time tells whose it is.
        os.utime(next(repo.path.glob(".git/review-locking-*")), (time.time() - 5,) * 2)
    with rival(repo, f"update {NOTES} HEAD" if verb == "update" else f"verify {NOTES} {NOTES}"):
        with fails("ref_busy"):
            repo.api.comment(body="no")
        assert len(held(repo)) == 1


def test_a_git_that_outlives_its_writer_keeps_its_locks(repo, fails):
    repo.api.comment(body="one")
    pause_next_ref_move(repo)
    with subprocess.Popen(["gitreview", "comment", "-m", "two"], cwd=repo.path) as writer:
        repo.read(".git/locked")
        writer.kill()
    try:
        with fails("ref_busy"):
            repo.api.comment(body="no")
        with fails("ref_busy"):
            repo.bodies()
        assert len(held(repo)) == 2
    finally:
        repo.write(".git/go", "")
    repo.api.comment(body="three")
    assert repo.bodies() == ["one", "two", "three"]


def test_a_reader_does_not_wait_for_the_git_of_a_live_writer(repo):
    repo.api.comment(body="one")
    pause_next_ref_move(repo)
    with subprocess.Popen(["gitreview", "comment", "-m", "two"], cwd=repo.path):
        repo.read(".git/locked")
        try:
            assert repo.bodies() == ["one"]
        finally:
            repo.write(".git/go", "")
    assert repo.bodies() == ["one", "two"]


@pytest.mark.parametrize(
    ("file", "args"),
    [
        (".git/review/lock", ("comment", "-m", "no")),
        (".git/review/index.sqlite", ("list",)),
        (DATABASE, ("db", "stats")),
    ],
)
def test_ctrl_c_ends_a_wait_for_sqlite(repo, file, args):
    repo.api.comment(body="one")
    succeed(repo, "db", "sync")

    def lock_and_interrupt():
        lock_and_interrupt.db = db = sqlite3.connect(file, isolation_level=None)
        db.execute("BEGIN EXCLUSIVE")
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        # Long before the wait would have run out.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(30)

    assert run(repo, *args, prepare=lock_and_interrupt).status == 130


def test_a_wait_for_sqlite_outlasts_its_short_turns(repo):
    folder = Folder(repo.path / ".git")
    writer = threading.Thread(target=lambda: repo.api.comment(body="one"))
    with closing(folder.database("lock")) as db:
        db.execute("BEGIN IMMEDIATE")
        writer.start()
        writer.join(0.7)
        assert writer.is_alive()
    writer.join()
    assert repo.bodies() == ["one"]


def test_purge_gives_way_to_gc_and_a_second_run_finishes(repo):
    thread = repo.api.comment(body=SECRET)
    repo.git("repack", "-adq")
    packs = list(repo.path.glob(".git/objects/pack/*"))
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as gc:
        repo.write(".git/gc.pid", f"{gc.pid} {platform.node()}")
        done = run(repo, "purge", thread.id, "--yes")
    assert (done.status, "`git gc` is running" in done.output) == (1, True)
    assert list(repo.path.glob(".git/objects/pack/*")) == packs
    succeed(repo, "purge", thread.id, "--yes")
    assert holders_of_secret(repo) == []
    repo.git("gc", "--quiet")


def test_gc_gives_way_to_purge(repo):
    thread = repo.api.comment(body=SECRET)
    repo.git("repack", "-adq")

    def collect_meanwhile():
        repack = erasing._repack
        erasing._repack = lambda *args: (print(repo.run("git", "gc").stderr), repack(*args))

    done = succeed(repo, "purge", thread.id, "--yes", prepare=collect_meanwhile)
    assert "gc is already running" in done.output

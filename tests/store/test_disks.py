"""A disk that fills up part of the way through a command, and one that cannot be written."""

import os
import resource
import shutil
import subprocess
from contextlib import contextmanager
from functools import partial, partialmethod

import pytest

import jobs
from forked import obey_modes, run, succeed
from jobs import JOBS, Trial, assert_sound, contents
from soak import soak_except

PAGE = resource.getpagesize()
SHARES = (0, 0.3, 0.8)


class SmallDisk:
    """A file system of its own under the repository, and so a real ENOSPC."""

    def __init__(self, trial):
        self._path = trial.repo.path
        after = shutil.disk_usage(self._path).free
        trial.reset()
        self._needed = shutil.disk_usage(self._path).free - after

    @contextmanager
    def with_room_for(self, share):
        filler = self._path / ".git/filler"
        room = int(share * max(self._needed, 8 * PAGE)) // PAGE * PAGE
        filler.write_bytes(bytes(shutil.disk_usage(self._path).free - room))
        yield None
        filler.unlink()


class SmallFiles:
    """For those who may not mount: writes fail past a size, from no bytes to a database's."""

    @contextmanager
    def with_room_for(self, share):
        yield partial(self._limit, int(100_000 * share**3))

    def _limit(self, size):
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        # Python ignores SIGXFSZ. So must git, to see an error as it would on a full disk.
        subprocess.Popen.__init__ = partialmethod(subprocess.Popen.__init__, restore_signals=False)


@pytest.fixture
def is_mounted(repo):
    """Moves the repository to a small tmpfs, where that is allowed."""
    kept = shutil.copytree(repo.path, repo.path.with_name("kept"))
    command = ["mount", "-t", "tmpfs", "-o", "size=3m,mode=755", "tmpfs", repo.path]
    if os.geteuid() or not shutil.which("mount") or repo.run(*command).returncode:
        yield False
        return
    try:
        shutil.copytree(kept, repo.path, dirs_exist_ok=True)
        yield True
    finally:
        # libgit2 keeps packs open until its objects are collected.
        subprocess.run(["umount", "--lazy", repo.path], check=True)


@pytest.mark.parametrize("job", soak_except([jobs.comment], JOBS))
def test_the_disk_fills_up(repo, is_mounted, job):
    trial = Trial(repo, job)
    disk = SmallDisk(trial) if is_mounted else SmallFiles()
    failures = 0
    for share in SHARES:
        trial.reset()
        with disk.with_room_for(share) as limit:
            done = run(repo, *trial.job.args, prepare=limit)
            if not share:
                assert "Acknowledged." in succeed(repo, "list", "--json", prepare=limit).output
        trial.judge(done)
        trial.recover(was_acknowledged=done.status == 0)
        assert_sound(repo)
        failures += done.status
    assert failures


@contextmanager
def read_only(folder):
    modes = {path: path.stat().st_mode for path in (folder, *folder.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


@pytest.mark.parametrize("job", [jobs.first_draft, jobs.fetch, jobs.purge, jobs.catch_up])
def test_a_read_only_repository_refuses_writes(repo, job):
    trial = Trial(repo, job)
    trial.reset()
    with read_only(repo.path):
        done = run(repo, *trial.job.args, prepare=obey_modes)
    assert done.status == 1, done.output
    assert "outside the sandbox" in done.output
    trial.judge(done)
    assert contents(repo) == trial.before
    trial.recover(was_acknowledged=False)


@pytest.mark.parametrize("caches", ["behind", "damaged"])
def test_a_read_only_repository_gives_the_same_answers(repo, caches):
    thread = repo.api.comment("lib/cart.py", lines=12, body="Empty?")
    succeed(repo, "db", "sync")
    files = [repo.path / ".git/review/index.sqlite", repo.path / ".claude/data/reviews.db"]
    old = [file.read_bytes() if caches == "behind" else b"x" * 5000 for file in files]
    repo.api.skip(thread.id, "By design.")
    repo.api.comment("README.md", body="A draft.", draft=True)
    repo.replace("lib/cart.py", "TAX_RATE = 0.2", "# VAT\nTAX_RATE = 0.2")
    questions = ["status", "list", "reviews", "log", "diff", "export markdown", "db stats"]

    def answers():
        return [succeed(repo, *q.split(), "--json", prepare=obey_modes).output for q in questions]

    expected = answers()
    for file, data in zip(files, old, strict=True):
        file.write_bytes(data)
    with read_only(repo.path):
        assert answers() == expected

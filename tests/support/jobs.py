"""The commands that are interrupted, and what must be true of a repository afterwards."""

import json
import shutil
import sqlite3
import zlib
from contextlib import chdir, closing
from typing import NamedTuple

from gitreview.cli import main
from gitreview.model.fold import fold_threads
from gitreview.store import queries
from gitreview.workflow.session import Session

from extension import Extension
from forked import succeed
from old_database import DATABASE, finding, old_pass
from sandbox import Repo

SECRET = "hunter2"
# Git writes over a hundred objects as a pack, and fewer one by one.
MANY = 40


class Job(NamedTuple):
    args: tuple[str, ...]
    is_repeatable: bool = True


def comment(repo):
    return Job(("comment", "lib/cart.py:12", "-m", "New."), is_repeatable=False)


def first_draft(repo):
    shutil.rmtree(repo.path / ".git/review")
    return Job(("comment", "lib/cart.py:12", "--draft", "-m", "New."), is_repeatable=False)


def batch(repo):
    items = [{"path": "lib/cart.py", "line": 1 + n % 12, "body": f"{n}."} for n in range(MANY)]
    repo.write("../batch.json", json.dumps(items))
    return Job(("comment", "--batch", "../batch.json"), is_repeatable=False)


def submit(repo):
    repo.api.comment("lib/cart.py", lines=7, body="Second draft.", draft=True)
    return Job(("submit", "--approve"), is_repeatable=False)


def fetch(repo):
    bob = repo.clone("bob")
    for n in range(3):
        bob.api.comment("lib/cart.py", lines=7, body=f"From Bob, {n}.")
    repo.git("remote", "add", "origin", bob.path.as_uri())
    return Job(("fetch",))


def import_folder(repo):
    log = Extension(repo)
    for n in range(5):
        log.add(f"{n}?", f"t_000000{n}").reply("Yes.", f"t_000000{n}").resolve(f"t_000000{n}")
    return Job(("import", "folder"))


def import_reviews_db(repo):
    for pr in (1, 2):
        old_pass(repo.path / DATABASE, [finding(10 * pr + n, f"{n}.") for n in range(4)], pr)
    return Job(("import", "reviews-db"))


def import_sarif(repo, files=("lib/cart.py",)):
    places = [
        {"artifactLocation": {"uri": file}, "region": {"startLine": n}}
        for file in files
        for n in (1, 3, 6, 7)
    ]
    results = [
        {"ruleId": f"R{n}", "message": {"text": f"{n}."}, "locations": [{"physicalLocation": at}]}
        for n, at in enumerate(places)
    ]
    run = {"tool": {"driver": {"name": "lint"}}, "results": results}
    repo.write("../lint.sarif", json.dumps({"version": "2.1.0", "runs": [run]}))
    return Job(("import", "sarif", "../lint.sarif"))


def purge(repo):
    thread = repo.api.comment("lib/cart.py", lines=12, body="Empty?")
    leak = repo.api.reply(thread.id, f"Log in with {SECRET}").comments[1]
    succeed(repo, "db", "sync")
    return Job(("purge", leak.id, "--yes"))


def catch_up(repo):
    succeed(repo, "db", "sync")
    succeed(repo, *batch(repo).args)
    return Job(("db", "sync"))


JOBS = [
    *(comment, first_draft, batch, submit, fetch),
    *(import_folder, import_reviews_db, import_sarif, purge, catch_up),
]


def contents(repo):
    """What the next reader finds, less the ids and times that differ from run to run."""
    with Session(repo.path).reading() as ctx:
        entries = list(queries.of_kinds(ctx.store, *OPS))
    threads = fold_threads(entries)
    said = sorted((t.resolved, [(c.body, c.private) for c in t.comments]) for t in threads)
    return said, sorted((entry.event.op, entry.private) for entry in entries)


OPS = ("start_review", "add_thread", "reply", "resolve", "delete", "submit", "stored", "purge")


def history(repo):
    """The database as another program would find it."""
    if not (repo.path / DATABASE).exists():
        return None
    with closing(sqlite3.connect(repo.path / DATABASE)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        tables = ("thread_comments", "comments", "findings")
        return [db.execute(f"SELECT body FROM {name} ORDER BY 1").fetchall() for name in tables]


def repositories(repo):
    private = repo.path / ".git/review/private.git"
    return [repo, *([Repo(private)] if private.exists() else [])]


def assert_sound(repo):
    for each in repositories(repo):
        done = each.run("git", "fsck", "--strict", "--no-dangling")
        complaints = [line for line in done.stderr.splitlines() if not line.startswith("notice:")]
        assert (done.returncode, done.stdout, complaints) == (0, "", [])


def holders_of_secret(repo):
    """The files with it, plain or compressed, whether or not git still knows them."""

    def holds(data):
        starts = (at for at, byte in enumerate(data) if byte == 0x78)
        return any(SECRET.encode() in text for text in (data, *(inflated(data, n) for n in starts)))

    def inflated(data, start):
        try:
            return zlib.decompressobj().decompress(memoryview(data)[start:])
        except zlib.error:
            return b""

    files = (file for file in repo.path.rglob("*") if file.is_file())
    return [str(file.relative_to(repo.path)) for file in files if holds(file.read_bytes())]


class Trial:
    """One job, to be tried again and again from the same state."""

    def __init__(self, repo, prepare):
        shutil.rmtree(repo.path / ".git/hooks", ignore_errors=True)
        repo.api.comment("lib/cart.py", lines=8, body="Acknowledged.")
        repo.api.comment("lib/cart.py", lines=3, body="Acknowledged draft.", draft=True)
        self.repo, self.job = repo, prepare(repo)
        # Fewer files make each copy cheaper.
        for each in repositories(repo):
            each.git("repack", "-adkq")
        self._saved = repo.path.with_name("saved")
        shutil.copytree(repo.path, self._saved)
        self.before = contents(repo)
        self.reset()
        self.seconds = succeed(repo, *self.job.args).seconds
        self.after, self._history = contents(repo), history(repo)
        assert self.after != self.before or prepare is catch_up

    def reset(self):
        # The folder itself stays, as it may be a mount point.
        for entry in self.repo.path.iterdir():
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        shutil.copytree(
            self._saved, self.repo.path, copy_function=shutil.copyfile, dirs_exist_ok=True
        )

    def judge(self, done):
        """A command that could not go on says why, and does not call a stored write a failure."""
        assert done.status in (0, 1), done.output
        if done.status:
            assert "hint: " in done.output
            assert self.job.is_repeatable or contents(self.repo) == self.before, done.output

    def recover(self, was_acknowledged):
        """All of the job is there or none, and the next commands finish it."""
        found = contents(self.repo)
        assert found in ([self.after] if was_acknowledged else [self.before, self.after])
        if self.job.is_repeatable or found == self.before:
            with chdir(self.repo.path):
                assert main.run(self.job.args) == 0
            assert contents(self.repo) == self.after
        else:
            self.repo.api.comment(body="Next.")
        assert history(self.repo) == self._history
        if "purge" in self.job.args:
            assert holders_of_secret(self.repo) == []

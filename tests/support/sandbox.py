"""Scratch repositories in a sealed environment, for tests, benchmarks and the demo."""

import hashlib
import json
import os
import subprocess
import sysconfig
from pathlib import Path

import gitreview

import preloaded

OBJECT_FORMAT = os.environ.get("TEST_OBJECT_FORMAT", "sha1")
"""That of every repository that a test makes, unless it asks for another."""
REF_FORMAT = os.environ.get("TEST_REF_FORMAT", "files")
"""For `reftable`, a git of 2.45 or later must be first on PATH."""
ID_DIGITS = {"sha1": 40, "sha256": 64}[OBJECT_FORMAT]
NOTES = "refs/notes/review"
CART = '''\
"""Shopping cart."""

TAX_RATE = 0.2


def total(items):
    prices = [item.price * item.quantity for item in items]
    return sum(prices)


def average(items):
    return total(items) / len(items)


def with_tax(amount):
    return round(amount * (1 + TAX_RATE), 2)
'''
AVERAGE = "    return total(items) / len(items)"
GUARDED = "    return total(items) / len(items) if items else 0"


def sealed_environment(home):
    """Own home, no system configuration, and nothing inherited from git, GitHub or an agent."""
    home.mkdir(parents=True, exist_ok=True)
    (home / ".gitconfig").write_text("[init]\ndefaultBranch = main\n[gc]\nautoDetach = false\n")
    return {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
        "HOME": str(home),
        "LC_ALL": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(home.parent),
        "GIT_DEFAULT_HASH": OBJECT_FORMAT,
        "GIT_DEFAULT_REF_FORMAT": REF_FORMAT,
        "GIT_ALLOW_PROTOCOL": "file:git",
    }


def blob_id(data):
    return hashlib.new(OBJECT_FORMAT, b"blob %d\0%s" % (len(data), data)).hexdigest()


def identity(name):
    return {"user.name": name, "user.email": f"{name.lower()}@example.com"}


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def init(cls, path, *options):
        Path(path).mkdir(parents=True)
        repo = cls(path)
        repo.git("init", "--quiet", *options)
        return repo.used_by("Ada")

    def clone(self, name, *options, url=None):
        target = self.path.parent / name
        user = [f"--config={key}={value}" for key, value in identity(name.title()).items()]
        self.git("clone", "--quiet", *user, *options, url or self.path.as_uri(), str(target))
        return Repo(target)

    def worktree(self, name, *options):
        self.git("worktree", "add", "--quiet", str(self.path.parent / name), *options)
        return Repo(self.path.parent / name)

    def used_by(self, name):
        for key, value in identity(name).items():
            self.git("config", key, value)
        return self

    def run(self, *command, stdin=b"", env=None, cwd=""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        env = {**os.environ, **(env or {})}
        with preloaded.start(command, cwd=self.path / cwd, env=env) as process:
            try:
                outputs = process.communicate(data, timeout=300)
            finally:
                process.kill()
        texts = (output.decode(errors="replace") for output in outputs)
        return subprocess.CompletedProcess(command, process.returncode, *texts)

    def git(self, *args, **options):
        done = self.run("git", *args, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout.rstrip("\n")

    def review(self, *args, **options):
        return self.git("review", *args, **options)

    def json(self, *args, **options):
        return json.loads(self.review(*args, "--json", **options))

    @property
    def api(self):
        return gitreview.open(self.path)

    @property
    def agent(self):
        return gitreview.open(self.path, agent="claude")

    def on(self, review, **options):
        return gitreview.open(self.path, review=review, **options)

    def write(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def replace(self, name, old, new):
        assert old in self.read(name)
        return self.write(name, self.read(name).replace(old, new))

    def commit(self, message="Change", *options):
        self.git("add", "--all")
        self.git(
            "-c", "maintenance.auto=false", "commit", "--quiet", "--message", message, *options
        )
        return self.git("rev-parse", "HEAD")

    def bodies(self, **filters):
        return [thread.body for thread in self.api.threads(**filters).threads]

    def tip(self, ref=NOTES):
        return self.run("git", "rev-parse", "--quiet", "--verify", ref).stdout.strip() or None

    def every_object(self):
        """The content of all objects, reachable or not."""
        return self.git("cat-file", "--batch-all-objects", "--batch")

    def plant(self, content, path=None):
        """File a blob on the notes ref, as another program would. By default, under its own id."""
        blob = self.git("hash-object", "-w", "--stdin", stdin=content)
        env = {"GIT_INDEX_FILE": str(self.path.parent / f"{self.path.name}.index")}
        parent = self.tip()
        self.git("read-tree", parent or "--empty", env=env)
        self.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{path or blob}", env=env)
        tree = self.git("write-tree", env=env)
        commit = self.git("commit-tree", tree, "-m", "Plant", *(["-p", parent] if parent else []))
        self.git("update-ref", NOTES, commit)
        return blob

    def plant_event(self, op, review, **fields):
        author = {"name": "Eve", "email": "eve@example.com"}
        common = {"v": 1, "clock": 50, "ts": "2026-06-15T10:00:00.000Z", "author": author}
        return self.plant(json.dumps({**common, "op": op, "review": review, **fields}) + "\n")


def span(thread):
    return thread.file, thread.range.start_line, thread.range.end_line, thread.anchor

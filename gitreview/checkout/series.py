"""The commits that a review is made of."""

import time

from gitreview.git.branches import log
from gitreview.git.repository import Repository
from gitreview.model import views


def between(
    repo: Repository, base: str | None, head: str | None, most: int = 1000
) -> list[views.Commit]:
    """Oldest first. Of a very long history, only the end."""
    if head is None or head == base:
        return []
    span = f"{base}..{head}" if base else head
    return list(map(_view, log.commits(repo, f"--max-count={most}", span)))


def one(repo: Repository, commit: str) -> views.Commit:
    return _view(log.commit(repo, commit))


def _view(commit: log.Commit) -> views.Commit:
    # Git stores any number, and prints none for a date that it cannot read.
    seconds = commit.written.partition(" ")[0]
    moment = time.gmtime(min(int(seconds) if seconds.isdigit() else 0, 2**34))
    written = time.strftime("%Y-%m-%dT%H:%M:%SZ", moment)
    return views.Commit(commit.id, commit.subject, commit.message, *commit.author, written)

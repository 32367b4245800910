"""The commits that a review is made of."""

import time

from gitreview.git.repository import Repository
from gitreview.model import views

_MOST = 1000
_LOG = (
    *("log", "-z", "--no-show-signature", "--no-notes", "--encoding=UTF-8"),
    "--format=%H%x00%aN%x00%aE%x00%at%x00%s%x00%B",
)


def between(repo: Repository, base: str | None, head: str | None) -> list[views.Commit]:
    """Oldest first. Of a very long history, only the end."""
    if head is None or head == base:
        return []
    span = f"{base}..{head}" if base else head
    return _read(repo, "--topo-order", "--reverse", f"--max-count={_MOST}", span)


def one(repo: Repository, commit: str) -> views.Commit:
    return _read(repo, "--max-count=1", commit)[0]


def _read(repo: Repository, *which: str) -> list[views.Commit]:
    fields = repo.git.run(*_LOG, *which, "--").decode(errors="replace").split("\0")
    rows = (fields[start : start + 6] for start in range(0, len(fields) - 1, 6))
    return [
        views.Commit(id, subject, message.rstrip(), author, email, _stamp(seconds))
        for id, author, email, seconds, subject, message in rows
    ]


def _stamp(seconds: str) -> str:
    # Git stores any number, and prints none for a date that it cannot read.
    moment = min(int(seconds) if seconds.isdigit() else 0, 2**34)
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))

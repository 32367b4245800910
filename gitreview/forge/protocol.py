"""What the sync engine asks of a forge. `forges.find` gives one."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, Protocol

from gitreview.forge.results import Kind
from gitreview.forge.snapshot import ChangedFile, Comment, Remark, Request, Review, Snapshot, Thread
from gitreview.git.repository import Repository
from gitreview.model.errors import RemoteError
from gitreview.model.events import Pull, Side, Verdict

Notify = Callable[[str], None]
"""Told, in a line, what long work is doing."""


class Rejected(RemoteError):
    """The forge understood the request and declined it."""


class Uncertain(RemoteError):
    """The forge failed or fell silent. A write may have been applied: read before repeating it."""


class Position(NamedTuple):
    """Where a forge takes a comment: on lines of its diff, or with no lines on a changed file."""

    path: str
    lines: tuple[int, int] | None = None
    side: Side = "new"


class Forge(Protocol):
    """One pull request on its forge. A write that raises `Uncertain` was tried only once."""

    name: str
    system: str
    """Its name in stored origins."""
    can_send: Collection[Kind]
    asked: Pull
    pull: Pull
    """As `asked`, under the repository's present name."""
    request: Request
    """As of the latest snapshot."""
    address: str
    """Its host, with the port if that is unusual."""
    head_ref: str
    clone_url: str

    def remotes_of(self, repo: Repository, repository: str) -> list[str | None]:
        """The names of the remotes for a repository. Last comes None, if it is only pushed to."""

    def snapshot(self) -> Snapshot: ...
    def threads(self) -> list[Thread]: ...
    def files(self) -> Sequence[ChangedFile]: ...
    def remark(self, body: str) -> Remark: ...
    def edit(self, comment: Comment, body: str) -> Comment: ...
    def delete(self, comment: Comment) -> None: ...
    def set_resolved(self, thread: Thread, resolved: bool) -> None: ...
    def reply(self, thread: Thread, body: str) -> str:
        """Returns the new comment's key."""

    def begin_review(self, body: str, threads: Sequence[tuple[Position, str]]) -> Review:
        """Make a pending review of the head. Only a read tells which threads it took."""

    def add_to_review(self, review: Review, at: Position | Thread, body: str) -> None: ...
    def submit(self, review: Review, verdict: Verdict, body: str | None) -> Review: ...
    def discard(self, review: Review) -> None: ...

"""What the sync engine asks of a forge. `forges.find` gives one."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, Protocol, TypeVar

from gitreview.forge.results import Kind
from gitreview.forge.snapshot import ChangedFile, Comment, Remark, Request, Review, Snapshot, Thread
from gitreview.git.repository import Repository
from gitreview.model.errors import RemoteError
from gitreview.model.events import Pull, Side, Verdict

Notify = Callable[[str], None]
"""Told, in a line, what long work is doing."""


class Rejected(RemoteError):
    """The forge understood the request and declined it."""


class Missing(Rejected):
    """There is no such thing, or the token may not see it."""


class OwnDraft(Rejected):
    """The caller has begun a review on the forge, which a write would publish or disturb."""

    def __init__(self, forge: str) -> None:
        message = f"you have a pending review on {forge}: submit or discard it there"
        super().__init__("pending_review", message, "Then push again.")


class VerdictRefused(Rejected):
    """The review can still be submitted as a comment."""

    def __init__(self, reason: str) -> None:
        super().__init__("verdict_refused", reason, "Send it as a comment.")


class Uncertain(RemoteError):
    """The forge failed or fell silent. A write may have been applied: read before repeating it."""


class Position(NamedTuple):
    """Where a forge takes a comment: on lines of its diff, or with no lines on a changed file."""

    file: ChangedFile
    lines: tuple[int, int] | None = None
    side: Side = "new"

    @property
    def path(self) -> str:
        return self.file.path


class Forge(Protocol):
    """One pull request on its forge. A write that raises `Uncertain` was tried only once."""

    name: str
    system: str
    """Its name in stored origins."""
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
    def can_send(self, kind: Kind) -> bool: ...
    def files(self) -> Sequence[ChangedFile]: ...
    def remark(self, body: str) -> Remark: ...
    def edit(self, comment: Comment, body: str) -> Comment: ...
    def delete(self, comment: Comment) -> None: ...
    def set_resolved(self, thread: Thread, resolved: bool) -> None: ...
    def reply(self, thread: Thread, body: str) -> str:
        """Returns the new comment's key."""

    def begin_review(self, body: str, threads: Sequence[tuple[Position, str]]) -> Review:
        """Begin a review of the head. On a forge with no pending ones, its parts show at once."""

    def taken(self, review: Review) -> list[Comment]:
        """The comments that the review has so far. A forge may drop one without a word."""

    def add_to_review(self, review: Review, at: Position | Thread, body: str) -> None: ...
    def discard(self, review: Review) -> None: ...
    def submit(self, review: Review, verdict: Verdict, body: str) -> Review | None:
        """None: it has no words and no verdict, and the forge keeps nothing but its comments."""


class NewPull(NamedTuple):
    repository: str
    source: str
    """The repository that holds the branch: the same one, or a fork of it."""
    branch: str
    target: str
    title: str
    body: str


F = TypeVar("F", bound=Forge, covariant=True)


class Host(Protocol[F]):
    """A forge's server, signed in to."""

    name: str
    host: str

    def pull(self, repository: str, number: int) -> F: ...
    def parent_of(self, repository: str) -> str | None: ...
    def open_pulls(self, repository: str, branch: str, sources: Collection[str]) -> list[int]:
        """The open pull requests from a branch of this name in any of `sources`."""

    def job(self) -> tuple[str, str]:
        """The repository and the ref that a CI job is running for. Either may be empty."""

    def create(self, new: NewPull) -> int:
        """Returns its number."""

    def ask_to_review(self, repository: str, number: int, login: str) -> None:
        """One at a time, as a forge refuses a whole list for one name."""

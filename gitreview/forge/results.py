"""What the `pr` commands report. Encoded by msgspec, each is part of their JSON."""

from typing import Literal

from gitreview.model.views import View

Kind = Literal["review", "thread", "reply", "answer", "edit", "delete", "resolve", "unresolve"]


class PullInfo(View, frozen=True):
    host: str
    repository: str
    number: int
    url: str
    title: str
    state: str
    forge: str = "GitHub"
    """Its name: GitHub, Gitea, Forgejo or GitLab."""


class Received(View, frozen=True):
    threads: int = 0
    replies: int = 0
    edits: int = 0
    deletions: int = 0
    status_changes: int = 0
    rounds: int = 0


class Item(View, frozen=True):
    """One thing to send."""

    kind: Kind
    id: str
    """Of the round, the comment or, for a change of status, the thread."""
    thread: str | None
    file: str | None
    text: str
    verdict: str | None = None
    reason: str | None = None
    """Why it could not be sent."""


class Skip(View, frozen=True):
    """A bot's finding that was skipped unasked, as one like it had been dismissed."""

    thread: str
    file: str | None
    reason: str
    original_status: str
    earlier_thread: str | None
    """None if only a stored pass has the earlier finding."""
    earlier: str
    """Which finding that was, who dismissed it and how alike they are, in words."""


class Opening(View, frozen=True):
    """What `pr create` opens."""

    host: str
    repository: str
    source: str
    """The repository that holds the branch."""
    branch: str
    target: str
    title: str
    body: str
    reviewers: list[str]
    """The logins of the people to ask."""
    left_out: list[str]
    """The emails of the request's reviewers who have no known login."""
    review: str
    created: bool
    """False on a dry run, and if the branch had an open pull request already."""
    pull: PullInfo | None
    warnings: list[str]


class Report(View, frozen=True):
    pull: PullInfo
    review: str
    branch: str | None
    """The current branch, if this is its pull request."""
    received: Received
    changed: list[str]
    """What else is new: `state`, `code`, `title`, `description`, `target` or `reviewers`."""
    sent: list[Item]
    """On a dry run, what would be sent."""
    left: list[Item]
    kept_local: list[str]
    """Ids of the caller's open threads that are not on the forge, and were not asked for."""
    warnings: list[str]
    dry_run: bool
    auto_skipped: list[Skip]

"""What the fold makes of events. Nothing here depends on the work tree."""

from typing import Literal

from msgspec import Struct

from gitreview.model.events import (
    AddThread,
    Anchor,
    Author,
    CommitMark,
    Decision,
    Dismiss,
    Entry,
    Fix,
    Merge,
    Origin,
    Outcome,
    Pull,
    Request,
    Submit,
)

Party = Literal["author", "reviewer"]
Phase = Literal["open", "closed", "deleted"]
ReviewerState = Literal["pending", "approved", "stale", "changes_requested", "commented"]


class CommentState(Struct):
    id: str
    entry: Entry
    """The event that made the comment."""
    body: str
    draft: bool = False
    edited: str | None = None
    editor: Author | None = None
    """Who gave it its present text, if that was an edit here and not an import."""
    version: int = -1
    """The highest version of the text that another system is known to hold."""
    remote: Origin | None = None

    @property
    def author(self) -> Author:
        return self.entry.event.author

    @property
    def private(self) -> bool:
        return self.entry.private


class ThreadState(Struct):
    id: str
    opening: AddThread
    order: tuple[int, str, str, bool]
    private: bool
    review: str
    anchor: Anchor | None
    comments: list[CommentState]
    clock: int
    sensitive: bool = False
    """Its file's content is not for sharing: git ignores or encrypts it."""
    deleted: bool = False
    """Its review was deleted elsewhere, and it lives on here for the sake of a draft."""
    branch: str | None = None
    """The branch that it followed out of the review in which it began."""
    closing: Decision | None = None
    """The event that resolved it."""
    outcome: Outcome | None = None
    overruled: str | None = None
    """When it was last reopened, or an outcome last objected to."""
    fix: Fix | None = None
    """The latest fix recorded at this anchor, whether or not its outcome still stands."""
    fix_clock: int = 0
    waiting_on: Party | None = "author"
    unseen: tuple[str, ...] = ()
    """Comments by others that the resolver had not seen."""
    passed_by: Author | None = None
    """Who has since the last comment answered it, or handed an answer back, without a word."""

    @property
    def resolved(self) -> bool:
        return self.closing is not None

    @property
    def resolver(self) -> Author | None:
        return self.closing.author if self.closing else None

    @property
    def draft(self) -> bool:
        # The first is asked by itself, as it nearly always settles the matter.
        return self.comments[0].draft and all(comment.draft for comment in self.comments)

    @property
    def has_draft(self) -> bool:
        return any(comment.draft for comment in self.comments)

    @property
    def source(self) -> str:
        return self.opening.source or ("agent" if self.opening.author.agent else "human")

    @property
    def needs_attention(self) -> bool:
        return self.waiting_on is not None

    @property
    def is_addressed(self) -> bool:
        """Whether it has a fix that nobody has accepted yet."""
        return bool(self.outcome and self.outcome.outcome == "addressed" and not self.resolved)

    @property
    def is_blocking(self) -> bool:
        """Whether it holds up `check`."""
        return self.needs_attention and not (self.draft or self.opening.nit)

    @property
    def commit(self) -> CommitMark | None:
        """The commit whose message it is on, unless it has been moved to a file."""
        return None if self.anchor else self.opening.commit

    @property
    def seen(self) -> tuple[str, ...]:
        """What the next event on this thread lists as seen. A shared one names nothing private."""
        return tuple(c.id for c in self.comments if self.private or not c.private)


class RoundState(Struct):
    event: Submit
    private: bool
    remote: Origin | None = None


class Reviewer(Struct, array_like=True):
    """Someone who was asked for a review, or who has given one."""

    person: str
    state: ReviewerState
    has_seen_latest: bool = False
    """Their last round answers the latest version."""


class RequestState(Struct, array_like=True):
    author: Author
    """Who asked first."""
    title: str
    body: str
    target: str
    branch: str
    parent: str | None
    after: str | None
    asked: tuple[str, ...]
    """The people who were named. With none, anyone may review."""
    reviewers: list[Reviewer]
    head: str
    base: str | None
    version: int
    is_pulled: bool = False
    """It is known from a forge alone. Nobody ran `request`, so no remote keeps its versions."""


class ReviewState(Struct):
    id: str
    ids: frozenset[str]
    """This review and those linked to it, which read as one."""
    name: str
    generation: int = 1
    created: str = ""
    phase: Phase = "open"
    shared: bool = False
    """Other clones can learn of it."""
    private: bool | None = None
    """Whether new threads are kept private. None: no choice was made in this clone."""
    privacy_set: str = ""
    """When that was stored. Empty while it is only taken over from an earlier review."""
    names: frozenset[str] = frozenset()
    """Every name that it has had."""
    closed_over: frozenset[str] = frozenset()
    """The threads that somebody saw open on closing it, private ones included."""
    branch: str | None = None
    base: str | None = None
    pull: Pull | None = None
    pull_review: str | None = None
    """Which of the linked reviews is the pull request's."""
    request: RequestState | None = None
    versions: list[Request] = []
    """The request as it was made each time, oldest first."""
    merged: Merge | None = None
    emails: dict[str, str] = {}
    """A forge knows people by login, and git by email. These are the logins with a known one."""
    updated: str = ""
    """The time of its latest event."""
    rounds: list[RoundState] = []
    dismissals: list[Dismiss] = []
    threads: list[ThreadState] = []
    departed: list[ThreadState] = []
    """Threads that began here and followed their work to another review."""

    def person(self, author: Author) -> str:
        return self.emails.get(author.person, author.person)

    def verdicts(self) -> list[RoundState]:
        """Each participant's standing verdict. A round of comments alone changes none."""
        latest = {
            round.event.author.participant: round
            for round in self.rounds
            if round.event.verdict != "comment"
        }
        return [round for round in latest.values() if round.event.verdict != "dismissed"]

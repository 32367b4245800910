"""A pull request as any forge shows it."""

from datetime import datetime
from typing import Annotated, ClassVar, Literal, NamedTuple

from msgspec import Meta, Struct

from gitreview.model.events import ObjectId, Side, StoredVerdict

Moment = Annotated[datetime, Meta(tz=True)]


class Text(Struct, kw_only=True):
    """Something that somebody wrote."""

    KIND: ClassVar[str]
    id: str
    number: int | None = None
    url: str = ""
    body: str = ""
    login: str | None = None
    is_bot: bool | None = None
    is_mine: bool = False
    is_pending: bool = False
    created: Moment
    edited: Moment | None = None
    touched: Moment | None = None
    """In place of `edited`, on a forge that also counts such changes as being resolved."""
    commit: ObjectId | None = None

    @property
    def key(self) -> str:
        """The id of its origin. A forge may number each kind apart."""
        return f"{self.KIND}/{self.number or self.id}"

    @property
    def version(self) -> int:
        seconds = max(0, int(at.timestamp())) if (at := self.edited or self.touched) else 0
        return 0 if self.touched and seconds <= self.created.timestamp() else seconds


class Remark(Text, kw_only=True):
    """A comment in the pull request's conversation."""

    KIND = "remark"


class Comment(Text, kw_only=True):
    KIND = "comment"
    hunk: str = ""
    review_id: str | None = None


class Review(Text, kw_only=True):
    KIND = "review"
    verdict: StoredVerdict = "comment"
    may_return: bool = False
    """An approval that keeps its id when it is revoked and given again."""


class Thread(Struct, kw_only=True):
    """Its original lines count in its first comment's commit, and the others in the head."""

    id: str
    path: str
    """Empty for a thread on the whole pull request."""
    old_path: str | None = None
    base: ObjectId | None = None
    """The commit in which lines of the old side count, where comments have no hunk."""
    is_commit_doubtful: bool = False
    """The forge does not check that the lines count in that commit. The hunk decides."""
    is_on_file: bool = False
    side: Side = "new"
    start_side: Side | None = None
    line: int | None = None
    start_line: int | None = None
    original_line: int | None = None
    original_start_line: int | None = None
    is_outdated: bool = False
    is_resolved: bool = False
    resolver: str | None = None
    may_resolve: bool = True
    may_unresolve: bool = True
    comments: list[Comment]

    @property
    def key(self) -> str:
        return f"thread/{self.id}"

    @property
    def public_comments(self) -> list[Comment]:
        return [comment for comment in self.comments if not comment.is_pending]


class Request(Struct, kw_only=True):
    id: str
    url: str
    title: str
    body: str = ""
    login: str | None = None
    reviewers: list[str] = []
    """The logins of those who are asked for a review."""
    me: str | None = None
    """The caller's login, if the forge has told it."""
    merge_commit: ObjectId | None = None
    state: Literal["open", "closed", "merged"]
    is_mine: bool
    base_branch: str
    base: ObjectId
    head_branch: str
    head: ObjectId
    head_repository: str | None = None
    changed_files: int = 0


class ChangedFile(Struct, kw_only=True):
    path: str
    old_path: str | None = None
    patch: str = ""


class Snapshot(NamedTuple):
    threads: list[Thread]
    reviews: list[Review]
    remarks: list[Remark]
    is_whole: bool
    """The forge left no gap in any list, so whatever is absent has been deleted."""
    approvers: frozenset[str] | None = None
    """Whose approval stands, on a forge where one that is revoked may leave no trace."""
    notices: tuple[str, ...] = ()
    """What the forge would not tell."""

    @property
    def pending(self) -> Review | None:
        """The caller's own unsubmitted review."""
        return next((r for r in reversed(self.reviews) if r.is_pending and r.is_mine), None)


def pending_comments(threads: list[Thread]) -> list[Comment]:
    return [comment for thread in threads for comment in thread.comments if comment.is_pending]

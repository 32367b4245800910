"""GitHub's answers as types, and the GraphQL fragments that select them."""

from datetime import datetime
from typing import Annotated, Generic, Literal, TypeVar

from msgspec import Meta, Struct

from gitreview.model.events import ObjectId

T = TypeVar("T")
Moment = Annotated[datetime, Meta(tz=True)]
DiffSide = Literal["LEFT", "RIGHT"]

FRAGMENTS = {
    "Page": "fragment Page on PageInfo { hasNextPage endCursor }",
    "Comment": """fragment Comment on PullRequestReviewComment {
        id fullDatabaseId url body state createdAt lastEditedAt viewerDidAuthor
        author { __typename login } diffHunk originalCommit { oid } pullRequestReview { id } }""",
    "Thread": """fragment Thread on PullRequestReviewThread {
        id path subjectType diffSide startDiffSide line startLine originalLine originalStartLine
        isOutdated isResolved resolvedBy { login } viewerCanResolve viewerCanUnresolve
        comments(first: 50) { pageInfo { ...Page } nodes { ...Comment } } }""",
    "Review": """fragment Review on PullRequestReview {
        id fullDatabaseId url state body submittedAt lastEditedAt viewerDidAuthor
        author { __typename login } commit { oid } }""",
    "Remark": """fragment Remark on IssueComment {
        id fullDatabaseId url body createdAt lastEditedAt viewerDidAuthor
        author { __typename login } }""",
}


class Wire(Struct, rename="camel", kw_only=True):
    pass


class Node(Wire):
    id: str


class Commit(Wire):
    oid: ObjectId


class Actor(Wire, rename={"kind": "__typename"}):
    login: str
    kind: str = "User"


class PageInfo(Wire):
    has_next_page: bool
    end_cursor: str | None = None


class Page(Wire, Generic[T]):
    page_info: PageInfo
    nodes: list[T | None] | None = None


class Text(Wire, kw_only=True):
    """Something that somebody wrote."""

    id: str
    full_database_id: str | None = None
    url: str = ""
    body: str = ""
    last_edited_at: Moment | None = None
    viewer_did_author: bool = False
    author: Actor | None = None

    @property
    def number(self) -> int | None:
        """Its id in the REST API."""
        digits = self.full_database_id or ""
        return int(digits) if digits.isdecimal() else None

    @property
    def login(self) -> str | None:
        return self.author.login if self.author else None

    @property
    def version(self) -> int:
        return max(0, int(self.last_edited_at.timestamp())) if self.last_edited_at else 0


class Remark(Text, kw_only=True):
    """A comment in the pull request's conversation."""

    created_at: Moment


class Comment(Text, kw_only=True):
    """A comment in a thread."""

    created_at: Moment
    state: str = "SUBMITTED"
    diff_hunk: str = ""
    original_commit: Commit | None = None
    pull_request_review: Node | None = None

    @property
    def is_pending(self) -> bool:
        return self.state == "PENDING"


class Review(Text, kw_only=True):
    state: str
    submitted_at: Moment | None = None
    commit: Commit | None = None

    @property
    def is_pending(self) -> bool:
        return self.state == "PENDING"


class Thread(Wire, kw_only=True):
    id: str
    path: str
    subject_type: str = "LINE"
    diff_side: DiffSide | None = None
    start_diff_side: DiffSide | None = None
    line: int | None = None
    start_line: int | None = None
    original_line: int | None = None
    original_start_line: int | None = None
    is_outdated: bool = False
    is_resolved: bool = False
    resolved_by: Actor | None = None
    viewer_can_resolve: bool = True
    viewer_can_unresolve: bool = True
    comments: Page[Comment]

    @property
    def all_comments(self) -> list[Comment]:
        return [comment for comment in self.comments.nodes or () if comment]

    @property
    def public_comments(self) -> list[Comment]:
        return [comment for comment in self.all_comments if not comment.is_pending]


class Repository(Wire):
    name_with_owner: str


class PullRequest(Wire, kw_only=True):
    id: str
    url: str
    title: str
    state: Literal["OPEN", "CLOSED", "MERGED"]
    viewer_did_author: bool
    base_ref_name: str
    base_ref_oid: ObjectId
    head_ref_name: str
    head_ref_oid: ObjectId
    changed_files: int
    head_repository: Repository | None = None


class File(Struct):
    """A changed file, from the REST API."""

    filename: str
    status: str
    additions: int
    deletions: int
    patch: str = ""
    previous_filename: str | None = None


class Created(Struct):
    """What the REST API answers to a write."""

    id: int

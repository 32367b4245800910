"""Gitea's objects, as far as we read them."""

from msgspec import Struct

from gitreview.forge.snapshot import Moment
from gitreview.model.events import ObjectId, StoredVerdict

# Any other word, GitHub's `APPROVE` too, makes a pending review and no error.
EVENTS = {"comment": "COMMENT", "approve": "APPROVED", "request_changes": "REQUEST_CHANGES"}
VERDICTS: dict[str, StoredVerdict] = {"APPROVED": "approve", "REQUEST_CHANGES": "request_changes"}
PENDING = "PENDING"
ASKED = "REQUEST_REVIEW"
ACTIONS_USER = -2


class User(Struct):
    id: int
    login: str


class Repository(Struct):
    id: int
    full_name: str
    parent: "Repository | None" = None


class Branch(Struct):
    label: str
    """Its name. Once it is deleted, `ref` is the pull request's own ref."""
    sha: str = ""
    repo: Repository | None = None


class Pull(Struct):
    id: int
    number: int
    html_url: str
    title: str
    state: str
    base: Branch
    head: Branch
    body: str = ""
    user: User | None = None
    requested_reviewers: list[User | None] | None = None
    merged: bool = False
    merge_commit_sha: str | None = None
    merge_base: str = ""


class Commit(Struct):
    sha: ObjectId


class Ref(Struct):
    object: Commit


class Text(Struct, kw_only=True):
    id: int
    html_url: str = ""
    body: str = ""
    user: User | None = None
    updated_at: Moment


class Remark(Text, kw_only=True):
    created_at: Moment


class Review(Text, kw_only=True):
    state: str
    submitted_at: Moment
    commit_id: str = ""
    dismissed: bool = False
    comments_count: int = 0


class Comment(Remark, kw_only=True):
    path: str
    position: int = 0
    """A line of the new file."""
    original_position: int = 0
    """A line of the old file."""
    extra_lines_count: int = 0
    """Forgejo's: how many more lines follow that one."""
    diff_hunk: str = ""
    resolver: User | None = None


class Limits(Struct):
    max_response_items: int

"""GitLab's objects, as far as we read them."""

from msgspec import Struct

from gitreview.forge.snapshot import Moment
from gitreview.model.events import ObjectId


class User(Struct):
    id: int
    username: str


class Project(Struct):
    id: int
    path_with_namespace: str
    forked_from_project: "Project | None" = None


class DiffRefs(Struct):
    base_sha: ObjectId | None = None
    start_sha: ObjectId | None = None
    head_sha: ObjectId | None = None


class MergeRequest(Struct, kw_only=True):
    id: int
    iid: int
    web_url: str
    title: str
    description: str | None = None
    state: str
    created_at: Moment
    author: User | None = None
    reviewers: list[User] | None = None
    source_branch: str
    target_branch: str
    source_project_id: int | None = None
    target_project_id: int | None = None
    sha: ObjectId | None = None
    diff_refs: DiffRefs | None = None
    merge_commit_sha: ObjectId | None = None
    squash_commit_sha: ObjectId | None = None

    @property
    def is_from_a_fork(self) -> bool:
        return self.source_project_id != self.target_project_id


class Version(Struct):
    head_commit_sha: ObjectId
    created_at: Moment


class Lines(Struct):
    old_line: int | None = None
    new_line: int | None = None


class LineRange(Struct):
    start: Lines | None = None
    end: Lines | None = None


class Position(Lines):
    base_sha: ObjectId | None = None
    head_sha: ObjectId | None = None
    old_path: str | None = None
    new_path: str | None = None
    line_range: LineRange | None = None


class Note(Struct, kw_only=True):
    id: int
    body: str = ""
    author: User | None = None
    created_at: Moment
    updated_at: Moment
    system: bool = False
    internal: bool | None = None
    confidential: bool | None = None
    """What `internal` was called before."""
    position: Position | None = None
    resolvable: bool = False
    resolved: bool | None = None
    resolved_by: User | None = None


class Discussion(Struct):
    id: str
    notes: list[Note]
    individual_note: bool = False


class Draft(Struct):
    id: int
    note: str
    discussion_id: str | None = None
    position: Position | None = None


class Diff(Struct):
    old_path: str
    new_path: str
    diff: str = ""


class Approval(Struct):
    user: User
    approved_at: Moment | None = None
    """Older servers do not tell it."""


class Approvals(Struct):
    approved_by: list[Approval] = []

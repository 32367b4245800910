"""What the Python API returns. Encoded by msgspec, each is its command's JSON.

These are public: add fields, and never rename or remove one.
"""

from typing import Literal

from msgspec import Struct, field

from gitreview.model.events import OutcomeKind, Priority, Pull, Side, StoredVerdict
from gitreview.model.state import Party, Phase, ReviewerState


class View(Struct, frozen=True, rename="camel"):
    """A read-only result."""


class Range(View, frozen=True):
    start_line: int
    end_line: int


class Version(View, frozen=True):
    """A thread's code at one moment."""

    file: str | None
    range: Range | None
    blob: str | None
    commit: str | None
    snapshot: str | None


class Surroundings(View, frozen=True):
    before: list[str]
    after: list[str]


class Nearby(View, frozen=True):
    """A thread's lines with those beside them, before a change there and after."""

    then: str
    now: str


class Comment(View, frozen=True):
    id: str
    author: str
    email: str
    agent: str | None
    body: str
    created_at: str
    edited_at: str | None
    outcome: OutcomeKind | None
    private: bool
    draft: bool
    on_github: bool
    edited_by: str | None = None
    """Who gave it its present text, if that was not its writer."""


class Thread(View, frozen=True):
    id: str
    review: str
    file: str | None
    range: Range | None
    side: Side
    anchor: Literal["exact", "moved", "edited", "outdated"]
    original: Version | None
    snapshot: str | None
    code: str | None
    """The thread's lines as they are now."""
    context: Surroundings | None
    """Up to three lines either side of `code`."""
    fix: Version | None
    """The code as it was when the thread was marked addressed."""
    status: Literal["open", "resolved"]
    outcome: OutcomeKind | None
    waiting_on: Party | None
    code_changed: bool
    addressed_without_change: bool
    unseen: list[str]
    """Ids of the replies that the resolver had not seen."""
    suggestion: str | None
    source: str
    priority: Priority
    key: str | None
    url: str | None
    """Where an imported thread is on its forge."""
    private: bool
    draft: bool
    created_at: str
    body: str
    comments: list[Comment]
    blocking: bool = True
    """False for a nit, which does not hold up `check`."""
    commit: str | None = None
    """The commit whose message it is on, as that is now. `snapshot` and `code` are the message."""
    subject: str | None = None
    nearby: Nearby | None = None
    """If it is addressed without a change to its lines: any change just beside them."""


class Listing(View, frozen=True):
    """A review's threads, oldest first."""

    version: int
    name: str
    created_at: str
    threads: list[Thread]


class Round(View, frozen=True):
    id: str
    author: str
    email: str
    agent: str | None
    verdict: StoredVerdict
    body: str
    created_at: str
    head: str | None
    comments: list[str]
    private: bool
    stale: bool = False
    """In `status`: it approves other code than the branch now has."""


class News(Listing, frozen=True):
    """What `wait` found: the threads on which it is the caller's turn, and more."""

    state: Phase
    verdicts: list[Round]
    """Others' rounds that the caller has not been told of."""
    timed_out: bool


class Reviewer(View, frozen=True):
    email: str
    state: ReviewerState


class Request(View, frozen=True):
    author: str
    email: str
    title: str
    body: str
    target: str
    branch: str
    head: str
    version: int
    reviewers: list[Reviewer]


class Review(View, frozen=True):
    id: str
    name: str
    generation: int
    state: Phase
    open: int
    resolved: int
    base: str | None
    pull: Pull | None
    private: bool
    active: bool
    created_at: str
    request: Request | None = None
    merged_as: str | None = None


class Requested(Review, frozen=True, kw_only=True):
    pushed: bool
    remote: str | None


class CheckedOut(Review, frozen=True, kw_only=True):
    branch: str
    worktree: str


class Dismissal(View, frozen=True):
    id: str
    author: str
    email: str
    dismissed: str
    """Whose request for changes it lifts."""
    body: str
    created_at: str


class Status(View, frozen=True):
    name: str
    """The active review's name, or the one that the first comment will give it."""
    branch: str | None
    review: Review | None
    waiting_on_author: int
    waiting_on_reviewer: int
    drafts: int
    verdicts: list[Round]
    unpushed: dict[str, int]
    """For each remote, how many events it lacked when last seen."""
    other_open_reviews: int
    role: Party | None = None
    """The caller's part in the review, once it has a request."""
    stack: list[str] = []
    """The reviews of its stack, from the one that lands first. Empty if it is in none."""
    remote_head: str | None = None
    """The branch's newest commit, if it has moved on from what is checked out or was requested."""
    unrequested: bool = False
    """The branch is no longer what was last requested."""
    open_requests: int = 0
    held_up: bool = False
    """An open thread or a request for changes stands in the way of a merge."""
    dismissals: list[Dismissal] = []
    gate: "list[Finding] | None" = None
    """What the policy of the request's target holds against it. None if there is no policy."""
    addressed: int = 0
    """How many threads `resolve --addressed` would resolve."""


Reason = Literal["review_requested", "rereview", "replies", "changes_requested", "ready_to_merge"]


class InboxItem(View, frozen=True):
    review: str
    title: str
    author: str | None
    reason: Reason
    threads: list[str]
    """Ids of the threads that wait on the caller."""
    branch: str | None
    worktree: str | None
    """Where the branch is checked out."""
    updated_at: str
    id: str
    stack: list[str]
    mine: bool
    """False for what waits on someone else."""


class Inbox(View, frozen=True):
    items: list[InboxItem]
    unpushed: bool = False
    """A requested review has shared events that the remote lacks, so others may be waiting."""
    timed_out: bool = False
    """From `wait`: nothing came."""


class Merged(View, frozen=True):
    review: str
    commit: str
    target: str
    pushed: bool


class Activity(View, frozen=True):
    """One stored event."""

    id: str
    op: str
    author: str
    email: str
    agent: str | None
    created_at: str
    thread: str | None
    comment: str | None
    detail: str | None
    body: str | None
    private: bool


class Purged(View, frozen=True):
    id: str
    kind: Literal["comment", "thread", "round", "request", "stored"]
    thread: str | None
    events: int
    erased: bool
    """No object in this clone has the text."""
    remotes: list[str]
    """Those whose notes history has purged text, as last seen."""
    rewritten: str | None
    on_github: bool
    cleaned: list[str] = []
    """Other threads that lost the purged lines from the code that they quote."""
    still_quoted: list[str] = []
    """Threads and rounds that hold the text in their words, their key or another file's code."""
    on_forge: str | None = None
    """The name of the forge that has the text too."""


class Deed(View, frozen=True):
    """Something that one participant did in one review, `count` times."""

    review: str
    author: str
    email: str
    agent: str | None
    op: str
    detail: str | None
    count: int


class Exchange(View, frozen=True):
    remote: str
    received: int
    sent: int
    dry_run: bool = False
    news: list[Deed] = []
    """What a fetch brought, unless that was over 1,000 events."""
    merged: list[str] = []
    """The reviews that a fetch found to have landed, and closed."""


class Enrolment(View, frozen=True):
    remotes: list[str]
    push: bool


class Finding(View, frozen=True):
    code: str
    level: Literal["error", "warning", "note"]
    message: str
    hint: str


class Diagnosis(View, frozen=True):
    ok: bool
    events: int
    private_events: int
    malformed: int
    oversized: int
    unknown: int
    missing: int
    foreign: int
    findings: list[Finding]
    copied_bytes: int = 0
    """The room that the private store's copies of files take on disk."""
    pruned_bytes: int = 0


class DiffLine(View, frozen=True):
    kind: Literal["context", "added", "removed"]
    old_line: int | None
    new_line: int | None
    text: str
    ending: str


class Hunk(View, frozen=True):
    header: str
    lines: list[DiffLine]


class FileDiff(View, frozen=True):
    file: str
    old_file: str | None
    status: Literal["added", "deleted", "modified", "renamed"]
    old_mode: str | None
    mode: str | None
    blob: str | None
    binary: bool
    additions: int
    deletions: int
    viewed: bool
    hunks: list[Hunk]
    generated: bool = False
    """A tool made it, so it starts folded."""
    too_large: bool = False
    """Its lines are left out for its size, and `binary` is true whatever it holds."""
    converted: bool = False
    """The lines come from `textconv`. They are not the file's own, so they have no numbers."""


class Commit(View, frozen=True):
    id: str
    subject: str
    message: str
    """All of it, with the subject."""
    author: str
    email: str
    created_at: str


class RequestVersion(View, frozen=True):
    number: int
    head: str
    base: str | None
    created_at: str


class Diff(View, frozen=True):
    name: str
    base: str | None
    since: Round | None
    """The caller's last round, when only the work after it is shown."""
    files: list[FileDiff]
    threads: list[Thread]
    notes: list[str] = []
    """What the diff leaves out or cannot show, and any doubt about its base."""
    since_look: str | None = None
    """When the caller last looked, if they have no round and only later work is shown."""
    head: str | None = None
    """The commit on the new side, or the one that uncommitted work is on top of."""
    commit: Commit | None = None
    """The one commit that is shown."""
    commits: list[Commit] = []
    """The review's commits, oldest first."""
    versions: list[RequestVersion] = []


class Submission(View, frozen=True):
    round: Round
    threads: list[Thread]
    """The threads whose drafts the round released."""
    held_back: list[str]
    """Ids of threads whose drafts stay private, as they are on private threads or files."""
    uncommitted: list[str]
    """The files whose uncommitted state the verdict covers."""
    changed_since_diff: bool
    """The code is not what the caller's last `diff` showed."""
    awaited: bool = False
    """It answers a request, whose author sees it only after a push."""
    linked: Review | None = None
    """The round's review, if that has a pull request to which `pr sync` would send the round."""


class Check(View, frozen=True):
    ok: bool
    name: str
    begun: bool
    """False if nobody has written anything in the review."""
    reasons: list[Finding]
    policy: str | None = None
    """The branch whose policy was applied."""


class Lifted(View, frozen=True):
    dismissed: str
    by: str


class Landing(View, frozen=True):
    from_: str = field(name="from")
    to: str
    review: str | None
    requester: str | None
    approvers: list[str]
    ok: bool
    reasons: list[Finding]
    dismissals: list[Lifted]


class Verification(View, frozen=True):
    ok: bool
    landings: list[Landing]
    """Oldest first."""
    branch: str
    trusted: str | None
    """The commit whose policy is taken on trust."""
    reasons: list[Finding]
    """Why nothing could be verified."""


class BranchRules(View, frozen=True):
    branch: str
    approvals: int
    code_owners: bool
    signed: bool
    self_approval: bool


class Policy(View, frozen=True):
    source: str
    """Where the files were read: `work tree`, or a branch."""
    in_force: bool
    """The default branch has the same files."""
    branches: list[BranchRules]
    people: list[str]
    teams: dict[str, list[str]]
    warnings: list[Finding]

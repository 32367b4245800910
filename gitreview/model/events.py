"""Storage format 1, as `docs/format.md` specifies it.

Released events must stay readable: add optional fields and new operations, change nothing.
"""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from gitreview.model import limits
from gitreview.model.errors import InvalidInput

Id = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}\Z")]
ObjectId = Annotated[str, Meta(pattern=r"^(?:[0-9a-f]{40}|[0-9a-f]{64})\Z")]
Timestamp = Annotated[str, Meta(pattern=r"(?a)^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z\Z")]
Count = Annotated[int, Meta(ge=0, le=limits.CLOCK)]
LineNumber = Annotated[int, Meta(ge=1, lt=2**31)]
Integer = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
Name = Annotated[str, Meta(min_length=1, max_length=limits.NAME_CHARS)]

Side = Literal["new", "old"]
OutcomeKind = Literal["addressed", "skipped", "not_addressed"]
Priority = Literal["HIGH", "MEDIUM", "LOW"]
Verdict = Literal["comment", "approve", "request_changes"]
StoredVerdict = Literal["comment", "approve", "request_changes", "dismissed"]


PURGED = "[purged]"
"""The text that stands in for one that was purged."""
OUTCOME_LABELS = {"addressed": "Addressed", "skipped": "Skipped", "not_addressed": "Not addressed"}


def bare_outcome(outcome: OutcomeKind) -> str:
    """The text that stands in for an outcome that has none."""
    return f"{OUTCOME_LABELS[outcome]}."


class Record(Struct, frozen=True, omit_defaults=True, gc=False):
    """A part of an event."""


class Author(Record, frozen=True):
    name: str
    email: str = ""
    agent: str | None = None
    login: str | None = None
    bot: bool = False

    @property
    def person(self) -> str:
        return (self.email or self.login or self.name).lower()

    @property
    def participant(self) -> tuple[str, str | None]:
        """A person and their agent take part as two."""
        return self.person, self.agent


class Origin(Record, frozen=True):
    """What an event is called in the system that it came from or went to."""

    system: str
    host: str
    id: str
    version: Count = 0


class Landmarks(Record, frozen=True):
    """Where an anchor's first line of text stood in its file, for a clone that lacks that file."""

    copies: Count
    """How many lines read as it did, itself included."""
    length: Count
    """How many lines the file had."""
    declarations: tuple[str, ...] = ()
    """Digests of the names of those that enclosed it, innermost first."""


class Anchor(Record, frozen=True):
    """The code that a thread was left on. Without `start` it is the whole file."""

    path: Annotated[str, Meta(min_length=1)]
    start: LineNumber | None = None
    end: LineNumber | None = None
    side: Side = "new"
    blob: ObjectId | None = None
    commit: ObjectId | None = None
    snapshot: str = ""
    before: str = ""
    after: str = ""
    digest: str | None = None
    landmarks: Landmarks | None = None

    def __post_init__(self) -> None:
        if self.end is not None and (self.start is None or self.end < self.start):
            raise ValueError("the range ends before it starts")

    @property
    def lines(self) -> tuple[int, int] | None:
        return None if self.start is None else (self.start, self.end or self.start)


class CommitMark(Record, frozen=True):
    """The commit whose message a thread was left on."""

    id: ObjectId
    message: str = ""
    traits: tuple[str, ...] = ()
    """Digests that told it from the review's other commits, and that a rebase may keep."""


class Fix(Record, frozen=True):
    """The thread's code as the author had it on answering. No anchor: it was gone."""

    changed: bool
    commit: ObjectId | None = None
    anchor: Anchor | None = None


class Pull(Record, frozen=True):
    host: str
    repository: str
    number: Count

    @property
    def name(self) -> str:
        return f"pr-{self.number}"


class Merge(Record, frozen=True):
    """How a review's work reached its target."""

    commit: ObjectId
    """The target's tip once it had the work."""
    onto: ObjectId | None = None
    """The target's tip just before."""
    head: ObjectId | None = None
    """The branch's tip that was merged."""


class Pass(Record, frozen=True):
    """One run through a pull request's findings: a row of the history's `reviews` table."""

    pr_number: Integer
    owner: str
    repo: str
    commit_sha: str
    created_at: str


class PassItem(Record, frozen=True):
    """A finding as a pass left it: a row of the history's `comments` table."""

    source: str
    thread_id: str | None = None
    node_id: str | None = None
    comment_id: Integer | None = None
    author: str | None = None
    path: str | None = None
    line: Integer | None = None
    body: str | None = None
    priority: str | None = None
    status: str | None = None
    reply: str | None = None
    skip_reason: str | None = None
    posted_at: str | None = None
    resolved_at: str | None = None
    type: str | None = None


class Event(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False, tag_field="op"):
    v: Literal[1]
    review: Id
    clock: Count
    ts: Timestamp
    author: Author
    origin: Origin | None = None
    meta: dict[str, Any] | None = None

    @property
    def op(self) -> str:
        return str(self.__struct_config__.tag)

    def fact(self, name: str) -> str | None:
        """A text in `meta`, which is as untrusted as the rest and has no schema."""
        value = self.meta.get(name) if self.meta else None
        return value if isinstance(value, str) else None


class StartReview(Event, frozen=True, kw_only=True, tag="start_review"):
    name: Name
    generation: Count = 1
    branch: str | None = None
    pull: Pull | None = None


class RenameReview(Event, frozen=True, kw_only=True, tag="rename_review"):
    name: Name


class SetBase(Event, frozen=True, kw_only=True, tag="set_base"):
    base: str | None = None


class SetPrivacy(Event, frozen=True, kw_only=True, tag="set_privacy"):
    private: bool


class CloseReview(Event, frozen=True, kw_only=True, tag="close_review"):
    threads: tuple[Id, ...] = ()
    reason: str | None = None
    merged: Merge | None = None


class ReopenReview(Event, frozen=True, kw_only=True, tag="reopen_review"):
    pass


class DeleteReview(Event, frozen=True, kw_only=True, tag="delete_review"):
    threads: tuple[Id, ...] = ()


class Link(Event, frozen=True, kw_only=True, tag="link"):
    other: Id


class Request(Event, frozen=True, kw_only=True, tag="request"):
    """One version of a request for review. Each states all of it."""

    request: Id
    title: str
    body: str = ""
    reviewers: tuple[str, ...] = ()
    target: Name
    branch: Name
    head: ObjectId
    base: ObjectId | None = None
    patch: str | None = None
    parent: Id | None = None
    """The review whose branch is the target, in a stack."""
    after: ObjectId | None = None
    """The last commit of a parent that has landed. The request's own work comes after it."""
    emails: dict[str, str] | None = None
    """In one that was pulled from a forge: the email of each login, as far as it is known."""


class Retarget(Event, frozen=True, kw_only=True, tag="retarget"):
    """The parent in a stack has landed, and the request takes over its target."""

    landed: Id
    target: Name
    parent: Id | None = None
    after: ObjectId | None = None


class Submit(Event, frozen=True, kw_only=True, tag="submit"):
    round: Id
    verdict: StoredVerdict
    body: str = ""
    comments: tuple[Id, ...] = ()
    head: ObjectId | None = None
    base: ObjectId | None = None
    tree: ObjectId | None = None
    patch: str | None = None
    manifest: ObjectId | None = None
    against: str | None = None
    """The branch or commit that `base` was found from. Empty for the default branch."""


class Statement(Event, frozen=True, kw_only=True, tag="statement"):
    """The gate believes the text if its signature is good, and no other field."""

    text: str
    signature: str = ""


class Signed(NamedTuple):
    """A statement that is ready to be written, with two things that its text says."""

    subject: str
    commit: str
    text: str
    signature: str = ""


class Dismiss(Event, frozen=True, kw_only=True, tag="dismiss"):
    """What people read of a dismissal. The gate goes by its statement."""

    round: Id
    person: str
    lifts: tuple[Id, ...] = ()
    body: str = ""


class Withdraw(Event, frozen=True, kw_only=True, tag="withdraw"):
    round: Id


class Delivered(Event, frozen=True, kw_only=True, tag="delivered"):
    subject: Id
    remote: Origin
    thread: Id | None = None


class Purge(Event, frozen=True, kw_only=True, tag="purge"):
    events: tuple[ObjectId, ...]


class Stored(Event, frozen=True, kw_only=True, tag="stored"):
    """One item of a pass, whose id stands in `review`. It is part of no review."""

    header: Pass
    position: Count = 0
    item: PassItem | None = None
    subject: Id | None = None


class ThreadEvent(Event, frozen=True, kw_only=True):
    thread: Id


class AddThread(ThreadEvent, frozen=True, kw_only=True, tag="add_thread"):
    comment: Id
    body: str
    anchor: Anchor | None = None
    key: str | None = None
    source: str | None = None
    priority: Priority = "MEDIUM"
    edited: Timestamp | None = None
    draft: bool = False
    sensitive: bool = False
    nit: bool = False
    commit: CommitMark | None = None


class Reply(ThreadEvent, frozen=True, kw_only=True, tag="reply"):
    comment: Id
    body: str
    ask: bool = False
    seen: tuple[Id, ...] | None = None
    edited: Timestamp | None = None
    draft: bool = False


class Decision(ThreadEvent, frozen=True, kw_only=True):
    """A change of a thread's state, perhaps with a comment."""

    seen: tuple[Id, ...] | None = None
    comment: Id | None = None
    body: str = ""


class Outcome(Decision, frozen=True, kw_only=True, tag="outcome"):
    outcome: OutcomeKind
    fix: Fix | None = None


class Resolve(Decision, frozen=True, kw_only=True, tag="resolve"):
    pass


class Reopen(Decision, frozen=True, kw_only=True, tag="reopen"):
    pass


class Observe(Decision, frozen=True, kw_only=True, tag="observe"):
    resolved: bool


class Move(ThreadEvent, frozen=True, kw_only=True, tag="move"):
    anchor: Anchor
    sensitive: bool = False


class Transfer(ThreadEvent, frozen=True, kw_only=True, tag="transfer"):
    branch: str | None = None


class Edit(ThreadEvent, frozen=True, kw_only=True, tag="edit"):
    comment: Id
    body: str


class Delete(ThreadEvent, frozen=True, kw_only=True, tag="delete"):
    comment: Id


_DECODER = msgspec.json.Decoder(
    StartReview
    | RenameReview
    | SetBase
    | SetPrivacy
    | CloseReview
    | ReopenReview
    | DeleteReview
    | Link
    | Request
    | Retarget
    | Submit
    | Statement
    | Dismiss
    | Withdraw
    | Delivered
    | Purge
    | Stored
    | AddThread
    | Reply
    | Outcome
    | Resolve
    | Reopen
    | Observe
    | Move
    | Transfer
    | Edit
    | Delete
)


class Entry(NamedTuple):
    """A stored event: its blob id, and which store holds it."""

    id: str
    event: Event
    private: bool = False

    @property
    def order(self) -> tuple[int, str, str, bool]:
        return self.event.clock, self.event.ts, self.id, self.private


Flaw = Literal["malformed", "oversized", "unknown"]


def encode(event: Event) -> bytes:
    data = msgspec.json.encode(event) + b"\n"
    if len(data) > limits.EVENT_BYTES:
        raise InvalidInput(
            "too_large",
            f"the event would pass the limit of {limits.size_text(limits.EVENT_BYTES)}",
            "Shorten the text, or split it over several comments.",
        )
    return data


def decode(data: bytes) -> Event | Flaw:
    """Read untrusted bytes as an event, or say why they are none."""
    if len(data) > limits.EVENT_BYTES:
        return "oversized"
    try:
        event: Event = _DECODER.decode(data)
    except msgspec.ValidationError as error:
        return "unknown" if str(error).endswith(("`$.op`", "`$.v`")) else "malformed"
    except (ValueError, msgspec.DecodeError, RecursionError):
        return "malformed"
    return event


def thread_of(event: Event) -> str | None:
    return getattr(event, "thread", None)


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def read_timestamp(text: object) -> str | None:
    """Another program's time in our form. Without a zone, it is taken to be in UTC."""
    try:
        moment = datetime.fromisoformat(str(text).strip().upper())
        return timestamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        return None


def now() -> str:
    return timestamp(datetime.now(UTC))

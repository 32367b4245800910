"""The `findings` and `search` tables: each finding once, from its thread and its stored rows."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import astuple

from gitreview.analytics import keys, passes, schema, search, similarity
from gitreview.git.ahead import Ahead
from gitreview.model.events import PURGED, Pass, PassItem, read_timestamp
from gitreview.store import sqlite
from gitreview.store.sqlite import ANY, array

DISMISSALS = ("skipped", "not_addressed")
_DECISIONS = ("addressed", *DISMISSALS)
_DECISION_FIELDS = ("status", "auto_skipped", "decided_by", "decided_at", "reply", "skip_reason")
# FTS5 writes its index out after each statement, and a statement takes 32,766 values.
_TEXTS_AT_ONCE = 8_000


class Finding(Struct):
    """A row of `findings`, less its id."""

    key: str
    thread: str | None
    owner: str | None
    repo: str | None
    pr_number: int | None
    source: str
    author: str | None
    path: str | None
    line: int | None
    type: str | None
    comment_id: int | None
    status: str
    auto_skipped: bool
    decided_by: str | None
    decided_at: str | None
    posted_at: str | None
    overruled_at: str | None
    created_at: str
    resolved_at: str | None
    comments: int
    words: str | None
    reply: str | None
    skip_reason: str | None
    body: str | None

    @property
    def reason(self) -> str | None:
        return (self.skip_reason or "").strip() or (self.reply or "").strip() or None


COLUMNS = ", ".join(Finding.__struct_fields__)
_FROM_THREADS = f"""
    SELECT t.finding, t.id, r.owner, r.repo, r.pr_number, t.source,
        coalesce(c.agent, c.author), t.path, t.line, t.type, t.comment_id,
        coalesce(t.outcome, iif(t.status = 'resolved', 'resolved', 'pending')),
        t.auto_skipped, t.decided_by, t.decided_at, NULL, t.overruled_at, t.created_at,
        t.resolved_at, (SELECT count(*) FROM thread_comments WHERE thread = t.id), NULL,
        iif(t.outcome = 'skipped', NULL, t.reason), iif(t.outcome = 'skipped', t.reason, NULL),
        c.body,
        (SELECT group_concat(body, char(10)) FROM thread_comments WHERE thread = t.id AND position)
    FROM threads t JOIN thread_comments c ON c.thread = t.id AND c.position = 0
    LEFT JOIN review_info r ON r.id = t.review WHERE t.finding IN {ANY}
    ORDER BY t.created_at DESC, t.id DESC
"""


def remove(db: sqlite3.Connection, findings: Collection[str]) -> None:
    chosen, old = (array(findings),), f"FROM findings WHERE key IN {ANY}"
    db.execute(f"DELETE FROM search WHERE rowid IN (SELECT id {old})", chosen)
    db.execute(f"DELETE {old}", chosen)


def add(db: sqlite3.Connection, findings: Collection[str]) -> None:
    chosen = (array(findings),)
    threads = {row[0]: (Finding(*row[:-1]), row[-1]) for row in db.execute(_FROM_THREADS, chosen)}
    stored: dict[str, list[Finding]] = defaultdict(list)
    for finding in _stored(db, chosen):
        # An unanswered summary may have come with an approval. Only its thread can tell.
        if finding.type != keys.SUMMARY or finding.decided_at:
            stored[finding.key].append(finding)
    last = db.execute("SELECT coalesce(max(id), 0) FROM findings").fetchone()[0]
    made, texts = {}, []
    for id, key in enumerate(sorted(threads.keys() | stored.keys()), last + 1):
        thread, replies = threads.get(key, (None, None))
        made[id] = finding = _merged(thread, stored.get(key, ()))
        said = [replies or ""]
        said += (
            text for text in (finding.skip_reason, finding.reply) if text and text not in said[0]
        )
        texts.append((id, *map(search.spaced, (finding.body or "", "\n".join(said), finding.path))))
    # SQLite indexes the texts on one core while Python finds their words on another.
    rows = Ahead(lambda: [(id, *astuple(_with_words(finding))) for id, finding in made.items()])
    sqlite.insert(db, "FAIL", "search (rowid, body, discussion, path)", texts, _TEXTS_AT_ONCE)
    schema.insert(db, "findings", rows.result())


def _with_words(finding: Finding) -> Finding:
    if finding.status in _DECISIONS or finding.overruled_at:
        finding.words = " ".join(sorted(similarity.words(finding.body or "")))
    return finding


def _stored(db: sqlite3.Connection, chosen: tuple[str]) -> Iterator[Finding]:
    for row in db.execute(
        f"SELECT s.finding, {passes.ROWS} JOIN sync_rows s ON s.comment_id = c.id"
        f" WHERE s.finding IN {ANY} ORDER BY c.id",
        chosen,
    ):
        yield _of_row(row[0], *passes.split(row[1:]))


def _of_row(key: str, header: Pass, item: PassItem) -> Finding:
    status = "_".join((item.status or "").lower().split()) or "pending"
    stored, posted = read_timestamp(header.created_at) or "", read_timestamp(item.posted_at)
    return Finding(
        key=key,
        thread=None,
        owner=header.owner,
        repo=header.repo,
        pr_number=header.pr_number,
        source=item.source,
        author=item.author,
        path=item.path,
        line=item.line,
        type=item.type,
        comment_id=item.comment_id,
        status=status,
        auto_skipped=status == "skipped" and (item.reply or "").startswith(keys.AUTO_SKIPPED),
        decided_by=None,
        decided_at=(posted or stored) if status in _DECISIONS else None,
        posted_at=posted,
        overruled_at=None,
        created_at=stored,
        resolved_at=read_timestamp(item.resolved_at),
        comments=1 + bool(item.reply or item.skip_reason),
        words=None,
        reply=None if item.reply == PURGED else item.reply,
        skip_reason=None if item.skip_reason == PURGED else item.skip_reason,
        body=item.body,
    )


def _merged(thread: Finding | None, rows: Sequence[Finding]) -> Finding:
    """The latest decision counts. A pass that left the finding pending decided nothing."""
    if not rows:
        assert thread
        return thread
    # The old tool auto-skipped a finding against its own earlier row, even one that said fixed.
    is_decided = any(row.decided_at and not row.auto_skipped for row in rows)
    ordered = sorted(
        (row for row in rows if not (row.auto_skipped and is_decided)),
        key=lambda row: (row.decided_at is not None, row.decided_at or "", row.created_at),
    )
    latest = ordered[-1]
    if thread is None:
        latest.created_at = min(row.created_at for row in rows)
        return latest
    settled = max(thread.decided_at or "", thread.overruled_at or "")
    is_news = latest.status != thread.status or (thread.auto_skipped and not latest.auto_skipped)
    is_undone = latest.auto_skipped and (thread.overruled_at or thread.decided_at)
    if is_news and not is_undone and (latest.decided_at or "") > settled:
        for field in _DECISION_FIELDS:
            setattr(thread, field, getattr(latest, field))
    if latest.status == thread.status:
        thread.posted_at = latest.posted_at
        thread.reply = latest.reply or thread.reply
        thread.skip_reason = latest.skip_reason or thread.skip_reason
    thread.resolved_at = thread.resolved_at or latest.resolved_at
    return thread

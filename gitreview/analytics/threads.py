"""The `review_info`, `threads` and `thread_comments` tables, from shared events alone."""

import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from gitreview.analytics import keys, schema
from gitreview.model import origins
from gitreview.model.events import PURGED, Author, Entry, Observe, bare_outcome
from gitreview.model.fold import fold, fold_threads
from gitreview.model.state import ReviewState, ThreadState
from gitreview.store import queries
from gitreview.store.sqlite import ANY, array
from gitreview.store.store import Store

_NO_REASONS = (bare_outcome("skipped"), bare_outcome("not_addressed"), PURGED)


def mirror_review(db: sqlite3.Connection, store: Store, id: str) -> tuple[ReviewState, set[str]]:
    """Write its row afresh. If that comes or goes, also returns its findings, which quote it."""
    review = fold(_shared(queries.header_entries(store, [id])), id)
    if review.phase != "open" or not review.created:
        review = fold(_shared(queries.review_entries(store, id)), id)
    chosen = (array(review.ids),)
    was_listed = db.execute(f"DELETE FROM review_info WHERE id IN {ANY}", chosen).rowcount > 0
    _add_reviews(db, [review])
    review.threads = review.departed = []
    if was_listed == _is_listed(review):
        return review, set()
    found = db.execute(f"SELECT finding FROM threads WHERE review IN {ANY}", chosen)
    return review, {key for (key,) in found} - {None}


def mirror_threads(
    db: sqlite3.Connection, store: Store, ids: Collection[str], reviews: Mapping[str, ReviewState]
) -> set[str]:
    """Write these threads afresh. Returns the findings that they had or have."""
    chosen = (array(ids),)
    changed = {k for (k,) in db.execute(f"SELECT finding FROM threads WHERE id IN {ANY}", chosen)}
    db.execute(f"DELETE FROM threads WHERE id IN {ANY}", chosen)
    db.execute(f"DELETE FROM thread_comments WHERE thread IN {ANY}", chosen)
    threads = [t for t in fold_threads(_shared(queries.thread_entries(store, ids))) if t.id in ids]
    return (changed - {None}) | _add_threads(db, [(t, reviews[t.review]) for t in threads])


def add_whole(db: sqlite3.Connection, reviews: Sequence[ReviewState]) -> set[str]:
    """Write reviews that are not there yet, with their threads. Returns their findings."""
    _add_reviews(db, reviews)
    return _add_threads(db, [(thread, review) for review in reviews for thread in review.threads])


def _is_listed(review: ReviewState) -> bool:
    return bool(review.created) and review.phase != "deleted"


def _add_reviews(db: sqlite3.Connection, reviews: Iterable[ReviewState]) -> None:
    rows = []
    for review in reviews:
        if _is_listed(review):
            pull = review.pull
            where = (pull.host, *pull.repository.partition("/")[::2], pull.number) if pull else ()
            named = review.id, review.name, review.phase, review.branch, review.base
            rows.append((*named, *(where or [None] * 4), review.created))
    schema.insert(db, "review_info", rows)


def _add_threads(
    db: sqlite3.Connection, threads: Sequence[tuple[ThreadState, ReviewState]]
) -> set[str]:
    rows = [_row(thread, review) for thread, review in threads]
    schema.insert(db, "threads", rows)
    comments = [
        (t.id, n, c.id, _name(by), by.email or None, by.agent, by.bot, c.body, made.ts, c.edited)
        for t, _ in threads
        for n, c in enumerate(t.comments)
        for made in [c.entry.event]
        for by in [made.author]
    ]
    schema.insert(db, "thread_comments", comments)
    return {row[2] for row in rows} - {None}


def _shared(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if not entry.private]


def _name(author: Author) -> str:
    return author.login or author.name


def _row(thread: ThreadState, review: ReviewState) -> tuple[Any, ...]:
    opening, anchor, outcome = thread.opening, thread.anchor, thread.outcome
    lines = anchor.lines if anchor else None
    number, key = _identity(thread, review)
    texts = {comment.id: comment.body for comment in thread.comments}
    reason = texts.get(outcome.comment or "") if outcome else None
    if reason in _NO_REASONS:
        reason = None
    return (
        *(thread.id, review.id, key, thread.source, opening.priority),
        *(anchor.path if anchor else None, *(lines or (None, None))),
        *(opening.fact("type"), number, opening.fact("url")),
        *("resolved" if thread.resolved else "open", thread.waiting_on),
        *((outcome.outcome, reason, _name(outcome.author), outcome.ts) if outcome else [None] * 4),
        *(bool(outcome and outcome.fact("auto")), thread.overruled),
        *(opening.ts, _resolved_at(thread)),
    )


def _identity(thread: ThreadState, review: ReviewState) -> tuple[int | None, str | None]:
    """GitHub's number for it, and its finding. What comes with an approval is no finding."""
    opening, kind = thread.opening, thread.opening.fact("type")
    number = origins.github_number(opening.origin or thread.comments[0].remote)
    is_settled = thread.resolver and thread.resolver.bot and not thread.outcome
    if kind == keys.SUMMARY and is_settled and review.pull:
        return number, None
    if number is None or review.pull is None:
        return None, thread.id
    pull, place = review.pull, origins.finding_place(opening)
    return number, keys.on_github(pull.repository, pull.number, number, kind, place, opening.body)


def _resolved_at(thread: ThreadState) -> str | None:
    """A forge does not say when a thread was resolved. Its last reply is the nearest sign."""
    if isinstance(thread.closing, Observe):
        return thread.comments[-1].entry.event.ts if len(thread.comments) > 1 else None
    return thread.closing.ts if thread.closing else None

"""Bring the tables up to date with the shared notes, and with rows that the old tool added."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import chain
from typing import TypeVar

from gitreview.analytics import finding_rows, passes, renames, schema, threads
from gitreview.model.errors import RepositoryError
from gitreview.model.events import Stored
from gitreview.model.fold import fold_each
from gitreview.model.state import ReviewState
from gitreview.store.index.database import Index, Located
from gitreview.store.progress import Progress, batches
from gitreview.store.store import Store

T = TypeVar("T")
_BATCH = 5_000
_CIRCLES_AT_ONCE = 100
# These change what a review's threads belong to, or hide them.
_FAR_REACHING = ("start_review", "link", "delete_review")


def is_current(db: sqlite3.Connection, store: Store) -> bool:
    state = schema.state(db)
    return (
        renames.CHECKED in state
        and state.get("notes") == (store.tips.ref or "")
        and state.get("rows") == passes.fingerprint(db)
    )


def catch_up(db: sqlite3.Connection, store: Store, *, rebuild: bool = False) -> None:
    """All or nothing. Where events have gone, as in a purge, no trace of them is left."""
    with schema.transaction(db):
        state = schema.state(db)
        new = None if rebuild or "notes" not in state else _news(store, state["notes"] or None)
        if new is None:
            db.execute("PRAGMA secure_delete = ON")
            schema.start_over(db)
        passes.adopt(db)
        changed = _Update(db, store).run(new)
        _derive(db, changed, store.progress)
        schema.set_state(db, notes=store.tips.ref or "")
    if new is None and state:
        db.execute("VACUUM")


def catch_up_alone(db: sqlite3.Connection) -> None:
    """For a database that has no repository: work out the findings of the rows that it holds."""
    with schema.transaction(db):
        _derive(db, set(), None)


def _derive(db: sqlite3.Connection, changed: set[str], progress: Progress | None) -> None:
    changed |= passes.name_findings(db)
    for batch in _batches(renames.suspects(db, changed), "findings", None):
        changed |= renames.unite(db, batch)
    is_first = not db.execute("SELECT 1 FROM findings LIMIT 1").fetchone()
    with schema.indexed_afterwards(db, "findings") if is_first else nullcontext():
        for batch in _batches(sorted(changed), "findings", progress):
            if not is_first:
                finding_rows.remove(db, batch)
            finding_rows.add(db, batch)
    schema.set_state(db, rows=passes.fingerprint(db))


def _news(store: Store, since: str | None) -> Collection[str] | None:
    """The events that came, or None if that is not all that changed."""
    if since is None:
        return None if store.tips.ref else ()
    try:
        gone, came = store.log.notes.compare(since, store.tips.ref)
    except RepositoryError:
        return None
    return None if gone.events or store.log.notes.purged_by(came.events) else came.events


class _Update(dict[str, ReviewState]):
    """One catching up. As a mapping, it mirrors each review when that is first asked for."""

    def __init__(self, db: sqlite3.Connection, store: Store) -> None:
        self._db = db
        self._store = store
        self._changed: set[str] = set()

    def __missing__(self, id: str) -> ReviewState:
        review, findings = threads.mirror_review(self._db, self._store, id)
        self._changed |= findings
        self.update(dict.fromkeys(review.ids, review))
        return review

    def run(self, new: Collection[str] | None) -> set[str]:
        """Mirror these events, or all. Returns the findings whose threads have changed."""
        store = self._store
        if new is None:
            reviews = whole = store.query(Index.entangled)
            apart = [id for id in store.query(Index.reviews) if id not in reviews]
            self._changed |= self._add_circles(store.query(lambda index: index.circles(apart)))
            touched, stored = set[str](), store.query(Index.stored_events)
        else:
            facts = store.query(lambda index: index.about(new))
            reviews = {review for _, _, review, _ in facts if review}
            whole = {review for _, op, review, _ in facts if op in _FAR_REACHING}
            touched = {thread for *_, thread in facts if thread}
            stored = [(id, False) for id, op, _, _ in facts if op == "stored"]
        touched |= store.query(lambda index: index.threads_in(index.reachable("link", whole)))
        names = store.query(lambda index: index.reachable("alias", touched))
        # A thread may have held open a review that it has since left.
        for id in reviews | store.query(lambda index: index.reviews_of(names)):
            self[id]
        for batch in _batches(sorted(names), "threads", self._store.progress):
            self._changed.update(threads.mirror_threads(self._db, store, set(batch), self))
        order = self._in_order(stored)
        if new is None:
            passes.drop_mirrored(self._db, {(name, position) for _, name, position, _ in order})
        passes.append(self._db, (event for _, event in self._read((o[3], False) for o in order)))
        return self._changed

    def _add_circles(self, circles: Iterable[Collection[str]]) -> set[str]:
        """Most reviews share no thread with another, so that one fold gives all of their rows."""
        store, findings = self._store, set[str]()
        parts = batches(circles, "", None, _CIRCLES_AT_ONCE)
        wanted = (store.query(partial(Index.shared_events, circles=part)) for part in parts)
        folded = (
            review
            for ids, entries in store.read_each(chain.from_iterable(wanted))
            for id, review in fold_each(entries, ids).items()
            if id == review.id
        )
        with schema.indexed_afterwards(self._db, "threads"):
            for batch in batches(folded, "Updating the history's reviews", store.progress, 10, 500):
                findings |= threads.add_whole(self._db, batch)
        return findings

    def _in_order(self, stored: Iterable[Located]) -> list[tuple[str, str, int, str]]:
        """Only where the shared events belong, as they may not all fit in memory."""
        events = self._read(located for located in stored if not located[1])
        return sorted((e.header.created_at, e.review, e.position, id) for id, e in events)

    def _read(self, located: Iterable[Located]) -> Iterator[tuple[str, Stored]]:
        for batch in _batches(located, "stored rows", self._store.progress):
            for id, event, _ in self._store.read(batch):
                if isinstance(event, Stored):
                    yield id, event


def _batches(items: Iterable[T], noun: str, progress: Progress | None) -> Iterator[list[T]]:
    return batches(items, f"Updating the history's {noun}", progress, size=_BATCH)

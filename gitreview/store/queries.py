"""Find reviews, threads and comments in the store, and fold them."""

from collections.abc import Collection, Iterable, Iterator
from functools import partial

import msgspec

from gitreview.model.events import Entry
from gitreview.model.fold import fold, fold_threads
from gitreview.model.state import ReviewState, ThreadState
from gitreview.store.index.database import Index, Located, StaleIndex
from gitreview.store.index.keys import line_key
from gitreview.store.index.summaries import SUMMING_UP, decode_summary, encoded_summary
from gitreview.store.index.summaries import Summary as Summary
from gitreview.store.index.summaries import summarise as summarise
from gitreview.store.progress import counted
from gitreview.store.store import Store

_BATCH = 10_000


def linked(store: Store, review: str) -> set[str]:
    return store.query(lambda index: index.reachable("link", [review]))


def has_thread(store: Store, thread: str) -> bool:
    """Whether any event names it, even if it is deleted."""
    return bool(store.query(lambda index: index.reviews_of([thread])))


def review_entries(store: Store, review: str) -> list[Entry]:
    return store.entries(partial(events_of, review))


def events_of(review: str, index: Index) -> list[Located]:
    reviews = index.reachable("link", [review])
    threads = index.reachable("alias", index.threads_in(reviews))
    return index.header_events(reviews) + index.thread_events(threads)


def load_reviews(store: Store, ids: Iterable[str]) -> Iterator[tuple[str, ReviewState]]:
    """As `load_review` for each, at far less cost."""
    wanted = ((id, store.query(partial(events_of, id))) for id in ids)
    return ((id, fold(entries, id)) for id, entries in store.read_each(wanted))


def load_review(store: Store, review: str) -> ReviewState:
    return fold(review_entries(store, review), review)


def load_header(store: Store, review: str) -> ReviewState:
    """A review without its threads, at a cost that does not grow with them.

    A closed or deleted one may still be held open by a thread: only `load_review` can tell.
    """
    return fold(header_entries(store, [review]), review)


def load_threads(store: Store, ids: Collection[str]) -> list[ThreadState]:
    """The named threads, less those that are deleted, alone or with their review."""
    return fold_threads(thread_entries(store, ids))


def thread_entries(store: Store, ids: Collection[str]) -> list[Entry]:
    """The events of these threads, under any of their names, and those of their reviews."""
    threads = store.query(lambda index: index.reachable("alias", ids))
    reviews = store.query(lambda index: index.reviews_of(threads))
    entries = store.entries(lambda index: index.thread_events(threads))
    return entries + header_entries(store, reviews)


def header_entries(store: Store, reviews: Collection[str]) -> list[Entry]:
    return store.entries(lambda index: index.header_events(index.reachable("link", reviews)))


def of_kinds(store: Store, *ops: str) -> Iterator[Entry]:
    """Every event with one of these operations, in whatever review."""
    found = store.query(lambda index: index.of_kinds(ops))
    for start in range(0, len(found), _BATCH):
        yield from store.read(found[start : start + _BATCH])


def candidates(store: Store, kind: str, keys: Collection[str]) -> set[str]:
    """Candidates that a name, branch or path has ever led to. Fold them to be sure."""
    return store.query(lambda index: index.follow(kind, keys))


def open_requests(store: Store) -> list[Summary]:
    """The reviews that were asked for with `request`, and have not landed."""
    found = summaries(store, store.query(Index.requested))
    unended = (each for each in found if each.phase == "open" and not each.merged)
    return [each for each in unended if each.request and not each.request.is_pulled]


def threads_with_keys(store: Store, keys: Collection[str]) -> list[ThreadState]:
    found = load_threads(store, candidates(store, "key", {line_key(key) for key in keys}))
    return [thread for thread in found if thread.opening.key in keys]


def threads_quoting(store: Store, lines: Collection[str]) -> set[str]:
    """Threads whose snapshot's longest line is among these, white space aside."""
    return candidates(store, "line", {line_key(line) for line in lines if line.strip()})


def summaries(store: Store, ids: Collection[str] | None = None) -> list[Summary]:
    """These reviews or all, less the deleted. Linked reviews count once."""
    wanted = store.query(Index.reviews) if ids is None else ids

    def cached(index: Index) -> dict[str, Summary | None]:
        try:
            return {id: decode_summary(data) for id, data in index.summaries(ids)}
        except msgspec.DecodeError as error:
            raise StaleIndex("a summary cannot be read") from error

    known = store.query(cached)
    reviews = load_reviews(store, [id for id in wanted if id not in known])
    made = ((id, encoded_summary(id, review)) for id, review in reviews)
    if fresh := list(counted(made, SUMMING_UP, store.progress, every=500)):
        store.cache(lambda index: index.save_summaries(fresh))
        known |= {id: decode_summary(data) for id, data in fresh}
    return [summary for id in wanted if (summary := known[id])]

"""Find reviews, threads and comments in the store, and fold them."""

from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import chain, islice

import msgspec

from gitreview.model.events import Entry, Merge, Pull
from gitreview.model.fold import fold, fold_threads
from gitreview.model.state import Phase, RequestState, ReviewState, ThreadState
from gitreview.model.turns import Turn, turns
from gitreview.store.index.database import Index, Located
from gitreview.store.index.keys import line_key
from gitreview.store.progress import batches
from gitreview.store.store import Store

_BATCH = 10_000
_TURNS = msgspec.json.Decoder(list[Turn])


class Summary(msgspec.Struct, array_like=True):
    """What a listing of reviews needs of one. The index keeps it until the review changes."""

    id: str
    name: str
    generation: int
    phase: Phase
    open: int
    resolved: int
    base: str | None
    pull: Pull | None
    private: bool
    created: str
    updated: str
    branch: str | None
    request: RequestState | None
    merged: Merge | None
    is_held_up: bool
    """By an open thread or a veto."""
    encoded_turns: msgspec.Raw
    """Only the inbox reads these, so no other listing pays to decode them."""

    def turns(self) -> list[Turn]:
        return _TURNS.decode(self.encoded_turns)


def linked(store: Store, review: str) -> set[str]:
    return store.query(lambda index: index.reachable("link", [review]))


def has_thread(store: Store, thread: str) -> bool:
    """Whether any event names it, even if it is deleted."""
    return bool(store.query(lambda index: index.reviews_of([thread])))


def review_entries(store: Store, review: str) -> list[Entry]:
    return store.entries(partial(_events_of, review))


def _events_of(review: str, index: Index) -> list[Located]:
    reviews = index.reachable("link", [review])
    threads = index.reachable("alias", index.threads_in(reviews))
    return index.header_events(reviews) + index.thread_events(threads)


def load_reviews(store: Store, ids: Iterable[str]) -> Iterator[tuple[str, ReviewState]]:
    """As `load_review` for each, reading the events of several at a time."""
    waiting = iter(ids)
    while True:
        parts: dict[str, list[Located]] = {}
        size = 0
        for id in waiting:
            parts[id] = store.query(partial(_events_of, id))
            if (size := size + len(parts[id])) >= _BATCH:
                break
        if not parts:
            return
        entries = iter(store.read([located for part in parts.values() for located in part]))
        yield from ((id, fold(islice(entries, len(part)), id)) for id, part in parts.items())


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


def summarise(review: ReviewState) -> Summary:
    counted = [thread for thread in review.threads if not thread.draft]
    resolved = sum(thread.resolved for thread in counted)
    return Summary(
        review.id,
        review.name,
        review.generation,
        review.phase,
        len(counted) - resolved,
        resolved,
        review.base,
        review.pull,
        private=bool(review.private) or not review.shared,
        created=review.created,
        updated=review.updated,
        branch=review.branch,
        request=review.request,
        merged=review.merged,
        is_held_up=any(thread.needs_attention for thread in counted)
        or any(round.event.verdict == "request_changes" for round in review.verdicts()),
        encoded_turns=msgspec.Raw(
            msgspec.json.encode(list(turns(review)) if review.phase == "open" else [])
        ),
    )


def _summary(id: str, review: ReviewState) -> Summary | None:
    is_real = review.id == id and review.phase != "deleted" and review.created
    return summarise(review) if is_real else None


def summaries(store: Store, ids: Collection[str] | None = None) -> list[Summary]:
    """These reviews or all, less the deleted. Linked reviews count once."""
    wanted = store.query(Index.reviews) if ids is None else ids
    decoder = msgspec.json.Decoder(Summary | None)
    known: dict[str, Summary | None] = {}
    try:
        cached = store.query(lambda index: index.summaries(wanted))
        known = {id: decoder.decode(data) for id, data in cached.items()}
    except msgspec.DecodeError:
        store.rebuild_index()
    reviews = load_reviews(store, (id for id in wanted if id not in known))
    made = ((id, _summary(id, review)) for id, review in reviews)
    fresh = dict(chain.from_iterable(batches(made, "Summing up reviews", store.progress, size=500)))
    if fresh:
        rows = [(id, msgspec.json.encode(summary)) for id, summary in fresh.items()]
        store.cache(lambda index: index.save_summaries(rows))
    return [summary for summary in (known | fresh).values() if summary]

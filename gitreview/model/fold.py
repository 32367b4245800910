"""Fold a set of events into a review.

The result depends on the set alone: not on the order of arrival, and not on repeats.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from operator import attrgetter

from msgspec.structs import replace

from gitreview.model.events import (
    CloseReview,
    DeleteReview,
    Delivered,
    Dismiss,
    Entry,
    Link,
    RenameReview,
    ReopenReview,
    SetBase,
    SetPrivacy,
    StartReview,
    Submit,
    Withdraw,
    thread_of,
)
from gitreview.model.fold_request import fold_request
from gitreview.model.fold_thread import fold_thread
from gitreview.model.ids import imported_id
from gitreview.model.state import ReviewState, RoundState, ThreadState


def fold(entries: Iterable[Entry], review: str) -> ReviewState:
    """Read one review from its events, those of linked reviews and those of their threads."""
    ordered = in_order(entries)
    headers, threads = _threads(ordered)
    ids = _linked(headers, review)
    own = [entry for entry in headers if entry.event.review in ids]
    state = _header(own, ids)
    state.rounds = _rounds(own)
    _dismiss(state, own)
    fold_request(state, own)
    state.updated = max([entry.event.ts for entry in ordered], default="")
    for thread in threads:
        if thread.review in ids:
            state.threads.append(thread)
        elif thread.opening.review in ids:
            state.departed.append(thread)
    state.shared = state.shared or any(not thread.private for thread in state.threads)
    if not state.created and state.threads:
        state.created = state.threads[0].opening.ts
    _end(state, _deciding(own))
    return state


def fold_each(entries: Sequence[Entry], reviews: Iterable[str]) -> dict[str, ReviewState]:
    """As `fold` for each of these reviews, but only once for those that are linked."""
    found: dict[str, ReviewState] = {}
    for id in reviews:
        if id not in found:
            review = fold(entries, id)
            found |= dict.fromkeys(review.ids, review)
    return found


def fold_threads(entries: Iterable[Entry]) -> list[ThreadState]:
    """Every thread in the entries, oldest first, whichever review it is in."""
    return _threads(in_order(entries))[1]


def in_order(entries: Iterable[Entry]) -> list[Entry]:
    unique = {entry.order: entry for entry in entries}
    return [unique[order] for order in sorted(unique)]


def _threads(ordered: Sequence[Entry]) -> tuple[list[Entry], list[ThreadState]]:
    """The entries that are on no thread, and the threads that the others make."""
    headers = []
    aliases: dict[str, str] = {}
    released: set[str] = set()
    deleted: dict[bool, set[str]] = {False: set(), True: set()}
    for entry in ordered:
        event = entry.event
        if type(event) is Delivered and event.thread:
            aliases.setdefault(imported_id("t", event.remote), event.thread)
        elif type(event) is Submit and entry.private:
            released.update(event.comments)
        elif type(event) is DeleteReview:
            deleted[entry.private].update(event.threads)
    groups: dict[str, list[Entry]] = defaultdict(list)
    for entry in ordered:
        if id := thread_of(entry.event):
            groups[aliases.get(id, id)].append(entry)
        else:
            headers.append(entry)
    threads = []
    for id, group in groups.items():
        if id not in deleted[True] and (thread := fold_thread(id, group, released)):
            thread.deleted = id in deleted[False]
            if not thread.deleted or thread.has_draft:
                threads.append(thread)
    return headers, sorted(threads, key=attrgetter("order"))


def _linked(entries: Sequence[Entry], review: str) -> frozenset[str]:
    neighbours: dict[str, list[str]] = defaultdict(list)
    for _, event, _ in entries:
        if isinstance(event, Link):
            neighbours[event.review].append(event.other)
            neighbours[event.other].append(event.review)
    found, queue = {review}, [review]
    while queue:
        new = set(neighbours[queue.pop()]) - found
        found |= new
        queue += new
    return frozenset(found)


def _deciding(entries: Sequence[Entry]) -> Sequence[Entry]:
    """Private events describe a review only until it has shared ones."""
    return [entry for entry in entries if not entry.private] or entries


def _header(entries: Sequence[Entry], ids: frozenset[str]) -> ReviewState:
    deciding = _deciding(entries)
    starts = [event for _, event, _ in deciding if isinstance(event, StartReview)]
    # A branch's review lends its id and name to the pull request's that is linked to it.
    start = min(starts, key=lambda event: event.pull is not None, default=None)
    state = ReviewState(min(ids), ids, min(ids), shared=any(not e.private for e in entries))
    if start:
        state.id, state.name, state.created = start.review, start.name, start.ts
        state.generation, state.branch = start.generation, start.branch
        if pulled := next((event for event in reversed(starts) if event.pull), None):
            state.pull, state.pull_review = pulled.pull, pulled.review
    for _, event, _ in deciding:
        if isinstance(event, RenameReview):
            state.name = event.name
        elif isinstance(event, SetBase):
            state.base = event.base
    for _, event, private in entries:
        if isinstance(event, SetPrivacy) and private:
            state.private, state.privacy_set = event.private, event.ts
        elif isinstance(event, (StartReview, RenameReview)):
            state.names |= {event.name}
        elif isinstance(event, CloseReview):
            state.closed_over |= set(event.threads)
    return state


def _rounds(entries: Sequence[Entry]) -> list[RoundState]:
    sent = {event.subject: event.remote for _, event, _ in entries if isinstance(event, Delivered)}
    echoes = {imported_id("s", remote) for remote in sent.values()}
    rounds: dict[str, RoundState] = {}
    for _, event, private in entries:
        if isinstance(event, Submit) and event.round not in echoes:
            known = rounds.get(event.round)
            if known is None or _rank(event, private) > _rank(known.event, known.private):
                rounds[event.round] = RoundState(
                    event, private, sent.get(event.round, event.origin)
                )
        elif isinstance(event, Withdraw):
            known = rounds.get(event.round)
            if known and known.private == private:
                del rounds[event.round]
    return list(rounds.values())


def _dismiss(state: ReviewState, entries: Sequence[Entry]) -> None:
    # A purge stores a dismissal again under the same id.
    if made := {e.round: e for _, e, _ in entries if type(e) is Dismiss}:
        state.dismissals = list(made.values())
        lifted = {id for dismissal in state.dismissals for id in dismissal.lifts}
        for round in state.rounds:
            if round.event.round in lifted and round.event.verdict == "request_changes":
                round.event = replace(round.event, verdict="dismissed")


def _rank(event: Submit, private: bool) -> tuple[bool, int]:
    return not private, event.origin.version if event.origin else 0


def _end(state: ReviewState, entries: Sequence[Entry]) -> None:
    """Close or delete the review, unless that would bury a thread which the closer never saw."""
    seen: set[str] = set()
    for _, event, _ in entries:
        if isinstance(event, CloseReview):
            state.phase, state.merged = "closed", state.merged or event.merged
            seen.update(event.threads)
        elif isinstance(event, DeleteReview):
            state.phase = "deleted"
        elif isinstance(event, ReopenReview):
            state.phase, state.merged = "open", None
            seen.clear()
    if state.phase != "open" and any(_is_news(thread, state, seen) for thread in state.threads):
        state.phase = "open"
    elif state.phase == "deleted" and any(t.private or t.has_draft for t in state.threads):
        # Whoever deleted it could not see these, and they must stay within reach.
        state.phase = "closed"


def _is_news(thread: ThreadState, state: ReviewState, seen: Set[str]) -> bool:
    return (
        not (thread.resolved or thread.deleted)
        and thread.id not in seen
        and thread.opening.origin is None
        and not (thread.private and state.shared)
    )

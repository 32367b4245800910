"""What our events already say about a pull request: what came from it, and what went to it."""

from collections.abc import Sequence
from typing import NamedTuple

from gitreview.forge.snapshot import Thread
from gitreview.model import events
from gitreview.model.events import Author, Entry, Origin
from gitreview.model.fold import fold, in_order
from gitreview.model.ids import imported_id
from gitreview.model.state import ThreadState


class KnownComment(NamedTuple):
    """One of the forge's comments, as we hold it."""

    thread: str
    comment: str
    version: int
    text: str | None
    """As last imported. None if we sent it."""
    is_listed: bool
    """A read has shown it. Until then, its absence may only mean that the forge is slow."""


class Ledger:
    def __init__(self, system: str, host: str, entries: Sequence[Entry], review: str) -> None:
        self._place = system, host
        self.review = fold(entries, review)
        self.threads = {t.id: t for t in (*self.review.threads, *self.review.departed)}
        self.comments = {c.id: (t, c) for t in self.threads.values() for c in t.comments}
        self.known: dict[tuple[str, bool], KnownComment] = {}
        """By origin id, and whether it is one of the caller's pending drafts."""
        self.deliveries: dict[str, events.Delivered] = {}
        """The latest, by subject."""
        self.round_versions: dict[str, int] = {}
        """The latest that was imported, by origin id."""
        self.deleted: dict[tuple[str, bool], events.Delete] = {}
        self.state = self.origin("open")
        """How the pull request was last seen (open, closed, merged), after how many changes."""
        self.has_merge = False
        """The commit that it was merged as is on record."""
        self.request: events.Request | None = None
        """The latest that was imported."""
        self.request_version = 0
        self._requests: set[str] = set()
        self.written: dict[str, str] = {}
        """The thread of every comment that was written here, deleted ones included."""
        self.first_sent: dict[str, events.Delivered] = {}
        """The earliest delivery, by subject."""
        self.outcomes: dict[str, events.Outcome] = {}
        """The latest, by thread, whether or not it still stands."""
        self.people: dict[str, str] = {}
        """The email of each login that has pulled or sent something from a clone."""
        self._aliases: dict[str, str] = {}
        self._observed: dict[str, tuple[int, bool]] = {}
        self._reopened: dict[str, events.Reopen] = {}
        ordered = in_order(entries)
        for _, event, _ in ordered:
            if isinstance(event, events.Delivered) and event.thread:
                self._aliases.setdefault(imported_id("t", event.remote), event.thread)
        for entry in ordered:
            self._take(entry)

    def origin(self, key: str, version: int = 0) -> Origin:
        return Origin(*self._place, key, version)

    def thread_id(self, key: str) -> str:
        """Our id for the thread that the forge has under this origin id."""
        return self.current_id(imported_id("t", self.origin(key)))

    def current_id(self, thread: str) -> str:
        """A pulled thread takes the id that its sender gave it, once their notes have come."""
        return self._aliases.get(thread, thread)

    def id_of(self, thread: Thread) -> str:
        """A forge with no ids for threads calls one anew when its first comment is deleted."""
        if (id := self.thread_id(thread.key)) in self.threads:
            return id
        known = (self.known.get((comment.key, False)) for comment in thread.comments)
        return next((each.thread for each in known if each), id)

    def thread_at(self, key: str) -> ThreadState | None:
        return self.threads.get(self.thread_id(key))

    def observed(self, thread: str) -> tuple[int, bool]:
        """How often the forge was seen to change its mind about a thread, and if it is resolved."""
        return self._observed.get(thread, (0, False))

    def decider(self, thread: ThreadState) -> Author | None:
        """Who gave the thread its status here."""
        reopening = self._reopened.get(thread.id)
        return thread.resolver or (reopening.author if reopening else None)

    def was_reopened_after(self, thread: str, clock: int) -> bool:
        return thread in self._reopened and self._reopened[thread].clock > clock

    def _take(self, entry: Entry) -> None:
        event, origin = entry.event, entry.event.origin
        thread = self.current_id(events.thread_of(event) or "")
        if isinstance(event, events.Delete):
            self.deleted[event.comment, entry.private] = event
        elif isinstance(event, events.Reopen):
            self._reopened[thread] = event
        elif isinstance(event, events.Outcome) and not entry.private:
            self.outcomes[thread] = event
        if isinstance(event, events.Delivered) and self.is_ours(event.remote):
            self.deliveries[event.subject] = event
            self.first_sent.setdefault(event.subject, event)
            if login := event.fact("login"):
                self.people[login] = event.author.email
            if event.thread and event.subject != event.thread:
                listed = event.fact("listed") is not None
                self._know(
                    event.remote, False, KnownComment(thread, event.subject, 0, None, listed)
                )
        elif origin is None:
            is_spoken = isinstance(event, events.AddThread | events.Reply | events.Decision)
            if is_spoken and not entry.private and (comment := getattr(event, "comment", None)):
                self.written[comment] = thread
        elif self.is_ours(origin):
            self._take_import(event, origin, thread, entry.private)

    def _take_import(self, event: events.Event, origin: Origin, thread: str, private: bool) -> None:
        match event:
            case events.AddThread() | events.Reply() | events.Edit():
                self._know(
                    origin, private, KnownComment(thread, event.comment, 0, event.body, True)
                )
            case events.Observe() if origin.version > self.observed(thread)[0]:
                self._observed[thread] = origin.version, event.resolved
            case events.Submit():
                self.round_versions[origin.id] = max(
                    origin.version, self.round_versions.get(origin.id, 0)
                )
            case events.Request() if event.request not in self._requests:
                self._requests.add(event.request)
                self.request = event
                self.request_version = max(origin.version, self.request_version)
                self.people = (event.emails or {}) | self.people
            case events.CloseReview() | events.ReopenReview():
                self.has_merge |= getattr(event, "merged", None) is not None
                if origin.version > self.state.version:
                    self.state = origin

    def _know(self, origin: Origin, private: bool, new: KnownComment) -> None:
        new = new._replace(version=origin.version)
        if old := self.known.get((origin.id, private)):
            # The comment that we sent lends its id to any import of it.
            comment = new.comment if new.text is None else old.comment
            latest = new if (new.version, new.text is None) > (old.version, False) else old
            new = latest._replace(comment=comment, is_listed=old.is_listed or new.is_listed)
        self.known[origin.id, private] = new

    def is_ours(self, origin: Origin) -> bool:
        return (origin.system, origin.host) == self._place

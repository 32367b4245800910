"""Collect one command's events, and write them together."""

from collections.abc import Iterator, Sequence
from typing import Literal, TypedDict

from gitreview.model import limits
from gitreview.model.errors import InvalidInput, ReviewError
from gitreview.model.events import (
    Author,
    CloseReview,
    Event,
    SetBase,
    SetPrivacy,
    Signed,
    StartReview,
    Statement,
    now,
)
from gitreview.model.state import ReviewState, ThreadState
from gitreview.store import queries
from gitreview.workflow.core import privacy
from gitreview.workflow.core.context import Context

# So many ids fit in one event, however long each is.
_IDS_PER_EVENT = 10_000


class Stamp(TypedDict):
    v: Literal[1]
    review: str
    clock: int
    ts: str
    author: Author


class ThreadStamp(Stamp):
    thread: str


class Writer:
    """Used inside `store.writing()`. Nothing is stored before `commit()`."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self.author = ctx.author
        self.blobs: list[bytes] = []
        """File contents for the private store to keep."""
        self._events: dict[bool, list[Event]] = {False: [], True: []}
        self._reviews: set[str] = set()
        self._clock = 0
        self._ts = now()

    def stamp(
        self, review: str, *, author: Author | None = None, after: int = 0, ts: str | None = None
    ) -> Stamp:
        """The fields of the next event in a review."""
        if review not in self._reviews:
            store = self._ctx.store
            group = queries.linked(store, review)
            self._reviews |= group
            after = max(after, store.query(lambda index: max(map(index.clock, group))))
        self._clock = min(max(self._clock, after) + 1, limits.CLOCK)
        author = author or self.author
        return Stamp(v=1, review=review, clock=self._clock, ts=ts or self._ts, author=author)

    def on(self, thread: ThreadState, author: Author | None = None) -> ThreadStamp:
        """The fields of the next event on a thread."""
        stamp = self.stamp(thread.review, author=author, after=thread.clock)
        return ThreadStamp(**stamp, thread=thread.id)

    def add(self, event: Event, private: bool) -> None:
        self._events[private].append(event)

    def state(self, review: str, signed: Signed) -> None:
        event = Statement(**self.stamp(review), text=signed.text, signature=signed.signature)
        self.add(event, private=False)

    def establish(self, review: ReviewState, private: bool) -> None:
        """See that the store about to get an event knows the review by name."""
        if review.private is not None and not review.privacy_set:
            self.set_privacy(review, review.private)
        if review.shared or (private and review.created):
            return
        start = StartReview(
            **self.stamp(review.id),
            name=review.name,
            generation=review.generation,
            branch=review.branch,
        )
        self.add(start, private)
        if review.base:
            self.add(SetBase(**self.stamp(review.id), base=review.base), private)
        review.created, review.shared = review.created or start.ts, not private

    def admit(self, review: ReviewState, private: bool = False) -> bool:
        """Prepare a review for new text, and say whether that text is private."""
        if is_hidden := privacy.is_private(self._ctx, review):
            review.private = True
        self.establish(review, private or is_hidden)
        return private or is_hidden

    def set_privacy(self, review: ReviewState, private: bool) -> None:
        self.add(SetPrivacy(**self.stamp(review.id), private=private), private=True)
        review.private, review.privacy_set = private, self._ts

    def close(self, review: ReviewState, seen: Sequence[ThreadState]) -> None:
        """A shared event names no private thread, so those are listed in a private one."""
        still_open = [thread for thread in seen if not thread.resolved]
        for private in {not review.shared, *(thread.private for thread in still_open)}:
            if private or review.shared:
                for ids in ids_in_parts([t for t in still_open if t.private == private]):
                    self.add(CloseReview(**self.stamp(review.id), threads=ids), private)

    @property
    def count(self) -> int:
        return sum(map(len, self._events.values()))

    @property
    def shares(self) -> bool:
        """Whether a push would send any of it."""
        return bool(self._events[False])

    def commit(self, message: str) -> None:
        if self.count:
            store = self._ctx.store
            store.append(self._events[False], self._events[True], self.blobs, self.author, message)


def ids_in_parts(threads: Sequence[ThreadState]) -> Iterator[tuple[str, ...]]:
    """The threads' ids, in at least one part."""
    for start in range(0, len(threads) or 1, _IDS_PER_EVENT):
        yield tuple(thread.id for thread in threads[start : start + _IDS_PER_EVENT])


class numbered:
    """A context that says which item of a batch an error is about.

    It is a class because a generator would cost three times as much, for each item.
    """

    def __init__(self, number: int, total: int) -> None:
        self._number = number if total > 1 else None

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: object, _traceback: object) -> None:
        if isinstance(error, ReviewError) and self._number:
            message = f"item {self._number}: {error.message}"
            raise type(error)(error.code, message, error.hint) from error


def checked_body(body: str | None, what: str = "comment") -> str:
    """The text as it is stored: LF line ends, and no blank lines or spaces around it."""
    text = optional_body(body, what)
    if not text:
        raise InvalidInput(
            "empty_body",
            f"the {what} is empty",
            "Give it with `-m TEXT`, `-F FILE` or a batch's `body`.",
        )
    return text


def optional_body(body: str | None, what: str = "comment") -> str:
    text = (body or "").replace("\r\n", "\n").rstrip().lstrip("\n")
    if len(utf8(text, what)) > limits.BODY_BYTES:
        raise InvalidInput(
            "too_large",
            f"the {what} is over the limit of {limits.size_text(limits.BODY_BYTES)}",
            "Shorten it, or split it over several comments.",
        )
    return text


def checked_name(name: str, what: str) -> str:
    name = name.strip()
    utf8(name, what)
    if not name or len(name) > limits.NAME_CHARS or any(c < " " or c == "\x7f" for c in name):
        raise InvalidInput(
            "bad_name",
            f"a {what} is one line of 1 to {limits.NAME_CHARS} characters",
            "Choose another.",
        )
    return name


def utf8(text: str, what: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise InvalidInput(
            "bad_encoding", f"the {what} is not valid UTF-8", "Save or type it as UTF-8."
        ) from error

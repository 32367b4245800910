"""What the index keeps of an event: the ways that lead to it, and no text."""

import zlib
from typing import Any

from gitreview.model.events import (
    AddThread,
    CloseReview,
    Delivered,
    Event,
    Link,
    Move,
    Outcome,
    RenameReview,
    Request,
    StartReview,
    Stored,
)
from gitreview.model.ids import imported_id

Row = tuple[Any, ...]
Key = tuple[str, str, str]
"""Its kind, its key and what it leads to."""

# These run for every event of a rebuild, where `type() is` costs a fifth of `isinstance`.


def line_key(line: str) -> str:
    """A short stand-in for a line of code, so that the index holds none."""
    return f"{zlib.crc32(''.join(line.split()).encode()):x}"


def row_of(id: str, private: int, event: Event) -> Row:
    anchor = path = line = None
    if type(event) is AddThread or type(event) is Move:
        anchor = event.anchor
    elif type(event) is Outcome and event.fix:
        anchor = event.fix.anchor
    if anchor:
        path = anchor.path
        line = line_key(max(anchor.snapshot.split("\n"), key=len)) if anchor.snapshot else None
    review = "" if type(event) is Stored else event.review
    thread, comment = getattr(event, "thread", None), getattr(event, "comment", None)
    # The sqlite3 module binds a bytearray at once, where for bytes it looks for an adapter.
    key = bytearray.fromhex(id)
    return key, private, event.op, review, thread, event.clock, comment, path, line


def keys_of(event: Event) -> list[Key]:
    if type(event) is AddThread:
        return [("key", line_key(event.key), event.thread)] if event.key else []
    if type(event) is StartReview or type(event) is RenameReview:
        branch, origin = getattr(event, "branch", None), event.origin
        keys = {
            "name": event.name,
            "branch": branch,
            "origin": origin and f"{origin.host} {origin.id}",
        }
        return [(kind, key, event.review) for kind, key in keys.items() if key]
    if type(event) is Request:
        keys = {"request": "", "branch": event.branch, "commit": event.head}
        return [(kind, key or "", event.review) for kind, key in keys.items()]
    if type(event) is CloseReview and event.merged:
        return [("commit", event.merged.commit, event.review)]
    if type(event) is Link:
        return _both_ways("link", event.review, event.other)
    if type(event) is Delivered and event.thread:
        return _both_ways("alias", event.thread, imported_id("t", event.remote))
    return [("pass", event.review, event.review)] if type(event) is Stored else []


def _both_ways(kind: str, one: str, other: str) -> list[Key]:
    return [(kind, one, other), (kind, other, one)]

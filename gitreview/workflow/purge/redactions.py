"""What a purge says about stored passes, so that none brings the text back.

A pass is copied from a file or an old database, which the purge could not reach.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from gitreview.model.events import PURGED, PassItem
from gitreview.store import queries
from gitreview.store.index.database import Index
from gitreview.store.store import Store


class Redaction(msgspec.Struct, frozen=True, omit_defaults=True):
    """Which items lost which text. A purge event keeps these in `meta.scars`."""

    thread: str | None = None
    numbers: tuple[int, ...] = ()
    """GitHub's, for items that name no thread."""
    place: tuple[str | None, int | None] | None = None
    """Tells a finding from the others that share its review's number."""
    body: bool = False
    answer: bool = False

    def covers(self, item: PassItem, thread: str | None) -> bool:
        if thread and self.thread:
            return thread == self.thread
        return item.comment_id in self.numbers and self.place in (None, (item.path, item.line))


def recorded(store: Store) -> list[Redaction]:
    found: list[Redaction] = []
    for entry in queries.of_kinds(store, "purge") if store.query(Index.purged) else ():
        with suppress(msgspec.ValidationError):
            found += msgspec.convert((entry.event.meta or {}).get("scars", ()), list[Redaction])
    return found


def scrubbed(
    item: PassItem, thread: str | None, redactions: Iterable[Redaction], texts: Collection[str] = ()
) -> PassItem:
    """With `texts`, a field that holds none of them is spared."""
    for redaction in redactions:
        if redaction.covers(item, thread):
            for field in ("body",) * redaction.body + ("reply", "skip_reason") * redaction.answer:
                value = getattr(item, field)
                if value and (not texts or any(text in value for text in texts)):
                    item = replace(item, **{field: PURGED})
    return item

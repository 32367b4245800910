"""Find a purged text in other threads, which quote their own lines and those around them."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from gitreview.model import events
from gitreview.model.events import PURGED, Anchor, Entry, Event
from gitreview.store import queries
from gitreview.workflow.core.context import Context

# With fewer letters and digits than these, a line such as `}` or `else:` is anybody's.
_OWN_IN_ITS_FILE, _OWN_ANYWHERE = 5, 10
_OPERATIONS = (
    "add_thread",
    "reply",
    "outcome",
    "resolve",
    "reopen",
    "move",
    "edit",
    "submit",
    "request",
    "dismiss",
)


class Quotes(NamedTuple):
    cleaned: list[tuple[Entry, Event]]
    """Events on the same file, each with what takes its place."""
    left: set[str]
    """The threads and rounds that hold the text in some other way."""


def find(
    ctx: Context, purged: Iterable[Event], texts: Collection[str], handled: Collection[str]
) -> Quotes:
    """Look for the lines that the `purged` events are on, and for `texts`.

    Only code that is quoted from the same file is cleaned, and only for a person. The rest is other
    people's words, or may be alike by chance, so it is named. `handled` events are passed over.
    """
    anchors = [anchor for event in purged if (anchor := _anchor_of(event))]
    paths = {anchor.path for anchor in anchors}
    lines = {line.strip() for anchor in anchors for line in anchor.snapshot.split("\n")} - {PURGED}
    own = {line for line in lines if _weight(line) >= _OWN_IN_ITS_FILE}
    telling = {text for text in (*lines, *texts) if _weight(text) >= _OWN_ANYWHERE}
    quotes = Quotes([], set())
    for entry in queries.of_kinds(ctx.store, *_OPERATIONS) if own or telling else ():
        if entry.id in handled:
            continue
        event, anchor = entry.event, _anchor_of(entry.event)
        is_beside = anchor is not None and anchor.path in paths
        if anchor and is_beside and (ctx.caller.agent is None or ctx.is_mine(event.author)):
            event = _with_anchor(event, _without(anchor, own))
            if event != entry.event:
                quotes.cleaned.append((entry, event))
        said = "\n".join(_texts_of(event))
        if any(text in said for text in (telling | own if is_beside else telling)):
            quotes.left.add(
                events.thread_of(event)
                or getattr(event, "round", "")
                or getattr(event, "request", "")
            )
    return quotes


def _weight(text: str) -> int:
    return sum(map(str.isalnum, text))


def _anchor_of(event: Event) -> Anchor | None:
    if isinstance(event, events.Outcome):
        return event.fix.anchor if event.fix else None
    return getattr(event, "anchor", None)


def _with_anchor(event: Event, anchor: Anchor) -> Event:
    if isinstance(event, events.Outcome) and event.fix:
        return replace(event, fix=replace(event.fix, anchor=anchor))
    return replace(event, anchor=anchor)


def _without(anchor: Anchor, lines: Collection[str]) -> Anchor:
    def cleaned(text: str) -> str:
        return "\n".join(PURGED if line.strip() in lines else line for line in text.split("\n"))

    snapshot, before, after = map(cleaned, (anchor.snapshot, anchor.before, anchor.after))
    clean = replace(anchor, snapshot=snapshot, before=before, after=after)
    # A landmark may be a digest of such a line.
    return anchor if clean == anchor else replace(clean, landmarks=None)


def _texts_of(event: Event) -> Iterator[str]:
    yield getattr(event, "body", "")
    yield getattr(event, "title", "")
    yield getattr(event, "key", None) or ""
    if anchor := _anchor_of(event):
        yield from (anchor.snapshot, anchor.before, anchor.after)

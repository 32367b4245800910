"""Remove a pasted secret for good.

Each event that holds the text is dropped, and written again without it. So the thread keeps its
state, and an import knows the comment and does not bring it back.
"""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from msgspec.structs import replace

from gitreview.model import events, views
from gitreview.model.errors import Refused
from gitreview.model.events import PURGED, Entry, Event, Origin
from gitreview.model.fold import fold_threads
from gitreview.model.ids import imported_id
from gitreview.store import erasure, queries
from gitreview.store.index import Index
from gitreview.workflow import lookup
from gitreview.workflow.context import Context
from gitreview.workflow.writer import Writer

_Spoken = events.AddThread | events.Reply | events.Decision | events.Edit


class Plan(NamedTuple):
    id: str
    kind: Literal["comment", "thread", "round"]
    thread: str | None
    changes: list[tuple[Entry, Event | None]]
    """Each event to drop, and what takes its place."""
    hidden: list[Entry]
    """The events that made the comments which are now to be deleted."""
    texts: set[str]
    on_github: set[int]
    """GitHub's numbers for the thread's comments."""
    is_on_github: bool
    subjects: set[str]
    """The comments, or the round, that the caller agreed to lose."""
    origins: list[Origin]
    """What those are in other systems."""


def plan(ctx: Context, given: str) -> Plan:
    """A deleted comment is found too. To purge a thread's only comment is to purge the thread."""
    id, thread = lookup.anything(ctx, given)
    made = _of_round(ctx, id) if thread is None else _of_thread(ctx, id, thread)
    authors = (entry.event.author for entry, _ in made.changes if _text(entry.event))
    if ctx.caller.agent and not all(map(ctx.is_mine, authors)):
        raise Refused(
            "not_yours",
            "an agent may purge only what it wrote itself",
            f"Ask a person to run `git review purge {id}`.",
        )
    retold = list(_retellings(ctx, made))
    emptied = [old for old, new in retold if isinstance(new, events.AddThread) and not _text(new)]
    return made._replace(
        changes=[*made.changes, *_copies(ctx, made), *retold], hidden=[*made.hidden, *emptied]
    )


def purge(ctx: Context, given: str) -> Plan:
    """From here on no view shows the text, and no push sends it."""
    with ctx.store.writing():
        made = plan(ctx, given)
        _write(ctx, made)
    return made


def erase(ctx: Context, made: Plan, rewrite: str | None) -> views.Purged:
    """Take what is purged out of the history here and, with `rewrite`, on that remote."""

    def purge_copies() -> None:
        for id in sorted(made.subjects):
            purge(ctx, id)

    with ctx.store.writing():
        traces = erasure.erase(ctx.store)
    if rewrite:
        erasure.rewrite_remote(ctx.store, rewrite, purge_copies)
        with ctx.store.writing():
            traces = erasure.erase(ctx.store)
    return views.Purged(
        id=made.id,
        kind=made.kind,
        thread=made.thread,
        events=len(made.changes),
        erased=not traces.is_here,
        remotes=traces.remotes,
        rewritten=rewrite,
        on_github=made.is_on_github,
    )


def _write(ctx: Context, made: Plan) -> None:
    writer = Writer(ctx)
    for private in (False, True):
        changes = [(entry, new) for entry, new in made.changes if entry.private == private]
        for new in filter(None, (new for _, new in changes)):
            writer.add(new, private)
        if changes:
            ids = tuple(entry.id for entry, _ in changes)
            writer.add(
                events.Purge(**writer.stamp(changes[0][0].event.review), events=ids), private
            )
    for _, event, private in made.hidden:
        assert isinstance(event, _Spoken)
        assert event.comment
        stamp = writer.stamp(event.review, after=event.clock)
        writer.add(events.Delete(**stamp, thread=event.thread, comment=event.comment), private)
    writer.commit("Purge")


def _of_round(ctx: Context, id: str) -> Plan:
    rounds = [
        (entry, entry.event)
        for entry in queries.of_kinds(ctx.store, "submit", "delivered")
        if id in (getattr(entry.event, "round", None), getattr(entry.event, "subject", None))
    ]
    said = [(entry, e) for entry, e in rounds if isinstance(e, events.Submit) and e.body]
    origins = _origins(event for _, event in rounds)
    changes: list[tuple[Entry, Event | None]] = [(old, replace(e, body="")) for old, e in said]
    texts = {event.body for _, event in said}
    return Plan(id, "round", None, changes, [], texts, set(), bool(origins), {id}, origins)


def _of_thread(ctx: Context, id: str, thread: str) -> Plan:
    everything = queries.thread_entries(ctx.store, [thread])
    entries = [entry for entry in everything if events.thread_of(entry.event)]
    sent = [entry.event for entry in entries if isinstance(entry.event, events.Delivered)]
    names = {id}
    for delivery in sent:
        if id in (pair := {delivery.subject, imported_id("c", delivery.remote)}):
            names |= pair
    live = [comment.id for state in fold_threads(everything) for comment in state.comments]
    is_whole = id == thread or names.issuperset(live)

    chosen = [e for e in entries if is_whole or getattr(e.event, "comment", None) in names]
    scrubbed = ((entry, _scrubbed(entry.event, is_whole)) for entry in chosen)
    changes = [(entry, new) for entry, new in scrubbed if new != entry.event]
    said = [entry for entry, _ in changes if _text(entry.event)]
    threads = {events.thread_of(entry.event) for entry in entries}
    dropped = [
        e for e in _unerased(ctx) if e.thread in threads and (is_whole or e.comment in names)
    ]
    named = [e for _, e, _ in entries if id == thread or _subject(e) in names]
    origins = [o for o in _origins(e.event for e in entries) if o.system == "github"]
    numbers = (o.id.split("/")[1] for o in origins if "/" in o.id)
    return Plan(
        id=thread if is_whole else id,
        kind="thread" if is_whole else "comment",
        thread=thread,
        changes=changes,
        hidden=[entry for entry in said if not isinstance(entry.event, events.Edit)],
        texts={_text(e) for e in (*(entry.event for entry in said), *dropped)} - {""},
        on_github={int(n) for n in numbers if n.isascii() and n.isdecimal() and len(n) < 19},
        is_on_github=any(is_whole or origin in _origins(named) for origin in origins),
        subjects={e.comment for e in named if isinstance(e, _Spoken) and e.comment},
        origins=_origins(named),
    )


def _subject(event: Event) -> str | None:
    return event.subject if isinstance(event, events.Delivered) else getattr(event, "comment", None)


def _origins(found: Iterable[Event]) -> list[Origin]:
    origins = (e.remote if isinstance(e, events.Delivered) else e.origin for e in found)
    return [origin for origin in origins if origin]


def _unerased(ctx: Context) -> Iterator[_Spoken]:
    """Purged events that are still on disk, as after a purge that was cut short."""
    found = map(ctx.store.log.notes.read, ctx.store.query(Index.purged))
    return (event for event in found if isinstance(event, _Spoken))


def _text(event: Event) -> str:
    body: str = getattr(event, "body", "")
    return "" if body == PURGED else body


def _scrubbed(event: Event, with_code: bool) -> Event | None:
    if isinstance(event, _Spoken) and event.body:
        # An auto-skip repeats its text in `meta`.
        event = replace(event, body=PURGED, meta=None if event.fact("reason") else event.meta)
    if with_code:
        match event:
            case events.AddThread():
                return replace(event, anchor=None)
            case events.Outcome():
                return replace(event, fix=None)
            case events.Move():
                return None
    return event


def _retellings(ctx: Context, made: Plan) -> Iterator[tuple[Entry, Event | None]]:
    """A GitHub review's text is imported whole, as a round and as a thread, with all its parts.

    Where a part is purged, only the summary that a clone sent stays in those.
    """
    inside = [origin for origin in made.origins if origin.id.startswith("review/")]
    if not inside:
        return
    wanted = {_place(replace(o, id="/".join(o.id.split("/")[:2]))) for o in inside}
    whole = wanted.intersection(map(_place, inside))
    shared = [e for e in queries.of_kinds(ctx.store, "submit", "delivered") if not e.private]
    sent = {e.subject: _place(e.remote) for _, e, _ in shared if isinstance(e, events.Delivered)}
    summaries = {
        sent[e.round]: e.body
        for _, e, _ in shared
        if isinstance(e, events.Submit) and e.round in sent and sent[e.round] not in whole
    }
    done = {entry.id for entry, _ in made.changes}
    for entry in (*shared, *queries.thread_entries(ctx.store, wanted)):
        event = entry.event
        if isinstance(event, events.Submit | _Spoken) and _text(event) and entry.id not in done:
            place = _place(event.origin) if event.origin else sent.get(getattr(event, "round", ""))
            nothing = "" if isinstance(event, events.Submit) else PURGED
            if place in wanted and (body := summaries.get(place) or nothing) != event.body:
                yield entry, replace(event, body=body)


def _place(origin: Origin) -> str:
    return imported_id("t", origin)


def _copies(ctx: Context, made: Plan) -> Iterator[tuple[Entry, Event | None]]:
    """Stored passes repeat a thread's texts, and an auto-skip quotes its reason."""

    def holds(*fields: str | None) -> bool:
        return any(text in field for field in fields if field for text in made.texts)

    done = {entry.id for entry, _ in made.changes}
    for entry in queries.of_kinds(ctx.store, "stored", "outcome") if made.thread else ():
        event = entry.event
        if isinstance(event, events.Stored) and (item := event.item):
            is_same = event.subject == made.thread or item.comment_id in made.on_github
            if is_same and (
                made.kind == "thread" or holds(item.body, item.reply, item.skip_reason)
            ):
                yield entry, None
        elif event.fact("thread") == made.thread and holds(_text(event)) and entry.id not in done:
            yield entry, _scrubbed(event, with_code=False)

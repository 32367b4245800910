"""Find every event that holds a text, and work out what takes its place."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from gitreview.model import events
from gitreview.model.errors import NotFound, Refused
from gitreview.model.events import PURGED, Edit, Entry, Event, Origin, Stored
from gitreview.model.fold import fold_threads
from gitreview.model.ids import imported_id
from gitreview.model.origins import FORGES, GITHUB, finding_place, github_number
from gitreview.store import queries
from gitreview.store.index.database import Index
from gitreview.workflow.core import lookup
from gitreview.workflow.core.context import Context
from gitreview.workflow.purge import quotes, redactions
from gitreview.workflow.purge.redactions import Redaction

Spoken = events.AddThread | events.Reply | events.Decision | events.Edit


class Plan(NamedTuple):
    id: str
    kind: Literal["comment", "thread", "round", "request", "stored"]
    thread: str | None
    changes: list[tuple[Entry, Event | None]]
    """Each event to drop, and what takes its place."""
    hidden: list[Entry]
    """The events that made the comments which are now to be deleted."""
    texts: set[str]
    on_github: set[int]
    """GitHub's numbers for the thread's comments."""
    forge: str | None
    """The system of the forge that has the text too."""
    subjects: set[str]
    """The comments, or the round, that the caller agreed to lose."""
    origins: list[Origin]
    """What those are in other systems."""
    redactions: tuple[Redaction, ...] = ()
    cleaned: tuple[str, ...] = ()
    """Other threads that lose the purged lines from the code that they quote."""
    still_quoted: tuple[str, ...] = ()


def plan(ctx: Context, given: str) -> Plan:
    """A deleted comment is found too. To purge a thread's only comment is to purge the thread."""
    try:
        id, thread = lookup.anything(ctx, given)
    except NotFound:
        if (made := _of_stored(ctx, given)) is None:
            raise
    else:
        of_no_thread = _of_request if id.startswith("q_") else _of_round
        made = of_no_thread(ctx, id) if thread is None else _of_thread(ctx, id, thread)
    said = (entry.event for entry, _ in made.changes)
    authors = (event.author for event in said if _text(event) or made.kind in ("stored", "request"))
    if ctx.caller.agent and not all(map(ctx.is_mine, authors)):
        raise Refused(
            "not_yours",
            "an agent may purge only what it wrote itself",
            f"Ask a person to run `git review purge {made.id}`.",
        )
    retold = list(_retellings(ctx, made))
    emptied = [old for old, new in retold if isinstance(new, events.AddThread) and not _text(new)]
    made = made._replace(changes=[*made.changes, *retold], hidden=[*made.hidden, *emptied])
    if made.thread:
        made = _with_stored_copies(ctx, _with_auto_skips(ctx, made))
    return _with_quotes(ctx, made)


def _with_quotes(ctx: Context, made: Plan) -> Plan:
    purged: list[Event] = []
    if made.kind == "thread":
        dropped = (*(entry.event for entry, _ in made.changes), *_unerased(ctx))
        purged = [event for event in dropped if events.thread_of(event) == made.thread]
    found = quotes.find(ctx, purged, made.texts, {entry.id for entry, _ in made.changes})
    return made._replace(
        changes=[*made.changes, *found.cleaned],
        cleaned=tuple(sorted({events.thread_of(new) or "" for _, new in found.cleaned})),
        still_quoted=tuple(sorted(found.left)),
    )


def _of_stored(ctx: Context, given: str) -> Plan | None:
    """A finding that has no thread here goes by GitHub's number."""
    if not (given.isascii() and given.isdecimal() and len(given) < 19):
        return None
    redaction = Redaction(numbers=(int(given),), body=True, answer=True)
    stored = (entry.event for entry in queries.of_kinds(ctx.store, "stored"))
    items = [
        e.item
        for e in stored
        if isinstance(e, Stored) and e.item and redaction.covers(e.item, None)
    ]
    texts = {text for i in items for text in (i.body, i.reply, i.skip_reason) if text} - {PURGED}
    made = Plan(
        given,
        "stored",
        None,
        [],
        [],
        texts,
        {*redaction.numbers},
        GITHUB,
        {given},
        [],
        (redaction,),
    )
    return _with_stored_copies(ctx, made) if items else None


def _of_round(ctx: Context, id: str) -> Plan:
    rounds = [
        (entry, entry.event)
        for entry in queries.of_kinds(ctx.store, "submit", "dismiss", "delivered")
        if id in (getattr(entry.event, "round", None), getattr(entry.event, "subject", None))
    ]
    said = [
        (entry, e)
        for entry, e in rounds
        if isinstance(e, events.Submit | events.Dismiss) and e.body
    ]
    origins = _origins(event for _, event in rounds)
    changes: list[tuple[Entry, Event | None]] = [(old, replace(e, body="")) for old, e in said]
    texts = {event.body for _, event in said}
    forge = next((origin.system for origin in origins), None)
    return Plan(id, "round", None, changes, [], texts, set(), forge, {id}, origins)


def _of_request(ctx: Context, id: str) -> Plan:
    """Each version repeats the title and description that were not given anew."""
    entries = queries.of_kinds(ctx.store, "request")
    asked = [(entry, entry.event) for entry in entries if isinstance(entry.event, events.Request)]
    named = next(event for _, event in asked if event.request == id)
    texts, reviews = (
        {named.title, named.body} - {"", PURGED},
        queries.linked(ctx.store, named.review),
    )
    changes: list[tuple[Entry, Event | None]] = []
    for entry, event in asked:
        if event.review in reviews and {event.title, event.body} & texts:
            title, body = (PURGED if text in texts else text for text in (event.title, event.body))
            changes.append((entry, replace(event, title=title, body=body)))
    forge = named.origin.system if named.origin else None
    return Plan(id, "request", None, changes, [], texts, set(), forge, {id}, [])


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
    origins = [o for o in _origins(e.event for e in entries) if o.system in FORGES]
    spoken = [event for _, event, _ in chosen if getattr(event, "body", "")]
    is_first = [isinstance(event, events.AddThread) for event in spoken if type(event) is not Edit]
    redaction = _redaction(
        thread, entries, body=any(is_first), answer=is_whole or not all(is_first)
    )
    return Plan(
        id=thread if is_whole else id,
        kind="thread" if is_whole else "comment",
        thread=thread,
        changes=changes,
        hidden=[entry for entry in said if not isinstance(entry.event, events.Edit)],
        texts={_text(e) for e in (*(entry.event for entry in said), *dropped)} - {""},
        on_github=set(redaction.numbers),
        forge=next((o.system for o in origins if is_whole or o in _origins(named)), None),
        subjects={e.comment for e in named if isinstance(e, Spoken) and e.comment},
        origins=_origins(named),
        redactions=(redaction,) if redaction.numbers else (),
    )


def _redaction(thread: str, entries: Sequence[Entry], *, body: bool, answer: bool) -> Redaction:
    found = map(github_number, _origins(entry.event for entry in entries))
    openings = (e for _, e, _ in reversed(entries) if isinstance(e, events.AddThread))
    place = next((finding_place(opening) for opening in openings if opening.fact("type")), None)
    return Redaction(thread, tuple(sorted(set(filter(None, found)))), place, body, answer)


def _subject(event: Event) -> str | None:
    return event.subject if isinstance(event, events.Delivered) else getattr(event, "comment", None)


def _origins(found: Iterable[Event]) -> list[Origin]:
    origins = (e.remote if isinstance(e, events.Delivered) else e.origin for e in found)
    return [origin for origin in origins if origin]


def _unerased(ctx: Context) -> Iterator[Spoken]:
    """Purged events that are still on disk, as after a purge that was cut short."""
    found = map(ctx.store.log.notes.read, ctx.store.query(Index.purged))
    return (event for event in found if isinstance(event, Spoken))


def _text(event: Event) -> str:
    body: str = getattr(event, "body", "")
    return "" if body == PURGED else body


def _scrubbed(event: Event, with_code: bool) -> Event | None:
    if isinstance(event, Spoken) and event.body:
        # An auto-skip repeats its text in `meta`.
        event = replace(event, body=PURGED, meta=None if event.fact("reason") else event.meta)
    if with_code:
        match event:
            case events.AddThread():
                return replace(event, anchor=None, key=None, commit=None)
            case events.Outcome():
                return replace(event, fix=None)
            case events.Move():
                return None
    return event


def _retellings(ctx: Context, made: Plan) -> Iterator[tuple[Entry, Event | None]]:
    """A forge review's text is imported whole, as a round and as a thread, with all its parts.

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
        if isinstance(event, events.Submit | Spoken) and _text(event) and entry.id not in done:
            place = _place(event.origin) if event.origin else sent.get(getattr(event, "round", ""))
            nothing = "" if isinstance(event, events.Submit) else PURGED
            if place in wanted and (body := summaries.get(place) or nothing) != event.body:
                yield entry, replace(event, body=body)


def _place(origin: Origin) -> str:
    return imported_id("t", origin)


def _with_auto_skips(ctx: Context, made: Plan) -> Plan:
    """An auto-skip quotes an earlier reason, and `reviews post` may have repeated that."""
    skips = (entry.event for entry in queries.of_kinds(ctx.store, "outcome") if not entry.private)
    repeats = {events.thread_of(event) for event in skips if event.fact("thread") == made.thread}
    for thread in sorted(filter(None, repeats - {made.thread})):
        entries = [
            e for e in queries.thread_entries(ctx.store, [thread]) if events.thread_of(e.event)
        ]
        quoting = [
            entry
            for entry in entries
            if entry.event.fact("auto") and any(text in _text(entry.event) for text in made.texts)
        ]
        if quoting:
            sent = {e.subject: e.remote for _, e, _ in entries if isinstance(e, events.Delivered)}
            remotes = filter(None, (sent.get(_subject(e.event) or "") for e in quoting))
            redaction = _redaction(thread, entries, body=False, answer=True)
            made = made._replace(
                changes=[*made.changes, *((e, _scrubbed(e.event, False)) for e in quoting)],
                on_github=made.on_github.union(redaction.numbers),
                forge=made.forge or next((remote.system for remote in remotes), None),
                redactions=(*made.redactions, redaction),
            )
    return made


def _with_stored_copies(ctx: Context, made: Plan) -> Plan:
    """A stored item keeps its decision. A bot's text may stand in it worded a little otherwise."""
    texts = made.texts if made.kind == "comment" else ()
    changes = list(made.changes)
    for entry in queries.of_kinds(ctx.store, "stored") if made.redactions else ():
        event = entry.event
        if isinstance(event, Stored) and event.item:
            item = redactions.scrubbed(event.item, event.subject, made.redactions, texts)
            if item != event.item:
                changes.append((entry, replace(event, item=item)))
    return made._replace(changes=changes)

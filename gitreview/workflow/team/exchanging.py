"""Fetch and push reviews, with the code that their requests need."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from gitreview.git.ahead import Ahead
from gitreview.git.branches import versions
from gitreview.model import events, views
from gitreview.model.errors import RemoteError
from gitreview.model.fold import in_order
from gitreview.store import exchange, queries
from gitreview.store.index.database import Index
from gitreview.workflow.core import kept_versions, remotes, unsent_vetoes
from gitreview.workflow.core.context import Context

_MOST_TOLD = 1_000
_TOLD = events.Request | events.Submit | events.Dismiss | events.CloseReview | events.ReopenReview
_TOLD_OF_THREADS = events.AddThread | events.Reply | events.Decision


def fetch(ctx: Context, remote: str, also: Iterable[str] = ()) -> views.Exchange:
    """The reviews, then the branches of open requests and `also` these. Closes what has landed."""
    # Reading the tips loads libgit2, which can as well be done while git is busy.
    tips = Ahead(ctx.store.log.tips)
    try:
        exchange.download(ctx.store, remote)
    finally:
        tips.wait()
    before = tips.result().ref
    result = exchange.take_in(ctx.store, remote)
    news = _news(ctx, before) if 0 < result.received <= _MOST_TOLD else []
    requests = [review.request for review in queries.open_requests(ctx.store) if review.request]
    branches = {*also, *(r.branch for r in requests), *(r.target for r in requests)}
    if not branches:
        return replace(result, news=news)
    # Loaded late: whoever has no request does not pay for them.
    from gitreview.git.branches import transfer
    from gitreview.workflow.team import landed

    try:
        transfer.fetch(ctx.repo, remote, {*branches, *filter(None, [ctx.repo.default_branch])})
    except RemoteError as error:
        ctx.warn(error.message)
    else:
        # A branch is often deleted as it lands. Without its commit the landing cannot be known.
        versions.fetch_lacking(ctx.repo, [r.head for r in requests if not r.is_pulled])
    # The `main` of a fork may hold the very work that is under review.
    merged = landed.close_landed(ctx, remote) if remotes.is_home(ctx.repo, remote) else []
    return replace(result, news=news, merged=merged)


def fetch_if_possible(ctx: Context, remote: str | None, also: Iterable[str] = ()) -> None:
    try:
        if remote:
            fetch(ctx, remote, also)
    except RemoteError as error:
        ctx.warn(f"{error.message}; this is from the last fetch")


def push(ctx: Context, remote: str, dry_run: bool = False) -> views.Exchange:
    """The reviews, after the version refs of commits that the remote has been given."""
    if dry_run:
        return exchange.push(ctx.store, remote, dry_run=True)
    if unsent := kept_versions.unsent(ctx):
        _push_versions(ctx, remote, unsent)
    if not (vetoes := unsent_vetoes.texts(ctx)):
        return exchange.push(ctx.store, remote)
    # Loaded late: whoever has no policy does not pay for it.
    from gitreview.workflow.gate import late_vetoes

    received = exchange.fetch(ctx.store, remote).received
    late_vetoes.add_postscripts(ctx, remote, vetoes)
    result = exchange.push(ctx.store, remote)
    with ctx.store.writing():
        unsent_vetoes.note(ctx, unsent_vetoes.texts(ctx) - vetoes)
    return replace(result, received=received + result.received)


def has_unpushed_requests(ctx: Context, remote: str) -> bool:
    """Whether a requested review has events that the remote lacked when it was last seen."""
    store = ctx.store
    if not (requested := store.query(Index.requested)):
        return False
    if not (ids := exchange.unpushed_ids(store, remote)):
        return ids is None
    # Each clone notices a landing for itself, so nobody waits for that.
    rows = (row for row in store.query(lambda index: index.about(ids)) if row[2] in requested)
    return any(op not in ("close_review", "retarget") for _, op, *_ in rows)


def _push_versions(ctx: Context, remote: str, unsent: set[str]) -> None:
    repo = ctx.repo
    # A push of reviews must publish no code.
    going = {commit for commit in unsent if repo.is_on_remote(commit, remote)}
    if going and (cause := versions.push(repo, remote, sorted(going))):
        ctx.warn(
            f"{remote} did not take the version ref, so a rebase may lose that version: {cause}"
        )
    if going:
        with ctx.store.writing():
            kept_versions.note_unsent(ctx, kept_versions.unsent(ctx) - going)


def _news(ctx: Context, before: str | None) -> list[views.Deed]:
    store = ctx.store
    dropped, added = store.log.notes.compare(before, store.tips.ref)
    readable = [(id, False) for id, *_ in store.query(lambda index: index.about(added.events))]
    # A purge stores events again without their text, and those are no news.
    purged = (events.decode(ctx.repo.objects.blob(id) or b"") for id in dropped.events)
    known = {_occasion(event) for event in purged if isinstance(event, events.Event)}
    came = [e.event for e in in_order(store.read(readable)) if _occasion(e.event) not in known]
    done = Counter(
        (event.review, event.author, event.op, _detail(event))
        for event in came
        if isinstance(event, _TOLD | _TOLD_OF_THREADS)
    )
    names = {id: queries.load_header(store, id).name for id in {review for review, *_ in done}}
    return [
        views.Deed(names[review], by.name, by.email, by.agent, op, detail, times)
        for (review, by, op, detail), times in done.items()
    ]


def _occasion(event: events.Event) -> tuple[object, ...]:
    return event.op, event.review, event.author, event.clock, event.ts


def _detail(event: events.Event) -> str | None:
    if isinstance(event, events.CloseReview):
        return event.merged.commit if event.merged else None
    if isinstance(event, events.Dismiss):
        return event.person
    return getattr(event, "verdict", None) or getattr(event, "outcome", None)

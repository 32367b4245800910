"""Put passes into the notes: one that has just ended, or all that an old database holds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from gitreview.analytics import database, location, passes
from gitreview.model.errors import NotFound
from gitreview.model.events import Author, Pass, PassItem, Stored, now
from gitreview.model.views import View
from gitreview.store import queries
from gitreview.workflow.core.context import Context
from gitreview.workflow.purge import redactions


class Imported(View, frozen=True):
    files: list[str]
    passes: int
    comments: int
    already_imported: int
    """Passes that the notes had before."""
    repositories: dict[str, int]
    """For each `owner/name`, how many of the comments are of its pull requests."""
    dry_run: bool


def record(
    ctx: Context, header: Pass, items: Sequence[PassItem], threads: Sequence[str | None]
) -> str:
    """`threads` gives each item's thread here, where that is known. Returns the pass's id."""
    with ctx.store.writing():
        purged = redactions.recorded(ctx.store)
        items = [redactions.scrubbed(*pair, purged) for pair in zip(items, threads, strict=True)]
        id = passes.pass_id(header, items)
        events = list(_events(id, header, items, threads, ctx.author))
        ctx.store.append(events, (), (), ctx.author, "Store a review pass")
    return id


def import_databases(
    ctx: Context, given: Path | None, only: Sequence[str], dry_run: bool
) -> Imported:
    """With no file given, that of each work tree, as the old tool kept one in each."""
    wanted = [given] if given else [root / location.USUAL for root in ctx.repo.roots()]
    files = [file for file in wanted if file.exists()]
    if not files:
        raise NotFound(
            "no_database",
            f"there is no {given or location.USUAL}",
            "Name the reviews.db that myk-claude-tools wrote.",
        )
    chosen = {name.lower() for name in only}
    found: dict[str, passes.StoredPass] = {}
    for file in files:
        with database.copy_of(file) as db:
            for stored in passes.old_tool_passes(db):
                if not chosen or _repository(stored.header) in chosen:
                    found[stored.id] = stored
    with ctx.store.writing():
        known = queries.candidates(ctx.store, "pass", found)
        new = {id: stored for id, stored in found.items() if id not in known}
        purged = redactions.recorded(ctx.store)
        events: list[Stored] = []
        for id, stored in new.items():
            items = [redactions.scrubbed(item, None, purged) for item in stored.items]
            events += _events(id, stored.header, items, [None] * len(items), ctx.author)
        if events and not dry_run:
            ctx.store.append(events, (), (), ctx.author, "Import review passes")
    counts: Counter[str] = Counter()
    for stored in new.values():
        counts[_repository(stored.header)] += len(stored.items)
    return Imported(list(map(str, files)), len(new), counts.total(), len(known), counts, dry_run)


def _repository(header: Pass) -> str:
    return f"{header.owner}/{header.repo}".lower()


def _events(
    id: str, header: Pass, items: Sequence[PassItem], threads: Sequence[str | None], by: Author
) -> Iterator[Stored]:
    """An event for each item, so that none grows too large and each can be purged alone."""
    ts = now()
    for position, (item, thread) in enumerate(
        zip(items, threads, strict=True) if items else [(None, None)]
    ):
        yield Stored(
            v=1,
            review=id,
            clock=1,
            ts=ts,
            author=by,
            header=header,
            position=position,
            item=item,
            subject=thread,
        )

"""Remove a pasted secret for good.

Each event that holds the text is dropped, and written again without it. So the thread keeps its
state, and an import knows the comment and does not bring it back.
"""

import msgspec

from gitreview.checkout import looks
from gitreview.model import events, views
from gitreview.model.origins import FORGES, GITHUB
from gitreview.store import erasure, exchange
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import Writer
from gitreview.workflow.purge.planning import Plan, Spoken, plan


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
        # Any of them may hold the uncommitted file that the text was quoted from.
        looks.drop(ctx.repo.common_dir)
    if rewrite:
        exchange.rewrite(ctx.store, rewrite, purge_copies)
        with ctx.store.writing():
            traces = erasure.erase(ctx.store)
    return views.Purged(
        id=made.id,
        kind=made.kind,
        thread=made.thread,
        events=len(made.changes),
        erased=not (traces.is_here or made.still_quoted),
        remotes=traces.remotes,
        rewritten=rewrite,
        on_github=made.forge == GITHUB,
        on_forge=FORGES.get(made.forge or ""),
        cleaned=list(made.cleaned),
        still_quoted=list(made.still_quoted),
    )


def _write(ctx: Context, made: Plan) -> None:
    writer = Writer(ctx)
    for private in (False, True):
        changes = [(entry, new) for entry, new in made.changes if entry.private == private]
        for new in filter(None, (new for _, new in changes)):
            writer.add(new, private)
        if changes:
            ids = tuple(entry.id for entry, _ in changes)
            meta = (
                {"scars": msgspec.to_builtins(made.redactions)}
                if made.redactions and not private
                else None
            )
            stamp = writer.stamp(changes[0][0].event.review)
            writer.add(events.Purge(**stamp, events=ids, meta=meta), private)
    for _, event, private in made.hidden:
        assert isinstance(event, Spoken)
        assert event.comment
        stamp = writer.stamp(event.review, after=event.clock)
        writer.add(events.Delete(**stamp, thread=event.thread, comment=event.comment), private)
    writer.commit("Purge")

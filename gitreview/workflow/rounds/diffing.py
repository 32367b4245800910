"""Show a review's changes, and mark files as viewed."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import msgspec

from gitreview.checkout.changes import Changes, changes_of
from gitreview.checkout.typed_paths import from_root
from gitreview.model import paths, views
from gitreview.model.errors import NotFound, ReviewError
from gitreview.model.state import ReviewState, RoundState
from gitreview.workflow.core import active, to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.threads import reading

_CONTEXT_LINES = 3


def reader_key(ctx: Context, review: str) -> str:
    """Names what one participant has looked at in one review."""
    return f"{review} {ctx.caller.person} {ctx.caller.agent or ''}"


def diff(
    ctx: Context, under: Sequence[str], *, since_last: bool, all: bool, at: str | None
) -> views.Diff:
    folders = [from_root(ctx, path) for path in under] or [""]
    review = reading.review_to_read(ctx)
    with changes_of(ctx, review, at) as changes:
        since = last_round(ctx, review) if since_last else None
        old = seen_tree(ctx, changes, since) if since else changes.base_tree
        files = changes.trees.diff(old, changes.tree, _CONTEXT_LINES)
    marks = ctx.memory.read().viewed.get(reader_key(ctx, review.id), {})
    files = [msgspec.structs.replace(f, viewed=marks.get(f.file) == (f.blob or "")) for f in files]
    states = [t for t in reading.threads_of(ctx, review) if all or t.needs_attention]
    threads = to_view.threads(ctx, states, changes.files)
    note_shown(ctx, review.id, changes.tree)
    return views.Diff(
        name=review.name,
        base=changes.base.commit,
        since=to_view.round(since) if since else None,
        files=[file for file in files if paths.is_under(file.file, *folders)],
        threads=[thread for thread in threads if paths.is_under(thread.file or "", *folders)],
    )


def viewed(ctx: Context, given: Sequence[str], undo: bool) -> list[str]:
    """Mark the changed files under these paths until they change again. Returns them."""
    review = active.active(ctx)
    with changes_of(ctx, review) as changes:
        changed = changes.trees.changes(changes.base_tree, changes.tree)
    blobs = {
        paths.from_bytes(either.path): new.id if new else ""
        for old, new in changed
        if (either := old or new)
    }
    chosen: dict[str, str] = {}
    for name in given:
        folder = from_root(ctx, name)
        matching = {path: blob for path, blob in blobs.items() if paths.is_under(path, folder)}
        if not matching and changes.files.id_of(folder):
            # Unchanged against the base, but it may have changed since the caller's last round.
            matching = {folder: changes.files.committed(folder) or ""}
        if not matching:
            raise NotFound(
                "unknown_file",
                f"the review changes no file at '{name}'",
                "See its files with `git review diff --stat`.",
            )
        chosen |= matching
    mark(ctx, review.id, dict.fromkeys(chosen) if undo else chosen)
    return sorted(chosen)


def mark(ctx: Context, review: str, blobs: Mapping[str, str | None]) -> None:
    """Files count as viewed while they have these blobs: empty if deleted, None to unmark."""
    with ctx.memory.editing() as state:
        marks = {**state.viewed.get(reader := reader_key(ctx, review), {}), **blobs}
        state.viewed[reader] = {path: blob for path, blob in marks.items() if blob is not None}


def note_shown(ctx: Context, review: str, tree: str) -> None:
    """Remember what was shown, so that `submit` can tell if its verdict is on other code."""
    if ctx.memory.read().shown.get(reader := reader_key(ctx, review)) != tree:
        with suppress(ReviewError, OSError), ctx.store.writing(), ctx.memory.editing() as state:
            state.shown[reader] = tree


def last_round(ctx: Context, review: ReviewState) -> RoundState | None:
    return next((r for r in reversed(review.rounds) if ctx.is_mine(r.event.author)), None)


def seen_tree(ctx: Context, changes: Changes, round: RoundState) -> str:
    seen = changes.as_seen(round.event)
    if (seen is None or seen.lost) and changes.is_unchanged_since(round.event):
        return changes.tree
    if seen:
        for path in seen.lost:
            ctx.warn(f"your last round's version of '{path}' is gone, so the base stands in")
        return seen.tree
    raise NotFound(
        "round_unavailable",
        "this clone lacks the code of your last round, which was made elsewhere or pruned",
        "See all the changes with `git review diff`.",
    )

"""Show a review's changes, and mark files as viewed."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress

from gitreview.checkout.base import Base
from gitreview.checkout.changes import changes_of
from gitreview.checkout.looks import Looks, look_at
from gitreview.checkout.typed_paths import from_root
from gitreview.git.trees.omissions import Omission
from gitreview.model import paths, views
from gitreview.model.comparison import Comparison
from gitreview.model.errors import NotFound, ReviewError
from gitreview.model.state import ReviewState, RoundState
from gitreview.workflow.core import active, reviewed, to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.rounds import sides
from gitreview.workflow.rounds.file_diffs import file_diffs
from gitreview.workflow.threads import reading


def reader_key(ctx: Context, review: str) -> str:
    """Names what one participant has looked at in one review."""
    return f"{review} {ctx.caller.person} {ctx.caller.agent or ''}"


def notes(omissions: Iterable[Omission]) -> list[str]:
    """A sentence for each reason, with its files."""
    by_reason: dict[str, list[str]] = {}
    for reason, path in omissions:
        by_reason.setdefault(reason, []).extend(filter(None, [path]))
    return [f"{why}: {', '.join(files)}" if files else why for why, files in by_reason.items()]


def looks_at(ctx: Context, review: str) -> Looks:
    return Looks(ctx.repo.git_dir, review, reader_key(ctx, review))


def earlier(ctx: Context, review: ReviewState) -> sides.Earlier:
    return last_round(ctx, review) or looks_at(ctx, review.id)


def diff(ctx: Context, wanted: Comparison, all: bool, *, is_read: bool = True) -> views.Diff:
    """Unless `is_read`, the caller gets to see only the names of the files."""
    wanted = sides.choose_review(ctx, wanted)
    review = reading.review_to_read(ctx)
    before, now = earlier(ctx, review), sides.new_side(ctx, review, wanted)
    with sides.sides_of(ctx, review, wanted, now, before) as both:
        pairs, omissions = both.compare(wanted.paths)
        marks = ctx.memory.read().viewed.get(reader_key(ctx, review.id), {})
        files = list(
            file_diffs(ctx.repo, both.trees.objects, pairs, wanted, marks, omissions.append)
        )
        is_a_look = wanted.is_a_look and is_read
        if is_a_look and isinstance(before, Looks) and not before.has(both.tree, wanted.since_last):
            before.add(look_at(both.whole), wanted.since_last)
    states = [t for t in reading.threads_of(ctx, review) if all or t.needs_attention]
    threads = to_view.threads(ctx, states, now, both.whole.files.commit)
    if both.shows_the_end:
        note_shown(ctx, review.id, both.whole.tree, both.own_base)
    return views.Diff(
        name=review.name,
        base=both.base.commit,
        since=to_view.round(both.since) if both.since else None,
        files=files,
        threads=in_view(
            ctx, wanted, threads, now.commit, {e.path for p in pairs for e in p.entries}
        ),
        notes=notes(omissions),
        since_look=both.since_look.time if both.since_look else None,
        head=now.commit,
        commit=both.commit,
        commits=both.commits,
        versions=sides.versions_of(review),
    )


def in_view(
    ctx: Context,
    wanted: Comparison,
    threads: Sequence[views.Thread],
    head: str | None,
    changed: Collection[str],
) -> list[views.Thread]:
    """With one commit, only those on its message or on code that is in the files it changes."""
    kept = sides.chosen(ctx, wanted, {thread.file or "" for thread in threads})
    if wanted.commit is None:
        return [thread for thread in threads if (thread.file or "") in kept]
    return [
        t for t in threads if t.commit == head or (t.file in changed and t.anchor != "outdated")
    ]


def viewed(ctx: Context, given: Sequence[str], undo: bool, at: str | None) -> list[str]:
    """Mark the changed files under these paths until they change again. Returns them."""
    reviewed.choose_by_branch(ctx, at)
    review = active.active(ctx)
    with changes_of(ctx, review, reviewed.files(ctx, at)) as changes:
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


def note_shown(ctx: Context, review: str, tree: str, base: Base | None = None) -> None:
    """Remember what was shown, so that `submit` can tell if its verdict is on other code."""
    known, reader = ctx.memory.read(), reader_key(ctx, review)
    fork = base.commit if base else known.shown_from.get(reader)
    if (known.shown.get(reader), known.shown_from.get(reader)) != (tree, fork):
        with suppress(ReviewError, OSError), ctx.store.writing(), ctx.memory.editing() as state:
            state.shown[reader] = tree
            state.shown_from |= {reader: fork} if fork else {}


def last_round(ctx: Context, review: ReviewState) -> RoundState | None:
    return next((r for r in reversed(review.rounds) if ctx.is_mine(r.event.author)), None)

"""Show a review's changes, and mark files as viewed."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from gitreview.checkout.changes import changes_of
from gitreview.checkout.typed_paths import from_root
from gitreview.git.objects import SUBMODULE_MODE, Objects
from gitreview.git.omissions import Omission
from gitreview.git.patches import Entry, Pair, hunks, submodule_text
from gitreview.model import limits, paths, views
from gitreview.model.comparison import Comparison
from gitreview.model.errors import NotFound, ReviewError
from gitreview.model.state import ReviewState, RoundState
from gitreview.model.text import is_recoded
from gitreview.workflow.core import active, reviewed, to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.rounds import sides
from gitreview.workflow.threads import reading

_ALWAYS_SHOWN = limits.MIB
_LARGEST = 64 * limits.MIB

_Omit = Callable[[Omission], None]


def reader_key(ctx: Context, review: str) -> str:
    """Names what one participant has looked at in one review."""
    return f"{review} {ctx.caller.person} {ctx.caller.agent or ''}"


def notes(omissions: Iterable[Omission]) -> list[str]:
    """A sentence for each reason, with its files."""
    by_reason: dict[str, list[str]] = {}
    for reason, path in omissions:
        by_reason.setdefault(reason, []).extend(filter(None, [path]))
    return [f"{why}: {', '.join(files)}" if files else why for why, files in by_reason.items()]


def largest(objects: Objects, pair: Pair) -> int:
    return max(objects.size(entry.blob) or 0 for entry in pair.entries)


def held_back(objects: Objects, pairs: Iterable[Pair], asked_for: Collection[str]) -> set[Pair]:
    """The files whose lines are worth their memory only to someone who asks for them.

    Of a large file that is new or deleted, every line would be shown. Edited ones share an
    allowance, the smallest first.
    """
    sizes = {pair: [objects.size(entry.blob) or 0 for entry in pair.entries] for pair in pairs}
    room, found = limits.FILE_BYTES, set()
    for pair in sorted(sizes, key=lambda pair: sum(sizes[pair])):
        if max(sizes[pair]) > _ALWAYS_SHOWN and pair.path not in asked_for:
            if pair.old and pair.new and sum(sizes[pair]) <= room:
                room -= sum(sizes[pair])
            else:
                found.add(pair)
    return found


def content(objects: Objects, entry: Entry) -> bytes:
    if entry.mode == SUBMODULE_MODE:
        return submodule_text(entry.blob)
    if (data := objects.blob(entry.blob)) is None:
        raise NotFound(
            "missing_object",
            f"this clone lacks the content of '{entry.path}'",
            "Fetch it, or check the repository with `git fsck`.",
        )
    return data


def diff(ctx: Context, wanted: Comparison, all: bool) -> views.Diff:
    sides.choose_review(ctx, wanted)
    review = reading.review_to_read(ctx)
    since = last_round(ctx, review) if wanted.since_last else None
    marks = ctx.memory.read().viewed.get(reader_key(ctx, review.id), {})
    with sides.sides_of(ctx, review, wanted, sides.new_side(ctx, review, wanted), since) as both:
        pairs, omissions = both.compare()
        objects = both.trees.objects
        large, files = held_back(objects, pairs, wanted.paths), []
        for pair in pairs:
            if pair in large or pair.marked == "binary" or largest(objects, pair) > _LARGEST:
                too_large = _no_lines(objects, pair, omissions.append)
                files.append(replace(_file_diff(pair, None, marks), too_large=too_large))
            else:
                files.append(
                    _file_diff(pair, _lines(objects, pair, wanted, omissions.append), marks)
                )
    states = [t for t in reading.threads_of(ctx, review) if all or t.needs_attention]
    threads = to_view.threads(ctx, states, both.files)
    kept = sides.chosen(ctx, wanted, {thread.file or "" for thread in threads})
    note_shown(ctx, review.id, both.whole.tree)
    return views.Diff(
        name=review.name,
        base=both.base.commit,
        since=to_view.round(since) if since else None,
        files=files,
        threads=[thread for thread in threads if (thread.file or "") in kept],
        notes=notes(omissions),
        head=both.files.commit,
        commit=both.commit,
        commits=both.commits,
        versions=sides.versions_of(review),
    )


def _lines(
    objects: Objects, pair: Pair, wanted: Comparison, omit: _Omit
) -> list[views.Hunk] | None:
    """None for a file that counts as binary."""
    before, after = (content(objects, entry) if entry else b"" for entry in (pair.old, pair.new))
    if pair.is_binary(before, after):
        return None
    if is_recoded(before, after):
        omit(Omission("Lines that read the same are in another encoding", pair.path))
    return hunks(before, after, wanted.context, wanted.ignore_space)


def _no_lines(objects: Objects, pair: Pair, omit: _Omit) -> bool:
    """Say why, unless the file plainly has no changed lines. True if it is for its size."""
    size, is_same = largest(objects, pair), pair.old and pair.new and pair.old.blob == pair.new.blob
    is_cheap = size <= limits.FILE_BYTES
    if pair.marked == "binary":
        omit(Omission("Binary, according to git's attributes", pair.path))
        return False
    if size > _LARGEST:
        omit(Omission(f"Taken as binary, being over {limits.size_text(_LARGEST)}", pair.path))
    elif not (is_same or (is_cheap and pair.is_binary(b"", content(objects, pair.entries[-1])))):
        reason = "Taken as binary, being large. `git review diff FILE` shows the lines"
        omit(Omission(reason, pair.path))
    else:
        return False
    return True


def _file_diff(
    pair: Pair, lines: list[views.Hunk] | None, marks: Mapping[str, str]
) -> views.FileDiff:
    old, new = pair.old, pair.new
    kinds = [line.kind for hunk in lines or () for line in hunk.lines]
    return views.FileDiff(
        file=pair.path,
        old_file=old.path if old else None,
        status=pair.status,
        old_mode=old.mode if old else None,
        mode=new.mode if new else None,
        blob=new.blob if new else None,
        binary=lines is None,
        additions=kinds.count("added"),
        deletions=kinds.count("removed"),
        viewed=marks.get(pair.path) == (new.blob if new else ""),
        hunks=lines or [],
        generated=pair.generated,
    )


def viewed(ctx: Context, given: Sequence[str], undo: bool) -> list[str]:
    """Mark the changed files under these paths until they change again. Returns them."""
    review = active.active(ctx)
    with changes_of(ctx, review, reviewed.files(ctx)) as changes:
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

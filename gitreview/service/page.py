"""A review as an interactive reader needs it: whole files, and all that is said about them."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal

from msgspec import Struct

from gitreview.checkout.changes import changes_of
from gitreview.checkout.files import CommitFiles, WorkFiles, current_files
from gitreview.checkout.typed_paths import from_root
from gitreview.git import patches
from gitreview.git.patches import Edit, Entry
from gitreview.git.snapshots import SUBMODULE_MODE, Scratch
from gitreview.model import limits, paths, views
from gitreview.model.errors import NotFound
from gitreview.model.events import Author
from gitreview.model.text import is_binary
from gitreview.workflow.core import active, to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.rounds import diffing
from gitreview.workflow.threads import reading
from gitreview.workflow.turns import claiming

LARGEST_SHOWN = 8 * limits.MIB

Status = Literal["added", "deleted", "modified", "renamed", "unchanged", "missing"]
Form = Literal["text", "binary", "large", "submodule"]


class File(Struct, frozen=True):
    """Both versions of a file. Only text has its content here."""

    path: str
    status: Status
    old: Entry | None = None
    new: Entry | None = None
    form: Form = "text"
    old_data: bytes = b""
    new_data: bytes = b""
    edits: Sequence[Edit] = ()

    @property
    def blob(self) -> str:
        return self.new.blob if self.new else ""

    @property
    def is_changed(self) -> bool:
        return self.status not in ("unchanged", "missing")


class Page(Struct, frozen=True, kw_only=True):
    """One moment of a review."""

    review: str
    name: str
    closed: bool
    private: bool
    caller: Author
    reader: str
    head: str | None
    base: str | None
    tree: str
    since: views.Round | None
    rounds: list[views.Round]
    files: list[File]
    """The changed files, those with threads, and those that were asked for."""
    viewed: frozenset[str]
    threads: list[views.Thread]
    to_review: frozenset[str]
    """The threads on which it is the caller's turn as a reviewer."""
    to_answer: frozenset[str]
    """Those on which it is their turn if they are the author."""
    pulse: object

    @property
    def drafts(self) -> int:
        return sum(comment.draft for thread in self.threads for comment in thread.comments)


def page(
    ctx: Context,
    *,
    since_last: bool = False,
    opened: Collection[str] = (),
    earlier: Page | None = None,
) -> Page:
    """Files that are as in the `earlier` page are not read or compared again."""
    # Taken first, so that an edit made while the rest is read shows as a change afterwards.
    pulse = _pulse(ctx)
    review = reading.review_to_read(ctx)
    reader = diffing.reader_key(ctx, review)
    known = {(file.old, file.new): file for file in earlier.files} if earlier else {}
    with changes_of(ctx, review) as changes:
        since = diffing.last_round(ctx, review) if since_last else None
        start = diffing.seen_tree(changes, since) if since else changes.base_tree
        # In a partial clone, this fetches the blobs.
        changes.trees.changes(start, changes.tree)
        pairs = patches.pairs(changes.trees.objects, start, changes.tree)
        files = [known.get(pair) or _changed(changes.trees, *pair) for pair in pairs]
    threads = to_view.threads(ctx, reading.threads_of(ctx, review), changes.files)
    renamed = {file.old.path for file in files if file.old}
    wanted = {t.file for t in threads if t.file and not (t.side == "old" and t.file in renamed)}
    others = (wanted | set(opened)) - {file.path for file in files}
    changes.files.download(others)
    signatures = _signatures(ctx, others)
    files += (_unchanged(changes.files, path) for path in sorted(others))
    marks = ctx.memory.read().viewed.get(reader, {})
    return Page(
        review=review.id,
        name=review.name,
        closed=review.phase != "open",
        private=active.is_private(ctx, review),
        caller=ctx.caller,
        reader=reader,
        head=changes.files.commit,
        base=changes.base.commit,
        tree=changes.tree,
        since=to_view.round(since) if since else None,
        rounds=[to_view.round(round) for round in review.rounds],
        files=files,
        viewed=frozenset(f.path for f in files if f.is_changed and marks.get(f.path) == f.blob),
        threads=threads,
        to_review=frozenset(t.id for t in claiming.awaiting(ctx, review, "reviewer")),
        to_answer=frozenset(t.id for t in claiming.awaiting(ctx, review, "author")),
        pulse=(pulse, signatures),
    )


def is_stale(ctx: Context, shown: Page) -> bool:
    """Whether files, branches or viewed marks have changed since. `Watcher` tells of events."""
    others = [file.path for file in shown.files if not file.is_changed]
    return shown.pulse != (_pulse(ctx), _signatures(ctx, others))


def _pulse(ctx: Context) -> object:
    repo = ctx.repo
    return current_files(ctx).state, repo.head, repo.remote_branches, ctx.memory.read().viewed


def _signatures(ctx: Context, files: Collection[str]) -> object:
    """For files that git may be ignoring, and so would not report."""
    return ctx.tree and {path: ctx.tree.signature(path) for path in files}


def all_paths(ctx: Context) -> list[str]:
    """Every file that git tracks or would add."""
    files = current_files(ctx)
    found = set(map(paths.from_bytes, ctx.repo.objects.changed_files(None, files.commit)))
    if isinstance(files, WorkFiles):
        found = (found - files.dirty) | set(filter(files.tree.signature, files.dirty))
    return sorted(filter(paths.is_safe, found))


def existing(ctx: Context, given: str) -> str:
    """The path from the root of a file that the user typed."""
    path = from_root(ctx, given)
    if current_files(ctx).read(path) is None:
        raise NotFound(
            "unknown_file",
            f"there is no file '{given}'",
            "Paths are relative to the current folder.",
        )
    return path


def on_disk(ctx: Context, path: str) -> str:
    """Where an editor finds a file. A link is refused, as it may lead out of the work tree."""
    tree = ctx.require_tree("Open the review in a checkout.")
    file = tree.locate(path)
    if file is None or tree.is_link(path) or tree.read(path) is None:
        raise NotFound(
            "not_a_file", f"'{path}' is not a plain file in this checkout", "Choose another file."
        )
    return file


def _changed(trees: Scratch, old: Entry | None, new: Entry | None) -> File:
    either = new or old
    assert either
    status: Status = "added" if old is None else "deleted" if new is None else "modified"
    if old and new and old.path != new.path:
        status = "renamed"
    entries = [entry for entry in (old, new) if entry]
    if any(entry.mode == SUBMODULE_MODE for entry in entries):
        return File(either.path, status, old, new, "submodule")
    if any((trees.objects.size(entry.blob) or 0) > LARGEST_SHOWN for entry in entries):
        return File(either.path, status, old, new, "large")
    before, after = _contents(trees, old, new)
    if is_binary(before) or is_binary(after):
        return File(either.path, status, old, new, "binary")
    return File(either.path, status, old, new, "text", before, after, patches.edits(before, after))


def _contents(trees: Scratch, *entries: Entry | None) -> Iterator[bytes]:
    for entry in entries:
        data = trees.objects.blob(entry.blob) if entry else b""
        if data is None:
            raise NotFound(
                "missing_object",
                f"this clone lacks the content of '{entry and entry.path}'",
                "Fetch it, or check the repository with `git fsck`.",
            )
        yield data


def _unchanged(files: CommitFiles, path: str) -> File:
    data = files.read(path)
    if data is None:
        return File(path, "missing")
    entry = Entry(path, "", files.id_of(path) or "")
    if is_binary(data) or len(data) > LARGEST_SHOWN:
        return File(path, "unchanged", entry, entry, "binary" if is_binary(data) else "large")
    return File(path, "unchanged", entry, entry, "text", data, data)

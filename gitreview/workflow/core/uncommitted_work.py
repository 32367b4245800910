"""Remember what was said about uncommitted work, and tell when that work has changed branch."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from gitreview.checkout.base import base_of
from gitreview.checkout.files import WorkFiles
from gitreview.git.branches import reflog
from gitreview.model.errors import NotFound
from gitreview.model.state import ReviewState
from gitreview.store import queries
from gitreview.store.worktree_memory import UncommittedWork
from gitreview.workflow.core import to_view
from gitreview.workflow.core.context import Context


def note(
    ctx: Context,
    files: WorkFiles,
    review: ReviewState,
    uncommitted: Collection[str],
    threads: Mapping[str, str | None] | None = None,
    rounds: Mapping[str, str] | None = None,
) -> None:
    """Tie a review, and threads and rounds just added to it, to files with uncommitted changes."""
    head = ctx.repo.head
    if head.branch is None or head.rebasing or ctx.chosen is not None:
        return
    new = UncommittedWork(
        head.branch, [], review.id, {path: files.committed(path) for path in uncommitted}
    )
    new.threads, new.rounds = dict(threads or {}), dict(rounds or {})
    if new.rounds or None in new.threads.values():
        if _has_commits(ctx, review):
            # What is said of the work as a whole is about those commits too, and stays with them.
            new.threads, new.rounds = {t: path for t, path in new.threads.items() if path}, {}
        else:
            new.bases |= {path: base for path in files.dirty if (base := files.committed(path))}
    with suppress(OSError), ctx.memory.editing() as state:
        merge(ctx, files, state.uncommitted, new)


def _has_commits(ctx: Context, review: ReviewState) -> bool:
    with suppress(NotFound):
        return base_of(ctx.store, review, ctx.repo.head.commit).commit != ctx.repo.head.commit
    return True


def merge(
    ctx: Context, files: WorkFiles, records: list[UncommittedWork], new: UncommittedWork
) -> None:
    """Merge into the branch's record, and forget the work that has been committed on it."""
    for old in [work for work in records if work.branch == new.branch]:
        records.remove(old)
        split(old, {path for path, base in old.bases.items() if files.committed(path) != base})
        new.bases |= old.bases
        new.threads |= old.threads
        new.rounds |= old.rounds
    new.other_branches = list(ctx.repo.head.branches)
    records.append(new)
    records[:] = [work for work in records if work.bases]


def split(work: UncommittedWork, paths: Collection[str]) -> UncommittedWork:
    """Take the paths out of a record, with their threads and what is about the work as a whole."""
    taken = UncommittedWork(
        work.branch, [], work.review, {path: work.bases.pop(path) for path in paths}
    )
    if paths:
        taken.threads = {t: at for t, at in work.threads.items() if at is None or at in paths}
        work.threads = {t: at for t, at in work.threads.items() if t not in taken.threads}
        taken.rounds, work.rounds = work.rounds, {}
    return taken


def arrived(ctx: Context, files: WorkFiles, work: UncommittedWork) -> set[str]:
    """The paths whose uncommitted changes have come from the record's branch to this one."""
    head = ctx.repo.head
    if work.branch == head.branch or head.branch is None:
        return set()
    if head.branch in work.other_branches:
        # An older branch has the work only while it is still uncommitted, there and here.
        # Untracked files lie around on every branch, so by themselves they prove nothing.
        start = head.branches.get(work.branch, head.commit)
        candidates = work.bases.keys() & files.dirty
        if start != head.commit and not any(work.bases[path] for path in candidates):
            return set()
    else:
        start = reflog.birth_of(ctx.repo, head.branch) or head.branches.get(work.branch)
        candidates = set(work.bases)
    candidates = {path for path in candidates if files.blob_in(start, path) == work.bases[path]}
    changed = {path for path in candidates if _differs(files, path, work.bases[path])}
    # A change here may be other work while ours is stashed, and a new file that is not here was
    # either left behind or renamed. In both cases the threads' own code must be found.
    stash = ctx.repo.find_commit("refs/stash") if changed else None
    doubtful = {
        path
        for path in changed
        if (stashed := files.blob_in(stash, path)) not in (None, work.bases[path])
        and not files.has_text_of(path, stashed or "")
    }
    doubtful |= {path for path in candidates - changed if work.bases[path] is None}
    return (changed - doubtful) | _with_their_code(ctx, files, work, doubtful)


def _differs(files: WorkFiles, path: str, base: str | None) -> bool:
    return files.size(path) is not None if base is None else not files.has_text_of(path, base)


def _with_their_code(
    ctx: Context, files: WorkFiles, work: UncommittedWork, paths: set[str]
) -> set[str]:
    ids = [thread for thread, path in work.threads.items() if path in paths]
    threads = queries.load_threads(ctx.store, ids) if ids else []
    found = to_view.placements(ctx, threads, files)
    present_paths = set()
    for thread in threads:
        path, anchor = work.threads.get(thread.id), thread.anchor
        if path and anchor and (state := found[thread.id].state) != "outdated":
            base = work.bases[path]
            is_new_text = anchor.snapshot.encode() not in (files.blob(base or "") or b"")
            if base is None or (is_new_text and state != "edited"):
                present_paths.add(path)
    return present_paths

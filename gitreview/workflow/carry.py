"""Make threads and rounds follow uncommitted work to the branch that it is taken to."""

from collections.abc import Collection, Mapping
from contextlib import suppress

import msgspec

from gitreview.model.errors import ReviewError
from gitreview.model.events import SetPrivacy, Transfer, Withdraw
from gitreview.model.state import ReviewState, RoundState, ThreadState
from gitreview.store import queries
from gitreview.store.local import Loose
from gitreview.workflow import active, present
from gitreview.workflow.capture import same_text
from gitreview.workflow.context import Context
from gitreview.workflow.files import WorkFiles
from gitreview.workflow.writer import Writer


def note(
    ctx: Context,
    files: WorkFiles,
    uncommitted: Collection[str],
    threads: Mapping[str, str | None] | None = None,
    rounds: Mapping[str, str] | None = None,
) -> None:
    """Remember what was just said about files with uncommitted changes."""
    head = ctx.repo.head
    if head.branch is None or head.rebasing or ctx.chosen is not None:
        return
    with suppress(OSError), ctx.local.editing() as state:
        new = Loose(head.branch, [], {path: files.committed(path) for path in uncommitted})
        new.threads, new.rounds = dict(threads or {}), dict(rounds or {})
        if None in new.threads.values() and not uncommitted:
            new.bases = {path: files.committed(path) for path in files.dirty}
        _file(ctx, files, state.loose, new)


def follow(ctx: Context) -> None:
    """Run before each command. Where nothing can be written, threads stay where they are."""
    loose, head = ctx.local.read().loose, ctx.repo.head
    if not loose or ctx.tree is None or head.branch is None or head.rebasing:
        return
    files = WorkFiles(ctx, ctx.tree)
    if not any(_arrived(ctx, files, work) for work in loose):
        return
    with suppress(ReviewError, OSError), ctx.store.writing(), ctx.local.editing() as state:
        for work in list(state.loose):
            if arrived := _arrived(ctx, files, work):
                moving = _split(work, arrived)
                _transfer(ctx, moving, head.branch)
                moving.branch = head.branch
                _file(ctx, files, state.loose, moving)


def _file(ctx: Context, files: WorkFiles, loose: list[Loose], new: Loose) -> None:
    """Merge into the branch's record, and forget the work that has been committed on it."""
    for old in [work for work in loose if work.branch == new.branch]:
        loose.remove(old)
        _split(old, {path for path, base in old.bases.items() if files.committed(path) != base})
        new.bases |= old.bases
        new.threads |= old.threads
        new.rounds |= old.rounds
    new.other_branches = list(ctx.repo.head.branches)
    loose.append(new)
    loose[:] = [work for work in loose if work.bases]


def _split(work: Loose, paths: Collection[str]) -> Loose:
    """Take the paths out of a record, with their threads and what is about the work as a whole."""
    taken = Loose(work.branch, [], {path: work.bases.pop(path) for path in paths})
    if paths:
        taken.threads = {
            t: path for t, path in work.threads.items() if path is None or path in paths
        }
        work.threads = {t: path for t, path in work.threads.items() if t not in taken.threads}
        taken.rounds, work.rounds = work.rounds, {}
    return taken


def _arrived(ctx: Context, files: WorkFiles, work: Loose) -> set[str]:
    """The paths whose uncommitted changes have come from the record's branch to this one."""
    head = ctx.repo.head
    if work.branch == head.branch or head.branch is None:
        return set()
    if head.branch in work.other_branches:
        # An older branch has the work only while it is still uncommitted, there and here.
        start = head.branches.get(work.branch, head.commit)
        candidates = work.bases.keys() & files.dirty
    else:
        start = ctx.repo.birth_of(head.branch) or head.branches.get(work.branch)
        candidates = set(work.bases)
    candidates = {path for path in candidates if files.blob_in(start, path) == work.bases[path]}
    arrived = {path for path in candidates if _differs(files, path, work.bases[path])}
    # A new file that is not here was either left behind or renamed.
    absent = {path for path in candidates - arrived if work.bases[path] is None}
    if ids := [thread for thread, path in work.threads.items() if path in absent]:
        found = present.placements(ctx, queries.load_threads(ctx.store, ids), files)
        arrived |= {work.threads.get(t) or "" for t, at in found.items() if at.state != "outdated"}
    return arrived & work.bases.keys()


def _differs(files: WorkFiles, path: str, base: str | None) -> bool:
    now = files.read(path)
    if now is None or base is None:
        return (now is None) != (base is None)
    return not same_text(now, files.blob(base) or b"")


def _transfer(ctx: Context, work: Loose, branch: str) -> None:
    threads = queries.load_threads(ctx.store, work.threads)
    homes = {thread.review for thread in threads} | set(work.rounds.values())
    sources = [queries.load_header(ctx.store, id) for id in sorted(homes)]
    sources = [source for source in sources if source.phase == "open"]
    target = active.of_branch(ctx, branch)
    chosen = (s for s in sources if s.name != active.name_of(work.branch))
    if target is None and (own := next(chosen, None)):
        # A review that the user named belongs to the work, not to the branch.
        target = own
    elif target is None or target.phase != "open":
        target = active.unborn(ctx, target.name if target else active.name_of(branch))

    writer = Writer(ctx)
    for source in sources:
        if source.id not in target.ids:
            going = [thread for thread in threads if thread.review in source.ids]
            rounds = [round for round in source.rounds if round.event.round in work.rounds]
            _move(writer, going, rounds, source, target, branch)
            work.rounds |= {round.event.round: target.id for round in rounds}
    writer.commit("Follow the work to another branch")
    if target.created:
        active.activate(ctx, target)


def _move(
    writer: Writer,
    threads: Collection[ThreadState],
    rounds: Collection[RoundState],
    source: ReviewState,
    target: ReviewState,
    branch: str,
) -> None:
    if source.private and target.private is None:
        writer.add(SetPrivacy(**writer.stamp(target.id), private=True), private=True)
    latest = max((thread.clock for thread in threads), default=0)
    for thread in threads:
        writer.establish(target, thread.private)
        stamp = writer.stamp(target.id, after=latest)
        writer.add(
            Transfer(**stamp, thread=thread.id, branch=active.name_of(branch)), thread.private
        )
    for round in rounds:
        writer.establish(target, round.private)
        clock = writer.stamp(target.id)["clock"]
        writer.add(
            msgspec.structs.replace(round.event, review=target.id, clock=clock), round.private
        )
        writer.add(Withdraw(**writer.stamp(source.id), round=round.event.round), round.private)

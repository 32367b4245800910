"""Make threads and rounds follow uncommitted work to the branch that it is taken to."""

from collections.abc import Collection
from contextlib import suppress

from msgspec.structs import replace

from gitreview.checkout.files import WorkFiles
from gitreview.model.errors import ReviewError
from gitreview.model.events import Transfer, Withdraw
from gitreview.model.state import ReviewState, RoundState, ThreadState
from gitreview.store import queries
from gitreview.store.worktree_memory import UncommittedWork
from gitreview.workflow.core import active, privacy, uncommitted_work
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import Writer


def follow(ctx: Context) -> None:
    """Run before each command. Where nothing can be written, threads stay where they are."""
    records = ctx.memory.read().uncommitted
    if not records or ctx.tree is None or (head := ctx.repo.head).branch is None or head.rebasing:
        return
    files = WorkFiles(ctx, ctx.tree)
    if not any(uncommitted_work.arrived(ctx, files, work) for work in records):
        return
    with suppress(ReviewError, OSError), ctx.store.writing(), ctx.memory.editing() as state:
        for work in list(state.uncommitted):
            if paths := uncommitted_work.arrived(ctx, files, work):
                is_new = head.branch not in work.other_branches
                moving = uncommitted_work.split(work, paths)
                moving.review = _transfer(ctx, moving, head.branch, is_new).id
                moving.branch = head.branch
                uncommitted_work.merge(ctx, files, state.uncommitted, moving)


def _transfer(ctx: Context, work: UncommittedWork, branch: str, is_new: bool) -> ReviewState:
    threads = queries.load_threads(ctx.store, work.threads)
    homes = {work.review, *(thread.review for thread in threads), *work.rounds.values()}
    headers = [privacy.inheriting(ctx, queries.load_header(ctx.store, id)) for id in sorted(homes)]
    sources = list({h.id: h for h in headers if h.created and h.phase == "open"}.values())
    target = active.of_branch(ctx, branch)
    chosen = (source for source in sources if source.name != active.name_of(work.branch))
    if target is None and is_new and (own := next(chosen, None)):
        # A review that the user named belongs to the work, not to the branch.
        target = own
    elif target is None or target.phase != "open":
        target = active.not_begun(ctx, target.name if target else active.name_of(branch))

    writer = Writer(ctx)
    if not target.privacy_set and any(header.private for header in headers):
        target.private = True
        writer.establish(target, private=True)
    for source in sources:
        if source.id not in target.ids:
            going = [thread for thread in threads if thread.review in source.ids]
            rounds = [round for round in source.rounds if round.event.round in work.rounds]
            _move(writer, going, rounds, source, target, active.name_of(branch))
            work.rounds |= {round.event.round: target.id for round in rounds}
    writer.commit("Follow the work to another branch")
    if writer.shares:
        ctx.warn(
            f"comments on uncommitted work followed it from '{active.name_of(work.branch)}' to "
            f"review '{target.name}'; the next `git review push` shares that move"
        )
    if target.created:
        active.activate(ctx, target)
    return target


def _move(
    writer: Writer,
    threads: Collection[ThreadState],
    rounds: Collection[RoundState],
    source: ReviewState,
    target: ReviewState,
    branch: str,
) -> None:
    latest = max((thread.clock for thread in threads), default=0)
    for thread in threads:
        writer.establish(target, thread.private)
        event = Transfer(**writer.stamp(target.id, after=latest), thread=thread.id, branch=branch)
        writer.add(event, thread.private)
    for round in rounds:
        writer.establish(target, round.private)
        clock = writer.stamp(target.id)["clock"]
        writer.add(replace(round.event, review=target.id, clock=clock), round.private)
        writer.add(Withdraw(**writer.stamp(source.id), round=round.event.round), round.private)

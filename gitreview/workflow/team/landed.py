"""Close the reviews whose work has reached its target, however it was merged."""

from collections import defaultdict
from contextlib import suppress

import msgspec

from gitreview.git.branches import log
from gitreview.model.errors import RepositoryError
from gitreview.model.events import Author, CloseReview, Merge, Retarget, read_timestamp
from gitreview.model.state import RequestState, ReviewState
from gitreview.store import queries
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import Writer, ids_in_parts
from gitreview.workflow.team.recognising import Sought, recognise

_SEARCHED = "searched.json"


def close_landed(ctx: Context, remote: str | None, only: str | None = None) -> list[str]:
    """Look in a remote's copies of the targets or, with no remote, in ours. Returns names."""
    closed: dict[str, str] = {}
    # Without an identity or write access, the next clone to fetch will do it.
    with suppress(RepositoryError):
        # A child has a new target once its parent has landed, and may be in that already.
        while True:
            has_moved, found = _retarget_orphans(ctx), _find(ctx, remote, only)
            # A fetched event with the highest clock can keep a review open, whatever we write.
            if not (has_moved or found.keys() - closed.keys()):
                break
            with ctx.store.writing():
                for id in [id for id in found if id not in closed]:
                    review = queries.load_review(ctx.store, id)
                    close(ctx, review, found[id])
                    closed[id] = review.name
    return list(closed.values())


def close(ctx: Context, review: ReviewState, merge: Merge, by: Author | None = None) -> None:
    """With no `by`, only from what git records, so that clones which each notice it agree."""
    if review.merged:
        return
    writer, commit, when = Writer(ctx), log.commit(ctx.repo, merge.commit), None
    if by is None:
        # A fast-forward leaves no trace of who made it.
        by = Author("Someone") if merge.commit == merge.head else Author(*commit.committer)
        when = max(read_timestamp(commit.committed) or "", review.updated)
    for ids in ids_in_parts([t for t in review.threads if not (t.private or t.resolved)]):
        stamp = writer.stamp(review.id, author=by, ts=when)
        writer.add(CloseReview(**stamp, threads=ids, reason="merged", merged=merge), private=False)
    writer.commit("Close a merged review")
    _retarget_orphans(ctx)


def _retarget_orphans(ctx: Context) -> bool:
    """Give each request whose parent has landed that parent's target."""
    children = {
        review.id: review.request.parent
        for review in queries.open_requests(ctx.store)
        if review.request and review.request.parent
    }
    parents = {r.id: r for r in queries.summaries(ctx.store, set(children.values())) if r.merged}
    if not parents:
        return False
    with ctx.store.writing():
        writer = Writer(ctx)
        for id, parent in ((id, parents.get(parent)) for id, parent in children.items()):
            entries = queries.header_entries(ctx.store, [id]) if parent else ()
            done = {e.landed for _, e, _ in entries if isinstance(e, Retarget)}
            if parent and parent.id not in done and parent.request and parent.merged:
                move = Retarget(
                    **writer.stamp(id),
                    landed=parent.id,
                    target=parent.request.target,
                    parent=parent.request.parent,
                    after=parent.merged.head,
                )
                writer.add(move, private=False)
        writer.commit("Follow a landed parent")
    return writer.count > 0


def _find(ctx: Context, remote: str | None, only: str | None) -> dict[str, Merge]:
    """Each commit of a target is searched once for a request, as the last tip is remembered."""
    repo, file = ctx.repo, ctx.store.folder.path / _SEARCHED
    tips = repo.branches_on(remote) if remote else repo.head.branches
    searched: dict[str, str] = {}
    with suppress(OSError, msgspec.DecodeError):
        searched = msgspec.json.decode(file.read_bytes(), type=dict[str, str])
    reached, wanted = {}, defaultdict(list)
    for review in queries.open_requests(ctx.store):
        request = review.request if only in (None, review.id) else None
        if request and request.base and (tip := tips.get(request.target)):
            heads = _heads(ctx, request, tips.get(request.branch))
            key = " ".join((review.id, request.target, *heads))
            floor = next(filter(repo.objects.has, [searched.get(key, request.base)]), request.base)
            if heads and repo.objects.has(request.base):
                reached[key] = tip
                if floor != tip:
                    wanted[tip].append(Sought(review.id, request.base, tuple(heads), floor))
    found = {id: m for tip, each in wanted.items() for id, m in recognise(repo, tip, each).items()}
    reached = {key: tip for key, tip in reached.items() if key.partition(" ")[0] not in found}
    if reached != searched and only is None:
        with suppress(OSError):
            ctx.store.folder.replace(_SEARCHED, msgspec.json.encode(reached))
    return found


def _heads(ctx: Context, request: RequestState, copy: str | None) -> list[str]:
    """The requested commit, then the branch's later tips, which may be what was merged."""
    repo, local = ctx.repo, ctx.repo.head.branches.get(request.branch)
    if not repo.objects.has(request.head):
        return []
    if local in (request.head, copy) or not (local and repo.is_ancestor(request.head, local)):
        local = None
    return list(dict.fromkeys(filter(None, (request.head, copy, local))))

"""Which code a review is about, when that may not be what is checked out here."""

from gitreview.checkout.files import CommitFiles, current_files
from gitreview.git.branches import reflog, versions
from gitreview.model.errors import NotFound
from gitreview.model.state import Party, ReviewState
from gitreview.store import queries
from gitreview.workflow.core import active
from gitreview.workflow.core.context import Context


def files(ctx: Context, at: str | None = None, review: ReviewState | None = None) -> CommitFiles:
    """The files at a revision, else those of the chosen or active review.

    One that has not begun cannot be looked up, so a caller who has the `review` may give it.
    """
    if at is not None or ctx.chosen is None:
        return current_files(ctx, at and _known_as(ctx, at))
    return files_of(ctx, review or active.active(ctx))


def files_of(ctx: Context, review: ReviewState) -> CommitFiles:
    """A requested branch's last commit if it is not checked out here, else the work tree."""
    return CommitFiles(ctx, head_of(ctx, review)) if is_away(ctx, review) else current_files(ctx)


def is_away(ctx: Context, review: ReviewState) -> bool:
    if review.request is None:
        return False
    if review.request.is_pulled:
        return _is_pull_away(ctx, review, review.request.head)
    branch = ctx.repo.head.branch
    is_own = branch != review.request.target and active.of_checkout(ctx).id in review.ids
    return not is_own


def may_be_checked_out(ctx: Context, review: ReviewState) -> bool:
    """Whether HEAD can stand for the requested branch, perhaps under another name."""
    repo, request = ctx.repo, review.request
    assert request
    if repo.head.branch in (request.branch, request.target):
        return repo.head.branch == request.branch
    heads = (each.head for each in review.versions)
    return role(ctx, review) == "author" or any(repo.is_ancestor(h, "HEAD") for h in heads)


def _is_pull_away(ctx: Context, review: ReviewState, head: str) -> bool:
    """A fork's branch may be named like its target, and a CI job is on a trial merge."""
    repo = ctx.repo
    if active.of_checkout(ctx).id in review.ids or not repo.objects.has(head):
        return False
    return repo.head.branch is not None or not repo.is_ancestor(head, "HEAD")


def role(ctx: Context, review: ReviewState) -> Party | None:
    """The caller's part, which only a request makes known. An agent has its person's."""
    if review.request is None:
        return None
    author = review.request.author.person
    return "author" if author == ctx.caller.person or author in ctx.emails else "reviewer"


def is_awaited(ctx: Context, review: ReviewState) -> bool:
    """Whether teammates wait for what is shared in it, which they get only after a push."""
    return bool(review.request and not review.request.is_pulled and ctx.repo.remotes)


def choose_by_branch(ctx: Context, at: str | None, *, if_requested: bool = False) -> None:
    """If `at` names another branch than this one, the command is about that branch's review."""
    branch = ctx.repo.branch_named(_known_as(ctx, at)) if at and ctx.chosen is None else None
    if branch and branch != ctx.repo.head.branch:
        review = active.of_branch(ctx, branch)
        if review and review.phase == "open" and (review.request or not if_requested):
            ctx.chosen = review.id
        elif not if_requested:
            ctx.chosen = branch


def _known_as(ctx: Context, at: str) -> str:
    """As with `git switch`, a branch that only one remote has needs no remote's name."""
    remotes = [remote for remote, name, _ in ctx.repo.remote_branches if name == at]
    is_only_remote = len(remotes) == 1 and not ctx.repo.find_commit(at)
    return f"{remotes[0]}/{at}" if is_only_remote else at


def branch_holding(ctx: Context, revision: str) -> str | None:
    """For a commit that is not in HEAD's history: the nearest branch with it and an open review."""
    repo, known = ctx.repo, _known_as(ctx, revision)
    commit = repo.commit(known)
    if ctx.chosen is not None or repo.is_ancestor(commit, "HEAD"):
        return None
    if repo.branch_named(known):
        return revision
    from gitreview.git.branches import log

    others = log.branches_with(repo, commit) - {repo.head.branch}
    reviews = ((name, active.of_branch(ctx, name)) for name in others)
    names = {name for name, review in reviews if review and review.phase == "open"}
    tips = {name: tip for name, tip in repo.head.branches.items() if name in names}
    tips |= {f"{remote}/{name}": tip for remote, name, tip in repo.remote_branches if name in names}
    holding = {ref: tip for ref, tip in tips.items() if repo.is_ancestor(commit, tip)}
    # In a stack, the branches above hold it too.
    distance = {ref: len(log.parents(repo, tip, commit)) for ref, tip in holding.items()}
    return min(distance, key=distance.__getitem__, default=None)


def head_of(ctx: Context, review: ReviewState) -> str:
    """The newest commit of a requested branch that this clone knows of, fetched if need be."""
    repo, request = ctx.repo, review.request
    assert request
    if review.merged:
        return version(ctx, review.merged.head or request.head)
    if request.is_pulled:
        return version(ctx, request.head)
    local = repo.head.branches.get(request.branch)
    # A local branch of that name may be anything, unless it goes on from the request.
    is_own = local is not None and (local == request.head or repo.is_ancestor(request.head, local))
    copies = {tip for _, name, tip in repo.remote_branches if name == request.branch}
    for copy in (tip for tip in repo.tips_of(request.branch) if tip in copies):
        if copy != request.head and _was_pushed_since(ctx, review, copy, is_own):
            return copy
    return local if local and is_own else version(ctx, request.head)


def head_for_caller(ctx: Context, review: ReviewState) -> str:
    """As `head_of`, unless the checkout has commits that it lacks and that are the next version."""
    repo, newest = ctx.repo, head_of(ctx, review)
    here = None if is_away(ctx, review) else repo.head.commit
    if here is None or here == newest or repo.is_ancestor(here, newest):
        return newest
    assert review.request
    is_rewritten_here = role(ctx, review) == "author" and newest == review.request.head
    return here if is_rewritten_here or repo.is_ancestor(newest, here) else newest


def _was_pushed_since(ctx: Context, review: ReviewState, copy: str, is_local: bool) -> bool:
    """Perhaps by force. If not, our copy of the remote's branch is older than the request."""
    repo, request = ctx.repo, review.request
    assert request
    if repo.is_ancestor(request.head, copy):
        return True
    return not (
        queries.candidates(ctx.store, "commit", [copy])
        or any(repo.is_ancestor(copy, each.head) for each in review.versions)
        or (is_local and copy in reflog.tips_it_had(repo, f"refs/heads/{request.branch}"))
    )


def version(ctx: Context, commit: str) -> str:
    """A commit that was put up for review, once this clone has it."""
    if versions.fetch_lacking(ctx.repo, [commit]):
        raise NotFound(
            "version_unavailable",
            f"commit {commit[:7]} of the request is not here, and no remote gave it",
            "Check the connection with `git fetch`, or ask its author to run `git review request`.",
        )
    return commit

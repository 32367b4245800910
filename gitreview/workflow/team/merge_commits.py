"""Make the commits that bring a request's work into its target."""

from gitreview.checkout.base import base_of
from gitreview.git.branches import committing, log
from gitreview.git.repository import Repository
from gitreview.git.trees.merging import merge_trees
from gitreview.model.errors import Refused, first_few
from gitreview.model.requests import MergeMethod
from gitreview.model.state import RequestState, ReviewState
from gitreview.workflow.core.context import Context
from gitreview.workflow.team import standing


def make(
    ctx: Context, review: ReviewState, onto: str, head: str, method: MergeMethod | None
) -> str:
    """The target's next tip. No ref is moved."""
    repo, request = ctx.repo, review.request
    assert request
    parents = log.parents(repo, head, onto)
    is_ahead = bool(parents) and onto == log.first_parents(head, parents)[-1]
    is_straight = all(len(each) == 1 for each in parents.values())
    # In a stack the base is not git's: the parent's commits may have been squashed.
    fork = base_of(ctx.store, review, head).commit if request.parent or request.after else None
    base = repo.merge_base(head, onto, *filter(None, [fork])) or onto
    if base == onto and is_ahead and (method is None or (method == "rebase" and is_straight)):
        return head
    if base != onto and method in (None, "no-ff") and repo.is_ancestor(onto, base):
        # As when a parent dropped its last commit before it landed.
        raise Refused(
            "unreviewed_commits",
            f"'{request.branch}' is built on {base[:7]}, which is neither in its review nor in "
            f"'{request.target}'",
            "Nothing was changed. `--squash` or `--rebase` merges only its own work.",
        )
    tree = _merged(repo, request, base, onto, head)
    if tree == repo.objects.tree_id(onto):
        raise Refused(
            "nothing_to_merge",
            f"'{request.target}' has every change of '{request.branch}' already",
            "Tell the user."
            if ctx.caller.agent
            else f"End it with `git review close {review.id}`.",
        )
    own = log.commits(repo, "--no-merges", head, f"^{base}", f"^{onto}")
    approvers = (approval.author for approval in standing.approvals_of(ctx, review, head))
    trailers = [
        f"Reviewed-by: {by.name} <{by.email}>" for by in approvers if by.email and not by.agent
    ]
    trailers.append(f"Review: {review.id}")
    if method == "rebase":
        return _rebased(repo, request, own, onto, tree, trailers)
    if method == "squash":
        author, *others = dict.fromkeys(c.author for c in own or [log.commit(repo, head)])
        trailers[:0] = (f"Co-authored-by: {name} <{email}>" for name, email in others)
        message = committing.with_trailers(repo, f"{request.title}\n\n{request.body}", trailers)
        return committing.commit(repo, tree, onto, message=message, author=author)
    text = f"Merge '{request.branch}': {request.title}\n\n{request.body}"
    return committing.commit(
        repo, tree, onto, head, message=committing.with_trailers(repo, text, trailers)
    )


def _rebased(
    repo: Repository,
    request: RequestState,
    own: list[log.Commit],
    onto: str,
    tree: str,
    trailers: list[str],
) -> str:
    tip = onto
    for commit in own:
        step = _merged(repo, request, (commit.parents or [onto])[0], tip, commit.id)
        if step != repo.objects.tree_id(tip):
            message = committing.with_trailers(repo, commit.message, trailers)
            tip = committing.commit(repo, step, tip, message=message, author=commit)
    if repo.objects.tree_id(tip) != tree:
        raise Refused(
            "merge_conflict",
            f"a rebase would lose changes that were made in merge commits of '{request.branch}'",
            "Nothing was changed. Merge it without `--rebase`.",
        )
    return tip


def _merged(repo: Repository, request: RequestState, base: str, ours: str, theirs: str) -> str:
    tree, conflicts = merge_trees(repo, base, ours, theirs)
    if tree is None:
        raise Refused(
            "merge_conflict",
            f"'{request.branch}' conflicts with '{request.target}' in {first_few(conflicts)}",
            f"Nothing was changed. Its author rebases it on '{request.target}' or merges that in, "
            "and runs `git review request` again.",
        )
    return tree

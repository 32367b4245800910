"""Choose the branch that a request's work is to be merged into."""

from typing import NamedTuple

from gitreview.checkout import stacks
from gitreview.checkout.base import request_tips
from gitreview.model.errors import NotFound, Refused
from gitreview.model.state import ReviewState
from gitreview.store import queries
from gitreview.workflow.core.context import Context


class Target(NamedTuple):
    branch: str
    parent: str | None = None
    after: str | None = None


def choose(ctx: Context, review: ReviewState, branch: str, head: str, given: str | None) -> Target:
    to = _find(ctx, review, branch, head, given)
    if to.branch == branch:
        raise Refused(
            "nothing_to_review",
            f"'{branch}' is the branch that the work would be merged into",
            "Put the work on a branch with `git switch -c NAME`, or give another `--target`.",
        )
    return to


def _find(ctx: Context, review: ReviewState, branch: str, head: str, given: str | None) -> Target:
    repo, earlier = ctx.repo, review.request
    if earlier and given is None:
        return Target(earlier.target, earlier.parent, earlier.after)
    # A base that was chosen with `start --base` says where the work goes, if it is a branch.
    chosen = given or (review.base if review.base and repo.branch_named(review.base) else None)
    name = repo.default_branch
    if chosen is not None:
        name = chosen if repo.tips_of(chosen) else repo.branch_named(chosen)
    if name is None or not repo.tips_of(name):
        cause = f"'{given}' is no branch here" if given else "no default branch is known"
        hint = "Name the branch to merge into with `--target`. `git branch -a` lists them."
        raise NotFound("unknown_target", cause, hint)
    requested = {r.request.branch: r for r in queries.open_requests(ctx.store) if r.request}
    if name != repo.default_branch and name in requested:
        return Target(name, requested[name].id)
    parent = stacks.parent_of(ctx.store, branch, head, request_tips(repo, name))
    if parent and (below := parent.review.request):
        if merge := parent.review.merged:
            # The parent's work is left out only of a request whose target has it.
            if any(repo.is_ancestor(merge.commit, tip) for tip in repo.tips_of(name)):
                return Target(name, after=parent.fork)
            above = requested.get(below.target)
            is_alive = repo.tips_of(below.target) and (above or not below.parent)
            if is_alive and chosen is None and below.target != branch:
                return Target(below.target, above.id if above else None, parent.fork)
        elif chosen is None:
            return Target(below.branch, parent.review.id, parent.fork)
    return Target(name)

"""End a review by merging it.

Only the push changes anything that others see, and it happens at once or not at all. Whatever
comes after it can be done by a second run, which finds the work in the target.
"""

from contextlib import suppress
from typing import get_args

from gitreview.git.branches import switching, transfer
from gitreview.model import views
from gitreview.model.errors import InvalidInput, NotFound, Refused, RemoteError
from gitreview.model.events import Merge
from gitreview.model.requests import MergeMethod
from gitreview.model.state import RequestState, ReviewState
from gitreview.workflow.core import active, kept_versions, remotes, reviewed
from gitreview.workflow.core.context import Context
from gitreview.workflow.gate import checking, policies
from gitreview.workflow.rounds import checking as without_policy
from gitreview.workflow.team import exchanging, landed, merge_commits


def merge(ctx: Context, name: str | None, method: MergeMethod | None, push: bool) -> views.Merged:
    if method not in (None, *get_args(MergeMethod)):
        hint = "Use squash, rebase or no-ff."
        raise InvalidInput("bad_options", f"'{method}' is no way to merge", hint)
    if not ctx.may_sign:
        message = "nothing is merged from a program that an agent started"
        raise Refused("not_for_agents", message, "Run `git review merge` in your own terminal.")
    _ = ctx.author
    repo, ctx.chosen = ctx.repo, name or ctx.chosen
    source = remotes.home(repo)
    remote = source if push else None
    if remote:
        exchanging.fetch(ctx, remote)
        _fetch_both(ctx, remote)
    else:
        exchanging.fetch_if_possible(ctx, source)
        # Other work in our own copy of a target may be there only to be tried out.
        landed.close_landed(ctx, None, only=requested(ctx)[0].id if source else None)
    review, request = requested(ctx)
    ctx.chosen = review.id
    if active.later_work(ctx, review):
        ctx.warn(f"this was merged before, and '{request.branch}' has since had other commits")
    if not (done := review.merged):
        done = _land(ctx, review, request, method, remote)
        with ctx.store.writing():
            landed.close(ctx, active.with_threads(ctx, review), done, ctx.author)
    if remote:
        _share(ctx, remote, review, request.target, done)
    elif source:
        _say_what_to_push(ctx, source, request.target, done)
    return views.Merged(review.name, done.commit, request.target, pushed=remote is not None)


def _say_what_to_push(ctx: Context, remote: str, target: str, done: Merge) -> None:
    tip = ctx.repo.branches_on(remote).get(target)
    if not (tip and ctx.repo.is_ancestor(done.commit, tip)):
        ctx.warn(
            f"your next push of reviews says that this is merged, so push '{target}' first. "
            "Without `--no-push`, this command does both"
        )


def _fetch_both(ctx: Context, remote: str) -> None:
    """A plain fetch only warns if it cannot get the branches."""
    request = requested(ctx)[1]
    fetched = transfer.fetch(ctx.repo, remote, {request.branch, request.target})
    if fetched.has_moved:
        landed.close_landed(ctx, remote)
    review, now = requested(ctx)
    # A push would make it again from our old copy, and the work would land where nobody looks.
    if now.target in fetched.gone and not review.merged:
        raise _no_target(now.target, remote)


def requested(ctx: Context) -> tuple[ReviewState, RequestState]:
    review = active.with_threads(ctx, active.active(ctx))
    if review.request is None:
        raise Refused(
            "no_request",
            f"nobody has asked for review '{review.name}' to be merged",
            "Its author runs `git review request`. To merge another: `git review merge NAME`.",
        )
    if review.request.is_pulled:
        hint = "Merge it on its forge. `git review pr pull` then closes the review."
        raise Refused("no_request", f"review '{review.name}' is a pull request's", hint)
    if review.phase != "open" and not review.merged:
        hint = f"Open it again with `git review reviews reopen {review.id}`."
        raise Refused("review_closed", f"review '{review.name}' is closed", hint)
    return review, review.request


def _land(
    ctx: Context,
    review: ReviewState,
    request: RequestState,
    method: MergeMethod | None,
    remote: str | None,
) -> Merge:
    onto, head = _target_tip(ctx, request.target, remote), _branch_tip(ctx, review, remote)
    if target := policies.protection(ctx.repo, request.target, onto):
        commit = merge_commits.make(ctx, review, onto, head, method)
        _refuse(ctx, review, checking.of_commit(ctx, target, review, commit, head))
    else:
        _refuse(ctx, review, without_policy.check(ctx, True, head).reasons)
        commit = merge_commits.make(ctx, review, onto, head, method)
        if request.target == ctx.repo.default_branch:
            policies.check_readable(ctx.repo, commit)
    with ctx.store.writing():
        kept_versions.keep(ctx, head)
    if remote:
        _push(ctx, remote, request.target, onto, commit)
    else:
        local = ctx.repo.head.branches.get(request.target)
        switching.fast_forward(ctx.repo, request.target, local, commit)
    return Merge(commit, onto, head)


def _refuse(ctx: Context, review: ReviewState, found: list[views.Finding]) -> None:
    if reasons := checking.for_caller(ctx, found):
        message = "; ".join(reason.message for reason in reasons)
        hints = " ".join(dict.fromkeys(reason.hint for reason in reasons[-3:]))
        raise Refused(reasons[0].code, f"'{review.name}' cannot be merged: {message}", hints)


def _target_tip(ctx: Context, target: str, remote: str | None) -> str:
    """The remote's copy or, for a merge that stays here, the newest that this clone has."""
    repo = ctx.repo
    tips = (
        list(filter(None, [repo.branches_on(remote).get(target)]))
        if remote
        else repo.tips_of(target)
    )
    if not tips:
        raise _no_target(target, remote)
    if newest := next((t for t in tips if all(repo.is_ancestor(o, t) for o in tips)), None):
        return newest
    message = f"'{target}' here and its remote copy have each gone their own way"
    raise Refused("diverged", message, "Bring them together with `git pull`, then merge again.")


def _no_target(target: str, remote: str | None) -> NotFound:
    where = f"on {remote}" if remote else "here"
    hint = "Its author chooses another with `git review request --target BRANCH`."
    return NotFound("unknown_target", f"there is no branch '{target}' {where}", hint)


def _branch_tip(ctx: Context, review: ReviewState, remote: str | None) -> str:
    """What others can see. A deleted branch is merged as it was last seen or requested."""
    request, repo = review.request, ctx.repo
    assert request
    head = reviewed.head_of(ctx, review)
    if remote and head != request.head and not repo.is_on_remote(head, remote):
        ctx.warn(f"commits of '{request.branch}' that were never pushed are left out")
        return request.head
    return head


def _push(ctx: Context, remote: str, target: str, onto: str, commit: str) -> None:
    if policies.protection(ctx.repo, target, onto):
        # The remote's hook must find the statements there, and so must `verify`.
        exchanging.push(ctx, remote)
    try:
        transfer.push(ctx.repo, remote, commit, target)
    except RemoteError as error:
        with suppress(RemoteError):
            transfer.fetch(ctx.repo, remote, {target})
        tip = ctx.repo.branches_on(remote)[target]
        if tip == onto and not isinstance(error, transfer.Behind):
            raise
        # If the answer was lost, the push may have gone through.
        if not ctx.repo.is_ancestor(commit, tip):
            message = f"someone else pushed to '{target}' first"
            hint = "Nothing was changed. Run the same command again."
            raise RemoteError("lost_race", message, hint) from error


def _share(ctx: Context, remote: str, review: ReviewState, target: str, done: Merge) -> None:
    repo = ctx.repo
    transfer.fetch(repo, remote, {target})
    tip, local = repo.branches_on(remote).get(target), repo.head.branches.get(target)
    if tip and not repo.is_ancestor(done.commit, tip):
        if tip != done.onto or not (local and repo.is_ancestor(done.commit, local)):
            raise Refused(
                "not_pushed",
                f"the review was merged as {done.commit[:7]}, which '{target}' on {remote} lacks",
                f"Whoever merged it with `--no-push` pushes '{target}' with git.",
            )
        if protected := policies.protection(repo, target, tip):
            # A veto may have come since it was merged here.
            head = done.head or done.commit
            _refuse(ctx, review, checking.of_commit(ctx, protected, review, done.commit, head))
        _push(ctx, remote, target, tip, done.commit)
        tip = done.commit
    try:
        exchanging.push(ctx, remote)
    except RemoteError as error:
        ctx.warn(f"{error.message}. The merge is done; `git review push` tells the others")
    if tip and local and local != tip and repo.is_ancestor(local, tip):
        _follow(ctx, target, local, tip)


def _follow(ctx: Context, target: str, local: str, tip: str) -> None:
    """Bring our copy of the target up to date, unless someone may be working in it."""
    root = switching.checkouts(ctx.repo).get(target)
    if root is None or (root == ctx.repo.root and not switching.has_edits(root)):
        with suppress(Refused):
            return switching.fast_forward(ctx.repo, target, local, tip)
    if root == ctx.repo.root:
        ctx.warn(f"'{target}' here was not moved, as you have work in it; `git pull` moves it")
    return None

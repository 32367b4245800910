"""Get a review's branch."""

from pathlib import Path

from msgspec.structs import asdict

from gitreview.git.branches import reflog, switching
from gitreview.model import paths, views
from gitreview.model.errors import NotFound, Refused
from gitreview.model.state import ReviewState
from gitreview.store import queries
from gitreview.workflow.core import active, remotes, reviewed, to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.team import exchanging


def checkout(ctx: Context, name: str, worktree: str | None) -> views.CheckedOut:
    repo, ctx.chosen = ctx.repo, name
    remote = remotes.home(repo)
    exchanging.fetch_if_possible(ctx, remote, also=[name])
    review = active.active(ctx)
    branch = _branch_of(ctx, review)
    if branch != name and not review.request:
        exchanging.fetch_if_possible(ctx, remote, also=[branch])
    commit = _commit_for(ctx, review, branch, remote)
    root = repo.folder / worktree if worktree else repo.root
    _check_free(ctx, branch, commit, in_new_folder=bool(worktree))
    assert root
    if worktree:
        switching.add_worktree(repo, root, branch, commit)
    elif (branch, commit) != (repo.head.branch, repo.head.commit):
        switching.switch(repo, branch, commit)
    repo.forget_branches()
    if remote and branch in repo.branches_on(remote):
        switching.track(repo, branch, remote)
    if review.created:
        repo.configure("--replace-all", f"branch.{branch}.review", review.id)
    view = to_view.review(queries.summarise(active.with_threads(ctx, review)), active=True)
    return views.CheckedOut(
        **asdict(view), branch=active.name_of(branch), worktree=str(root.resolve())
    )


def _branch_of(ctx: Context, review: ReviewState) -> str:
    request = review.request
    if review.pull and (request is None or request.is_pulled):
        hint = f"Get it with `git review pr checkout {review.pull.number}`."
        raise NotFound("unknown_branch", f"review '{review.name}' is a pull request's", hint)
    branch = paths.to_native((request.branch if request else review.branch) or review.name)
    if not switching.is_branch_name(ctx.repo, branch) or (request and branch == request.target):
        hint = f"Read it where you are: `git review diff --review {review.id}`."
        raise NotFound("unknown_branch", f"review '{review.name}' has no branch to get", hint)
    return branch


def _commit_for(ctx: Context, review: ReviewState, branch: str, remote: str | None) -> str:
    """The newest commit, unless the local branch goes on from it."""
    repo, local = ctx.repo, ctx.repo.head.branches.get(branch)
    if review.request:
        newest: str | None = reviewed.head_of(ctx, review)
    else:
        newest = repo.branches_on(remote or "").get(branch) or local
    if newest is None:
        hint = "Ask its author to run `git review request`, which pushes it."
        raise NotFound("unknown_branch", f"branch '{branch}' was never pushed, or is gone", hint)
    if local is None or repo.is_ancestor(newest, local):
        return local or newest
    pushed = reflog.tips_it_had(repo, f"refs/remotes/{remote}/{branch}")
    kept = [newest, *(version.head for version in review.versions), *pushed]
    if any(repo.is_ancestor(local, commit) for commit in dict.fromkeys(kept)):
        return newest
    raise Refused(
        "local_work",
        f"your branch '{branch}' has commits that the review's lacks",
        f"Keep them under another name with `git branch -m {branch} NAME`, then try again.",
    )


def _check_free(ctx: Context, branch: str, commit: str, in_new_folder: bool) -> None:
    repo, head = ctx.repo, ctx.repo.head
    holder: Path | None = switching.checkouts(repo).get(branch)
    if holder and (in_new_folder or holder != repo.root):
        switching.check_not_deleted(holder, branch)
        raise Refused(
            "branch_in_use", f"'{branch}' is checked out in {holder}", "Work on it there."
        )
    if in_new_folder or (branch, commit) == (head.branch, head.commit):
        return
    hint = "Or check the review out elsewhere, with `--worktree DIR`."
    ctx.require_tree("Give a folder for the checkout with `--worktree DIR`.")
    # Git would carry edits along, and they would pass for the author's.
    if repo.root and switching.has_edits(repo.root):
        raise Refused("local_work", "you have uncommitted changes", f"Commit or stash them. {hint}")
    if head.branch is None and head.commit and not switching.is_on_a_ref(repo, head.commit):
        message = "HEAD has commits that are on no branch"
        raise Refused("local_work", message, f"Keep them with `git branch NAME`. {hint}")

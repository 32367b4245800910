"""Read a review in the worktree that has its branch, as only that has its uncommitted work."""

import copy
from contextlib import suppress
from pathlib import Path

from gitreview.git.branches import switching
from gitreview.git.repository import Repository
from gitreview.model.errors import ReviewError
from gitreview.service import team
from gitreview.service.service import Service
from gitreview.workflow.core import active
from gitreview.workflow.core.context import Context


def holding(service: Service, review: str) -> Service:
    """The service in that worktree. If there is none, or it will not do, the same service."""
    # Most clones have one worktree, and need not wait for git to say so.
    if not (service.common_dir / "worktrees").is_dir():
        return service
    with suppress(ReviewError):
        if root := service.session.on(review).read(other_with_the_branch):
            session = copy.copy(service.session)
            session.repo = Repository(root, inherit=False)
            other = team.unattended(Service(session), session.options.warn)
            # The folder may be another repository's by now, or have a name of its own to write in.
            if (other.common_dir, other.caller) == (service.common_dir, service.caller):
                return other
    return service


def other_with_the_branch(ctx: Context) -> Path | None:
    repo = ctx.repo
    if ctx.chosen is None or not (repo.common_dir / "worktrees").is_dir():
        return None
    review = active.active(ctx)
    branch = review.request.branch if review.request else review.branch
    if review.phase != "open" or not branch or branch == repo.head.branch:
        return None
    return of_branches(repo).get(branch)


def of_branches(repo: Repository) -> dict[str, Path]:
    """The other worktrees, by the branch that each has."""
    found = switching.checkouts(repo) if (repo.common_dir / "worktrees").is_dir() else {}
    return {branch: root for branch, root in found.items() if root != repo.root and root.is_dir()}

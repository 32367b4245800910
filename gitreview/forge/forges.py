"""Choose the forge that a pull request is on. No other module of the engine knows of one."""

from contextlib import AbstractContextManager

from gitreview.forge.github import locate
from gitreview.forge.protocol import Forge, Notify
from gitreview.model.events import Pull
from gitreview.workflow.core import active
from gitreview.workflow.core.context import Context


def find(ctx: Context, given: str | Pull | None, notify: Notify) -> AbstractContextManager[Forge]:
    """The pull request that the user names, or else that of the active review or the branch."""
    review, branch = active.active(ctx), ctx.repo.head.branch
    if branch and ctx.chosen is None and not review.created:
        # Threads are still answered after the merge, when the branch may have gone on.
        review = active.last_of_branch(ctx, branch) or review
    return locate.find(ctx.repo, given, review, notify)

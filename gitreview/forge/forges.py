"""Choose the forge that a pull request is on. No other module of the engine knows of one."""

from contextlib import AbstractContextManager

from gitreview.forge.github import locate
from gitreview.forge.protocol import Forge, Notify
from gitreview.model.events import Pull
from gitreview.workflow.core import active
from gitreview.workflow.core.context import Context


def find(ctx: Context, given: str | Pull | None, notify: Notify) -> AbstractContextManager[Forge]:
    """The pull request that the user names, or else that of the active review or the branch."""
    return locate.find(ctx.repo, given, active.active(ctx), notify)

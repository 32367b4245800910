"""What an export may show of a thread."""

from gitreview.model.state import CommentState, ThreadState
from gitreview.workflow.core.context import Context


def disclosed(ctx: Context, thread: ThreadState, private: bool) -> list[CommentState]:
    """Private comments and the caller's drafts only if asked for, and nobody else's drafts."""
    return [c for c in thread.comments if ctx.may_see(c) and (private or not c.private)]


def withheld(ctx: Context, thread: ThreadState, private: bool) -> int:
    return len(disclosed(ctx, thread, True)) - len(disclosed(ctx, thread, private))

"""What an export may show of a thread."""

from collections.abc import Iterable

from gitreview.model.state import CommentState, ThreadState
from gitreview.workflow.core.context import Context


def disclosed(ctx: Context, thread: ThreadState, private: bool) -> list[CommentState]:
    """Private comments and the caller's drafts only if asked for, and nobody else's drafts."""
    return [c for c in thread.comments if ctx.may_see(c) and (private or not c.private)]


def withheld(ctx: Context, thread: ThreadState, private: bool) -> int:
    return len(disclosed(ctx, thread, True)) - len(disclosed(ctx, thread, private))


def undisclosed_files(ctx: Context, paths: Iterable[str | None], private: bool) -> set[str]:
    """Those whose text git keeps out or encrypts, though it may not have when a thread began."""
    return ctx.tree.kept_out(filter(None, paths)) if ctx.tree and not private else set()

"""Keep text for the readers it was begun for: much can happen while it is typed."""

from collections.abc import Callable

from gitreview.model.errors import Refused
from gitreview.workflow.core import active, lookup
from gitreview.workflow.core.context import Context

Guard = Callable[[Context], None]
"""Made when typing begins, and called just before the write."""


def of_review(ctx: Context) -> Guard:
    """For a new thread. It goes to this review, even if another is active by then."""
    review = active.for_new_work(ctx)
    was_private = active.is_private(ctx, review)
    branches = {None, ctx.repo.head.branch, *ctx.repo.head.branches}

    def guard(later: Context) -> None:
        # Shared threads follow the work to a new branch, so this one should too.
        follows_work = not was_private and later.repo.head.branch not in branches
        if review.created and not follows_work and review.id not in active.active(later).ids:
            later.chosen = review.id
        if was_private and not active.is_private(later, active.for_new_work(later)):
            raise _shared_since("review")

    return guard


def of_thread(ctx: Context, id: str) -> Guard:
    was_private = lookup.thread(ctx, id).private

    def guard(later: Context) -> None:
        if was_private and not lookup.thread(later, id).private:
            raise _shared_since("thread")

    return guard


def _shared_since(what: str) -> Refused:
    return Refused(
        "published",
        f"the {what} was private when you began, and is shared now",
        "To share your text too, send it anew.",
    )

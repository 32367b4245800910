"""What an agent should know of the open review, asked for without anyone having begun one."""

from typing import NamedTuple

from gitreview.model import views
from gitreview.workflow import active, present, reading, turns
from gitreview.workflow.session import Session


class Briefing(NamedTuple):
    review: str
    open: int
    waiting: int
    """How many of the open threads await the caller."""
    first: list[views.Thread]
    """The most urgent of those."""


def briefing(session: Session, most: int) -> Briefing | None:
    """None if no review is open. A repository that has no reviews is left as it is."""
    with session.context() as ctx:
        if not any(ctx.store.log.tips()) and not ctx.store.private.exists:
            return None
    with session.reading() as ctx:
        review = active.with_threads(ctx, active.active(ctx))
        if not review.created or review.phase != "open":
            return None
        threads = reading.threads_of(ctx, review)
        waiting = sorted(turns.awaiting(ctx, review, "author"), key=turns.urgency)
        first = present.threads(ctx, waiting[:most]) if waiting[:most] else []
        return Briefing(review.name, sum(t.needs_attention for t in threads), len(waiting), first)

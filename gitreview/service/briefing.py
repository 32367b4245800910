"""What an agent should know of the open review, asked for without anyone having begun one."""

from typing import NamedTuple

from gitreview.model import views
from gitreview.service.service import Service
from gitreview.workflow.core import active, to_view
from gitreview.workflow.threads import reading
from gitreview.workflow.turns import claiming


class Briefing(NamedTuple):
    review: str
    open: int
    waiting: int
    """How many of the open threads await the caller."""
    first: list[views.Thread]
    """The most urgent of those."""


def briefing(service: Service, most: int) -> Briefing | None:
    """None if no review is open. A repository that has no reviews is left as it is."""
    with service.session.context() as ctx:
        if not any(ctx.store.log.tips()) and not ctx.store.private.exists:
            return None
    with service.session.reading() as ctx:
        review = active.with_threads(ctx, active.active(ctx))
        if not review.created or review.phase != "open":
            return None
        threads = reading.threads_of(ctx, review)
        waiting = sorted(claiming.awaiting(ctx, review, "author"), key=claiming.urgency)
        first = to_view.threads(ctx, waiting[:most]) if waiting[:most] else []
        return Briefing(review.name, sum(t.needs_attention for t in threads), len(waiting), first)

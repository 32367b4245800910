"""What an author has yet to be told of a review: others' rounds, and that it has closed."""

from contextlib import suppress

from gitreview.model.errors import ReviewError
from gitreview.model.state import ReviewState, RoundState
from gitreview.store import queries
from gitreview.workflow.core.context import Context

_CLOSED = "closed"


def begin(ctx: Context, review: ReviewState) -> None:
    """From here on, whatever comes is news to the caller, even while it is busy."""
    if _key(ctx, review) not in ctx.memory.read().reported:
        _remember(ctx, review, _old(ctx, review))


def take(ctx: Context, review: ReviewState, told: set[str]) -> tuple[list[RoundState], bool]:
    """New rounds, and whether the closing is new. Each is given once.

    `told` stands in for the worktree's memory where that cannot be written.
    """
    stored = ctx.memory.read().reported.get(_key(ctx, review))
    if review.id not in told:
        told |= {review.id, *(_old(ctx, review) if stored is None else stored)}
    present = _present(ctx, review)
    if stored != present and review.created:
        _remember(ctx, review, present)
    new = set(present) - told
    told.discard(_CLOSED)
    told.update(present)
    return [round for round in review.rounds if round.event.round in new], _CLOSED in new


def _present(ctx: Context, review: ReviewState) -> list[str]:
    theirs = [round.event.round for round in review.rounds if not ctx.is_mine(round.event.author)]
    return theirs + [_CLOSED] * (review.phase != "open")


def _old(ctx: Context, review: ReviewState) -> list[str]:
    """With no memory to go by: all but the rounds that came after the caller last wrote."""
    entries = queries.review_entries(ctx.store, review.id) if review.rounds else ()
    last = max((e.event.clock for e in entries if ctx.is_mine(e.event.author)), default=None)
    later = {r.event.round for r in review.rounds if last is not None and r.event.clock > last}
    return [id for id in _present(ctx, review) if id not in later]


def _remember(ctx: Context, review: ReviewState, told: list[str]) -> None:
    with suppress(ReviewError, OSError), ctx.store.writing(), ctx.memory.editing() as state:
        state.reported[_key(ctx, review)] = told


def _key(ctx: Context, review: ReviewState) -> str:
    return f"{review.id} {ctx.caller.participant}"

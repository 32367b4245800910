"""What a person has made private stays so until they, in this clone, say otherwise.

Other people can close, rename and delete a review, and begin another in its place. None of that
can be undone here, but none of it can take a name out of a review's past. So a review in which no
choice was made has the privacy that was last chosen for any review that shares a name with it.
"""

from collections.abc import Iterable

from gitreview.checkout.files import current_files
from gitreview.model.state import ReviewState, ThreadState
from gitreview.store import queries
from gitreview.workflow.core.context import Context


def is_private(ctx: Context, review: ReviewState) -> bool:
    """Whether new threads in the review stay in this clone."""
    return ctx.repo.flag("review.private") if review.private is None else review.private


def inheriting(ctx: Context, review: ReviewState) -> ReviewState:
    """The review, made private if the last choice among its namesakes was."""
    if review.private is None:
        choices = ((r.privacy_set, r.private) for r in _namesakes(ctx, review) if r.privacy_set)
        review.private = max(choices, default=("", None))[1] or None
    return review


def left_behind(ctx: Context, review: ReviewState) -> list[ThreadState]:
    """Drafts and open private threads in namesakes that someone ended without seeing them."""
    others = _namesakes(ctx, review)
    if not (ended := {id for other in others if other.phase != "open" for id in other.ids}):
        return []
    seen = review.closed_over.union(*(other.closed_over for other in others))
    ids = ctx.store.query(lambda index: index.threads_with_private_events(ended))
    return [
        thread
        for thread in queries.load_threads(ctx.store, ids)
        if thread.review in ended
        and (thread.has_draft or (_is_own_note(thread) and thread.id not in seen))
    ]


def sensitive(ctx: Context, threads: Iterable[ThreadState]) -> set[str]:
    """The ids of the private threads that quote text that git keeps out, or now would."""
    private = [thread for thread in threads if thread.private]
    quoted = [(t.id, at) for t in private for at in (t.anchor, t.fix and t.fix.anchor) if at]
    kept_out = current_files(ctx).kept_out(at for _, at in quoted)
    return {t.id for t in private if t.sensitive} | {id for id, at in quoted if at in kept_out}


def _is_own_note(thread: ThreadState) -> bool:
    return thread.private and thread.needs_attention and thread.opening.origin is None


def _namesakes(ctx: Context, review: ReviewState) -> list[ReviewState]:
    """The headers of the reviews that ever had one of its names, or one of theirs, and so on."""
    found: dict[str, ReviewState] = {}
    known, names = set(review.ids), {review.name, *review.names}
    while ctx.store.has_private_events and (
        new := queries.candidates(ctx.store, "name", names) - known
    ):
        for header in (queries.load_header(ctx.store, id) for id in new):
            found[header.id] = header
            known |= header.ids
            names |= header.names
    return list(found.values())

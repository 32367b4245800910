"""List and show threads."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from gitreview.checkout.files import current_files
from gitreview.checkout.typed_paths import from_root
from gitreview.model import paths, views
from gitreview.model.errors import ReviewError
from gitreview.model.state import Party, ReviewState, ThreadState
from gitreview.store import queries
from gitreview.workflow.core import active, lookup, privacy, reviewed, to_view
from gitreview.workflow.core.context import Context

JSON_VERSION = 1


def review_to_read(ctx: Context) -> ReviewState:
    """The active review with its threads, which becomes the worktree's last."""
    review = active.with_threads(ctx, active.active(ctx))
    if ctx.chosen is None:
        with suppress(ReviewError, OSError):
            active.remember(ctx, review)
    return review


def threads_of(ctx: Context, review: ReviewState) -> list[ThreadState]:
    """The threads that the caller sees in a review.

    One that followed its work to a branch shows here again if that branch ends with it open.
    So does one that was added offline to an earlier review of this name, since closed.
    """
    stranded = [
        thread
        for thread in review.departed
        if thread.needs_attention
        and not ctx.repo.tips_of(paths.to_native(thread.branch or ""))
        and queries.load_header(ctx.store, thread.review).phase == "open"
    ]
    earlier = queries.candidates(ctx.store, "name", [review.name]) - review.ids
    for summary in queries.summaries(ctx.store, earlier) if earlier else ():
        if summary.phase == "open" and summary.name == review.name and summary.open:
            revived = queries.load_review(ctx.store, summary.id).threads
            stranded += (thread for thread in revived if thread.needs_attention)
    found = {t.id: t for t in (*review.threads, *stranded, *privacy.left_behind(ctx, review))}
    threads = sorted(found.values(), key=lambda thread: thread.order)
    return [thread for thread in threads if lookup.visible(ctx, thread)]


def mention_other_drafts(ctx: Context, review: ReviewState) -> None:
    """A draft shows to its writer alone, whom git may know by another email now."""
    threads = (*review.threads, *privacy.left_behind(ctx, review))
    writers = [c.author for t in threads for c in t.comments if c.draft and c.remote is None]
    emails = [w.email for w in writers if w.agent == ctx.caller.agent and not ctx.is_mine(w)]
    for email in sorted(set(emails)):
        ctx.warn(
            f"drafts written as {email} are not shown: {emails.count(email)}. To see and submit "
            f"them, run these commands with GIT_AUTHOR_EMAIL={email}"
        )


def has_own_draft(ctx: Context, thread: ThreadState) -> bool:
    return any(comment.draft and ctx.may_see(comment) for comment in thread.comments)


class Filter(NamedTuple):
    among: Literal["open", "all", "drafts"] = "open"
    waiting: Party | None = None
    source: str | None = None
    priority: str | None = None

    def admits(self, ctx: Context, thread: ThreadState) -> bool:
        is_among = self.among == "all" or thread.needs_attention
        return (
            (has_own_draft(ctx, thread) if self.among == "drafts" else is_among)
            and (self.waiting is None or (thread.waiting_on == self.waiting and not thread.draft))
            and (self.source is None or thread.source.lower() == self.source.lower())
            and (self.priority is None or thread.opening.priority == self.priority.upper())
        )


def listing(ctx: Context, under: Sequence[str], wanted: Filter, at: str | None) -> views.Listing:
    folders = [from_root(ctx, path) for path in under]
    reviewed.choose_by_branch(ctx, at, if_requested=True)
    files = reviewed.files(ctx, at)
    review = review_to_read(ctx)
    if wanted.among == "drafts":
        mention_other_drafts(ctx, review)
    chosen = [thread for thread in threads_of(ctx, review) if wanted.admits(ctx, thread)]
    threads = to_view.threads(ctx, chosen, files)
    if folders:
        threads = [t for t in threads if paths.is_under(t.file or "", *folders)]
    return views.Listing(JSON_VERSION, review.name, review.created, threads)


def show(ctx: Context, id: str, at: str | None) -> views.Thread:
    return to_view.threads(ctx, [lookup.thread(ctx, id)], current_files(ctx, at) if at else None)[0]

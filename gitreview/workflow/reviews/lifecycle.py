"""Start, choose, end and list reviews."""

from shlex import quote

from gitreview.checkout.base import lasting_name
from gitreview.checkout.files import WorkFiles
from gitreview.model import views
from gitreview.model.errors import InvalidInput, NotFound, Refused
from gitreview.model.events import (
    DeleteReview,
    RenameReview,
    ReopenReview,
    SetBase,
)
from gitreview.model.state import ReviewState
from gitreview.store import exchange, queries
from gitreview.workflow.core import active, privacy, reviewed, to_view, uncommitted_work
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import Writer, checked_name, ids_in_parts
from gitreview.workflow.threads import reading


def status(ctx: Context) -> views.Status:
    review = reading.review_to_read(ctx)
    threads = reading.threads_of(ctx, review)
    reading.mention_other_drafts(ctx, review)
    turns = [thread.waiting_on for thread in threads if not thread.draft]
    branch = ctx.repo.head.branch
    known = [r for r in ctx.repo.remotes if r in ctx.store.tips.remotes] or ctx.repo.remotes[:1]
    others = [s for s in queries.summaries(ctx.store) if s.phase == "open" and s.id != review.id]
    summary = queries.summarise(review)
    return views.Status(
        name=review.name,
        branch=branch and active.name_of(branch),
        review=to_view.review(summary, ctx.chosen is None) if review.created else None,
        waiting_on_author=turns.count("author"),
        waiting_on_reviewer=turns.count("reviewer"),
        addressed=sum(thread.is_addressed for thread in threads),
        drafts=sum(c.draft and ctx.may_see(c) for thread in threads for c in thread.comments),
        dismissals=[to_view.dismissal(each) for each in review.dismissals],
        verdicts=[to_view.round(round) for round in review.verdicts()],
        unpushed={remote: exchange.unpushed(ctx.store, remote) for remote in known},
        open_requests=len(queries.open_requests(ctx.store)),
        held_up=summary.is_held_up,
        other_open_reviews=sum(summary.open > 0 for summary in others),
    )


def all_reviews(ctx: Context) -> list[views.Review]:
    """Oldest first."""
    current = active.of_checkout(ctx).id
    summaries = sorted(queries.summaries(ctx.store), key=lambda s: (s.created, s.id))
    return [to_view.review(summary, summary.id == current) for summary in summaries]


def start(ctx: Context, name: str | None, base: str | None, private: bool | None) -> views.Review:
    """Begin a review, or take up the open one of that name, and make it active."""
    writer = Writer(ctx)
    if name is None:
        review = active.for_new_work(ctx)
    else:
        name = checked_name(name, "review's name")
        found = active.find(ctx, name)
        is_open = found is not None and found.phase == "open"
        review = (
            found if found and is_open else active.not_begun(ctx, found.name if found else name)
        )
        _check_code_is_here(ctx, review)
    if private is False and privacy.is_private(ctx, review):
        _check_may_share(ctx, review)
    if private is not None and (private, True) != (review.private, bool(review.privacy_set)):
        writer.set_privacy(review, private)
    writer.admit(review)
    if base is not None and (lasting := lasting_name(ctx.repo, base)) != review.base:
        writer.add(SetBase(**writer.stamp(review.id), base=lasting), not review.shared)
    writer.commit("Start a review")
    active.activate(ctx, review)
    if ctx.tree:
        files = WorkFiles(ctx, ctx.tree)
        uncommitted_work.note(ctx, files, review, files.dirty)
    return _view(ctx, review)


def _check_may_share(ctx: Context, review: ReviewState) -> None:
    if ctx.caller.agent:
        raise Refused(
            "private_review",
            f"review '{review.name}' is private, and only a person may change that",
            "Leave out `--shared`.",
        )
    if review.privacy_set:
        raise Refused(
            "private_review",
            f"review '{review.name}' is private",
            "Share it, with all its threads, by `git review publish`.",
        )


def switch(ctx: Context, name: str) -> views.Review:
    review = active.named(ctx, name)
    _check_code_is_here(ctx, review)
    active.activate(ctx, review)
    return _view(ctx, review)


def _check_code_is_here(ctx: Context, review: ReviewState) -> None:
    """Or comments and verdicts that were meant for a requested branch would be on this one."""
    request = review.request
    if not request or request.is_pulled or review.phase != "open":
        return
    if not reviewed.may_be_checked_out(ctx, review):
        name = quote(review.name)
        raise Refused(
            "other_branch",
            f"review '{review.name}' is of branch '{request.branch}', which is not checked out",
            f"Get it with `git review checkout {name}`, or stay here and add `--review {name}`.",
        )


def close(ctx: Context, name: str | None) -> views.Review:
    writer, review = Writer(ctx), _existing(ctx, name)
    threads = [*review.threads, *privacy.left_behind(ctx, review)]
    if any(reading.has_own_draft(ctx, thread) for thread in threads):
        raise Refused(
            "has_drafts",
            f"you have drafts in review '{review.name}'",
            "Submit or delete them first: `git review list --drafts` shows them.",
        )
    if review.phase == "open" or any(t.private and t.id not in review.closed_over for t in threads):
        writer.close(review, threads)
    writer.commit("Close a review")
    return _view(ctx, review)


def reopen(ctx: Context, name: str | None) -> views.Review:
    writer, review = Writer(ctx), _existing(ctx, name)
    if review.phase != "open":
        _check_free(ctx, review.name, review)
        writer.add(ReopenReview(**writer.stamp(review.id)), not review.shared)
    writer.commit("Reopen a review")
    return _view(ctx, review)


def rename(ctx: Context, name: str | None, new_name: str) -> views.Review:
    writer, review = Writer(ctx), _existing(ctx, name)
    new_name = checked_name(new_name, "review's name")
    was_active = active.of_checkout(ctx).id == review.id
    if new_name != review.name:
        _check_free(ctx, new_name, review)
        writer.add(RenameReview(**writer.stamp(review.id), name=new_name), not review.shared)
    writer.commit("Rename a review")
    if was_active:
        active.activate(ctx, review)
    return _view(ctx, review)


def delete(ctx: Context, name: str) -> views.Review:
    writer, review = Writer(ctx), _existing(ctx, name)
    comments = (comment for thread in review.threads for comment in thread.comments)
    if ctx.caller.agent and not all(ctx.is_mine(comment.author) for comment in comments):
        raise Refused(
            "not_yours",
            f"review '{review.name}' holds others' comments, which an agent may not delete",
            "Leave that to the user.",
        )
    for private in (False, True):
        threads = [t for t in review.threads if t.private == private or (private and t.has_draft)]
        if threads or private != review.shared:
            for ids in ids_in_parts(threads):
                writer.add(DeleteReview(**writer.stamp(review.id), threads=ids), private)
    writer.commit("Delete a review")
    review.phase = "deleted"
    return to_view.review(queries.summarise(review), active=False)


def _existing(ctx: Context, name: str | None) -> ReviewState:
    review = active.active(ctx) if name is None else active.named(ctx, name)
    if not review.created:
        raise NotFound(
            "unknown_review",
            f"review '{review.name}' has not begun",
            "Name another: `git review reviews` lists them.",
        )
    return active.with_threads(ctx, review)


def _check_free(ctx: Context, name: str, review: ReviewState) -> None:
    other = active.find(ctx, name)
    if other and other.phase == "open" and other.id != review.id:
        raise InvalidInput(
            "name_taken",
            f"another open review is named '{name}'",
            f"Close or rename that one first: its id is {other.id}.",
        )


def _view(ctx: Context, review: ReviewState) -> views.Review:
    summary = queries.summarise(active.with_threads(ctx, review))
    return to_view.review(summary, active.of_checkout(ctx).id == review.id)

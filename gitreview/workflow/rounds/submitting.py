"""End a round with a verdict."""

from contextlib import suppress
from shlex import quote
from typing import get_args

from gitreview.checkout.changes import changes_of
from gitreview.checkout.files import WorkFiles
from gitreview.model import views
from gitreview.model.errors import InvalidInput, NotFound, Refused, first_few
from gitreview.model.events import Signed, Submit, Verdict
from gitreview.model.ids import random_id
from gitreview.model.state import CommentState, ReviewState, RoundState
from gitreview.store import queries
from gitreview.workflow.core import (
    active,
    kept_versions,
    privacy,
    reviewed,
    to_view,
    uncommitted_work,
)
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import Writer, optional_body
from gitreview.workflow.rounds import publishing
from gitreview.workflow.rounds.diffing import reader_key
from gitreview.workflow.threads import reading


def submit(
    ctx: Context,
    review: ReviewState,
    verdict: Verdict,
    body: str | None,
    at: str | None,
    signed: Signed | None = None,
) -> views.Submission:
    if verdict not in get_args(Verdict):
        raise InvalidInput(
            "bad_verdict", f"'{verdict}' is no verdict", "Use comment, approve or request_changes."
        )
    writer, text = Writer(ctx), optional_body(body, "summary")
    review = active.with_threads(ctx, review)
    reading.mention_other_drafts(ctx, review)
    if review.phase != "open":
        review = active.not_begun(ctx, review.name)
    private = writer.admit(review)

    def is_own_draft(comment: CommentState) -> bool:
        return comment.draft and ctx.is_mine(comment.author) and comment.remote is None

    released: dict[str, list[str]] = {}
    held_back = []
    threads = reading.threads_of(ctx, review)
    sensitive = privacy.sensitive(ctx, (t for t in threads if t.has_draft and not private))
    for thread in threads:
        if not (drafts := [comment.id for comment in thread.comments if is_own_draft(comment)]):
            continue
        if private:
            released[thread.id] = drafts
        elif thread.id not in sensitive and (
            sent := publishing.share(writer, review, thread, is_own_draft)
        ):
            released[thread.id] = sent
        else:
            held_back.append(thread.id)

    with changes_of(ctx, review, reviewed.files(ctx, at)) as changes:
        manifest, writer.blobs = changes.record()
        # Filed in the pull request's review, a round is one that `pr push` may send.
        event = Submit(
            **writer.stamp(review.pull_review or review.id),
            round=signed.subject if signed else random_id("s"),
            verdict=verdict,
            body=text,
            comments=tuple(id for ids in released.values() for id in ids),
            head=changes.files.commit,
            base=changes.base.commit,
            tree=changes.tree,
            patch=changes.fingerprint,
            manifest=manifest,
            against=review.request.target if review.request else review.base or "",
        )
    writer.add(event, private)
    if signed and not private:
        writer.state(review.id, signed)
        if all(signed.commit != version.head for version in review.versions):
            kept_versions.keep(ctx, signed.commit)
    writer.commit("Submit a round")
    if verdict != "comment" and event.tree == ctx.repo.objects.tree_id(event.base):
        _mention_requests(ctx, review)
    if verdict != "comment" and event.head:
        _mention_newer_commits(ctx, review, event.head)

    active.stay_on(ctx, review)
    if isinstance(changes.files, WorkFiles) and changes.files.dirty:
        uncommitted_work.note(
            ctx, changes.files, review, changes.files.dirty, rounds={event.round: review.id}
        )
    key = reader_key(ctx, review.id)
    shown = ctx.memory.read().shown.get(key)
    with suppress(OSError), ctx.memory.editing() as state:
        state.shown.pop(key, None)
        state.shown_from.pop(key, None)
    return views.Submission(
        round=to_view.round(RoundState(event, private)),
        threads=to_view.reloaded(ctx, released, changes.files),
        held_back=held_back,
        uncommitted=sorted(changes.files.dirty) if isinstance(changes.files, WorkFiles) else [],
        changed_since_diff=shown not in (None, changes.tree),
        awaited=not private and reviewed.is_awaited(ctx, review),
        linked=_as_it_stands(ctx, review) if review.pull and not private else None,
    )


def _as_it_stands(ctx: Context, review: ReviewState) -> views.Review:
    summary = queries.summarise(queries.load_review(ctx.store, review.id))
    return to_view.review(summary, ctx.chosen is None)


def check_in_time(ctx: Context, meant: ReviewState, at: str | None, *, was_open: bool) -> None:
    """A late verdict would begin a new review of that name, and a later branch would inherit it.

    It is late if the review `was_open` when the verdict was begun and has ended since, or if it is
    on the code that was merged. Any other code is new work, which rightly begins the next review.
    """
    has_ended = meant.merged or meant.phase != "open"
    if has_ended and (was_open or _is_on_merged_code(ctx, meant, at)):
        fate = "merged" if meant.merged else "closed"
        message = f"review '{meant.name}' has been {fate}, and takes no more verdicts"
        hint = "Nothing was submitted. You can still reply in its threads."
        raise Refused("review_closed", message, hint)


def _is_on_merged_code(ctx: Context, review: ReviewState, at: str | None) -> bool:
    if not review.merged:
        return False
    files = reviewed.files(ctx, at, review)
    heads = review.merged.head, *(each.head for each in review.versions)
    return files.commit in heads and not (isinstance(files, WorkFiles) and files.dirty)


def _mention_requests(ctx: Context, review: ReviewState) -> None:
    """A verdict on no change at all was probably meant for a branch that is not checked out."""
    if ctx.chosen is None and (names := [each.name for each in queries.open_requests(ctx.store)]):
        ctx.warn(
            f"this verdict is on review '{review.name}', which changes nothing. For a requested "
            f"review, add `--review NAME`: {first_few(sorted(names))}"
        )


def _mention_newer_commits(ctx: Context, review: ReviewState, judged: str) -> None:
    """A fetch does not move a checkout, so its reader may never have seen the latest version."""
    request = review.request
    if not request or request.is_pulled or judged != ctx.repo.head.commit:
        return
    with suppress(NotFound):
        if (newest := reviewed.head_for_caller(ctx, review)) != judged:
            ctx.warn(
                f"this verdict is on {judged[:7]}, and the branch has moved to {newest[:7]}. "
                f"`git review checkout {quote(review.name)}` gets the new commits"
            )

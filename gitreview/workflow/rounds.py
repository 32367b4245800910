"""End a round with a verdict, and check a review against its threads and verdicts."""

from collections.abc import Iterator
from contextlib import suppress
from typing import get_args

from gitreview.model import views
from gitreview.model.errors import InvalidInput, NotFound
from gitreview.model.events import Submit, Verdict
from gitreview.model.ids import random_id
from gitreview.model.state import CommentState, ReviewState, RoundState
from gitreview.workflow import active, carry, present, publishing, reading
from gitreview.workflow.changes import changes_of
from gitreview.workflow.context import Context
from gitreview.workflow.diffing import reader_key
from gitreview.workflow.files import WorkFiles
from gitreview.workflow.writer import Writer, optional_body

_QUOTED_CHARS = 72


def submit(ctx: Context, verdict: Verdict, body: str | None) -> views.Submission:
    if verdict not in get_args(Verdict):
        raise InvalidInput(
            "bad_verdict", f"'{verdict}' is no verdict", "Use comment, approve or request_changes."
        )
    writer, text = Writer(ctx), optional_body(body, "summary")
    review = active.with_threads(ctx, active.active(ctx))
    if review.phase != "open" and not any(reading.has_own_draft(ctx, t) for t in review.threads):
        review = active.unborn(ctx, review.name)
    private = active.is_private(ctx, review)
    writer.establish(review, private)

    def is_own_draft(comment: CommentState) -> bool:
        return comment.draft and ctx.is_mine(comment.author)

    released: dict[str, list[str]] = {}
    held_back = []
    for thread in review.threads:
        if not (drafts := [comment.id for comment in thread.comments if is_own_draft(comment)]):
            continue
        if private:
            released[thread.id] = drafts
        elif not (thread.private and thread.sensitive) and (
            sent := publishing.share(writer, review, thread, is_own_draft)
        ):
            released[thread.id] = sent
        else:
            held_back.append(thread.id)

    with changes_of(ctx, review) as changes:
        manifest, writer.blobs = changes.record()
        event = Submit(
            **writer.stamp(review.id),
            round=random_id("s"),
            verdict=verdict,
            body=text,
            comments=tuple(id for ids in released.values() for id in ids),
            head=changes.files.commit,
            base=changes.base.commit,
            tree=changes.tree,
            patch=changes.fingerprint,
            manifest=manifest,
        )
    writer.add(event, private)
    writer.commit("Submit a round")

    active.stay_on(ctx, review)
    if isinstance(changes.files, WorkFiles) and changes.files.dirty:
        carry.note(ctx, changes.files, changes.files.dirty, rounds={event.round: review.id})
    key = reader_key(ctx, review)
    shown = ctx.local.read().shown.get(key)
    with suppress(OSError), ctx.local.editing() as state:
        state.shown.pop(key, None)
    return views.Submission(
        round=present.round(RoundState(event, private)),
        threads=present.reloaded(ctx, released, changes.files),
        held_back=held_back,
        changed_since_diff=shown not in (None, changes.tree),
    )


def check(ctx: Context, require_approval: bool, at: str | None) -> views.Check:
    review = active.with_threads(ctx, active.active(ctx))
    if at is not None:
        ctx.repo.commit(at)
    if not review.created and ctx.repo.head.branch is None:
        raise NotFound(
            "unknown_review",
            "HEAD is detached, so there is no telling which review to check",
            "Name it with `--review NAME`.",
        )
    reasons = list(_objections(ctx, review)) if review.phase == "open" else []
    if require_approval:
        reasons += _lack_of_approval(ctx, review, at)
    return views.Check(not reasons, review.name, reasons)


def _objections(ctx: Context, review: ReviewState) -> Iterator[views.Finding]:
    threads = [t for t in reading.threads_of(ctx, review) if t.needs_attention and not t.draft]
    for thread in threads:
        state = "has a reply that its resolver did not see" if thread.resolved else "is open"
        first_line = thread.comments[0].body.strip().partition("\n")[0][:_QUOTED_CHARS]
        yield views.Finding(
            "unseen_reply" if thread.resolved else "open_thread",
            "error",
            f"thread {thread.id} {state}: {first_line}",
            f"See `git review show {thread.id}`.",
        )
    for round in review.verdicts():
        if round.event.verdict == "request_changes":
            yield views.Finding(
                "changes_requested",
                "error",
                f"{round.event.author.name} requested changes",
                "They lift this with `git review submit --approve`.",
            )


def _lack_of_approval(ctx: Context, review: ReviewState, at: str | None) -> list[views.Finding]:
    approvals = [round.event for round in review.verdicts() if round.event.verdict == "approve"]
    if not approvals:
        hint = "A reviewer runs `git review submit --approve`."
        return [views.Finding("no_approval", "error", "nobody has approved", hint)]
    with changes_of(ctx, review, at) as changes:
        if any(map(changes.is_unchanged_since, approvals)):
            return []
    names = ", ".join(approval.author.name for approval in approvals)
    hint = "They see what is new with `git review diff --since-last`, and approve again."
    message = f"the code has changed since it was approved by {names}"
    return [views.Finding("stale_approval", "error", message, hint)]

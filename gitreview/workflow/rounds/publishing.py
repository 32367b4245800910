"""Share private text: write its final wording again as shared events, under the same ids."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from gitreview.model import views
from gitreview.model.errors import Refused
from gitreview.model.events import AddThread, Outcome, Reply, Resolve
from gitreview.model.origins import FORGES
from gitreview.model.state import CommentState, ReviewState, ThreadState
from gitreview.store import queries
from gitreview.workflow.core import active, lookup, privacy, to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import Writer


def publish(ctx: Context, ids: Sequence[str]) -> list[views.Thread]:
    """Publish the named threads or, with none named, the active review."""
    writer = Writer(ctx)

    def may_publish(comment: CommentState) -> bool:
        # A person decides for the clone. An agent decides for its own words only.
        return ctx.is_mine(comment.author) or (ctx.caller.agent is None and not comment.draft)

    if ids:
        threads = lookup.threads(ctx, ids)
        reviews = {id: queries.load_header(ctx.store, id) for id in {t.review for t in threads}}
        for thread in threads:
            if thread.private and (remote := thread.comments[0].remote):
                forge = FORGES.get(remote.system, "the forge")
                raise Refused(
                    "pending_on_github",
                    f"thread {thread.id} is part of your pending review on {forge}",
                    "Submit the review there, then run `git review pr pull`.",
                )
            if thread.private and not may_publish(thread.comments[0]):
                raise Refused(
                    "not_yours",
                    f"thread {thread.id} is private to {thread.comments[0].author.name}",
                    "Ask them to publish it.",
                )
            share(writer, reviews[thread.review], thread, may_publish)
    else:
        review = active.with_threads(ctx, active.active(ctx))
        # Private threads of an earlier review go only when the privacy that they had is ended.
        is_private = privacy.is_private(ctx, review)
        earlier = [t for t in privacy.left_behind(ctx, review) if is_private or t.has_draft]
        sensitive = privacy.sensitive(ctx, (*review.threads, *earlier))
        candidates = (t for t in (*review.threads, *earlier) if t.id not in sensitive)
        threads = [thread for thread in candidates if share(writer, review, thread, may_publish)]
        if (review.created or review.private) and ctx.caller.agent is None:
            _share_review(ctx, writer, review)
    writer.commit("Publish")
    return to_view.reloaded(ctx, [thread.id for thread in threads])


def share(
    writer: Writer,
    review: ReviewState,
    thread: ThreadState,
    chosen: Callable[[CommentState], bool],
) -> list[str]:
    """Publish a thread's chosen private comments, and return their ids.

    Nothing of a private thread can go without its first comment.
    """
    # A forge's pending drafts are submitted there, and arrive as shared comments when they are.
    going = [c for c in thread.comments if c.private and c.remote is None and chosen(c)]
    if not going or thread.deleted or (thread.private and going[0] is not thread.comments[0]):
        return []
    writer.establish(review, private=False)
    if thread.private and thread.review not in review.ids:
        # It is listed here from a review that has ended, and which others may never have known.
        thread = replace(thread, review=review.id)
    for comment in going:
        stamp, event = writer.on(thread, comment.author), comment.entry.event
        if comment is thread.comments[0] and thread.private:
            event = AddThread(
                **stamp,
                comment=comment.id,
                body=comment.body,
                anchor=thread.anchor,
                key=thread.opening.key,
                source=thread.opening.source,
                priority=thread.opening.priority,
                nit=thread.opening.nit,
                commit=thread.commit,
            )
        elif (isinstance(event, Outcome) and event is thread.outcome) or (
            isinstance(event, Resolve) and thread.resolved
        ):
            event = replace(event, **stamp, body=comment.body, seen=None)
        else:
            is_open_question = isinstance(event, Reply) and event.ask
            is_open_question &= comment.draft or thread.waiting_on == "reviewer"
            event = Reply(**stamp, comment=comment.id, body=comment.body, ask=is_open_question)
        writer.add(event, private=False)
    ids = [comment.id for comment in going]
    if thread.private:
        _share_state(writer, thread, ids)
    return ids


def _share_state(writer: Writer, thread: ThreadState, published: Sequence[str]) -> None:
    """Give a newly shared thread the outcome and status that it had in private."""
    if (outcome := thread.outcome) and outcome.comment not in published:
        stamp = writer.on(thread, outcome.author)
        writer.add(replace(outcome, **stamp, comment=None, body="", seen=None), private=False)
    if thread.resolver:
        seen = tuple(id for id in published if id not in thread.unseen)
        writer.add(Resolve(**writer.on(thread, thread.resolver), seen=seen), private=False)


def _share_review(ctx: Context, writer: Writer, review: ReviewState) -> None:
    was_closed_in_private = (
        review.phase == "closed" and not queries.load_header(ctx.store, review.id).shared
    )
    writer.establish(review, private=False)
    if privacy.is_private(ctx, review):
        writer.set_privacy(review, False)
    for round in review.rounds:
        if round.private:
            clock = writer.stamp(review.id)["clock"]
            writer.add(replace(round.event, review=review.id, clock=clock), private=False)
    if was_closed_in_private:
        sensitive = privacy.sensitive(ctx, review.threads)
        going = [t for t in review.threads if t.id not in sensitive]
        writer.close(review, [replace(thread, private=False) for thread in going])

"""Send a batch as one GitHub review.

It is built up as a pending review and then submitted. Each step looks at what is there first,
so a run that was cut short is carried on by the next.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from gitreview.checkout.changes import changes_of
from gitreview.forge import wording
from gitreview.forge.bridge import Bridge
from gitreview.forge.code import Position
from gitreview.forge.github import wire
from gitreview.forge.github.api import PullApi, Snapshot
from gitreview.forge.github.client import Rejected
from gitreview.forge.outbox import Batch, Outbox, Post
from gitreview.forge.receipts import Receipts
from gitreview.model import suggestion
from gitreview.model.errors import ReviewError
from gitreview.model.events import Submit


def is_users_own_draft(bridge: Bridge) -> bool:
    """Whether the caller has a pending review with anything in it that we did not put there."""
    pending = bridge.snapshot.pending
    comments = (c for t in bridge.snapshot.threads for c in t.all_comments if c.is_pending)
    return pending is not None and not all(wording.ids_in(x.body) for x in (pending, *comments))


def is_beginning_of(batch: Batch, pending: wire.Review, snapshot: Snapshot) -> bool:
    """Whether a pending review holds nothing but the batch, as it is worded now."""
    posts = (*batch.openings, *batch.replies)
    wanted = {wording.marked(p.text(on), p.comment.id) for p in posts for on in (True, False)}
    comments = (c for thread in snapshot.threads for c in thread.all_comments if c.is_pending)
    bodies = {comment.body.replace("\r\n", "\n").strip() for comment in comments}
    return wording.ids_in(pending.body) == [batch.id] and bodies <= wanted


def send_review(bridge: Bridge, outbox: Outbox, batch: Batch, pending: wire.Review | None) -> None:
    api = bridge.api
    placed = [
        (post, bridge.code.position(post.thread.anchor, needs_same_text=_suggests(post)))
        for post in batch.openings
    ]
    on_lines = [(post, at) for post, at in placed if at and at.lines and not batch.was_dropped]
    present = _pending_ids(bridge.snapshot.threads) if pending else set()
    if pending is None:
        body = wording.marked("", batch.id)
        try:
            pending = api.begin_review(body, [_thread(post, at) for post, at in on_lines])
        except Rejected:
            if not on_lines:
                raise
            # One bad line fails them all, and may leave the review behind. Go one by one.
            pending = _left_behind(api, batch) or api.begin_review(body, [])
        present = _pending_ids(api.threads()) if on_lines else set()

    on_files = [(post, Position(at.path)) for post, at in placed if at]
    for attempt in (on_lines, on_files):
        if missing := [(post, at) for post, at in attempt if post.comment.id not in present]:
            for post, at in missing:
                # GitHub may refuse, answer with no thread, or drop it later: only a read tells.
                with suppress(Rejected):
                    api.add_thread(pending, _thread(post, at) | _subject(at))
            present = _pending_ids(api.threads())
    for post in batch.replies:
        if post.comment.id not in present:
            body = wording.marked(post.text(), post.comment.id)
            api.add_reply(pending, outbox.remote[post.thread.id], body)

    event, text = _verdict(bridge, batch.round)
    ids = [batch.id]
    for post in (post for post in batch.openings if post.comment.id not in present):
        section = wording.of_comment(post.comment, post.thread.anchor)
        if len(text) + len(section) + 20 * len(ids) <= wording.LONGEST:
            text = f"{text}\n\n---\n\n{section}" if text else section
            ids.append(post.comment.id)
        else:
            record(bridge, api.remark(wording.marked(section, post.comment.id)))
    record(bridge, api.submit(pending, event, wording.marked(text, *ids)))


def _left_behind(api: PullApi, batch: Batch) -> wire.Review | None:
    """There was no pending review a moment ago, so one that is ours or holds nothing is new."""
    for review in (review for review in api.reviews() if review.is_pending):
        if wording.ids_in(review.body) == [batch.id]:
            return review
        comments = (comment for thread in api.threads() for comment in thread.all_comments)
        if not review.body and not any(comment.is_pending for comment in comments):
            api.discard(review)
    return None


def record(bridge: Bridge, container: wire.Review | wire.Remark) -> None:
    with bridge.writing("Record what is on GitHub") as writer:
        Receipts(writer, bridge.ledger).add_parts(container)


def _suggests(post: Post) -> bool:
    return suggestion.parse(post.comment.body) is not None


def _pending_ids(threads: Sequence[wire.Thread]) -> set[str]:
    comments = (comment for thread in threads for comment in thread.all_comments)
    return {id for c in comments if c.is_pending for id in wording.ids_in(c.body)}


def _thread(post: Post, at: Position) -> dict[str, Any]:
    body = wording.marked(post.text(on_its_lines=at.lines is not None), post.comment.id)
    thread: dict[str, Any] = {"path": at.path, "body": body}
    if at.lines:
        thread |= {"line": at.lines[1], "side": at.side}
    if at.lines and at.lines[0] != at.lines[1]:
        thread |= {"startLine": at.lines[0], "startSide": at.side}
    return thread


def _subject(at: Position) -> dict[str, str]:
    return {"subjectType": "LINE" if at.lines else "FILE"}


def obstacle(bridge: Bridge, round: Submit) -> str | None:
    """Why a round's verdict cannot stand on GitHub, where it then goes as a comment."""
    request = bridge.api.request
    if round.verdict == "comment":
        return None
    if request.viewer_did_author:
        return "GitHub takes no verdict on one's own pull request"
    if round.verdict != "approve" or round.head == request.head_ref_oid:
        return None
    head = bridge.code.head
    with (
        suppress(ReviewError),
        changes_of(bridge.ctx, bridge.ledger.review, request.head_ref_oid) as changes,
    ):
        if head and changes.is_unchanged_since(round):
            return None
    return "the pull request's head is not the code that was approved"


def _verdict(bridge: Bridge, round: Submit | None) -> tuple[str, str]:
    if round is None:
        return "COMMENT", ""
    text = wording.cut(round.body)
    if reason := obstacle(bridge, round):
        verdict = "Approved" if round.verdict == "approve" else "Changes requested"
        note = f"_{verdict} at {(round.head or '')[:7]}. This is a comment, as {reason}._"
        return "COMMENT", wording.signed(f"{text}\n\n{note}".lstrip(), round.author)
    return round.verdict.upper(), wording.signed(text, round.author)

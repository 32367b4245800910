"""Send a batch as one review on the forge.

It is built up as a pending review and then submitted. Each step looks at what is there first,
so a run that was cut short is carried on by the next.
"""

from contextlib import suppress

from gitreview.checkout.changes import changes_of
from gitreview.checkout.files import current_files
from gitreview.forge import wording
from gitreview.forge.bridge import Bridge
from gitreview.forge.outbox import Batch, Outbox, Post
from gitreview.forge.protocol import Position, Rejected, VerdictRefused
from gitreview.forge.snapshot import Comment, Remark, Review, Snapshot, Text, pending_comments
from gitreview.model import suggestion
from gitreview.model.errors import ReviewError
from gitreview.model.events import Submit, Verdict


def is_users_own_draft(bridge: Bridge) -> bool:
    """Whether the caller has a pending review with anything in it that we did not put there."""
    pending = bridge.snapshot.pending
    comments = pending_comments(bridge.snapshot.threads)
    if pending is None:
        return False
    # A reply that a forge failed on halfway is left in a review with no text.
    texts: list[Text] = [*comments] if comments and not pending.body else [pending, *comments]
    return not all(wording.ids_in(text.body) for text in texts)


def is_beginning_of(batch: Batch, pending: Review, snapshot: Snapshot) -> bool:
    """Whether a pending review holds nothing but the batch, as it is worded now."""
    posts = (*batch.openings, *batch.replies)
    wanted = {wording.marked(p.text(on), p.comment.id) for p in posts for on in (True, False)}
    bodies = {c.body.replace("\r\n", "\n").strip() for c in pending_comments(snapshot.threads)}
    return wording.ids_in(pending.body) == [batch.id] and bodies <= wanted


def send_review(bridge: Bridge, outbox: Outbox, batch: Batch, pending: Review | None) -> None:
    forge = bridge.forge
    placed = [
        (post, bridge.code.position(post.thread.anchor, needs_same_text=_suggests(post)))
        for post in batch.openings
    ]
    on_lines = [(post, at) for post, at in placed if at and at.lines and not batch.was_dropped]
    present = _ids(pending_comments(bridge.snapshot.threads)) if pending else set()
    if pending is None:
        threads = [(at, _body(post, at)) for post, at in on_lines]
        pending = forge.begin_review(wording.marked("", batch.id), threads)
        present = _ids(forge.taken(pending)) if on_lines else set()

    on_files = [(post, Position(at.file)) for post, at in placed if at]
    for attempt in (on_lines, on_files):
        if missing := [(post, at) for post, at in attempt if post.comment.id not in present]:
            for post, at in missing:
                # The forge may refuse, answer with no thread, or drop it later: only a read tells.
                with suppress(Rejected):
                    forge.add_to_review(pending, at, _body(post, at))
            present = _ids(forge.taken(pending))
    for post in batch.replies:
        if post.comment.id not in present:
            body = wording.marked(post.text(), post.comment.id)
            forge.add_to_review(pending, outbox.remote[post.thread.id], body)

    round = batch.round
    verdict, text = _verdict(round, verdict_obstacle(bridge, round) if round else None)
    ids = [batch.id]
    sections: list[str] = []
    for post in (post for post in batch.openings if post.comment.id not in present):
        section = wording.of_comment(post.comment, post.thread.anchor)
        if sum(map(len, (text, section, *sections))) + 30 * len(ids) <= wording.LONGEST:
            sections.append(section)
            ids.append(post.comment.id)
        else:
            record(bridge, forge.remark(wording.marked(section, post.comment.id)))

    def whole(summary: str) -> str:
        return wording.marked("\n\n---\n\n".join(filter(None, (summary, *sections))), *ids)

    try:
        sent = forge.submit(pending, verdict, whole(text))
    except VerdictRefused as refusal:
        sent = forge.submit(pending, "comment", whole(_verdict(round, refusal.message)[1]))
        bridge.warn(f"your verdict went as a comment, as {refusal.message}")
    if sent:
        record(bridge, sent)


def record(bridge: Bridge, container: Review | Remark) -> None:
    with bridge.recording() as receipts:
        receipts.add_parts(container)


def _suggests(post: Post) -> bool:
    return suggestion.parse(post.comment.body) is not None


def _ids(comments: list[Comment]) -> set[str]:
    return {id for comment in comments for id in wording.ids_in(comment.body)}


def _body(post: Post, at: Position) -> str:
    return wording.marked(post.text(on_its_lines=at.lines is not None), post.comment.id)


def verdict_obstacle(bridge: Bridge, round: Submit) -> str | None:
    """Why a round's verdict cannot stand on the forge, where it then goes as a comment."""
    request = bridge.forge.request
    if round.verdict == "comment":
        return None
    if request.is_mine:
        return f"{bridge.forge.name} takes no verdict on one's own pull request"
    if round.verdict != "approve" or round.head == request.head:
        return None
    head = bridge.code.head
    with (
        suppress(ReviewError),
        changes_of(
            bridge.ctx, bridge.ledger.review, current_files(bridge.ctx, request.head)
        ) as changes,
    ):
        if head and changes.is_unchanged_since(round):
            return None
    return "the pull request's head is not the code that was approved"


def _verdict(round: Submit | None, reason: str | None) -> tuple[Verdict, str]:
    if round is None or round.verdict == "dismissed":
        return "comment", ""
    text = wording.cut(round.body)
    if reason:
        verdict = "Approved" if round.verdict == "approve" else "Changes requested"
        note = f"_{verdict} at {(round.head or '')[:7]}. This is a comment, as {reason}._"
        return "comment", wording.signed(f"{text}\n\n{note}".lstrip(), round.author)
    return round.verdict, wording.signed(text, round.author)

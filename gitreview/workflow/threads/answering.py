"""Answer threads, and resolve and reopen them."""

from collections.abc import Mapping, Sequence
from typing import get_args

from msgspec.structs import replace

from gitreview.anchor.types import Placement
from gitreview.checkout.capture import Capture
from gitreview.checkout.files import CommitFiles
from gitreview.model import views
from gitreview.model.errors import InvalidInput
from gitreview.model.events import Fix, Outcome, OutcomeKind, Reopen, Reply, Resolve
from gitreview.model.ids import random_id
from gitreview.model.requests import NewReply
from gitreview.model.state import ThreadState
from gitreview.store import queries
from gitreview.workflow.core import active, lookup, reviewed, to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import Writer, checked_body, numbered, optional_body
from gitreview.workflow.threads import reading


def reply(
    ctx: Context, items: Sequence[NewReply], rewritten: Mapping[str, Placement] | None = None
) -> list[views.Thread]:
    """Write all of the answers, or none. `rewritten` places threads whose code we just changed."""
    writer, finder = Writer(ctx), lookup.Finder(ctx)
    threads = []
    for number, item in enumerate(items, 1):
        with numbered(number, len(items)):
            threads.append(finder.thread(item.thread))
    items = _handing_over(ctx, threads, items)
    files = to_view.files_for(ctx, threads)
    answers = list(zip(threads, items, strict=True))
    addressed = {thread.id: thread for thread, item in answers if item.outcome == "addressed"}
    fixes = fixes_of(ctx, writer, list(addressed.values()), files, rewritten)
    # Only a thread's last outcome, question and resolve count, so only they list what was seen.
    last = {(thread.id, _kind(item)): number for number, (thread, item) in enumerate(answers, 1)}
    for number, (thread, item) in enumerate(answers, 1):
        with numbered(number, len(items)):
            _check(item)
            seen = thread.seen if last[thread.id, _kind(item)] == number else None
            _answer(writer, thread, item, fixes.get(thread.id), seen)
    writer.commit("Reply")
    return to_view.reloaded(ctx, [thread.id for thread in threads], files)


def resolve(
    ctx: Context, ids: Sequence[str], addressed: bool, body: str | None
) -> list[views.Thread]:
    writer = Writer(ctx)
    threads = {thread.id: thread for thread in lookup.threads(ctx, ids)}
    if addressed:
        for thread in reading.threads_of(ctx, active.with_threads(ctx, active.active(ctx))):
            if thread.is_addressed:
                threads[thread.id] = thread
    text = optional_body(body)
    for thread in threads.values():
        if thread.needs_attention or text:
            event = Resolve(**writer.on(thread), seen=thread.seen, comment=_id(text), body=text)
            writer.add(event, thread.private)
    writer.commit("Resolve")
    return to_view.reloaded(ctx, threads)


def reopen(ctx: Context, id: str, body: str | None) -> views.Thread:
    writer = Writer(ctx)
    thread, text = lookup.thread(ctx, id), optional_body(body)
    if thread.resolved or thread.waiting_on == "reviewer" or text:
        event = Reopen(**writer.on(thread), seen=thread.seen, comment=_id(text), body=text)
        writer.add(event, thread.private)
    writer.commit("Reopen")
    return to_view.reloaded(ctx, [thread.id])[0]


def _handing_over(
    ctx: Context, threads: Sequence[ThreadState], items: Sequence[NewReply]
) -> list[NewReply]:
    """The author's plain reply is the reviewer's turn. As a question, it is so in every release."""
    plain = {
        thread.id: thread
        for thread, item in zip(threads, items, strict=True)
        if not (item.outcome or item.ask or item.resolve or thread.resolved)
    }
    reviews = (queries.load_header(ctx.store, id) for id in {t.review for t in plain.values()})
    own = {id for review in reviews if reviewed.role(ctx, review) == "author" for id in review.ids}
    theirs = {
        thread.id
        for thread in plain.values()
        if thread.review in own
        and any(not c.author.bot and c.author.person not in ctx.emails for c in thread.comments)
    }
    return [
        replace(item, ask=True) if t.id in theirs and not (item.outcome or item.resolve) else item
        for t, item in zip(threads, items, strict=True)
    ]


def _id(text: str) -> str | None:
    return random_id("c") if text else None


def _check(item: NewReply) -> None:
    if item.outcome not in (None, *get_args(OutcomeKind)):
        raise InvalidInput(
            "bad_outcome",
            f"'{item.outcome}' is no outcome",
            "Use addressed, skipped or not_addressed.",
        )
    if item.draft and (item.outcome or item.resolve):
        raise InvalidInput(
            "bad_outcome", "a draft cannot set an outcome or resolve", "Leave out one of the two."
        )
    if item.ask and item.outcome:
        raise InvalidInput(
            "bad_outcome", "a question cannot have an outcome", "Leave out one of the two."
        )


def _kind(item: NewReply) -> tuple[bool, ...]:
    has_text = bool(item.body.strip())
    return bool(item.outcome), item.ask and has_text, item.resolve, item.draft


def _answer(
    writer: Writer,
    thread: ThreadState,
    item: NewReply,
    fix: Fix | None,
    seen: tuple[str, ...] | None,
) -> None:
    if item.outcome:
        needs_reason = item.outcome != "addressed"
        text = checked_body(item.body, "reason") if needs_reason else optional_body(item.body)
        outcome = Outcome(
            **writer.on(thread),
            seen=seen,
            comment=random_id("c"),
            body=text,
            outcome=item.outcome,
            fix=None if needs_reason else fix,
        )
        writer.add(outcome, thread.private)
    elif item.body.strip() or not item.resolve:
        event = Reply(
            **writer.on(thread),
            comment=random_id("c"),
            body=checked_body(item.body),
            ask=item.ask,
            seen=seen if item.ask else None,
            draft=item.draft or thread.draft,
        )
        writer.add(event, thread.private or item.draft)
    if item.resolve:
        writer.add(Resolve(**writer.on(thread), seen=seen), thread.private)


def fixes_of(
    ctx: Context,
    writer: Writer,
    threads: Sequence[ThreadState],
    files: CommitFiles,
    rewritten: Mapping[str, Placement] | None = None,
) -> dict[str, Fix]:
    """Record each thread's code as the caller has it, for a reviewer who has another checkout."""
    threads = [thread for thread in threads if thread.anchor and thread.anchor.side == "new"]
    if not threads:
        return {}
    found = rewritten or to_view.placements(ctx, threads, files)
    capture = Capture(ctx, files, {at.path for at in found.values() if at.state != "outdated"})
    writer.blobs += capture.blobs()
    fixes = {}
    for thread in threads:
        at = found[thread.id]
        anchor = None
        if at.state != "outdated" and not capture.is_sensitive(at.path):
            anchor = capture.anchor(at.path, at.lines)
        fixes[thread.id] = Fix(to_view.has_changed(thread, at, files), files.commit, anchor)
    return fixes

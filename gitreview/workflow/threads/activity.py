"""A review's events, as a history to read."""

from gitreview.model import events, views
from gitreview.model.events import Entry, Event, thread_of
from gitreview.model.fold import fold_threads, in_order
from gitreview.store import queries
from gitreview.workflow.core import active, lookup
from gitreview.workflow.core.context import Context


def log(ctx: Context, thread: str | None) -> list[views.Activity]:
    """Newest first. Deleted text, others' drafts and drafts since published are left out."""
    only = lookup.thread(ctx, thread) if thread else None
    entries = in_order(
        queries.review_entries(ctx.store, only.review if only else active.active(ctx).id)
    )
    threads = {t.id: t for t in fold_threads(entries) if lookup.visible(ctx, t)}
    comments = {c.id: c for t in threads.values() for c in t.comments if ctx.may_see(c)}

    def is_shown(entry: Entry) -> bool:
        id = thread_of(entry.event)
        if isinstance(entry.event, events.Statement):
            # It only proves the round or request beside it.
            return False
        if only and id != only.id:
            return False
        if not entry.private or id is None:
            return True
        comment = getattr(entry.event, "comment", None)
        if comment and getattr(entry.event, "body", True):
            return comment in comments and comments[comment].private
        return id in threads and threads[id].private

    def text(event: Event) -> str | None:
        is_live = isinstance(event, events.Submit | events.Request | events.Dismiss)
        is_live |= getattr(event, "comment", None) in comments
        return (getattr(event, "body", None) or None) if is_live else None

    return [
        views.Activity(
            id=id,
            op=event.op,
            author=event.author.name,
            email=event.author.email,
            agent=event.author.agent,
            created_at=event.ts,
            thread=thread_of(event),
            comment=getattr(event, "comment", None) or getattr(event, "request", None),
            detail=_detail(event),
            body=text(event),
            private=private,
        )
        for id, event, private in filter(is_shown, reversed(entries))
    ]


def _detail(event: Event) -> str | None:
    match event:
        case events.StartReview() | events.RenameReview():
            return event.name
        case events.AddThread(anchor=anchor) | events.Move(anchor=anchor) if anchor:
            return f"{anchor.path}:{anchor.start}" if anchor.start else anchor.path
        case events.AddThread(commit=commit) if commit:
            return f"commit {commit.id[:7]}"
        case events.Outcome():
            return event.outcome
        case events.Submit():
            return event.verdict
        case events.Request():
            return event.title
        case events.Retarget():
            return event.target
        case events.CloseReview(merged=merged) if merged:
            return merged.commit
        case events.Dismiss():
            return event.person
        case events.SetBase():
            return event.base
        case events.SetPrivacy():
            return "private" if event.private else "shared"
        case events.Transfer():
            return event.branch
        case events.Observe():
            return "resolved" if event.resolved else "open"
    return None

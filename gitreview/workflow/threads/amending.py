"""Correct what was written: move a thread, edit or delete a comment."""

import msgspec

from gitreview.checkout.capture import Capture
from gitreview.checkout.typed_paths import from_root
from gitreview.model import views
from gitreview.model.errors import Refused
from gitreview.model.events import Delete, Edit, Move
from gitreview.model.state import CommentState, ThreadState
from gitreview.store import queries
from gitreview.workflow.core import lookup, to_view
from gitreview.workflow.core.context import Context
from gitreview.workflow.core.writer import Writer, checked_body


def move(ctx: Context, id: str, given: str, lines: tuple[int, int] | None) -> views.Thread:
    writer = Writer(ctx)
    thread = lookup.thread(ctx, id)
    files = to_view.files_for(ctx, [thread])
    path = from_root(ctx, given, files.commit)
    capture = Capture(ctx, files, [path])
    anchor, sensitive = capture.anchor(path, lines), capture.is_sensitive(path)
    if sensitive and not thread.private:
        raise Refused(
            "private_file",
            f"git ignores or encrypts '{path}', and a shared thread would publish its lines",
            "Open a thread there with `git review comment`: that one stays private.",
        )
    writer.add(Move(**writer.on(thread), anchor=anchor, sensitive=sensitive), thread.private)
    writer.blobs += capture.blobs()
    writer.commit("Move a thread")
    return to_view.reloaded(ctx, [thread.id], files)[0]


def own_comment(ctx: Context, id: str) -> tuple[ThreadState, CommentState]:
    """A comment that the caller may reword or, for a thread's id, its first."""
    thread, (comment, *_) = lookup.comments(ctx, id)
    _check_own(ctx, thread, comment, "Answer it with `git review reply`.")
    return thread, comment


def edit(ctx: Context, id: str, body: str) -> views.Thread:
    writer, (thread, comment) = Writer(ctx), own_comment(ctx, id)
    if (text := checked_body(body)) != comment.body:
        writer.add(Edit(**writer.on(thread), comment=comment.id, body=text), comment.private)
    writer.commit("Edit a comment")
    return to_view.reloaded(ctx, [thread.id])[0]


def delete(ctx: Context, id: str, force: bool) -> views.Thread:
    """Hide a comment, or all of a thread's. A thread that is gone comes back with no comments."""
    writer = Writer(ctx)
    thread, comments = lookup.comments(ctx, id)
    for comment in comments:
        if ctx.caller.agent:
            _check_own(ctx, thread, comment, "Answer it with `git review reply` instead.")
        elif not force:
            _check_own(ctx, thread, comment, "Resolve the thread instead, or add `--force`.")
        writer.add(Delete(**writer.on(thread), comment=comment.id), comment.private)
    writer.commit("Delete a comment")
    if len(comments) < len(thread.comments):
        return to_view.reloaded(ctx, [thread.id])[0]
    return msgspec.structs.replace(
        to_view.threads(ctx, [thread])[0], body="", comments=[], suggestion=None, waiting_on=None
    )


def _check_own(ctx: Context, thread: ThreadState, comment: CommentState, hint: str) -> None:
    """A person answers for their agents' comments too. An agent, only for its own."""
    author, caller = comment.author, ctx.caller
    person = author.person
    if person != caller.person:
        person = queries.load_header(ctx.store, thread.review).person(author)
    if person != caller.person or caller.agent not in (None, author.agent):
        raise Refused("not_yours", f"comment {comment.id} was written by {author.name}", hint)

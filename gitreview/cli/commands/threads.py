"""Open, answer and correct threads."""

from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.structs import replace

from gitreview.cli.arguments import (
    At,
    Draft,
    Message,
    MessageFile,
    ThreadId,
    ThreadIds,
    given_text,
    ready_text,
    refuse_with,
    typed_text,
)
from gitreview.cli.opening import service
from gitreview.cli.render.receipts import report, report_many
from gitreview.cli.terminal import emit, paint
from gitreview.model.events import Priority, Side
from gitreview.model.requests import NewComment, NewReply
from gitreview.model.views import Thread
from gitreview.service.locations import location

if TYPE_CHECKING:
    from gitreview.service.service import Service

CommentId = Annotated[
    str, typer.Argument(metavar="COMMENT", help="A comment's or thread's id, or a unique prefix.")
]
Batch = Annotated[
    str | None, typer.Option(metavar="FILE", help="Read many from a JSON array; - is stdin.")
]


def comment(
    where: Annotated[
        str | None,
        typer.Argument(metavar="[PATH[:A[-B]]]", help="Lines or a file. None: the whole review."),
    ] = None,
    message: Message = None,
    file: MessageFile = None,
    rev: Annotated[
        str | None,
        typer.Option(
            "--rev", metavar="REV", help="The lines are this commit's. No PATH: its message."
        ),
    ] = None,
    old: Annotated[
        bool, typer.Option("--old", help="The lines are the base's, or those of REV's parent.")
    ] = False,
    at: At = None,
    draft: Draft = False,
    nit: Annotated[
        bool, typer.Option("--nit", help="A small point: it does not hold up `check`.")
    ] = False,
    key: Annotated[
        str | None,
        typer.Option("--key", metavar="KEY", help="Join the thread with this key, if any."),
    ] = None,
    suggest: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Propose this in place of the lines.")
    ] = None,
    priority: Annotated[
        Priority | None, typer.Option(case_sensitive=False, help="MEDIUM by default.")
    ] = None,
    batch: Batch = None,
) -> None:
    """Open a thread on lines, a file, a commit or the whole review.

    The file need not be committed or tracked. A thread on a file that git ignores is private.
    A batch is an array of {path, line, end_line?, body}, written whole or not at all.

    Examples:
      git review comment lib/cart.py:8-9 -m "Handle the empty list."
      git review comment lib/cart.py:8 --suggest "    return sum(prices)"
      git review comment lib/cart.py:3 --nit -m "Sort these."
      git review comment --rev HEAD~2 -m "Say why in the message."
      git review comment -m "Please add a test."
      git review comment --batch findings.json --json
    """
    space = service()
    side: Side = "old" if old else "new"
    if batch is not None:
        from gitreview.service.inputs import read_comments

        single = {"PATH": where, "-m": message, "-F": file, "--key": key, "--suggest": suggest}
        refuse_with("--batch", {**single, "--priority": priority})
        items = read_comments(batch, draft, rev or at, side, nit)
        with items.locating():
            made = space.comment_batch(items, rev=rev, old=old, at=at)
            report_many(space, "Commented on", made)
        return
    path, lines = location(space, where, rev or at, side) if where is not None else (None, None)
    if suggest is not None and not message and file is None:
        message = [""]
    item = NewComment(
        path=path,
        lines=lines,
        key=key,
        priority=priority or "MEDIUM",
        suggest=suggest,
        draft=draft,
        nit=nit,
    )
    if (body := ready_text(message, file)) is not None:
        thread = space.comment_batch([replace(item, body=body)], rev=rev, old=old, at=at)[0]
    else:
        from gitreview.service.composing import begin_comment

        begun = begin_comment(space, path, lines, rev, side, at)
        about = where or (f"the message of {rev}" if rev else "the whole review")
        with typed_text(file, f"Comment on {about}.") as body:
            thread = begun.finish(replace(item, body=body))
    report(space, "Commented on", thread)


def reply(
    thread: Annotated[
        str | None, typer.Argument(metavar="[THREAD]", help="Its id, or a unique prefix.")
    ] = None,
    message: Message = None,
    file: MessageFile = None,
    ask: Annotated[bool, typer.Option("--ask", help="Hand the thread to the reviewer.")] = False,
    draft: Draft = False,
    batch: Batch = None,
) -> None:
    """Add a comment to a thread.

    A batch is an array of {thread, body, outcome?}, written whole or not at all. An outcome
    is addressed, skipped or not_addressed.

    Examples:
      git review reply t_k3x9 -m "It can be empty after a refund."
      git review reply t_k3x9 --ask -m "Return 0, or raise?"
      git review reply --batch answers.json --json
    """
    space = service()
    if batch is not None:
        from gitreview.service.inputs import read_replies

        refuse_with("--batch", {"THREAD": thread, "-m": message, "-F": file, "--ask": ask})
        answers = read_replies(batch, draft)
        with answers.locating():
            report_many(space, "Answered", space.reply_batch(answers))
        return
    if thread is None:
        raise typer.BadParameter("name a thread, or give --batch.")
    item = NewReply(thread=thread, ask=ask, draft=draft)
    report(space, "Replied to", _answer(space, item, message, file, f"Reply to {thread}."))


def address(thread: ThreadId, message: Message = None, file: MessageFile = None) -> None:
    """Say that you fixed it, and leave the last word to the reviewer.

    Run it after the fix: it records the code as it then is.

    Examples:
      git review address t_k3x9 -m "Returns 0 now."
    """
    space = service()
    report(space, "Addressed", space.address(thread, given_text(message, file) or ""))


def skip(
    thread: ThreadId,
    message: Message = None,
    file: MessageFile = None,
    not_addressed: Annotated[
        bool, typer.Option("--not-addressed", help="You agree, but have not done it.")
    ] = False,
) -> None:
    """Decline a thread, with a reason.

    Examples:
      git review skip t_k3x9 -m "The caller checks this."
    """
    space = service()
    item = NewReply(thread=thread, outcome="not_addressed" if not_addressed else "skipped")
    result = _answer(space, item, message, file, f"Why {thread} is not being fixed.")
    report(space, "Answered" if not_addressed else "Skipped", result)


def resolve(
    threads: ThreadIds = None,
    addressed: Annotated[
        bool, typer.Option("--addressed", help="Every thread that is marked addressed.")
    ] = False,
    message: Message = None,
    file: MessageFile = None,
) -> None:
    """Mark threads as settled.

    Examples:
      git review resolve t_k3x9
      git review resolve --addressed
    """
    if not threads and not addressed:
        raise typer.BadParameter("name a thread, or give --addressed.")
    space, ids = service(), threads or []
    result = space.resolve(*ids, addressed=addressed, body=given_text(message, file) or "")
    if len(ids) == 1 and not addressed:
        report(space, "Resolved", result[0])
    else:
        report_many(space, "Resolved", result)


def reopen(thread: ThreadId, message: Message = None, file: MessageFile = None) -> None:
    """Hand a thread back to the author.

    Examples:
      git review reopen t_k3x9 -m "It still fails for None."
    """
    space = service()
    report(space, "Reopened", space.reopen(thread, given_text(message, file) or ""))


def move(
    thread: ThreadId,
    where: Annotated[str, typer.Argument(metavar="PATH[:A[-B]]", help="Where it belongs.")],
) -> None:
    """Put a thread on other lines.

    Examples:
      git review move t_k3x9 lib/totals.py:20-22
    """
    space = service()
    path, lines = location(space, where)
    report(space, "Moved", space.move(thread, path, lines=lines))


def edit(comment: CommentId, message: Message = None, file: MessageFile = None) -> None:
    """Reword a comment of yours.

    The earlier wording of a shared comment stays in git.

    Examples:
      git review edit c_0f8e -m "Handle the empty list, and None."
    """
    space = service()
    if (body := ready_text(message, file)) is not None:
        result = space.edit(comment, body)
    else:
        from gitreview.service.composing import begin_edit

        begun = begin_edit(space, comment)
        with typed_text(file, f"Edit {comment}.", begun.comment.body) as body:
            result = begun.finish(body)
    report(space, "Edited a comment in", result)


def delete(
    comment: CommentId,
    force: Annotated[
        bool, typer.Option("--force", help="Even if another person wrote it.")
    ] = False,
) -> None:
    """Hide a comment, or a whole thread.

    The text stays in git, and in every clone that has fetched it. For a secret, use `purge`.

    Examples:
      git review delete c_0f8e
    """
    space = service()
    result = space.delete(comment, force=force)
    if result.comments:
        report(space, "Deleted a comment in", result)
    else:
        emit(result, lambda: [f"Deleted {paint(result.id, 'yellow')}. Its text stays in git."])


def _answer(
    space: "Service", item: NewReply, message: list[str] | None, file: str | None, about: str
) -> Thread:
    if (body := ready_text(message, file)) is not None:
        return space.reply_batch([replace(item, body=body)])[0]
    from gitreview.service.composing import begin_reply

    begun = begin_reply(space, item.thread)
    with typed_text(file, about) as body:
        return begun.finish(replace(item, body=body))

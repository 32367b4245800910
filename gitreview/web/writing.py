"""What the text boxes send: comments, replies, edits and verdicts."""

from typing import Literal, TypeVar

from msgspec import Struct
from starlette.responses import Response

from gitreview.display.team import submitted
from gitreview.model.errors import Refused
from gitreview.model.events import Verdict
from gitreview.model.requests import NewComment, NewReply
from gitreview.model.text import split_lines
from gitreview.model.views import Thread
from gitreview.service import composing
from gitreview.service.browser import resuming
from gitreview.service.browser.resuming import Shown
from gitreview.web import replies
from gitreview.web.asking import Asked
from gitreview.web.drawing.templates import filled

B = TypeVar("B", bound=composing.Begun)


class _Text(Struct, kw_only=True):
    kind: Literal["comment", "commit", "reply", "edit"] = "comment"
    id: str = ""
    """The thread that is answered, or the comment that is edited."""
    shown: Shown = Shown()
    body: str = ""
    draft: bool = False
    nit: bool = False
    overruled: list[str] = []
    """The refusals that the writer has read, and sent the text again after."""


class _Round(_Text, kw_only=True):
    verdict: Verdict
    tree: str


def begin(asked: Asked) -> Response:
    """It writes nothing. What would be refused is refused before the typing."""
    sent, service = asked.sent(_Text), asked.service
    if sent.kind == "reply":
        thread = composing.begin_reply(service, sent.id).thread
        return replies.json({"shown": {"private": thread.private, "draft": thread.draft}})
    if sent.kind == "edit":
        own = composing.begin_edit(service, sent.id).comment
        readers = {"private": own.private, "draft": own.draft}
        return replies.json({"shown": readers, "text": own.body})
    if not sent.shown.lines:
        return replies.json({"shown": {}})
    with asked.site.lock:
        file, lines = asked.site.versions.find(asked.last.page, sent.shown)
    quote = split_lines(file.data)[lines[0] - 1 : lines[1]] if lines else None
    return replies.json({"shown": {"quote": quote} if quote else {}})


def preview(asked: Asked) -> Response:
    sent = asked.sent(_Text)
    return replies.json({"html": filled("preview.html", body=sent.body, shown=sent.shown)})


def write(asked: Asked) -> Response:
    sent = asked.sent(_Text)
    thread = _written(asked, sent)
    with asked.site.lock:
        reading = asked.last
        # The remote cannot have it yet.
        reading.note_unpushed(sent.id if sent.kind == "edit" else thread.comments[-1].id)
        html = filled("card.html", reading=reading, thread=thread, quoting=False)
    is_draft = sent.kind != "edit" and thread.comments[-1].draft
    receipt = "Saved as a draft. Submit your review to send it." if is_draft else ""
    return replies.done(receipt, thread=thread.id, html=html.strip())


def submit(asked: Asked) -> Response:
    sent, page = asked.sent(_Round), asked.site.read(asked.view).page
    if sent.verdict != "comment" and not asked.site.may_judge(asked.view):
        raise asked.site.leave_to_the_person("gives no verdict", "git review submit")
    begun = resuming.verdict(asked.service, page, sent.tree, sent.shown)
    result = _warned(begun, sent).finish(sent.verdict, sent.body)
    return replies.done(submitted(result), unpushed=not result.round.private)


def _written(asked: Asked, sent: _Text) -> Thread:
    service, page = asked.service, asked.last.page
    if sent.kind == "edit":
        return _warned(resuming.edit(service, sent.id, sent.shown), sent).finish(sent.body)
    if sent.kind == "reply":
        answer = NewReply(thread=sent.id, body=sent.body, draft=sent.draft)
        return _warned(resuming.reply(service, sent.id, sent.shown), sent).finish(answer)
    if sent.kind == "commit":
        begun = resuming.comment_on_commit(service, page, sent.shown)
    else:
        with asked.site.lock:
            begun = resuming.comment(service, page, asked.site.versions, sent.shown)
    return _warned(begun, sent).finish(NewComment(body=sent.body, draft=sent.draft, nit=sent.nit))


def _warned(begun: B, sent: _Text) -> B:
    for message in sent.overruled:
        begun.overrule(Refused("", message, ""))
    return begun

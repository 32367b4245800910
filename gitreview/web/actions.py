"""Everything that a page can ask to have done. Each is one call of the service."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace
from starlette.responses import Response

from gitreview.display.team import merged, requested
from gitreview.display.words import count
from gitreview.model.requests import MergeMethod
from gitreview.service import page, team
from gitreview.service.browser import moments
from gitreview.service.service import Service
from gitreview.web import replies, writing
from gitreview.web.asking import Asked
from gitreview.web.drawing.templates import digest


class _Thread(Struct):
    thread: str
    seen: str


class _Comment(Struct):
    comment: str


class _Mark(Struct):
    path: str
    blob: str | None


class _Look(Struct):
    tree: str


class _Request(Struct):
    title: str = ""
    body: str = ""
    reviewers: str = ""
    target: str = ""


class _Merge(Struct):
    how: MergeMethod | Literal[""] = ""
    target: str = ""
    """The branch that the page named."""


def _as_read(asked: Asked) -> tuple[Service, str]:
    """The service refuses if the page had not yet shown all that the thread now says."""
    sent = asked.sent(_Thread)
    thread = asked.service.show(sent.thread)
    read = thread if digest(thread) == sent.seen else replace(thread, comments=[])
    return asked.service.as_read(read), thread.id


def _resolve(asked: Asked) -> Response:
    service, thread = _as_read(asked)
    service.resolve(thread)
    return replies.done("")


def _reopen(asked: Asked) -> Response:
    service, thread = _as_read(asked)
    service.reopen(thread)
    return replies.done("")


def _apply(asked: Asked) -> Response:
    service, thread = _as_read(asked)
    service.apply(thread)
    return replies.done("Applied to the work tree, and marked as addressed.")


def _delete(asked: Asked) -> Response:
    asked.service.delete(asked.sent(_Comment).comment)
    return replies.done("Deleted.")


def _viewed(asked: Asked) -> Response:
    sent = asked.sent(_Mark)
    page.mark_viewed(asked.service, asked.last.page, {sent.path: sent.blob})
    return replies.done("")


def _shown(asked: Asked) -> Response:
    asked.site.note_shown(asked.view, asked.sent(_Look).tree)
    return replies.done("")


def _notice_merges(asked: Asked) -> Response:
    return replies.done("", closed=moments.notice_merges(asked.site.service))


def _fetch(asked: Asked) -> Response:
    result = asked.site.service.fetch()
    news = f"Fetched {count(result.received, 'update')}" if result.received else "Nothing is new"
    return replies.done(f"{news} from {result.remote}.")


def _push(asked: Asked) -> Response:
    result = asked.site.service.push()
    news = f"Pushed {count(result.sent, 'update')}" if result.sent else "There was nothing to push"
    return replies.done(f"{news} to {result.remote}.")


def _request(asked: Asked) -> Response:
    sent = asked.sent(_Request)
    who = filter(None, map(str.strip, sent.reviewers.split(",")))
    message = f"{sent.title}\n\n{sent.body}".strip() or None
    result = asked.service.request(*who, message=message, target=sent.target.strip() or None)
    return replies.done(requested(result))


def _merge(asked: Asked) -> Response:
    sent = asked.sent(_Merge)
    if asked.site.agent:
        raise asked.site.leave_to_the_person("merges nothing", "git review merge")
    plan = team.plan_merge(asked.service)
    shown = plan.request and replace(plan.request, target=sent.target or plan.request.target)
    result = team.merge(asked.site.service, replace(plan, request=shown), sent.how or None)
    return replies.done(merged(result))


def _reopen_review(asked: Asked) -> Response:
    asked.site.service.reopen_review(asked.view.review)
    return replies.done("Reopened.")


ALL = {
    "begin": writing.begin,
    "preview": writing.preview,
    "write": writing.write,
    "submit": writing.submit,
    "resolve": _resolve,
    "reopen": _reopen,
    "apply": _apply,
    "delete": _delete,
    "viewed": _viewed,
    "shown": _shown,
    "notice-merges": _notice_merges,
    "fetch": _fetch,
    "push": _push,
    "request": _request,
    "merge": _merge,
    "reopen-review": _reopen_review,
}

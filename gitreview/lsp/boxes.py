"""Text that is being typed in the editor's own boxes, from its beginning until it is sent."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from gitreview.model import views
from gitreview.model.errors import NotFound, Refused
from gitreview.model.events import Verdict
from gitreview.model.requests import NewComment, NewReply
from gitreview.service import composing
from gitreview.service.page import Page, begin_verdict
from gitreview.service.service import Service

T = TypeVar("T")

# An editor does not say when a box is closed, and each holds a copy of its file.
_MOST_KEPT = 100


class Typed(NamedTuple):
    """A box's text, and the button that sent it. A box looks only at what fits its kind."""

    body: str
    draft: bool = False
    nit: bool = False
    verdict: Verdict = "comment"


@dataclass
class Box(Generic[T]):
    begun: composing.Begun
    write: Callable[[Typed], T]
    private: bool
    review: str | None = None
    """For a new thread or a verdict, the name of the review that it will be in."""
    refusal: Refused | None = None


def for_comment(begun: composing.BegunComment) -> Box[views.Thread]:
    def write(typed: Typed) -> views.Thread:
        return begun.finish(NewComment(body=typed.body, draft=typed.draft, nit=typed.nit))

    return Box(begun, write, begun.private, begun.review)


def for_reply(begun: composing.BegunReply) -> Box[views.Thread]:
    def write(typed: Typed) -> views.Thread:
        return begun.finish(NewReply(thread=begun.thread.id, body=typed.body, draft=typed.draft))

    return Box(begun, write, begun.thread.private)


def for_edit(begun: composing.BegunEdit) -> Box[views.Thread]:
    return Box(begun, lambda typed: begun.finish(typed.body), begun.comment.private)


def for_verdict(service: Service, page: Page) -> Box[views.Submission]:
    begun = begin_verdict(service, page)
    return Box(begun, lambda it: begun.finish(it.verdict, it.body), page.private, page.name)


class Boxes(Generic[T]):
    def __init__(self) -> None:
        self._boxes: dict[str, Box[T]] = {}

    def add(self, box: Box[T]) -> str:
        # Random, as the editor may still hold ids from before the server was started again.
        self._boxes[id := secrets.token_hex(8)] = box
        if len(self._boxes) > _MOST_KEPT:
            del self._boxes[next(iter(self._boxes))]
        return id

    def finish(self, id: str, typed: Typed, *, insist: bool) -> T:
        """To insist is to overrule the last refusal, which the writer has then read."""
        if (box := self._boxes.get(id)) is None:
            message = "this text has been sent already, or was begun too long ago"
            raise NotFound("not_begun", message, "Begin it again.")
        if insist and box.refusal:
            box.begun.overrule(box.refusal)
        try:
            written = box.write(typed)
        except Refused as refusal:
            box.refusal = refusal
            raise
        self._boxes.pop(id, None)
        return written

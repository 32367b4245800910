"""Text that is being typed in the editor's own boxes, from its beginning until it is sent."""

import secrets
from dataclasses import dataclass
from typing import Self

from gitreview.lsp.forms import Finish
from gitreview.model import views
from gitreview.model.errors import NotFound, Refused
from gitreview.model.requests import NewComment, NewReply
from gitreview.service import composing

# An editor does not say when a box is closed, and each holds a copy of its file.
_MOST_KEPT = 100


@dataclass
class Box:
    begun: composing.Begun
    write: Finish
    private: bool
    review: str | None = None
    """For a new thread, the name of the review that it will be in."""
    refusal: Refused | None = None

    @classmethod
    def for_comment(cls, begun: composing.BegunComment) -> Self:
        def write(body: str) -> views.Thread:
            return begun.finish(NewComment(body=body))

        return cls(begun, write, begun.private, begun.review)

    @classmethod
    def for_reply(cls, begun: composing.BegunReply) -> Self:
        def write(body: str) -> views.Thread:
            return begun.finish(NewReply(thread=begun.thread.id, body=body))

        return cls(begun, write, begun.thread.private)

    @classmethod
    def for_edit(cls, begun: composing.BegunEdit) -> Self:
        return cls(begun, begun.finish, begun.comment.private)


class Boxes:
    def __init__(self) -> None:
        self._boxes: dict[str, Box] = {}

    def add(self, box: Box) -> str:
        # Random, as the editor may still hold ids from before the server was started again.
        self._boxes[id := secrets.token_hex(8)] = box
        if len(self._boxes) > _MOST_KEPT:
            del self._boxes[next(iter(self._boxes))]
        return id

    def finish(self, id: str, body: str, *, insist: bool) -> views.Thread:
        """To insist is to overrule the last refusal, which the writer has then read."""
        if (box := self._boxes.get(id)) is None:
            message = "this text has been sent already, or was begun too long ago"
            raise NotFound("not_begun", message, "Begin it again.")
        if insist and box.refusal:
            box.begun.overrule(box.refusal)
        try:
            thread = box.write(body)
        except Refused as refusal:
            box.refusal = refusal
            raise
        self._boxes.pop(id, None)
        return thread

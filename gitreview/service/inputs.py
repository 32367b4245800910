"""The files that a user hands to a command. The JSON reader loads only for a batch."""

from typing import TYPE_CHECKING

from gitreview.inputs.text import read_text as read_text
from gitreview.model.events import Side
from gitreview.model.requests import NewComment, NewReply

if TYPE_CHECKING:
    from gitreview.inputs.batches import Batch


def read_comments(
    source: str, draft: bool, rev: str | None, side: Side, nit: bool
) -> "Batch[NewComment]":
    from gitreview.inputs import batches

    return batches.read_comments(source, draft, rev, side, nit)


def read_replies(source: str, draft: bool) -> "Batch[NewReply]":
    from gitreview.inputs import batches

    return batches.read_replies(source, draft)

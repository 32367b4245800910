"""The items of a batch. These are public: add optional fields only."""

from typing import Literal

from msgspec import Struct

from gitreview.model.events import OutcomeKind, Priority

MergeMethod = Literal["squash", "rebase", "no-ff"]


class NewComment(Struct, frozen=True, kw_only=True):
    """A comment that opens a thread: on lines, on a file, or with neither on the whole review."""

    body: str = ""
    path: str | None = None
    lines: tuple[int, int] | None = None
    key: str | None = None
    priority: Priority = "MEDIUM"
    suggest: str | None = None
    draft: bool = False
    nit: bool = False


class NewReply(Struct, frozen=True, kw_only=True):
    """An answer to a thread: text, an outcome, or both."""

    thread: str
    body: str = ""
    outcome: OutcomeKind | None = None
    ask: bool = False
    resolve: bool = False
    draft: bool = False

"""The items in the file that `reviews fetch` writes, as an agent has left them."""

from typing import Any, get_args

import msgspec

from gitreview.analytics.keys import AUTO_SKIPPED
from gitreview.compat import handoff
from gitreview.inputs.jsonfile import Part
from gitreview.model import limits
from gitreview.model.events import Integer, OutcomeKind

ARRAYS = ("human", "qodo", "coderabbit")
OUTCOMES: dict[str, OutcomeKind] = {name: name for name in get_args(OutcomeKind)}


class Entry(msgspec.Struct):
    status: str = "pending"
    reply: str = ""
    skip_reason: str = ""
    local_id: str | None = None
    thread_id: str | None = None
    node_id: str | None = None
    comment_id: Integer | None = None
    type: str | None = None
    source: str | None = None
    author: str | None = None
    priority: str | None = None
    path: str | None = None
    line: Integer | None = None
    body: str = ""
    replies: list[Any] = []
    is_auto_skipped: bool = False
    posted_at: str | None = None
    resolved_at: str | None = None

    def __post_init__(self) -> None:
        self.status = handoff.word(self.status) or "pending"
        if self.status not in ("pending", "failed", *OUTCOMES):
            raise ValueError(
                f"'{self.status}' is no status; use addressed, skipped, not_addressed or pending"
            )
        if max(map(len, (self.body, self.reply, self.skip_reason))) > limits.BODY_BYTES:
            raise ValueError(f"a text is over the limit of {limits.size_text(limits.BODY_BYTES)}")
        if self.is_auto_skipped and self.status != "skipped":
            # Someone has overruled the skip, and may have left its wording standing.
            self.is_auto_skipped, self.skip_reason = False, ""
            self.reply = "" if self.reply.startswith(AUTO_SKIPPED) else self.reply


def read_items(document: Part) -> list[tuple[str, dict[str, Any], Entry]]:
    """Each item's array, the item as it stands, and what it says."""
    return [
        (name, item.value, handoff.convert(item, f"{name}[{index}]", Entry))
        for name in ARRAYS
        for index, item in enumerate(handoff.entries(document, name))
    ]

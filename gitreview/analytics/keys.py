"""Name a finding so that its thread and every stored row of it agree."""

import re

from gitreview.model.events import Pass, PassItem
from gitreview.model.ids import derived_id

SUMMARY = "review_summary"
"""The type of a finding that is a person's whole review text."""
AUTO_SKIPPED = "Auto-skipped ("
"""How the reply to a finding begins that nobody looked at, as an earlier one was dismissed."""


def on_github(
    repository: str, number: int, id: int | str, kind: str | None, place: object, body: str
) -> str:
    """A thread goes by its first comment. Findings that share a body go by place and title."""
    key = f"{repository.lower()}#{number}/{id}"
    if not kind:
        return key
    title = re.findall(r"\w+", body.strip().partition("\n")[0].lower())
    return f"{key}/{derived_id('f', str(place), *title)}"


def of_row(header: Pass, item: PassItem) -> str:
    id = item.comment_id or item.thread_id or item.node_id
    body, place = item.body or "", (item.path, item.line)
    if id is None:
        id = derived_id("f", item.source, item.author or "", str(place), body)
    return on_github(f"{header.owner}/{header.repo}", header.pr_number, id, item.type, place, body)

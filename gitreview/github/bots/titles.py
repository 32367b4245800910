"""Titles in bold or as headings."""

import re
from collections.abc import Sequence

from gitreview.github.bots.document import Document, Item, Line
from gitreview.github.bots.findings import titled
from gitreview.github.bots.wording import plain

_BOLD = re.compile(r"\*\*(?:[^*]|\*(?!\*))++\*\*|<(b|strong)>.+?</\1>")
_HEADING = re.compile(r"#{1,6} ")


def bold_title(line: Line) -> str | None:
    """The words of a line that is bold from end to end."""
    bold = _BOLD.match(line.mask)
    if bold and line.mask[bold.end() :] in ("", ".", ":"):
        return plain(line.text) or None
    return None


def heading_title(line: Line) -> str | None:
    heading = _HEADING.match(line.mask)
    return plain(line.text[heading.end() :]) or None if heading else None


def with_title(
    document: Document, items: Sequence[Item], run_in: bool = False
) -> tuple[str | None, str]:
    """The title that opens the items, if one does, and their body.

    With `run_in`, the prose may start on the title's line.
    """
    title = None
    if items and isinstance(first := items[0], Line):
        rest: list[Line] = []
        title = bold_title(first) or heading_title(first)
        if not title and run_in and (bold := _BOLD.match(first.mask)):
            title, rest = plain(first.text[: bold.end()]), document.after(first, bold.end())
        # Bold words before a colon introduce what follows; they do not name it.
        if title and not title.endswith(":"):
            items = [*rest, *items[1:]]
        else:
            title = None
    return title, titled(title, document.prose(items))

"""What a line stands for: a title in bold or as a heading, or a link to a place."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from gitreview.forge.bots.document import Document, Item, Line, lines_of
from gitreview.forge.bots.markup import LINES, path_in, plain
from gitreview.forge.bots.parsed import titled

_BOLD = re.compile(r"\*\*(?:[^*]|\*(?!\*))++\*\*|<(b|strong)>.+?</\1>")
_LINK_END = re.compile(rf"\[({LINES})\]\]\(")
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


def linked_place(line: Line) -> tuple[str, str] | None:
    """The place in `[PATH[R10-12]](url)`. Paths can hold brackets, as in `app/[id]/page.tsx`."""
    if end := _LINK_END.search(line.mask):
        depth = 0
        for at in range(end.start() - 1, -1, -1):
            depth += {"]": 1, "[": -1}.get(line.mask[at], 0)
            if depth < 0:
                return path_in(line.text[at + 1 : end.start()]), end[1]
    return None


def with_title(
    document: Document, items: Sequence[Item], run_in: bool = False
) -> tuple[str | None, str]:
    """The title that opens the items, if one does, and their body.

    With `run_in`, the prose may start on the title's line.
    """
    title = None
    if items and isinstance(first := items[0], Line):
        rest: list[Line] = []
        first, used = _unwrapped(first, items)
        title = bold_title(first) or heading_title(first)
        if not title and run_in and (bold := _BOLD.match(first.mask)):
            title, rest = plain(first.text[: bold.end()]), document.after(first, bold.end())
        # Bold words before a colon introduce what follows; they do not name it.
        if title and not title.endswith(":"):
            items = [*rest, *items[used:]]
        else:
            title = None
    return title, titled(title, document.prose(items))


def _unwrapped(first: Line, items: Sequence[Item]) -> tuple[Line, int]:
    """A bold title broken over a few lines as one line, and how many it took."""
    if first.mask.startswith("**") and first.mask.count("**") == 1:
        lines = lines_of(items[:3])
        for used in range(2, len(lines) + 1):
            text = " ".join(line.text for line in lines[:used])
            joined = replace(first, text=text, mask=" ".join(line.mask for line in lines[:used]))
            if lines[:used] == list(items[:used]) and bold_title(joined):
                return joined, used
    return first, 1

"""Codex and Greptile, whose findings open with a badge from P0 to P3."""

import re
import textwrap
from collections.abc import Sequence
from itertools import pairwise
from urllib.parse import unquote

from gitreview.forge.bots.document import Block, Document, Item, Line, is_prose, lines_of
from gitreview.forge.bots.markup import LINES, images, label, plain
from gitreview.forge.bots.parsed import Finding, placed, titled
from gitreview.forge.bots.reading import Reading
from gitreview.forge.bots.sections import sections, split
from gitreview.forge.bots.titles import with_title

_LEVEL = re.compile(r"(p[0-3])(?: badge)?")
_CLOSERS = re.compile(r"(?:\s*+</(?:a|sub|picture)>)*+")
_FOOTER = re.compile(r"useful\? react with|about codex", re.I)
_PERMALINK = re.compile(rf"/blob/\w{{1,64}}/([^\s#?]{{1,1000}}+)(?:\?plain=1)?#({LINES})")
_OUTSIDE = re.compile(r"comments? outside(?: of| the)* diff", re.I)
_ENTRY = re.compile(
    rf"\d{{1,9}}\\?\. ++`([^`]++)`(?:,? lines? ({LINES}))?(?: *+\(\[link\]\(\S*\)\))?:?", re.I
)


def inline(document: Document) -> Finding:
    return _finding(document, document.root.items)


def codex_body(reading: Reading) -> None:
    document = reading.document
    items = document.root.items
    starts = [at for at, item in enumerate(items) if isinstance(item, Line) and _badge(item)]
    # A permalink on the line above a title is that finding's, not the end of the one before.
    linked = bool(starts and starts[0] and _is_permalink(items[starts[0] - 1]))
    starts = [at - 1 if linked and _is_permalink(items[at - 1]) else at for at in starts]
    for run in (items[start:stop] for start, stop in pairwise([*starts, len(items)])):
        links = (_PERMALINK.search(line.text) for line in lines_of(run))
        link = next(filter(None, links), None)
        path, lines = (unquote(link[1]), link[2]) if link else (None, None)
        finding = _finding(document, run[1:] if _is_permalink(run[0]) else run)
        reading.add(placed(finding, "outside_diff_comment", path, lines), run[0].start, run[-1].end)


def greptile_body(reading: Reading) -> None:
    document = reading.document
    for section in sections(document.root, _OUTSIDE):
        for (line, entry), run in split(section.items, _entry):
            # What an entry says is indented under its number.
            first = [each.text for each in document.after(line, entry.end())]
            text = "\n".join([*first, textwrap.dedent(document.prose(run[1:]))])
            finding = placed(inline(Document(text)), "outside_diff_comment", entry[1], entry[2])
            reading.add(finding, line.start, run[-1].end)


def _entry(line: Line) -> tuple[Line, re.Match[str]] | None:
    entry = _ENTRY.match(line.text)
    # A finding's own numbered steps can start with code too.
    return (line, entry) if entry and (entry[2] or entry.end() == len(line.text)) else None


def _is_permalink(item: Item) -> bool:
    text = item.text if is_prose(item) else ""
    return text.startswith(("http", "<http", "[")) and bool(_PERMALINK.search(text))


def _badge(line: Line) -> tuple[str, int] | None:
    """The level of a badge that opens the line, and where the badge ends."""
    image = next(images(line.mask), None)
    if image and (level := _LEVEL.fullmatch(image.alt)) and not label(line.mask[: image.start]):
        closers = _CLOSERS.match(line.mask, image.end)
        return level[1], closers.end() if closers else image.end
    return None


def _finding(document: Document, items: Sequence[Item]) -> Finding:
    words = (item.summary if isinstance(item, Block) else item.mask for item in items)
    footer = next((at for at, text in enumerate(words) if _FOOTER.match(label(text))), len(items))
    items = items[:footer]
    if not (first := lines_of(items[:1])) or not (badge := _badge(first[0])):
        title, text = with_title(document, items)
        return Finding(title=title, body=text)
    if first[0].mask.startswith("**") and first[0].mask.endswith("**"):
        title = plain(first[0].text) or None
        text = titled(title, document.prose(items[1:]))
    else:
        rest = document.after(first[0], badge[1])
        title, text = with_title(document, [*rest, *items[1:]], run_in=True)
    return Finding(severity=badge[0], title=title, body=text)

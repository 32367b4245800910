"""Gemini's inline comments, and those it moves to the review body when posting fails."""

import re
from collections.abc import Sequence

from gitreview.forge.bots.document import Document, Item, Line, lines_of, walk
from gitreview.forge.bots.markup import LINES, images, path_in
from gitreview.forge.bots.parsed import Finding, placed
from gitreview.forge.bots.reading import Reading
from gitreview.forge.bots.sections import split
from gitreview.forge.bots.titles import heading_title, with_title

_BADGE = re.compile(r"(security[- ]?)?(critical|high|medium|low)?")
_PLACE = re.compile(rf"(.+) \(({LINES})\)")


def inline(document: Document) -> Finding:
    return _finding(document, document.root.items)


def body(reading: Reading) -> None:
    document = reading.document
    for block in walk(document.root):
        for place, run in split(block.items, _place):
            finding, path = _finding(document, run[1:]), path_in(place[1])
            # "Highlights (3)" is a heading of the same shape.
            if finding.severity or "." in path or "/" in path:
                finding = placed(finding, "failed_comment", path, place[2])
                reading.add(finding, run[0].start, run[-1].end)


def _place(line: Line) -> re.Match[str] | None:
    return _PLACE.fullmatch(heading_title(line) or "")


def _finding(document: Document, items: Sequence[Item]) -> Finding:
    severity = category = None
    used = 0
    rest: list[Line] = []
    while not rest and (lines := lines_of(items[used : used + 1])):
        line, length = lines[0], 0
        for image in images(line.mask):
            badge = _BADGE.fullmatch(image.alt)
            if not image.alt or not badge or line.mask[length : image.start].strip():
                break
            length = image.end
            if badge[1]:
                category, severity = "security", severity or badge[2]
            else:
                severity = badge[2]
        if not length:
            break
        used, rest = used + 1, document.after(line, length)
    title, text = with_title(document, [*rest, *items[used:]])
    return Finding(severity=severity, category=category, title=title, body=text)

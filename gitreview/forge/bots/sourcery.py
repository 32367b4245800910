"""Sourcery's labelled inline comments, and its points on the whole review."""

import re
import textwrap
from itertools import takewhile

from gitreview.forge.bots.document import Document, Item, Line, is_prose, lines_of
from gitreview.forge.bots.markup import label
from gitreview.forge.bots.parsed import Finding
from gitreview.forge.bots.reading import Reading
from gitreview.forge.bots.sections import split
from gitreview.forge.bots.titles import bold_title, heading_title

_LABEL = re.compile(r"(issue|suggestion|nitpick|question|praise)(?: ?\(([^()]{1,40})\))?:", re.I)
_LEAD = re.compile(r"(?:feedback:|^(?:overall|general) (?:comments|suggestions|feedback):?)$", re.I)
_BULLET = re.compile(r"(?:[-*+]|\d{1,3}[.)]) +")


def inline(document: Document) -> Finding:
    items = document.root.items
    text = document.prose(items)
    if not (items and is_prose(items[0]) and (stated := _LABEL.match(label(items[0].text)))):
        return Finding(body=text)
    return Finding(severity=stated[1].lower(), category=stated[2], body=text)


def body(reading: Reading) -> None:
    document = reading.document
    for lead, run in split(document.root.items, lambda line: _LEAD.search(label(line.text))):
        items = list(takewhile(_is_in_list, run[1:]))
        bullets = [line for line in lines_of(items) if _BULLET.match(line.mask)]
        indents = {line: len(document.source(line.start, line.start)) for line in bullets}
        least = min(indents.values(), default=0)
        points = {line: line for line in bullets if indents[line] == least}
        for first, point in split(items, points.get):
            rest = textwrap.dedent(document.prose(point).partition("\n")[2])
            text = f"{_BULLET.sub('', first.text, count=1)}\n{rest}".rstrip()
            reading.add(Finding(type="summary_finding", body=text), first.start, point[-1].end)
        if not points and re.search("high.level", lead.string):
            reading.fall_short("high level feedback", 1, 0, (run[0].start, run[-1].end))


def _is_in_list(item: Item) -> bool:
    return isinstance(item, Line) and not (
        item.is_rule or bold_title(item) or heading_title(item) or item.mask.startswith("<sub>")
    )

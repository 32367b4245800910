"""Cursor Bugbot's findings."""

import re

from gitreview.forge.bots.document import Document, Line, lines_of, walk
from gitreview.forge.bots.markup import LINES, label
from gitreview.forge.bots.parsed import Finding, placed, titled
from gitreview.forge.bots.reading import Reading
from gitreview.forge.bots.titles import heading_title

_SEVERITY = re.compile(r"(critical|high|medium|low) severity", re.I)
_ID = re.compile(r"BUGBOT_BUG_ID:\s*+(\S+)")
_LOCATION = re.compile(rf"^[> \t]*+(.+)#({LINES})[ \t]*$", re.M)
_BUTTONS = re.compile(r"<(?:p|a|div)\b.*Fix in (?:Cursor|Web)", re.I)


def inline(document: Document) -> Finding:
    items = document.root.items
    marks = {each.text: each.start for each in document.comments}
    first, last = marks.get("DESCRIPTION START"), marks.get("DESCRIPTION END", len(document.text))
    lines = lines_of(items)
    head = lines[:2] if first is None else [line for line in lines if line.start < first]
    heading = next((line for line in head if heading_title(line)), None)
    stated = next((line for line in head if _SEVERITY.fullmatch(label(line.text))), None)
    title = heading_title(heading) if heading else None
    # Failing a visible line, a comment may state it.
    words = (_SEVERITY.fullmatch(label(text)) for text in ([stated.text] if stated else marks))
    buttons = [line for line in lines if _BUTTONS.match(line.mask)]
    cuts: list[Line] = [*filter(None, (heading, stated)), *buttons]
    text = document.prose([item for item in items if item.start < last], without=cuts)
    return Finding(
        severity=next((word[1].lower() for word in words if word), None),
        title=title,
        body=titled(title, text),
        key=next((key[1] for key in map(_ID.fullmatch, marks) if key), None),
    )


def body(reading: Reading) -> None:
    """Findings in a review body, each of which ends with its locations."""
    document = reading.document
    lines = [line for block in walk(document.root) for line in lines_of(block.items)]
    headings = sorted((line.start for line in lines if heading_title(line)), reverse=True)
    done = 0
    for comment in document.comments:
        if comment.text.startswith("LOCATIONS START") and (place := _LOCATION.search(comment.text)):
            # The title is the last heading before the description, which may have its own.
            marks = document.comments_in(done, comment.start)
            prose = next((m.start for m in marks if m.text == "DESCRIPTION START"), comment.start)
            start = done
            while headings and headings[-1] < prose:
                start = max(done, headings.pop())
            finding = inline(Document(document.raw[start : comment.end]))
            finding = placed(finding, "outside_diff_comment", place[1], place[2])
            reading.add(finding, start, comment.end)
            done = comment.end

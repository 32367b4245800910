"""The findings that Copilot folds away in a review body. Its inline comments are plain prose."""

import re
from collections.abc import Iterator
from itertools import takewhile

from gitreview.forge.bots.document import Block, Document, Item, Line, lines_of
from gitreview.forge.bots.markup import images, place_in, plain
from gitreview.forge.bots.parsed import Finding, Parsed, placed, titled
from gitreview.forge.bots.sections import sections, split
from gitreview.forge.bots.titles import bold_title

_SECTIONS = re.compile(
    r"comments? suppressed(?: due to low confidence)?|suppressed comments?|previously missed", re.I
)
_SEVERITY = re.compile(r"(\w+) severity")
_FOOTER = re.compile(r"[-*] \*\*(?:Files reviewed|Comments generated|Review effort)", re.I)


def body(document: Document) -> Parsed:
    parsed = Parsed()
    for section in sections(document.root, _SECTIONS):
        found = [*_listed(document, section.items), *_folded(document, section.items)]
        parsed.findings.extend(finding for _, finding in sorted(found, key=lambda pair: pair[0]))
        parsed.shortfalls.extend(section.shortfalls(document, len(found)))
    return parsed


def _listed(document: Document, items: list[Item]) -> Iterator[tuple[int, Finding]]:
    """`**PATH:LINE**`, then a bullet."""
    for place, run in split(items, lambda line: place_in(line.text) if bold_title(line) else None):
        own = takewhile(lambda item: not (isinstance(item, Line) and _FOOTER.match(item.mask)), run)
        text = document.prose(list(own)[1:])
        text = text[2:] if text.startswith(("* ", "- ")) else text
        yield run[0].start, placed(Finding(body=text), "suppressed_comment", *place)


def _folded(document: Document, items: list[Item]) -> Iterator[tuple[int, Finding]]:
    """A block with the severity and title as its summary, then `PATH:LINE`."""
    for block in items:
        if not isinstance(block, Block):
            continue
        for line in lines_of(block.items):
            if line.text.startswith(("`", "<code>")) and (place := place_in(line.text)):
                words = (_SEVERITY.fullmatch(image.alt) for image in images(block.summary))
                severity = next((word[1] for word in words if word), None)
                title = plain(block.summary) or None
                text = titled(title, document.prose(block.items, without=[line]))
                finding = Finding(severity=severity, title=title, body=text)
                yield block.start, placed(finding, "suppressed_comment", *place)
                break

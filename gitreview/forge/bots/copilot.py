"""The findings that Copilot folds away in a review body. Its inline comments are plain prose."""

import re
from itertools import takewhile

from gitreview.forge.bots.document import Block, Item, is_prose, lines_of
from gitreview.forge.bots.markup import images, place_in, plain
from gitreview.forge.bots.parsed import Finding, placed, titled
from gitreview.forge.bots.reading import Reading
from gitreview.forge.bots.sections import sections, split
from gitreview.forge.bots.titles import bold_title

_SECTIONS = re.compile(
    r"comments? suppressed(?: due to low confidence)?|suppressed comments?|previously missed", re.I
)
_SEVERITY = re.compile(r"(\w+) severity")
_FOOTER = re.compile(r"[-*] \*\*(?:Files reviewed|Comments generated|Review effort)", re.I)


def body(reading: Reading) -> None:
    for section in sections(reading.document.root, _SECTIONS):
        _listed(reading, section.items)
        _folded(reading, section.items)


def _listed(reading: Reading, items: list[Item]) -> None:
    """`**PATH:LINE**`, then a bullet."""
    for place, run in split(items, lambda line: place_in(line.text) if bold_title(line) else None):
        own = list(takewhile(lambda each: not (is_prose(each) and _FOOTER.match(each.mask)), run))
        text = reading.document.prose(own[1:])
        text = text[2:] if text.startswith(("* ", "- ")) else text
        finding = placed(Finding(body=text), "suppressed_comment", *place)
        reading.add(finding, own[0].start, own[-1].end)


def _folded(reading: Reading, items: list[Item]) -> None:
    """A block with the severity and title as its summary, then `PATH:LINE`."""
    for block in items:
        if not isinstance(block, Block):
            continue
        for line in lines_of(block.items):
            if line.text.startswith(("`", "<code>")) and (place := place_in(line.text)):
                words = (_SEVERITY.fullmatch(image.alt) for image in images(block.summary))
                severity = next((word[1] for word in words if word), None)
                title = plain(block.summary) or None
                text = titled(title, reading.document.prose(block.items, without=[line]))
                finding = Finding(severity=severity, title=title, body=text)
                reading.add(placed(finding, "suppressed_comment", *place), block.start, block.end)
                break

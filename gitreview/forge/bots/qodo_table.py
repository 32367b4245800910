"""The table of code suggestions that Qodo Merge leaves in the conversation."""

import re

from gitreview.forge.bots.document import Block, Document, Line, is_prose, lines_of, walk
from gitreview.forge.bots.markup import plain, untagged
from gitreview.forge.bots.parsed import Finding, placed, titled
from gitreview.forge.bots.reading import Reading
from gitreview.forge.bots.titles import bold_title, linked_place

_CATEGORY = re.compile(r"<td rowspan[^<>]*+>(?:<strong>)?([^<>]++)")
_IMPACT = re.compile(r"<td[^<>]*+>\s*+(high|medium|low|\d{1,2})\b", re.I)
_IMPORTANCE = re.compile(r"suggestion importance\[1-10\]: (\d{1,2})", re.I)
_DONE = re.compile(r"✅|<s>|~~")
_CONTROLS = re.compile(r"- \[.\] \*\*Apply|`\[To ensure code accuracy|_+$")


def read(reading: Reading) -> None:
    """Earlier tables are folded into blocks, so only the outermost one is read."""
    document = reading.document
    items, category, done = document.root.items, None, 0
    for at, block in enumerate(items):
        if not isinstance(block, Block) or not _is_suggestion(block):
            continue
        # A category's cell spans the rows that follow it.
        category = [category, *_CATEGORY.findall(document.mask, done, block.start)][-1]
        done = block.end
        if _DONE.match(block.summary):
            reading.pass_over(block.start, block.end)
            continue
        impact = _IMPACT.search(" ".join(line.text for line in lines_of(items[at + 1 : at + 4])))
        finding = _finding(document, block, impact[1].lower() if impact else None, category)
        reading.add(finding, block.start, block.end)


def _is_suggestion(block: Block) -> bool:
    return any(
        _IMPORTANCE.match(item.summary) if isinstance(item, Block) else linked_place(item)
        for item in block.items
    )


def _finding(document: Document, block: Block, impact: str | None, category: str | None) -> Finding:
    place = next(filter(None, map(linked_place, lines_of(block.items))), (None, None))
    texts = []
    for part in walk(block):
        lines = [item for item in part.items if isinstance(item, Line) and not _is_layout(item)]
        if importance := _IMPORTANCE.match(part.summary):
            impact = impact or importance[1]
        if lines and is_prose(lines[0]) and bold_title(lines[0]):
            words = re.sub(r"</?code>", "`", lines.pop(0).text)
            texts.append(untagged(words.strip("*")))
        kept = set(lines)
        cuts = [item for item in part.items if isinstance(item, Block) or item not in kept]
        texts.append(document.prose(lines, cuts))
    title = plain(block.summary) or None
    text = titled(title, "\n\n".join(filter(None, texts)))
    finding = Finding(
        severity=impact, category=category and plain(category), title=title, body=text
    )
    return placed(finding, "summary_finding", *place)


def _is_layout(line: Line) -> bool:
    return is_prose(line) and bool(_CONTROLS.match(line.text) or linked_place(line))

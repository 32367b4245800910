"""Qodo's inline comments and its summary."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from msgspec.structs import replace

from gitreview.forge.bots import qodo_table
from gitreview.forge.bots.document import Block, Document, Item, Line, lines_of, walk
from gitreview.forge.bots.markup import counted, images, label, plain, untagged
from gitreview.forge.bots.parsed import Finding, placed, titled
from gitreview.forge.bots.reading import Reading
from gitreview.forge.bots.titles import linked_place

_IMPORTANCE = re.compile(r"\[(?:([^\[\],]++), *+)?importance: *+(\d{1,3})\]", re.I)
_SUGGESTION = re.compile(r"\*\*Suggestion(?::\*\*|\*\*:)\s*+", re.I)
_NUMBER = re.compile(r"(?:\s|\*\*|~~|<(?:s|del|b|strong)>)*+\d{1,9}\\?\.(?!\d)")
_STRUCK = re.compile(r"(?:[\s\d.\\*]|</?(?:b|i|strong)>)*+(?:<s>|<del>|<strike>|~~)")
_CHIP = re.compile(r"<code>((?:[^<]|<(?!/?code>))*+)</code>")
_KIND = re.compile(r"bugs?|rule violations?|requirement gaps?", re.I)
_DECORATION = re.compile(r"divider|logo|^qodo$|^$")
_PRE = re.compile(r"<pre>((?:[^<]|<(?!/?pre>))*+)</pre>")


def inline(document: Document) -> Finding:
    items = document.root.items
    lines = lines_of(items)
    if lines and (lead := _SUGGESTION.match(lines[0].text)):
        return _suggestion(document, lines, lead.end())
    severity = _severity(lines[0]) if lines else None
    if severity:
        rest = document.after(lines[0], max(image.end for image in images(lines[0].mask)))
        items = [*(line for line in rest if plain(line.text)), *items[items.index(lines[0]) + 1 :]]
    title = category = None
    for line in lines_of(items[:1]):
        if _NUMBER.match(line.text) or (severity and _CHIP.search(line.mask)):
            (title, category), items = _heading(line.text), items[1:]
    text = titled(title, _prose(document, items))
    return Finding(severity=severity, category=category, title=title, body=text)


def body(reading: Reading) -> None:
    document = reading.document
    folds = (each.start for each in document.comments if each.text == "FOLDED_SECTION_START")
    history = next(folds, len(document.text))
    reading.pass_over(history, len(document.text))
    lines = [line for line in lines_of(document.root.items) if line.start < history]
    if not any("code review by qodo" in line.mask.lower() for line in lines):
        qodo_table.read(reading)
        return
    severity = None
    for item in takewhile(lambda item: item.start < history, _listed(document.root)):
        if isinstance(item, Line):
            severity = _severity(item) or severity
        elif _NUMBER.match(item.summary) and _STRUCK.match(item.summary):
            reading.struck.append(item.start)
            reading.pass_over(item.start, item.end)
        elif _NUMBER.match(item.summary):
            reading.add(_finding(document, item, severity), item.start, item.end)
    chips = (counted(label(chip)) for line in lines for chip in _CHIP.findall(line.text))
    total = sum(stated or 0 for name, stated in chips if _KIND.fullmatch(name))
    if total > len(reading.findings):
        reading.fall_short("Code Review by Qodo", total, len(reading.findings), (0, history))


def _suggestion(document: Document, lines: list[Line], lead: int) -> Finding:
    """The earlier form: `**Suggestion:** text [category, importance: 7]`."""
    cuts = [replace(lines[0], end=lines[0].start + lead)]
    tags = [(line, tag) for line in lines for tag in _IMPORTANCE.finditer(line.mask)]
    severity = category = None
    if tags:
        line, tag = tags[-1]
        severity, category = tag[2], label(tag[1] or "") or None
        start = line.start + len(line.mask[: tag.start()].rstrip())
        cuts.append(replace(line, start=start, end=line.start + tag.end()))
    text = document.prose(document.root.items, without=cuts)
    return Finding(severity=severity, category=category, body=text)


def _listed(block: Block) -> Iterator[Item]:
    """Everything down to the numbered blocks, however they are folded away."""
    for item in block.items:
        yield item
        if isinstance(item, Block) and not _NUMBER.match(item.summary):
            yield from _listed(item)


def _severity(line: Line) -> str | None:
    # The badge's own text varies; its `alt` does not.
    alts = (image.alt for image in images(line.mask))
    return next((alt for alt in alts if not _DECORATION.search(alt)), None)


def _heading(markup: str) -> tuple[str | None, str | None]:
    """The title and first chip of `1. Title <code>chip</code> <code>chip</code>`."""
    number = _NUMBER.match(markup)
    markup = markup[number.end() if number else 0 :]
    chips: list[re.Match[str]] = []
    for chip in reversed(list(_CHIP.finditer(markup))):
        if plain(markup[chip.end() : chips[-1].start() if chips else None]):
            break
        chips.append(chip)
    chips.reverse()
    # A title may end in code, which has neither an icon nor the name of a kind.
    marked = (c for c in chips if not plain(c[1])[:1].isascii() or _KIND.fullmatch(label(c[1])))
    first = next(marked, chips[0] if chips else None)
    if not first:
        return plain(markup) or None, None
    return plain(markup[: first.start()]) or None, label(first[1]) or None


def _finding(document: Document, block: Block, severity: str | None) -> Finding:
    title, category = _heading(block.summary)
    parts = [each for each in block.items if isinstance(each, Block)]
    code = [each for each in parts if label(each.summary).lower() == "code"]
    # Evidence links to other places in the same way, so the Code part is asked first.
    links = (linked_place(line) for each in [*code, *walk(block)] for line in lines_of(each.items))
    path, lines = next(filter(None, links), (None, None))
    texts = [_prose(document, [item for item in block.items if isinstance(item, Line)], parts)]
    for part in parts:
        name = label(part.summary)
        places = set(filter(linked_place, lines_of(part.items) if name.lower() == "code" else []))
        text = _prose(document, [i for i in part.items if isinstance(i, Block) or i not in places])
        texts.append(f"{name}:\n\n{text}" if text and name.lower() != "description" else text)
    text = titled(title, "\n\n".join(filter(None, texts)))
    finding = Finding(severity=severity, category=category, title=title, body=text)
    return placed(finding, "summary_finding", path, lines)


def _prose(document: Document, items: Sequence[Item], without: Sequence[Block] = ()) -> str:
    """The items with each `<pre>` made readable in a terminal."""
    text = document.prose(items, without)
    masked = Document(text).mask
    parts, done = [], 0
    for pre in _PRE.finditer(masked):
        words = text[slice(*pre.span(1))].replace("<b><i>", "`").replace("</i></b>", "`")
        parts += [text[done : pre.start()], untagged(words).strip("\n")]
        done = pre.end()
    return "".join([*parts, text[done:]]).rstrip()

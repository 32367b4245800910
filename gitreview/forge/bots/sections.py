"""Named parts of a review body."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from msgspec import Struct

from gitreview.forge.bots.document import Block, Item, Line, is_prose
from gitreview.forge.bots.markup import counted, label

T = TypeVar("T")

_HEADING = re.compile(r"#{1,6} |\*\*|<(?:h[1-6]|b|strong)>")
# A bold line ranks below the six levels of heading.
_BOLD = 7


class Section(Struct):
    name: str
    start: int
    end: int
    items: list[Item]


def sections(block: Block, names: re.Pattern[str], nested: bool = False) -> Iterator[Section]:
    """Sections with these names: blocks, or else headings with what follows them."""
    current: Section | None = None
    depth = level = 0
    for item in block.items:
        # Inside a section, a bold line is the title of a finding whatever it says.
        name = "" if nested and isinstance(item, Line) else _name(item)
        wanted = names.fullmatch(name)
        rank = _level(item)
        if current and isinstance(item, Line) and rank > level:
            wanted = None  # A subheading.
        if current and (wanted or item.depth < depth or rank <= level < _BOLD):
            yield current
            current = None
        if isinstance(item, Block) and not current:
            if wanted:
                yield Section(name, item.start, item.end, item.items)
            # A section that was never closed holds the later ones.
            yield from sections(item, names, nested or bool(wanted))
        elif wanted:
            current = Section(name, item.start, item.end, [])
            depth, level = item.depth, rank
        elif current:
            current.items.append(item)
            current.end = item.end
    if current:
        yield current


def split(items: Sequence[Item], opens: Callable[[Line], T | None]) -> list[tuple[T, list[Item]]]:
    """Runs of items, each from a line of which `opens` makes something up to the next such."""
    runs: list[tuple[T, list[Item]]] = []
    for item in items:
        if is_prose(item) and (opening := opens(item)) is not None:
            runs.append((opening, [item]))
        elif runs:
            runs[-1][1].append(item)
    return runs


def _level(item: Item) -> int:
    marks = _HEADING.match(item.mask) if isinstance(item, Line) else None
    return (marks[0].count("#") if marks else 0) or _BOLD


def _name(item: Item) -> str:
    if isinstance(item, Block):
        return counted(label(item.summary))[0]
    return counted(label(item.text))[0] if _HEADING.match(item.mask) else ""

"""A Markdown file as it reads, with each paragraph, list item and table row tied to its lines."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from gitreview.display.source import Source
from gitreview.model.safety import safe
from gitreview.web.addresses import View
from gitreview.web.drawing.prose import Renderer

SUFFIXES = (".md", ".markdown", ".mdx")
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])
_LEAVES = ("fence", "code_block")
_UNITS = ("paragraph_open", "heading_open", "tr_open", *_LEAVES)
_PASSAGE_LINES = 150
_LINE = re.compile(r"L(\d{1,9})\b")


class Passage(NamedTuple):
    """Whole blocks of the document, which are loaded together."""

    lines: range
    tokens: list[Token]
    headings: dict[str, int]
    """The line of each in the whole document, by the name that links call it."""


def passages(source: Source) -> Iterator[Passage]:
    lines = source.new.lines
    # A lone carriage return ends a line for Markdown, and not for git.
    text = [line.replace("\r", " ") for line in lines]
    if text[:1] == ["---"] and "---" in text[1:]:
        end = text.index("---", 1)
        text[0], text[end] = "```yaml", "```"
    start, tokens = 1, list[Token]()
    parsed = _PARSER.parse("\n".join(text))
    headings = _headings(parsed)
    for token in parsed:
        if token.level == 0 and token.map and token.map[0] - start >= _PASSAGE_LINES:
            yield Passage(range(start, token.map[0] + 1), tokens, headings)
            start, tokens = token.map[0] + 1, []
        tokens.append(token)
    yield Passage(range(start, len(lines) + 1), tokens, headings)


def drawn(
    source: Source,
    passage: Passage,
    view: View,
    threads: Sequence[tuple[range, Callable[[], str]]],
) -> str:
    """Each of the `threads` is drawn after the part in which its lines end."""
    file, tokens = source.file, [token.copy(attrs=dict(token.attrs)) for token in passage.tokens]
    changed = {n for edit in file.edits for n in edit.new} if file.old else set()
    waiting = [each for each in threads if each[0][-1] in passage.lines]
    result: list[Token] = []
    pin, reached = "", 0
    for index, token in enumerate(tokens):
        if token.type in _UNITS and token.map:
            lines = range(token.map[0] + 1, token.map[1] + 1)
            reached, pin = lines[-1], _pin(lines, not changed.isdisjoint(lines))
            # In a tight list a paragraph has no element of its own.
            is_bare = token.hidden and tokens[index - 1].type == "list_item_open"
            holder = tokens[index - 1] if is_bare else token
            if token.type in _LEAVES or (token.hidden and not is_bare):
                result.append(holder := Token("div_open", "div", 1))
            holder.attrs |= {"data-start": lines[0], "data-end": lines[-1], "tabindex": -1}
            if any(each.start < lines.stop and lines.start < each.stop for each, _ in threads):
                holder.attrJoin("class", "discussed")
        if pin and token.type in ("inline", *_LEAVES):
            result.append(_raw(pin))
            pin = ""
        result.append(token)
        is_wrapped = token.type == "paragraph_close" and token.hidden
        if token.type in _LEAVES or (is_wrapped and tokens[index - 3].type != "list_item_open"):
            result.append(_raw("</div>"))
        if token.type in ("paragraph_close", "heading_close", "table_close", *_LEAVES):
            result += (_raw(draw()) for lines, draw in waiting if lines[-1] <= reached)
            waiting = [each for each in waiting if each[0][-1] > reached]
    result += (_raw(draw()) for _, draw in waiting)
    return _Document(view, file.path, passage.headings).html(result)


def _headings(tokens: list[Token]) -> dict[str, int]:
    """Named as forges name them, as that is what tables of contents are written for."""
    found, seen = dict[str, int](), Counter[str]()
    for opening, inline in pairwise(tokens):
        if opening.type == "heading_open" and opening.map:
            title = "".join(child.content for child in inline.children or ())
            name = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            found[f"{name}-{seen[name]}" if seen[name] else name] = opening.map[0] + 1
            seen[name] += 1
    return found


def _pin(lines: range, is_changed: bool) -> str:
    span = f"lines {lines[0]} to {lines[-1]}" if len(lines) > 1 else f"line {lines[0]}"
    look = "pin changed" if is_changed else "pin"
    return f'<button class="{look}" tabindex="-1" aria-label="Comment on {span}"></button>'


def _raw(html: str) -> Token:
    return Token("html_block", "", 0, content=html)


class _Document(Renderer):
    def __init__(self, view: View, path: str, headings: dict[str, int]) -> None:
        super().__init__()
        self._view, self._folder = view, posixpath.dirname(path)
        self._own, self._headings = path, headings

    def address(self, href: str) -> str | None:
        place = unquote(href.partition("#")[2])
        if href.startswith("#"):
            line = self._headings.get(place.lower())
            return self._view.changes(file=self._own, line=line) if line else None
        path, named = self._path(href), _LINE.match(place)
        return self._view.changes(file=path, line=named and named[1]) if path else None

    def image(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        """Only the repository's own are loaded."""
        source, label = str(tokens[idx].attrs["src"]), escape(safe(tokens[idx].content))
        if path := self._path(source):
            return f'<img src="{escape(self._view.part("image", file=path))}" alt="{label}">'
        return f'<span class="dim">[Image: {label} {escape(source[:200])}]</span>'

    def _path(self, href: str) -> str | None:
        try:
            parts = urlsplit(href)
        except ValueError:
            return None
        if parts.scheme or parts.netloc or not parts.path:
            return None
        return posixpath.normpath(posixpath.join(self._folder, unquote(parts.path))).lstrip("/")

"""A comment's Markdown as screen lines. Nothing in it is hidden, and nothing in it acts."""

import io
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import ClassVar

from markdown_it.token import Token
from rich.console import Console, ConsoleOptions
from rich.markdown import Heading, Markdown, MarkdownElement
from rich.segment import Segment
from rich.text import Text
from rich.theme import Theme

from gitreview.display.cells import without_tabs
from gitreview.display.markdown import comment_tokens
from gitreview.model.safety import safe
from gitreview.tui.layout.excerpts import Excerpts
from gitreview.tui.layout.palette import Palette
from gitreview.tui.layout.text import Line, masked, say


@lru_cache(maxsize=2048)
def prose(
    body: str, width: int, colours: Palette, language: str | None = None, replaced: str = ""
) -> list[Line]:
    """`replaced` is the code that a suggestion in the text would replace."""
    text = "\n".join(without_tabs(safe(line)) for line in body.split("\n"))
    tokens = comment_tokens(text)
    document = _Document(tokens, colours, language, replaced) if tokens else Text(text)
    console = _console(colours)
    options = console.options.update(width=width, overflow="fold")
    # Entities such as `&#x202e;` become characters only in parsing.
    lines = [
        [Segment(masked(segment.text), segment.style) for segment in line]
        for line in console.render_lines(document, options, pad=False)
    ]
    return lines[1:] if lines and not lines[0] else lines


class _Heading(Heading):
    LEVEL_ALIGN: ClassVar = {}


class _Fence(MarkdownElement):
    def __init__(self, document: "_Document", token: Token) -> None:
        self._document = document
        self._kind = token.info.strip().partition(" ")[0]
        self._lines = token.content.split("\n")[:-1] or token.content.split()

    @classmethod
    def create(cls, markdown: Markdown, token: Token) -> "_Fence":
        assert isinstance(markdown, _Document)
        return cls(markdown, token)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        document, width = self._document, options.max_width
        colours = document.colours
        if self._kind == "suggestion":
            old = document.replaced.split("\n") if document.replaced else []
            change = Excerpts(colours, width, document.language).suggestion(old, self._lines)
            lines = [[say("Suggested change", colours.dim)], *change]
        else:
            lines = list(Excerpts(colours, width, self._kind.lower()).quote(self._lines))
        for line in lines:
            yield from (*line, Segment.line())


class _Document(Markdown):
    elements: ClassVar = {
        **Markdown.elements,
        "heading_open": _Heading,
        "fence": _Fence,
        "code_block": _Fence,
    }

    def __init__(
        self, tokens: list[Token], colours: Palette, language: str | None, replaced: str
    ) -> None:
        super().__init__("", hyperlinks=False)
        self.parsed = tokens
        self.colours, self.language, self.replaced = colours, language, replaced
        for child in (child for token in tokens for child in token.children or ()):
            # As in a comment on GitHub, a new line is a new line.
            if child.type == "softbreak":
                child.type = "hardbreak"


@cache
def _console(colours: Palette) -> Console:
    styles = {
        **{f"h{level}": f"bold {colours.blue}" for level in range(1, 7)},
        **dict.fromkeys(("block_quote", "list", "item.number", "hr", "link_url"), colours.dim),
        "code": colours.cyan,
        "link": colours.blue,
        "table.border": colours.line,
        "table.header": "bold",
    }
    theme = Theme({f"markdown.{name}": style for name, style in styles.items()})
    return Console(file=io.StringIO(), theme=theme, legacy_windows=False)

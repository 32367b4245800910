"""Parse a comment's Markdown so that nothing in it is hidden from the reader."""

import html
import re
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

# Longer text is shown as it was typed, since laying it out would stall the screen.
_LONGEST = 20_000
# There is no room for text that is nested much deeper.
_DEEPEST = 12
_WORD = re.compile(r"[^\W\d_]{2,}")
# An agent reads the raw text. So the reader too must see HTML, link definitions and images.
_PARSER = (
    MarkdownIt("commonmark", {"html": False})
    .enable(["strikethrough", "table"])
    .disable(["reference", "image"])
)


def comment_tokens(text: str) -> list[Token]:
    """None at all if the text is to be shown as it was typed."""
    tokens = _PARSER.parse(text) if len(text) <= _LONGEST else []
    return [] if _would_hide(text, tokens) else tokens


def _would_hide(text: str, tokens: list[Token]) -> bool:
    """Markdown drops a link's title, a table's spare cells and the words after a fence."""
    kept = []
    for token in tokens:
        if token.level > _DEEPEST:
            return True
        kept += token.info.split()[:1]
        for part in token.children or [token]:
            kept += (part.content, str(part.attrs.get("href", "")))
    drawn = _decoded(" ".join(kept))
    return any(word not in drawn for word in _WORD.findall(_decoded(text)))


def _decoded(text: str) -> str:
    return unquote(html.unescape(text))

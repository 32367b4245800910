"""Syntax colour from Pygments, in the terminal's own palette so that it suits light and dark."""

import posixpath
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from gitreview.cli.terminal import has_colour, paint
from gitreview.model.safety import safe

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_TAB = 4
# Longer lines are cut, and so minified code neither floods the screen nor slows the lexer.
_LINE_CHARS = 400
_STYLES = (
    ("Token.Comment", "dim"),
    ("Token.Keyword", "magenta"),
    ("Token.Operator.Word", "magenta"),
    ("Token.Literal.String", "yellow"),
    ("Token.Literal.Number", "cyan"),
    ("Token.Name.Builtin", "cyan"),
    ("Token.Name.Tag", "cyan"),
    ("Token.Name.Function", "bold"),
    ("Token.Name.Class", "bold"),
    ("Token.Generic.Heading", "bold"),
    ("Token.Generic.Subheading", "bold"),
)


def printable(line: str) -> str:
    cut = line if len(line) <= _LINE_CHARS else f"{line[:_LINE_CHARS]}…"
    return safe(cut.expandtabs(_TAB))


def highlighted(lines: Sequence[str], file: str) -> list[str]:
    """The lines, safe to print and coloured for the file's language if colour is wanted."""
    plain = [printable(line) for line in lines]
    if not plain or not has_colour() or (lexer := _lexer(_language(file))) is None:
        return plain
    result = [""]
    for _, token, text in lexer.get_tokens_unprocessed("\n".join(plain) + "\n"):
        first, *rest = (paint(part, *_style(str(token))) for part in text.split("\n"))
        result[-1] += first
        result += rest
    return result[:-1] if len(result) == len(plain) + 1 else plain


@cache
def _style(token: str) -> tuple[str, ...]:
    return next(((style,) for kind, style in _STYLES if token.startswith(kind)), ())


def _language(file: str) -> str | None:
    name = posixpath.basename(file)
    return _languages().get(name) or _languages().get(f"*{posixpath.splitext(name)[1].lower()}")


@cache
def _languages() -> dict[str, str]:
    """By file name pattern. Pygments' own look-up compiles a thousand patterns for one file."""
    from pygments.lexers import get_all_lexers

    found: dict[str, str] = {}
    for _, aliases, patterns, _ in get_all_lexers(plugins=False):
        for pattern in patterns if aliases else ():
            if pattern not in found or pattern.removeprefix("*.") in aliases:
                found[pattern] = aliases[0]
    return found


@cache
def _lexer(language: str | None) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(language) if language else None

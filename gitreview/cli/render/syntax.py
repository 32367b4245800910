"""Syntax colour from Pygments, in the terminal's own palette so that it suits light and dark."""

from collections.abc import Sequence
from functools import cache

from gitreview.cli.terminal import has_colour, paint
from gitreview.display.lexers import language_of, lexer_for
from gitreview.model.safety import safe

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
    if not plain or not has_colour() or (lexer := lexer_for(language_of(file))) is None:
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

"""Syntax colour from Pygments, in the terminal's own palette so that it suits light and dark."""

from functools import cache

from gitreview.cli.terminal import has_colour, paint
from gitreview.display.cells import without_tabs
from gitreview.display.lexers import language_of, lexer_for
from gitreview.model.safety import safe

# Minified code would flood the screen and slow the lexer. Only a changed line is shown past this.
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
    return without_tabs(safe(cut))


def coloured(plain: list[str], file: str) -> list[str]:
    """Lines that are safe to print, in the colours of the file's language if colour is wanted."""
    if not plain or not has_colour() or (lexer := lexer_for(language_of(file))) is None:
        return plain
    short = [line if len(line) <= 2 * _LINE_CHARS else "" for line in plain]
    result = [""]
    for _, token, text in lexer.get_tokens_unprocessed("\n".join(short) + "\n"):
        first, *rest = (paint(part, *_style(str(token))) for part in text.split("\n"))
        result[-1] += first
        result += rest
    if len(result) != len(plain) + 1:
        return plain
    return [painted or line for painted, line in zip(result, plain, strict=False)]


@cache
def _style(token: str) -> tuple[str, ...]:
    return next(((style,) for kind, style in _STYLES if token.startswith(kind)), ())

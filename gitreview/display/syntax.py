"""Syntax colour, worked out only as far as lines are drawn."""

from collections.abc import Iterator, Sequence
from functools import cache

from pygments.lexer import Lexer

from gitreview.display.differences import shown
from gitreview.display.lexers import lexer_for

Tint = tuple[int, int, str]
"""A span, and the name of its colour."""

# A longer file is lexed in blocks, so that a jump to its end does not wait for all of it.
_BLOCK = 600
_LOOK_BACK = 100
# Lexers can take very long over minified code.
_LONGEST = 500
_COLOURS = {
    "Comment.Preproc": "purple",
    "Comment": "dim",
    "Keyword.Type": "cyan",
    "Keyword.Constant": "orange",
    "Keyword": "purple",
    "Operator.Word": "purple",
    "Literal.String": "yellow",
    "Literal.Number": "orange",
    "Name.Builtin": "cyan",
    "Name.Exception": "cyan",
    "Name.Attribute": "cyan",
    "Name.Constant": "orange",
    "Name.Decorator": "orange",
    "Name.Tag": "blue",
    "Name.Function": "blue",
    "Name.Class": "blue",
    "Generic.Heading": "blue",
    "Generic.Subheading": "blue",
    "Generic.Inserted": "green",
    "Generic.Deleted": "red",
}


class Highlighter:
    def __init__(self, lines: Sequence[str], language: str | None) -> None:
        self._lines = lines
        self._language = language
        self._blocks: dict[int, tuple[list[list[Tint]], Iterator[list[Tint]]]] = {}

    def tints(self, index: int) -> list[Tint]:
        if (lexer := lexer_for(self._language)) is None:
            return []
        block, offset = divmod(index, _BLOCK)
        if block not in self._blocks:
            self._blocks[block] = [], self._lex(lexer, block * _BLOCK)
        done, rest = self._blocks[block]
        while len(done) <= offset:
            done.append(next(rest, []))
        return done[offset]

    def _lex(self, lexer: Lexer, first: int) -> Iterator[list[Tint]]:
        # A line at the margin after a blank one is unlikely to be inside a string or a comment.
        lines = self._lines
        earlier = range(min(first, len(lines) - 1), max(first - _LOOK_BACK, 0), -1)
        start = next((n for n in earlier if lines[n][:1].strip() and not lines[n - 1]), first)
        chosen = lines[start : first + _BLOCK + _LOOK_BACK]
        text = "".join(f"{shown(line) if len(line) <= _LONGEST else ''}\n" for line in chosen)
        number, column = start, 0
        tints: list[Tint] = []
        for _, token, value in lexer.get_tokens_unprocessed(text):
            colour = _colour(str(token))
            for breaks, part in enumerate(value.split("\n")):
                if breaks:
                    if number >= first:
                        yield tints
                    number, column, tints = number + 1, 0, []
                if colour and part:
                    tints.append((column, column + len(part), colour))
                column += len(part)


@cache
def _colour(token: str) -> str | None:
    kind = token.removeprefix("Token.")
    return next((colour for name, colour in _COLOURS.items() if kind.startswith(name)), None)

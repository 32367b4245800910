"""Syntax colour, worked out only as far as lines are drawn."""

import posixpath
from collections.abc import Iterator, Sequence
from functools import cache

from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name
from pygments.util import ClassNotFound

from gitreview.tui.text import Tint, shown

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
        if (lexer := _lexer(self._language)) is None:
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


def language_of(path: str) -> str | None:
    name, languages = posixpath.basename(path), _languages()
    return languages.get(name) or languages.get("*" + posixpath.splitext(name)[1].lower())


@cache
def _languages() -> dict[str, str]:
    """Pygments' own look-up by file name compiles a thousand patterns first."""
    offers = [(p, names) for _, names, patterns, _ in get_all_lexers(False) for p in patterns]
    # Where several claim a pattern, the one that is named after it wins, and then the first.
    offers.sort(key=lambda offer: offer[0].removeprefix("*.") not in offer[1])
    return {pattern: names[0] for pattern, names in reversed(offers) if names}


@cache
def _lexer(language: str | None) -> Lexer | None:
    try:
        return get_lexer_by_name(language) if language else None
    except ClassNotFound:
        return None


@cache
def _colour(token: str) -> str | None:
    kind = token.removeprefix("Token.")
    return next((colour for name, colour in _COLOURS.items() if kind.startswith(name)), None)

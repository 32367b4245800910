"""Draw changed lines so that what differs can be seen. None is ever cut short."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from gitreview.display.cells import without_tabs
from gitreview.model.safety import safe
from gitreview.model.text import LINE_CHARS

# Letters and marks that draw nothing. Unicode's categories tell the rest.
_BLANK = (
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)
# After a letter or a symbol that is not ASCII, these are part of a script or an emoji.
_SHAPING = "\u200c\u200d\ufe0e\ufe0f"


def shown(line: str) -> str:
    """An unchanged line of code as it is drawn."""
    if len(line) > LINE_CHARS:
        line = f"{line[:LINE_CHARS]}… and {len(line) - LINE_CHARS:,} more characters"
    return line if line.isascii() and line.isprintable() else without_tabs(safe(line))


def drawn(line: str) -> str:
    """Safe to print, and with invisible characters spelt out."""
    if not _is_plain(line):
        line = "".join(
            _spelt(char) if _is_invisible(char) and not _shapes(before, char) else char
            for before, char in zip(f" {line}", line, strict=False)
        )
    return without_tabs(safe(line))


def told_apart(removed: Iterable[str], added: Iterable[str]) -> dict[str, str]:
    """How to draw those lines that would otherwise read like another on the other side."""
    sides = set(removed), set(added)
    if not all(sides):
        return {}
    by_look: dict[str, list[str]] = defaultdict(list)
    for line in sides[0] | sides[1]:
        by_look[_look(drawn(line))].append(line)
    result: dict[str, str] = {}
    for alike in by_look.values():
        if len(alike) > 1 and not any(side.isdisjoint(alike) for side in sides):
            marked = list(map(_marked, alike))
            is_enough = len(set(map(_look, marked))) == len(alike)
            result.update(zip(alike, marked if is_enough else map(ascii, alike), strict=True))
    return result


def _marked(line: str) -> str:
    """With its tabs and trailing spaces as signs, and odd spaces and accents spelt out."""
    text = line.rstrip(" ")
    signs = "".join(_spelt(char) if _is_odd(char) else char for char in text)
    return without_tabs(safe(signs.replace("\t", "→\t"))) + "·" * (len(line) - len(text))


def _look(text: str) -> str:
    if not _is_plain(text):
        text = "".join(" " if c.isspace() else c for c in text if not _is_invisible(c))
    return unicodedata.normalize("NFC", text).rstrip()


def _is_plain(text: str) -> bool:
    return text.isascii() or (text.isprintable() and not re.search(_BLANK, text))


def _is_invisible(char: str) -> bool:
    return not char.isascii() and (
        unicodedata.category(char) == "Cf" or bool(re.match(_BLANK, char))
    )


def _is_odd(char: str) -> bool:
    return not char.isascii() and (
        char.isspace() or _is_invisible(char) or bool(unicodedata.combining(char))
    )


def _shapes(before: str, char: str) -> bool:
    return char in _SHAPING and not before.isascii()


def _spelt(char: str) -> str:
    return ascii(char)[1:-1]

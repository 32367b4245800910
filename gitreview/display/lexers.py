"""Find a file's lexer. Pygments is loaded at the first look-up, as plain output needs none."""

import posixpath
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pygments.lexer import Lexer


def language_of(path: str) -> str | None:
    name = posixpath.basename(path)
    return _languages().get(name) or _languages().get(f"*{posixpath.splitext(name)[1].lower()}")


@cache
def lexer_for(language: str | None) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language) if language else None
    except ClassNotFound:
        return None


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

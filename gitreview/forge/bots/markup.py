"""The words in a line of markup."""

import html
import re
from collections.abc import Iterator

from msgspec import Struct

from gitreview.forge.bots.masking import HIDDEN, code_spans

# Nine digits are plenty, and `int` refuses a few thousand.
LINES = r"[LR]?\d{1,9}(?!\d)(?: ?[-\u2013] ?[LR]?\d{1,9}(?!\d))?"

# Tags are known by name so that `List<String>` survives in a title.
_TAG = re.compile(
    r"</?(?:a|b|blockquote|br|code|dd|del|div|dl|em|h[1-6]|hr|i|img|ins|kbd|p|picture|pre|s"
    r"|source|span|strong|sub|sup|u)(?:[\s/][^<>]*+)?>"
)
_IMAGE = re.compile(r"!\[([^\[\]]*+)\]\([^()\[\]]*+\)|<img\s[^<>]*+>")
_ALT = re.compile(r"""\salt=(["'])(.*?)\1""")
_ENTITY = re.compile(r"&#?\w{1,32};")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
# The information sign is a letter to Unicode.
_ICONS = re.compile(r"(?::[a-z_]{2,40}:|[\W_\u2139])*+")
_COUNT = re.compile(r"(?:\((\d{1,18})\)|: (\d{1,18}))$")
_PLACE = re.compile(rf"(.+):({LINES})")


class Image(Struct, frozen=True):
    alt: str
    start: int
    end: int


def images(markup: str) -> Iterator[Image]:
    for image in _IMAGE.finditer(markup):
        alt = image[1] or ((attribute := _ALT.search(image[0])) and attribute[2]) or ""
        yield Image(alt.strip().lower(), *image.span())


def untagged(markup: str) -> str:
    """The text of some HTML, with its spacing."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), _TAG.sub("", markup))


def plain(markup: str) -> str:
    """One line without bold, tags, images or escapes. Code in backticks is left as it is."""
    markup = markup.replace(HIDDEN, "")
    parts, done = [], 0
    for start, end in [*code_spans(markup), (len(markup), len(markup))]:
        prose = _IMAGE.sub("", markup[done:start]).replace("**", "")
        parts += [re.sub(r"\s+", " ", untagged(_ESCAPE.sub(r"\1", prose))), markup[start:end]]
        done = end
    return "".join(parts).strip()


def label(markup: str) -> str:
    """The words of a chip or heading, without the icon before them."""
    words = plain(markup)
    icons = _ICONS.match(words)
    return words[icons.end() if icons else 0 :].rstrip("_* ")


def counted(words: str) -> tuple[str, int | None]:
    """Split `NAME (N)` or `NAME: N`."""
    count = _COUNT.search(words)
    return (words[: count.start()].rstrip(), int(count[1] or count[2])) if count else (words, None)


def path_in(markup: str) -> str:
    # Copilot puts a zero-width space after each slash so that long paths wrap.
    return plain(markup).strip("`").replace("\u200b", "")


def place_in(markup: str) -> tuple[str, str] | None:
    """The path and lines of `PATH:LINES`."""
    place = _PLACE.fullmatch(path_in(markup))
    return (place[1], place[2]) if place else None

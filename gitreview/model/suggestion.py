"""Suggested changes, in the Markdown fence that GitHub uses for them."""

import re

_MARK = re.compile(r"`{3,}|~{3,}")
_OPENING = re.compile(r"(?:```|~~~)[ \t]*suggestion")
_PLAIN = re.compile(r"^( {0,3})(`{3,}+|~{3,}+)[ \t]*suggestion[ \t]*\n", re.MULTILINE)


def fence(code: str) -> str:
    """Wrap replacement lines. No code suggests removing the lines."""
    ticks = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    ending = "\n" if code and not code.endswith("\n") else ""
    return f"{ticks}suggestion\n{code}{ending}{ticks}"


def headline(body: str) -> str:
    """A comment's first line, or what stands for it if that only opens a suggestion."""
    first = body.strip().partition("\n")[0]
    return "A suggested change" if _PLAIN.fullmatch(f"{first.rstrip()}\n") else first


def parse(body: str) -> list[str] | None:
    """The lines of the body's first suggestion."""
    return next(iter(parse_all(body)), None)


def parse_all(body: str) -> list[list[str]]:
    """One that is inside another fence is none, and one in a quotation yields to any other."""
    if "suggestion" not in body or not (openings := len(_OPENING.findall(body))):
        return []
    body = body.replace("\r\n", "\n") + "\n"
    if openings == 1 and (lines := _plain(body)) is not None:
        return [lines]
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).disable(["inline", "reference"])
    own: list[list[str]] = []
    quoted: list[list[str]] = []
    depth = 0
    for token in parser.parse(body):
        depth += token.nesting * (token.tag == "blockquote")
        if token.type == "fence" and token.info.strip() == "suggestion" and token.map:
            lines = token.content.split("\n")[:-1]
            # A fence that is never closed may have been cut short.
            if token.map[1] - token.map[0] == len(lines) + 2:
                (quoted if depth else own).append(lines)
    return own or quoted


def _plain(body: str) -> list[str] | None:
    """The usual form, which spares `list` the time that the Markdown parser takes to load."""
    opening = _PLAIN.search(body)
    if opening is None or _MARK.search(body, 0, opening.start()):
        return None
    indent, mark = opening.groups()
    rest = body[opening.end() :]
    if (closing := re.search(rf"(?m)^ {{0,3}}{mark}{mark[0]}*+[ \t]*$", rest)) is None:
        return None
    return re.sub(rf"(?m)^ {{0,{len(indent)}}}", "", rest[: closing.start()]).split("\n")[:-1]

"""Suggested changes, in the Markdown fence that GitHub uses for them."""

import re

_FENCE = re.compile(r"( {0,3})(`{3,}|~{3,})\s*([^`]*)")


def fence(code: str) -> str:
    """Wrap replacement lines. No code suggests removing the lines."""
    ticks = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    ending = "\n" if code and not code.endswith("\n") else ""
    return f"{ticks}suggestion\n{code}{ending}{ticks}"


def parse(body: str) -> list[str] | None:
    """The lines of the body's first suggestion. One quoted inside another fence is none."""
    if "suggestion" not in body:
        return None
    opened: re.Match[str] | None = None
    lines: list[str] = []
    for line in body.replace("\r\n", "\n").split("\n"):
        match = _FENCE.fullmatch(line.rstrip())
        if opened is None:
            opened, lines = match, []
        elif match and match[2].startswith(opened[2]) and not match[3]:
            if opened[3] == "suggestion":
                return lines
            opened = None
        else:
            indent = len(line) - len(line.lstrip(" "))
            lines.append(line[min(indent, len(opened[1])) :])
    return None

"""Write text so that GitLab only shows it, and read it back as it was written."""

import re

_SLASH_LINE = re.compile(r"([ \t]*)(/.*)")
_COMMAND = re.compile(r"[ \t]*/\w+(\s|\Z)")
_SPAN = re.compile(r"(?m)^([ \t]*)(`{2,}) (/.*) \2$")
_SUGGESTION = r"(?m)^([ \t]*(?:`{3,}|~{3,})suggestion)%s[ \t]*$"


def for_gitlab(text: str, lines: int = 1) -> str:
    """`lines` is how many the thread is on: unless told, GitLab suggests for the last alone."""
    if lines > 1:
        text = re.sub(_SUGGESTION % "", rf"\1:-{lines - 1}+0", text)
    # GitLab drops these before it looks for commands.
    rows = text.replace("\r", "").split("\n")
    if not any(map(_SLASH_LINE.match, rows)):
        return "\n".join(rows)
    fenced, is_beyond_doubt = _fenced_rows(rows)
    for number, row in enumerate(rows):
        is_harmless = number in fenced and (is_beyond_doubt or not _COMMAND.match(row))
        if not is_harmless and (match := _SLASH_LINE.fullmatch(row)):
            ticks = "`" * max([2, *(len(run) + 1 for run in re.findall("`+", row))])
            # The spaces do not show, and tell our span from one that somebody typed.
            rows[number] = f"{match[1]}{ticks} {match[2]} {ticks}"
    return "\n".join(rows)


def from_gitlab(text: str, lines: int = 1) -> str:
    text = re.sub(_SUGGESTION % rf":-{lines - 1}\+0", r"\1", text.replace("\r\n", "\n"))
    return _SPAN.sub(r"\1\3", text)


def _fenced_rows(rows: list[str]) -> tuple[set[int], bool]:
    """The rows inside fences, and whether an older GitLab, which only pairs ``` lines, agrees."""
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark").disable(["inline"]).parse("\n".join(rows))
    fences = [(t.map[0], t.map[1] - 1) for t in tokens if t.type == "fence" and t.map]
    marks = [number for number, row in enumerate(rows) if row.startswith("```")]
    is_plain = marks == [row for fence in fences for row in fence] and all(
        rows[last] == "```" and not rows[first].startswith("````") for first, last in fences
    )
    return {row for first, last in fences for row in range(first + 1, last)}, is_plain

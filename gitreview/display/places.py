"""How the UI words places."""

from gitreview.model.views import Range


def span(lines: Range) -> str:
    start, end = lines.start_line, lines.end_line
    return str(start) if start == end else f"{start}-{end}"


def place(path: str | None, lines: Range | None) -> str:
    if path is None:
        return "the whole review"
    return f"{path}:{span(lines)}" if lines else path

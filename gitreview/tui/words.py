"""How the UI words people, times, amounts and places."""

from datetime import UTC, datetime

from gitreview.model.views import Comment, Range, Round

VERDICTS = {
    "approve": "approved",
    "request_changes": "requested changes",
    "comment": "commented",
    "dismissed": "had a verdict dismissed",
}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def who(by: Comment | Round) -> str:
    return f"{by.agent} (for {by.author})" if by.agent else by.author


def age(timestamp: str) -> str:
    try:
        minutes = int((datetime.now(UTC) - datetime.fromisoformat(timestamp)).total_seconds() / 60)
    except (ValueError, TypeError):
        return timestamp[:10]
    hours, days = minutes // 60, minutes // (24 * 60)
    if abs(days) >= 30:
        return timestamp[:10]
    if minutes < 1:
        return "just now"
    return f"{days}d ago" if days else f"{hours}h ago" if hours else f"{minutes}m ago"


def span(lines: Range) -> str:
    start, end = lines.start_line, lines.end_line
    return str(start) if start == end else f"{start}-{end}"


def place(path: str | None, lines: Range | None) -> str:
    if path is None:
        return "the whole review"
    return f"{path}:{span(lines)}" if lines else path

"""How people, places, times and amounts are worded."""

import math
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from gitreview.model.comparison import Comparison
from gitreview.model.views import Activity, Comment, Deed, Diff, Range, Round, Thread

if TYPE_CHECKING:
    from gitreview.service.page import Page

VERDICTS = {
    "approve": "approved",
    "request_changes": "requested changes",
    "comment": "commented",
    "dismissed": "had a verdict dismissed",
}
REVIEWER_STATES = {
    "pending": "has not answered",
    "approved": "approved",
    "stale": "approved older code",
    "changes_requested": "requested changes",
    "commented": "commented",
}
REASONS = {
    "review_requested": "review requested",
    "rereview": "look again",
    "replies": "replies",
    "changes_requested": "changes requested",
    "ready_to_merge": "ready to merge",
}
_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60))
_RECENT_DAYS = 30


def count(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number != 1)}"


def who(by: Activity | Comment | Deed | Round) -> str:
    return f"{by.agent} (for {by.author})" if by.agent else by.author


def edited(comment: Comment) -> str | None:
    if comment.edited_by:
        return f"edited by {comment.edited_by}"
    return "edited" if comment.edited_at else None


def when(timestamp: str, *, brief: bool = False) -> str:
    try:
        age = datetime.now(UTC) - datetime.fromisoformat(timestamp)
    except (ValueError, TypeError):
        return timestamp[:10]
    if not -1 <= age.days < _RECENT_DAYS:
        return timestamp[:10]
    seconds = age.total_seconds()
    return f"{duration(seconds, brief=brief)} ago" if seconds >= 60 else "just now"


def duration(seconds: float, *, brief: bool = False) -> str:
    for unit, length in _UNITS:
        if (amount := int(seconds // length)) > 0:
            return f"{amount}{unit[0]}" if brief else count(amount, unit)
    return "under a minute"


def span(lines: Range) -> str:
    start, end = lines.start_line, lines.end_line
    return str(start) if start == end else f"{start}-{end}"


def place(path: str | None, lines: Range | None) -> str:
    if path is None:
        return "the whole review"
    return f"{path}:{span(lines)}" if lines else path


def place_of(thread: Thread) -> str:
    return f"commit {thread.commit[:7]}" if thread.commit else place(thread.file, thread.range)


def compared(wanted: Comparison, shown: "Diff | Page") -> str:
    """What a diff is measured from, to follow "3 files changed"."""
    if shown.commit:
        ids = [commit.id for commit in shown.commits]
        id = shown.commit.id
        return f"in commit {id[:7]}" + (
            f" ({ids.index(id) + 1} of {len(ids)})" if id in ids else ""
        )
    if wanted.versions:
        return "from version {} to {}".format(*wanted.versions)
    if shown.since:
        return "since your last round"
    if shown.since_look:
        return "since your last look"
    start = f"against {shown.base[:7]}" if shown.base else "before the first commit"
    return f"{start}, as staged" if wanted.staged else start


def claim(thread: Thread) -> str:
    """For a thread that is addressed with no change to its own lines."""
    return (
        "addressed by a change nearby"
        if thread.nearby
        else "addressed, but the code has not changed"
    )


def can_reopen(thread: Thread) -> bool:
    """Whether to offer it. An open thread that waits on the author would stay as it is."""
    return thread.status == "resolved" or thread.waiting_on == "reviewer"


def at_most(seconds: float) -> str:
    """An upper limit, and so rounded up: 90 minutes are at most 2 hours."""
    for unit, length in _UNITS:
        if seconds >= length:
            return f"at most {count(math.ceil(seconds / length), unit)}"
    return "under a minute"

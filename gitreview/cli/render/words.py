"""How people, times, amounts and places are worded."""

import os
from datetime import UTC, datetime
from pathlib import Path

from gitreview.cli.terminal import paint
from gitreview.model import paths
from gitreview.model.views import Activity, Comment, Round, Thread

VERDICTS = {
    "approve": "approved",
    "request_changes": "requested changes",
    "comment": "commented",
    "dismissed": "had a verdict dismissed",
}
_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60))
_RECENT_DAYS = 30


def count(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number != 1)}"


def who(by: Activity | Comment | Round) -> str:
    return f"{by.agent} (for {by.author})" if by.agent else by.author


def when(timestamp: str) -> str:
    try:
        age = datetime.now(UTC) - datetime.fromisoformat(timestamp)
    except ValueError:
        return timestamp[:10]
    if not -1 <= age.days < _RECENT_DAYS:
        return timestamp[:10]
    for unit, seconds in _UNITS:
        if (amount := int(age.total_seconds() // seconds)) > 0:
            return f"{count(amount, unit)} ago"
    return "just now"


def joined(*parts: str | None) -> str:
    return paint(" · ", "dim").join(filter(None, parts))


class Places:
    """Spells paths from the current folder, which is what a terminal or an editor can open."""

    def __init__(self, root: Path | None) -> None:
        here = Path.cwd().resolve()
        self._prefix = here.relative_to(root) if root and here.is_relative_to(root) else Path()

    def path(self, file: str) -> str:
        if self._prefix == Path() or file.startswith('"') or not paths.is_safe(file):
            return file
        return os.path.relpath(file, self._prefix)

    def of(self, thread: Thread) -> str:
        if thread.file is None:
            return "the whole review"
        if thread.range is None:
            return self.path(thread.file)
        start, end = thread.range.start_line, thread.range.end_line
        return f"{self.path(thread.file)}:{start}" + (f"-{end}" if end != start else "")

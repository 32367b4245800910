"""Find a row again after its file was edited or laid out anew."""

from typing import NamedTuple

from gitreview.display.pairing import follow
from gitreview.service.page import File, line_edits
from gitreview.tui.layout.sections import Row, Section


class Bookmark(NamedTuple):
    file: File
    number: int
    row: Row
    code: Row | None
    """The row itself or else the nearest above it that has a line number."""

    @property
    def thread(self) -> str | None:
        return self.row.card.thread.id if self.row.card else None


def note(section: Section, number: int) -> Bookmark:
    above = (section.rows[n] for n in range(number, -1, -1))
    return Bookmark(
        section.file, number, section.rows[number], next(filter(_has_line, above), None)
    )


def recall(section: Section, mark: Bookmark) -> int:
    rows, was = section.rows, mark.row
    if mark.number < len(rows) and rows[mark.number] is was:
        return mark.number
    if mark.thread:
        own = [n for n, row in enumerate(rows) if row.card and row.card.thread.id == mark.thread]
        if own:
            return own[min(was.part, len(own) - 1)]
    if was.kind == "blank":
        return len(rows) - 1
    if mark.code is None:
        return min(1 + was.part, len(rows) - 1) if was.kind == "note" else 0
    before, now = mark.file, section.file
    if is_new := bool(mark.code.new and now.new_data):
        line = _followed(before.new_data, now.new_data, mark.code.new)
    else:
        line = _followed(before.old_data, now.old_data, mark.code.old)

    def distance(number: int) -> tuple[int, int]:
        row = rows[number]
        first = row.new if is_new else row.old
        last = first + max(row.hidden - 1, 0)
        return max(first - line, line - last, 0), abs(row.part - was.part * was.is_code)

    numbered = [n for n, row in enumerate(rows) if (row.new if is_new else row.old)]
    return min(numbered, key=distance, default=0)


def _has_line(row: Row) -> bool:
    return bool(row.old or row.new)


def _followed(before: bytes, after: bytes, line: int) -> int:
    return line if before == after else follow(line_edits(before, after), line)

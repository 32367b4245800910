"""Which lines of a file a diff shows, in what order, and where a thread sits among them."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from gitreview.display.pairing import aligned, follow
from gitreview.display.source import Source
from gitreview.model import limits
from gitreview.model.events import Side
from gitreview.model.text import LineEdit, is_recoded
from gitreview.model.views import Thread
from gitreview.service.page import LARGEST_SHOWN, File

CONTEXT = 3


class Row(NamedTuple):
    kind: Literal["context", "change", "gap"]
    old: int
    new: int
    """The line on each side, or zero. A gap has its first hidden line."""
    mate: int = 0
    """In a unified diff, the line on the other side that a changed one is compared with."""
    starts_hunk: bool = False
    hidden: int = 0


@dataclass(frozen=True)
class Layout:
    source: Source
    split: bool
    whole: bool = False
    context: int = CONTEXT

    def rows(self, revealed: Iterable[int] = ()) -> Iterator[Row]:
        """The changes, the lines near them, and the `revealed` lines of the new version."""
        wanted = sorted(revealed)
        start = shift = 0
        for edit in self.source.file.edits:
            lines = range(start or 1, edit.new.start)
            yield from self._context(lines, shift, wanted, after=bool(start), before=True)
            yield from self._changes(edit, starts_hunk=not start or len(lines) > 2 * self.context)
            start, shift = edit.new.stop, edit.old.stop - edit.new.stop
        lines = range(start or 1, len(self.source.new.lines) + 1)
        yield from self._context(lines, shift, wanted, after=bool(start), before=False)

    def _changes(self, edit: LineEdit, starts_hunk: bool) -> list[Row]:
        pairs = list(aligned(edit, self.source.old.lines, self.source.new.lines))
        if self.split:
            rows = [Row("change", old, new) for old, new in pairs]
        else:
            rows = [Row("change", old, 0, mate=new) for old, new in pairs if old]
            rows += (Row("change", 0, new, mate=old) for old, new in pairs if new)
        if starts_hunk:
            rows[0] = rows[0]._replace(starts_hunk=True)
        return rows

    def _context(
        self, lines: range, shift: int, wanted: list[int], *, after: bool, before: bool
    ) -> Iterator[Row]:
        """Unchanged lines, which may come after an edit and before one."""
        if self.whole or len(lines) <= self.context * (after + before):
            yield from (Row("context", n + shift, n) for n in lines)
            return
        first, last = lines[: self.context], lines[::-1][: self.context]
        shown = {*(first if after else ()), *(last if before else ())}
        shown.update(wanted[bisect_left(wanted, lines.start) : bisect_left(wanted, lines.stop)])
        at = lines.start
        for number in (*sorted(shown), lines.stop):
            # A row that stands for one line saves nothing.
            if number - at > 1:
                yield Row("gap", at + shift, at, hidden=number - at)
                at = number
            yield from (
                Row("context", n + shift, n) for n in range(at, min(number + 1, lines.stop))
            )
            at = number + 1


def lines_of(source: Source, thread: Thread) -> range:
    """The thread's lines on its side of this diff. Empty if they are not there."""
    if thread.range is None or thread.code is None or source.file.converted:
        return range(0)
    places, lines = [thread.range], source.on(thread.side).lines
    if thread.side == "old" and thread.original and thread.original.range:
        # The left side of this diff need not be the base, in which the thread was placed.
        is_same = source.file.old and source.file.old.blob == thread.original.blob
        places.insert(0 if is_same else 1, thread.original.range)
    for place in places:
        start, end = place.start_line, place.end_line
        if 1 <= start <= end <= len(lines):
            first = thread.code.partition("\n")[0]
            if thread.side == "new" or lines[start - 1][: len(first) or None] == first:
                return range(start, end + 1)
    return range(0)


def around(source: Source, side: Side, lines: range) -> range:
    """The lines of the new version to reveal, so that these are seen in their setting."""
    first, last = lines[0], lines[-1]
    if side == "old":
        first, last = follow(source.file.edits, first), follow(source.file.edits, last)
    return range(first - 2, last + 3)


def facts(file: File, how_to_open: str) -> Iterator[str]:
    """What there is to say of a file that its lines do not show."""
    if file.old and file.new and file.old.mode != file.new.mode:
        yield f"The mode changed from {file.old.mode} to {file.new.mode}."
    if file.converted:
        yield "Shown through textconv, so a comment here is on the whole file."
    if file.form == "submodule":
        old, new = (entry.blob[:12] if entry else "nothing" for entry in (file.old, file.new))
        yield f"Submodule: {old} → {new}"
    elif file.form == "binary":
        marked = f"Binary, according to git's attributes. {how_to_open} to see any text in it."
        yield marked if file.marked else "A binary file."
    elif file.form == "large":
        limit = limits.size_text(LARGEST_SHOWN)
        yield f"Not shown, as it is large. {how_to_open}, unless it is over {limit}."
    elif file.status == "missing":
        yield "This checkout has no such file."
    elif not (file.old_data or file.new_data):
        yield "An empty file."
    elif file.is_changed and is_recoded(file.old_data, file.new_data):
        yield "Lines that read the same are in another encoding."
    elif file.ignore_space and not file.edits and file.old_data != file.new_data:
        yield "Only whitespace has changed."

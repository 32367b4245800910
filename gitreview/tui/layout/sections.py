"""Lay one file out as screen rows. That is done only when the file comes into sight."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from gitreview.display.pairing import aligned, follow
from gitreview.model import limits
from gitreview.model.events import Side
from gitreview.model.text import LineEdit, is_recoded
from gitreview.model.views import Thread
from gitreview.service.page import LARGEST_SHOWN, Page
from gitreview.tui.layout import cards
from gitreview.tui.layout.cards import CardLine
from gitreview.tui.layout.palette import Palette
from gitreview.tui.layout.source import Source
from gitreview.tui.layout.text import Line, pieces, say

CONTEXT = 3
_WIDEST_CARD = 100
_NARROWEST_CARD = 56


class Row(NamedTuple):
    kind: Literal["header", "context", "change", "gap", "card", "note", "blank"]
    old: int = 0
    new: int = 0
    """The line that is drawn on each side, or zero. A gap has its first hidden line."""
    part: int = 0
    """Which piece of a wrapped line this is, or which line of a card."""
    mate: int = 0
    """In a unified diff, the line on the other side that a changed one is compared with."""
    starts_hunk: bool = False
    hidden: int = 0
    card: CardLine | None = None
    note: Line | None = None

    @property
    def is_code(self) -> bool:
        return self.kind in ("context", "change")


class Look(NamedTuple):
    colours: Palette
    width: int
    split: bool


@dataclass
class Choices:
    """What the reader has opened or closed in a file. It outlives a refresh."""

    folded: bool | None = None
    whole: bool = False
    revealed: set[int] = field(default_factory=set)
    threads: dict[tuple[str, bool], bool] = field(default_factory=dict)
    """Whether a thread is open, for as long as it does or does not need attention."""
    fresh: bool = False
    """The file has changed under the reader, who has not been in it since."""


class Section:
    """A file or, with the empty path, what is said of the whole review."""

    def __init__(
        self, source: Source, threads: list[Thread], choices: Choices, page: Page, look: Look
    ) -> None:
        self.source = source
        self.file = source.file
        self.path = source.file.path
        self.threads = threads
        self.choices = choices
        self.page = page
        self.look = look
        self.viewed = self.path in page.viewed

    @property
    def folded(self) -> bool:
        return self.viewed if self.choices.folded is None else self.choices.folded

    @property
    def open_threads(self) -> list[Thread]:
        return [thread for thread in self.threads if thread.waiting_on]

    @property
    def weight(self) -> int:
        """A guess at the number of rows, for the scroll bar."""
        if self.folded:
            return 1
        lines = self.source.additions + self.source.deletions + 7 * len(self.file.edits)
        if self.choices.whole:
            lines = self.file.new_data.count(b"\n") + self.source.deletions
        return 2 + lines + 6 * len(self.threads)

    @cached_property
    def digits(self) -> int:
        return max(2, len(str(max(len(self.source.old.lines), len(self.source.new.lines)))))

    @cached_property
    def split(self) -> bool:
        """A file with one version only would waste half of the screen."""
        return self.look.split and bool(self.file.edits and self.file.old and self.file.new)

    @property
    def gutter(self) -> int:
        """The cursor's mark, the line numbers and the sign."""
        return self.digits + 4 if self.split else 2 * self.digits + 5

    @property
    def code_width(self) -> int:
        return max(4, self.look.width // (1 + self.split) - self.gutter)

    def card_box(self, thread: Thread) -> tuple[int, int]:
        """Its indent and width."""
        width, half = self.look.width, self.look.width // 2
        if self.split and thread.range and half > _NARROWEST_CARD and not self.folded:
            return (half if thread.side == "new" else 0) + 1, half - 2
        indent = self.gutter - 2 if width > _NARROWEST_CARD + 20 and self.path else 1
        return indent, max(cards.BORDER + 8, min(width - indent - 1, _WIDEST_CARD))

    def is_open(self, thread: Thread) -> bool:
        is_live = thread.waiting_on is not None
        return not self.folded and self.choices.threads.get((thread.id, is_live), is_live)

    def set_open(self, thread: Thread, wanted: bool) -> None:
        self.choices.threads[thread.id, thread.waiting_on is not None] = wanted

    def inherit(self, earlier: "Section") -> None:
        """Take over the rows of a file to which nothing has happened, as it may be very long."""

        def facts(s: Section) -> object:
            return s.source, s.look, s.viewed, s.path in s.page.viewed, s.threads

        if (
            self.path
            and not self.threads
            and "rows" in vars(earlier)
            and facts(self) == facts(earlier)
        ):
            self.rows = earlier.rows

    def invalidate(self) -> None:
        self.__dict__.pop("rows", None)

    @cached_property
    def rows(self) -> list[Row]:
        rows = [Row("header")]
        if self.folded:
            return [*rows, *(row for thread in self.open_threads for row in self._card(thread))]
        rows += (Row("note", part=n, note=line) for n, line in enumerate(self._notes()))
        under: dict[tuple[Side, int], list[Thread]] = defaultdict(list)
        wanted = set(self.choices.revealed)
        for thread in self.threads:
            if lines := self.lines_of(thread):
                under[thread.side, lines[-1]].append(thread)
                first, last = lines[0], lines[-1]
                if thread.side == "old":
                    first, last = follow(self.file.edits, first), follow(self.file.edits, last)
                wanted.update(range(first - 2, last + 3))
            else:
                rows += self._card(thread, quoting=True)
        old_wide, new_wide = (self.source.on(side).wide(self.code_width) for side in ("old", "new"))
        for row in self._code(sorted(wanted)):
            rows.append(row)
            if (row.old in old_wide or row.new in new_wide) and row.is_code:
                parts = range(1, self._height(row))
                rows += (row._replace(part=n, starts_hunk=False) for n in parts)
            if under and row.is_code:
                for thread in under.get(("old", row.old), []) + under.get(("new", row.new), []):
                    rows += self._card(thread)
        return [*rows, Row("blank")]

    def lines_of(self, thread: Thread) -> range:
        """The thread's lines on its side of this diff. Empty if they are not there."""
        if thread.range is None or thread.code is None:
            return range(0)
        places, lines = [thread.range], self.source.on(thread.side).lines
        if thread.side == "old" and thread.original and thread.original.range:
            # The left side of this diff need not be the base, in which the thread was placed.
            is_same = self.file.old and self.file.old.blob == thread.original.blob
            places.insert(0 if is_same else 1, thread.original.range)
        for place in places:
            start, end = place.start_line, place.end_line
            if 1 <= start <= end <= len(lines):
                first = thread.code.partition("\n")[0]
                if thread.side == "new" or lines[start - 1][: len(first) or None] == first:
                    return range(start, end + 1)
        return range(0)

    def _card(self, thread: Thread, quoting: bool = False) -> list[Row]:
        colours, width = self.look.colours, self.card_box(thread)[1]
        if not self.is_open(thread):
            line = cards.summary(thread, self.page, colours)
            return [Row("card", card=CardLine(thread, "folded", line, thread.comments[0]))]
        lines = cards.card(thread, self.page, colours, width, quoting=quoting)
        return [Row("card", part=n, card=line) for n, line in enumerate(lines)]

    def _height(self, row: Row) -> int:
        changed = row.kind == "change"
        sides = (self.source.old, changed * row.old), (self.source.new, row.new)
        texts = (version.text(number, changed) for version, number in sides if number)
        return max(len(pieces(text, self.code_width)) for text in texts)

    def _code(self, wanted: list[int]) -> Iterator[Row]:
        start = shift = 0
        for edit in self.file.edits:
            lines = range(start or 1, edit.new.start)
            yield from self._context(lines, shift, wanted, after=bool(start), before=True)
            yield from self._changes(edit, starts_hunk=not start or len(lines) > 2 * CONTEXT)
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
        if self.choices.whole or len(lines) <= CONTEXT * (after + before):
            yield from (Row("context", n + shift, n) for n in lines)
            return
        shown = {*(lines[:CONTEXT] if after else ()), *(lines[-CONTEXT:] if before else ())}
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

    def _notes(self) -> Iterator[Line]:
        page, colours = self.page, self.look.colours
        if self.path:
            yield from ([say(note, colours.dim)] for note in self._facts())
            return
        room = max(self.look.width - 4, 4)
        for note in page.notes:
            yield from ([say(note[a:b], colours.orange)] for a, b in pieces(note, room))
        latest = {(round.email, round.agent): round for round in page.rounds}
        standing = {(r.email, r.agent): r for r in page.rounds if r.verdict != "comment"}
        for round in page.rounds:
            if round in latest.values() or round in standing.values():
                yield from cards.verdict(round, colours, min(self.look.width - 4, _WIDEST_CARD))
        if not any(file.is_changed for file in page.files):
            yield [
                say("Nothing has changed since your last round." if page.since else "No changes.")
            ]
            hint = "L shows all changes." if page.since else "Edits will show as they are made."
            yield [say(f"{hint} o opens any file.", colours.dim)]

    def _facts(self) -> Iterator[str]:
        file = self.file
        if file.old and file.new and file.old.mode != file.new.mode:
            yield f"The mode changed from {file.old.mode} to {file.new.mode}."
        if file.form == "submodule":
            old, new = (entry.blob[:12] if entry else "nothing" for entry in (file.old, file.new))
            yield f"Submodule: {old} → {new}"
        elif file.form == "binary":
            yield "Binary, according to git's attributes." if file.marked else "A binary file."
        elif file.form == "large":
            limit = limits.size_text(LARGEST_SHOWN)
            yield f"Not shown, as it is large. Open it with o, unless it is over {limit}."
        elif file.status == "missing":
            yield "This checkout has no such file."
        elif not (file.old_data or file.new_data):
            yield "An empty file."
        elif file.is_changed and is_recoded(file.old_data, file.new_data):
            yield "Lines that read the same are in another encoding."

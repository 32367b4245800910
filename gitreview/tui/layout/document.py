"""All the files as one run of rows, with a cursor and a window onto them.

A position names a file and a row in it, so nothing depends on the height of the other files.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import accumulate, chain, islice
from typing import NamedTuple

from gitreview.display.pairing import follow
from gitreview.display.source import Source
from gitreview.model.events import Side
from gitreview.model.views import Thread
from gitreview.service.page import File, Page, line_edits
from gitreview.tui.layout import bookmarks
from gitreview.tui.layout.sections import Choices, Look, Row, Section

# Rows kept in sight either side of the cursor. The top one is under the file's pinned header.
_MARGIN = 2


class Position(NamedTuple):
    section: int
    row: int


class Document:
    def __init__(self, page: Page, look: Look) -> None:
        self.page = page
        self.look = look
        self.height = 1
        self.revision = 0
        """Counts the changes of layout, each of which voids all positions."""
        self.side: Side = "new"
        """The half of a split diff that the cursor is in."""
        self.pattern: re.Pattern[str] | None = None
        self.choices: dict[str, Choices] = defaultdict(Choices)
        self.sections: list[Section] = []
        self._build()
        self.top = self.cursor = Position(0, 0)
        self.mark: Position | None = None
        """Where the selection began."""
        if len(self.sections) > 1 and len(self.sections[0].rows) <= 2:
            self.cursor = Position(1, 0)

    @property
    def section(self) -> Section:
        return self.sections[self.cursor.section]

    @property
    def row(self) -> Row:
        return self.at(self.cursor)

    @property
    def thread(self) -> Thread | None:
        return self.row.card.thread if self.row.card else None

    def at(self, position: Position) -> Row:
        return self.sections[position.section].rows[position.row]

    def index_of(self, path: str) -> int | None:
        return next((n for n, section in enumerate(self.sections) if section.path == path), None)

    def walk(self, start: Position, way: int = 1) -> Iterator[Position]:
        """From a position, itself included, to the end or to the beginning."""
        for index in range(start.section, len(self.sections) if way > 0 else -1, way):
            length = len(self.sections[index].rows)
            first = start.row if index == start.section else 0 if way > 0 else length - 1
            yield from (Position(index, n) for n in range(first, length if way > 0 else -1, way))

    def step(self, start: Position, rows: int) -> Position:
        *_, last = islice(self.walk(start, 1 if rows >= 0 else -1), abs(rows) + 1)
        return last

    def window(self) -> list[Position]:
        return list(islice(self.walk(self.top), self.height))

    def find(
        self,
        way: int,
        fits: Callable[[Section, Row], object],
        among: Callable[[Section], object] = lambda section: True,
        *,
        wrap: bool = True,
    ) -> Position | None:
        """The nearest row that fits. Files that are not `among` those wanted are not laid out."""
        here, total = self.cursor, len(self.sections)
        for turn in range(total + 1):
            index = here.section + way * turn
            if not (wrap or 0 <= index < total):
                break
            if among(section := self.sections[index % total]):
                numbers = range(len(section.rows))[::way]
                if not turn:
                    numbers = numbers[numbers.index(here.row) + 1 :]
                for number in numbers:
                    if fits(section, section.rows[number]):
                        return Position(index % total, number)
        return None

    def go(self, position: Position, *, from_top: int | None = None) -> None:
        """Move the cursor, and the window as little as will show it, or as `from_top` says."""
        if self.mark and self.mark.section != position.section:
            self.mark = None
        self.cursor = position
        self.section.choices.fresh = False
        if from_top is not None:
            self.top = self.step(position, -from_top)
        margin = min(_MARGIN, (self.height - 1) // 2)
        lowest = self.step(self.step(position, margin), 1 - self.height)
        self.top = min(max(self.top, lowest), self.step(position, -margin))
        self.scroll(0)

    def scroll(self, rows: int) -> None:
        self.top = self.step(self.top, rows)
        self.top = self.step(self.top, len(self.window()) - self.height)

    def pull_cursor(self) -> None:
        """Bring the cursor into the window, so that no key acts on what is out of sight."""
        window = self.window()
        first = window[min(_MARGIN, len(window) - 1) if self.top > (0, 0) else 0]
        position = min(max(self.cursor, first), window[-1])
        if self.mark and self.mark.section != position.section:
            self.mark = None
        self.cursor = position

    def share_above(self, position: Position) -> float:
        """Roughly how much of the whole comes before a position."""
        start, end = self._offsets[position.section : position.section + 2]
        within = position.row / len(self.sections[position.section].rows)
        return (start + (end - start) * within) / self._offsets[-1]

    def at_share(self, share: float) -> Position:
        offset = min(max(share, 0), 0.999999) * self._offsets[-1]
        index = bisect_right(self._offsets, offset) - 1
        start, end = self._offsets[index : index + 2]
        return Position(
            index, int((offset - start) / (end - start) * len(self.sections[index].rows))
        )

    @contextmanager
    def changing(self, *sections: Section) -> Iterator[None]:
        """Change what is laid out, while the reader's line stays where it is on the screen."""
        window = self.window()
        pivot = self.cursor if self.cursor in window else self.top
        from_top, order = window.index(pivot), self.sections
        kept = pivot, self.cursor, self.mark or self.cursor
        held = {at: bookmarks.note(order[at.section], at.row) for at in kept}
        yield
        self.revision += 1
        for section in sections:
            section.invalidate()
        self._measure()
        found = {at: self._recall(order, at.section, mark) for at, mark in held.items()}
        pivot, self.cursor, mark = (found[at] for at in kept)
        self.mark = mark if self.mark and mark.section == self.cursor.section else None
        self.top = self.step(pivot, -from_top)
        self.scroll(0)

    def show(self, page: Page, look: Look) -> None:
        with self.changing():
            if page is not self.page:
                self._carry_choices(page)
            self.page, self.look = page, look
            self._build()

    def _recall(self, order: list[Section], index: int, mark: bookmarks.Bookmark) -> Position:
        """The same place or, if its file has gone, the start of the next that is left."""
        homes = {s.file.old.path: n for n, s in enumerate(self.sections) if s.file.old}
        homes |= {section.path: n for n, section in enumerate(self.sections)}
        holders = (n for n, s in enumerate(self.sections) for t in s.threads if t.id == mark.thread)
        if (home := next(holders, homes.get(order[index].path))) is not None:
            return Position(home, bookmarks.recall(self.sections[home], mark))
        others = chain(order[index:], reversed(order[:index]))
        return Position(next(homes[other.path] for other in others if other.path in homes), 0)

    def _carry_choices(self, page: Page) -> None:
        earlier = {file.path: file for file in self.page.files}
        is_same_view = _view(page) == _view(self.page)
        for file in page.files:
            choices, before = self.choices[file.path], earlier.get(file.path)
            if (file.path in page.viewed) != (file.path in self.page.viewed):
                choices.folded = None
            if before and before.blob != file.blob:
                choices.folded = None
                if choices.revealed:
                    edits = line_edits(before.new_data, file.new_data)
                    choices.revealed = {follow(edits, line) for line in choices.revealed}
            is_new = before.blob != file.blob if before else file.is_changed
            choices.fresh |= is_new and is_same_view and page.tree != self.page.tree

    def _build(self) -> None:
        page = self.page
        earlier = {section.path: section for section in self.sections}
        renamed = {file.old.path: file.path for file in page.files if file.old}
        threads: dict[str, list[Thread]] = defaultdict(list)
        for thread in page.threads:
            path = thread.file or ""
            threads[renamed.get(path, path) if thread.side == "old" else path].append(thread)
        self.sections = []
        for file in (File("", "unchanged"), *sorted(page.files, key=_folders_first)):
            before = earlier.get(file.path)
            source = before.source if before and before.file == file else Source(file)
            section = Section(source, threads[file.path], self.choices[file.path], page, self.look)
            if before:
                section.inherit(before)
            self.sections.append(section)
        self._measure()

    def _measure(self) -> None:
        self._offsets = list(accumulate((s.weight for s in self.sections), initial=0))


def _view(page: Page) -> object:
    return page.review, page.since, page.comparison


def _folders_first(file: File) -> list[tuple[bool, str]]:
    *folders, name = file.path.split("/")
    return [*((False, folder) for folder in folders), (True, name)]

"""Lay one file out as screen rows. That is done only when the file comes into sight."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from gitreview.display.differences import shown
from gitreview.display.rows import Layout, around, facts, lines_of
from gitreview.display.source import Source
from gitreview.display.words import compared, when
from gitreview.model.events import Side
from gitreview.model.views import Thread
from gitreview.service.page import Page
from gitreview.tui.layout import cards
from gitreview.tui.layout.cards import CardLine
from gitreview.tui.layout.palette import Palette
from gitreview.tui.layout.text import Line, pieces, say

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
        if self.choices.folded is not None:
            return self.choices.folded
        return self.viewed or (self.file.generated and self.page.starts_folded(self.file))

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

        def basis(s: Section) -> object:
            return s.source, s.look, s.viewed, s.path in s.page.viewed, s.threads

        if (
            self.path
            and not self.threads
            and "rows" in vars(earlier)
            and basis(self) == basis(earlier)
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
                wanted.update(around(self.source, thread.side, lines))
            else:
                rows += self._card(thread, quoting=True)
        old_wide, new_wide = (self.source.on(side).wide(self.code_width) for side in ("old", "new"))
        layout = Layout(self.source, self.split, self.choices.whole, self.page.comparison.context)
        for kind, old, new, mate, starts_hunk, hidden in layout.rows(wanted):
            rows.append(row := Row(kind, old, new, 0, mate, starts_hunk, hidden))
            if (row.old in old_wide or row.new in new_wide) and row.is_code:
                parts = range(1, self._height(row))
                rows += (row._replace(part=n, starts_hunk=False) for n in parts)
            if under and row.is_code:
                for thread in under.get(("old", row.old), []) + under.get(("new", row.new), []):
                    rows += self._card(thread)
        return [*rows, Row("blank")]

    def lines_of(self, thread: Thread) -> range:
        return lines_of(self.source, thread)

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

    def _notes(self) -> Iterator[Line]:
        page, colours = self.page, self.look.colours
        if self.path:
            yield from ([say(note, colours.dim)] for note in facts(self.file, "Open it with o"))
            return
        room = max(self.look.width - 4, 4)
        for note in page.notes:
            yield from ([say(note[a:b], colours.orange)] for a, b in pieces(note, room))
        if commit := page.commit:
            byline = f"{commit.id[:7]} · {commit.author} · {when(commit.created_at, brief=True)}"
            yield [say(byline, colours.dim)]
            for number, line in enumerate(map(shown, commit.message.split("\n"))):
                yield from ([say(line[a:b], bold=not number)] for a, b in pieces(line, room))
            return
        latest = {(round.email, round.agent): round for round in page.rounds}
        standing = {(r.email, r.agent): r for r in page.rounds if r.verdict != "comment"}
        for round in page.rounds:
            if round in latest.values() or round in standing.values():
                yield from cards.verdict(round, colours, min(self.look.width - 4, _WIDEST_CARD))
        if not any(file.is_changed for file in page.files):
            since = compared(page.comparison, page) if page.since or page.since_look else None
            yield [say(f"Nothing has changed {since}." if since else "No changes.")]
            hint = "L shows all changes." if since else "Edits will show as they are made."
            yield [say(f"{hint} o opens any file.", colours.dim)]

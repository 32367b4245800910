"""One file of the changes screen. It is cut into blocks, and only those in sight are drawn."""

import hashlib
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Annotated, Literal, NamedTuple

import msgspec
from markupsafe import Markup

from gitreview.display.rows import Layout, Row, around, facts, lines_of
from gitreview.model.events import Side
from gitreview.model.views import Thread
from gitreview.web.addresses import element_of
from gitreview.web.drawing import document
from gitreview.web.drawing.code import LONG_LINE, Painter
from gitreview.web.drawing.templates import filled
from gitreview.web.site import Reading

IMAGES = {
    **{f".{kind}": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp", "avif", "bmp")},
    ".jpg": "image/jpeg",
    ".ico": "image/x-icon",
    ".svg": "image/svg+xml",
}
# In rows of code. A wrapped line and a thread count for the room that they take.
_BLOCK = 100
_THREAD = 7
_ROW_CHARS = 110
_LARGEST_DOCUMENT = 1_000_000

_Numbers = Annotated[str, msgspec.Meta(pattern=r"\A(?:\d{1,9},)*\Z")]
_Spans = Annotated[str, msgspec.Meta(pattern=r"\A(?:\d{1,9}-\d{1,9},)*\Z")]


class Choices(msgspec.Struct, frozen=True):
    """How the reader wants a file drawn. Each item of a list ends with a comma."""

    layout: Literal["unified", "split"] = "unified"
    folded: bool | None = None
    whole: bool = False
    rendered: bool = False
    in_full: bool = False
    reveal: _Spans = ""
    """Lines of the new version."""
    blocks: _Numbers = "0,"
    old: _Numbers = ""
    new: _Numbers = ""
    """Lines that must be drawn, whichever block they are in."""


class Block(NamedTuple):
    rows: int
    html: Markup


class Section:
    def __init__(self, reading: Reading, path: str, choices: Choices) -> None:
        self.reading, self.path, self.choices = reading, path, choices
        self.source = reading.source(path)
        self.file = self.source.file
        self.threads = reading.threads.get(path, [])
        self.id = element_of(path)
        self.viewed = path in reading.page.viewed
        self.open_threads = [thread for thread in self.threads if thread.waiting_on]

    @property
    def folded(self) -> bool:
        is_noise = self.viewed or (
            self.reading.page.starts_folded(self.file) and not self.open_threads
        )
        return is_noise if self.choices.folded is None else self.choices.folded

    @property
    def waits(self) -> bool:
        return any(thread.id in self.reading.page.yours for thread in self.threads)

    @property
    def counts(self) -> str:
        signs = ("+", self.source.additions), ("\N{MINUS SIGN}", self.source.deletions)
        return " ".join(f"{sign}{number}" for sign, number in signs if number)

    @property
    def whole(self) -> bool:
        return self.choices.whole or not (self.file.is_changed or self.threads)

    @property
    def split(self) -> bool:
        """A file with one version only would waste half of the screen."""
        has_both = self.file.edits and self.file.old and self.file.new
        return self.choices.layout == "split" and bool(has_both)

    @property
    def is_document(self) -> bool:
        is_markdown = self.path.lower().endswith(document.SUFFIXES)
        return is_markdown and 0 < len(self.file.new_data) <= _LARGEST_DOCUMENT

    @property
    def rendered(self) -> bool:
        return self.choices.rendered and self.is_document

    @property
    def is_image(self) -> bool:
        is_known = posixpath.splitext(self.path)[1].lower() in IMAGES
        return is_known and self.file.status != "missing" and not self.file.sensitive

    @property
    def facts(self) -> list[str]:
        found = facts(self.file, "Open it")
        return [fact for fact in found if not (self.is_image and "binary" in fact.lower())]

    @property
    def weight(self) -> int:
        """A guess at the number of rows, which holds the file's place until it is drawn."""
        if self.folded:
            return 2
        source, context = self.source, self.reading.page.comparison.context
        lines = source.additions + source.deletions + (2 * context + 1) * len(self.file.edits)
        total = self.file.new_data.count(b"\n") + source.deletions
        return 2 + (total if self.whole else min(lines, total)) + _THREAD * len(self.threads)

    @property
    def stamp(self) -> str:
        """Changes whenever the file would be drawn otherwise."""
        page, standing, file = self.reading.page, self.reading.standing, self.file
        marks = [
            (
                (thread, thread.id in page.yours, standing.working.get(thread.id)),
                [standing.remote and each.id in standing.unpushed for each in thread.comments],
            )
            for thread in self.threads
        ]
        basis = file.old, file.new, file.form, self.viewed, page.closed, page.private, marks
        return hashlib.sha256(repr(basis).encode(errors="replace")).hexdigest()[:12]

    @cached_property
    def placed(self) -> list[tuple[Thread, range]]:
        spans = ((thread, lines_of(self.source, thread)) for thread in self.threads)
        return [
            (t, lines) for t, lines in spans if lines and (t.side == "new" or not self.rendered)
        ]

    @property
    def loose(self) -> list[Thread]:
        """The threads that have no lines here to sit under."""
        placed = {thread.id for thread, _ in self.placed}
        return [thread for thread in self.threads if thread.id not in placed]

    def blocks(self) -> Iterator[Block]:
        wanted = _numbers(self.choices.blocks)
        pieces = self._passages() if self.rendered else self._runs()
        for index, (rows, is_pinned, draw) in enumerate(pieces):
            yield Block(rows, Markup(draw() if is_pinned or index in wanted else ""))

    def _passages(self) -> Iterator[tuple[int, bool, Callable[[], str]]]:
        threads = [(lines, partial(self._card, thread)) for thread, lines in self.placed]
        for passage in document.passages(self.source):
            is_pinned = any(line in passage.lines for line in _numbers(self.choices.new))
            draw = partial(document.drawn, self.source, passage, self.reading.view, threads)
            yield len(passage.lines), is_pinned, draw

    def _runs(self) -> Iterator[tuple[int, bool, Callable[[], str]]]:
        under: dict[tuple[Side, int], list[Thread]] = defaultdict(list)
        for thread, lines in self.placed:
            under[thread.side, lines[-1]].append(thread)
        discussed = {(t.side, n) for t, lines in self.placed if t.waiting_on for n in lines}
        painter = Painter(self.source, self.split, discussed, self.choices.in_full)

        def threads_at(row: Row) -> list[Thread]:
            if not under or row.kind == "gap":
                return []
            return under.get(("old", row.old), []) + under.get(("new", row.new), [])

        def draw(rows: list[Row]) -> str:
            return "".join(painter.row(r) + "".join(map(self._card, threads_at(r))) for r in rows)

        old, new = _numbers(self.choices.old), _numbers(self.choices.new)
        run, weight, is_pinned = list[Row](), 0, False
        for row in self.rows():
            if weight >= _BLOCK:
                yield weight, is_pinned, partial(draw, run)
                run, weight, is_pinned = [], 0, False
            run.append(row)
            is_pinned |= row.old in old or row.new in new
            text = self.source.new.lines[row.new - 1] if row.new else self.source.old.line(row.old)
            weight += 1 + min(len(text), LONG_LINE) // _ROW_CHARS + _THREAD * len(threads_at(row))
        if run:
            yield weight, is_pinned, partial(draw, run)

    def rows(self) -> Iterator[Row]:
        source, last = self.source, len(self.source.new.lines)
        revealed: set[int] = set()
        for span in self.choices.reveal.split(",")[:-1]:
            start, end = map(int, span.split("-"))
            revealed.update(range(start, min(end, last) + 1))
        for thread, lines in self.placed:
            revealed.update(around(source, thread.side, lines))
        for line in _numbers(self.choices.old):
            revealed.update(around(source, "old", range(line, line + 1))[2:-2])
        revealed.update(_numbers(self.choices.new))
        context = self.reading.page.comparison.context
        return Layout(source, self.split, self.whole, context).rows(revealed)

    def _card(self, thread: Thread) -> str:
        return filled("card.html", reading=self.reading, thread=thread, quoting=False)


def _numbers(listed: str) -> set[int]:
    return set(map(int, listed.split(",")[:-1]))

"""The diff pane: the rows in the document's window, a scroll bar, and the mouse."""

from textual import events
from textual.strip import Strip

from gitreview.tui.layout import motions
from gitreview.tui.layout.document import Position
from gitreview.tui.layout.painting import Accent, paint
from gitreview.tui.layout.sections import Row
from gitreview.tui.layout.text import say, strip
from gitreview.tui.widgets.pane import Pane


class DiffView(Pane):
    def __init__(self) -> None:
        super().__init__()
        self._drawn: dict[tuple[int, Accent], tuple[Row, Strip]] = {}
        self._dragged_from: Position | None = None
        self._drags_bar = False

    def on_resize(self) -> None:
        self.ui.arrange()

    def draw(self, width: int, height: int) -> list[Strip]:
        doc, colours = self.doc, self.colours
        positions, chosen = self._positions(), motions.selected_rows(doc)
        thread = doc.thread
        about = doc.section.lines_of(thread) if thread else range(0)
        drawn, lines = {}, []
        for position in positions:
            section, row = doc.sections[position.section], doc.at(position)
            accent = Accent(pattern=doc.pattern)
            if section is doc.section:
                if position.row in chosen:
                    accent = Accent(
                        "selected" if doc.mark else "cursor", doc.side, None, doc.pattern
                    )
                if thread and (
                    row.card.thread is thread
                    if row.card
                    else row.is_code and (row.old if thread.side == "old" else row.new) in about
                ):
                    accent = accent._replace(in_thread=thread.side)
            key = id(row), accent
            # The row is kept with its strip, so that its id cannot pass to another.
            drawn[key] = (row.kind != "header" and self._drawn.get(key)) or (
                row,
                strip(paint(section, row, accent), width - 1, colours),
            )
            lines.append(drawn[key][1])
        self._drawn = drawn
        lines += [strip([], width - 1, colours)] * (height - len(lines))
        thumb = self._thumb(positions[-1], height)
        bar = [Strip([say(sign, colours.line, colours.ground)], 1) for sign in " ▐"]
        return [Strip.join([line, bar[y in thumb]]) for y, line in enumerate(lines)]

    def _positions(self) -> list[Position]:
        """The window, with the header of the top file pinned over its first row."""
        first, *rest = self.doc.window()
        is_covered = rest and first != self.doc.cursor
        return [Position(first.section, 0) if is_covered else first, *rest]

    def _thumb(self, last: Position, height: int) -> range:
        doc = self.doc
        is_first, is_last = doc.top == (0, 0), doc.step(last, 1) == last
        if is_first and is_last:
            return range(0)
        start = doc.share_above(doc.top)
        size = max(1, round((doc.share_above(last) - start) * height))
        top = height - size if is_last else min(int(start * height), height - size)
        return range(top, top + size)

    def wheel(self, rows: int) -> None:
        if not self.ui.has_dialog:
            self.doc.scroll(rows)
            self._scrolled()

    def _scrolled(self) -> None:
        # While a comment is typed, its lines stay selected wherever the reader looks.
        if not self.ui.is_typing:
            self.doc.pull_cursor()
        self.ui.redraw()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.button != 1 or not self.ui.takes_clicks():
            return
        doc, positions = self.doc, self._positions()
        self.ui.in_files = False
        self.capture_mouse()
        if event.x >= self.size.width - 1:
            self._drags_bar = True
            self._drag_bar(event.y)
        elif event.y < len(positions):
            position = positions[event.y]
            is_extending = event.shift and position.section == doc.cursor.section
            doc.mark = (doc.mark or doc.cursor) if is_extending else None
            doc.cursor = self._dragged_from = position
            doc.section.choices.fresh = False
            if doc.section.split:
                doc.side = "old" if event.x < doc.look.width // 2 else "new"
        self.ui.redraw()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        doc, start = self.doc, self._dragged_from
        if self._drags_bar:
            self._drag_bar(event.y)
        elif start and start.section == doc.cursor.section and (doc.mark or doc.row.is_code):
            position = doc.step(doc.top, min(max(event.y, -1), doc.height))
            if position.section == start.section and position != doc.cursor:
                doc.mark, doc.cursor = doc.mark or doc.cursor, position
                doc.scroll((event.y >= doc.height - 1) - (event.y <= 0))
                self.ui.redraw()

    def on_mouse_up(self, event: events.MouseUp) -> None:
        doc, start = self.doc, self._dragged_from
        self.release_mouse()
        self._dragged_from, self._drags_bar = None, False
        if start == doc.cursor and not doc.mark:
            card = doc.row.card
            if card is None or card.edge in ("top", "folded"):
                motions.toggle(doc)
                self.ui.redraw()

    def on_click(self, event: events.Click) -> None:
        doc = self.doc
        is_on_cursor = self._positions()[event.y : event.y + 1] == [doc.cursor]
        if event.chain == 2 and is_on_cursor and doc.row.is_code and self.ui.takes_clicks():
            self.ui.press("c")

    def _drag_bar(self, y: int) -> None:
        self.doc.top = self.doc.at_share(y / max(self.size.height - 1, 1))
        self.doc.scroll(0)
        self._scrolled()

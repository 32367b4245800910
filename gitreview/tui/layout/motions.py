"""Move through a document, and open and close its parts. Each may return something to say."""

from collections.abc import Collection

from gitreview.display.differences import shown
from gitreview.service.page import Place
from gitreview.tui.layout.document import Document, Position
from gitreview.tui.layout.sections import Row, Section
from gitreview.tui.layout.text import plain

NOT_FOUND = "Not found. What is folded is not searched."
_EXPANSION = 10


def line(doc: Document, way: int) -> None:
    for position in doc.walk(doc.cursor, way):
        row = doc.at(position)
        if doc.mark and position.section != doc.mark.section:
            break
        if position != doc.cursor and row.kind != "blank" and not (row.is_code and row.part):
            doc.go(position)
            return
    doc.scroll(way)


def page(doc: Document, share: float) -> None:
    rows = int(doc.height * share) or 1
    doc.scroll(rows)
    doc.go(doc.step(doc.cursor, rows))


def end(doc: Document, way: int) -> None:
    if way < 0:
        doc.go(Position(0, 0))
        return
    rows = doc.sections[-1].rows
    doc.go(Position(len(doc.sections) - 1, len(rows) - 1 - (rows[-1].kind == "blank")))


def hunk(doc: Document, way: int) -> str | None:
    found = doc.find(way, lambda _, row: row.starts_hunk, lambda s: not s.folded, wrap=False)
    return _jump(doc, found, "There are no more hunks that way.")


def file(doc: Document, way: int) -> None:
    index = doc.cursor.section + (0 if way < 0 and doc.cursor.row else way)
    to_file(doc, min(max(index, 0), len(doc.sections) - 1))


def to_file(doc: Document, index: int) -> None:
    doc.go(Position(index, 0), from_top=0)
    doc.top = doc.cursor
    doc.scroll(0)


def thread(doc: Document, way: int, ids: Collection[str] | None = None) -> str | None:
    """Go to the start of the next thread, or to the last word in the next of these."""
    here = doc.thread

    def fits(_: Section, row: Row) -> bool:
        other = row.card.thread if row.card else here
        return other is not here and other is not None and (ids is None or other.id in ids)

    found = doc.find(way, fits, lambda s: any(ids is None or t.id in ids for t in s.threads))
    if found is None or (card := doc.at(found).card) is None:
        return "There is no other thread." if here else "There are no threads in sight."
    to_thread(doc, card.thread.id, opening=bool(card.thread.waiting_on), at_end=ids is not None)
    return None


def waiting(doc: Document, way: int) -> str | None:
    """Without a request the author is not known, so their turn counts only as a last resort."""
    ids = doc.page.yours or doc.page.to_answer
    if not ids:
        return "No thread waits on you."
    if thread(doc, way, ids):
        return "This is the only one that waits."
    return None if doc.page.yours else "None waits on you as a reviewer. This is the author's."


def to_thread(doc: Document, id: str, *, opening: bool = True, at_end: bool = False) -> None:
    """Show as much of a thread as fits, with the code above it."""
    for index, section in enumerate(doc.sections):
        if target := next((t for t in section.threads if t.id == id), None):
            if section.folded or (opening and not section.is_open(target)):
                with doc.changing(section):
                    section.choices.folded = False
                    section.set_open(target, opening)
            own = [
                n for n, row in enumerate(section.rows) if row.card and row.card.thread is target
            ]
            first, last = Position(index, own[0]), Position(index, own[-1])
            is_in_sight = {first, last} <= set(doc.window()[2:])
            doc.mark = None
            doc.go(first, from_top=None if is_in_sight else doc.height // 3)
            doc.go(last)
            doc.go(Position(index, max(own[0], own[-1] - 1)) if at_end else first)


def search(doc: Document, way: int) -> str | None:
    if (pattern := doc.pattern) is None:
        return "Search with / first."

    def fits(section: Section, row: Row) -> object:
        if row.is_code:
            source = section.source
            old = source.old.lines[row.old - 1] if row.kind == "change" and row.old else ""
            new = source.new.lines[row.new - 1] if row.new else ""
            return not row.part and (pattern.search(shown(old)) or pattern.search(shown(new)))
        if row.kind == "header":
            return pattern.search(section.path)
        return pattern.search(plain(row.card.line if row.card else row.note or []))

    def may_hold(section: Section) -> object:
        return section.threads or not section.path or pattern.search(section.source.searchable)

    return _jump(doc, doc.find(way, fits, may_hold), NOT_FOUND)


def _jump(doc: Document, position: Position | None, otherwise: str) -> str | None:
    if position is None:
        return otherwise
    is_in_sight = position in doc.window()[: doc.height * 2 // 3]
    doc.go(position, from_top=None if is_in_sight else doc.height // 4)
    return None


def toggle(doc: Document) -> None:
    """Open or close what the cursor is on."""
    section, row, current = doc.section, doc.row, doc.thread
    if row.kind == "header":
        fold(doc)
    elif current and section.folded:
        to_thread(doc, current.id)
    elif current:
        with doc.changing(section):
            section.set_open(current, not section.is_open(current))
        doc.go(doc.cursor)
    elif row.kind == "gap":
        hidden = range(row.new, row.new + row.hidden)
        is_first, is_last = row.new == 1, hidden.stop > len(section.source.new.lines)
        above = 0 if is_first and not is_last else _EXPANSION * (1 + is_last)
        below = 2 * _EXPANSION - above
        from_top = doc.window().index(doc.cursor)
        with doc.changing(section):
            section.choices.revealed.update(hidden[:above], hidden[max(len(hidden) - below, 0) :])
        # The cursor keeps to what is left of the gap, so that Enter can be pressed again.
        gaps = (n for n, r in enumerate(section.rows) if r.kind == "gap" and r.new in hidden)
        if (left := next(gaps, None)) is not None:
            doc.go(Position(doc.cursor.section, left), from_top=from_top + above)


def fold(doc: Document) -> None:
    with doc.changing(section := doc.section):
        section.choices.folded = not section.folded
    doc.go(doc.cursor)


def whole_file(doc: Document) -> None:
    with doc.changing(section := doc.section):
        section.choices.whole = not section.choices.whole
        section.choices.folded = False
        section.choices.revealed.clear()


def select(doc: Document) -> str | None:
    if not (doc.mark or doc.row.is_code):
        return "A selection starts on a line of code."
    doc.mark = None if doc.mark else doc.cursor
    return None


def selected_rows(doc: Document) -> range:
    """The selection, or else the cursor's row, with every piece of a wrapped line."""
    rows = doc.section.rows
    first, last = sorted((doc.cursor.row, (doc.mark or doc.cursor).row))
    first -= rows[first].part * rows[first].is_code
    while last + 1 < len(rows) and rows[last + 1].is_code and rows[last + 1].part:
        last += 1
    return range(first, last + 1)


def selected_place(doc: Document) -> Place | None:
    """A thread has one side. That is the old one only where the point is what was removed."""
    section = doc.section
    rows = [row for n in selected_rows(doc) if (row := section.rows[n]).is_code]
    if not rows:
        return None
    changes = [row for row in rows if row.kind == "change"]
    has_removed, has_added = any(r.old for r in changes), any(r.new for r in changes)
    is_old = has_removed and not has_added
    if section.split:
        is_old = has_removed and (doc.side == "old" or not any(row.new for row in rows))
    numbers = [number for row in rows if (number := row.old if is_old else row.new)]
    return Place(section.file, "old" if is_old else "new", (min(numbers), max(numbers)))


def line_to_edit(doc: Document) -> int:
    """The line of the present file that is nearest to the cursor."""
    rows, at = doc.section.rows, doc.cursor.row
    if (current := doc.thread) and current.range and current.side == "new":
        return current.range.start_line
    ahead = (row for row in rows[at:] if row.new and (at or row.kind == "change"))
    return next(ahead, next((row for row in reversed(rows[:at]) if row.new), Row("blank"))).new or 1

"""The commands that choose what is shown, and those that take it elsewhere."""

import re
from collections.abc import Callable
from functools import partial

from gitreview.display import words
from gitreview.display.words import count
from gitreview.model.comparison import WHOLE
from gitreview.model.views import Review
from gitreview.service import page
from gitreview.service.service import Service
from gitreview.tui import editor
from gitreview.tui.layout import cards, motions
from gitreview.tui.layout.excerpts import then_and_now
from gitreview.tui.layout.text import dotted, say, tail
from gitreview.tui.widgets.dialogs import Item, Picker, Sheet, typed
from gitreview.tui.widgets.pane import Search
from gitreview.tui.window import Window
from gitreview.tui.writing import NO_THREAD, NOT_HERE


def show_then_and_now(ui: Window) -> str | None:
    if (thread := ui.doc.thread) is None:
        return NO_THREAD
    ui.overlay.dialog = Sheet("Then and now", partial(then_and_now, thread))
    return None


def begin_search(ui: Window) -> None:
    doc = ui.doc
    ui.search, ui.in_files = Search(doc.cursor, doc.top, doc.revision), False


def search_key(ui: Window, search: Search, key: str) -> str | None:
    doc = ui.doc
    if key in ("Enter", "Esc") or (key == "Backspace" and not search.text):
        ui.search = None
    if key == "Enter":
        return None if search.is_found else motions.NOT_FOUND
    if search.revision == doc.revision:
        doc.cursor, doc.top = search.cursor, search.top
    text = search.text = "" if key == "Esc" else typed(search.text, key)
    flags = re.IGNORECASE if text == text.lower() else re.NOFLAG
    doc.pattern = re.compile(re.escape(text), flags) if text else None
    search.is_found = not (text and motions.search(doc, 1))
    return None if search.is_found else motions.NOT_FOUND


def threads(ui: Window) -> str | None:
    doc = ui.doc
    items = []
    for section in doc.sections:
        for thread in sorted(section.threads, key=lambda t: t.range.end_line if t.range else 0):
            place = words.place_of(thread)
            line = cards.summary(thread, doc.page, doc.look.colours, tail(place, 28))
            then = partial(_to_thread, ui, thread.id)
            items.append((not thread.waiting_on, Item(f"{place} {thread.body[:200]}", then, line)))
    if not items:
        return "There are no threads."
    items.sort(key=lambda pair: pair[0])
    ui.overlay.dialog = Picker("Threads", [item for _, item in items])
    return None


def _to_thread(ui: Window, id: str) -> None:
    ui.in_files = False
    motions.to_thread(ui.doc, id)


def files(ui: Window) -> object:
    def item(path: str) -> Item:
        return Item(path, partial(_open, ui, path))

    def other(text: str) -> Item:
        async def then() -> None:
            await _open(
                ui, await ui.backend.read(partial(page.existing, given=text, page=ui.doc.page))
            )

        return Item(text, then, [say(f"Open the path '{text}'", ui.doc.look.colours.dim)])

    async def fill() -> None:
        paths = await ui.backend.read(partial(page.all_paths, page=ui.doc.page))
        picker.offer([*map(item, dict.fromkeys(shown + paths))])

    shown = [section.path for section in ui.doc.sections[1:]]
    ui.overlay.dialog = picker = Picker("Open a file", [*map(item, shown)], other)
    return fill()


async def _open(ui: Window, path: str) -> None:
    doc = ui.doc
    if (index := doc.index_of(path)) is None or doc.sections[index].file.form in (
        "large",
        "binary",
    ):
        ui.backend.opened |= {path}
        await ui.reload()
    if (index := doc.index_of(path)) is not None:
        with doc.changing(section := doc.sections[index]):
            section.choices.folded = False
            section.choices.whole |= not section.file.is_changed
        ui.in_files = False
        motions.to_file(doc, index)


def reviews(ui: Window) -> object:
    colours = ui.doc.look.colours

    def item(review: Review) -> Item:
        parts = [
            say(review.name, bold=True),
            say("shown", colours.blue) if review.id == ui.doc.page.review else None,
            say(review.state, colours.red) if review.state != "open" else None,
            say("private", colours.purple) if review.private else None,
            say(f"{review.open} open, {review.resolved} resolved", colours.dim),
        ]
        then = partial(_switch, ui, lambda service: service.switch(review.id))
        return Item(review.name, then, dotted(parts, colours))

    def other(name: str) -> Item:
        then = partial(_switch, ui, lambda service: service.start(name))
        return Item(name, then, [say(f"Start a review named '{name}'", colours.dim)])

    async def fill() -> None:
        known = await ui.backend.read(Service.reviews)
        known.sort(key=lambda review: (review.state == "open", review.created_at), reverse=True)
        picker.offer([*map(item, known)])

    ui.overlay.dialog = picker = Picker("Switch review, or name a new one", [], other)
    return fill()


async def _switch(ui: Window, choose: Callable[[Service], Review]) -> str:
    review = await ui.backend.write(choose)
    # The reader's choice overrides `--review`.
    ui.backend.service, ui.backend.wanted = ui.backend.service.on(None), WHOLE
    await ui.reload()
    return f"The active review is now '{review.name}'."


def edit_file(ui: Window) -> object:
    path, line = ui.doc.section.path, motions.line_to_edit(ui.doc)

    async def work() -> None:
        file = await ui.backend.read(partial(page.on_disk, path=path))
        editor.edit(ui, file, line)
        await ui.reload()

    if not ui.doc.page.in_work_tree:
        return NOT_HERE
    return work() if path else "Move to a file first."


def copy(ui: Window) -> str:
    doc = ui.doc
    if (place := motions.selected_place(doc)) and place.lines:
        lines = doc.section.source.on(place.side).lines[place.lines[0] - 1 : place.lines[1]]
        text, what = "\n".join(lines), count(len(lines), "line")
    elif card := doc.row.card:
        text, what = card.comment.body, "the comment"
    else:
        text, what = doc.section.path or doc.page.name, "the name"
    doc.mark = None
    ui.copy_to_clipboard(text)
    return f"Sent {what} to the terminal's clipboard."

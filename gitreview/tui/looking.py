"""The commands that choose what is shown, and those that take it elsewhere."""

import re
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from gitreview.display import places
from gitreview.display.words import count
from gitreview.model.views import Review
from gitreview.service import page
from gitreview.tui import editor, keys
from gitreview.tui.layout import cards, motions
from gitreview.tui.layout.document import Position
from gitreview.tui.layout.excerpts import then_and_now
from gitreview.tui.layout.text import dotted, say, tail
from gitreview.tui.widgets.dialogs import Item, Picker, Sheet, typed
from gitreview.tui.writing import NO_THREAD
from gitreview.workflow.reviews import lifecycle

if TYPE_CHECKING:
    from gitreview.tui.window import ReviewApp


@dataclass
class Search:
    """One that is being typed, and where it began."""

    cursor: Position
    top: Position
    revision: int
    text: str = ""
    is_found: bool = True


class Looking:
    def __init__(self, ui: "ReviewApp") -> None:
        self._ui = ui
        self._doc = ui.doc
        self._backend = ui.backend

    def help(self) -> None:
        self._ui.overlay.dialog = Sheet("Keys", keys.help_lines)

    def then_and_now(self) -> str | None:
        if (thread := self._doc.thread) is None:
            return NO_THREAD
        self._ui.overlay.dialog = Sheet("Then and now", partial(then_and_now, thread))
        return None

    def begin_search(self) -> None:
        doc = self._doc
        self._ui.search, self._ui.in_files = Search(doc.cursor, doc.top, doc.revision), False

    def search_key(self, search: Search, key: str) -> str | None:
        doc = self._doc
        if key in ("Enter", "Esc") or (key == "Backspace" and not search.text):
            self._ui.search = None
        if key == "Enter":
            return None if search.is_found else motions.NOT_FOUND
        if search.revision == doc.revision:
            doc.cursor, doc.top = search.cursor, search.top
        text = search.text = "" if key == "Esc" else typed(search.text, key)
        flags = re.IGNORECASE if text == text.lower() else re.NOFLAG
        doc.pattern = re.compile(re.escape(text), flags) if text else None
        search.is_found = not (text and motions.search(doc, 1))
        return None if search.is_found else motions.NOT_FOUND

    def threads(self) -> str | None:
        doc = self._doc
        items = []
        for section in doc.sections:
            for thread in sorted(section.threads, key=lambda t: t.range.end_line if t.range else 0):
                place = places.place(thread.file, thread.range)
                line = cards.summary(thread, doc.page, doc.look.colours, tail(place, 28))
                then = partial(self._to_thread, thread.id)
                items.append(
                    (not thread.waiting_on, Item(f"{place} {thread.body[:200]}", then, line))
                )
        if not items:
            return "There are no threads."
        items.sort(key=lambda pair: pair[0])
        self._ui.overlay.dialog = Picker("Threads", [item for _, item in items])
        return None

    def _to_thread(self, id: str) -> None:
        self._ui.in_files = False
        motions.to_thread(self._doc, id)

    def files(self) -> object:
        def item(path: str) -> Item:
            return Item(path, partial(self._open, path))

        def other(text: str) -> Item:
            async def then() -> None:
                await self._open(await self._backend.read(partial(page.existing, given=text)))

            return Item(text, then, [say(f"Open the path '{text}'", self._doc.look.colours.dim)])

        async def fill() -> None:
            paths = await self._backend.read(page.all_paths)
            picker.offer([*map(item, dict.fromkeys(shown + paths))])

        shown = [section.path for section in self._doc.sections[1:]]
        self._ui.overlay.dialog = picker = Picker("Open a file", [*map(item, shown)], other)
        return fill()

    async def _open(self, path: str) -> None:
        doc = self._doc
        if doc.index_of(path) is None:
            self._backend.opened |= {path}
            await self._ui.reload()
        if (index := doc.index_of(path)) is not None:
            with doc.changing(section := doc.sections[index]):
                section.choices.folded = False
                section.choices.whole |= not section.file.is_changed
            self._ui.in_files = False
            motions.to_file(doc, index)

    def reviews(self) -> object:
        colours = self._doc.look.colours

        def item(review: Review) -> Item:
            parts = [
                say(review.name, bold=True),
                say("shown", colours.blue) if review.id == self._doc.page.review else None,
                say(review.state, colours.red) if review.state != "open" else None,
                say("private", colours.purple) if review.private else None,
                say(f"{review.open} open, {review.resolved} resolved", colours.dim),
            ]
            then = partial(self._switch, review.id, is_new=False)
            return Item(review.name, then, dotted(parts, colours))

        def other(name: str) -> Item:
            then = partial(self._switch, name, is_new=True)
            return Item(name, then, [say(f"Start a review named '{name}'", colours.dim)])

        async def fill() -> None:
            known = await self._backend.read(lifecycle.all_reviews)
            known.sort(key=lambda review: (review.state == "open", review.created_at), reverse=True)
            picker.offer([*map(item, known)])

        self._ui.overlay.dialog = picker = Picker("Switch review, or name a new one", [], other)
        return fill()

    async def _switch(self, name: str, is_new: bool) -> str:
        review = await self._backend.write(
            lambda ctx: (
                lifecycle.start(ctx, name, None, None) if is_new else lifecycle.switch(ctx, name)
            )
        )
        self._backend.follows_checkout, self._backend.since_last = True, False
        await self._ui.reload()
        return f"The active review is now '{review.name}'."

    async def since_last(self) -> str | None:
        backend = self._backend
        wanted = backend.since_last = not backend.since_last
        await self._ui.reload()
        if not wanted or self._doc.page.since:
            return None
        backend.since_last = False
        if trouble := self._ui.trouble:
            await self._ui.reload()
            return trouble.text
        return "You have submitted no round yet, so these are all the changes."

    def edit_file(self) -> object:
        path, line = self._doc.section.path, motions.line_to_edit(self._doc)

        async def work() -> None:
            file = await self._backend.read(partial(page.on_disk, path=path))
            editor.edit(self._ui, file, line)
            await self._ui.reload()

        return work() if path else "Move to a file first."

    def copy(self) -> str:
        doc = self._doc
        if (place := motions.selected_place(doc)) and place.lines:
            lines = doc.section.source.on(place.side).lines[place.lines[0] - 1 : place.lines[1]]
            text, what = "\n".join(lines), count(len(lines), "line")
        elif card := doc.row.card:
            text, what = card.comment.body, "the comment"
        else:
            text, what = doc.section.path or doc.page.name, "the name"
        doc.mark = None
        self._ui.copy_to_clipboard(text)
        return f"Sent {what} to the terminal's clipboard."

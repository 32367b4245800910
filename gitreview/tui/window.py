"""The screen: its panes, what they show, and keeping that up to date."""

import asyncio
import inspect
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from functools import partial

from textual.app import App, ComposeResult
from textual.containers import Horizontal
from textual.theme import Theme

from gitreview.display.cells import without_tabs
from gitreview.display.team import UNPUSHED
from gitreview.display.words import count
from gitreview.model.comparison import Comparison
from gitreview.model.errors import ReviewError
from gitreview.model.views import Status
from gitreview.service import team
from gitreview.service.page import Page, note_shown, service_of
from gitreview.service.service import Service
from gitreview.tui import pasting
from gitreview.tui.backend import Backend
from gitreview.tui.layout.document import Document
from gitreview.tui.layout.palette import Palette, palette
from gitreview.tui.layout.sections import Look
from gitreview.tui.layout.text import Line, say
from gitreview.tui.news import news
from gitreview.tui.widgets.bars import HintBar, RequestBar, TitleBar
from gitreview.tui.widgets.composer import Composer
from gitreview.tui.widgets.dialogs import Overlay, Question
from gitreview.tui.widgets.diffview import DiffView
from gitreview.tui.widgets.filetree import FileTree
from gitreview.tui.widgets.pane import Hint, Notice, Search

_SPLIT_COLUMNS = 160
_FEWEST_COLUMNS_WITH_FILES = 72
_NOTICE_SECONDS = 6
_FILE_SECONDS = 0.5


class Window(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    CSS = """
    Screen { layers: panes overlay; overflow: hidden; }
    TitleBar, RequestBar, HintBar, Heading, Options { height: 1; }
    Horizontal { height: 1fr; }
    FileTree { width: 22%; min-width: 20; max-width: 34; height: 100%; }
    DiffView { width: 1fr; height: 100%; }
    Composer { height: auto; }
    Field, Field:focus {
        height: auto; min-height: 3; max-height: 35vh; padding: 0 1;
        background: $surface; scrollbar-size-vertical: 1;
    }
    Overlay { layer: overlay; position: absolute; display: none; }
    """

    def __init__(self, backend: Backend, page: Page, *, dark: bool = True) -> None:
        super().__init__()
        pasting.protect()
        self.backend = backend
        self.doc: Document = Document(page, Look(self._use_theme(dark), 80, False))
        self.files, self.diff, self.overlay = FileTree(), DiffView(), Overlay()
        self.composer = Composer(self)
        self.prefers_drafts: bool | None = None
        """As the reader last chose."""
        self.in_files = False
        self.commands_run = 0
        self.search: Search | None = None
        self.notice: Notice | None = None
        self.trouble: Notice | None = None
        """Why the screen is out of date, for as long as it is."""
        self.standing: Status | None = None
        """Of a requested review. It is read after the page, which must not wait for it."""
        self._bars = TitleBar(), HintBar(), RequestBar()
        self._bars[2].display = bool(page.versions)
        self._notes: list[str] = []
        self._split: bool | None = None
        self._shows_files: bool | None = None

    def compose(self) -> ComposeResult:
        yield from (self._bars[0], self._bars[2])
        yield Horizontal(self.files, self.diff)
        yield from (self.composer, self._bars[1], self.overlay)

    def on_mount(self) -> None:
        self.run_worker(self._follow_events())
        self.run_worker(self._follow_files())
        self.set_interval(60, self._age)
        self.call_after_refresh(self.tell, None)

    def _age(self) -> None:
        """Keep times such as "2m ago" true."""
        self.doc.show(self.doc.page, self.doc.look)
        self.redraw()

    def on_resize(self) -> None:
        self.call_after_refresh(self.arrange)

    # Commands

    @property
    def is_typing(self) -> bool:
        return self.composer.display

    @property
    def has_dialog(self) -> bool:
        return self.overlay.dialog is not None

    @abstractmethod
    def press(self, key: str) -> None: ...

    def takes_clicks(self) -> bool:
        """A click beside a dialog closes it. One beside text that is being typed does nothing."""
        if self.overlay.dialog:
            self.press("Esc")
            return False
        self.search = None
        return not self.composer.display

    @abstractmethod
    def hints(self) -> list[Hint]: ...

    def do(self, command: Callable[[], object]) -> None:
        """Run a command. It may return something to say, or slow work that will."""
        self.notice = None
        self.commands_run += 1
        result = command()
        if inspect.isawaitable(result):
            self.run_worker(self._finish(result))
        self.tell(result)

    async def _finish(self, work: Awaitable[object]) -> None:
        try:
            self.tell(await work)
        except ReviewError as error:
            self.complain(error)

    def complain(self, error: ReviewError, opening: str = "") -> None:
        self.notice = _complaint(error, opening)
        self.redraw()

    def tell(self, result: object) -> None:
        said = [result] if isinstance(result, str) and result else []
        is_new = bool(said or self.backend.warnings)
        # A receipt must not hide the warning that came with it, as that an approval will not count.
        if self.notice is None:
            self._notes = []
        while self.backend.warnings:
            self._notes.append(f"Note: {self.backend.warnings.pop(0)}.")
        if is_new:
            text = " ".join([*said, *dict.fromkeys(self._notes)])
            self.notice = notice = Notice(text)
            self.set_timer(_NOTICE_SECONDS + len(text) / 20, partial(self._forget, notice))
        self.redraw()

    def _forget(self, notice: Notice) -> None:
        if self.notice is notice:
            self.notice = None
            self.redraw()

    # Drawing

    async def _follow_events(self) -> None:
        noted: Page | None = None
        while True:
            await asyncio.sleep(self.backend.watcher.rest)
            if not self.backend.writes and self.backend.watcher.changed():
                await self.reload()
            if self.doc.page is not noted:
                noted = self.doc.page
                with suppress(ReviewError):
                    if noted.versions:
                        self.standing = await self.backend.read(partial(_status, page=noted))
                        self.redraw()
                    await self.backend.read(partial(note_shown, page=noted))

    async def _follow_files(self) -> None:
        """Outside the backend's queue, where a slow `git status` would hold up writes."""
        while True:
            await asyncio.sleep(max(_FILE_SECONDS, self.doc.page.watcher.rest))
            page, is_stale = self.doc.page, True
            with suppress(ReviewError):
                is_stale = await asyncio.to_thread(page.watcher.changed)
            if (is_stale and page is self.doc.page) or self.trouble:
                await self.reload()

    async def reload(self) -> None:
        backend = self.backend
        # What is read next includes whatever the watcher has to tell.
        backend.watcher.changed()
        try:
            page = await backend.read(backend.load)
            # A write that was asked for meanwhile may be on the screen already.
            while backend.writes:
                page = await backend.read(backend.load)
        except ReviewError as error:
            self.trouble = _complaint(error, "not up to date: ")
            self.redraw()
            return
        self.trouble = None
        said = news(self.doc.page, page)
        if page.review != self.doc.page.review:
            self.standing = None
        self.doc.show(page, self.doc.look)
        self.tell(None if self.notice and self.notice.is_error else said)

    async def turn_to(self, review: str | None, wanted: Comparison) -> None:
        """Show another review or, with None, the active one. If that fails, nothing changes."""
        backend = self.backend
        await backend.read(partial(backend.turn_to, review=review, wanted=wanted))
        await self.reload()

    def redraw(self) -> None:
        self._bars[2].display = bool(self.doc.page.versions)
        is_wide = self.size.width >= _FEWEST_COLUMNS_WITH_FILES
        shows_files = is_wide if self._shows_files is None else self._shows_files
        self.files.display = self.in_files or shows_files
        for pane in (self.overlay, self.diff, self.files, *self._bars, *self.composer.panes):
            pane.redraw()

    def arrange(self, colours: Palette | None = None) -> None:
        """Fit the document to its pane."""
        doc, (width, height) = self.doc, self.diff.size
        if not (width and height):
            return
        split = self.size.width >= _SPLIT_COLUMNS if self._split is None else self._split
        look = Look(colours or doc.look.colours, max(width - 1, 20), split)
        was_in_sight = doc.cursor in doc.window()
        doc.height = height
        if look != doc.look:
            doc.show(doc.page, look)
        if was_in_sight and doc.cursor not in doc.window()[:-1]:
            doc.go(doc.cursor)
        doc.scroll(0)
        self.redraw()

    def switch_pane(self) -> None:
        self.in_files, self.doc.mark = not self.in_files, None

    def switch_files(self) -> None:
        self._shows_files, self.in_files = not self.files.display, False

    def switch_layout(self) -> None:
        self._split = not self.doc.look.split
        self.arrange()

    def switch_theme(self) -> None:
        self.arrange(self._use_theme(not self.doc.look.colours.dark))

    def _use_theme(self, dark: bool) -> Palette:
        colours = palette(dark, self.console.color_system == "truecolor")
        theme = Theme(
            "dark" if dark else "light",
            primary=colours.blue,
            foreground=colours.text,
            background=colours.ground,
            surface=colours.panel,
            dark=dark,
        )
        self.register_theme(theme)
        self.theme = theme.name
        return colours

    # Leaving

    def leave(self) -> None:
        def content(colours: Palette, width: int) -> Iterator[Line]:
            for form in unsaved:
                yield [say(form.title, bold=True)]
                yield from ([say(f"  {line}")] for line in form.text.split("\n")[:3])
            yield from ([], [say("It will be printed in the terminal.", colours.dim)])

        if unsaved := self.composer.unsaved:
            self.overlay.dialog = Question("Quit with unsaved text?", content, "quit", self.exit)
        else:
            self.exit()

    def parting_words(self) -> Iterator[str]:
        for form in self.composer.unsaved:
            yield f"Not saved: {form.title}"
            yield from (f"  {without_tabs(line)}" for line in form.text.split("\n"))
        if drafts := self.doc.page.drafts:
            yield f"You have {count(drafts, 'draft')}, which `git review submit` publishes."
        with suppress(ReviewError):
            if team.has_unpushed(self.backend.service):
                yield f"{UNPUSHED}: run `git review push`."


def _status(service: Service, page: Page) -> Status:
    return service_of(service, page).status()


def _complaint(error: ReviewError, opening: str = "") -> Notice:
    message = opening + error.message
    return Notice(f"{message[:1].upper()}{message[1:]}. {error.hint}", is_error=True)

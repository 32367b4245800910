"""The reviews that wait on the reader. What the clone has is shown first, and then fetched."""

from functools import partial

from gitreview.display import cells, words
from gitreview.display.team import UNPUSHED
from gitreview.model import views
from gitreview.model.comparison import WHOLE, Comparison
from gitreview.model.errors import ReviewError
from gitreview.service import team
from gitreview.service.service import Service
from gitreview.tui.layout import motions
from gitreview.tui.layout.palette import Palette
from gitreview.tui.layout.text import Line, dotted, say, tail
from gitreview.tui.widgets.dialogs import Item, Picker
from gitreview.tui.window import Window

_WIDEST_NAME = 24


class _List(Picker):
    def __init__(self, ui: Window) -> None:
        super().__init__("Inbox · fetching…", [])
        self._ui = ui
        self._listed: list[views.InboxItem] = []

    def fill(self, items: list[views.InboxItem], *, is_fetched: bool) -> None:
        mine = sum(item.mine for item in items)
        state = f"{mine or 'nothing'} wait{'s' * (mine < 2)} on you" if is_fetched else "fetching…"
        self.title = f"Inbox · {state}"
        if items != self._listed:
            self._listed, colours = items, self._ui.doc.look.colours
            width = min(_WIDEST_NAME, max((cells.width(item.review) for item in items), default=0))
            self.offer(
                [
                    Item(
                        f"{item.review} {item.title} {item.author or ''}",
                        partial(_open, self._ui, item),
                        _line(item, width, colours),
                    )
                    for item in items
                ]
            )
        self._ui.redraw()


def show(ui: Window) -> object:
    ui.overlay.dialog = shown = _List(ui)

    async def fill() -> str | None:
        try:
            shown.fill(await _known(ui), is_fetched=False)
            items, trouble = await _fetched(ui)
        except ReviewError:
            if ui.overlay.dialog is shown:
                ui.overlay.dialog = None
            raise
        shown.fill(items, is_fetched=True)
        return trouble

    return fill()


async def show_if_idle(ui: Window) -> None:
    """With nothing to read here, offer what waits. Whoever has nothing waiting sees no sign."""
    page = ui.doc.page
    if page.files or page.threads or page.comparison != WHOLE or page.audience.chosen:
        return
    shown = _List(ui)

    def offer(items: list[views.InboxItem], *, is_fetched: bool) -> None:
        # Keys that are meant for something else must not land in it.
        if any(item.mine for item in items) and not ui.commands_run:
            ui.overlay.dialog = shown
        shown.fill(items, is_fetched=is_fetched)

    try:
        if await ui.backend.read(team.home):
            offer(await _known(ui), is_fetched=False)
            items, trouble = await _fetched(ui)
            offer(items, is_fetched=True)
            if ui.overlay.dialog is shown:
                ui.tell(trouble)
    except ReviewError as error:
        if not ui.commands_run:
            ui.complain(error, "the inbox cannot be read: ")


async def _known(ui: Window) -> list[views.InboxItem]:
    return (await ui.backend.read(lambda service: service.inbox(all=True, fetch=False))).items


async def _fetched(ui: Window) -> tuple[list[views.InboxItem], str | None]:
    notes: list[str] = []
    inbox = await ui.backend.fetch(lambda service: service.inbox(all=True), notes.append)
    said = [f"Note: {note}." for note in notes[:1]]
    said += [f"{UNPUSHED}. Esc, then P pushes."] * inbox.unpushed
    return inbox.items, " ".join(said) or None


def _line(item: views.InboxItem, width: int, colours: Palette) -> Line:
    accents = {
        "rereview": colours.yellow,
        "replies": colours.purple,
        "changes_requested": colours.red,
        "ready_to_merge": colours.green,
    }
    reason = words.REASONS[item.reason] if item.mine else "waits on others"
    below = item.stack[: item.stack.index(item.review)] if item.review in item.stack else []
    details = [
        say(item.title) if item.title != item.review else None,
        say(item.author, colours.dim) if item.author else None,
        say(f"after {below[-1]}", colours.dim) if below else None,
        say(words.when(item.updated_at, brief=True), colours.dim),
    ]
    return [
        say(cells.padded(tail(item.review, width), width + 2), bold=True),
        say(
            reason.ljust(max(map(len, words.REASONS.values())) + 2),
            accents.get(item.reason, colours.blue) if item.mine else colours.dim,
        ),
        *dotted(details, colours),
    ]


async def _open(ui: Window, item: views.InboxItem) -> str:
    """It checks nothing out, and leaves the active review as it is."""
    is_here = item.worktree == str(ui.backend.service.root)
    if item.mine and item.reason == "rereview":
        first = Comparison(since_last=True)
    else:
        # Only a request tells the service which code to show.
        first = WHOLE if is_here or item.author else Comparison(at=item.branch)
    try:
        await ui.turn_to(item.id, first)
    except ReviewError:
        await ui.turn_to(item.id, WHOLE)
    if item.threads:
        motions.to_thread(ui.doc, item.threads[0])
    where = " K checks it out."
    if ui.doc.page.in_work_tree:
        is_behind = (await ui.backend.read(Service.status)).remote_head is not None
        where = " Your checkout lacks its new commits: K gets them." * is_behind
    return f"This is review '{item.review}'.{where} B goes back to the inbox."

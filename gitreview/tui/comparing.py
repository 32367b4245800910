"""The commands that choose what is compared."""

from collections.abc import Coroutine
from functools import partial

from msgspec.structs import replace

from gitreview.display.words import when
from gitreview.model.comparison import Comparison
from gitreview.model.safety import safe
from gitreview.tui.layout import motions
from gitreview.tui.layout.text import dotted, say
from gitreview.tui.widgets.dialogs import Item, Picker
from gitreview.tui.window import Window


async def since_last(ui: Window) -> str | None:
    now = ui.backend.wanted
    if trouble := await _show(ui, now.showing(since_last=not now.since_last)):
        return trouble
    if now.since_last or ui.doc.page.since or ui.doc.page.since_look:
        return None
    await _show(ui, now.showing())
    return "This is your first look, so these are all the changes."


def step(ui: Window, way: int) -> object:
    """All of the review comes before the first commit, and again after the last."""
    if not (commits := ui.doc.page.commits):
        return "The review has no commits of its own."
    now, shown = ui.backend.wanted, ui.doc.page.commit
    stops = [None, *(commit.id for commit in commits)]
    here = now.commit if now.commit in stops else shown.id if shown else None
    index = stops.index(here) if here in stops else 0
    return _show(ui, now.showing(commit=stops[(index + way) % len(stops)]))


def whitespace(ui: Window) -> object:
    now = ui.backend.wanted
    return _show(ui, replace(now, ignore_space=not now.ignore_space))


def choose(ui: Window) -> None:
    page, now, colours = ui.doc.page, ui.backend.wanted, ui.doc.look.colours

    def item(title: str, detail: str, wanted: Comparison) -> Item:
        parts = [say(safe(title)), say(detail, colours.dim) if detail else None]
        parts.append(say("shown", colours.blue) if wanted == now else None)
        return Item(f"{title} {detail}", partial(_show, ui, wanted), dotted(parts, colours))

    items = [
        item("All changes", "", now.showing()),
        item("Since your last round or look", "", now.showing(since_last=True)),
    ]
    for version in reversed(page.versions[:-1]):
        pair = version.number, len(page.versions)
        title = "From version {} to {}".format(*pair)
        items.append(item(title, when(version.created_at, brief=True), now.showing(versions=pair)))
    items += (item(c.subject, c.id[:7], now.showing(commit=c.id)) for c in page.commits)
    ui.overlay.dialog = Picker("Show", items)


def _show(ui: Window, wanted: Comparison) -> Coroutine[None, None, str | None]:
    # At once, so that a key that is pressed while the page loads goes on from here.
    before, ui.backend.wanted = ui.backend.wanted, wanted

    async def work() -> str | None:
        await ui.reload()
        if trouble := ui.trouble:
            ui.backend.wanted = before
            await ui.reload()
            return trouble.text
        if wanted.commit != before.commit:
            motions.to_file(ui.doc, 0)
        return None

    return work()

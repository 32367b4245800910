"""Keep the screen up to date with the store and the work tree."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from gitreview.display import places
from gitreview.display.words import count, who
from gitreview.model.errors import ReviewError
from gitreview.service.page import Page
from gitreview.workflow.rounds import diffing

if TYPE_CHECKING:
    from gitreview.tui.window import ReviewApp

_EVENT_SECONDS = 0.1
_FILE_SECONDS = 0.5
# Where `git status` is slow, it is asked less often: one part of work to this many of rest.
_REST = 8


async def follow_events(ui: "ReviewApp") -> None:
    noted: Page | None = None
    while True:
        await asyncio.sleep(_EVENT_SECONDS)
        if not ui.backend.writes and ui.backend.watch.changed():
            await ui.reload()
        if (page := ui.doc.page) is not noted:
            noted = page
            with suppress(ReviewError):
                await ui.backend.read(
                    partial(diffing.note_shown, reader=page.reader, tree=page.tree)
                )


async def follow_files(ui: "ReviewApp") -> None:
    took = 0.0
    while True:
        await asyncio.sleep(max(_FILE_SECONDS, _REST * took))
        page, started = ui.doc.page, time.monotonic()
        try:
            is_stale = await ui.backend.is_stale(page)
        except ReviewError:
            is_stale = True
        took = time.monotonic() - started
        if (is_stale and page is ui.doc.page) or ui.trouble:
            await ui.reload()


def news(before: Page, after: Page) -> str | None:
    """What others have said in between."""
    if before.review != after.review:
        return f"The active review is now '{after.name}'."
    known = {comment.id for thread in before.threads for comment in thread.comments}
    me = after.caller.email.lower(), after.caller.agent
    new = [
        (thread, comment)
        for thread in after.threads
        for comment in thread.comments
        if comment.id not in known and (comment.email.lower(), comment.agent) != me
    ]
    if not new:
        return None
    thread, comment = new[-1]
    more = f", and {count(len(new) - 1, 'more comment')} came" if len(new) > 1 else ""
    way = "w goes to what waits on you." if after.to_review else "T lists the threads."
    return f"{who(comment)} wrote on {places.place(thread.file, thread.range)}{more}. {way}"

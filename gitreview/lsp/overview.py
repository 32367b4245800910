"""The active review's changes and standing, and the inbox, each read again only once it moves."""

import threading
from collections.abc import Callable, Collection
from functools import cached_property
from typing import NamedTuple

from gitreview.lsp.locations import Location
from gitreview.model import views
from gitreview.model.comparison import Comparison
from gitreview.model.errors import NotFound
from gitreview.service import page
from gitreview.service.page import File, Page
from gitreview.service.service import Service, Watcher


class Changes(NamedTuple):
    page: Page
    status: views.Status
    events: Watcher


class Overview:
    """It is of the saved files, and is asked from any thread."""

    def __init__(self, open: Callable[..., Service]) -> None:
        self._open = open
        self._lock = threading.Lock()
        self._changes: Changes | None = None
        self._inbox: tuple[views.Inbox, Watcher] | None = None

    @cached_property
    def _service(self) -> Service:
        # The same warning would come again with every change.
        return self._open(warn=lambda _: None)

    def changes(self, since_last: bool) -> Changes:
        with self._lock:
            known, self._changes = self._changes, None
            if known and known.page.comparison.since_last != since_last:
                known = None
            if known is None or known.events.changed() or known.page.watcher.changed():
                events = self._service.watch()
                shown = self._read(since_last, earlier=known.page if known else None)
                known = Changes(shown, self._service.status(), events)
            self._changes = known
            return known

    def shown(self) -> Page:
        """The changes as they are now, in the manner that was last asked for."""
        known = self._changes
        return self.changes(known is not None and known.page.comparison.since_last).page

    def old_side(self, at: Location) -> tuple[Page, File]:
        """The changed file whose earlier version a document is."""
        assert at.old_side
        blob, since_last = at.old_side
        shown = self.shown()
        if shown.comparison.since_last != since_last:
            shown = self._read(since_last)
        for file in shown.files:
            if file.old and (file.old.path, file.old.blob) == (at.path, blob):
                if file.form == "large":
                    shown = self._read(since_last, opened=[file.path])
                    return shown, next((f for f in shown.files if f.path == file.path), file)
                return shown, file
        message = f"this version of '{at.path}' is no longer a side of the review's diff"
        raise NotFound("unknown_file", message, "Open the file again from the list of changes.")

    def inbox(self, fetch: bool) -> tuple[views.Inbox, list[str]]:
        """With what went wrong in fetching. It takes no lock, as a remote may be slow."""
        if not fetch and (known := self._inbox) and not known[1].changed():
            return known[0], []
        self._inbox, notes = None, list[str]()
        service = self._open(warn=notes.append)
        events = service.watch()
        self._inbox = (inbox := service.inbox(all=True, fetch=fetch)), events
        return inbox, notes

    def _read(
        self, since_last: bool, earlier: Page | None = None, opened: Collection[str] = ()
    ) -> Page:
        # The other side is the file itself, which no converter has seen.
        wanted = Comparison(since_last=since_last, textconv=False)
        return page.read(self._service, wanted, opened=opened, earlier=earlier)

"""One repository that the editor is in: what it last held, and when to read it again."""

import asyncio
import math
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from gitreview.checkout import buffers
from gitreview.checkout.watching import Watcher
from gitreview.model import paths, views
from gitreview.model.errors import ReviewError
from gitreview.model.events import Author
from gitreview.workflow.core.context import Context, Options
from gitreview.workflow.reviews import lifecycle
from gitreview.workflow.session import Session
from gitreview.workflow.threads import reading

T = TypeVar("T")
Texts = Mapping[str, str]
"""The editor's buffers, by their paths from the root."""

_FILES_SECONDS = 0.5
_RETRY_SECONDS = 5.0


class State(NamedTuple):
    name: str = ""
    """The active review's, or the one that the first comment will give it."""
    reviews: tuple[views.Review, ...] = ()
    threads: tuple[views.Thread, ...] = ()
    """Those that `list` gives."""
    caller: Author | None = None
    error: tuple[str, str, str] | None = None


class Project:
    """It holds no lock and no open file between calls."""

    def __init__(self, root: Path, review: str | None, agent: str) -> None:
        self.root = root
        self.state = State()
        self._settings = review, agent
        self._session: Session | None = None
        self._watch: Watcher | None = None
        self._turn = asyncio.Lock()
        self._stale = True
        self._due = 0.0
        self._files: dict[str, object] = {}
        self._files_due = 0.0

    def call(self, action: Callable[[Context], T], texts: Texts, *, write: bool = False) -> T:
        session = self._open()
        with session.writing() if write else session.reading() as ctx:
            buffers.overlay(ctx, texts)
            return action(ctx)

    async def run(self, action: Callable[[Context], T], texts: Texts, *, write: bool = False) -> T:
        """`call`, in the order asked, while the server goes on listening."""
        async with self._turn:
            return await asyncio.to_thread(self.call, action, texts, write=write)

    def invalidate(self, delay: float = 0.0) -> None:
        self._stale, self._due = True, time.monotonic() + delay

    def is_due(self) -> bool:
        """Whether to read again now. It is cheap enough to ask ten times a second."""
        if (self._watch and self._watch.changed()) or self._have_files_changed():
            self.invalidate()
        return time.monotonic() >= self._due

    async def refresh(self, texts: Callable[[], Texts]) -> bool:
        """Read the state again, if it may have changed."""
        async with self._turn:
            if not self._stale and time.monotonic() < self._due:
                return False
            self._stale, self._due = False, math.inf
            # Nobody may ask the old watch while the new one is made.
            self._watch = None
            try:
                self._watch = await asyncio.to_thread(lambda: self._open().watch())
                self.state = await asyncio.to_thread(self.call, _read, texts())
            except ReviewError as error:
                self.state = State(error=(error.code, error.message, error.hint))
                self._due = min(self._due, time.monotonic() + _RETRY_SECONDS)
            return True

    def _open(self) -> Session:
        self._session = self._session or Session(self.root, Options(*self._settings))
        return self._session

    def _have_files_changed(self) -> bool:
        """An agent also edits files that the editor has not opened."""
        if time.monotonic() < self._files_due:
            return False
        self._files_due = time.monotonic() + _FILES_SECONDS
        names = {name for thread in self.state.threads for name in names_of(thread)}
        before, self._files = self._files, {name: self._signature(name) for name in names}
        return not self._files.items() <= before.items()

    def _signature(self, path: str) -> object:
        try:
            status = (self.root / paths.to_native(path)).lstat()
        except (OSError, ValueError):
            return None
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def names_of(thread: views.Thread) -> set[str]:
    """What the thread's file is called, and what it was called."""
    names = thread.file, thread.original.file if thread.original else None
    return {name for name in names if name and paths.is_safe(name)}


def listing(ctx: Context, *, all: bool) -> views.Listing:
    return reading.listing(
        ctx, (), all=all, waiting=None, source=None, priority=None, drafts=False, at=None
    )


def _read(ctx: Context) -> State:
    found = listing(ctx, all=False)
    return State(found.name, tuple(lifecycle.all_reviews(ctx)), tuple(found.threads), ctx.caller)

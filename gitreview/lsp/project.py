"""One repository that the editor is in: what it last held, and when to read it again."""

import asyncio
import math
import time
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from gitreview.lsp.overview import Overview
from gitreview.model import paths, views
from gitreview.model.errors import ReviewError
from gitreview.model.events import Author
from gitreview.service import editors, team
from gitreview.service.service import Service, Watcher

T = TypeVar("T")
Texts = Mapping[str, str]
"""The editor's buffers, by their paths from the root."""

_RETRY_SECONDS = 5.0


class State(NamedTuple):
    name: str = ""
    """The active review's, or the one that the first comment will give it."""
    reviews: tuple[views.Review, ...] = ()
    threads: tuple[views.Thread, ...] = ()
    """Those that `list` gives."""
    caller: Author | None = None
    error: tuple[str, str, str] | None = None
    remote: str | None = None


class Project:
    """It holds no lock and no open file between calls."""

    def __init__(self, root: Path, open: Callable[..., Service]) -> None:
        self.root = root
        self.state = State()
        self.overview = Overview(partial(open, root))
        self._open = cache(partial(open, root))
        self._watcher: Watcher | None = None
        self._turn = asyncio.Lock()
        self._stale = True
        self._due = 0.0

    async def run(self, action: Callable[[Service], T], texts: Texts) -> T:
        """In the order asked, while the server goes on listening."""
        async with self._turn:
            return await asyncio.to_thread(lambda: action(self._showing(texts)))

    async def run_aside(self, action: Callable[[Service], T]) -> T:
        """Out of turn, so that nothing waits for it."""
        return await asyncio.to_thread(lambda: action(self._open()))

    def invalidate(self, delay: float = 0.0) -> None:
        self._stale, self._due = True, time.monotonic() + delay

    def is_due(self) -> bool:
        """Whether to read again now. It is cheap enough to ask ten times a second."""
        if self._watcher and self._watcher.changed():
            self.invalidate()
        return time.monotonic() >= self._due

    async def refresh(self, texts: Callable[[], Texts]) -> bool:
        """Read the state again, if it may have changed."""
        async with self._turn:
            if not self._stale and time.monotonic() < self._due:
                return False
            self._stale, self._due, self._watcher = False, math.inf, None
            try:
                self.state = await asyncio.to_thread(self._read, texts())
            except ReviewError as error:
                self.state = State(error=(error.code, error.message, error.hint))
                self._due = min(self._due, time.monotonic() + _RETRY_SECONDS)
            return True

    def _showing(self, texts: Texts) -> Service:
        return editors.with_buffers(self._open(), texts)

    def _read(self, texts: Texts) -> State:
        service = self._showing(texts)
        # An agent also edits files that the editor has not opened.
        self._watcher = service.watch(lambda: {n for t in self.state.threads for n in names_of(t)})
        found = service.threads()
        reviews, remote = tuple(service.reviews()), team.home(service)
        return State(found.name, reviews, tuple(found.threads), service.caller, remote=remote)


def names_of(thread: views.Thread) -> set[str]:
    """What the thread's file is called, and what it was called."""
    names = thread.file, thread.original.file if thread.original else None
    return {name for name in names if name and paths.is_safe(name)}

"""The UI's way to the repository. Its coroutines do their work on other threads."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from gitreview.model.errors import RepositoryError
from gitreview.service import page
from gitreview.service.page import Page
from gitreview.workflow.core.context import Context
from gitreview.workflow.session import Session

T = TypeVar("T")


class Backend:
    def __init__(self, session: Session) -> None:
        self._session = session
        # One thread, so that a page is read after the writes that were asked for before it.
        self._queue = ThreadPoolExecutor(1)
        self._last: Page | None = None
        self.watch = session.watch()
        self.since_last = False
        self.opened: frozenset[str] = frozenset()
        self.follows_checkout = False
        """Set once the user switches review, which overrides `--review`."""
        self.writes = 0
        """How many writes are still to finish."""

    def load(self) -> Page:
        self._last = self._call(
            lambda ctx: page.page(
                ctx, since_last=self.since_last, opened=self.opened, earlier=self._last
            )
        )
        return self._last

    async def page(self) -> Page:
        return await asyncio.wrap_future(self._queue.submit(self.load))

    async def read(self, work: Callable[[Context], T]) -> T:
        return await asyncio.wrap_future(self._queue.submit(self._call, work))

    async def write(self, work: Callable[[Context], T]) -> T:
        self.writes += 1
        try:
            # Quitting cancels the caller, but what the user asked for is still written.
            job = self._queue.submit(self._call, work, writing=True)
            return await asyncio.shield(asyncio.wrap_future(job))
        finally:
            self.writes -= 1

    async def is_stale(self, shown: Page) -> bool:
        """Outside the queue, where a slow `git status` would hold up replies and writes."""

        def look() -> bool:
            with self._if_gone(), self._session.context() as ctx:
                return page.is_stale(ctx, shown)

        return await asyncio.to_thread(look)

    def _call(self, work: Callable[[Context], T], writing: bool = False) -> T:
        context = self._session.writing if writing else self._session.reading
        with self._if_gone(), context() as ctx:
            if self.follows_checkout:
                ctx.chosen = None
            return work(ctx)

    @contextmanager
    def _if_gone(self) -> Iterator[None]:
        """An agent may remove its checkout when it is done. Git then fails in misleading ways."""
        try:
            yield
        except Exception as error:
            repo = self._session.repo
            if all(folder.is_dir() for folder in (repo.root, repo.objects_dir) if folder):
                raise
            raise RepositoryError(
                "not_a_repository",
                "the checkout has been moved or removed",
                "Quit, and run `git review ui` in another.",
            ) from error

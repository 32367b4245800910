"""The UI's way to the service. Its coroutines do their work on other threads."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from gitreview.model.comparison import WHOLE, Comparison
from gitreview.service import page, team
from gitreview.service.page import Page
from gitreview.service.service import Service

T = TypeVar("T")


class Backend:
    def __init__(
        self,
        folder: Path | None,
        review: str | None,
        agent: str | None = None,
        wanted: Comparison = WHOLE,
    ) -> None:
        self.warnings: list[str] = []
        self.service = Service.open(folder, review=review, agent=agent, warn=self.warnings.append)
        # One thread, so that a page is read after the writes that were asked for before it.
        self._queue = ThreadPoolExecutor(1)
        self._last: Page | None = None
        self.watcher = self.service.watch()
        self.wanted = wanted
        self.opened: frozenset[str] = frozenset()
        self.writes = 0
        """How many writes are still to finish."""

    def load(self, service: Service) -> Page:
        wanted = self.wanted
        shown = page.read(service, wanted, opened=self.opened, earlier=self._last)
        # The scroll bar and the list of files need every file's size, so none is left for later.
        for file in shown.files:
            _ = file.form, file.edits
        self._last = shown
        if self.wanted is wanted:
            self.wanted = shown.comparison
        return shown

    def turn_to(self, service: Service, review: str | None, wanted: Comparison) -> None:
        other = service.on(review)
        self._last = page.read(other, wanted)
        self.service, self.wanted, self.opened = other, wanted, frozenset()

    async def read(self, work: Callable[[Service], T]) -> T:
        return await asyncio.wrap_future(self._submit(work))

    async def fetch(self, work: Callable[[Service], T], warn: Callable[[str], None]) -> T:
        """Nothing waits for it, not even quitting, since a remote may never answer."""
        done, service = Future[T](), team.unattended(self.service, warn)
        done.set_running_or_notify_cancel()

        def run() -> None:
            try:
                done.set_result(work(service))
            except Exception as error:
                done.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return await asyncio.wrap_future(done)

    async def send(self, work: Callable[[Service], T]) -> T:
        """After the writes that were asked for, but outside their queue. Quitting waits for it."""
        service = await self.read(lambda service: team.unattended(service, self.warnings.append))
        return await asyncio.to_thread(work, service)

    def _submit(self, work: Callable[[Service], T]) -> Future[T]:
        # By its turn, the reader may have gone on to another review.
        return self._queue.submit(lambda: work(self.service))

    async def write(self, work: Callable[[Service], T]) -> T:
        self.writes += 1
        try:
            # Quitting cancels the caller, but what the user asked for is still written.
            return await asyncio.shield(asyncio.wrap_future(self._submit(work)))
        finally:
            self.writes -= 1

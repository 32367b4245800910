"""Tell open pages that something has changed, with server-sent events."""

import asyncio
import os
import threading
from collections.abc import AsyncIterator

from gitreview.web.site import Site

_RETRY_MILLISECONDS = 500


class Live:
    """The repository is watched only while a page is listening."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._run, self._count = os.urandom(4).hex(), 0
        self._listeners: set[asyncio.Event] = set()
        self._stop = threading.Event()
        self._watching = threading.Lock()
        self._is_closed = False

    @property
    def stamp(self) -> str:
        """A page that was drawn under another stamp may be out of date."""
        return f"{self._run}-{self._count}"

    async def events(self) -> AsyncIterator[str]:
        if not self._listeners:
            self._stop = threading.Event()
            args = asyncio.get_running_loop(), self._stop
            threading.Thread(target=self._watch, args=args).start()
        self._listeners.add(woken := asyncio.Event())
        try:
            while not self._is_closed:
                woken.clear()
                yield f"retry: {_RETRY_MILLISECONDS}\ndata: {self.stamp}\n\n"
                await woken.wait()
        finally:
            self._listeners.discard(woken)
            if not self._listeners:
                self._stop.set()

    def close(self) -> None:
        self._is_closed = True
        self._stop.set()
        self._wake()

    def _watch(self, loop: asyncio.AbstractEventLoop, stop: threading.Event) -> None:
        with self._watching:
            for _ in self._site.changes.follow(stop):
                self._count += 1
                if not self._is_closed:
                    loop.call_soon_threadsafe(self._wake)

    def _wake(self) -> None:
        for listener in self._listeners:
            listener.set()

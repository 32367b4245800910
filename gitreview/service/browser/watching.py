"""Notice every change that a browser could show, soon, and at almost no cost while there is none.

Asking git about the work tree each second is too dear for a page that stays open all day. So git is
asked when the system reports a change in a folder, and otherwise only now and then.
"""

import os
import re
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from threading import Event

from gitreview.checkout.files import current_files
from gitreview.checkout.watching import Watcher
from gitreview.git.worktree import signature
from gitreview.model.errors import ReviewError
from gitreview.service.browser import folders, worktrees
from gitreview.service.service import Service
from gitreview.store import waiters
from gitreview.store.folder import Folder

_STEP_SECONDS = 0.05
_TICK_SECONDS = 0.5
_UNPROMPTED_SECONDS = 5
_UNPROMPTED_RESTS = 100
_WITHOUT_REPORTS_SECONDS = 0.6
_MOST_OTHER_WORKTREES = 3
_BOOKKEEPING = re.compile(r"review[/\\](?:waiting-\w+\.json|\w+\.sqlite.*|lock)$")


class Changes:
    """Make it before reading, so that nothing slips by."""

    def __init__(self, service: Service) -> None:
        self.opened: frozenset[str] = frozenset()
        """The files that are shown although git ignores them."""
        self._service = service
        self._others: dict[Path, Service] = {}
        folder = Folder(service.common_dir)
        self._cheap = service.watch(lambda: self.opened), Watcher(lambda: waiters.read(folder))
        self._files = Watcher(lambda: {s.git_dir: self._ask_git(s) for s in self._worktrees()})
        self._new_folders: set[Path] = set()
        self._misses = 0
        """How many changes git has found that the system did not report."""

    def include(self, service: Service) -> None:
        """Watch its worktree too, until several others have been shown."""
        if service.git_dir != self._service.git_dir:
            rest = [pair for pair in self._others.items() if pair[0] != service.git_dir]
            self._others = dict([*rest, (service.git_dir, service)][-_MOST_OTHER_WORKTREES:])

    def follow(self, stop: Event) -> Iterator[None]:
        """Yields after each change, until it is stopped."""
        asked = 0.0
        for is_reported in self._ticks(stop):
            rest = self._files.rest
            longest = max(_UNPROMPTED_SECONDS, _UNPROMPTED_RESTS * rest)
            is_due = is_reported or time.monotonic() - asked >= longest
            while is_due and time.monotonic() - asked < rest and not stop.wait(_STEP_SECONDS):
                if _any_changed(*self._cheap):
                    yield
            has_news, has_edits = _any_changed(*self._cheap), is_due and self._files.changed()
            self._misses += has_edits and not is_reported
            if has_news or has_edits:
                yield
            asked = time.monotonic() if is_due else asked

    def _worktrees(self) -> list[Service]:
        return [self._service, *self._others.values()]

    def _ask_git(self, service: Service) -> object:
        try:
            with service.session.context() as ctx:
                repo, viewed, tree = ctx.repo, ctx.memory.read().viewed, ctx.tree
                staged = signature(repo.git_dir / "index")
                ignored = tree and {path: tree.signature(path) for path in self.opened}
                state = current_files(ctx).state
                held = service is self._service and worktrees.of_branches(repo)
                return state, repo.head, repo.remote_branches, viewed, staged, ignored, held
        except ReviewError as error:
            return error.message

    def _ticks(self, stop: Event) -> Iterator[bool]:
        """Says after each report, and twice a second without one, whether git should be asked."""
        while not stop.is_set():
            try:
                yield from self._reports(stop)
            except (OSError, RuntimeError, UnicodeError, ReviewError):
                # The system limits how many folders are watched, a folder can go at any time, and
                # watchfiles takes only names in UTF-8.
                for _ in range(50):
                    if stop.wait(_WITHOUT_REPORTS_SECONDS):
                        return
                    yield True

    def _reports(self, stop: Event) -> Iterator[bool]:
        """Ends when there is another folder to watch."""
        from watchfiles import Change, watch

        watched = self._basis()
        batches = watch(
            *folders.to_watch(self._worktrees(), self._new_folders),
            watch_filter=None,
            recursive=False,
            stop_event=stop,
            step=int(_STEP_SECONDS * 1000),
            debounce=int(_STEP_SECONDS * 1000),
            rust_timeout=int(_TICK_SECONDS * 1000),
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        for number, batch in enumerate(batches):
            # The first stands for whatever happened before the watch began.
            yield number == 0 or any(not _BOOKKEEPING.search(path) for _, path in batch)
            added = [
                path for kind, path in batch if kind == Change.added and folders.is_folder(path)
            ]
            inner = (Path(folder) for path in added for folder, _, _ in os.walk(path))
            if new := set(islice(inner, folders.MOST_EXTRA)):
                self._new_folders = set(islice((*new, *self._new_folders), folders.MOST_EXTRA))
            if new or watched != self._basis():
                return

    def _basis(self) -> object:
        """When it changes, the folders are listed again. A worktree may have been made anew."""
        return self._misses, {each: signature(each / "gitdir") for each in self._others}


def _any_changed(*watchers: Watcher) -> bool:
    # Each is asked, so that one change is not reported twice.
    changes = [watcher.changed() for watcher in watchers]
    return any(changes)

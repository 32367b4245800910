"""Notice every change that a browser could show, soon, and at almost no cost while there is none.

Asking git about the work tree each second is too dear for a page that stays open all day. So git is
asked when the system reports a change in a folder, and otherwise only now and then.
"""

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from threading import Event

from gitreview.checkout.files import current_files
from gitreview.checkout.watching import Watcher
from gitreview.git.worktree import signature
from gitreview.model import paths
from gitreview.model.errors import ReviewError
from gitreview.service import page
from gitreview.service.service import Service
from gitreview.store import waiters
from gitreview.store.folder import Folder

_TICK_SECONDS = 0.2
_UNPROMPTED_SECONDS = 5
_WITHOUT_REPORTS_SECONDS = 0.6
_MOST_NEW_FOLDERS = 500
_BOOKKEEPING = re.compile(r"review[/\\](?:waiting-\w+\.json|\w+\.sqlite.*|lock)$")


class Changes:
    """Make it before reading, so that nothing slips by. Git may ignore the `opened` files."""

    def __init__(self, service: Service, opened: Callable[[], Iterable[str]]) -> None:
        self._service = service
        folder = Folder(service.common_dir)
        self._cheap = service.watch(opened), Watcher(lambda: waiters.read(folder))
        self._files = Watcher(self._ask_git)
        self._new_folders: set[Path] = set()

    def follow(self, stop: Event) -> Iterator[None]:
        """Yields after each change, until it is stopped."""
        asked, is_due = 0.0, False
        for is_reported in self._ticks(stop):
            is_due |= is_reported
            rest = self._files.rest if is_due else max(_UNPROMPTED_SECONDS, 50 * self._files.rest)
            # Each is asked, so that one change is not reported twice.
            changes = [watcher.changed() for watcher in self._cheap]
            if time.monotonic() - asked >= rest:
                changes.append(self._files.changed())
                asked, is_due = time.monotonic(), False
            if any(changes):
                yield

    def _ask_git(self) -> object:
        try:
            with self._service.session.context() as ctx:
                repo, viewed = ctx.repo, ctx.memory.read().viewed
                staged = signature(repo.git_dir / "index")
                return current_files(ctx).state, repo.head, repo.remote_branches, viewed, staged
        except ReviewError as error:
            return error.message

    def _ticks(self, stop: Event) -> Iterator[bool]:
        """Says several times a second whether the system has reported anything."""
        while not stop.is_set():
            try:
                yield from self._reports(stop)
            except (OSError, RuntimeError, ReviewError):
                # The system limits how many folders are watched, and a folder can go at any time.
                for _ in range(50):
                    if stop.wait(_WITHOUT_REPORTS_SECONDS):
                        return
                    yield True

    def _reports(self, stop: Event) -> Iterator[bool]:
        """Ends when there is another folder to watch."""
        from watchfiles import Change, watch

        folders = self._folders()
        batches = watch(
            *folders,
            watch_filter=lambda _, path: not _BOOKKEEPING.search(path),
            recursive=False,
            stop_event=stop,
            debounce=int(_TICK_SECONDS * 1000),
            rust_timeout=int(_TICK_SECONDS * 1000),
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        for number, batch in enumerate(batches):
            # The first stands for whatever happened before the watch began.
            yield number == 0 or bool(batch)
            added = [path for kind, path in batch if kind == Change.added and _is_folder(path)]
            inner = (Path(folder) for path in added for folder, _, _ in os.walk(path))
            if new := set(islice(inner, _MOST_NEW_FOLDERS)):
                self._new_folders = set(islice((*new, *self._new_folders), _MOST_NEW_FOLDERS))
                return

    def _folders(self) -> list[Path]:
        """Those that hold files which git tracks or would add, and so no build's output."""
        service, root = self._service, self._service.root
        found = {service.git_dir, service.git_dir / "review", *self._new_folders}
        for kind in ("heads", "remotes"):
            found.update(Path(each) for each, _, _ in os.walk(service.common_dir / "refs" / kind))
        if root:
            names = {path.rpartition("/")[0] for path in page.all_paths(service) if path[0] != '"'}
            inner = [Path(paths.to_native(name)) for name in names]
            found.update(root / each for folder in inner for each in (folder, *folder.parents))
        return [folder for folder in found if _is_folder(str(folder))]


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)

"""Notice that events, files or branches have moved."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path

from gitreview.git.worktree import signature
from gitreview.store import claims
from gitreview.store.store import Store

POLL_SECONDS = 0.05
# Where looking is slow, as `git status` can be: one part of work to this many of rest.
_REST = 8
# A loose ref or HEAD is this small, and can change twice within one tick of the file clock.
_SMALL = 256


class Watcher:
    """Says when `look` gives something else. Make it before reading, so that nothing slips by."""

    def __init__(self, look: Callable[[], object], seen: object = None) -> None:
        self._look = look
        self._seen = look() if seen is None else seen
        self.rest = POLL_SECONDS
        """How long to leave it before asking again."""

    def changed(self) -> bool:
        started = time.monotonic()
        before, self._seen = self._seen, self._look()
        self.rest = max(POLL_SECONDS, _REST * (time.monotonic() - started))
        return before != self._seen

    def wait(self, is_over: Callable[[], bool]) -> bool:
        """Block until there is a change, which gives True, or until `is_over` says so."""
        while not is_over():
            time.sleep(self.rest)
            if self.changed():
                return True
        return False


def review_files(store: Store) -> list[Path]:
    """Where git and we keep events, claims, the branch and the active review."""
    repo, log = store.repo, store.log
    refs = [log.ref, *map(log.tracking_ref, repo.remotes), "packed-refs"]
    return [
        *(repo.common_dir / name for name in (*refs, "config", "reftable/tables.list")),
        *(store.private.path / name for name in (log.ref, "packed-refs")),
        *(repo.git_dir / name for name in ("HEAD", "reftable/tables.list")),
        store.folder.path / claims.FILE,
    ]


def states(files: Iterable[Path]) -> list[object]:
    """It starts no process and takes no lock, so it can be asked many times a second."""
    return [_state(file) for file in files]


def _state(file: Path) -> object:
    try:
        return file.read_bytes() if file.stat().st_size <= _SMALL else signature(file)
    except OSError:
        return None

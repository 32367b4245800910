"""Notice that reviews may have changed, cheaply enough to ask many times a second."""

from pathlib import Path

from gitreview.store import claims
from gitreview.store.store import Store

# A loose ref or HEAD is this small, and can change twice within one tick of the file clock.
_SMALL = 256


class Watcher:
    """Looks at the files in which git keeps our refs. It starts no process and takes no lock.

    Make it before reading, so that nothing can slip in between.
    """

    def __init__(self, store: Store) -> None:
        repo, log = store.repo, store.log
        refs = [log.ref, *map(log.tracking_ref, repo.remotes), "packed-refs"]
        self._files = [
            *(repo.common_dir / name for name in (*refs, "config", "reftable/tables.list")),
            *(store.private.path / name for name in (log.ref, "packed-refs")),
            *(repo.git_dir / name for name in ("HEAD", "reftable/tables.list")),
            store.folder.path / claims.FILE,
        ]
        self._seen = self._look()

    def changed(self) -> bool:
        """Whether events, claims, the branch or the active review may differ from the last time."""
        before, self._seen = self._seen, self._look()
        return before != self._seen

    def _look(self) -> list[object]:
        return [_signature(file) for file in self._files]


def _signature(file: Path) -> object:
    try:
        status = file.stat()
        if status.st_size <= _SMALL:
            return file.read_bytes()
        return status.st_ino, status.st_size, status.st_mtime_ns
    except OSError:
        return None

"""The `review/` folder in the git directory, and the files we keep there."""

import os
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from gitreview.model.errors import RepositoryError, sandbox_hint
from gitreview.store import sqlite
from gitreview.store.files import replace_file

_LOCK_SECONDS = 300


class Folder:
    def __init__(self, git_dir: Path, name: str = "review") -> None:
        self._git_dir = git_dir
        self.path = git_dir / name

    def create(self) -> None:
        with suppress(FileExistsError):
            self.path.mkdir()
            self._share(self.path, 0o2777)

    def _share(self, path: Path, mask: int = 0o666) -> None:
        """Take the git directory's permissions, so that a group that shares it can write."""
        with suppress(OSError):
            path.chmod(stat.S_IMODE(self._git_dir.stat().st_mode) & mask)

    def database(self, name: str, timeout: float = _LOCK_SECONDS) -> sqlite3.Connection:
        """Open a SQLite file, making it if need be. The caller begins its own transactions."""
        file = self.path / name
        is_new = not file.exists()
        if is_new:
            self.create()
        connection = sqlite.Connection(file, timeout)
        if is_new:
            self._share(file)
        return connection

    def discard(self, name: str) -> None:
        for suffix in ("", "-journal"):
            with suppress(OSError):
                (self.path / f"{name}{suffix}").unlink()

    def replace(self, name: str, data: bytes) -> None:
        """Write a file so that readers see all of it or none."""
        self.create()
        replace_file(self.path / name, data, stat.S_IMODE(self._git_dir.stat().st_mode) & 0o666)

    @contextmanager
    def lock(self, name: str = "lock") -> Iterator[None]:
        """Exclude other writers, in every worktree, process and thread.

        A transaction on an empty SQLite file is a portable lock that ends with its process.
        It needs no further import, where a locking library would add a sixth to every write.
        """
        with closing(self._locked(name)):
            yield

    def is_free(self) -> bool:
        """Whether the writers' lock could be had at once."""
        with suppress(RepositoryError), closing(self._locked("lock", timeout=0)):
            return True
        return False

    def _locked(self, name: str, timeout: float = _LOCK_SECONDS) -> sqlite3.Connection:
        file = self.path / name
        connection = None
        try:
            if file.exists() and not os.access(file, os.W_OK):
                raise PermissionError("no permission to write")
            if file.exists() and file.stat().st_size:
                os.truncate(file, 0)
            connection = self.database(file.name, timeout)
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN IMMEDIATE")
        except (OSError, sqlite3.Error) as error:
            if connection:
                connection.close()
            raise RepositoryError(
                "cannot_lock",
                f"could not lock {file}: {error}",
                sandbox_hint(str(error))
                or "Check that you may write to the repository and that no `git review` hangs.",
            ) from error
        return connection

"""SHA-1 objects, through libgit2.

Only the object database is opened, since libgit2 cannot open every repository that git can.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pygit2
from pygit2.enums import ObjectType

from gitreview.git.process import object_failure

_ABSENT = (KeyError, TypeError, ValueError, OSError, pygit2.GitError)
_TYPES = {kind: ObjectType[kind.upper()] for kind in ("blob", "tree", "commit", "tag")}
_KINDS = {int(type): kind for kind, type in _TYPES.items()}


@contextmanager
def libgit2_errors() -> Iterator[None]:
    try:
        yield
    except (KeyError, pygit2.GitError) as error:
        raise object_failure(str(error)) from error


class Libgit2Database:
    def __init__(self, folder: Path, *fallbacks: Path) -> None:
        self._odb = pygit2.Odb(str(folder))
        for fallback in fallbacks:
            self._odb.add_disk_alternate(str(fallback))

    def has(self, id: str) -> bool:
        try:
            return id in self._odb
        except _ABSENT:
            return False

    def header(self, id: str) -> tuple[str, int] | None:
        try:
            type, size = self._odb.read_header(id)
        except _ABSENT:
            return None
        return _KINDS[type], size

    def read(self, id: str) -> tuple[str, bytes] | None:
        try:
            type, data = self._odb.read(id)
        except _ABSENT:
            return None
        return _KINDS[type], data

    def write(self, kind: str, data: bytes) -> str:
        with libgit2_errors():
            return str(self._odb.write(_TYPES[kind], data))

    def close(self) -> None:
        """There is no process."""

"""Read and write objects through libgit2.

Only the object database is opened, since libgit2 cannot open every repository that git can.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pygit2
from pygit2.enums import ObjectType

from gitreview.model.errors import RepositoryError

_ABSENT = (KeyError, ValueError, OSError, pygit2.GitError)


def blob_id(data: bytes) -> str:
    return str(pygit2.hash(data))


@contextmanager
def libgit2_errors() -> Iterator[None]:
    try:
        yield
    except (KeyError, pygit2.GitError) as error:
        raise RepositoryError(
            "git_failed",
            f"an object could not be read or written: {error}",
            "Check the free space, and the repository with `git fsck`.",
        ) from error


class Objects:
    """One object folder, and others to fall back on when reading."""

    def __init__(self, folder: Path, *fallbacks: Path) -> None:
        self._odb = pygit2.Odb(str(folder))
        for fallback in fallbacks:
            self._odb.add_disk_alternate(str(fallback))
        self.library = pygit2.Repository()
        self.library.set_odb(self._odb)

    def has(self, id: str) -> bool:
        try:
            return id in self._odb
        except _ABSENT:
            return False

    def size(self, id: str) -> int | None:
        try:
            return self._odb.read_header(id)[1]
        except _ABSENT:
            return None

    def blob(self, id: str) -> bytes | None:
        try:
            kind, data = self._odb.read(id)
        except _ABSENT:
            return None
        return data if kind == ObjectType.BLOB else None

    def write_blob(self, data: bytes) -> str:
        with libgit2_errors():
            return str(self._odb.write(ObjectType.BLOB, data))

    def tree(self, treeish: str | None) -> pygit2.Tree | None:
        try:
            return self.library[treeish].peel(pygit2.Tree) if treeish else None
        except _ABSENT:
            return None

    def tree_id(self, treeish: str | None) -> str | None:
        tree = self.tree(treeish)
        return None if tree is None else str(tree.id)

    def entry(self, treeish: str | None, path: bytes) -> tuple[str, str] | None:
        """Kind (`blob`, `tree` or `commit`) and id of what a tree holds at a path."""
        tree = self.tree(treeish)
        try:
            found = None if tree is None else tree[os.fsdecode(path)]
        except _ABSENT:
            return None
        return None if found is None else (found.type_str, str(found.id))

    def blob_at(self, treeish: str | None, path: bytes) -> str | None:
        found = self.entry(treeish, path)
        return found[1] if found and found[0] == "blob" else None

    def changed_files(self, old: str | None, new: str | None) -> dict[bytes, str]:
        """Path and blob id of the files in `new` that `old` lacks or holds otherwise."""
        found: dict[bytes, str] = {}
        pending = [(b"", self.tree(old), self.tree(new))]
        while pending:
            prefix, before, after = pending.pop()
            earlier = {entry.raw_name: entry for entry in before or ()}
            for entry in after or ():
                other = earlier.get(entry.raw_name)
                if other is not None and other.id == entry.id:
                    continue
                path = prefix + (entry.raw_name or b"")
                if entry.type_str == "blob":
                    found[path] = str(entry.id)
                elif entry.type_str == "tree":
                    was = None if other is None else self.tree(str(other.id))
                    pending.append((path + b"/", was, self.tree(str(entry.id))))
        return found

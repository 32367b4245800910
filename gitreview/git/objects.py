"""Read and write objects through libgit2.

Only the object database is opened, since libgit2 cannot open every repository that git can.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import pygit2
from pygit2.enums import FileMode, ObjectType

from gitreview.model.errors import RepositoryError

_ABSENT = (KeyError, ValueError, OSError, pygit2.GitError)
# libgit2 caches no tree over 4 KB, which is the size of those near the top of the notes.
_TREES_KEPT = 600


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
    """One object folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._odb = pygit2.Odb(str(folder))
        self._library = pygit2.Repository()
        self._library.set_odb(self._odb)
        self._sizes: dict[str, int] = {}
        self._trees: dict[str | None, pygit2.Tree] = {}

    def blob_id(self, data: bytes) -> str:
        """The id that these bytes have as a blob here. Nothing is written."""
        return str(pygit2.hash(data))

    def file_id(self, file: str) -> str | None:
        """The blob id of a file's bytes, which are read a part at a time."""
        try:
            return str(pygit2.hashfile(file))
        except _ABSENT:
            return None

    def has(self, id: str) -> bool:
        try:
            return id in self._odb
        except _ABSENT:
            return False

    def size(self, id: str) -> int | None:
        try:
            if id not in self._sizes:
                self._sizes[id] = self._odb.read_header(id)[1]
            return self._sizes[id]
        except _ABSENT:
            return None

    def is_commit(self, id: str) -> bool:
        try:
            return self._odb.read_header(id)[0] == ObjectType.COMMIT
        except _ABSENT:
            return False

    def blob(self, id: str) -> bytes | None:
        try:
            kind, data = self._odb.read(id)
        except _ABSENT:
            return None
        return data if kind == ObjectType.BLOB else None

    def write_blob(self, data: bytes) -> str:
        with libgit2_errors():
            return str(self._odb.write(ObjectType.BLOB, data))

    def write_commit(self, parent: str | None, files: Mapping[bytes, bytes], rest: bytes) -> str:
        """Write and flush a commit that adds files to its parent's. `rest` is from `author` on."""
        with libgit2_errors():
            written: list[str] = []
            base = self._library[parent].peel(pygit2.Tree) if parent else None
            head = f"tree {self._write_tree(base, files, written)}\n"
            head += f"parent {parent}\n" if parent else ""
            written.append(str(self._odb.write(ObjectType.COMMIT, head.encode() + rest)))
        # All at the end, where one commit of the file system's journal serves for all.
        for id in written:
            with suppress(FileNotFoundError), open(self._folder / id[:2] / id[2:], "rb") as file:
                os.fsync(file.fileno())
        return written[-1]

    def _write_tree(
        self, base: pygit2.Tree | None, files: Mapping[bytes, bytes], written: list[str]
    ) -> pygit2.Oid:
        builder = self._library.TreeBuilder(base) if base else self._library.TreeBuilder()
        below: dict[str, dict[bytes, bytes]] = {}
        for path, data in files.items():
            name, _, rest = path.partition(b"/")
            if rest:
                below.setdefault(name.decode(), {})[rest] = data
            else:
                written.append(self.write_blob(data))
                builder.insert(name.decode(), pygit2.Oid(hex=written[-1]), FileMode.BLOB)
        for folder, inside in below.items():
            old = (
                self._library[base[folder].id].peel(pygit2.Tree)
                if base and folder in base
                else None
            )
            builder.insert(folder, self._write_tree(old, inside, written), FileMode.TREE)
        written.append(str(id := builder.write()))
        return id

    def _tree(self, treeish: str | None) -> pygit2.Tree | None:
        if treeish and treeish not in self._trees:
            if len(self._trees) >= _TREES_KEPT:
                self._trees.clear()
            with suppress(*_ABSENT):
                self._trees[treeish] = self._library[treeish].peel(pygit2.Tree)
        return self._trees.get(treeish)

    def tree_id(self, treeish: str | None) -> str | None:
        tree = self._tree(treeish)
        return None if tree is None else str(tree.id)

    def entry(self, treeish: str | None, path: bytes) -> tuple[str, str] | None:
        """Kind (`blob`, `tree` or `commit`) and id of what a tree holds at a path."""
        tree = self._tree(treeish)
        try:
            found = None if tree is None else tree[os.fsdecode(path)]
        except _ABSENT:
            return None
        return None if found is None else (found.type_str, str(found.id))

    def names_in(self, treeish: str | None) -> list[bytes]:
        return [entry.raw_name or b"" for entry in self._tree(treeish) or ()]

    def blob_at(self, treeish: str | None, path: bytes) -> str | None:
        found = self.entry(treeish, path)
        return found[1] if found and found[0] == "blob" else None

    def changed_files(self, old: str | None, new: str | None) -> dict[bytes, str]:
        """Path and blob id of the files in `new` that `old` lacks or holds otherwise."""
        found: dict[bytes, str] = {}
        pending = [(b"", self._tree(old), self._tree(new))]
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
                    was = None if other is None else self._tree(str(other.id))
                    pending.append((path + b"/", was, self._tree(str(entry.id))))
        return found

"""Read and write blobs, trees and commits, in the same way whatever hash names them."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

from gitreview.git.database import Database
from gitreview.git.hashing import ObjectFormat, format_of
from gitreview.git.process import object_failure

FILE_MODE = "100644"
TREE_MODE = "40000"
SUBMODULE_MODE = "160000"
_KINDS = {TREE_MODE: "tree", SUBMODULE_MODE: "commit"}
# The kinds of file whose mode has no other bits.
_MODES = {0o04: TREE_MODE, 0o12: "120000", 0o16: SUBMODULE_MODE}
# How a folder's record begins. Some old programs wrote the zero.
_FOLDER = (b"40000 ", b"040000 ")
# Enough for the two top levels of the notes, with room for the leaves that pass through.
_TREES_KEPT = 600


class TreeEntry(NamedTuple):
    path: bytes
    mode: str
    id: str


Change = tuple[TreeEntry | None, TreeEntry | None]
"""A file before and after."""
Edits = Mapping[bytes, tuple[str, str] | None]
"""The mode and id to put at each path, or None to take out the file that is there."""


class _Tree(NamedTuple):
    id: str
    records: dict[bytes, bytes]
    """Each name's entry as it is stored. Most are never looked at, so they are not taken apart."""


class Objects:
    """One object folder, with its alternates."""

    def __init__(
        self,
        folder: Path,
        format: ObjectFormat,
        open_database: Callable[[], Database],
        fetch: Callable[[str], object] = lambda id: None,
    ) -> None:
        """`fetch` is asked once for an absent tree that a commit or a tree names."""
        self.format = format
        self.empty_tree = format.id_of("tree", b"")
        """Git knows it even where it is not stored."""
        self._folder = folder
        self._open_database = open_database
        self._fetch = cache(fetch)
        self._id_bytes = format.digits // 2
        self._rows = re.compile(rb"(?s)([0-7]{1,7} ([^\0]+)\0.{%d})" % self._id_bytes).findall
        self._headers: dict[str, tuple[str, int]] = {}
        self._trees: dict[str, _Tree] = {}

    @cached_property
    def _database(self) -> Database:
        """Opened late, as loading libgit2 is a third of a command's start-up."""
        return self._open_database()

    def close(self) -> None:
        if "_database" in vars(self):
            self._database.close()

    def blob_id(self, data: bytes) -> str:
        """The id that these bytes have as a blob here. Nothing is written."""
        return self.format.id_of("blob", data)

    def file_id(self, file: str) -> str | None:
        """The blob id of a file's bytes, which are read a part at a time."""
        with suppress(OSError, ValueError), open(file, "rb") as opened:
            parts = iter(partial(opened.read, 1 << 18), b"")
            return self.format.id_of_parts("blob", os.fstat(opened.fileno()).st_size, parts)
        return None

    def has(self, id: str) -> bool:
        return self._database.has(id)

    def size(self, id: str) -> int | None:
        header = self._header(id)
        return header[1] if header else None

    def is_commit(self, id: str) -> bool:
        header = self._header(id)
        return header is not None and header[0] == "commit"

    def _header(self, id: str) -> tuple[str, int] | None:
        if id not in self._headers and (header := self._database.header(id)):
            self._headers[id] = header
        return self._headers.get(id)

    def blob(self, id: str) -> bytes | None:
        found = self._database.read(id)
        return found[1] if found and found[0] == "blob" else None

    def tree_id(self, treeish: str | None) -> str | None:
        tree = self._tree(treeish)
        return tree.id if tree else None

    def names_in(self, treeish: str | None) -> list[bytes]:
        return list(self._records(treeish))

    def entry(self, treeish: str | None, path: bytes) -> tuple[str, str] | None:
        """Kind (`blob`, `tree` or `commit`) and id of what a tree holds at a path."""
        *folders, last = path.split(b"/")
        records = self._records(treeish)
        for name in folders:
            records = self._inside(records.get(name, b""))
        if not (record := records.get(last)):
            return None
        mode, id = self._split(record)
        return _KINDS.get(mode, "blob"), id

    def blob_at(self, treeish: str | None, path: bytes) -> str | None:
        found = self.entry(treeish, path)
        return found[1] if found and found[0] == "blob" else None

    def changed_files(self, old: str | None, new: str | None) -> dict[bytes, str]:
        """Path and blob id of the files in `new` that `old` lacks or holds otherwise."""
        start = -self._id_bytes
        return {
            path: now[start:].hex()
            for path, was, now in self._differing(old, new)
            if now and not now.startswith(b"16") and was[start:] != now[start:]
        }

    def differences(self, old: str | None, new: str | None) -> Iterator[Change]:
        """The files and submodules that differ, in any order. An absent tree counts as empty."""
        for path, *records in self._differing(old, new):
            was, now = (TreeEntry(path, *self._split(each)) if each else None for each in records)
            if was != now:
                yield was, now

    def _differing(self, old: str | None, new: str | None) -> Iterator[tuple[bytes, bytes, bytes]]:
        """Each such path with its two records, of which one may be empty."""
        pending = [(b"", self._records(old), self._records(new))]
        while pending:
            prefix, before, after = pending.pop()
            for name in after | before:
                if (was := before.get(name, b"")) == (now := after.get(name, b"")):
                    continue
                if was.startswith(_FOLDER) or now.startswith(_FOLDER):
                    pending.append((prefix + name + b"/", self._inside(was), self._inside(now)))
                    was, now = (b"" if each.startswith(_FOLDER) else each for each in (was, now))
                if was or now:
                    yield prefix + name, was, now

    def _inside(self, record: bytes) -> dict[bytes, bytes]:
        """A folder that cannot be read must not pass for an empty one."""
        if not record.startswith(_FOLDER):
            return {}
        if not (tree := self._named_tree(id := record[-self._id_bytes :].hex())):
            raise object_failure(f"{id} is absent or damaged")
        return tree.records

    def write_blob(self, data: bytes) -> str:
        return self._database.write("blob", data)

    def write_tree(self, base: str | None, edits: Edits) -> str:
        """A file replaces a folder that is in its way, and the other way round."""
        return self._write_tree(self._base(base), edits, []) or self._database.write("tree", b"")

    def write_commit(self, parent: str | None, files: Mapping[bytes, bytes], rest: bytes) -> str:
        """Write and flush a commit that adds files to its parent's. `rest` is from `author` on."""
        edits = {path: (FILE_MODE, self.write_blob(data)) for path, data in files.items()}
        written = [id for _, id in edits.values()]
        tree = self._write_tree(self._base(parent), edits, written) or self.write_tree(None, {})
        head = f"tree {tree}\n" + (f"parent {parent}\n" if parent else "")
        written.append(self._database.write("commit", head.encode() + rest))
        # All at the end, where one commit of the file system's journal serves for all.
        for id in written:
            with suppress(FileNotFoundError), open(self._folder / id[:2] / id[2:], "rb") as file:
                os.fsync(file.fileno())
        return written[-1]

    def _base(self, treeish: str | None) -> dict[bytes, bytes]:
        if treeish and not self._tree(treeish):
            raise object_failure(f"{treeish} is absent or damaged")
        return self._records(treeish)

    def _write_tree(self, base: dict[bytes, bytes], edits: Edits, written: list[str]) -> str | None:
        """None if nothing is left in it."""
        records = dict(base)
        below: dict[bytes, dict[bytes, tuple[str, str] | None]] = {}
        for path, new in edits.items():
            name, _, rest = path.partition(b"/")
            if rest:
                below.setdefault(name, {})[rest] = new
            elif new:
                records[name] = _record(name, *new)
            elif not records.get(name, b"").startswith(_FOLDER):
                records.pop(name, None)
        for name, inside in below.items():
            old = records.get(name, b"")
            if id := self._write_tree(self._inside(old), inside, written):
                records[name] = _record(name, TREE_MODE, id)
            elif old.startswith(_FOLDER):
                del records[name]
        if not records:
            return None
        # Git sorts a folder as if its name ended in a slash.
        order = sorted(records, key=lambda n: n + b"/" if records[n].startswith(_FOLDER) else n)
        written.append(self._database.write("tree", b"".join(map(records.__getitem__, order))))
        return written[-1]

    def _split(self, record: bytes) -> tuple[str, str]:
        """An entry's id, and its mode as git reads it: old trees have modes such as 100664."""
        bits = int(record[: record.index(b" ")], 8)
        mode = _MODES.get(bits >> 12) or ("100755" if bits & 0o100 else FILE_MODE)
        return mode, record[-self._id_bytes :].hex()

    def _records(self, treeish: str | None) -> dict[bytes, bytes]:
        tree = self._tree(treeish)
        return tree.records if tree else {}

    def _tree(self, treeish: str | None) -> _Tree | None:
        if not treeish or not (tree := self._trees.pop(treeish, None) or self._read_tree(treeish)):
            return None
        # In the order of their last use.
        self._trees[treeish] = tree
        if len(self._trees) > _TREES_KEPT:
            del self._trees[next(iter(self._trees))]
        return tree

    def _named_tree(self, id: str) -> _Tree | None:
        if not (tree := self._tree(id)):
            self._fetch(id)
        return tree or self._tree(id)

    def _read_tree(self, id: str) -> _Tree | None:
        kind, data = self._database.read(id) or ("", b"")
        while kind == "tag":
            id = _target(data)
            kind, data = self._database.read(id) or ("", b"")
        if kind == "commit":
            return self._named_tree(_target(data))
        if kind != "tree" and id != self.empty_tree:
            return None
        records, names = zip(*rows, strict=True) if (rows := self._rows(data)) else ((), ())
        is_whole = sum(map(len, records)) == len(data)
        return _Tree(id, dict(zip(names, records, strict=True))) if is_whole else None


def _target(data: bytes) -> str:
    """A commit's first line is `tree ID`, and a tag's is `object ID`."""
    return data.partition(b"\n")[0].partition(b" ")[2].decode(errors="replace")


def _record(name: bytes, mode: str, id: str) -> bytes:
    return b"%s %s\0%s" % (mode.encode(), name, bytes.fromhex(id))


def submodule_text(commit: str) -> bytes:
    """A submodule as a file of one line, which is how git's diffs have it."""
    return f"Subproject commit {commit}\n".encode()


def submodule_blob(commit: str) -> str:
    """The blob id of `submodule_text`."""
    return format_of(commit).id_of("blob", submodule_text(commit))

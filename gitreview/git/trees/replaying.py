"""Carry work from one base to another, as a rebase would.

libgit2 merges the files that need it. It knows only SHA-1, so in another format it merges copies
of them, and the answer is the same in every format.
"""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from tempfile import mkdtemp

import pygit2
from pygit2.enums import MergeFavor

from gitreview.git import bare
from gitreview.git.database.libgit2 import Libgit2Database, libgit2_errors
from gitreview.git.hashing import SHA1
from gitreview.git.objects import SUBMODULE_MODE, Change, Objects, TreeEntry


def replay(objects: Objects, git_dir: Path, work: str, old: str, new: str) -> tuple[str, bool]:
    """The tree, and whether no file conflicted. `git_dir` is temporary, and holds `objects`."""
    ours, theirs = (_by_path(objects.differences(old, side)) for side in (new, work))
    edits = {path: now and (now.mode, now.id) for path, (_, now) in theirs.items()}
    is_clean = True
    if contested := _contested(ours, theirs):
        before = {path: (ours.get(path) or theirs[path])[0] for path in contested}
        sides = (
            [side[path][1] if path in side else was for path, was in before.items()]
            for side in (ours, theirs)
        )
        with libgit2_errors():
            merged, is_clean = _Merger(objects, git_dir).merge(before.values(), *sides)
        edits |= dict.fromkeys(contested) | merged
    return objects.write_tree(new, edits), is_clean


def _by_path(changes: Iterable[Change]) -> dict[bytes, Change]:
    return {entry.path: change for change in changes for entry in change if entry}


def _contested(ours: dict[bytes, Change], theirs: dict[bytes, Change]) -> set[bytes]:
    """The paths that both changed and, if a rename or a folder may bear on them, all that moved."""
    both = ours.keys() & theirs.keys()
    moved = {path for side in (ours, theirs) for path, change in side.items() if not all(change)}
    is_in_the_way = _folders(ours) & theirs.keys() or _folders(theirs) & ours.keys()
    return both | moved if both & moved or is_in_the_way else both


def _folders(paths: Collection[bytes]) -> set[bytes]:
    found = set()
    for path in paths:
        while (path := path.rpartition(b"/")[0]) and path not in found:
            found.add(path)
    return found


class _Merger:
    def __init__(self, objects: Objects, git_dir: Path) -> None:
        self._objects = self._merging = objects
        if objects.format != SHA1:
            git_dir = Path(mkdtemp(dir=git_dir))
            bare.lay_out(git_dir, SHA1)
            folder = git_dir / "objects"
            self._merging = Objects(folder, SHA1, lambda: Libgit2Database(folder))
        self._library = pygit2.Repository(str(git_dir))
        self._copies: dict[str, str] = {}

    def merge(
        self, *versions: Iterable[TreeEntry | None]
    ) -> tuple[dict[bytes, tuple[str, str]], bool]:
        """Of the base's files, ours and theirs. Where they conflict, ours stay."""
        base, ours, theirs = map(self._tree, versions)
        index = self._library.merge_trees(base, ours, theirs)
        if not (is_clean := index.conflicts is None):
            index = self._library.merge_trees(base, ours, theirs, favor=MergeFavor.OURS)
            _keep_ours(index)
        originals = {copy: id for id, copy in self._copies.items()}
        files = {}
        for entry in index:
            id = str(entry.id)
            id = originals.get(id) or self._objects.write_blob(self._library[id].read_raw())
            files[os.fsencode(entry.path)] = f"{entry.mode:o}", id
        return files, is_clean

    def _tree(self, entries: Iterable[TreeEntry | None]) -> pygit2.Tree:
        files = {entry.path: (entry.mode, self._copy(entry)) for entry in entries if entry}
        return self._library[self._merging.write_tree(None, files)].peel(pygit2.Tree)

    def _copy(self, entry: TreeEntry) -> str:
        if self._merging is self._objects:
            self._copies[entry.id] = entry.id
        elif entry.id not in self._copies:
            data = None if entry.mode == SUBMODULE_MODE else self._objects.blob(entry.id)
            # What cannot be read here must be as unreadable there, under an id of its own.
            stand_in = SHA1.id_of("absent", entry.id.encode())
            self._copies[entry.id] = stand_in if data is None else self._merging.write_blob(data)
        return self._copies[entry.id]


def _keep_ours(index: pygit2.Index) -> None:
    conflicts = index.conflicts
    for sides in list(conflicts or ()):
        for path in {entry.path for entry in sides if entry}:
            if conflicts is not None and path in conflicts:
                del conflicts[path]
        if sides[1]:
            index.add(sides[1])

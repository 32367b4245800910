"""The work tree as a git tree, and diffs and merges of such trees.

New objects go to a temporary folder, so looking at changes leaves the repository as it was.
"""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pygit2
from pygit2.enums import DiffFind, DiffOption, FileMode, MergeFavor

from gitreview.git.commits import TreeEntry, tree_changes
from gitreview.git.objects import Objects, libgit2_errors
from gitreview.git.patches import file_diff
from gitreview.git.process import Git, detached_environment, failure
from gitreview.git.remote import fetch_missing
from gitreview.git.repository import Repository
from gitreview.model.views import FileDiff

Change = tuple[TreeEntry | None, TreeEntry | None]
SUBMODULE_MODE = "160000"


class Scratch:
    """Reads every object of a repository, and writes new ones aside."""

    def __init__(self, repo: Repository, folder: Path, fallbacks: Iterable[Path]) -> None:
        self._repo = repo
        self._folder = folder
        pygit2.init_repository(folder, bare=True)
        sources = (os.fsencode(path) + b"\n" for path in (repo.objects_dir, *fallbacks))
        (folder / "objects/info/alternates").write_bytes(b"".join(sources))
        self._library = pygit2.Repository(str(folder))
        self._git = Git(folder, {**detached_environment(), "GIT_DIR": str(folder)})
        self.objects = Objects(folder / "objects")

    def tree_of(self, commit: str | None) -> str:
        return self.objects.tree_id(commit) or str(self._library.TreeBuilder().write())

    def work_tree(self) -> str:
        """The tree that `git add --all` and a commit would make."""
        index = self._folder / "work.index"
        real = Path(self._repo.git.env.get("GIT_INDEX_FILE") or self._repo.git_dir / "index")
        if real.exists():
            # With its time, by which git knows which entries to distrust.
            shutil.copy2(real, index)
        env = {"GIT_INDEX_FILE": str(index), "GIT_OBJECT_DIRECTORY": str(self._folder / "objects")}
        settings = ("splitIndex=false", "safecrlf=false", "looseCompression=0", "fsync=none")
        options = [word for setting in settings for word in ("-c", f"core.{setting}")]
        options += ("-c", f"core.hooksPath={os.devnull}")
        result = self._repo.git.attempt(*options, "add", "--all", "--ignore-errors", env=env)
        # Status 1 is for what cannot be added at all, such as a nested repository with no commit.
        if result.returncode > 1:
            raise failure(result)
        return self._repo.git.run(*options, "write-tree", "--missing-ok", env=env).decode().strip()

    def changes(self, old: str, new: str) -> list[Change]:
        """The entries that differ between two trees. Their blobs are made readable."""
        changes = list(tree_changes(self._git, old, new))
        self.absent(changes)
        return changes

    def absent(self, changes: Iterable[Change]) -> set[str]:
        """The blobs that cannot be read, once a partial clone has fetched what it can."""
        entries = (entry for change in changes for entry in change if entry)
        blobs = {e.id for e in entries if e.mode != SUBMODULE_MODE and not self.objects.has(e.id)}
        fetch_missing(self._repo, blobs)
        return {id for id in blobs if not self.objects.has(id)}

    def overlay(self, tree: str, changes: Iterable[Change]) -> str:
        """A tree with each change's first entry taken out and its second put in."""
        index = pygit2.Index()
        index.read_tree(self._tree(tree))
        changes = list(changes)
        for old, _ in changes:
            if old and os.fsdecode(old.path) in index:
                index.remove(os.fsdecode(old.path))
        for _, new in changes:
            if new:
                id, mode = pygit2.Oid(hex=new.id), FileMode(int(new.mode, 8))
                index.add(pygit2.IndexEntry(os.fsdecode(new.path), id, mode))
        return str(index.write_tree(self._library))

    def replay(self, work: str, old_base: str, new_base: str) -> tuple[str, bool]:
        """Carry work from one base to another, as a rebase would. Also says if that was clean.

        Where they conflict the new base stays, so that whatever replaced it shows as new work.
        """
        if old_base == new_base:
            return work, True
        self.changes(old_base, new_base)
        trees = self._tree(old_base), self._tree(new_base), self._tree(work)
        index = self._library.merge_trees(*trees)
        if index.conflicts is None:
            return str(index.write_tree(self._library)), True
        index = self._library.merge_trees(*trees, favor=MergeFavor.OURS)
        conflicts = index.conflicts
        for sides in list(conflicts or ()):
            for path in {entry.path for entry in sides if entry}:
                if conflicts is not None and path in conflicts:
                    del conflicts[path]
            if sides[1]:
                index.add(sides[1])
        return str(index.write_tree(self._library)), False

    def diff(self, old: str, new: str, context: int, renames: bool = True) -> list[FileDiff]:
        self.changes(old, new)
        flags = DiffOption.INDENT_HEURISTIC | DiffOption.INCLUDE_TYPECHANGE
        diff = self._tree(old).diff_to_tree(self._tree(new), flags, context)
        if renames:
            diff.find_similar(DiffFind.FIND_RENAMES)
        return [file_diff(patch) for patch in diff if patch is not None]

    def _tree(self, id: str) -> pygit2.Tree:
        return self._library[id].peel(pygit2.Tree)


@contextmanager
def scratch(repo: Repository, fallbacks: Iterable[Path] = ()) -> Iterator[Scratch]:
    with (
        tempfile.TemporaryDirectory(prefix="git-review-", ignore_cleanup_errors=True) as folder,
        libgit2_errors(),
    ):
        yield Scratch(repo, Path(folder), fallbacks)

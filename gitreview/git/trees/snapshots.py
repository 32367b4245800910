"""The work tree as a git tree, and diffs and merges of such trees.

New objects go to a temporary folder, so looking at changes leaves the repository as it was.
"""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gitreview.git import bare
from gitreview.git.commits import tree_changes
from gitreview.git.objects import SUBMODULE_MODE, Change, TreeEntry, submodule_text
from gitreview.git.process import STREAMING, Git, detached_environment, failure, object_failure
from gitreview.git.remote import fetch_missing
from gitreview.git.repository import Repository
from gitreview.git.trees import large_files, omissions
from gitreview.git.trees.omissions import Omission
from gitreview.git.trees.patches import Entry, Pair, digest_lines
from gitreview.git.worktree import WorkTree
from gitreview.model import paths

_ADDING = (
    "splitIndex=false",
    "safecrlf=false",
    "compression=0",
    "looseCompression=0",
    "fsync=none",
)


class Scratch:
    """Reads every object of a repository, and writes new ones aside."""

    def __init__(self, repo: Repository, folder: Path, fallbacks: Iterable[Path]) -> None:
        self._repo = repo
        self._index = folder / "work.index"
        bare.lay_out(folder, repo.object_format, (repo.objects_dir, *repo.lent_objects, *fallbacks))
        self._git = Git(folder, {**detached_environment(), "GIT_DIR": str(folder)})
        self.objects = repo.objects_in(folder / "objects")
        # The user's repository, with its settings and attributes, but with our objects too.
        env = {"GIT_OBJECT_DIRECTORY": str(folder / "objects"), "GIT_NO_REPLACE_OBJECTS": "1"}
        self._users = Git(repo.git.folder, {**repo.git.env, **env})
        self._adding = Git(repo.git.folder, {**self._users.env, "GIT_INDEX_FILE": str(self._index)})
        self._skipped: list[Omission] = []
        self._changes: dict[tuple[str, str], list[Change]] = {}

    def tree_of(self, commit: str | None) -> str:
        """No commit, or one that is gone, counts as empty."""
        tree = self.objects.tree_id(commit)
        if not tree and commit and self.objects.is_commit(commit):
            raise object_failure(f"the files of commit {commit} are absent or damaged")
        return tree or self.objects.empty_tree

    def work_tree(self, files: WorkTree, large: Collection[str]) -> str:
        """The tree that `git add --all` and a commit would make."""
        real = Path(self._repo.git.env.get("GIT_INDEX_FILE") or self._repo.git_dir / "index")
        if real.exists():
            # With its time, by which git knows which entries to distrust.
            shutil.copy2(real, self._index)
        settings = (*_ADDING, f"hooksPath={os.devnull}")
        options = [*STREAMING, *(word for each in settings for word in ("-c", f"core.{each}"))]
        add = ("add", "--all", "--sparse", "--ignore-errors", "--no-warn-embedded-repo")
        apart = self._added_apart(files, large) if large else {}
        rest = ("--pathspec-from-file=-", "--pathspec-file-nul") if apart else ()
        result = self._adding.attempt(*options, *add, *rest, stdin=large_files.all_but(apart))
        # Status 1 is for what cannot be added at all, such as a nested repository with no commit.
        if result.returncode not in (0, 1):
            raise failure(result)
        self._skipped = list(omissions.skipped(result))
        if apart:
            large_files.add_unconverted(self._adding, options, apart)
        return self._adding.run(*options, "write-tree", "--missing-ok").decode().strip()

    def _added_apart(self, files: WorkTree, large: Collection[str]) -> dict[str, str]:
        """The large files that are cheaper to add by themselves, with their modes."""
        repo = self._repo
        has_modes = repo.flag("core.filemode", True)
        # Without modes on disk, that of a tracked file is in the index, where git finds it.
        known = {path for path in large if has_modes or not files.is_tracked(path)}
        known -= files.never_added(known)
        plain = large_files.stored_as_they_are(files, known, repo.flag("core.autocrlf"))
        return {p: "100755" if has_modes and files.is_executable(p) else "100644" for p in plain}

    def left_out_of(self, tree: str, files: WorkTree) -> Iterator[Omission]:
        """The changes that the tree from `work_tree` lacks."""
        yield from self._skipped
        yield from omissions.in_index(self._adding, files, self._repo.flag("core.sparsecheckout"))
        head = self.tree_of(self._repo.head.commit)
        if staged := omissions.staged(self._users, head):
            shown = {e.path for c in tree_changes(self._git, head, tree) for e in c if e}
            reason = "A staged change is not shown, as the work tree undoes it"
            yield from (Omission(reason, p) for p in staged if paths.to_bytes(p) not in shown)

    def compare(self, old: str, new: str) -> list[Pair]:
        """The files that differ, with the renames that git finds."""
        changes = self.changes(old, new)
        if any(was is None for was, _ in changes) and any(now is None for _, now in changes):
            changes = list(tree_changes(self._users, old, new, "--find-renames"))
        return [
            Pair(_entry(was) if was else None, _entry(now) if now else None) for was, now in changes
        ]

    def changes(self, old: str, new: str) -> list[Change]:
        """The entries that differ between two trees. Their blobs are made readable."""
        if (old, new) not in self._changes:
            self.absent(changes := list(tree_changes(self._git, old, new)))
            self._changes[old, new] = changes
        return list(self._changes[old, new])

    def absent(self, changes: Iterable[Change]) -> set[str]:
        """The blobs that cannot be read, once a partial clone has fetched what it can."""
        entries = (entry for change in changes for entry in change if entry)
        # Most callers go on to ask for the sizes, which are remembered.
        size = self.objects.size
        blobs = {e.id for e in entries if e.mode != SUBMODULE_MODE and size(e.id) is None}
        fetch_missing(self._repo, blobs)
        return {id for id in blobs if not self.objects.has(id)}

    def overlay(self, tree: str, changes: Iterable[Change]) -> str:
        """A tree with each change's first entry taken out and its second put in."""
        changes = list(changes)
        taken_out = dict.fromkeys(old.path for old, _ in changes if old)
        put_in = {new.path: (new.mode, new.id) for _, new in changes if new}
        return self.objects.write_tree(tree, taken_out | put_in)

    def replay(self, work: str, old_base: str, new_base: str) -> tuple[str, bool]:
        """Carry work from one base to another, as a rebase would. Also says if that was clean.

        Where they conflict the new base stays, so that whatever replaced it shows as new work.
        """
        if old_base == new_base:
            return work, True
        self.changes(old_base, new_base)
        from gitreview.git.trees.replaying import replay

        return replay(self.objects, self._git.folder, work, old_base, new_base)

    def digest_rows(self, old: str, new: str) -> Iterator[tuple[object, ...]]:
        """The rows of a round's `patch`. The format fixes them, so no setting has a say here."""
        for was, now in self.changes(old, new):
            entry = now or was
            assert entry
            # A file that became a link, or the like, is known by its id alone.
            is_same_type = not (was and now) or was.mode[:3] == now.mode[:3]
            lines = digest_lines(self._text(was), self._text(now)) if is_same_type else []
            mode = None if now is None else "" if was and was.mode == now.mode else now.mode
            yield paths.from_bytes(entry.path), mode, now.id if now and not lines else None, lines

    def _text(self, entry: TreeEntry | None) -> bytes:
        if entry is None:
            return b""
        if entry.mode == SUBMODULE_MODE:
            return submodule_text(entry.id)
        if (data := self.objects.blob(entry.id)) is None:
            raise object_failure(f"{entry.id} is absent or damaged")
        return data


def _entry(entry: TreeEntry) -> Entry:
    return Entry(paths.from_bytes(entry.path), entry.mode, entry.id)


@contextmanager
def scratch(repo: Repository, fallbacks: Iterable[Path] = ()) -> Iterator[Scratch]:
    with tempfile.TemporaryDirectory(prefix="git-review-", ignore_cleanup_errors=True) as folder:
        trees = Scratch(repo, Path(folder), fallbacks)
        with closing(trees.objects):
            yield trees

"""The files that threads are placed in: a commit's, or the work tree's."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from gitreview.git.objects import submodule_blob, submodule_text
from gitreview.git.remote import fetch_missing, is_partial
from gitreview.git.repository import Repository
from gitreview.git.worktree import WorkTree
from gitreview.model import limits, paths
from gitreview.model.errors import InvalidInput
from gitreview.model.events import Anchor
from gitreview.model.text import same_text, split_lines
from gitreview.store.store import Store

# How many files a partial clone downloads to look for code that left its file.
_MOST_DOWNLOADS = 2_000


class Checkout:
    """Where files come from: a repository, its work tree if it has one, and the store's copies."""

    def __init__(self, repo: Repository, store: Store) -> None:
        self.repo = repo
        self.store = store
        self.tree = WorkTree(repo.git, repo.root) if repo.root else None

    def require_tree(self, hint: str) -> WorkTree:
        if self.tree is None:
            raise InvalidInput("no_work_tree", "there is no work tree here", hint)
        return self.tree


class CommitFiles:
    def __init__(self, checkout: Checkout, commit: str | None) -> None:
        self._checkout = checkout
        self._objects = checkout.repo.objects
        self.commit = commit
        self._content: dict[str, bytes | None] = {}
        self._lines: dict[str, list[str]] = {}
        self._ids: dict[str, str | None] = {}
        self._changed: dict[str | None, Sequence[str]] = {}

    def read(self, path: str) -> bytes | None:
        if path not in self._content:
            self._content[path] = self._load(path) if paths.is_safe(path) else None
        return self._content[path]

    def size(self, path: str) -> int | None:
        if path not in self._content and paths.is_safe(path) and (size := self._measure(path)):
            return size
        data = self.read(path)
        return None if data is None else len(data)

    def is_large(self, path: str) -> bool:
        return (self.size(path) or 0) > limits.FILE_BYTES

    def pieces(self, path: str) -> Iterable[bytes]:
        # libgit2 reads a blob only as a whole.
        return [] if self.is_large(path) else [self._load(path) or b""]

    def start_of(self, path: str) -> bytes:
        """The first piece of a large file, or all of another."""
        return next(iter(self.pieces(path)), b"") if self.is_large(path) else self.read(path) or b""

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = split_lines(self.read(path) or b"")
        return self._lines[path]

    def id_of(self, path: str) -> str | None:
        """The blob id of the bytes that `read` gives."""
        if path not in self._ids:
            data = self.read(path)
            self._ids[path] = None if data is None else self._objects.blob_id(data)
        return self._ids[path]

    def has_text_of(self, path: str, blob: str) -> bool:
        """Whether a file differs from a blob in line endings at most. Large ones must be equal."""
        if self.is_large(path):
            return self._id_of_large(path) == blob
        if (now := self.read(path)) is None or self.id_of(path) == blob:
            return now is not None
        then = None if (self._objects.size(blob) or 0) > limits.FILE_BYTES else self.blob(blob)
        return then is not None and same_text(then, now)

    def committed(self, path: str) -> str | None:
        return self.blob_in(self.commit, path)

    def blob_in(self, commit: str | None, path: str) -> str | None:
        kind, id = self._objects.entry(commit, paths.to_bytes(path)) or (None, "")
        return submodule_blob(id) if kind == "commit" else id if kind == "blob" else None

    def blob(self, blob: str) -> bytes | None:
        data = self._objects.blob(blob)
        return self._checkout.store.private.blob(blob) if data is None else data

    def read_at(self, commit: str | None, path: str) -> bytes | None:
        kind, id = self._objects.entry(commit, paths.to_bytes(path)) or (None, "")
        if kind == "commit":
            return submodule_text(id)
        return self._objects.blob(id) if kind == "blob" else None

    def kept_out(self, anchors: Iterable[Anchor]) -> set[Anchor]:
        """Those whose text is in no commit, and which git would now keep out."""
        if (tree := self._checkout.tree) is None:
            return set()
        uncommitted = [
            at
            for at in anchors
            if at.blob not in (self.blob_in(at.commit, at.path), self.committed(at.path))
        ]
        files = tree.kept_out(at.path for at in uncommitted)
        return {at for at in uncommitted if at.path in files}

    def changed_since(self, commit: str | None) -> Sequence[str]:
        tree = self._objects.tree_id(commit)
        if tree not in self._changed:
            self._changed[tree] = sorted(filter(paths.is_safe, self._changed_since(tree)))
        return self._changed[tree]

    def download(self, files: Collection[str]) -> None:
        """In a partial clone, fetch these files' blobs in one go."""
        if is_partial(self._checkout.repo):
            blobs = (self._objects.blob_at(self.commit, paths.to_bytes(path)) for path in files)
            fetch_missing(self._checkout.repo, set(filter(None, blobs)))

    @cached_property
    def state(self) -> str:
        """Changes whenever any file does."""
        return self._objects.tree_id(self.commit) or ""

    def _load(self, path: str) -> bytes | None:
        return self.read_at(self.commit, path)

    def _measure(self, path: str) -> int | None:
        blob = self.committed(path)
        return self._objects.size(blob) if blob else None

    def _id_of_large(self, path: str) -> str | None:
        return self.committed(path)

    def _changed_since(self, tree: str | None) -> set[str]:
        changed = set(map(paths.from_bytes, self._objects.changed_files(tree, self.commit)))
        self.download(sorted(changed)[:_MOST_DOWNLOADS])
        return changed


class WorkFiles(CommitFiles):
    """HEAD's files as the work tree has changed them, with the untracked ones."""

    def __init__(self, checkout: Checkout, tree: WorkTree) -> None:
        super().__init__(checkout, checkout.repo.head.commit)
        self.tree = tree
        self._sparse = checkout.repo.flag("core.sparsecheckout")

    @cached_property
    def dirty(self) -> set[str]:
        return self.tree.dirty()

    @cached_property
    def large_changes(self) -> list[str]:
        """The changed and new files that are too large to hold in memory."""
        signatures = ((path, self.tree.signature(path)) for path in sorted(self.dirty))
        return [path for path, found in signatures if found and found[0] > limits.FILE_BYTES]

    @cached_property
    def state(self) -> str:
        signatures = [(path, self.tree.signature(path)) for path in sorted(self.dirty)]
        return self._objects.blob_id(
            repr((self._objects.tree_id(self.commit), signatures)).encode()
        )

    def download(self, files: Collection[str]) -> None:
        self.tree.expect(files)
        if self._sparse:
            super().download(files)

    def _load(self, path: str) -> bytes | None:
        data = self.tree.read(path)
        if data is None and self.tree.is_folder(path):
            commit = self.tree.submodule_commit(path)
            return submodule_text(commit) if commit else None
        if data is None and self._sparse and path not in self.dirty:
            return super()._load(path)
        return data

    def _measure(self, path: str) -> int | None:
        size = self.tree.size(path)
        if size is None and self._sparse and path not in self.dirty:
            return super()._measure(path)
        return size

    def pieces(self, path: str) -> Iterable[bytes]:
        return super().pieces(path) if self.tree.size(path) is None else self.tree.pieces(path)

    def _id_of_large(self, path: str) -> str | None:
        # Git knows an unchanged file by its time, which spares reading it.
        if (committed := self.committed(path)) and path not in self.dirty:
            return committed
        return self._objects.file_id(self.tree.locate(path) or "")

    def _changed_since(self, tree: str | None) -> set[str]:
        present = {path for path in self.dirty if self.tree.signature(path)}
        self.tree.expect(present)
        return (super()._changed_since(tree) - self.dirty) | present


def current_files(checkout: Checkout, at: str | None = None) -> CommitFiles:
    """The files at a revision, else the work tree's, else (in a bare repository) HEAD's."""
    if at is not None:
        return CommitFiles(checkout, checkout.repo.commit(at))
    return (
        WorkFiles(checkout, checkout.tree)
        if checkout.tree
        else CommitFiles(checkout, checkout.repo.head.commit)
    )

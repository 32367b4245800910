"""What a reader last looked at, so that `--since-last` works before they have submitted a round."""

import hashlib
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import msgspec

from gitreview.checkout.changes import Changes, Seen
from gitreview.git.objects import Change
from gitreview.model import paths
from gitreview.store import copies
from gitreview.store.folder import Folder

_READERS_KEPT = 20


class Look(msgspec.Struct, frozen=True):
    time: str
    base: str | None
    head: str | None
    tree: str
    uncommitted: list[Change]
    blobs: list[bytes]


def look_at(changes: Changes) -> Look:
    trees, head = changes.trees, changes.files.commit
    uncommitted = trees.changes(trees.tree_of(head), changes.tree)
    entries = (new for _, new in uncommitted if new)
    blobs = copies.worth_keeping(changes.read(entries, copies.LARGEST_UNCOMMITTED), ())
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    return Look(now, changes.base.commit, head, changes.tree, uncommitted, blobs)


def as_seen(changes: Changes, look: Look) -> Seen | None:
    """None if git has pruned the commits that it was on."""
    trees = changes.trees
    if look.tree == changes.tree:
        return Seen(look.tree, True, [])
    if not all(map(trees.objects.has, filter(None, (look.head, look.base)))):
        return None
    for blob in look.blobs:
        trees.objects.write_blob(blob)
    absent = trees.absent(look.uncommitted)
    lost = {new.path for _, new in look.uncommitted if new and new.id in absent}
    known = [(old, new) for old, new in look.uncommitted if not (new and new.path in lost)]
    seen = trees.overlay(trees.tree_of(look.head), known)
    return Seen(
        *changes.carried(seen, trees.tree_of(look.base)), sorted(map(paths.from_bytes, lost))
    )


class Looks:
    """One reader's last look at one review and, if it was `--since-last`, where that began."""

    def __init__(self, git_dir: Path, review: str, reader: str) -> None:
        self._folder = Folder(git_dir)
        self._name = f"look-{_digest(review)}-{_digest(reader)}"
        self.kept: list[Look] = []
        with suppress(OSError, msgspec.DecodeError):
            data = (self._folder.path / self._name).read_bytes()
            self.kept = msgspec.msgpack.decode(data, type=list[Look])

    def before(self, tree: str) -> Look | None:
        """Until the code changes, to ask again what is new gives the same answer."""
        if not self.kept:
            return None
        return self.kept[0] if self.kept[-1].tree == tree else self.kept[-1]

    def has(self, tree: str, since_last: bool) -> bool:
        return bool(self.kept) and self.kept[-1 if since_last else 0].tree == tree

    def add(self, look: Look, since_last: bool) -> None:
        if self.has(look.tree, since_last):
            return
        with suppress(OSError):
            looks = [*self.kept[-1:], look] if since_last else [look]
            self._folder.replace(self._name, msgspec.msgpack.encode(looks))
            files = sorted(self._folder.path.glob("look-*"), key=lambda f: f.stat().st_mtime)
            for file in files[:-_READERS_KEPT]:
                file.unlink()


def drop(common_dir: Path, reviews: Collection[str] | None = None) -> int:
    """Forget the looks at these reviews, or at all, in every worktree. Returns the bytes freed."""
    wanted, freed = set(map(_digest, reviews or ())), 0
    for git_dir in (common_dir, *common_dir.glob("worktrees/*")):
        for file in Folder(git_dir).path.glob("look-*"):
            if reviews is None or file.name.split("-")[1] in wanted:
                with suppress(FileNotFoundError):
                    freed += file.stat().st_size
                    file.unlink()
    return freed


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]

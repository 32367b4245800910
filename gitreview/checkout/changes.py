"""The review's changes as trees: as they are now, and as a round saw them."""

import copy
import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

import msgspec

from gitreview.checkout.base import Base, base_of
from gitreview.checkout.files import Checkout, CommitFiles, WorkFiles, current_files
from gitreview.checkout.staged import StagedFiles
from gitreview.git.objects import Change, TreeEntry
from gitreview.git.trees.snapshots import Scratch, scratch
from gitreview.model import paths
from gitreview.model.events import Submit
from gitreview.model.state import ReviewState
from gitreview.store import copies
from gitreview.store.store import Store

# Each changed file: its path, then its mode and blob in the base and in the round.
_Manifest = list[tuple[str, tuple[str, str] | None, tuple[str, str] | None]]


class Seen(NamedTuple):
    """What a round saw, carried to today's base."""

    tree: str
    is_clean: bool
    lost: list[str]
    """Files of which neither git nor the store has that version. They are as in the base."""


class Changes:
    def __init__(
        self, checkout: Checkout, review: ReviewState, trees: Scratch, files: CommitFiles
    ) -> None:
        self._checkout = checkout
        self.trees = trees
        self.files = files
        self._review = review
        if isinstance(files, WorkFiles):
            self.tree = trees.work_tree(files.tree, files.large_changes)
        elif isinstance(files, StagedFiles):
            self.tree = trees.overlay(trees.tree_of(files.commit), files.changes.values())
        else:
            self.tree = trees.tree_of(files.commit)

    @cached_property
    def base(self) -> Base:
        """Looked for only when needed, as a shallow clone may lack it."""
        return base_of(self._checkout.store, self._review, self.files.commit)

    def measured_from(self, base: Base) -> "Changes":
        other = copy.copy(self)
        for name in ("base_tree", "fingerprint"):
            vars(other).pop(name, None)
        other.base = base
        return other

    @cached_property
    def base_tree(self) -> str:
        return self.trees.tree_of(self.base.commit)

    @cached_property
    def fingerprint(self) -> str | None:
        """A digest of the changes that a clean rebase leaves as it is. None if there are none.

        One line of context ties each change to its place. Git sees a conflict where the base
        changed that line, so more context would spoil clean rebases, and less would miss a move.
        Nor is there one for work with a large uncommitted file, all of which it would have to read.
        """
        if isinstance(self.files, WorkFiles) and self.files.large_changes:
            return None
        facts = list(self.trees.digest_rows(self.base_tree, self.tree))
        return hashlib.sha256(msgspec.json.encode(facts)).hexdigest() if facts else None

    def record(self) -> tuple[str, list[bytes]]:
        """The id of a manifest of the changed files, and the blobs that must be kept with it."""
        changes = self.trees.changes(self.base_tree, self.tree)
        rows = [
            (paths.from_bytes(either.path), old and (old.mode, old.id), new and (new.mode, new.id))
            for old, new in changes
            if (either := old or new)
        ]
        manifest = msgspec.json.encode(rows)
        uncommitted, committed = list[TreeEntry](), list[TreeEntry]()
        for new in filter(None, (new for _, new in changes)):
            is_committed = self.trees.objects.blob_at(self.files.commit, new.path) == new.id
            (committed if is_committed else uncommitted).append(new)
        if self.base.forked:
            committed += (old for old, _ in changes if old)
        kept = copies.worth_keeping(
            self.read(uncommitted, copies.LARGEST_UNCOMMITTED),
            self.read(committed, copies.LARGEST_COMMITTED),
        )
        return self.trees.objects.blob_id(manifest), [manifest, *kept]

    def read(self, entries: Iterable[TreeEntry], largest: int) -> Iterator[bytes]:
        objects = self.trees.objects
        blobs = (objects.blob(e.id) for e in entries if (objects.size(e.id) or 0) <= largest)
        return (blob for blob in blobs if blob is not None)

    def as_seen(self, round: Submit) -> Seen | None:
        """None if this clone has neither the round's own record nor the commit that it saw."""
        trees, lost = self.trees, []
        old_base = trees.objects.tree_id(round.base) if round.base else trees.tree_of(None)
        if (changes := manifest_of(self._checkout.store, round)) is not None:
            if not self.base.forked:
                # Nothing is replayed, so what a file replaced is not needed.
                changes = [(None if new else old, new) for old, new in changes]
            absent = trees.absent(changes)
            lost = [e.path for change in changes for e in change if e and e.id in absent]
            changes = [c for c in changes if not any(e and e.id in absent for e in c)]
            seen = trees.overlay(old_base or self.base_tree, changes)
            # The base may have been rewritten and pruned, so the record holds its side too.
            old_base = old_base or trees.overlay(self.base_tree, [(b, a) for a, b in changes])
        elif round.tree and old_base and trees.objects.tree_id(round.tree):
            seen = round.tree
        else:
            return None
        return Seen(*self.carried(seen, old_base), sorted(set(map(paths.from_bytes, lost))))

    def carried(self, tree: str, old_base: str) -> tuple[str, bool]:
        """Earlier work on today's base, and whether it went there cleanly."""
        # A base that is HEAD moves with the author's own commits, which must not be left out.
        return (
            self.trees.replay(tree, old_base, self.base_tree) if self.base.forked else (tree, True)
        )

    def is_unchanged_since(self, round: Submit) -> bool:
        if round.tree == self.tree:
            return True
        if (seen := self.as_seen(round)) and not seen.lost:
            return seen.is_clean and seen.tree == self.tree
        return self.base.forked and round.patch is not None and round.patch == self.fingerprint


def manifest_of(store: Store, round: Submit) -> list[Change] | None:
    data = store.private.blob(round.manifest) if round.manifest else None
    try:
        rows = msgspec.json.decode(data or b"", type=_Manifest)
    except msgspec.DecodeError:
        return None
    return [
        (
            old and TreeEntry(paths.to_bytes(path), *old),
            new and TreeEntry(paths.to_bytes(path), *new),
        )
        for path, old, new in rows
    ]


@contextmanager
def changes_of(
    checkout: Checkout, review: ReviewState, files: CommitFiles | None = None
) -> Iterator[Changes]:
    private = checkout.store.private
    with scratch(checkout.repo, [private.path / "objects"] if private.exists else []) as trees:
        yield Changes(checkout, review, trees, files or current_files(checkout))

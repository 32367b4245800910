"""Where the shared log and the private store stand, and every move of their refs."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from gitreview.git import locks
from gitreview.git.refs import swap_refs
from gitreview.git.remote import fetch_missing
from gitreview.git.repository import Repository
from gitreview.git.retrying import attempts
from gitreview.model.errors import RepositoryError
from gitreview.store.folder import Folder
from gitreview.store.log import SharedLog, Tips
from gitreview.store.private import PrivateStore

_CONTENTION_SECONDS = 20
_HALF_WRITTEN = "half-written"


class Refs:
    """Whoever moves one holds the store's lock, which plain git does not heed."""

    def __init__(self, repo: Repository, folder: Folder, private: PrivateStore) -> None:
        self._repo = repo
        self._folder = folder
        self._private = private
        self.tips = Tips(None, None, {})
        self.private_tip: str | None = None

    @cached_property
    def log(self) -> SharedLog:
        return SharedLog(self._repo)

    def read(self, known: Collection[str] = ()) -> None:
        """`known` are ids that have been seen to be commits."""
        self.tips = self.log.tips(known)
        self.private_tip = self._private.tip(self.log.ref, known)

    def are_moving(self) -> bool:
        git_dirs = self._repo.common_dir, self._private.path
        return any(locks.is_updating(git_dir, self.log.ref) for git_dir in git_dirs)

    def settle(self) -> None:
        """The git of a killed command may yet move a ref, though we now hold the store's lock."""
        if all(self.are_moving() for _ in attempts(locks.PATIENCE_SECONDS)):
            raise RepositoryError(
                "ref_busy",
                "a `git update-ref` that an earlier command began is still running",
                "Try again when it has finished. A `reference-transaction` hook may be holding it.",
            )

    def need_repair(self) -> bool:
        return self.tips.ref != self.tips.kept or (self._folder.path / _HALF_WRITTEN).exists()

    def repair(self) -> None:
        """Put back the events that the shared ref has lost, and undo a write that was killed."""
        self._restore()
        self._undo_half_write()

    def _restore(self) -> None:
        if self.tips.ref != self.tips.kept:
            self.advance(lambda _: self.log.restored(self.tips))

    def advance(self, build: Callable[[str | None], str | None]) -> None:
        """Move the shared ref to a commit built on it, again if plain git moves it meanwhile."""
        for _ in attempts(_CONTENTION_SECONDS):
            new = build(self.tips.ref)
            if moved := (self.log.move(self.tips, new) if new else self.tips):
                self.tips = moved
                return
            self.read()
            self._restore()
        raise RepositoryError(
            "ref_busy",
            f"another program keeps moving {self.log.ref}",
            "Try again when it has finished.",
        )

    def land(self, commit: str, events: Collection[str], message: str) -> str:
        """Move to a commit on our tip. If plain git moves the ref first, add its events there."""
        parent, unite = self.tips.ref, self.log.notes.unite
        self.advance(lambda tip: unite(tip, events, message) if tip and tip != parent else commit)
        return commit

    def squash_onto(self, theirs: str | None, purged: set[str]) -> int:
        """Move to the union with a remote's tip, at most one commit on it. Counts new events."""
        notes = self.log.notes
        received: set[str] = set()

        def union(ours: str | None) -> str | None:
            if theirs is None:
                return ours and notes.flattened(ours, None, purged)
            if ours and not purged and self.log.only_adds(ours, theirs):
                return ours
            only_ours, only_theirs = notes.compare(ours, theirs)
            if only_ours.events:
                fetch_missing(self._repo, only_theirs.events)
                purged.update(notes.purged_by(only_theirs.events))
            received.update(only_theirs.events - purged)
            return self.log.rebased(ours or theirs, theirs, only_theirs, only_ours, purged)

        self.advance(union)
        return len(received)

    def move_private(self, new: str | None) -> None:
        move = {self.log.ref: (self.private_tip, new)}
        if not swap_refs(self._private.git, self._private.path, move):
            raise RepositoryError(
                "ref_busy", f"another program wrote to {self._private.path}", "Try again."
            )
        self.private_tip = new

    @contextmanager
    def moving_both(self, shared_event: str, new_private_tip: str) -> Iterator[None]:
        """A write to both stores moves two refs, so it first says how to undo the private half."""
        note = f"{shared_event} {new_private_tip} {self.private_tip or ''}"
        self._folder.replace(_HALF_WRITTEN, note.encode())
        try:
            yield
        except BaseException:
            # An interrupted git may move its ref all the same. If we cannot tell, the next will.
            with suppress(RepositoryError):
                self.settle()
                self.read()
                self.repair()
            raise
        (self._folder.path / _HALF_WRITTEN).unlink(missing_ok=True)

    def _undo_half_write(self) -> None:
        """Only if the shared ref never moved."""
        file = self._folder.path / _HALF_WRITTEN
        with suppress(FileNotFoundError, ValueError):
            shared, later, *earlier = file.read_text().split()
            if self.private_tip == later and not self.log.notes.paths_of(self.tips.ref, shared):
                self.move_private(next(iter(earlier), None))
        file.unlink(missing_ok=True)

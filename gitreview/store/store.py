"""The store: every event of a repository, shared or private, behind one lock."""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, lru_cache
from typing import TypeVar

from gitreview.git.ahead import Ahead
from gitreview.git.objects import Objects
from gitreview.git.refs import swap_refs
from gitreview.git.remote import fetch_missing
from gitreview.git.repository import Repository
from gitreview.git.retrying import attempts
from gitreview.model.errors import InvalidInput, RepositoryError
from gitreview.model.events import Author, Entry, Event, decode, encode
from gitreview.store.folder import Folder
from gitreview.store.index.database import Index, Located, StaleIndex
from gitreview.store.index.indexer import Indexer
from gitreview.store.log import SharedLog, Tips
from gitreview.store.private import PrivateStore
from gitreview.store.progress import Progress

T = TypeVar("T")

_CONTENTION_SECONDS = 20
_EVENTS_AT_ONCE = 200_000
_HALF_WRITTEN = "half-written"
# About one write in this many asks git whether it is time to pack.
_MAINTENANCE_ODDS = 32


class Store:
    """Refs and index change only under the lock. Reading what is up to date takes none."""

    def __init__(self, repo: Repository, progress: Progress | None = None) -> None:
        self.repo = repo
        self.progress = progress
        self.folder = Folder(repo.common_dir)
        self.private = PrivateStore(repo, self.folder)
        self.tips = Tips(None, None, {})
        self._private_tip: str | None = None
        self._locked = False
        self._grew = False

    @cached_property
    def log(self) -> SharedLog:
        return SharedLog(self.repo)

    @cached_property
    def _indexer(self) -> Indexer:
        return Indexer(self.folder, self.log, self.private, self.progress)

    @property
    def version(self) -> tuple[str | None, str | None]:
        """Changes whenever the events do."""
        return self.tips.ref, self._private_tip

    @property
    def has_private_events(self) -> bool:
        return self._private_tip is not None

    def close(self) -> None:
        if "_indexer" in vars(self):
            self._indexer.close()

    def refresh(self) -> None:
        """Take in whatever happened since the last command. Works without write access too."""
        self._read_tips()
        if not self._is_current():
            with self._best_effort_lock():
                self._catch_up()

    @contextmanager
    def writing(self, except_remote: str | None = None, *, on_head: bool = False) -> Iterator[None]:
        """Hold the lock, with everything up to date, from a command's first read to its write.

        The caller itself absorbs what was fetched from `except_remote`. `on_head` says that it
        will want the checkout's branch, which is then looked up meanwhile.
        """
        if self._locked:
            yield
            return
        with self._lock():
            head = Ahead(lambda: self.repo.head) if on_head else None
            self._catch_up(except_remote)
            if head:
                head.wait()
            yield
        if self._grew:
            self._grew = False
            self._maintain()

    def query(self, ask: Callable[[Index], T]) -> T:
        """Ask the index. One found damaged is rebuilt and asked again."""
        try:
            return ask(self._indexer.index)
        except sqlite3.Error:
            self.rebuild_index()
            return ask(self._indexer.index)

    def entries(self, find: Callable[[Index], Sequence[Located]]) -> list[Entry]:
        return self.query(lambda index: self._indexer.read(find(index)))

    def read(self, located: Sequence[Located]) -> list[Entry]:
        return self.entries(lambda _: located)

    def read_each(
        self, groups: Iterable[tuple[T, Sequence[Located]]]
    ) -> Iterator[tuple[T, list[Entry]]]:
        """The entries of many named groups, of which only one is in memory at a time."""
        waiting = iter(groups)
        while part := _up_to(_EVENTS_AT_ONCE, waiting):
            done = 0
            with suppress(StaleIndex):
                for entries in self._indexer.read_each([located for _, located in part]):
                    yield part[done][0], entries
                    done += 1
            yield from ((name, self.read(located)) for name, located in part[done:])

    def rebuild_index(self) -> None:
        with self._best_effort_lock():
            self._indexer.discard()
            self._catch_up()

    def cache(self, save: Callable[[Index], None]) -> None:
        """Store results that were worked out from the present events, if nothing came since."""
        with self._best_effort_lock(), suppress(sqlite3.Error):
            index = self._indexer.index
            tips = index.tips()
            if (tips.get("shared"), tips.get("private")) == self.version:
                with index.transaction():
                    save(index)

    def append(
        self,
        shared: Sequence[Event],
        private: Sequence[Event],
        blobs: Sequence[bytes],
        author: Author,
        message: str,
    ) -> None:
        """Write events, all or none, inside `writing()`. On return they are on disk."""
        assert self._locked
        shared_events, shared_data = _by_id(self.repo.objects, shared)
        private_events, private_data = _by_id(self.repo.objects, private)
        self.private.keep(blobs)
        if private:
            self.private.create()
            earlier = self._private_tip
            later = self.private.notes.start_adding(earlier, private_data, author, message)()
            if shared:
                note = f"{min(shared_data)} {later} {earlier or ''}"
                self.folder.replace(_HALF_WRITTEN, note.encode())
            self._move_private(later)
            self._indexer.record("private", earlier, private_events, lambda: later)
        try:
            if shared:
                commit = self.log.notes.start_adding(self.tips.ref, shared_data, author, message)
                land = lru_cache(lambda: self._land(commit(), shared_data, message))
                self._indexer.record("shared", self.tips.ref, shared_events, land)
                land()
        finally:
            if shared and private:
                self._undo_half_write()
        self._grew = True
        self._update_index()

    def _land(self, commit: str, events: Collection[str], message: str) -> str:
        """Move to a commit on our tip. If plain git moves the ref first, add its events there."""
        parent, unite = self.tips.ref, self.log.notes.unite
        self._advance(lambda tip: unite(tip, events, message) if tip and tip != parent else commit)
        return commit

    def absorb(self, remote: str) -> int:
        """Unite a remote's last fetched tip with ours, inside `writing()`. Counts new events."""
        ours, theirs = self.tips.ref, self.tips.remotes.get(remote)
        if theirs is None or (ours and self._includes(ours, theirs)):
            self._update_index({f"remote/{remote}": theirs})
            return 0
        return self.squash_onto(remote)

    def _includes(self, ours: str, theirs: str) -> bool:
        if not self.repo.is_ancestor(theirs, ours):
            return False
        return self.log.notes.compare(ours, theirs)[1].events <= self.query(Index.purged)

    def squash_onto(self, remote: str) -> int:
        """As `absorb`, and our tip is then at most one commit ahead of the remote's."""
        theirs = self.tips.remotes.get(remote)
        received: set[str] = set()
        purged = self.query(Index.purged)

        def union(ours: str | None) -> str | None:
            if theirs is None:
                return ours and self.log.notes.flattened(ours, None, purged)
            only_ours, only_theirs = self.log.notes.compare(ours, theirs)
            if only_ours.events:
                fetch_missing(self.repo, only_theirs.events)
                purged.update(self.log.notes.purged_by(only_theirs.events))
            received.update(only_theirs.events - purged)
            return self.log.rebased(ours or theirs, theirs, only_theirs, only_ours, purged)

        self._advance(union)
        count = len(received)
        # In a new clone they are all the events, and the index needs the memory.
        received.clear()
        self._update_index({f"remote/{remote}": theirs})
        return count

    def replace_history(self, build: Callable[[str], str]) -> None:
        """Inside `writing()`, move to a commit made from our tip that need not descend from it."""
        self._advance(lambda tip: tip and build(tip))
        self._update_index()

    def replace_private_history(self, purged: Collection[str]) -> None:
        if self._private_tip and any(map(self.private.has, purged)):
            self._move_private(self.private.notes.flattened(self._private_tip, None, purged))
            self._update_index()

    def _advance(self, build: Callable[[str | None], str | None]) -> None:
        """Move the shared ref to a commit built on it, again if plain git moves it meanwhile."""
        for _ in attempts(_CONTENTION_SECONDS):
            new = build(self.tips.ref)
            if moved := (self.log.move(self.tips, new) if new else self.tips):
                self.tips = moved
                return
            self._read_tips()
            self._restore()
        raise RepositoryError(
            "ref_busy",
            f"another program keeps moving {self.log.ref}",
            "Try again when it has finished.",
        )

    def _undo_half_write(self) -> None:
        """A write to both stores moves two refs. If the shared one never moved, undo the other."""
        file = self.folder.path / _HALF_WRITTEN
        with suppress(FileNotFoundError, ValueError):
            shared, later, *earlier = file.read_text().split()
            if self._private_tip == later and not self.log.notes.paths_of(self.tips.ref, shared):
                self._move_private(next(iter(earlier), None))
        file.unlink(missing_ok=True)

    def _move_private(self, new: str | None) -> None:
        move = {self.log.ref: (self._private_tip, new)}
        if not swap_refs(self.private.git, self.private.path, move):
            raise RepositoryError(
                "ref_busy", f"another program wrote to {self.private.path}", "Try again."
            )
        self._private_tip = new

    def _read_tips(self) -> None:
        self.tips = self.log.tips()
        self._private_tip = self.private.tip(self.log.ref)

    def _unmerged(self, recorded: dict[str, str]) -> list[str]:
        return [
            remote
            for remote in self.log.enrolled()
            if self.tips.remotes.get(remote) not in (None, recorded.get(f"remote/{remote}"))
        ]

    def _is_current(self) -> bool:
        recorded = self._indexer.tips()
        return (
            recorded is not None
            and self.tips.ref == self.tips.kept == recorded.get("shared")
            and self._private_tip == recorded.get("private")
            and not self._unmerged(recorded)
            and not (self.folder.path / _HALF_WRITTEN).exists()
        )

    def _catch_up(self, except_remote: str | None = None) -> None:
        self._indexer.close()
        self._read_tips()
        if self._is_current():
            return
        if not self._locked:
            self._catch_up_in_memory()
            return
        self._restore()
        self._undo_half_write()
        self._update_index()
        for remote in self._unmerged(self.query(Index.tips)):
            # What a remote sent must not block work here. An explicit fetch reports the cause.
            with suppress(RepositoryError):
                if remote != except_remote:
                    self.absorb(remote)

    def _catch_up_in_memory(self) -> None:
        """Without write access, the union that we cannot commit is made in the index alone."""

        def work() -> None:
            self._indexer.catch_up(self.tips.ref, self._private_tip)
            others = [self.tips.kept, *map(self.tips.remotes.get, self.log.enrolled())]
            with self._indexer.index.transaction():
                for tip in filter(None, others):
                    self._indexer.take(
                        "shared", self.log.notes.compare(self.tips.ref, tip)[1].events
                    )

        self._indexer.with_repairs(work)

    def _restore(self) -> None:
        if self.tips.ref != self.tips.kept:
            self._advance(lambda _: self.log.restored(self.tips))

    def _update_index(self, merged: Mapping[str, str | None] | None = None) -> None:
        """Bring the index up to our tips, and note which remote tips they take in."""

        def work() -> None:
            self._indexer.catch_up(self.tips.ref, self._private_tip)
            for name, tip in (merged or {}).items():
                self._indexer.index.set_tip(name, tip)

        self._indexer.with_repairs(work)

    @contextmanager
    def _lock(self) -> Iterator[None]:
        with self.folder.lock():
            self._locked = True
            try:
                yield
            finally:
                self._locked = False

    @contextmanager
    def _best_effort_lock(self) -> Iterator[None]:
        with ExitStack() as stack:
            if not self._locked:
                try:
                    stack.enter_context(self._lock())
                except RepositoryError:
                    self._indexer.move_to_memory()
            yield

    def _maintain(self) -> None:
        if os.urandom(1)[0] % _MAINTENANCE_ODDS == 0 and self.repo.flag("maintenance.auto", True):
            for git in (self.repo.git, *([self.private.git] if self.private.exists else [])):
                git.attempt("maintenance", "run", "--auto", "--quiet")


def _up_to(
    events: int, groups: Iterator[tuple[T, Sequence[Located]]]
) -> list[tuple[T, Sequence[Located]]]:
    taken = []
    for group in groups:
        taken.append(group)
        if (events := events - len(group[1])) <= 0:
            break
    return taken


def _by_id(objects: Objects, events: Sequence[Event]) -> tuple[dict[str, Event], dict[str, bytes]]:
    """Each as a reader will find it, and as it is stored."""
    stored = {objects.blob_id(data): data for data in map(encode, events)}
    return {id: _checked(stored[id]) for id in sorted(stored)}, stored


def _checked(data: bytes) -> Event:
    if isinstance(event := decode(data), str):
        raise InvalidInput(
            "bad_event",
            "what was given cannot be stored, as a value is out of range",
            "Check the line numbers, ids and names. Nothing was written.",
        )
    return event

"""The store: one lock over every event of a repository, with the index kept up to the refs."""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, lru_cache
from typing import TypeVar

from gitreview.git.ahead import Ahead
from gitreview.git.objects import Objects
from gitreview.git.repository import Repository
from gitreview.model.errors import InvalidInput, RepositoryError
from gitreview.model.events import Author, Entry, Event, decode, encode
from gitreview.store.folder import Folder
from gitreview.store.index.database import Index, Located, StaleIndex
from gitreview.store.index.indexer import Indexer
from gitreview.store.log import SharedLog, Tips
from gitreview.store.private import PrivateStore
from gitreview.store.progress import Progress, weighed_batches
from gitreview.store.refs import Refs

T = TypeVar("T")

_EVENTS_AT_ONCE = 200_000
# About one write in this many asks git whether it is time to pack.
_MAINTENANCE_ODDS = 32


class Store:
    """Refs and index change only under the lock. Reading what is up to date takes none."""

    def __init__(self, repo: Repository, progress: Progress | None = None) -> None:
        self.repo = repo
        self.progress = progress
        self.folder = Folder(repo.common_dir)
        self.private = PrivateStore(repo, self.folder)
        self._refs = Refs(repo, self.folder, self.private)
        self._locked = False
        self._grew = False

    @property
    def log(self) -> SharedLog:
        return self._refs.log

    @property
    def tips(self) -> Tips:
        return self._refs.tips

    @cached_property
    def _indexer(self) -> Indexer:
        return Indexer(self.folder, self.log, self.private, self.progress)

    @property
    def version(self) -> tuple[str | None, str | None]:
        """Changes whenever the events do."""
        return self.tips.ref, self._refs.private_tip

    @property
    def has_private_events(self) -> bool:
        return self._refs.private_tip is not None

    def close(self) -> None:
        if "_indexer" in vars(self):
            self._indexer.close()

    def refresh(self) -> None:
        """Take in whatever happened since the last command. Works without write access too."""
        is_left_moving = self._refs.are_moving() and self.folder.is_free()
        if is_left_moving or not self._read_refs():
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
        for part in weighed_batches(groups, lambda group: len(group[1]), _EVENTS_AT_ONCE):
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
        with ExitStack() as stack:
            if private:
                self.private.create()
                earlier = self._refs.private_tip
                later = self.private.notes.start_adding(earlier, private_data, author, message)()
                if shared:
                    stack.enter_context(self._refs.moving_both(min(shared_data), later))
                self._refs.move_private(later)
                self._indexer.record("private", earlier, private_events, lambda: later)
            if shared:
                commit = self.log.notes.start_adding(self.tips.ref, shared_data, author, message)
                land = lru_cache(lambda: self._refs.land(commit(), shared_data, message))
                self._indexer.record("shared", self.tips.ref, shared_events, land)
                land()
        self._grew = True
        self._update_index()

    def absorb(self, remote: str) -> int:
        """Unite a remote's last fetched tip with ours, inside `writing()`. Counts new events."""
        ours, theirs = self.tips.ref, self.tips.remotes.get(remote)
        if theirs in (None, ours) or (ours and theirs and self._includes(ours, theirs)):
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
        count = self._refs.squash_onto(theirs, self.query(Index.purged))
        self._update_index({f"remote/{remote}": theirs})
        return count

    def replace_history(self, build: Callable[[str], str]) -> None:
        """Inside `writing()`, move to a commit made from our tip that need not descend from it."""
        self._refs.advance(lambda tip: tip and build(tip))
        self._update_index()

    def replace_private_history(self, purged: Collection[str]) -> None:
        if (tip := self._refs.private_tip) and any(map(self.private.has, purged)):
            self._refs.move_private(self.private.notes.flattened(tip, None, purged))
            self._update_index()

    def _unmerged(self, recorded: dict[str, str]) -> list[str]:
        return [
            remote
            for remote in self.log.enrolled()
            if self.tips.remotes.get(remote) not in (None, recorded.get(f"remote/{remote}"))
        ]

    def _read_refs(self) -> bool:
        """Says whether the index reflects them."""
        recorded = self._indexer.tips()
        self._refs.read(known=(recorded or {}).values())
        return (
            recorded is not None
            and (recorded.get("shared"), recorded.get("private")) == self.version
            and not self._unmerged(recorded)
            and not self._refs.need_repair()
        )

    def _catch_up(self, except_remote: str | None = None) -> None:
        self._indexer.close()
        if self._locked:
            self._refs.settle()
        if self._read_refs():
            return
        if not self._locked:
            self._catch_up_in_memory()
            return
        self._refs.repair()
        self._update_index()
        for remote in self._unmerged(self.query(Index.tips)):
            # What a remote sent must not block work here. An explicit fetch reports the cause.
            with suppress(RepositoryError):
                if remote != except_remote:
                    self.absorb(remote)

    def _catch_up_in_memory(self) -> None:
        """Without write access, the union that we cannot commit is made in the index alone."""

        def work() -> None:
            self._indexer.catch_up(*self.version)
            others = [self.tips.kept, *map(self.tips.remotes.get, self.log.enrolled())]
            with self._indexer.index.transaction():
                for tip in filter(None, others):
                    self._indexer.take(
                        "shared", self.log.notes.compare(self.tips.ref, tip)[1].events
                    )

        self._indexer.with_repairs(work)

    def _update_index(self, merged: Mapping[str, str | None] | None = None) -> None:
        """Bring the index up to our tips, and note which remote tips they take in."""

        def work() -> None:
            self._indexer.catch_up(*self.version)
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

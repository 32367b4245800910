"""Keep the index equal to the notes trees, and replace it when it fails."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from typing import TypeVar

from gitreview.git.remote import fetch_missing
from gitreview.model.errors import RepositoryError
from gitreview.model.events import Entry, Event
from gitreview.model.ids import derived_id
from gitreview.store.folder import Folder
from gitreview.store.index.database import Index, StaleIndex
from gitreview.store.log import DEFAULT_REF, SharedLog
from gitreview.store.notes import Notes, Reading
from gitreview.store.private import PrivateStore

T = TypeVar("T")
Progress = Callable[[str, int], None]
"""Told what long work is under way, and how many events it has got through: 0 at its end."""

_BATCH = 250
_NOTICEABLE = 10_000


class Indexer:
    def __init__(
        self, folder: Folder, log: SharedLog, private: PrivateStore, progress: Progress | None
    ) -> None:
        self._folder = folder
        self._log = log
        self._private = private
        self._progress = progress
        self._file = f"{'index' if log.ref == DEFAULT_REF else derived_id('index', log.ref)}.sqlite"
        self._index: Index | None = None
        self._in_memory = False
        self._written: dict[tuple[str | None, str | None], Mapping[str, Event]] = {}
        self._anticipated: Mapping[str, Event] | None = None

    @property
    def index(self) -> Index:
        if self._index is None:
            try:
                self._index = Index(self._folder.database(self._file))
            except OSError as error:
                raise StaleIndex(str(error)) from error
        return self._index

    def close(self) -> None:
        """Let go of the file, which another process may replace before we next look."""
        if self._index and not self._in_memory:
            self._index.close()
            self._index = None

    def tips(self) -> dict[str, str] | None:
        """What the index reflects, or None if it needs work under the lock."""
        try:
            index = self.index
            if not index.is_set_up() or any(map(self._log.repo.objects.has, index.missing())):
                return None
            return index.tips()
        except sqlite3.Error:
            return None

    def discard(self) -> None:
        """Start again from nothing. The caller holds the lock, or has left the disk."""
        self.close()
        self._anticipated = None
        if self._in_memory:
            self._index = Index(sqlite3.connect(":memory:", isolation_level=None))
        else:
            self._folder.discard(self._file)

    def leave_disk(self) -> None:
        """Go on in memory, from as much of the file as can be read."""
        if not self._in_memory:
            copy = None
            with suppress(sqlite3.Error):
                copy = self.index.in_memory()
            self.close()
            self._index = copy or Index(sqlite3.connect(":memory:", isolation_level=None))
            self._in_memory, self._anticipated = True, None

    def mending(self, work: Callable[[], T]) -> T:
        """Do repeatable work on the index: as it is, else on a new file, else in memory."""
        for remedy in (self.discard, self.leave_disk, self.discard):
            try:
                return work()
            except sqlite3.Error:
                remedy()
        return work()

    def catch_up(self, shared: str | None, private: str | None) -> None:
        """Take in the difference between the recorded trees and these."""
        index = self.index
        if not index.is_set_up():
            index.set_up()
        recorded, missing = index.tips(), index.missing()
        if (recorded.get("shared"), recorded.get("private")) == (shared, private) and not missing:
            return
        with index.transaction():
            if missing:
                index.forget_missing()
                self.take(missing, private=False)
            self._advance("shared", recorded.get("shared"), shared)
            self._advance("private", recorded.get("private"), private)

    def _advance(self, name: str, old: str | None, new: str | None) -> None:
        private = name == "private"
        if old == new:
            return
        if new is None:
            raise StaleIndex("the log is gone")
        if (written := self._written.get((old, new))) is not None:
            if written is not self._anticipated:
                self._add(iter(written.items()), private, len(written))
        elif old is None:
            self.take(self._notes(private).events(new), private)
        else:
            try:
                gone, came = self._notes(private).compare(old, new)
            except RepositoryError as error:
                raise StaleIndex("the recorded tree is gone") from error
            self.take(came.events, private)
            if gone.events and gone.events - self.index.purged():
                raise StaleIndex("events were removed")
        self.index.set_tip(name, new)

    def take(self, ids: Collection[str], private: bool) -> None:
        """Read events into the index, inside the caller's transaction."""
        if not private:
            fetch_missing(self._log.repo, ids)
        self._add(self._notes(private).read_all(ids), private, len(ids))

    def _add(self, readings: Iterator[tuple[str, Reading]], private: bool, count: int) -> None:
        def batches() -> Iterator[list[tuple[str, Reading]]]:
            for done in range(0, count, _BATCH):
                if self._progress and done and done % _NOTICEABLE == 0:
                    self._progress("Indexing review events", done)
                yield list(islice(readings, _BATCH))
            # To its end, where a reader finds out whether git failed.
            yield list(readings)
            if self._progress and count > _NOTICEABLE:
                self._progress("", 0)

        self.index.add(batches(), private)

    def expect(self, old: str | None, new: str | None, events: Mapping[str, Event]) -> None:
        """Be told of a commit that we made, and so be spared comparing trees and reading it."""
        self._written[old, new] = events

    @contextmanager
    def anticipating(self, events: Mapping[str, Event]) -> Iterator[Callable[[], None]]:
        """Gives a way to index shared events while git writes them, undone if the block fails.

        Should it fail, they are simply indexed afterwards.
        """
        has_begun = False

        def work() -> None:
            nonlocal has_begun
            if not has_begun:
                with suppress(sqlite3.Error), ExitStack() as attempt:
                    attempt.enter_context(self.index.transaction())
                    self._add(iter(events.items()), False, len(events))
                    pending.push(attempt.pop_all())
                    has_begun = True

        with ExitStack() as pending:
            yield work
            with suppress(sqlite3.Error):
                pending.close()
                self._anticipated = events if has_begun else None

    def _notes(self, private: bool) -> Notes:
        return self._private.notes if private else self._log.notes

    def read(self, located: Iterable[tuple[str, bool]]) -> list[Entry]:
        """Load the events that the index found."""
        wanted = list(located)
        found: dict[str, Reading] = {}
        for written in self._written.values():
            found |= {id: written[id] for id, _ in wanted if id in written}
        for private in (False, True):
            if ids := [
                id for id, is_private in wanted if is_private == private and id not in found
            ]:
                found.update(self._notes(private).read_all(ids))
        entries = []
        for id, private in wanted:
            if isinstance(event := found[id], str):
                raise StaleIndex(f"event {id} cannot be read")
            entries.append(Entry(id, event, private))
        return entries

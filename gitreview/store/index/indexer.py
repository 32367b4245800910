"""Keep the index equal to the notes trees, and replace it when it fails."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from typing import TypeVar

from gitreview.git.remote import fetch_missing
from gitreview.model.errors import RepositoryError
from gitreview.model.events import Entry, Event
from gitreview.model.ids import derived_id
from gitreview.store.folder import Folder
from gitreview.store.index.database import Index, Located, StaleIndex, Tree
from gitreview.store.index.summaries import SUMMING_UP
from gitreview.store.log import DEFAULT_REF, SharedLog
from gitreview.store.notes import Notes, Reading, reading_of
from gitreview.store.private import PrivateStore
from gitreview.store.progress import Progress, batches, counted

T = TypeVar("T")
# From so many new events on, their reviews are summed up at once.
_WORTH_A_SPOOL = 2_000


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
        self._written: dict[str, Event] = {}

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
        """Start again from nothing. The caller holds the lock, or has moved to memory."""
        self.close()
        if self._in_memory:
            self._index = Index(sqlite3.connect(":memory:", isolation_level=None))
        else:
            self._folder.discard(self._file)

    def move_to_memory(self) -> None:
        """Go on in memory, from as much of the file as can be read."""
        if not self._in_memory:
            copy = None
            with suppress(sqlite3.Error):
                copy = self.index.in_memory()
            self.close()
            self._index = copy or Index(sqlite3.connect(":memory:", isolation_level=None))
            self._in_memory = True

    def with_repairs(self, work: Callable[[], T]) -> T:
        """Do repeatable work on the index: as it is, else on a new file, else in memory."""
        for remedy in (self.discard, self.move_to_memory, self.discard):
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
                self.take("shared", missing)
            self._advance("shared", recorded.get("shared"), shared)
            self._advance("private", recorded.get("private"), private)

    def _advance(self, tree: Tree, old: str | None, new: str | None) -> None:
        if old == new:
            return
        if new is None:
            raise StaleIndex("the log is gone")
        if old is None:
            self.take(tree, self._notes(tree).events(new))
        else:
            try:
                gone, came = self._notes(tree).compare(old, new)
            except RepositoryError as error:
                raise StaleIndex("the recorded tree is gone") from error
            self.take(tree, came.events)
            if gone.events and gone.events - self.index.purged():
                raise StaleIndex("events were removed")
        self.index.set_tip(tree, new)

    def take(self, tree: Tree, ids: Collection[str]) -> None:
        """Read events into the index, inside the caller's transaction."""
        if tree == "shared":
            fetch_missing(self._log.repo, ids)
        if len(ids) < _WORTH_A_SPOOL:
            self._add(tree, self._notes(tree).read_all(ids))
        else:
            self._add_and_sum_up(tree, ids)

    def _add_and_sum_up(self, tree: Tree, ids: Collection[str]) -> None:
        """Sum up each review that these events make whole and that needs no others."""
        from gitreview.store.index.spool import Spool

        index = self.index
        earlier = set(index.reviews())
        with Spool(tree == "private", len(ids)) as spool:
            with self._adding(tree, spool.keeping(self._notes(tree).contents(ids))):
                new = list(filter(earlier.isdisjoint, index.circles(spool.reviews)))
                making = spool.start_summing(new, index.purged())
            made = list(counted(making, SUMMING_UP, self._progress, every=500))
        entangled = index.entangled()
        index.save_summaries([row for row in made if row[0] not in entangled])

    def record(
        self, tree: Tree, old: str | None, events: Mapping[str, Event], commit: Callable[[], str]
    ) -> None:
        """Index our own events while git writes them. `commit` waits for it, and gives the tip.

        It is only a short cut: if the index fails here, `catch_up` finds them in the tree.
        """
        self._written |= events
        with suppress(sqlite3.Error), self.index.transaction():
            if self.index.tips().get(tree) == old:
                self._add(tree, events.items())
                self.index.set_tip(tree, commit())

    def _add(self, tree: Tree, readings: Iterable[tuple[str, Reading]]) -> None:
        with self._adding(tree, readings):
            pass

    def _adding(
        self, tree: Tree, readings: Iterable[tuple[str, Reading]]
    ) -> AbstractContextManager[None]:
        parts = batches(readings, "Indexing review events", self._progress, size=100, every=10_000)
        return self.index.adding(tree, parts)

    def _notes(self, tree: Tree) -> Notes:
        return self._private.notes if tree == "private" else self._log.notes

    def read(self, located: Sequence[Located]) -> list[Entry]:
        """Load the events that the index found."""
        found: dict[str, Reading] = {
            id: self._written[id] for id, _ in located if id in self._written
        }
        for tree in ("shared", "private"):
            wanted = tree == "private"
            if ids := [id for id, private in located if private == wanted and id not in found]:
                found.update(self._notes(tree).read_all(ids))
        entries = []
        for id, private in located:
            if isinstance(event := found[id], str):
                raise StaleIndex(f"event {id} cannot be read")
            entries.append(Entry(id, event, private))
        return entries

    def read_each(self, groups: Sequence[Sequence[Located]]) -> Iterator[list[Entry]]:
        """As `read` for each group, from one git, which keeps the bases of deltas as it goes."""
        shared = [id for group in groups for id, private in group if not private]
        stream = self._log.notes.contents(shared)
        for group in groups:
            entries = []
            for id, private in group:
                if not private:
                    found, content = next(stream)
                    if found != id or isinstance(event := reading_of(content), str):
                        raise StaleIndex(f"event {id} cannot be read")
                    entries.append(Entry(id, event))
            private_ones = [located for located in group if located[1]]
            yield entries + self.read(private_ones) if private_ones else entries

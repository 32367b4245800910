"""The events on a server, as a push that has yet to be accepted would leave them."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress

from gitreview.git.repository import Repository
from gitreview.model.events import Entry
from gitreview.model.fold import fold
from gitreview.model.state import ReviewState
from gitreview.store import queries
from gitreview.store.folder import Folder
from gitreview.store.index.indexer import Indexer
from gitreview.store.log import SharedLog
from gitreview.store.private import PrivateStore

CACHE = "review-hook"


class _Undo(Exception):
    pass


class Received:
    def __init__(self, indexer: Indexer) -> None:
        self._indexer = indexer

    def of_kinds(self, ops: Collection[str]) -> list[Entry]:
        return self._indexer.read(self._indexer.index.of_kinds(ops))

    def review(self, id: str) -> ReviewState:
        return fold(self._indexer.read(queries.events_of(id, self._indexer.index)), id)


@contextmanager
def received(repo: Repository, accepted: str | None, pushed: Collection[str]) -> Iterator[Received]:
    """The cache is an index of the notes that were `accepted`. The `pushed` events never stay."""
    folder = Folder(repo.common_dir, CACHE)
    indexer = Indexer(folder, SharedLog(repo), PrivateStore(repo, folder), None)
    with folder.lock(), closing(indexer):
        indexer.with_repairs(lambda: indexer.catch_up(accepted, None))
        try:
            with suppress(_Undo), indexer.index.transaction():
                indexer.take("shared", pushed)
                yield Received(indexer)
                raise _Undo
        except sqlite3.Error:
            indexer.discard()
            raise

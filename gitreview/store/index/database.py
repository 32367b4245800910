"""The index's tables, and every query on them."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Literal

from gitreview.model.events import Event, Purge
from gitreview.store import sqlite
from gitreview.store.index.keys import Row, keys_of, row_of
from gitreview.store.sqlite import ANY, array

# Raise this whenever the schema changes, or the set of readable events, or what a summary says.
VERSION = 6
# Ways to a thread that most events have, and so are columns. Only `blame` searches the last two,
# which have no index: that would add a quarter to every build.
_COLUMNS = ("comment", "path", "line")
_INDEXES = {
    "by_review": "(review, clock, thread)",
    "headers": "(review) WHERE thread IS NULL",
    "by_thread": "(thread, review) WHERE thread IS NOT NULL",
    "by_comment": "(comment, thread) WHERE comment IS NOT NULL",
}
_MAKE_INDEXES = [f"CREATE INDEX {name} ON events {shape}" for name, shape in _INDEXES.items()]
_SCHEMA = f"""
BEGIN;
CREATE TABLE trees (name TEXT PRIMARY KEY, tip TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE events (
    id BLOB, private INTEGER, op TEXT, review TEXT, thread TEXT, clock INTEGER,
    comment TEXT, path TEXT, line TEXT,
    PRIMARY KEY (id, private)
) WITHOUT ROWID;
{";".join(_MAKE_INDEXES)};
-- Ways to a review (name, branch, origin, link, request, commit), a thread (alias, key) or a pass.
CREATE TABLE leads (kind TEXT, key TEXT, target TEXT, PRIMARY KEY (kind, key, target))
    WITHOUT ROWID;
CREATE TABLE purged (id BLOB PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE skipped (id BLOB, private INTEGER, flaw TEXT, PRIMARY KEY (id, private)) WITHOUT ROWID;
CREATE INDEX by_flaw ON skipped (flaw);
CREATE TABLE summaries (review TEXT PRIMARY KEY, data BLOB);
PRAGMA user_version = {VERSION};
COMMIT;
"""
# The reviews in which one thread has events, under its own name or one that it has elsewhere.
_SHARING = """
SELECT group_concat(review) FROM events INDEXED BY by_thread WHERE thread IS NOT NULL
    GROUP BY thread HAVING min(review) < max(review)
UNION SELECT group_concat(review) FROM leads JOIN events ON thread IN (key, target)
    WHERE kind = 'alias' GROUP BY key HAVING min(review) < max(review)
"""

Tree = Literal["shared", "private"]
Located = tuple[str, bool]
"""An event's id, and whether the private store holds it."""


class StaleIndex(sqlite3.DatabaseError):
    """The file is sound as a database, but cannot be trusted as our index."""


class Index:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def close(self) -> None:
        self._db.close()

    def is_set_up(self) -> bool:
        version = self._column("PRAGMA user_version")[0]
        if version not in (0, VERSION):
            raise StaleIndex("written by another release")
        return bool(version)

    def set_up(self) -> None:
        self._db.executescript(_SCHEMA)

    def is_sound(self) -> bool:
        return self._column("PRAGMA integrity_check(1)") == ["ok"]

    def in_memory(self) -> "Index":
        copy = sqlite3.connect(":memory:", isolation_level=None)
        sqlite.copy(self._db, copy)
        return Index(copy)

    def transaction(self) -> AbstractContextManager[None]:
        # Summaries hold some text, such as a request's title, which a purge must not leave behind.
        pragmas = "cache_size = -65536", "threads = 2", "synchronous = NORMAL", "secure_delete = ON"
        return sqlite.transaction(self._db, *pragmas)

    def tips(self) -> dict[str, str]:
        """The commit of each tree that the index reflects."""
        return dict(self._db.execute("SELECT name, tip FROM trees"))

    def set_tip(self, name: str, tip: str | None) -> None:
        self._db.execute("DELETE FROM trees WHERE name = ?", (name,))
        if tip:
            self._db.execute("INSERT INTO trees VALUES (?, ?)", (name, tip))

    @contextmanager
    def adding(
        self, tree: Tree, batches: Iterable[Iterable[tuple[str, Event | str]]]
    ) -> Iterator[None]:
        """Record events, and for each unreadable one its flaw.

        Within the block all of them are read, but `events` is not yet fit to be searched.
        """
        has_summaries = self._column("SELECT 1 FROM summaries LIMIT 1")
        # An index is made far faster by sorting than row by row.
        is_first = not (has_summaries or self._column("SELECT 1 FROM events LIMIT 1"))
        for name in _INDEXES if is_first else ():
            self._db.execute(f"DROP INDEX {name}")
        for batch in batches:
            rows = self._insert(batch, int(tree == "private"))
            if has_summaries and rows:
                self._forget_summaries({row[3] for row in rows}, {row[4] for row in rows} - {None})
        yield
        for statement in _MAKE_INDEXES if is_first else ():
            self._db.execute(statement)
        lasting = "op IN ('purge', 'statement')"
        purged = f"DELETE FROM events WHERE id IN (SELECT id FROM purged) AND NOT {lasting}"
        if self._db.execute(purged).rowcount:
            self._db.execute("DELETE FROM summaries")

    def _insert(self, events: Iterable[tuple[str, Event | str]], private: int) -> list[Row]:
        rows, flaws, purges = [], [], []
        keys: list[tuple[str, str, str]] = []
        for id, event in events:
            if isinstance(event, str):
                flaws.append((bytes.fromhex(id), private, event))
                continue
            rows.append(row_of(id, private, event))
            keys += keys_of(event)
            if type(event) is Purge:
                purges += [(bytes.fromhex(id),) for id in event.events]
        sqlite.insert(self._db, "IGNORE", "events", rows)
        self._db.executemany("INSERT OR IGNORE INTO leads VALUES (?, ?, ?)", keys)
        self._db.executemany("INSERT OR REPLACE INTO skipped VALUES (?, ?, ?)", flaws)
        self._db.executemany("INSERT OR IGNORE INTO purged VALUES (?)", purges)
        return rows

    def _forget_summaries(self, reviews: set[str], threads: set[str]) -> None:
        stale = self.reachable("link", reviews | self.reviews_of(self.reachable("alias", threads)))
        self._db.execute(f"DELETE FROM summaries WHERE review IN {ANY}", (array(stale),))

    def purged(self) -> set[str]:
        return _hex(self._column("SELECT id FROM purged"))

    def missing(self) -> set[str]:
        """Events that a partial clone's tree names, but whose blobs had not come."""
        return _hex(self._column("SELECT id FROM skipped WHERE flaw = 'missing'"))

    def forget_missing(self) -> None:
        self._db.execute("DELETE FROM skipped WHERE flaw = 'missing'")

    def counts(self) -> dict[str, int]:
        """How many events there are: `shared`, `private`, and by flaw."""
        return dict(
            self._db.execute(
                "SELECT iif(private, 'private', 'shared'), count(*) FROM events GROUP BY private"
                " UNION ALL SELECT flaw, count(*) FROM skipped GROUP BY flaw"
            )
        )

    def follow(self, kind: str, keys: Collection[str]) -> set[str]:
        if kind in _COLUMNS:
            return set(
                self._column(f"SELECT thread FROM events WHERE {kind} IN {ANY}", array(keys))
            )
        query = f"SELECT target FROM leads WHERE kind = ? AND key IN {ANY}"
        return set(self._column(query, kind, array(keys)))

    def reachable(self, kind: str, start: Collection[str]) -> set[str]:
        """Everything that a chain of links or aliases joins to the start, itself included."""
        found = new = set(start)
        while new := self.follow(kind, new) - found:
            found = found | new
        return found

    def comments_starting(self, prefix: str) -> list[tuple[str, str]]:
        """Id and thread of comments with this prefix."""
        query = "SELECT DISTINCT comment, thread FROM events WHERE comment >= ? AND comment < ?"
        return self._db.execute(f"{query} LIMIT 50", (prefix, prefix + "\x7f")).fetchall()

    def threads_starting(self, prefix: str) -> list[str]:
        query = "SELECT DISTINCT thread FROM events WHERE thread >= ? AND thread < ? LIMIT 50"
        return self._column(query, prefix, prefix + "\x7f")

    def reviews(self) -> list[str]:
        # One seek for each review, where DISTINCT would read every event's row.
        joined = self._column(
            "WITH RECURSIVE next(id) AS (SELECT '' UNION ALL"
            " SELECT (SELECT min(review) FROM events WHERE review > next.id) FROM next"
            " WHERE id IS NOT NULL) SELECT group_concat(id, ' ') FROM next"
        )
        return sorted((joined[0] or "").split())

    def circles(self, reviews: Collection[str]) -> list[Collection[str]]:
        """These reviews in sets, each with all that are linked to it."""
        query = f"SELECT key FROM leads WHERE kind = 'link' AND key IN {ANY}"
        linked = set(self._column(query, array(reviews)))
        found: list[Collection[str]] = []
        placed: set[str] = set()
        for id in reviews:
            if id not in linked:
                found.append((id,))
            elif id not in placed:
                found.append(circle := self.reachable("link", [id]))
                placed |= circle
        return found

    def entangled(self) -> set[str]:
        """The reviews whose circle shares a thread with another. This reads a whole index.

        Any other circle folds from the events that are filed in it.
        """
        found: set[str] = set()
        for joined in self._column(_SHARING):
            if len(circles := self.circles(set(joined.split(",")))) > 1:
                found.update(*circles)
        return found

    def requested(self) -> set[str]:
        """Every review that has a request, and those linked to it."""
        return self.reachable("link", self.follow("request", [""]))

    def has_review(self, review: str) -> bool:
        return bool(self._column("SELECT 1 FROM events WHERE review = ? LIMIT 1", review))

    def reviews_of(self, threads: Collection[str]) -> set[str]:
        query = f"SELECT review FROM events WHERE thread IN {ANY}"
        return set(self._column(query, array(threads)))

    def threads_in(self, reviews: Collection[str]) -> set[str]:
        query = f"SELECT thread FROM events WHERE review IN {ANY}"
        return set(self._column(query, array(reviews))) - {None}

    def threads_with_private_events(self, reviews: Collection[str]) -> set[str]:
        query = f"SELECT thread FROM events WHERE review IN {ANY} AND private"
        return set(self._column(query, array(reviews))) - {None}

    def about(self, ids: Collection[str]) -> list[tuple[str, str, str, str | None]]:
        """Id, op, review and thread of those shared events that can be read."""
        query = "SELECT lower(hex(id)), op, review, thread FROM events WHERE id = ? AND NOT private"
        return [row for id in ids for row in self._db.execute(query, (bytes.fromhex(id),))]

    def of_kinds(self, ops: Collection[str]) -> list[Located]:
        """This reads the whole table."""
        return self._located(f"WHERE op IN {ANY}", ops)

    def stored_events(self) -> list[Located]:
        """The items of passes, which are in no review."""
        return self.header_events([""])

    def shared_events(
        self, circles: Sequence[Collection[str]]
    ) -> list[tuple[Collection[str], list[Located]]]:
        """Each set of reviews, with the events that are filed in them."""
        query = (
            "SELECT review, lower(group_concat(hex(id), ' ')) FROM events"
            f" WHERE review IN {ANY} AND NOT private GROUP BY review"
        )
        filed = dict(self._db.execute(query, (array([id for each in circles for id in each]),)))
        return [
            (each, [(id, False) for review in each for id in filed.get(review, "").split()])
            for each in circles
        ]

    def header_events(self, reviews: Collection[str]) -> list[Located]:
        where = f"INDEXED BY headers WHERE review IN {ANY} AND thread IS NULL"
        return self._located(where, reviews)

    def thread_events(self, threads: Collection[str]) -> list[Located]:
        return self._located(f"WHERE thread IN {ANY}", threads)

    def clock(self, review: str) -> int:
        return self._column("SELECT max(clock) FROM events WHERE review = ?", review)[0] or 0

    def summaries(self, reviews: Collection[str] | None) -> Iterable[tuple[str, bytes]]:
        """Of these reviews or all, as far as they are kept."""
        query = "SELECT review, data FROM summaries"
        if reviews is None:
            return self._db.execute(query)
        return self._db.execute(f"{query} WHERE review IN {ANY}", (array(reviews),))

    def save_summaries(self, summaries: Sequence[tuple[str, bytes]]) -> None:
        sqlite.insert(self._db, "REPLACE", "summaries", summaries)

    def _located(self, where: str, values: Collection[str]) -> list[Located]:
        rows = self._db.execute(f"SELECT id, private FROM events {where}", (array(values),))
        return [(id.hex(), bool(private)) for id, private in rows]

    def _column(self, query: str, *values: str) -> list[Any]:
        return [row[0] for row in self._db.execute(query, values)]


def _hex(ids: Iterable[bytes]) -> set[str]:
    return {id.hex() for id in ids}

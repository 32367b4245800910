"""SQLite connections whose waits Ctrl-C can end. Python sees no signal while SQLite waits."""

import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from gitreview.git.retrying import attempts

ANY = "(SELECT value FROM json_each(?))"
_DEAF_SECONDS = 0.2
_NULL = float("nan")


class Connection(sqlite3.Connection):
    """The caller begins its own transactions."""

    def __init__(self, target: Path | str, timeout: float, *, uri: bool = False) -> None:
        super().__init__(target, timeout=_DEAF_SECONDS, isolation_level=None, uri=uri)
        self._timeout = timeout

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        for _ in attempts(self._timeout, longest_pause=0):
            try:
                return super().execute(sql, parameters)
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                    raise
        raise sqlite3.OperationalError("database is locked")


@contextmanager
def transaction(db: sqlite3.Connection, *pragmas: str) -> Iterator[None]:
    for pragma in pragmas:
        db.execute(f"PRAGMA {pragma}")
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")


def insert(
    db: sqlite3.Connection,
    verb: str,
    table: str,
    rows: Sequence[Sequence[object]],
    at_once: int = 50,
) -> None:
    """As `executemany` of `INSERT OR verb`, in a third of the time.

    A statement for each row costs as much as the row. So does binding None, for which Python
    looks for an adapter, whereas it passes NaN straight on and SQLite stores that as NULL.
    """
    for start in range(0, len(rows), at_once):
        part = rows[start : start + at_once]
        places = ", ".join([f"({', '.join('?' * len(part[0]))})"] * len(part))
        values = [_NULL if value is None else value for row in part for value in row]
        db.execute(f"INSERT OR {verb} INTO {table} VALUES {places}", values)


def array(values: Collection[object]) -> str:
    """The parameter for `ANY`."""
    return msgspec.json.encode(list(values)).decode()


def copy(source: sqlite3.Connection, target: sqlite3.Connection) -> None:
    # The call back into Python is where a signal is seen.
    source.backup(target, progress=lambda *_: None)

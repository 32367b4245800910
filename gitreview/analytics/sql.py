"""Run a user's query. SQLite itself sees to it that it only reads, and that it ends."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from gitreview.analytics import database
from gitreview.model import limits
from gitreview.model.errors import InvalidInput

_RESULT_BYTES = 64 << 20
_VALUE_BYTES = 8 << 20
_READING = (sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE, sqlite3.SQLITE_FUNCTION)
# FTS5 and the `pragma_table_info` family ask for these on a query's behalf.
_PRAGMAS = ("data_version", "table_info", "table_xinfo", "table_list", "index_list", "index_info")
_HINT = "Give one SELECT. `SELECT name, sql FROM sqlite_master` shows the tables."


def query(db: sqlite3.Connection, sql: str, seconds: float) -> list[dict[str, Any]]:
    file = db.execute("SELECT file FROM pragma_database_list").fetchone()[0]
    if not file:
        return _run(db, sql, seconds)
    with closing(database.read_only(Path(file))) as reader:
        return _run(reader, sql, seconds)


def _run(db: sqlite3.Connection, sql: str, seconds: float) -> list[dict[str, Any]]:
    db.execute("PRAGMA query_only = ON")
    db.execute("SELECT 1 FROM search, json_each('[]') LIMIT 0")
    db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _VALUE_BYTES)
    db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    guard, deadline = _Guard(), time.monotonic() + seconds
    db.set_authorizer(guard)
    db.set_progress_handler(lambda: time.monotonic() > deadline, 100)
    try:
        cursor = db.execute(sql)
        if not guard.is_select:
            raise _not_a_select()
        return _rows(cursor)
    except (sqlite3.Error, ValueError) as error:
        if isinstance(error, sqlite3.Error) and database.is_damage(error):
            raise
        if guard.has_refused:
            raise _not_a_select() from error
        if time.monotonic() > deadline:
            raise InvalidInput(
                "query_too_slow",
                f"the query was stopped after {seconds:g} seconds",
                "Narrow it, or allow more with `--timeout`.",
            ) from error
        raise InvalidInput("bad_query", f"the query failed: {error}", _HINT) from error


class _Guard:
    """The authorizer. SQLite names a statement's kind first, and then all that it touches."""

    is_select = False
    has_refused = False

    def __call__(self, action: int, subject: str | None, *_: str | None) -> int:
        self.is_select |= action == sqlite3.SQLITE_SELECT
        if self.is_select and (
            action in (sqlite3.SQLITE_SELECT, *_READING)
            or (action == sqlite3.SQLITE_PRAGMA and subject in _PRAGMAS)
            # A table-valued function declares its columns this way. Nothing is written.
            or (action == sqlite3.SQLITE_UPDATE and subject == "sqlite_master")
        ):
            return sqlite3.SQLITE_OK
        self.has_refused = True
        return sqlite3.SQLITE_DENY


def _rows(cursor: sqlite3.Cursor) -> list[dict[str, Any]]:
    names: list[str] = []
    for name, *_ in cursor.description or ():
        names.append(f"{name}:{len(names) + 1}" if name in names else name)
    rows, size = [], 0
    for row in cursor:
        values = [value.hex() if isinstance(value, bytes) else value for value in row]
        size += 64 + sum(16 + (len(value) if isinstance(value, str) else 0) for value in values)
        if size > _RESULT_BYTES:
            raise InvalidInput(
                "too_large",
                f"the result is over the limit of {limits.size_text(_RESULT_BYTES)}",
                "Add a LIMIT, or ask for fewer columns.",
            )
        rows.append(dict(zip(names, values, strict=True)))
    return rows


def _not_a_select() -> InvalidInput:
    return InvalidInput("read_only", "only a SELECT may run, as the history is read-only", _HINT)

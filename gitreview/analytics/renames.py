"""Keep a finding one, when it was stored under two names of its repository.

GitHub's ids are unique beyond a repository, so keys that differ only in that name are the same.
"""

import sqlite3
from collections.abc import Collection

from gitreview.analytics import schema
from gitreview.store import sqlite

CHECKED = "renames"
"""In the state of a database all of whose rows have been looked at."""
_TAIL = "substr(finding, instr(finding, '#'))"


def suspects(db: sqlite3.Connection, changed: Collection[str]) -> list[str]:
    """The findings to unite. A database that is new, or of an earlier release, has all of them."""
    if CHECKED in schema.state(db):
        return list(changed)
    for table in ("sync_rows", "threads"):
        db.execute(f"CREATE INDEX IF NOT EXISTS {table}_tail ON {table} ({_TAIL})")
    schema.set_state(db, **{CHECKED: "yes"})
    return [key for (key,) in db.execute("SELECT DISTINCT finding FROM sync_rows")]


def unite(db: sqlite3.Connection, changed: Collection[str]) -> set[str]:
    """Give stored rows the key of their thread, or else of their latest copy.

    Returns the findings that have gained or lost a row.
    """
    # An id that we made from a text would be the same in any repository.
    tails = {key[key.index("#") :] for key in changed if "#" in key and not _has_derived_id(key)}
    keyed = f"SELECT {_TAIL} AS tail, finding FROM %s WHERE {_TAIL} IN {sqlite.ANY}"
    query = f"{keyed % 'sync_rows'} UNION {keyed % 'threads'}"
    split = db.execute(
        f"SELECT tail FROM ({query}) GROUP BY tail HAVING count(*) > 1", [sqlite.array(tails)] * 2
    )
    moved = set()
    for tail in split.fetchall():
        of_threads = [
            k for (k,) in db.execute(f"SELECT finding FROM threads WHERE {_TAIL} = ?", tail)
        ]
        rows = db.execute(
            "SELECT c.id, finding, c.body FROM sync_rows s JOIN comments c ON c.id = s.comment_id"
            f" LEFT JOIN reviews r ON r.id = c.review_id WHERE {_TAIL} = ?"
            " ORDER BY r.created_at, finding",
            tail,
        ).fetchall()
        # Rows name no host, and two hosts may give out the same id, so the text must agree too.
        latest = {body: key for _, key, body in rows}
        for id, key, body in rows:
            if key not in of_threads and key != (new := min(of_threads, default=latest[body])):
                db.execute("UPDATE sync_rows SET finding = ? WHERE comment_id = ?", (new, id))
                moved |= {key, new}
    return moved


def _has_derived_id(key: str) -> bool:
    return key.partition("#")[2].partition("/")[2].startswith("f_")

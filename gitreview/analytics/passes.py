"""The `reviews` and `comments` tables: rows that the old tool wrote, and passes in the notes."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import astuple, replace

from gitreview.analytics import keys, schema
from gitreview.model.events import PURGED, Pass, PassItem, Stored
from gitreview.model.ids import derived_id
from gitreview.store.sqlite import ANY, array

HEADER = Pass.__struct_fields__
ITEM = PassItem.__struct_fields__
TEXTS = ("body", "reply", "skip_reason")
_NUMBERS = ("pr_number", "comment_id", "line")
_SIZES = ("count(*)", "max(id)")
_NOWHERE = Pass(0, "", "", "unknown", "")


class StoredPass(NamedTuple):
    """One pass, as a database has it."""

    row: int
    id: str
    header: Pass
    items: list[PassItem]


def pass_id(header: Pass, items: Sequence[PassItem]) -> str:
    """From its content, so that whoever imports the same rows makes the same pass."""
    return derived_id("p", msgspec.json.encode([header, items]).decode())


def header_of(row: Sequence[Any]) -> Pass:
    """SQLite keeps whatever it is given, so a column may hold any type."""
    values = zip(HEADER, map(_coerced, HEADER, row), strict=True)
    return replace(_NOWHERE, **{name: value for name, value in values if value is not None})


def item_of(row: Sequence[Any]) -> PassItem:
    source, *rest = map(_coerced, ITEM, row)
    return PassItem(source or "human", *rest)


def _coerced(column: str, value: object) -> Any:
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if value is None or column not in _NUMBERS:
        return value if value is None else str(value)
    with suppress(ValueError, OverflowError):
        if isinstance(value, str | int | float) and abs(number := int(value)) < 2**63:
            return number
    return None


def fingerprint(db: sqlite3.Connection) -> str:
    """Changes when another program adds or removes rows."""
    sizes = (f"(SELECT {how} FROM {table})" for table in ("reviews", "comments") for how in _SIZES)
    return " ".join(str(size or 0) for size in db.execute(f"SELECT {', '.join(sizes)}").fetchone())


def old_tool_passes(db: sqlite3.Connection, less: str = "mirrored") -> Iterator[StoredPass]:
    """The passes that the old tool wrote, less those of which `less` holds in `sync_passes`."""
    known = f"SELECT review_id FROM sync_passes WHERE {less}"
    ids = db.execute(
        f"SELECT id FROM reviews UNION SELECT review_id FROM comments EXCEPT {known} ORDER BY 1"
    ).fetchall()
    for (id,) in ids:
        header = db.execute(f"SELECT {', '.join(HEADER)} FROM reviews WHERE id = ?", (id,))
        query = f"SELECT {', '.join(ITEM)} FROM comments WHERE review_id = ? ORDER BY id"
        items = [item_of(row) for row in db.execute(query, (id,))]
        head = header_of(header.fetchone() or astuple(_NOWHERE))
        # It keeps the name that it was first given, even if a purge has edited it since.
        named = db.execute("SELECT pass FROM sync_passes WHERE review_id = ?", (id,)).fetchone()
        yield StoredPass(id, named[0] if named else pass_id(head, items), head, items)


def adopt(db: sqlite3.Connection) -> None:
    """Note which passes the old tool wrote, so that their copies in the notes add no rows."""
    rows = [(t.row, t.id, False) for t in old_tool_passes(db, less="1") if isinstance(t.row, int)]
    schema.insert(db, "sync_passes", rows)


def drop_mirrored(db: sqlite3.Connection, keep: Collection[tuple[str, int]]) -> None:
    """Remove rows that came from the notes, but for these positions of these passes."""
    ours = db.execute("SELECT comment_id, pass, position FROM sync_items").fetchall()
    gone = array([id for id, name, position in ours if (name, position) not in keep])
    db.execute(f"DELETE FROM comments WHERE id IN {ANY}", (gone,))
    db.execute("DELETE FROM sync_items WHERE comment_id NOT IN (SELECT id FROM comments)")
    db.execute(
        "DELETE FROM reviews WHERE id NOT IN (SELECT review_id FROM comments) AND id IN"
        f" (SELECT review_id FROM sync_passes WHERE mirrored AND pass NOT IN {ANY})",
        (array({name for name, _ in keep}),),
    )
    db.execute("DELETE FROM sync_passes WHERE review_id NOT IN (SELECT id FROM reviews)")


def append(db: sqlite3.Connection, events: Iterable[Stored]) -> None:
    """Add the rows that are not there yet. One that is there changes only by a purge."""
    for event in events:
        query = "SELECT review_id, mirrored FROM sync_passes WHERE pass = ? ORDER BY mirrored"
        if (found := db.execute(query, (event.review,)).fetchone()) is None:
            found = _add(db, "reviews", HEADER, astuple(event.header)), True
            schema.insert(db, "sync_passes", [(found[0], event.review, True)])
        place = event.review, event.position
        query = "SELECT comment_id FROM sync_items WHERE pass = ? AND position = ?"
        if event.item is None or not found[1]:
            continue
        if (known := db.execute(query, place).fetchone()) is None:
            row = _add(db, "comments", ("review_id", *ITEM), (found[0], *astuple(event.item)))
            schema.insert(db, "sync_items", [(row, *place, event.subject)])
        else:
            for column in TEXTS:
                if getattr(event.item, column) == PURGED:
                    db.execute(f"UPDATE comments SET {column} = ? WHERE id = ?", (PURGED, *known))


def _add(db: sqlite3.Connection, table: str, names: Sequence[str], values: Sequence[Any]) -> Any:
    query = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
    return db.execute(query, values).lastrowid


ROWS = f"""
    {", ".join(f"r.{name}" for name in HEADER)}, {", ".join(f"c.{name}" for name in ITEM)}
    FROM comments c LEFT JOIN reviews r ON r.id = c.review_id
"""


def split(row: Sequence[Any]) -> tuple[Pass, PassItem]:
    """A row of `SELECT {ROWS}`."""
    return header_of(row[: len(HEADER)]), item_of(row[len(HEADER) :])


def name_findings(db: sqlite3.Connection) -> set[str]:
    """Give each new row its finding. Returns the findings whose rows have changed."""
    lost = "FROM sync_rows WHERE comment_id NOT IN (SELECT id FROM comments)"
    changed = {key for (key,) in db.execute(f"SELECT finding {lost}")}
    db.execute(f"DELETE {lost}")
    found = db.execute(
        f"SELECT c.id, t.finding, {ROWS} LEFT JOIN sync_items i ON i.comment_id = c.id"
        " LEFT JOIN threads t ON t.id = i.subject"
        " WHERE c.id IN (SELECT id FROM comments EXCEPT SELECT comment_id FROM sync_rows)"
    )
    rows = [(row[0], row[1] or keys.of_row(*split(row[2:]))) for row in found]
    schema.insert(db, "sync_rows", rows)
    return changed | {key for _, key in rows}

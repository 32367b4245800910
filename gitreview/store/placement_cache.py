"""A cache of where threads were found. If it fails in any way, they are looked for again."""

import sqlite3
from collections.abc import Collection, Mapping
from contextlib import closing, suppress

import msgspec

from gitreview.anchor.types import Placement
from gitreview.store.folder import Folder
from gitreview.store.sqlite import ANY, array, transaction

_FILE = "places.sqlite"
_MOST_ROWS = 200_000
_BUSY_SECONDS = 0.5

Found = tuple[Placement, str | None]
"""A placement, and the state of the other files if it rests on them."""


def recall(folder: Folder, keys: Collection[str]) -> dict[str, Found]:
    if keys and (folder.path / _FILE).exists():
        decoder = msgspec.json.Decoder(Found)
        with (
            suppress(OSError, TypeError, sqlite3.Error, msgspec.DecodeError),
            closing(folder.database(_FILE, _BUSY_SECONDS)) as db,
        ):
            rows = db.execute(f"SELECT key, found FROM places WHERE key IN {ANY}", (array(keys),))
            return {key: decoder.decode(found) for key, found in rows}
    return {}


def remember(folder: Folder, places: Mapping[str, Found]) -> None:
    if not places:
        return
    rows = [(key, msgspec.json.encode(found)) for key, found in places.items()]
    try:
        with (
            closing(folder.database(_FILE, _BUSY_SECONDS)) as db,
            transaction(db, "synchronous = OFF"),
        ):
            db.execute("CREATE TABLE IF NOT EXISTS places (key TEXT PRIMARY KEY, found BLOB)")
            db.executemany("INSERT OR REPLACE INTO places VALUES (?, ?)", rows)
            oldest = "(SELECT max(rowid) FROM places) - ?"
            db.execute(f"DELETE FROM places WHERE rowid <= {oldest}", (_MOST_ROWS,))
    except (OSError, sqlite3.OperationalError):
        pass  # Busy, read-only or full.
    except sqlite3.DatabaseError:
        folder.discard(_FILE)

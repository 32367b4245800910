"""Take purged text out of the history's file."""

import sqlite3
from collections.abc import Collection

from gitreview.analytics import passes, schema
from gitreview.analytics.database import History
from gitreview.model.events import PURGED
from gitreview.store.sqlite import array


def forget(history: History, texts: Collection[str], on_github: Collection[int]) -> None:
    """A rebuild covers what came from the notes. The old tool's rows of the thread are edited."""

    def edit(db: sqlite3.Connection) -> None:
        changes = ", ".join(f"{column} = replace({column}, ?1, ?2)" for column in passes.TEXTS)
        with schema.transaction(db):
            for text in texts:
                db.execute(
                    f"UPDATE comments SET {changes}"
                    " WHERE comment_id IN (SELECT value FROM json_each(?3))",
                    (text, PURGED, array(on_github)),
                )

    if history.file.exists():
        history.ask(edit)
        history.sync(rebuild=True)

"""The tables, as `docs/analytics.md` describes them. Users query them: add, never change."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from operator import methodcaller

from gitreview.store import sqlite

# Raise this whenever a derived table, or the way that it is filled, changes.
VERSION = "2"

# The first two are myk-claude-tools' own, which may go on writing to them.
_LASTING = (
    """CREATE TABLE IF NOT EXISTS reviews (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    pr_number INTEGER NOT NULL,
    owner TEXT NOT NULL,
    repo TEXT NOT NULL,
    commit_sha TEXT NOT NULL,
    created_at TEXT NOT NULL
)""",
    """CREATE TABLE IF NOT EXISTS comments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    review_id INTEGER NOT NULL REFERENCES reviews(id),
    source TEXT NOT NULL,
    thread_id TEXT, node_id TEXT, comment_id INTEGER, author TEXT, path TEXT, line INTEGER,
    body TEXT, priority TEXT, status TEXT, reply TEXT, skip_reason TEXT,
    posted_at TEXT, resolved_at TEXT, type TEXT
)""",
    "CREATE INDEX IF NOT EXISTS idx_comments_review_id ON comments(review_id)",
    "CREATE INDEX IF NOT EXISTS idx_comments_source ON comments(source)",
    "CREATE INDEX IF NOT EXISTS idx_comments_status ON comments(status)",
    "CREATE INDEX IF NOT EXISTS idx_reviews_pr ON reviews(owner, repo, pr_number)",
    "CREATE INDEX IF NOT EXISTS idx_reviews_commit ON reviews(commit_sha)",
    "CREATE TABLE IF NOT EXISTS sync_state (name TEXT PRIMARY KEY, value TEXT)",
    # Only this tells our rows from the old tool's, so it outlives every rebuild.
    """CREATE TABLE IF NOT EXISTS sync_passes (
    review_id INTEGER PRIMARY KEY, pass TEXT NOT NULL, mirrored INTEGER NOT NULL
)""",
    "CREATE INDEX IF NOT EXISTS sync_passes_pass ON sync_passes (pass)",
    """CREATE TABLE IF NOT EXISTS sync_items (
    comment_id INTEGER PRIMARY KEY, pass TEXT NOT NULL, position INTEGER NOT NULL, subject TEXT,
    UNIQUE (pass, position)
)""",
)
_DERIVED = {
    "review_info": """TABLE review_info (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, state TEXT NOT NULL, branch TEXT, base TEXT,
    host TEXT, owner TEXT, repo TEXT, pr_number INTEGER, created_at TEXT NOT NULL
)""",
    "threads": """TABLE threads (
    id TEXT PRIMARY KEY, review TEXT NOT NULL, finding TEXT, source TEXT NOT NULL,
    priority TEXT NOT NULL, path TEXT, line INTEGER, end_line INTEGER, type TEXT,
    comment_id INTEGER, url TEXT, status TEXT NOT NULL, waiting_on TEXT, outcome TEXT, reason TEXT,
    decided_by TEXT, decided_at TEXT, auto_skipped INTEGER NOT NULL, overruled_at TEXT,
    created_at TEXT NOT NULL, resolved_at TEXT
)""",
    "thread_comments": """TABLE thread_comments (
    thread TEXT NOT NULL, position INTEGER NOT NULL, id TEXT NOT NULL, author TEXT NOT NULL,
    email TEXT, agent TEXT, bot INTEGER NOT NULL, body TEXT NOT NULL, created_at TEXT NOT NULL,
    edited_at TEXT, PRIMARY KEY (thread, position)
)""",
    "findings": """TABLE findings (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, thread TEXT, owner TEXT, repo TEXT,
    pr_number INTEGER, source TEXT NOT NULL, author TEXT, path TEXT, line INTEGER, type TEXT,
    comment_id INTEGER, status TEXT NOT NULL, auto_skipped INTEGER NOT NULL, decided_by TEXT,
    decided_at TEXT, posted_at TEXT, overruled_at TEXT, created_at TEXT NOT NULL, resolved_at TEXT,
    comments INTEGER NOT NULL, words TEXT, reply TEXT, skip_reason TEXT, body TEXT
)""",
    "sync_rows": "TABLE sync_rows (comment_id INTEGER PRIMARY KEY, finding TEXT NOT NULL)",
    "search": """VIRTUAL TABLE search USING fts5(
    body, discussion, path, tokenize = 'porter unicode61 remove_diacritics 2'
)""",
}
_DERIVED_INDEXES = (
    "threads_review ON threads (review)",
    "threads_finding ON threads (finding)",
    "findings_source ON findings (source, status)",
    "findings_author ON findings (author, status)",
    "findings_path ON findings (path, status)",
    # Auto-skip reads this alone, and none of the findings' wide rows.
    "findings_words ON findings (path, status, owner, repo, decided_at, overruled_at, words)"
    " WHERE words IS NOT NULL",
    "sync_rows_finding ON sync_rows (finding)",
)


def connect(target: str, *, uri: bool = False) -> sqlite3.Connection:
    db = sqlite.Connection(target, 60, uri=uri)
    db.text_factory = methodcaller("decode", "utf-8", "replace")
    return db


def transaction(db: sqlite3.Connection) -> AbstractContextManager[None]:
    return sqlite.transaction(db, "cache_size = -32768")


def add_type_column(db: sqlite3.Connection) -> None:
    present = [row[0] for row in db.execute("SELECT name FROM pragma_table_info('comments')")]
    if present and "type" not in present:
        db.execute("ALTER TABLE comments ADD COLUMN type TEXT")


def state(db: sqlite3.Connection) -> dict[str, str]:
    """What the tables reflect. Empty unless they are all there, and of this version."""
    tables = {row[0] for row in db.execute("SELECT name FROM sqlite_master")}
    if not tables >= {"reviews", "comments", "sync_state", "sync_passes", "sync_items", *_DERIVED}:
        return {}
    found = dict(db.execute("SELECT name, value FROM sync_state"))
    return found if found.get("version") == VERSION else {}


def set_state(db: sqlite3.Connection, **values: str) -> None:
    db.executemany("INSERT OR REPLACE INTO sync_state VALUES (?, ?)", values.items())


def start_over(db: sqlite3.Connection) -> None:
    """Make whatever is missing, and empty the derived tables."""
    for statement in _LASTING:
        db.execute(statement)
    add_type_column(db)
    for name, definition in _DERIVED.items():
        db.execute(f"DROP TABLE IF EXISTS {name}")
        db.execute(f"CREATE {definition}")
    for definition in _DERIVED_INDEXES:
        db.execute(f"CREATE INDEX {definition}")
    db.execute("DELETE FROM sync_state")
    set_state(db, version=VERSION)


@contextmanager
def indexed_afterwards(db: sqlite3.Connection, table: str) -> Iterator[None]:
    """For filling a whole table, as an index is made far faster by sorting than row by row."""
    own = [definition for definition in _DERIVED_INDEXES if f" ON {table} " in definition]
    for definition in own:
        db.execute(f"DROP INDEX IF EXISTS {definition.split()[0]}")
    yield
    for definition in own:
        db.execute(f"CREATE INDEX {definition}")


def insert(db: sqlite3.Connection, table: str, rows: Sequence[Sequence[object]]) -> None:
    # The caller's transaction undoes a failure, so SQLite need not be ready to undo a statement.
    sqlite.insert(db, "FAIL", table, rows)

"""Databases and hand-off files as myk-claude-tools writes them."""

import json
import sqlite3
from contextlib import closing

DATABASE = ".claude/data/reviews.db"
SCHEMA = """
CREATE TABLE IF NOT EXISTS reviews (id INTEGER PRIMARY KEY AUTOINCREMENT,
  pr_number INTEGER NOT NULL, owner TEXT NOT NULL, repo TEXT NOT NULL, commit_sha TEXT NOT NULL,
  created_at TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS comments (id INTEGER PRIMARY KEY AUTOINCREMENT,
  review_id INTEGER NOT NULL REFERENCES reviews(id), source TEXT NOT NULL, thread_id TEXT,
  node_id TEXT, comment_id INTEGER, author TEXT, path TEXT, line INTEGER, body TEXT,
  priority TEXT, status TEXT, reply TEXT, skip_reason TEXT, posted_at TEXT, resolved_at TEXT%s);
CREATE INDEX IF NOT EXISTS idx_comments_review_id ON comments(review_id);
CREATE INDEX IF NOT EXISTS idx_comments_source ON comments(source);
CREATE INDEX IF NOT EXISTS idx_comments_status ON comments(status);
CREATE INDEX IF NOT EXISTS idx_reviews_pr ON reviews(owner, repo, pr_number);
CREATE INDEX IF NOT EXISTS idx_reviews_commit ON reviews(commit_sha);
"""


def finding(number, body, status="skipped", **fields):
    reason = {"skip_reason": "By design."} if status == "skipped" else {}
    return {
        "source": "coderabbit",
        "thread_id": f"PRRT_{number}",
        "comment_id": number,
        "author": "coderabbitai",
        "path": "lib/cart.py",
        "line": 12,
        "body": body,
        "status": status,
        **reason,
        **fields,
    }


def old_pass(file, items, pr=1, repository="octo/shop", at="2026-01-05T10:00:00", typed=True):
    file.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(file)) as db, db:
        db.executescript(SCHEMA % (", type TEXT" if typed else ""))
        header = pr, *repository.split("/"), "abc1234", f"{at}+00:00"
        row = db.execute("INSERT INTO reviews VALUES (NULL, ?, ?, ?, ?, ?)", header).lastrowid
        for item in items:
            marks = ", ?" * len(item)
            query = f"INSERT INTO comments (review_id, {', '.join(item)}) VALUES (?{marks})"
            db.execute(query, (row, *item.values()))


def old_file(file, items, pr=1, repository="octo/shop"):
    owner, name = repository.split("/")
    document = {"metadata": {"owner": owner, "repo": name, "pr_number": pr}}
    for source in ("human", "qodo", "coderabbit"):
        document[source] = [item for item in items if item["source"] == source]
    file.write_text(json.dumps(document))
    return str(file)


def rows(repo, sql):
    """Straight from the file, with no catching up."""
    with closing(sqlite3.connect(repo.path / DATABASE)) as db:
        return db.execute(sql).fetchall()

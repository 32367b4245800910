"""A finding counts once, whatever its repository was called when it was stored."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

from old_database import DATABASE, finding, old_pass, rows

FINDINGS = "SELECT key, status FROM findings ORDER BY key"


def findings(repo):
    """As they are kept up, which must be as they are rebuilt."""
    repo.review("db", "sync")
    kept_up = rows(repo, FINDINGS)
    repo.review("db", "rebuild")
    assert rows(repo, FINDINGS) == kept_up
    return kept_up


def test_a_thread_and_the_passes_of_both_names(repo, pr, shop, tmp_path):
    os.environ["TMPDIR"] = str(tmp_path)
    id = pr.add_thread("coderabbitai[bot]", "notes.txt", 1, "Why?").comments[0].id
    old_pass(repo.path / DATABASE, [finding(id, "Why?", "pending")])
    file = Path(json.loads(repo.review("reviews", "fetch"))["metadata"]["json_path"])
    file.write_text(file.read_text().replace('"pending"', '"skipped"'))
    repo.review("reviews", "store", "-", stdin=file.read_text())
    assert findings(repo) == [(f"octo/shop#1/{id}", "skipped")]
    shop.rename("acme/store")
    (item,) = json.loads(repo.review("reviews", "fetch"))["coderabbit"]
    assert item["status"] == "skipped"
    assert findings(repo) == [(f"acme/store#1/{id}", "skipped")]


def test_passes_alone_are_united_only_by_githubs_id_and_the_text(repo):
    unnumbered = finding(None, "No id", thread_id=None)
    old_pass(repo.path / DATABASE, [finding(1, "Same"), finding(2, "One"), unnumbered])
    assert len(findings(repo)) == 3
    later = [finding(1, "Same", "addressed"), finding(2, "Another"), unnumbered]
    old_pass(repo.path / DATABASE, later, repository="acme/store", at="2026-02-01T10:00:00")
    found = dict(findings(repo))
    assert (len(found), found["acme/store#1/1"]) == (5, "addressed")


def test_a_database_that_counts_twice_already_is_put_right(repo):
    for name in ("octo/shop", "octo/store"):
        old_pass(repo.path / DATABASE, [finding(1, "Same")], repository=name)
    united = findings(repo)
    with closing(sqlite3.connect(repo.path / DATABASE)) as db, db:
        db.execute("DELETE FROM sync_state WHERE name = 'renames'")
        db.execute("UPDATE sync_rows SET finding = 'octo/shop#1/1' WHERE comment_id = 1")
        db.execute("UPDATE findings SET key = 'octo/shop#1/1'")
    assert findings(repo) == united == [("octo/store#1/1", "skipped")]

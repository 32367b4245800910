"""Full-text search of findings and what was said about them."""

import re
import sqlite3

from msgspec.structs import replace

from gitreview.analytics.similarity import UNSPACED
from gitreview.model.errors import InvalidInput
from gitreview.model.views import View

# FTS5 takes a run of such characters as one word. Set apart, any part of it is found as a phrase.
_UNSPACED = f"[{UNSPACED}]"
_GAP = "\u200b"
_TERM = re.compile(r'"([^"]*)"|(\S+)')
_QUERY = """
    SELECT f.thread, r.name, f.owner || '/' || f.repo, f.pr_number, f.path, f.line, f.source,
        f.author, f.status, f.created_at, snippet(search, -1, '', '', '…', 24), f.body,
        coalesce(f.skip_reason, f.reply), f.comment_id
    FROM search JOIN findings f ON f.id = search.rowid
    LEFT JOIN threads t ON t.id = f.thread LEFT JOIN review_info r ON r.id = t.review
    WHERE search MATCH ? AND rank MATCH 'bm25(2.0, 1.0, 0.5)' ORDER BY rank LIMIT ?
"""


class Hit(View, frozen=True):
    thread: str | None
    """None for a finding that only a stored pass has."""
    review: str | None
    repository: str | None
    pull: int | None
    file: str | None
    line: int | None
    source: str
    author: str | None
    status: str
    created_at: str
    excerpt: str
    body: str | None
    reason: str | None
    comment_id: int | None
    """GitHub's."""


def spaced(text: str | None) -> str:
    text = (text or "").replace("\0", " ")
    return text if text.isascii() else re.sub(_UNSPACED, rf"{_GAP}\g<0>{_GAP}", text)


def search(db: sqlite3.Connection, text: str, limit: int) -> list[Hit]:
    """Best first. The text is words, "phrases" and prefixes*; nothing else in it is syntax."""
    terms = [
        '"{}"{}'.format(spaced(phrase or word).replace('"', '""'), "*" * word.endswith("*"))
        for phrase, word in _TERM.findall(text.encode(errors="replace").decode())
        if any(map(str.isalnum, phrase or word))
    ]
    if not terms:
        raise InvalidInput("bad_search", "there is no word to search for", "Give one or more.")
    found = (Hit(*row) for row in db.execute(_QUERY, (" ".join(terms), limit)))
    return [replace(h, excerpt=" ".join(h.excerpt.replace(_GAP, "").split())) for h in found]

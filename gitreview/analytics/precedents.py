"""Find the earlier dismissal that settles a new finding."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitreview.analytics import similarity
from gitreview.analytics.finding_rows import DISMISSALS, Finding
from gitreview.analytics.questions import DISMISSED, IN_SCOPE, Scope, select
from gitreview.store.sqlite import ANY, array

# "Fix this" is like every other "Fix this", whatever it is about.
_FEWEST_WORDS = 4
_SAMPLE = 1_000
_CONTRARY = f"(status = 'addressed' OR overruled_at IS NOT NULL AND NOT {DISMISSED})"


class Precedent(NamedTuple):
    finding: Finding
    similarity: float


def of_threads(db: sqlite3.Connection, threads: Sequence[str]) -> list[Finding]:
    keys = f"SELECT finding FROM threads WHERE id IN {ANY}"
    return list(select(db, f"key IN ({keys})", array(threads)))


def find(db: sqlite3.Connection, scope: Scope, threads: Sequence[str]) -> dict[str, Precedent]:
    """For each of these threads, the likest finding in its file that someone dismissed.

    There is none if a like one was ever fixed, or if a skip of one was since objected to.
    """
    found = {}
    by_path: dict[str, list[tuple[str, similarity.Words]]] = defaultdict(list)
    for own in of_threads(db, threads):
        words = similarity.words(own.body or "")
        if own.thread and own.status in DISMISSALS and own.reason and not own.auto_skipped:
            found[own.thread] = Precedent(own, 1.0)  # A stored pass has decided this very one.
        elif own.thread and own.path and own.status != "addressed" and len(words) >= _FEWEST_WORDS:
            by_path[own.path].append((own.thread, words))
    for path, asked in by_path.items():
        found |= _in_file(db, scope, path, asked)
    return found


def _in_file(
    db: sqlite3.Connection, scope: Scope, path: str, asked: Sequence[tuple[str, similarity.Words]]
) -> dict[str, Precedent]:
    best: dict[str, Precedent] = {}
    latest: dict[str, str] = defaultdict(str)
    for thread, like in _alike(db, scope, path, asked, DISMISSED):
        # A skip that nobody decided is no precedent, or one match would lead on to the next.
        if like.finding.reason and not like.finding.auto_skipped:
            best[thread] = max(best.get(thread, like), like, key=_rank)
            latest[thread] = max(latest[thread], like.finding.decided_at or "")
    matched = [pair for pair in asked if pair[0] in best]
    for thread, (finding, _) in _alike(db, scope, path, matched, _CONTRARY) if best else ():
        if finding.status == "addressed" or (finding.overruled_at or "") >= latest[thread]:
            best.pop(thread, None)
    return best


def _rank(precedent: Precedent) -> tuple[float, str]:
    return precedent.similarity, precedent.finding.decided_at or ""


def _alike(
    db: sqlite3.Connection,
    scope: Scope,
    path: str,
    asked: Sequence[tuple[str, similarity.Words]],
    where: str,
) -> Iterator[tuple[str, Precedent]]:
    rows = db.execute(
        "SELECT id, CAST(words AS BLOB) FROM findings INDEXED BY findings_words"
        f" WHERE words IS NOT NULL AND path = ? AND {where} AND {IN_SCOPE}",
        (path, *scope),
    ).fetchall()
    index = similarity.LikenessIndex(
        row[1].decode().split() for row in rows[:: len(rows) // _SAMPLE + 12]
    )
    for _, words in asked:
        index.add(words)
    # Nearly every row ends here, so it is not even decoded.
    lacks_them = {word.encode() for word in index.rare_words()}.isdisjoint
    for id, text in [row for row in rows if not lacks_them(row[1].split())]:
        if len(others := text.decode().split()) >= _FEWEST_WORDS:
            for at, score in index.matches(others):
                yield asked[at][0], Precedent(next(select(db, "id = ?", id)), score)

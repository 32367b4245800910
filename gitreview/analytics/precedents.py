"""Find the earlier dismissal that settles a new finding."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitreview.analytics import schema, similarity
from gitreview.analytics.findings import DISMISSALS, Finding
from gitreview.analytics.questions import DISMISSED, IN_SCOPE, Scope, select

# "Fix this" is like every other "Fix this", whatever it is about.
_FEWEST_WORDS = 4
_SAMPLE = 1_000
_CONTRARY = f"(status = 'addressed' OR overruled_at IS NOT NULL AND NOT {DISMISSED})"


class Precedent(NamedTuple):
    finding: Finding
    similarity: float


def of_threads(db: sqlite3.Connection, threads: Sequence[str]) -> list[Finding]:
    keys = f"SELECT finding FROM threads WHERE id IN {schema.ANY}"
    return list(select(db, f"key IN ({keys})", schema.array(threads)))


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
    for thread, score, id, decided in _alike(db, scope, path, asked, DISMISSED, "decided_at"):
        finding = next(select(db, "id = ?", id))
        # A skip that nobody decided is no precedent, or one match would lead on to the next.
        if finding.reason and not finding.auto_skipped:
            rival = best.get(thread)
            if not rival or (score, decided) > (rival.similarity, rival.finding.decided_at or ""):
                best[thread] = Precedent(finding, score)
            latest[thread] = max(latest[thread], decided)
    matched = [pair for pair in asked if pair[0] in best]
    when = "iif(status = 'addressed', '~', overruled_at)"  # A fix is later than any time.
    for thread, _, _, time in _alike(db, scope, path, matched, _CONTRARY, when) if best else ():
        if time >= latest[thread]:
            best.pop(thread, None)
    return best


def _alike(
    db: sqlite3.Connection,
    scope: Scope,
    path: str,
    asked: Sequence[tuple[str, similarity.Words]],
    where: str,
    time: str,
) -> Iterator[tuple[str, float, int, str]]:
    """Which of the asked, how alike, and the finding's id and time."""
    rows = db.execute(
        f"SELECT id, CAST({time} AS BLOB), CAST(words AS BLOB) FROM findings INDEXED BY"
        f" findings_words WHERE words IS NOT NULL AND path = ? AND {where} AND {IN_SCOPE}",
        (path, *scope),
    ).fetchall()
    sieve = similarity.Sieve(row[2].decode().split() for row in rows[:: len(rows) // _SAMPLE + 8])
    for _, words in asked:
        sieve.add(words)
    for id, when, text in rows:
        for at, score in sieve.matches(others := text.decode().split()):
            if len(others) >= _FEWEST_WORDS:
                yield asked[at][0], score, id, (when or b"").decode()

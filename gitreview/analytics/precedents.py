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
# A skip that nobody decided is no precedent, or one match would lead on to the next.
_DECIDED = (
    f"{DISMISSED} AND NOT auto_skipped"
    " AND trim(coalesce(skip_reason, '') || coalesce(reply, '')) != ''"
)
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
        best: dict[int, tuple[float, str, int]] = {}
        latest: dict[int, str] = defaultdict(str)
        for at, score, id, decided in _alike(db, scope, path, asked, _DECIDED, "decided_at"):
            best[at] = max(best.get(at, (0, "", 0)), (score, decided, id))
            latest[at] = max(latest[at], decided)
        when = "iif(status = 'addressed', '~', overruled_at)"  # A fix is later than any time.
        for at, _, _, time in _alike(db, scope, path, asked, _CONTRARY, when) if best else ():
            if time >= latest[at]:
                best.pop(at, None)
        for at, (score, _, id) in best.items():
            found[asked[at][0]] = Precedent(next(select(db, "id = ?", id)), score)
    return found


def _alike(
    db: sqlite3.Connection,
    scope: Scope,
    path: str,
    asked: Sequence[tuple[str, similarity.Words]],
    where: str,
    time: str,
) -> Iterator[tuple[int, float, int, str]]:
    """Which of the asked, how alike, and the finding's id and time."""
    query = f"SELECT id, {time}, words FROM findings WHERE path = ? AND {where} AND {IN_SCOPE}"
    rows = db.execute(query, (path, *scope)).fetchall()
    sieve = similarity.Sieve(row[2].split() for row in rows[:: len(rows) // _SAMPLE + 8])
    for _, words in asked:
        sieve.add(words)
    for id, when, text in rows:
        if len(words := text.split()) >= _FEWEST_WORDS:
            yield from ((at, score, id, when or "") for at, score in sieve.matches(words))

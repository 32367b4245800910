"""What the history says as a whole: who is listened to, how fast, where, and in vain."""

import sqlite3
import statistics
from bisect import bisect_right
from collections import Counter
from typing import Literal

from gitreview.analytics import questions, similarity
from gitreview.analytics.finding_rows import Finding
from gitreview.model.views import View

_TITLE_CHARS = 160
_HOUR, _DAY = 3_600, 86_400
_SPANS = {
    "under an hour": _HOUR,
    "an hour to a day": _DAY,
    "a day to a week": 7 * _DAY,
    "a week to 30 days": 30 * _DAY,
    "longer": float("inf"),
}


class Uptake(View, frozen=True):
    """What became of one source's or one reviewer's findings."""

    name: str
    total: int
    addressed: int
    dismissed: int
    resolved: int
    """Resolved with no outcome."""
    pending: int

    @property
    def rate(self) -> float:
        return self.addressed / self.total if self.total else 0.0


class Span(View, frozen=True):
    label: str
    findings: int


class Timing(View, frozen=True):
    findings: int
    median_seconds: int | None
    p90_seconds: int | None
    spans: list[Span]


class Hotspot(View, frozen=True):
    file: str
    findings: int
    comments: int


class Repeat(View, frozen=True):
    file: str
    title: str
    """The first line of the first of them, less any markup that a bot put around it."""
    thread: str | None
    occurrences: int
    reason: str | None


class Report(View, frozen=True):
    overall: Uptake
    sources: list[Uptake]
    reviewers: list[Uptake]
    time_to_resolve: Timing
    files: list[Hotspot]
    repeats: list[Repeat]


def report(db: sqlite3.Connection, top: int) -> Report:
    def ranked(by: Literal["source", "author"]) -> list[Uptake]:
        return [_uptake(*pair) for pair in questions.statuses(db, by).items()][:top]

    files = db.execute(
        "SELECT path, count(*), sum(comments) FROM findings WHERE path IS NOT NULL"
        " GROUP BY path ORDER BY 3 DESC, 2 DESC, 1 LIMIT ?",
        (top,),
    ).fetchall()
    return Report(
        overall=_uptake("all", sum(questions.statuses(db, "source").values(), Counter())),
        sources=ranked("source"),
        reviewers=ranked("author"),
        time_to_resolve=_timing(db),
        files=[Hotspot(*row) for row in files],
        repeats=list(map(_repeat, questions.repeats(db, 2)[:top])),
    )


def _uptake(name: str, counts: Counter[str]) -> Uptake:
    known = counts["addressed"], counts["skipped"] + counts["not_addressed"], counts["resolved"]
    return Uptake(name, counts.total(), *known, counts.total() - sum(known))


def _repeat(cluster: list[Finding]) -> Repeat:
    first = cluster[0]
    title = similarity.gist(first.body or "").replace("**", "").strip().partition("\n")[0]
    title = title[:_TITLE_CHARS] + "…" * (len(title) > _TITLE_CHARS)
    reason = questions.commonest_reason(cluster)
    return Repeat(first.path or "", title, first.thread, len(cluster), reason)


def _timing(db: sqlite3.Connection) -> Timing:
    # A stored row does not say when its finding was made, so only threads are timed.
    rows = db.execute(
        "SELECT round((julianday(resolved_at) - julianday(created_at)) * 86400) AS took"
        " FROM findings WHERE thread IS NOT NULL AND took >= 0 ORDER BY took"
    )
    times = [int(took) for (took,) in rows]
    limits = list(_SPANS.values())
    counts = Counter(bisect_right(limits, took) for took in times)
    return Timing(
        len(times),
        round(statistics.median(times)) if times else None,
        times[-(-len(times) * 9 // 10) - 1] if times else None,
        [Span(label, counts[at]) for at, label in enumerate(_SPANS)],
    )

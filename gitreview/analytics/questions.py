"""The questions of myk-claude-tools, answered in its shapes."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import Annotated, Any, Literal, NamedTuple

import msgspec

from gitreview.analytics import similarity
from gitreview.analytics.finding_rows import COLUMNS, Finding
from gitreview.git.repository import Repository
from gitreview.inputs import structs
from gitreview.inputs.jsonfile import JsonFile
from gitreview.model.errors import InvalidInput

Row = dict[str, Any]
DISMISSED = "status IN ('skipped', 'not_addressed')"
IN_SCOPE = "(owner = ? COLLATE NOCASE AND repo = ? COLLATE NOCASE OR owner IS NULL AND ?)"
_OLDEST = "created_at, comment_id, line, key"
_SAMPLE_CHARS = 100


class Scope(NamedTuple):
    """A repository's findings: those of its pull requests and, if it is this one, local ones."""

    owner: str
    repo: str
    has_local: bool


class Question(msgspec.Struct):
    path: Annotated[str, msgspec.Meta(min_length=1)]
    body: Annotated[str, msgspec.Meta(min_length=1)]


def scope(owner: str, name: str, repo: Repository | None) -> Scope:
    urls = [repo.setting(f"remote.{remote}.url") or "" for remote in repo.remotes] if repo else []
    ending = re.compile(rf"[:/]{re.escape(f'{owner}/{name}')}(\.git)?/?\Z", re.IGNORECASE)
    owner, name = (text.encode(errors="replace").decode() for text in (owner, name))
    return Scope(owner, name, any(map(ending.search, urls)))


def select(db: sqlite3.Connection, where: str, *values: object) -> Iterator[Finding]:
    for row in db.execute(f"SELECT {COLUMNS} FROM findings WHERE {where}", values):
        yield Finding(*row)


def statuses(db: sqlite3.Connection, by: Literal["source", "author"]) -> dict[str, Counter[str]]:
    """How many findings of each source or author have each status. The busiest comes first."""
    found: dict[str, Counter[str]] = {}
    query = f"SELECT {by}, status, count(*) FROM findings GROUP BY {by}, status"
    for name, status, count in db.execute(query):
        found.setdefault(name or "unknown", Counter())[status] += count
    return dict(sorted(found.items(), key=lambda pair: (-pair[1].total(), pair[0])))


def stats(db: sqlite3.Connection, by: Literal["source", "author"]) -> list[Row]:
    rows = []
    for name, counts in statuses(db, by).items():
        row: Row = {by: name, "total": counts.total()}
        row |= {status: counts[status] for status in ("addressed", "not_addressed", "skipped")}
        if by == "source":
            row["addressed_rate"] = f"{counts['addressed'] / counts.total():.1%}"
        rows.append(row)
    return rows


def repeats(db: sqlite3.Connection, least: int) -> list[list[Finding]]:
    """Dismissed findings of one file that are alike, most frequent first."""
    dismissed = select(db, f"{DISMISSED} AND path IS NOT NULL ORDER BY path, {_OLDEST}")
    by_path = (list(group) for _, group in groupby(dismissed, attrgetter("path")))
    clusters = (cluster for group in by_path for cluster in _clusters(group))
    return sorted((cluster for cluster in clusters if len(cluster) >= least), key=len, reverse=True)


def commonest_reason(cluster: list[Finding]) -> str | None:
    reasons = Counter(filter(None, (finding.reason for finding in cluster)))
    return reasons.most_common(1)[0][0] if reasons else None


def patterns(db: sqlite3.Connection, least: int) -> list[Row]:
    return [
        {
            "path": cluster[0].path,
            "body_sample": _sample(cluster[0].body or ""),
            "occurrences": len(cluster),
            "reason": commonest_reason(cluster),
        }
        for cluster in repeats(db, least)
    ]


def _sample(body: str) -> str:
    return body[:_SAMPLE_CHARS] + "..." * (len(body) > _SAMPLE_CHARS)


def _clusters(findings: list[Finding]) -> list[list[Finding]]:
    """Each joins the first cluster whose first member is like it."""
    texts = [(finding.words or "").split() for finding in findings]
    index = similarity.LikenessIndex(texts)
    clusters: list[list[Finding]] = []
    for finding, words in zip(findings, texts, strict=True):
        if matches := index.matches(words):
            clusters[matches[0][0]].append(finding)
        else:
            index.add(frozenset(words))
            clusters.append([finding])
    return clusters


def dismissed(db: sqlite3.Connection, scope: Scope) -> list[Row]:
    """As in the old tool, this takes in fixed findings that had no thread to resolve."""
    where = f"({DISMISSED} OR status = 'addressed' AND type IS NOT NULL) AND {IN_SCOPE}"
    fields = "path line body status reply skip_reason author type comment_id"
    return [_row(f, fields) for f in select(db, f"{where} ORDER BY path, line, {_OLDEST}", *scope)]


def read_question(source: str, threshold: float) -> Question:
    hint = 'Give one object, as in {"path": "app.py", "body": "Handle the empty list."}.'
    if not 0 <= threshold <= 1:
        raise InvalidInput("bad_threshold", f"{threshold} is no threshold", "Give one from 0 to 1.")
    first, *others = JsonFile(source, "bad_json", hint, "body").values
    if others or not isinstance(first.value, dict):
        raise first.error("it must hold one JSON object")
    asked = first.read_as(Question)
    return Question(structs.slashed(asked.path), asked.body)


def find_similar(
    db: sqlite3.Connection, scope: Scope, asked: Question, threshold: float
) -> Row | None:
    words = similarity.words(asked.body)
    where = f"path = ? AND {DISMISSED} AND {IN_SCOPE} ORDER BY {_OLDEST}"
    scored = (
        (similarity.similarity(words, (finding.words or "").split()), finding)
        for finding in select(db, where, asked.path, *scope)
    )
    score, best = max(scored, key=lambda pair: pair[0], default=(0.0, None))
    if best is None or score < threshold or not score:
        return None
    return _row(best, "path line body status reply author") | {"similarity": score}


def _row(finding: Finding, fields: str) -> Row:
    row = {field: getattr(finding, field) for field in fields.split()}
    return row | {"reply": finding.reply or finding.skip_reason}

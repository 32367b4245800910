"""Things in a pull request that need an answer, but have no thread on GitHub.

They are the findings that bots bury in review bodies and in the conversation, and people's
review summaries.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import NamedTuple

from gitreview.analytics.keys import SUMMARY as SUMMARY
from gitreview.forge import bots, wording
from gitreview.forge.github import wire
from gitreview.forge.github.api import Snapshot
from gitreview.forge.ledger import key_of
from gitreview.git import preferences
from gitreview.model.ids import derived_id

UNPARSED = "unparsed_section"


class Buried(NamedTuple):
    key: str
    """Its origin id."""
    container: wire.Review | wire.Remark
    created: datetime
    source: str
    type: str
    finding: bots.Finding
    warning: str | None = None

    @property
    def commit(self) -> str | None:
        commit = self.container.commit if isinstance(self.container, wire.Review) else None
        return commit.oid if commit else None

    @property
    def lines(self) -> tuple[int, int] | None:
        line = self.finding.line
        return None if line is None else (line, max(line, self.finding.end_line or line))


def own_bots() -> dict[str, str]:
    """The user's `review.github.bot` settings, each `LOGIN` or `LOGIN=SOURCE`."""
    pairs = (value.lower().partition("=") for value in preferences.settings("review.github.bot"))
    return {login.strip().removesuffix("[bot]"): name.strip() or "bot" for login, _, name in pairs}


def source_of(text: wire.Text, extra: Mapping[str, str]) -> str:
    return bots.source_of(text.login, text.author.kind == "Bot" if text.author else None, extra)


def buried_in(snapshot: Snapshot, extra: Mapping[str, str]) -> list[Buried]:
    found: list[Buried] = []
    for review in snapshot.reviews:
        if review.submitted_at and not review.is_pending and wording.unmarked(review.body):
            if (source := source_of(review, extra)) == "human":
                summary = bots.Finding(body=wording.unmarked(review.body))
                found.append(
                    Buried(key_of(review), review, review.submitted_at, source, SUMMARY, summary)
                )
            else:
                found += _parsed(review, review.submitted_at, source)
    inline = _inline_titles(snapshot, extra)
    for remark in snapshot.remarks:
        if (source := source_of(remark, extra)) != "human":
            # A summary may repeat what the bot also said on the lines.
            listed = _parsed(remark, remark.created_at, source)
            found += (b for b in listed if (source, b.finding.path, b.finding.title) not in inline)
    return found


def _parsed(
    container: wire.Review | wire.Remark, created: datetime, source: str
) -> Iterator[Buried]:
    parsed = bots.parse_body(source, container.body)
    repeats: Counter[str] = Counter()

    def key(*parts: str | None) -> str:
        # Without line numbers, which change when a bot rewrites its comment.
        name = derived_id("f", *(part or "" for part in parts))
        repeats[name] += 1
        return f"{key_of(container)}/{name}/{repeats[name]}"

    for finding in parsed.findings:
        name = key(finding.type, finding.path, finding.key or finding.title or finding.body)
        yield Buried(name, container, created, source, finding.type, finding)
    for short in parsed.shortfalls:
        warning = f"{source} states {short.stated} under '{short.section}'"
        warning += f", but {short.found} could be read"
        raw = bots.Finding(body=f"{warning}. This is its own text:\n\n{short.raw}")
        yield Buried(
            key(UNPARSED, short.section), container, created, source, UNPARSED, raw, warning
        )


def _inline_titles(snapshot: Snapshot, extra: Mapping[str, str]) -> set[tuple[str, str, str]]:
    roots = ((t.path, t.public_comments[0]) for t in snapshot.threads if t.public_comments)
    return {
        (source, path, finding.title)
        for path, root in roots
        if (source := source_of(root, extra)) != "human"
        for finding in bots.parse_inline(source, root.body).findings
        if finding.title
    }

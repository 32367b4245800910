"""Things in a pull request that need an answer, but have no thread on the forge.

They are the findings that bots bury in review bodies and in the conversation, and people's
review summaries.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gitreview.analytics.keys import SUMMARY as SUMMARY
from gitreview.forge import bots, wording
from gitreview.forge.snapshot import Remark, Review, Snapshot, Text
from gitreview.git import preferences
from gitreview.model.ids import derived_id

UNPARSED = "unparsed_section"


class BodyFinding(NamedTuple):
    key: str
    """Its origin id."""
    container: Review | Remark
    source: str
    type: str
    finding: bots.Finding
    warning: str | None = None


def configured_bots() -> dict[str, str]:
    """The user's settings, each `LOGIN` or `LOGIN=SOURCE`."""
    values = (*preferences.settings("review.github.bot"), *preferences.settings("review.bot"))
    pairs = (value.lower().partition("=") for value in values)
    return {login.strip().removesuffix("[bot]"): name.strip() or "bot" for login, _, name in pairs}


def source_of(text: Text, own_bots: Mapping[str, str]) -> str:
    return bots.source_of(text.login, text.is_bot, own_bots)


def in_snapshot(snapshot: Snapshot, own_bots: Mapping[str, str]) -> list[BodyFinding]:
    found: list[BodyFinding] = []
    for review in snapshot.reviews:
        if not review.is_pending and wording.unmarked(review.body):
            if (source := source_of(review, own_bots)) == "human":
                summary = bots.Finding(body=wording.unmarked(review.body))
                found.append(BodyFinding(review.key, review, source, SUMMARY, summary))
            else:
                found += _parsed(review, source)
    inline = _inline_titles(snapshot, own_bots)
    for remark in snapshot.remarks:
        if (source := source_of(remark, own_bots)) != "human":
            # A summary may repeat what the bot also said on the lines.
            listed = _parsed(remark, source)
            found += (b for b in listed if (source, b.finding.path, b.finding.title) not in inline)
    return found


def _parsed(container: Review | Remark, source: str) -> Iterator[BodyFinding]:
    parsed = bots.parse_body(source, container.body)
    repeats: Counter[str] = Counter()

    def key(*parts: str | None) -> str:
        # Without line numbers, which change when a bot rewrites its comment.
        name = derived_id("f", *(part or "" for part in parts))
        repeats[name] += 1
        return f"{container.key}/{name}/{repeats[name]}"

    for finding in parsed.findings:
        name = key(finding.type, finding.path, finding.key or finding.title or finding.body)
        yield BodyFinding(name, container, source, finding.type, finding)
    for short in parsed.shortfalls:
        warning = f"{source} {short.complaint}"
        raw = bots.Finding(body=f"{warning}. This is its own text:\n\n{short.raw}")
        yield BodyFinding(key(UNPARSED, short.section), container, source, UNPARSED, raw, warning)


def _inline_titles(snapshot: Snapshot, own_bots: Mapping[str, str]) -> set[tuple[str, str, str]]:
    roots = ((t.path, t.public_comments[0]) for t in snapshot.threads if t.public_comments)
    return {
        (source, path, finding.title)
        for path, root in roots
        if (source := source_of(root, own_bots)) != "human"
        for finding in bots.parse_inline(source, root.body).findings
        if finding.title
    }

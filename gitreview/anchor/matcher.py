"""Judge the places that a passage may have gone to in one document."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gitreview.anchor import candidates, rewrite
from gitreview.anchor.diff import Diff
from gitreview.anchor.document import Document, overlap
from gitreview.anchor.likeness import Likeness, Passage, compare

MIN_CONTENT = 0.45
MIN_SCORE = 0.62
# Two separate places that score this close leave the answer in doubt.
MARGIN = 0.03
# From here on, other files are not searched for something better.
CONFIDENT = 0.8

# Added for the place that the diff points to, and for another in the same changed stretch.
DIFF_BONUS, GAP_BONUS = 0.12, 0.06
GAP_REACH = 200
# Added when a rare lead starts one line in each file, and the text is much alike.
LEAD_BONUS, LEAD_CONTENT, RARE_LINES = 0.2, 0.65, 20
# The least that a rewrite in place scores, and text that is unique both then and now.
REWRITE_SCORE, UNIQUE_SCORE = 0.82, 0.9
UNIQUE_TERMS = 3
# Without the old file, unique text may be a copy that was there all along.
UNPROVEN_SCORE, UNPROVEN_TERMS = 0.66, 6
# A rewrite that is less alike than this is shown whole, not by its closest lines.
CLOSE_CONTENT = 0.6
# Once a passage is seen to be cut from between its neighbours, only a near copy can be it.
CUT_CONTENT = 0.85


class Match(NamedTuple):
    path: str
    passage: Passage
    likeness: Likeness
    score: float
    in_place: bool = False
    """It stands between the same neighbours as the old passage did."""


def matches(passage: Passage, diff: Diff, path: str, *, whole: bool) -> list[Match]:
    """Every place in the diff's new document that could pass for the passage."""
    new = diff.new
    hole = rewrite.hole(passage, diff)
    was_cut = hole is not None and hole.old == passage.span
    found = []
    for span, bonus in _candidates(passage, diff).items():
        there = Passage(new, span)
        likeness = compare(passage, there)
        inside = hole is not None and overlap(span, hole.new)
        if likeness.content < (CUT_CONTENT if was_cut and not inside else MIN_CONTENT):
            continue
        score = likeness.total + (bonus if likeness.scope == 1 else bonus / 2)
        if likeness.content >= LEAD_CONTENT and _has_rare_lead(passage, there):
            score += LEAD_BONUS if whole else LEAD_BONUS / 2
        score = max(score, _floor_for_unique_text(passage, there, diff, whole=whole))
        found.append(Match(path, there, likeness, score))
    if hole and (span := rewrite.replacement(passage, diff, hole)):
        within = [match for match in found if overlap(match.passage.span, span)]
        found = [match for match in found if match not in within]
        found.append(_rewritten(passage, Passage(new, span), within, path, alone=was_cut))
    return found


def _candidates(passage: Passage, diff: Diff) -> dict[range, float]:
    """Spans to judge, each with a bonus for agreeing with the diff."""
    gap = diff.gap(passage.span, GAP_REACH, firm=True)
    spans = {
        span: GAP_BONUS if gap and overlap(span, gap.new) else 0.0
        for span in candidates.search(passage, diff.new)
    }
    if gap and (span := candidates.aligned(passage, diff, gap)):
        spans[span] = DIFF_BONUS
    if span := candidates.paired(passage, diff):
        spans[span] = DIFF_BONUS
    return spans


def _rewritten(
    passage: Passage, there: Passage, within: list[Match], path: str, *, alone: bool
) -> Match:
    """One match for a replacement, narrowed to the closest lines if some are close."""
    closest = max(within, key=lambda match: match.score, default=None)
    if closest and (closest.likeness.content >= CLOSE_CONTENT or not alone):
        span = closest.passage.span
        if alone:
            span = rewrite.widen(passage, there.document, span, there.span)
        there = Passage(there.document, span)
    floor = REWRITE_SCORE if alone else MIN_SCORE + 2 * MARGIN
    score = max(floor, closest.score if closest else 0)
    return Match(path, there, compare(passage, there), score, in_place=alone)


def _has_rare_lead(old: Passage, new: Passage) -> bool:
    return old.lead == new.lead and all(_leads_once(side) for side in (old, new))


def _leads_once(passage: Passage) -> bool:
    document = passage.document
    lines = min((document.by_word[word] for word in passage.lead), key=len, default=[])
    if len(lines) > RARE_LINES or rewrite.FILLER.issuperset(passage.lead):
        return False
    return sum(document.lead(line) == passage.lead for line in lines) == 1


def _floor_for_unique_text(old: Passage, new: Passage, diff: Diff, *, whole: bool) -> float:
    """Text that moved alone has lost its neighbours and scope, and is known by being unique."""
    if old.tokens != new.tokens or not (count := len(rewrite.terms(old.document, old.span))):
        return 0
    if not (_stands_once(old) and _stands_once(new)):
        return 0
    if not whole:
        return UNPROVEN_SCORE if count >= UNPROVEN_TERMS else 0
    if diff.same_file and (count >= UNIQUE_TERMS or old.scope == new.scope):
        return UNIQUE_SCORE
    return UNPROVEN_SCORE if count >= UNIQUE_TERMS else 0


def _stands_once(passage: Passage) -> bool:
    document = passage.document
    if len(passage.span) == 1:
        return document.is_unique(passage.flat)
    return document.flat.count(passage.flat) == 1


def contenders(found: Iterable[Match]) -> Iterator[Match]:
    """The best match at each separate place that scores nearly enough, best first."""
    seen: list[Match] = []
    for match in sorted(found, key=lambda match: -match.score):
        if match.score < MIN_SCORE - MARGIN:
            return
        span = match.passage.span
        if not any(m.path == match.path and overlap(m.passage.span, span) for m in seen):
            seen.append(match)
            yield match


def best_claim(match: Match, past: Document, besides: range = range(0)) -> Likeness | None:
    """Search back from a match: how well does the best other old passage explain it?"""
    spans = candidates.search(match.passage, past)
    claims = [compare(Passage(past, s), match.passage) for s in spans if not overlap(s, besides)]
    claims = [claim for claim in claims if claim.content >= MIN_CONTENT]
    return max(claims, key=lambda claim: claim.total, default=None)

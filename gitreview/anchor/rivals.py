"""Reasons to doubt a good match: another place is as good, or other old code explains it."""

from collections.abc import Callable, Iterable, Iterator

from gitreview.anchor import candidates
from gitreview.anchor.alignment import line_likeness
from gitreview.anchor.document import Document, overlap
from gitreview.anchor.likeness import Passage, compare, context
from gitreview.anchor.matcher import (
    CUT_CONTENT,
    MIN_CONTENT,
    REWRITE_CONTENT,
    UNIQUE_TERMS,
    UNPROVEN_TERMS,
    Match,
    Matcher,
)
from gitreview.model.text import CONTEXT_LINES

MIN_SCORE = 0.64
# Two separate places that score this close leave the answer in doubt. Scores that rest on an
# excerpt are rougher.
MARGIN, EXCERPT_MARGIN = 0.03, 0.07
# How many places are searched back from, which bounds the work on repetitive code.
MAX_CONTENDERS = 8


def winner(
    found: Iterable[Match], margin: float, is_claimed: Callable[[Match], bool]
) -> Match | None:
    """The best match that no other old code has a claim to, unless a second one comes close."""
    best = None
    seen: list[Match] = []
    for match in sorted(found, key=lambda match: -match.score):
        if match.score < (best.score - margin if best else MIN_SCORE):
            break
        span = match.passage.span
        if any(other.path == match.path and overlap(other.passage.span, span) for other in seen):
            continue
        if len(seen) == MAX_CONTENDERS:
            break
        seen.append(match)
        if not is_claimed(match):
            if best:
                return None
            best = match
    return best


def best_claim(match: Match, past: Document, besides: range) -> float:
    """Search back from a match: how well does the best other old passage explain it?"""
    there, best, exact = match.passage, 0.0, match.likeness.content == 1
    for span in candidates.search(there, past):
        rival = Passage(past, span)
        if overlap(span, besides):
            continue
        # A rival did not turn into the passage's very text, nor change if its own is still there.
        if rival.flat != there.flat and (exact or _lives_on(rival, there.document)):
            continue
        likeness = compare(rival, there)
        if likeness.content >= MIN_CONTENT:
            best = max(best, likeness.total)
    return best


def _lives_on(passage: Passage, new: Document) -> bool:
    old = passage.document
    keys = [old.keys[line] for line in passage.span if old.keys[line]]
    return all(len(new.by_key.get(key, ())) >= len(old.by_key[key]) for key in keys)


def is_copy(home: Matcher, match: Match, *, settled: bool) -> bool:
    """The passage's neighbours are still around its old place, and a match is only its like.

    Unless the old place is `settled`, it may itself be the copy, and must fit better to count.
    """
    if home.hole is None or (match.joined and match.diff.same_file):
        return False
    old, new, place = home.passage, match.passage, Passage(home.diff.new, home.hole.new)
    if match.diff.same_file and (home.whole or overlap(new.span, place.span)):
        return False
    rewritten = match.diff.same_file and home.heir
    if not settled and (rewritten or context(old, new) >= context(old, place)):
        return False
    # Lines that move leave their neighbours behind, so a match with copies of them is a twin.
    if not home.whole and any(line in home.links for line in _neighbours_at(old, new, 1)):
        return True
    if match.diff.same_file or len(home.hole.old) > len(old.span) + CONTEXT_LINES:
        return False
    # Any file may gain the same import or call, so a move takes company or telling text.
    if any(line not in home.links for line in _neighbours_at(old, new, REWRITE_CONTENT)):
        return False
    least = CUT_CONTENT if home.whole else 1
    is_whole_block = home.whole and len(old.span) > 1 and match.likeness.content == 1
    terms = UNIQUE_TERMS if is_whole_block else UNPROVEN_TERMS
    return match.likeness.content < least or len(old.terms) < terms


def _neighbours_at(old: Passage, new: Passage, least: float) -> Iterator[int]:
    """The old passage's nearest lines that also stand next to the new one."""
    for side in (Document.above, Document.below):
        i, j = (p.document.neighbour(side(p.document, p.span)) for p in (old, new))
        if i is None or j is None or not old.document.line_words(i):
            continue
        if line_likeness(old.document, i, new.document, j) >= least:
            yield i

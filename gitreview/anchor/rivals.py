"""Reasons to doubt a good match: another place is as good, or other old code explains it."""

from collections.abc import Callable, Iterable

from gitreview.anchor import candidates, matcher
from gitreview.anchor.alignment import line_likeness
from gitreview.anchor.document import Document, overlap
from gitreview.anchor.likeness import Passage, compare, neighbours
from gitreview.anchor.matcher import CUT_CONTENT, MIN_CONTENT, MIN_SCORE, Match, Matcher
from gitreview.model.text import CONTEXT_LINES

# Two separate places that score this close leave the answer in doubt.
MARGIN = 0.03
# How many places are searched back from, which bounds the work on repetitive code.
MAX_CONTENDERS = 8


def winner(found: Iterable[Match], is_claimed: Callable[[Match], bool]) -> Match | None:
    """The best match that no other old code has a claim to, unless a second one comes close."""
    best = None
    seen: list[Match] = []
    for match in sorted(found, key=lambda match: -match.score):
        if match.score < (best.score - MARGIN if best else MIN_SCORE):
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


def is_copy(home: Matcher, match: Match) -> bool:
    """The passage's neighbours are still around its old place, and another file has its like."""
    old, new, hole = home.passage, match.passage, home.hole
    if hole is None or match.diff.same_file or len(hole.old) > len(old.span) + CONTEXT_LINES:
        return False
    # Any file may gain the same import or call, so a move takes company or telling text.
    for i, j in neighbours(old, new):
        came_along = line_likeness(old.document, i, new.document, j) >= matcher.REWRITE_CONTENT
        if came_along and old.document.line_words(i) and i not in home.links:
            return False
    is_whole_block = len(old.span) > 1 and match.likeness.content == 1
    terms = matcher.UNIQUE_TERMS if is_whole_block else matcher.UNPROVEN_TERMS
    return match.likeness.content < CUT_CONTENT or len(old.terms) < terms

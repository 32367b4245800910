"""Reasons to doubt a good match: another place is as good, or other old code explains it."""

from collections.abc import Callable, Iterable

from gitreview.anchor import candidates
from gitreview.anchor.document import Document, overlap
from gitreview.anchor.likeness import Passage, compare, context
from gitreview.anchor.matcher import MIN_CONTENT, Match

MIN_SCORE = 0.62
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
    there, best = match.passage, 0.0
    for span in candidates.search(there, past):
        rival = Passage(past, span)
        if overlap(span, besides):
            continue
        # A rival whose own text is still in the file has not turned into different text.
        if rival.flat != there.flat and _lives_on(rival, there.document):
            continue
        likeness = compare(rival, there)
        if likeness.content >= MIN_CONTENT:
            best = max(best, likeness.total)
    return best


def _lives_on(passage: Passage, new: Document) -> bool:
    old = passage.document
    keys = [old.keys[line] for line in passage.span if old.keys[line]]
    return all(len(new.by_key.get(key, ())) >= len(old.by_key[key]) for key in keys)


def is_twin(passage: Passage, place: Passage, match: Passage) -> bool:
    """The passage's neighbours are still around its old place, and a match has copies of them.

    Lines that move leave their neighbours behind, so this match is part of similar code.
    """
    old, new = passage.document, match.document
    if context(passage, match) >= context(passage, place):
        return False
    for side in (Document.above, Document.below):
        i, j = old.neighbour(side(old, passage.span)), new.neighbour(side(new, match.span))
        if i is not None and j is not None and old.keys[i] == new.keys[j] and old.line_words(i):
            return True
    return False

"""Reduce commented lines to a passage worth matching, and a match back to full lines."""

from gitreview.anchor.candidates import balance
from gitreview.anchor.diff import Diff
from gitreview.anchor.document import Document
from gitreview.anchor.likeness import Passage
from gitreview.anchor.matcher import Match
from gitreview.anchor.origin import Origin

# Matching costs the square of the length, so a long range is followed by its beginning.
HEAD_LINES = 80
HEAD_CHARS = 4_000
# How many of a long range's last lines are tried in the search for its end.
TAIL_LINES = 10
# How much new code may come between commented lines that still count as one range.
PARTED_LINES = 30


def head(origin: Origin, old: Document) -> Passage:
    """The commented lines without blank ends, cut short if they are many."""
    span = (old.trim(origin.span) or origin.span)[:HEAD_LINES]
    while len(span) > 1 and old.size(span) > HEAD_CHARS:
        span = span[:-1]
    return Passage(old, old.trim(span) or span)


def full_span(origin: Origin, passage: Passage, found: Match) -> range:
    """All the lines that the commented ones became, given a match for their head."""
    match = found.passage
    old, new = passage.document, match.document
    above = passage.span.start - origin.span.start
    if origin.is_at(new.source, start := match.span.start - above):
        return range(start, start + origin.height)
    below = origin.span.start + origin.height - passage.span.stop
    if len(origin.span) < origin.height or old.trim(range(passage.span.stop, origin.span.stop)):
        span, below = range(match.span.start, _far_end(origin, match, below)), 0
    else:
        span = _with_kept_lines(passage, match.span, found.diff)
        span = balance(Passage(old, found.joined or passage.span), new, span)
    start, stop = span.start, span.stop
    while span.start - start < above and start > 0 and not new.keys[start - 1]:
        start -= 1
    while stop - span.stop < below and stop < len(new) and not new.keys[stop]:
        stop += 1
    return range(start, stop)


def _with_kept_lines(passage: Passage, span: range, diff: Diff) -> range:
    """Take in commented lines that new code has parted from the matched ones."""
    kept = [diff.pairs[i] for i in passage.span if diff.old.keys[i] and diff.is_firm(i)]
    if not any(line in span for line in kept):
        return span
    near = [j for j in kept if span.start - PARTED_LINES <= j < span.stop + PARTED_LINES]
    return range(min(span.start, *near), max(span[-1], *near) + 1)


def _far_end(origin: Origin, match: Passage, remaining: int) -> int:
    """Where a long range ends now, going by its last lines or by those that followed it."""
    new = match.document.source
    expected = match.span.stop + remaining
    landmarks = [(line, -distance) for distance, line in enumerate(origin.after)]
    if len(origin.span) == origin.height:
        last = reversed(origin.span[-TAIL_LINES:])
        own = [(origin.source.clipped[line], origin.span.stop - line) for line in last]
        landmarks = sorted(own + landmarks, key=lambda landmark: abs(landmark[1] - 1))
    for line, distance in landmarks:
        places = new.find([line]) if line.strip() else []
        if len(places) == 1 and 0 <= places[0] + distance - match.span.stop <= 2 * remaining:
            expected = places[0] + distance
            break
    return min(expected, len(new.lines))

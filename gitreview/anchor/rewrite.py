"""Recognise lines that were rewritten where they stood, as a fix for a comment does.

When the neighbours have stayed, the place says most of what there is to say. The text has only
to show that it is about the same things.
"""

from itertools import groupby

from rapidfuzz.distance import Indel

from gitreview.anchor.alignment import LINK_LIKENESS, Links, line_likeness
from gitreview.anchor.diff import Diff
from gitreview.anchor.document import Document, Gap
from gitreview.anchor.likeness import Passage, content, keeps_scope, ratio
from gitreview.anchor.words import FILLER, ROLES

# A replacement may be this many times as tall as what it replaces, plus a few lines.
GROWTH, EXTRA_LINES = 3, 12
MAX_HOLE_LINES = 300
MAX_TERMS = 200
# The share of its terms that a replacement must keep. Half of that will do with more to go by.
KEPT = 0.5
SAME_TERM = 0.8
# A neighbour that gains this many of a vanished passage's terms has taken it in.
JOINED_TERMS = 2
# The likeness from which lines have the same shape.
SAME_SHAPE = 0.4
# A line is a neighbour's if it is this much more like that neighbour, so many lines away at most.
CLEARLY, NEIGHBOURS = 0.2, 8


def hole(passage: Passage, diff: Diff, links: Links) -> Gap | None:
    """The passage and what stands in its place, between the nearest linked lines.

    Its old side is just the passage, unless lines next to that are beyond recognition too.
    """
    span = passage.span
    above = max((i for i in links if i < span.start), default=None)
    below = min((i for i in links if i >= span.stop), default=None)
    if above is None or below is None:
        return None
    # A line that was joined to a neighbour shares its new line with it.
    own = [links[i] for i in span if i in links]
    old = range(above + 1, below)
    new = range(min([links[above] + 1, *own]), max([links[below] - 1, *own]) + 1)
    if not diff.old.trim(old):
        return Gap(span, new)
    return Gap(diff.old.trim(old), diff.new.trim(new))


def replacement(passage: Passage, diff: Diff, links: Links, gap: Gap | None) -> range | None:
    """The lines that took over from the passage, unless they are unrelated to it."""
    new, alone = diff.new, gap is not None and gap.old == passage.span
    linked = sorted(links[i] for i in passage.span if i in links)
    lines = list(gap.new) if gap and alone else linked
    if not passage.tokens or len(lines) > MAX_HOLE_LINES:
        return None
    if gap and not lines and is_narrow(passage, gap):
        lines = _by_job(passage, new, gap)
    lines = [j for j in lines if new.keys[j] and not _is_anothers(passage, diff, links, j)]
    if not lines:
        return _absorber(passage, diff, links)
    if alone and all(diff.old.keys[line] for line in passage.span):
        parts = _paragraphs(lines)
        most = max(parts, key=lambda p: len(passage.terms & new.terms(range(p[0], p[-1] + 1))))
        lines = [j for part in parts if set(part) & set(linked) for j in part] or most
    there = Passage(new, range(lines[0], lines[-1] + 1))
    if len(there.span) > GROWTH * len(passage.span) + EXTRA_LINES:
        return None
    return there.span if _is_related(passage, there) else None


def _absorber(passage: Passage, diff: Diff, links: Links) -> range | None:
    """The line of a neighbour that has gained the passage's terms, as it does in a join."""
    for i in (passage.span.start - 1, passage.span.stop):
        if 0 <= i < len(diff.old) and (j := links.get(i)) is not None:
            gained = diff.new.line_terms(j) - diff.old.line_terms(i)
            if len(gained & passage.terms) >= JOINED_TERMS:
                return range(j, j + 1)
    return None


def is_narrow(passage: Passage, gap: Gap | None) -> bool:
    return gap is not None and max(map(len, gap)) <= len(passage.span) + NEIGHBOURS


def _by_job(passage: Passage, new: Document, gap: Gap) -> list[int]:
    """The new line with the passage's job, if just one line on each side of a gap has that job."""
    level = passage.document.indent(passage.span.start)

    def holders(document: Document, lines: range) -> list[int]:
        peers = (Passage(document, range(n, n + 1)) for n in lines if document.indent(n) == level)
        return [peer.span.start for peer in peers if peer.tokens and _same_job(passage, peer)]

    found = holders(new, gap.new)
    return found if len(found) == len(holders(passage.document, gap.old)) == 1 else []


def keeps_block(old: Passage, new: Passage, links: Links) -> bool:
    """The same block holds the new lines, though its head may have been edited or taken away."""
    unwrapped = len(new.scope) == len(old.scope) - 1 and set(new.scope) < set(old.scope)
    if unwrapped and old.span.start in links:
        return True
    head = links.get(old.document.parent(old.span.start), -1)
    # A line such as `} else {` counts as inside the block that it ends, and its heir may not.
    heads = (head, new.document.parent(head)) if old.flat.startswith("}") else (head,)
    return (head >= 0 and new.document.parent(new.span.start) in heads) or keeps_scope(old, new)


def _is_anothers(passage: Passage, diff: Diff, links: Links, line: int) -> bool:
    """Whether a new line is other old code that has moved here."""
    old, new, span = diff.old, diff.new, passage.span
    if new.keys[line] in old.keys[span.start : span.stop] or not new.line_words(line):
        return False
    if diff.is_unique(new.keys[line]):
        return True
    least = max(LINK_LIKENESS, *(line_likeness(old, i, new, line) for i in span)) + CLEARLY
    for i in (*old.above(span)[:NEIGHBOURS], *old.below(span)[:NEIGHBOURS]):
        if (likeness := line_likeness(old, i, new, line)) >= least:
            heir = links.get(i, diff.pairs.get(i))
            if heir is None or line_likeness(old, i, new, heir) < likeness:
                return True
    return False


def _paragraphs(lines: list[int]) -> list[list[int]]:
    """Runs of consecutive lines. A fix often comes with new code, set off by a blank line."""
    runs = groupby(enumerate(lines), key=lambda item: item[1] - item[0])
    return [[line for _, line in run] for _, run in runs]


def widen(passage: Passage, new: Document, span: range, bounds: range) -> range:
    """Take in the lines of a replacement that got terms which the closest lines lack."""
    missing = passage.terms - new.terms(span)
    lines = [*span, *(j for j in bounds if missing & new.line_terms(j))]
    return range(min(lines), max(lines) + 1)


def _is_related(old: Passage, new: Passage) -> bool:
    if old.flat == new.flat:
        return True
    before, after = old.terms, new.terms
    level = old.document.indent(old.span.start) == new.document.indent(new.span.start)
    statement = level and len(old.span) == 1
    if not before:
        if old.words and FILLER.issuperset(old.words):
            # `pass` or `return None` is about nothing, so nothing is unrelated to it.
            return statement and old.flat.endswith((":", "{")) == new.flat.endswith((":", "{"))
        return ratio(old.tokens, new.tokens) >= SAME_SHAPE or (statement and _same_job(old, new))
    kept = _kept(before, after)
    # Among many new terms, one or two old ones turn up by chance.
    if (kept >= KEPT and len(after) <= GROWTH * (len(before) + 1)) or (
        statement and _same_job(old, new)
    ):
        return True
    return kept >= KEPT / 2 and (content(old, new) >= SAME_SHAPE or _keeps_own_name(old, new))


def _keeps_own_name(old: Passage, new: Passage) -> bool:
    """A whole name lives on that the lines around had no use for."""
    span = old.span
    around = range(span.start - NEIGHBOURS, span.start), range(span.stop, span.stop + NEIGHBOURS)
    own = set(old.names).difference(FILLER, *map(old.document.names_in, around))
    return not own.isdisjoint(new.names)


def _same_job(old: Passage, new: Passage) -> bool:
    """Both return, both test, or both begin with the same name."""
    first = old.tokens[0]
    return first == new.tokens[0] and (first in ROLES or (first.isalnum() and first not in FILLER))


def _kept(before: set[str], after: set[str]) -> float:
    """The share of terms that live on, a plural or a corrected spelling included."""
    old, new = sorted(before)[:MAX_TERMS], sorted(after)[:MAX_TERMS]
    kept = sum(
        term in after or any(Indel.normalized_similarity(term, other) >= SAME_TERM for other in new)
        for term in old
    )
    return kept / len(old)

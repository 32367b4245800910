"""Recognise lines that were rewritten where they stood, as a fix for a comment does.

When the neighbours have stayed, the place says most of what there is to say. The text has only
to show that it is about the same things.
"""

import re
from itertools import groupby

from rapidfuzz.distance import Indel

from gitreview.anchor.diff import Diff, Gap
from gitreview.anchor.document import WORD, Document
from gitreview.anchor.likeness import Passage, content, keeps_scope, ratio

# How many other lines may have been rewritten along with the commented ones, on each side.
REACH = 4
# A replacement may be this many times as tall as what it replaces, plus a few lines.
GROWTH, EXTRA_LINES = 3, 12
MAX_HOLE_LINES = 300
MAX_TERMS = 200
# How alike an edited neighbour must be, and how far into a hole it is looked for.
HEIR_CONTENT, MAX_HEIRS = 0.5, 20
# The share of its terms that a replacement must keep, alone or among other rewritten lines.
KEPT_ALONE, KEPT_AMONG_OTHERS = 0.25, 0.5
SAME_TERM = 0.8
# The token likeness asked of lines that hold only numbers and punctuation.
SAME_SHAPE = 0.4

# Words that any two pieces of code or English may share.
FILLER = frozenset(
    """
    a an and are as async at await be bool break by case catch class const continue def do elif else
    end err except false final finally fn for from func function get if import in int is it let new
    nil none not null of on or pass private public raise return self static str string that the then
    this throw to true try var void was we while with yield
    """.split()  # noqa: SIM905
)
# A statement that starts with one of these has the same job whatever follows.
ROLES = frozenset({"return", "raise", "throw", "yield", "if", "elif", "while", "except", "catch"})
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\WA-Z\d_]+")


def terms(document: Document, span: range) -> set[str]:
    """What some lines are about: the parts of their names, without filler and numbers."""
    words = (word for line in span for word in WORD.findall(document.lines[line]))
    return {part.lower() for word in words for part in _PART.findall(word)} - FILLER


def hole(passage: Passage, diff: Diff) -> Gap | None:
    """The passage and what stands in its place, between neighbours that stayed.

    Its old side is just the passage, unless lines next to that are beyond recognition too.
    """
    gap = diff.gap(passage.span, REACH, firm=False)
    if gap is None:
        return None
    firm = diff.is_firm(gap.old.start - 1), diff.is_firm(gap.old.stop)
    if not (any(firm) if diff.same_file else all(firm)):
        return None
    old, new, span = diff.old.trim(gap.old), diff.new.trim(gap.new), passage.span
    if not old:
        return Gap(span, gap.new)
    above = diff.old.neighbour(range(span.start - 1, old.start - 1, -1))
    if above is not None and (j := _heir(passage, diff, above, Gap(old, new))) is not None:
        old, new = range(span.start, old.stop), range(j + 1, new.stop)
    below = diff.old.neighbour(range(span.stop, old.stop))
    backwards = Gap(old[::-1], new[::-1])
    if below is not None and (j := _heir(passage, diff, below, backwards)) is not None:
        old, new = range(old.start, span.stop), range(new.start, j)
    return Gap(old, diff.new.trim(new))


def _heir(passage: Passage, diff: Diff, line: int, gap: Gap) -> int | None:
    """The line of a gap that is an edited neighbour, and no more like the passage."""
    neighbour = Passage(diff.old, range(line, line + 1))
    position = gap.old.index(line)
    ranks = []
    for index, j in enumerate(gap.new[:MAX_HEIRS]):
        there = Passage(diff.new, range(j, j + 1))
        likeness = content(neighbour, there)
        rivals = (content(Passage(diff.old, range(i, i + 1)), there) for i in passage.span)
        if likeness >= HEIR_CONTENT and all(likeness >= rival for rival in rivals):
            ranks.append((-likeness, abs(index - position), j))
    return min(ranks)[2] if ranks else None


def replacement(passage: Passage, diff: Diff, gap: Gap) -> range | None:
    """The lines of a hole that took over from the passage, unless they are unrelated to it."""
    if not passage.tokens or len(gap.new) > MAX_HOLE_LINES:
        return None
    new = diff.new
    own = {diff.old.keys[line] for line in passage.span}
    lines = [j for j in gap.new if new.keys[j] in own or not _came_from_elsewhere(diff, j)]
    lines = [j for j in lines if new.keys[j]]
    if not lines:
        return None
    if gap.old != passage.span:
        return _share_of(passage, diff, gap, lines)
    if "" not in own:
        lines = max(_paragraphs(lines), key=lambda part: _kinship(passage, new, part))
    span = range(lines[0], lines[-1] + 1)
    if len(span) > GROWTH * len(passage.span) + EXTRA_LINES:
        return None
    return span if _is_related(passage, Passage(new, span)) else None


def _paragraphs(lines: list[int]) -> list[list[int]]:
    """Runs of consecutive lines. A fix often comes with new code, set off by a blank line."""
    runs = groupby(enumerate(lines), key=lambda item: item[1] - item[0])
    return [[line for _, line in run] for _, run in runs]


def _kinship(passage: Passage, new: Document, lines: list[int]) -> tuple[bool, bool, int]:
    there = Passage(new, range(lines[0], lines[-1] + 1))
    shared = terms(passage.document, passage.span) & terms(new, there.span)
    return bool(shared) and keeps_scope(passage, there), passage.flat in there.flat, len(shared)


def widen(passage: Passage, new: Document, span: range, bounds: range) -> range:
    """Take in the lines of a replacement that got terms which the closest lines lack."""
    missing = terms(passage.document, passage.span) - terms(new, span)
    lines = [*span, *(j for j in bounds if missing & terms(new, range(j, j + 1)))]
    return range(min(lines), max(lines) + 1)


def _came_from_elsewhere(diff: Diff, line: int) -> bool:
    return bool(diff.new.line_words(line)) and diff.is_unique(diff.new.keys[line])


def _is_related(old: Passage, new: Passage) -> bool:
    before, after = terms(old.document, old.span), terms(new.document, new.span)
    level = old.document.indent(old.span.start) == new.document.indent(new.span.start)
    statement = level and len(old.span) == 1
    if not before:
        if old.words and FILLER.issuperset(old.words):
            # `pass` or `return None` is about nothing, so nothing is unrelated to it.
            return statement and _opens_block(old) == _opens_block(new)
        return ratio(old.tokens, new.tokens) >= SAME_SHAPE or (statement and _same_job(old, new))
    return (statement and _same_job(old, new)) or _kept(before, after) >= KEPT_ALONE


def _same_job(old: Passage, new: Passage) -> bool:
    """Both return, both test, or both begin with the same name."""
    first = old.tokens[0]
    return first == new.tokens[0] and (
        first in ROLES or (first in old.words and first not in FILLER)
    )


def _opens_block(passage: Passage) -> bool:
    return passage.flat.endswith((":", "{"))


def _share_of(passage: Passage, diff: Diff, gap: Gap, lines: list[int]) -> range | None:
    """Of several lines rewritten together, those that got the terms only the passage had."""
    others = terms(diff.old, range(gap.old.start, passage.span.start))
    others |= terms(diff.old, range(passage.span.stop, gap.old.stop))
    own = terms(diff.old, passage.span) - others
    heirs = [j for j in lines if own & terms(diff.new, range(j, j + 1))]
    if not heirs or passage.scope != diff.new.scope(heirs[0])[: len(passage.scope)]:
        return None
    span = range(heirs[0], heirs[-1] + 1)
    return span if _kept(own, terms(diff.new, span)) >= KEPT_AMONG_OTHERS else None


def _kept(before: set[str], after: set[str]) -> float:
    """The share of terms that live on, a plural or a corrected spelling included."""
    old, new = sorted(before)[:MAX_TERMS], sorted(after)[:MAX_TERMS]
    kept = sum(
        term in after or any(Indel.normalized_similarity(term, other) >= SAME_TERM for other in new)
        for term in old
    )
    return kept / len(old)

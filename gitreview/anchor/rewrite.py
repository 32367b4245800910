"""Recognise lines that were rewritten where they stood, as a fix for a comment does.

When the neighbours have stayed, the place says most of what there is to say. The text has only
to show that it is about the same things.
"""

import re

from rapidfuzz.distance import Indel

from gitreview.anchor.diff import Diff, Gap
from gitreview.anchor.document import WORD, Document
from gitreview.anchor.likeness import Passage

# How many other lines may have been rewritten along with the commented ones, on each side.
REACH = 4
# A replacement may be this many times as tall as what it replaces, plus a few lines.
GROWTH, EXTRA_LINES = 3, 12
MAX_TERMS = 200
# The share of its terms that a replacement must keep, alone or among other rewritten lines.
KEPT_ALONE, KEPT_AMONG_OTHERS = 0.2, 0.5
SAME_TERM = 0.8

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
    """The passage and what stands in its place, between neighbours that stayed."""
    gap = diff.gap(passage.span, REACH, firm=False)
    if gap is None or not (diff.is_firm(gap.old.start - 1) or diff.is_firm(gap.old.stop)):
        return None
    return Gap(diff.old.trim(gap.old), diff.new.trim(gap.new))


def replacement(passage: Passage, diff: Diff, gap: Gap) -> range | None:
    """The lines of a hole that took over from the passage, unless they are unrelated to it."""
    old, new = diff.old, diff.new
    if not passage.tokens or len(gap.new) > GROWTH * len(gap.old) + EXTRA_LINES:
        return None
    own = {old.keys[line] for line in passage.span}
    lines = [j for j in gap.new if new.keys[j] in own or not _came_from_elsewhere(diff, j)]
    lines = [j for j in lines if new.keys[j]]
    if not lines:
        return None
    if gap.old != passage.span:
        return _share_of(passage, diff, gap, lines)
    span = range(lines[0], lines[-1] + 1)
    return span if _is_related(passage, Passage(new, span)) else None


def widen(passage: Passage, new: Document, span: range, bounds: range) -> range:
    """Take in the lines of a replacement that got terms which the closest lines lack."""
    missing = terms(passage.document, passage.span) - terms(new, span)
    lines = [*span, *(j for j in bounds if missing & terms(new, range(j, j + 1)))]
    return range(min(lines), max(lines) + 1)


def _came_from_elsewhere(diff: Diff, line: int) -> bool:
    key = diff.new.keys[line]
    return bool(diff.new.line_words(line)) and diff.old.is_unique(key) and diff.new.is_unique(key)


def _is_related(old: Passage, new: Passage) -> bool:
    if not old.words:
        return bool(set(old.tokens) & set(new.tokens)) and len(new.span) <= len(old.span)
    before, after = terms(old.document, old.span), terms(new.document, new.span)
    level = old.document.indent(old.span.start) == new.document.indent(new.span.start)
    if not before:
        # `pass` or `return None` is about nothing, so nothing is unrelated to it.
        return level and len(old.span) == 1
    if level and len(old.span) == 1 and old.words[0] in ROLES and old.words[:1] == new.words[:1]:
        return True
    return _kept(before, after) >= KEPT_ALONE


def _share_of(passage: Passage, diff: Diff, gap: Gap, lines: list[int]) -> range | None:
    """Of several lines rewritten together, those that got the terms only the passage had."""
    others = terms(diff.old, range(gap.old.start, passage.span.start))
    others |= terms(diff.old, range(passage.span.stop, gap.old.stop))
    own = terms(diff.old, passage.span) - others
    heirs = [j for j in lines if own & terms(diff.new, range(j, j + 1))]
    if not heirs or passage.scope != diff.new.scope(heirs[0])[-len(passage.scope) or None :]:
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

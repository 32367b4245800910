"""How much two passages are alike: in their text, their neighbours and what encloses them."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

from rapidfuzz.distance import Indel, LCSseq

from gitreview.anchor.document import Document, Key
from gitreview.anchor.outline import LEAD_WORDS

CONTENT_WEIGHT, CONTEXT_WEIGHT, SCOPE_WEIGHT = 0.5, 0.3, 0.2
# Punctuation is much the same in any two statements.
WORD_WEIGHT = 0.75
# Code is often added on one side of a passage, which should not count much against it.
BETTER_SIDE_WEIGHT = 0.65
# Fewer words than this agree by chance, and whatever is left in a file ends up at its edge.
TELLING_WORDS = 4
EDGE_LIKENESS = 0.5


class Passage:
    """Some lines of a document."""

    def __init__(self, document: Document, span: range) -> None:
        self.document = document
        self.span = span
        self.tokens = document.tokens(span)
        self.words = document.words(span)

    @cached_property
    def names(self) -> list[str]:
        return self.document.names_in(self.span)

    @cached_property
    def lead(self) -> Key:
        return sum(map(self.document.lead, self.span[:LEAD_WORDS]), ())[:LEAD_WORDS]

    @cached_property
    def terms(self) -> set[str]:
        return self.document.terms(self.span)

    @cached_property
    def above(self) -> list[str]:
        return self.document.context(self.document.above(self.span))

    @cached_property
    def below(self) -> list[str]:
        return self.document.context(self.document.below(self.span))

    @cached_property
    def scope(self) -> list[Key]:
        return self.document.scope(self.span.start)

    @property
    def flat(self) -> str:
        return "".join(self.document.keys[self.span.start : self.span.stop])


class Likeness(NamedTuple):
    """Each part runs from 0 to 1."""

    content: float
    context: float
    scope: float

    @property
    def total(self) -> float:
        rest = CONTEXT_WEIGHT * self.context + SCOPE_WEIGHT * self.scope
        return CONTENT_WEIGHT * self.content + rest


def compare(old: Passage, new: Passage) -> Likeness:
    whole = old.document.source.has_top
    scope = _scope(old.scope, new.scope) if whole else _partial_scope(old, new)
    return Likeness(content(old, new), context(old, new), scope)


def context(old: Passage, new: Passage) -> float:
    source = old.document.source
    sides = [
        _side(old.above, new.above, complete=source.has_top),
        _side(old.below, new.below, complete=source.has_end),
    ]
    known = [side for side in sides if side is not None] or [0.0]
    return BETTER_SIDE_WEIGHT * max(known) + (1 - BETTER_SIDE_WEIGHT) * min(known)


def neighbours(old: Passage, new: Passage) -> list[tuple[int, int]]:
    """The nearest lines above the two passages, and the nearest below, where both have one."""
    sides = Document.above, Document.below
    pairs = ([p.document.neighbour(side(p.document, p.span)) for p in (old, new)] for side in sides)
    return [(i, j) for i, j in pairs if i is not None and j is not None]


def keeps_scope(old: Passage, new: Passage) -> bool:
    """All that enclosed the passage still does. It may have been wrapped in more."""
    return set(old.scope) <= set(new.scope)


def content(old: Passage, new: Passage) -> float:
    tokens = ratio(old.tokens, new.tokens)
    if not old.words:
        return tokens
    words = ratio(old.words, new.words)
    words = (words + ratio(old.names, new.names)) / 2
    if old.lead == new.lead and new.words:
        # The same statement with arguments added or dropped: half forgive the difference.
        shorter = min(len(old.words), len(new.words))
        words = (words + LCSseq.similarity(old.words, new.words) / shorter) / 2
    return WORD_WEIGHT * words + (1 - WORD_WEIGHT) * tokens


def ratio(a: Sequence[Hashable], b: Sequence[Hashable]) -> float:
    return Indel.normalized_similarity(a, b)


def _side(old: list[str], new: list[str], *, complete: bool) -> float | None:
    """None if the old side holds no words to go by."""
    if not old:
        return EDGE_LIKENESS if complete and not new else None
    likeness = ratio(old, new[: len(old)])
    return likeness if complete else likeness * min(1, len(old) / TELLING_WORDS)


def _scope(old: list[Key], new: list[Key]) -> float:
    return ratio([" ".join(lead) for lead in old], [" ".join(lead) for lead in new])


def _partial_scope(old: Passage, new: Passage) -> float:
    """An excerpt shows the nearest scopes at most."""
    level = old.document.indent(old.span.start) == new.document.indent(new.span.start)
    if not old.scope:
        return float(level)
    return (level + _scope(old.scope, new.scope[: len(old.scope)])) / 2

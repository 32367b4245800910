"""The places that a passage may have gone to in one document.

`scoring` judges them where the whole old file is known, and `evidence` where it is not.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

from gitreview.anchor import candidates, rewrite
from gitreview.anchor.diff import Diff
from gitreview.anchor.document import overlap
from gitreview.anchor.likeness import Likeness, Passage, content

MIN_CONTENT, MIN_SCORE = 0.45, 0.64

# A rewrite counts as this much alike at least, so that its place decides how it scores.
REWRITE_CONTENT = 0.6
# So many terms make unique text telling in its own file, and in another.
UNIQUE_TERMS, UNPROVEN_TERMS = 3, 6
# Once a passage is seen to be cut from between its neighbours, only a near copy can be it.
CUT_CONTENT = 0.85


class Match(NamedTuple):
    path: str
    passage: Passage
    likeness: Likeness
    score: float
    diff: Diff
    in_place: bool = False
    """It stands between the same neighbours as the old passage did."""
    joined: range | None = None
    """The old lines that it is made of, if the passage is only one of them."""


class Matcher(ABC):
    """Finds the places for one passage in the new document of one diff."""

    def __init__(self, passage: Passage, diff: Diff, path: str) -> None:
        self.passage, self.diff, self.path = passage, diff, path
        self.gap = diff.gap(passage.span)
        self.links = diff.links(passage.span, self.gap)
        self.hole = rewrite.hole(passage, diff, self.links)
        self.place = self.hole.new if self.hole and self.hole.old == passage.span else None
        """What now stands between the passage's own neighbours, if they are still there."""
        self.heir = rewrite.replacement(passage, diff, self.links, self.hole)
        linked = [self.links[line] for line in passage.span if line in self.links]
        self.linked = range(min(linked), max(linked) + 1) if linked else range(0)
        self._siblings = _sibling_likeness(passage)

    def matches(self, hits: list[range]) -> list[Match]:
        """The places worth keeping, among those that a search hit and those the diff suggests."""
        spans = [*hits, *[self.linked] * (len(self.linked) == len(self.passage.span))]
        places = (Passage(self.diff.new, span) for span in dict.fromkeys(map(self._clip, spans)))
        found = [match for new in places if (match := self._judge(new))]
        if not self.heir or not self._trusts(Passage(self.diff.new, self.heir)):
            return found
        within = [match for match in found if overlap(match.passage.span, self.heir)]
        linked = [match for match in within if overlap(match.passage.span, self.linked)]
        closest = max(linked or within, key=lambda match: match.score, default=None)
        if closest and closest.joined:
            return found
        span = _narrow(self.passage, self.heir, closest, alone=self.place is not None)
        rewritten = self._rewritten(Passage(self.diff.new, span), closest)
        own = self.passage.span
        if not self.linked and span.start == self.links.get(own.start - 1):
            rewritten = rewritten._replace(joined=range(own.start - 1, own.stop))
        return [*(match for match in found if match not in within), rewritten]

    @abstractmethod
    def _judge(self, new: Passage) -> Match | None:
        """Score a place, unless it is not worth keeping."""

    @abstractmethod
    def _rewritten(self, new: Passage, closest: Match | None) -> Match:
        """Score what replaced the passage. `closest` is the best match within that."""

    def _trusts(self, heir: Passage) -> bool:
        return True

    def _is_in_place(self, span: range) -> bool:
        return self.place is not None and overlap(span, self.place)

    def _clip(self, span: range) -> range:
        place = self.place if self.place and overlap(span, self.place) else span
        return range(max(span.start, place.start), min(span.stop, place.stop))

    def _joined(self, new: Passage, text: float) -> Passage | None:
        """The passage and its neighbours, if the new lines were put together from them."""
        wide = candidates.widened(self.passage, new) if text < CUT_CONTENT else None
        return wide if wide and content(wide, new) >= max(text, REWRITE_CONTENT) else None


def _narrow(passage: Passage, lines: range, closest: Match | None, *, alone: bool) -> range:
    """Of a replacement that also adds code, the part that is much like the passage."""
    if closest is None:
        return lines
    span = closest.passage.span
    if not alone:
        return span
    if closest.likeness.content < REWRITE_CONTENT or len(span) < len(lines) <= len(passage.span):
        return lines
    if closest.passage.lead == passage.lead and closest.likeness.content >= CUT_CONTENT:
        return span
    return rewrite.widen(passage, closest.passage.document, span, lines)


def _sibling_likeness(passage: Passage) -> float:
    """How like the passage its own neighbours are. In a table, any row is much like any other."""
    old, span = passage.document, passage.span
    spans = (range(span.start + d, span.stop + d) for d in (-2, -1, 1, 2))
    others = (s for s in spans if s.start >= 0 and s.stop <= len(old) and not overlap(s, span))
    return max((content(passage, Passage(old, other)) for other in others), default=0)


def stands_once(passage: Passage) -> bool:
    document = passage.document
    if len(passage.span) == 1:
        return document.is_unique(passage.flat)
    return document.flat.count(passage.flat) == 1

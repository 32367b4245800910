"""Judge the places that a passage may have gone to in one document."""

from typing import NamedTuple

from gitreview.anchor import candidates, rewrite
from gitreview.anchor.diff import Diff
from gitreview.anchor.document import FILLER, overlap
from gitreview.anchor.likeness import (
    CONTENT_WEIGHT,
    SCOPE_WEIGHT,
    Likeness,
    Passage,
    compare,
    content,
    keeps_scope,
)

MIN_CONTENT = 0.45

# Added for the place that the diff points to, and for another in the same changed stretch.
DIFF_BONUS, GAP_BONUS = 0.14, 0.06
# Added when a rare lead starts one line in each file, and the text is much alike.
LEAD_BONUS, LEAD_CONTENT, RARE_LINES = 0.2, 0.65, 20
# A rewrite counts as this much alike at least, so that its place decides how it scores.
REWRITE_CONTENT = 0.6
# The least that text scores which is unique both then and now.
UNIQUE_SCORE = 0.9
UNIQUE_TERMS = 3
# Text with this few terms needs this much of its context.
SLIGHT_TERMS, SLIGHT_CONTEXT = 2, 0.5
# Without the old file, unique text may be a copy that was there all along.
UNPROVEN_SCORE, UNPROVEN_TERMS = 0.66, 6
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


class Matcher:
    """Scores the places for one passage in the new document of one diff."""

    def __init__(self, passage: Passage, diff: Diff, path: str, *, whole: bool) -> None:
        self.passage, self.diff, self.path = passage, diff, path
        self.whole = whole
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
        spans = self._candidates(hits).items()
        found = [match for span, bonus in spans if (match := self._judge(span, bonus))]
        lines = self.heir
        if not lines:
            return found
        within = [match for match in found if overlap(match.passage.span, lines)]
        linked = [match for match in within if overlap(match.passage.span, self.linked)]
        closest = max(linked or within, key=lambda match: match.score, default=None)
        if closest and closest.joined:
            return found
        return [*(m for m in found if m not in within), *self._rewritten(lines, closest)]

    def _candidates(self, hits: list[range]) -> dict[range, float]:
        """Spans to judge, each with a bonus for agreeing with the diff."""
        passage, gap = self.passage, self.gap
        spans = {span: GAP_BONUS if gap and overlap(span, gap.new) else 0.0 for span in hits}
        if len(self.linked) == len(passage.span):
            spans[self.linked] = DIFF_BONUS
        return spans

    def _judge(self, span: range, bonus: float) -> Match | None:
        in_place = self.place is not None and overlap(span, self.place)
        if in_place and self.place:
            span = range(max(span.start, self.place.start), min(span.stop, self.place.stop))
        old, new = self.passage, Passage(self.diff.new, span)
        text = content(old, new)
        if text < CUT_CONTENT and (joined := self._joined(new, text, bonus)):
            return joined
        if text < MIN_CONTENT or (not in_place and self._is_stranger(new, text)):
            return None
        likeness = compare(old, new)
        score = likeness.total + (bonus if likeness.scope == 1 else bonus / 2)
        named = likeness.content >= LEAD_CONTENT and _has_rare_lead(old, new)
        if named and (self.whole or self.diff.same_file):
            score += LEAD_BONUS if self.whole else LEAD_BONUS / 2
        elif not (in_place and keeps_scope(old, new)) and self._could_be_anywhere(new, likeness):
            return None
        return Match(self.path, new, likeness, max(score, self._floor(new)), self.diff)

    def _joined(self, new: Passage, text: float, bonus: float) -> Match | None:
        """Lines that were put together from the passage and its neighbours."""
        old = self.passage
        wide = candidates.widened(old, new)
        if wide is None or content(wide, new) < max(text, REWRITE_CONTENT):
            return None
        if _is_taken(wide, self.diff, new) or (self.place is not None and not self._is_near(new)):
            return None
        if any(self.links.get(line, -1) in new.span for line in wide.span):
            bonus = DIFF_BONUS
        likeness = compare(wide, new)
        # An excerpt may have no neighbours left over to confirm it.
        floor = UNPROVEN_SCORE if len(wide.terms & new.terms) >= UNPROVEN_TERMS else 0
        score = max(likeness.total, floor) + bonus
        return Match(self.path, new, likeness, score, self.diff, joined=wide.span)

    def _rewritten(self, lines: range, closest: Match | None) -> list[Match]:
        alone = self.place is not None
        new = Passage(self.diff.new, _narrow(self.passage, lines, closest, alone=alone))
        likeness = compare(self.passage, new)
        kept = rewrite.keeps_block(self.passage, new, self.links)
        # With only an excerpt, slight text needs its neighbours unless it has words and its block.
        if not (self.whole or (kept and new.words)) and self._could_be_anywhere(new, likeness):
            return []
        score = likeness.total + DIFF_BONUS / 2
        # An excerpt may show no head of a block, and then only the indentation can agree.
        if kept and (self.whole or self.passage.scope or likeness.scope):
            score += DIFF_BONUS / 2 + CONTENT_WEIGHT * max(0, REWRITE_CONTENT - likeness.content)
            score += self.whole * SCOPE_WEIGHT * (1 - likeness.scope)
            if alone and likeness.content >= LEAD_CONTENT:
                score = max(score, UNPROVEN_SCORE)
        score = max(score, closest.score if closest else 0)
        return [Match(self.path, new, likeness, score, self.diff, in_place=alone)]

    def _is_near(self, new: Passage) -> bool:
        return self.place is not None and (
            abs(new.span.start - self.place.start) <= rewrite.NEIGHBOURS
        )

    def _is_stranger(self, new: Passage, text: float) -> bool:
        """Reasons to refuse a match that is away from the passage's old place."""
        if self._siblings >= text and self.passage.tokens != new.tokens:
            return True
        if self.place is not None:
            free = len(self.passage.span) == 1 and new.span.start not in self.links.values()
            if text < (REWRITE_CONTENT if free and self._is_near(new) else CUT_CONTENT):
                return True
        return _is_taken(self.passage, self.diff, new)

    def _could_be_anywhere(self, new: Passage, likeness: Likeness) -> bool:
        """Text with few terms, such as `return True`, needs its surroundings to agree."""
        old = self.passage
        count = len(old.terms)
        if self.whole:
            return count == 0 and likeness.scope < 1 and likeness.context < SLIGHT_CONTEXT
        agrees = likeness.context >= SLIGHT_CONTEXT and old.scope[:1] in ([], new.scope[:1])
        return count <= SLIGHT_TERMS and not agrees

    def _floor(self, new: Passage) -> float:
        """Text that moved alone has lost its neighbours and scope, and is known by being unique."""
        old = self.passage
        if old.tokens != new.tokens or not (_stands_once(old) and _stands_once(new)):
            return 0
        count = len(old.terms)
        if not self.whole:
            least = UNIQUE_TERMS if self.diff.same_file else UNPROVEN_TERMS
            return UNPROVEN_SCORE if count >= least else 0
        if self.diff.same_file and (count >= UNIQUE_TERMS or (count and old.scope == new.scope)):
            return UNIQUE_SCORE
        return UNPROVEN_SCORE if count >= UNIQUE_TERMS else 0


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


def _is_taken(passage: Passage, diff: Diff, there: Passage) -> bool:
    """The diff has good reason to say that most of these lines are other old lines."""

    def is_taken(line: int) -> bool:
        source = diff.sources.get(line)
        if source is None or source in passage.span or not diff.is_firm(source):
            return False
        scope = diff.old.scope(source)
        # A run that reaches a line found nowhere else cannot be a coincidence.
        keys = (diff.old.keys[i] for i in diff.run(source) if 0 <= i < len(diff.old))
        return scope == diff.new.scope(line)[: len(scope)] and any(map(diff.is_unique, keys))

    lines = [line for line in there.span if diff.new.keys[line]] or there.span
    return 2 * sum(map(is_taken, lines)) > len(lines)


def _has_rare_lead(old: Passage, new: Passage) -> bool:
    """`def parse` names one thing, but any code may come to test for or return the same name."""
    if old.lead != new.lead or rewrite.ROLES.intersection(old.lead[:1]):
        return False
    return all(_leads_once(side) for side in (old, new))


def _leads_once(passage: Passage) -> bool:
    document = passage.document
    lines = min((document.by_name[word] for word in passage.lead), key=len, default=[])
    if len(lines) > RARE_LINES or FILLER.issuperset(passage.lead):
        return False
    return sum(document.lead(line) == passage.lead for line in lines) == 1


def _stands_once(passage: Passage) -> bool:
    document = passage.document
    if len(passage.span) == 1:
        return document.is_unique(passage.flat)
    return document.flat.count(passage.flat) == 1

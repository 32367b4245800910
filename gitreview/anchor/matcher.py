"""Judge the places that a passage may have gone to in one document."""

from typing import NamedTuple

from gitreview.anchor import candidates, rewrite
from gitreview.anchor.diff import Diff
from gitreview.anchor.document import FILLER, overlap
from gitreview.anchor.likeness import Likeness, Passage, compare, content, neighbours

MIN_CONTENT, MIN_SCORE = 0.45, 0.64

# Added for the place that the diff points to, and for another in the same changed stretch.
DIFF_BONUS, GAP_BONUS = 0.14, 0.06
# Added when a rare lead starts one line in each file, and the text is much alike.
LEAD_BONUS, LEAD_CONTENT, RARE_LINES = 0.2, 0.65, 20
# A rewrite counts as this much alike at least, so that its place decides how it scores.
REWRITE_CONTENT = 0.6
# The least that text scores which is unique both then and now.
UNIQUE_SCORE = 0.9
UNIQUE_TERMS = 3
# In another file, unique text may be a copy that would have been written anyway.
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

    def _trusts(self, heir: Passage) -> bool:
        """If the neighbours were rewritten too, they must be few, or one must still be there."""
        if self.place is not None or rewrite.is_narrow(self.passage, self.hole):
            return True
        return any(self.links.get(i) == j for i, j in neighbours(self.passage, heir))

    def _is_in_place(self, span: range) -> bool:
        return self.place is not None and overlap(span, self.place)

    def _clip(self, span: range) -> range:
        place = self.place if self.place and overlap(span, self.place) else span
        return range(max(span.start, place.start), min(span.stop, place.stop))

    def _judge(self, new: Passage) -> Match | None:
        old = self.passage
        text = content(old, new)
        bonus = GAP_BONUS if self.gap and overlap(new.span, self.gap.new) else 0
        if new.span == self.linked and len(new.span) == len(old.span):
            bonus = DIFF_BONUS
        if wide := self._joined(new, text):
            if any(self.links.get(line, -1) in new.span for line in wide.span):
                bonus = DIFF_BONUS
            likeness = compare(wide, new)
            floor = UNPROVEN_SCORE if len(wide.terms & new.terms) >= UNPROVEN_TERMS else 0
            score = max(likeness.total, floor) + bonus
            return Match(self.path, new, likeness, score, self.diff, joined=wide.span)
        expected = new.span == self.linked or self._is_in_place(new.span)
        if text < MIN_CONTENT or (not expected and self._is_stranger(new, text)):
            return None
        likeness = compare(old, new)
        score = likeness.total + (bonus if rewrite.keeps_block(old, new, self.links) else bonus / 2)
        if text >= LEAD_CONTENT and _has_rare_lead(old, new):
            score += LEAD_BONUS
        return Match(self.path, new, likeness, max(score, self._floor(new)), self.diff)

    def _joined(self, new: Passage, text: float) -> Passage | None:
        """The passage and its neighbours, if the new lines were put together from them."""
        wide = candidates.widened(self.passage, new) if text < CUT_CONTENT else None
        return wide if wide and content(wide, new) >= max(text, REWRITE_CONTENT) else None

    def _rewritten(self, new: Passage, closest: Match | None) -> Match:
        likeness = compare(self.passage, new)
        score = likeness.total + DIFF_BONUS / 2
        if rewrite.keeps_block(self.passage, new, self.links):
            lifted = likeness._replace(content=max(likeness.content, REWRITE_CONTENT), scope=1)
            score = lifted.total + DIFF_BONUS
        score = max(score, closest.score if closest else 0)
        return Match(self.path, new, likeness, score, self.diff, in_place=self.place is not None)

    def _is_stranger(self, new: Passage, text: float) -> bool:
        """Reasons to refuse a match that is away from the passage's old place."""
        if self._siblings >= text and self.passage.tokens != new.tokens:
            return True
        if self.place is not None:
            is_near = abs(new.span.start - self.place.start) <= rewrite.NEIGHBOURS
            if text < (REWRITE_CONTENT if is_near else CUT_CONTENT):
                return True
        return _is_taken(self.passage, self.diff, new)

    def _floor(self, new: Passage) -> float:
        """Text that moved alone has lost its neighbours and scope, and is known by being unique."""
        old = self.passage
        is_telling = old.tokens == new.tokens and len(old.terms) >= UNIQUE_TERMS
        if not (is_telling and stands_once(old) and stands_once(new)):
            return 0
        return UNIQUE_SCORE if self.diff.same_file else UNPROVEN_SCORE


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


def stands_once(passage: Passage) -> bool:
    document = passage.document
    if len(passage.span) == 1:
        return document.is_unique(passage.flat)
    return document.flat.count(passage.flat) == 1

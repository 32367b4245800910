"""Judge the places that a passage may have gone to in one document."""

from typing import NamedTuple

from gitreview.anchor import candidates, rewrite
from gitreview.anchor.diff import Diff
from gitreview.anchor.document import overlap
from gitreview.anchor.likeness import Likeness, Passage, compare, content, keeps_scope

MIN_CONTENT = 0.45

# Added for the place that the diff points to, and for another in the same changed stretch.
DIFF_BONUS, GAP_BONUS = 0.12, 0.06
GAP_REACH = 200
# Added when a rare lead starts one line in each file, and the text is much alike.
LEAD_BONUS, LEAD_CONTENT, RARE_LINES = 0.2, 0.65, 20
# The least that a rewrite in place scores, and text that is unique both then and now.
REWRITE_SCORE, UNIQUE_SCORE = 0.82, 0.9
UNIQUE_TERMS = 3
# The least that a rewrite scores when the lines next to it are beyond recognition.
SHARED_SCORE = 0.68
# Text with this few terms needs this much of its context.
SLIGHT_TERMS, SLIGHT_CONTEXT = 2, 0.5
# Without the old file, unique text may be a copy that was there all along.
UNPROVEN_SCORE, UNPROVEN_TERMS = 0.66, 6
# A rewrite that is less alike than this is shown whole, not by its closest lines.
CLOSE_CONTENT = 0.6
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


class Matcher:
    """Scores the places for one passage in the new document of one diff."""

    def __init__(self, passage: Passage, diff: Diff, path: str, *, whole: bool) -> None:
        self.passage, self.diff, self.path = passage, diff, path
        self.whole = whole
        self.hole = rewrite.hole(passage, diff)
        self.place = self.hole.new if self.hole and self.hole.old == passage.span else None
        """What now stands between the passage's own neighbours, if they are still there."""
        self._siblings = _sibling_likeness(passage)

    def matches(self) -> list[Match]:
        spans = _candidates(self.passage, self.diff).items()
        found = [match for span, bonus in spans if (match := self._judge(span, bonus))]
        lines = self.hole and rewrite.replacement(self.passage, self.diff, self.hole)
        if not lines:
            return found
        within = [match for match in found if overlap(match.passage.span, lines)]
        closest = max(within, key=lambda match: match.score, default=None)
        return [*(m for m in found if m not in within), self._rewritten(lines, closest)]

    def _judge(self, span: range, bonus: float) -> Match | None:
        in_place = self.place is not None and overlap(span, self.place)
        if in_place and self.place:
            span = range(max(span.start, self.place.start), min(span.stop, self.place.stop))
        old, new = self.passage, Passage(self.diff.new, span)
        likeness = compare(old, new)
        if likeness.content < MIN_CONTENT or (not in_place and self._is_stranger(new, likeness)):
            return None
        score = likeness.total + (bonus if likeness.scope == 1 else bonus / 2)
        named = likeness.content >= LEAD_CONTENT and _has_rare_lead(old, new)
        if named and (self.whole or self.diff.same_file):
            score += LEAD_BONUS if self.whole else LEAD_BONUS / 2
        elif not (in_place and keeps_scope(old, new)) and self._could_be_anywhere(new, likeness):
            return None
        return Match(self.path, new, likeness, max(score, self._floor(new)), self.diff)

    def _rewritten(self, lines: range, closest: Match | None) -> Match:
        alone = self.place is not None
        new = Passage(self.diff.new, _narrow(self.passage, lines, closest, alone=alone))
        score = max(REWRITE_SCORE if alone else SHARED_SCORE, closest.score if closest else 0)
        return Match(self.path, new, compare(self.passage, new), score, self.diff, in_place=alone)

    def _is_stranger(self, new: Passage, likeness: Likeness) -> bool:
        """Reasons to refuse a match that is away from the passage's old place."""
        if self._siblings >= likeness.content and self.passage.tokens != new.tokens:
            return True
        if self.place is not None and likeness.content < CUT_CONTENT:
            return True
        return _is_taken(self.passage, self.diff, new)

    def _could_be_anywhere(self, new: Passage, likeness: Likeness) -> bool:
        """Text with few terms, such as `return True`, needs its surroundings to agree."""
        old = self.passage
        count = len(rewrite.terms(old.document, old.span))
        if self.whole:
            return count == 0 and likeness.scope < 1 and likeness.context < SLIGHT_CONTEXT
        agrees = likeness.context >= SLIGHT_CONTEXT and old.scope[:1] in ([], new.scope[:1])
        return count <= SLIGHT_TERMS and not agrees

    def _floor(self, new: Passage) -> float:
        """Text that moved alone has lost its neighbours and scope, and is known by being unique."""
        old = self.passage
        if old.tokens != new.tokens or not (_stands_once(old) and _stands_once(new)):
            return 0
        count = len(rewrite.terms(old.document, old.span))
        if not self.whole:
            return UNPROVEN_SCORE if count >= UNPROVEN_TERMS else 0
        if self.diff.same_file and (count >= UNIQUE_TERMS or (count and old.scope == new.scope)):
            return UNIQUE_SCORE
        return UNPROVEN_SCORE if count >= UNIQUE_TERMS else 0


def _candidates(passage: Passage, diff: Diff) -> dict[range, float]:
    """Spans to judge, each with a bonus for agreeing with the diff."""
    gap = diff.gap(passage.span, GAP_REACH, firm=True)
    spans = {
        span: GAP_BONUS if gap and overlap(span, gap.new) else 0.0
        for span in candidates.search(passage, diff.new)
    }
    if gap and (span := candidates.aligned(passage, diff, gap)):
        spans[span] = DIFF_BONUS
    if span := candidates.paired(passage, diff):
        spans[span] = DIFF_BONUS
    return spans


def _narrow(passage: Passage, lines: range, closest: Match | None, *, alone: bool) -> range:
    """Of a replacement that also adds code, the part that is much like the passage."""
    if closest is None:
        return lines
    span = closest.passage.span
    if not alone:
        return span
    if closest.likeness.content < CLOSE_CONTENT or len(span) < len(lines) <= len(passage.span):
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
    return old.lead == new.lead and all(_leads_once(side) for side in (old, new))


def _leads_once(passage: Passage) -> bool:
    document = passage.document
    lines = min((document.by_word[word] for word in passage.lead), key=len, default=[])
    if len(lines) > RARE_LINES or rewrite.FILLER.issuperset(passage.lead):
        return False
    return sum(document.lead(line) == passage.lead for line in lines) == 1


def _stands_once(passage: Passage) -> bool:
    document = passage.document
    if len(passage.span) == 1:
        return document.is_unique(passage.flat)
    return document.flat.count(passage.flat) == 1

"""Score places for a passage when the whole old file is known."""

from gitreview.anchor import rewrite
from gitreview.anchor.diff import Diff
from gitreview.anchor.document import overlap
from gitreview.anchor.likeness import Passage, compare, content, neighbours
from gitreview.anchor.matcher import (
    CUT_CONTENT,
    MIN_CONTENT,
    REWRITE_CONTENT,
    UNIQUE_TERMS,
    UNPROVEN_TERMS,
    Match,
    Matcher,
    stands_once,
)
from gitreview.anchor.words import FILLER, ROLES

# Added for the place that the diff points to, and for another in the same changed stretch.
DIFF_BONUS, GAP_BONUS = 0.14, 0.06
# Added when a rare lead starts one line in each file, and the text is much alike.
LEAD_BONUS, LEAD_CONTENT, RARE_LINES = 0.2, 0.65, 20
# The least that text scores which is unique both then and now.
UNIQUE_SCORE = 0.9
# In another file, unique text may be a copy that would have been written anyway.
UNPROVEN_SCORE = 0.66


class FileMatcher(Matcher):
    def _trusts(self, heir: Passage) -> bool:
        """If the neighbours were rewritten too, they must be few, or one must still be there."""
        if self.place is not None or rewrite.is_narrow(self.passage, self.hole):
            return True
        return any(self.links.get(i) == j for i, j in neighbours(self.passage, heir))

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
    if old.lead != new.lead or ROLES.intersection(old.lead[:1]):
        return False
    return all(_leads_once(side) for side in (old, new))


def _leads_once(passage: Passage) -> bool:
    document = passage.document
    lines = min((document.by_name[word] for word in passage.lead), key=len, default=[])
    if len(lines) > RARE_LINES or FILLER.issuperset(passage.lead):
        return False
    return sum(document.lead(line) == passage.lead for line in lines) == 1

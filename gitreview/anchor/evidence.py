"""Score places for a passage when only its excerpt is known.

A few lines prove nothing, since sister code may always have had their like. So no one sign
decides. Each adds to the log-odds that a place is the right one, or takes from them.
"""

import re
from math import inf, log2

from gitreview.anchor.alignment import NEAR_LINES, line_likeness, telling
from gitreview.anchor.diff import Diff
from gitreview.anchor.document import FILLER, overlap
from gitreview.anchor.likeness import Likeness, Passage, compare, content
from gitreview.anchor.matcher import MIN_CONTENT, MIN_SCORE, Match, Matcher, stands_once
from gitreview.anchor.rewrite import NEIGHBOURS, ROLES
from gitreview.model.text import CONTEXT_LINES

# Log-odds of 0 give the least score that wins, and each unit adds `SCALE`.
PRIOR, SCALE = -1.3, 0.05
# A place so many lines from the old one is half way to being anywhere at all.
FAR_LINES = 20
SLIGHT_TERMS, MAX_TERMS = 2, 12

_CALLED = re.compile(r"\b(\w+)\s*\(")
_CONTROL = ROLES | {"else", "for", "switch", "try", "with"}


class ExcerptMatcher(Matcher):
    """`line` is where the passage began. `home` is for its own file, if this is another."""

    def __init__(self, passage: Passage, diff: Diff, path: str, line: int, home: Matcher | None):
        super().__init__(passage, diff, path)
        self._line, self._home = line, home

    def _trusts(self, heir: Passage) -> bool:
        return True

    def _judge(self, new: Passage) -> Match | None:
        text = content(self.passage, new)
        wide = self._joined(new, text)
        if wide is None and text < MIN_CONTENT and new.span != self.linked:
            return None
        return self._match(wide or self.passage, new)

    def _rewritten(self, new: Passage, closest: Match | None) -> Match:
        return self._match(self.passage, new)

    def _match(self, old: Passage, new: Passage) -> Match:
        likeness = compare(old, new)
        odds = sum(weight * size for weight, size in self._signs(old, new, likeness).values())
        score = MIN_SCORE + SCALE * (PRIOR + odds)
        in_place, joined = self._is_in_place(new.span), None if old is self.passage else old.span
        return Match(self.path, new, likeness, score, self.diff, in_place, joined)

    def _signs(self, old: Passage, new: Passage, like: Likeness) -> dict[str, tuple[float, float]]:
        """Each sign's weight and size. The weights were fitted together, and hold only together."""
        before, after, span = old.document, new.document, new.span
        text, edited, at_home = like.content, old.tokens != new.tokens, self.diff.same_file
        dropped, added = len(old.terms - new.terms), len(new.terms - old.terms)
        heir = self.heir is not None and overlap(span, self.heir)
        hole = self.hole if at_home else self._home.hole if self._home else None
        distance = abs(span.start - self._line) if at_home else inf
        near, far = 1 / (1 + distance / NEAR_LINES), 1 - 1 / (1 + distance / FAR_LINES)

        shown = _around(self.passage, CONTEXT_LINES)
        neighbours = [i for i in shown if i not in old.span and before.keys[i]]
        likes = (line_likeness(before, i, after, j) for i in neighbours for j in span[:3])
        known = set(before.names_in(shown)) - FILLER
        strange = set(new.names) - known - FILLER
        novel = set(after.names_in(_around(new, CONTEXT_LINES))) - known - FILLER - strange
        names = known.difference(old.names)
        missing = names.difference(after.names_in(_around(new, NEIGHBOURS)))
        declaration = _keeps_declaration(old, new)
        return {
            "text": (4.1, text**2),
            "telling text": (1.2, text * log2(1 + min(len(old.terms), MAX_TERMS))),
            "slight text in its context": (0.8, like.context * (len(old.terms) <= SLIGHT_TERMS)),
            "unique text": (0.6, at_home and not edited and stands_once(new)),
            "rewritten in place": (5.0, heir * (1 - text)),
            "joined": (2.6, old is not self.passage),
            "terms added": (1.1, log2(1 + added)),
            "terms swapped": (-1.2, log2(1 + min(dropped, added))),
            "rare new names": (-0.6, log2(1 + sum(1 / len(after.by_name[n]) for n in strange))),
            "same first token": (-0.8, old.tokens[:1] == new.tokens[:1]),
            "only a sibling": (-2.3, edited and self._siblings >= content(self.passage, new)),
            "like a neighbour": (-1.2, max(likes, default=0) if edited else 0),
            "same scope": (1.2, like.scope == 1),
            "other outer block": (-1.1, bool(old.scope) and old.scope[-1] not in new.scope),
            "same declaration": (1.3, declaration is True),
            "other declaration": (-3.0, declaration is False),
            "near, if aligned": (2.0, near if heir or overlap(span, self.linked) else -near),
            "far, in other context": (-3.1, far * (1 - like.context)),
            "far, with names missing": (-1.4, far * (len(missing) / len(names) if names else 0.5)),
            "far, with names swapped": (-0.7, far * log2(1 + min(len(missing), len(novel)))),
            "names gone": (-0.4, log2(1 + sum(n not in after.by_name for n in missing))),
            "another file": (-0.8, self._home is not None),
            "old place elsewhere": (-1.8, bool(hole and not (at_home and overlap(span, hole.new)))),
            "neighbours elsewhere": (-0.5, sum(_is_elsewhere(old, i, new) for i in neighbours)),
        }


def _around(passage: Passage, reach: int) -> range:
    span = passage.span
    return range(max(0, span.start - reach), min(len(passage.document), span.stop + reach))


def _is_elsewhere(old: Passage, line: int, new: Passage) -> float:
    """Up to 1, if a telling neighbour stands in just one place and not beside the new lines."""
    after, key = new.document, old.document.keys[line]
    side = after.above(new.span) if line < old.span.start else after.below(new.span)
    if key not in after.by_key or any(after.keys[j] == key for j in side[:NEIGHBOURS]):
        return 0
    return telling(old.document, line) / len(after.by_key[key])


def _keeps_declaration(old: Passage, new: Passage) -> bool | None:
    """Whether the function or class that an excerpt shows, if any, holds the new lines."""
    before, after, first = old.document, new.document, old.span.start
    names: set[str] = set()
    for line in [first] * before.opens_block(first) + before.heads(first):
        if _CONTROL.isdisjoint(before.names[line][:1]):
            called = _CALLED.findall(before.lines[line].lower().replace("_", ""))
            names.update(before.lead(line), called[:1])
    heads = (after.names[line] for line in after.heads(new.span.start))
    return not names.difference(FILLER, new.names, *heads) if names - FILLER else None

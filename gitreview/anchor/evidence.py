"""Score places for a passage when only its excerpt is known.

A few lines prove nothing, since sister code may always have had their like. So no one sign
decides. Each adds to the log-odds that a place is the right one, or takes from them.
"""

import re
from math import inf, log2

from gitreview.anchor.alignment import NEAR_LINES, line_likeness, telling
from gitreview.anchor.diff import Diff
from gitreview.anchor.document import overlap
from gitreview.anchor.likeness import Likeness, Passage, compare, content
from gitreview.anchor.matcher import MIN_CONTENT, MIN_SCORE, Match, Matcher, stands_once
from gitreview.anchor.outline import SCOPE_DEPTH
from gitreview.anchor.rewrite import NEIGHBOURS
from gitreview.anchor.words import CONTROL, FILLER
from gitreview.model.events import Landmarks
from gitreview.model.text import CONTEXT_LINES

# Log-odds of 0 give the least score that wins, and each unit adds `SCALE`.
PRIOR, SCALE = -1.3, 0.05
# A place so many lines from the old one is half way to being anywhere at all.
FAR_LINES = 20
# And one so many lines outside of where the file's growth would put it, half way to a surprise.
ASTRAY_LINES = 8
SLIGHT_TERMS, MAX_TERMS = 2, 12

Signs = dict[str, tuple[float, float]]
"""Each sign's weight and size. The weights were fitted together, and hold only together."""

_CALLED = re.compile(r"\b(\w+)\s*\(")


class ExcerptMatcher(Matcher):
    """`line` is where the passage began. `home` is for its own file, if this is another."""

    def __init__(
        self,
        passage: Passage,
        diff: Diff,
        path: str,
        line: int,
        landmarks: Landmarks | None,
        home: Matcher | None,
    ) -> None:
        super().__init__(passage, diff, path)
        self._line, self._landmarks, self._home = line, landmarks, home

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
        signs = self._signs(old, new, likeness) | self._landmark_signs(new)
        odds = sum(weight * size for weight, size in signs.values())
        score = MIN_SCORE + SCALE * (PRIOR + odds)
        in_place, joined = self._is_in_place(new.span), None if old is self.passage else old.span
        return Match(self.path, new, likeness, score, self.diff, in_place, joined)

    def _signs(self, old: Passage, new: Passage, like: Likeness) -> Signs:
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

    def _landmark_signs(self, new: Passage) -> Signs:
        """These correct the others, which must also do alone for a thread that has no landmarks."""
        if (then := self._landmarks) is None:
            return {}
        after, line = new.document, new.span.start
        was, now = set(then.declarations[:SCOPE_DEPTH]), set(after.declarations(line))
        declared = after.all_declarations
        is_swapped, is_gone = bool(was - now and now - was), not was <= declared.keys()
        key = self.passage.document.keys[self.passage.span.start]
        is_same, is_rarer = key == after.keys[line], len(after.by_key.get(key, ())) < then.copies
        # Unless lines were both added and removed, none has shifted by more than the file grew.
        low, high = sorted((self._line, self._line + len(after) - then.length))
        astray = max(0, low - line, line - high) if self.diff.same_file else inf
        return {
            "has landmarks": (-1.7, 1),
            "declaration kept": (1.2, max((1 / declared[name] for name in was & now), default=0)),
            "declaration swapped": (-2.2, is_swapped and not is_gone),
            "declaration renamed or deleted": (-0.6, is_swapped and is_gone),
            "same line, no copy gone": (1.7, is_same and not is_rarer),
            "same line, a copy gone": (-2.3, is_same and is_rarer),
            "shifted as the file grew": (1.3, 1 / (1 + astray / ASTRAY_LINES)),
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
        if CONTROL.isdisjoint(before.names[line][:1]):
            called = _CALLED.findall(before.lines[line].lower().replace("_", ""))
            names.update(before.lead(line), called[:1])
    heads = (after.names[line] for line in after.heads(new.span.start))
    return not names.difference(FILLER, new.names, *heads) if names - FILLER else None

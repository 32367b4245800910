"""Pair the lines of two documents by a patience diff of their keys."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from gitreview.anchor import alignment
from gitreview.anchor.document import Document, Gap
from gitreview.anchor.origin import Origin

# Each round is linear, so limiting the rounds bounds the whole diff.
ROUNDS = 6
SLIDE_LINES = 5
# A run of equal lines with this many words is unlikely to be chance.
FIRM_WORDS = 4
# How many lines of a run are read to judge it.
RUN_SAMPLE = 20
# How far a firm pair is looked for, and how many lines on each side of a span are aligned.
GAP_REACH, LINK_REACH = 200, 8


class Diff:
    """Which old lines are which new ones."""

    def __init__(self, old: Document, new: Document, *, same_file: bool) -> None:
        self.old, self.new = old, new
        self.same_file = same_file
        """The new document is the old one's file, not just one its code may have gone to."""
        self.pairs: dict[int, int] = {}
        # The file's edges pair like lines, where they are known.
        if same_file and old.source.has_top:
            self.pairs[-1] = -1
        if same_file and old.source.has_end:
            self.pairs[len(old)] = len(new)
        self._pair_lines()

    def _pair_lines(self) -> None:
        gaps = [Gap(range(len(self.old)), range(len(self.new)))]
        for _ in range(ROUNDS):
            gaps = [smaller for gap in gaps for smaller in self._split(gap)]

    def _split(self, gap: Gap) -> Iterator[Gap]:
        anchors = _longest_rising(self._unique_pairs(gap))
        if not anchors:
            self._slide(self._shrink(gap))
            return
        self.pairs.update(anchors)
        i, j = gap.old.start, gap.new.start
        for next_i, next_j in [*anchors, (gap.old.stop, gap.new.stop)]:
            if i < next_i or j < next_j:
                rest = self._shrink(Gap(range(i, next_i), range(j, next_j)))
                if rest.old and rest.new and self._is_closed(rest):
                    yield rest
                else:
                    self._slide(rest)
            i, j = next_i + 1, next_j + 1

    def _is_closed(self, gap: Gap) -> bool:
        """Whether paired lines bound it. In another file, none do at its ends."""
        return gap.old.start - 1 in self.pairs and gap.old.stop in self.pairs

    def _unique_pairs(self, gap: Gap) -> list[tuple[int, int]]:
        old = self.old.keys
        counts = Counter(old[gap.old.start : gap.old.stop])
        pairs = []
        for i in gap.old:
            if counts[old[i]] == 1 and old[i].strip("()[]{}"):
                places = self.new.by_key.get(old[i], [])
                at = bisect_left(places, gap.new.start)
                inside = [j for j in places[at : at + 2] if j in gap.new]
                if len(inside) == 1:
                    pairs.append((i, inside[0]))
        return pairs

    def _shrink(self, gap: Gap) -> Gap:
        """Pair the equal lines that continue the runs on either side."""
        old, new = gap
        while old and new and old.start - 1 in self.pairs and self._pair(old[0], new[0]):
            old, new = old[1:], new[1:]
        while old and new and old.stop in self.pairs and self._pair(old[-1], new[-1]):
            old, new = old[:-1], new[:-1]
        return Gap(old, new)

    def _pair(self, i: int, j: int) -> bool:
        equal = self.old.keys[i] == self.new.keys[j]
        if equal:
            self.pairs[i] = j
        return equal

    def _slide(self, gap: Gap) -> None:
        """Move a pure deletion or insertion up until it ends on a blank line, if it can.

        Otherwise a removed method would hand its `@property` on to the next one.
        """
        keys, block = (self.old.keys, gap.old) if gap.old else (self.new.keys, gap.new)
        if bool(gap.old) == bool(gap.new) or not self._is_closed(gap) or not keys[block[0]]:
            return
        steps = 0
        while keys[block[-1] - steps]:
            steps += 1
            i, j = gap.old.start - steps, gap.new.start - steps
            if steps > SLIDE_LINES or i < 0 or self.pairs.get(i) != j:
                return
            if keys[block.start - steps] != keys[block.stop - steps]:
                return
        for step in range(1, steps + 1):
            del self.pairs[gap.old.start - step]
        for step in range(1, steps + 1):
            self.pairs[gap.old.stop - step] = gap.new.stop - step

    @cached_property
    def sources(self) -> dict[int, int]:
        """The pairs, from new to old."""
        return {j: i for i, j in self.pairs.items()}

    def run(self, line: int) -> range:
        """The old lines around a paired one that were carried over with it, up to a sample."""
        shift = self.pairs[line] - line
        start = stop = line
        while line - start < RUN_SAMPLE and self.pairs.get(start - 1) == start - 1 + shift:
            start -= 1
        while stop - line < RUN_SAMPLE and self.pairs.get(stop) == stop + shift:
            stop += 1
        return range(start, stop)

    def is_firm(self, line: int) -> bool:
        """Whether a line is paired for a reason. Diffs also pair stray `else:` and `}` lines."""
        if line not in self.pairs:
            return False
        run = self.run(line)
        if run.start < 0 or run.stop > len(self.old) or len(self.old.names_in(run)) >= FIRM_WORDS:
            return True
        return any(self.is_unique(self.old.keys[i]) for i in run if self.old.line_words(i))

    def is_unique(self, key: str) -> bool:
        return self.old.is_unique(key) and self.new.is_unique(key)

    def gap(self, span: range) -> Gap | None:
        """What lies between the nearest firmly paired lines outside a span, blank ones aside."""

        def holds(line: int) -> bool:
            return self.is_firm(line) and not (
                0 <= line < len(self.old) and not self.old.keys[line]
            )

        above = next(filter(holds, range(span.start - 1, span.start - GAP_REACH, -1)), None)
        below = next(filter(holds, range(span.stop, span.stop + GAP_REACH)), None)
        if above is None or below is None:
            return None
        return Gap(range(above + 1, below), range(self.pairs[above] + 1, self.pairs[below]))

    def links(self, span: range, gap: Gap | None) -> dict[int, int]:
        """The pairs in and around a span, with those of edited lines."""
        if gap is None:
            return {i: self.pairs[i] for i in span if self.is_firm(i)}
        first, stop = span.start - LINK_REACH, span.stop + LINK_REACH
        lines = range(max(first, gap.old.start), min(stop, gap.old.stop))
        links = {gap.old.start - 1: gap.new.start - 1, gap.old.stop: gap.new.stop}
        if len(gap.new) <= 2 * GAP_REACH:
            links |= alignment.within(self.old, self.new, gap, lines)
        return links


class ExcerptDiff(Diff):
    """An excerpt has too few lines to be diffed, so it is aligned with the place most like it."""

    def __init__(self, origin: Origin, old: Document, new: Document, *, same_file: bool) -> None:
        self._origin = origin
        super().__init__(old, new, same_file=same_file)

    def _pair_lines(self) -> None:
        self.pairs |= alignment.site(self._origin, self.old, self.new, same_file=self.same_file)

    def is_firm(self, line: int) -> bool:
        return line in self.pairs

    def links(self, span: range, gap: Gap | None) -> dict[int, int]:
        return self.pairs


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The most pairs that are in the same order on both sides."""
    tops: list[int] = []
    ends: list[int] = []
    previous: list[int] = []
    for index, (_, j) in enumerate(pairs):
        pile = bisect_left(tops, j)
        previous.append(ends[pile - 1] if pile else -1)
        tops[pile : pile + 1] = [j]
        ends[pile : pile + 1] = [index]
    chosen = []
    index = ends[-1] if ends else -1
    while index >= 0:
        chosen.append(pairs[index])
        index = previous[index]
    return chosen[::-1]

"""Pair the lines of two documents by a patience diff of their keys."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from gitreview.anchor.document import Document

# Each round is linear, so limiting the rounds bounds the whole diff.
ROUNDS = 6
# Old lines times new lines, up to which a stretch with no unique line is aligned exhaustively.
EXHAUSTIVE_CELLS = 4_000_000
# How far past an excerpt's last paired line its other lines are looked for.
OPEN_REACH = 20
SLIDE_LINES = 5
# A run of equal lines with this many words is unlikely to be chance.
FIRM_WORDS = 4
# How many lines of a run are read to judge it.
RUN_SAMPLE = 20


class Gap(NamedTuple):
    """Old lines and the new lines that stand in their place."""

    old: range
    new: range


class Diff:
    """Which old lines are which new ones. The old document may be only an excerpt."""

    def __init__(
        self, old: Document, new: Document, frame: Gap | None = None, *, same_file: bool
    ) -> None:
        """A `frame` is a gap around which all the old lines are known to stand unchanged."""
        self.old, self.new = old, new
        self.same_file = same_file
        """The new document is the old one's file, not just one its code may have gone to."""
        self._frame = frame
        self.pairs: dict[int, int] = {}
        # The file's edges pair like lines, where they are known.
        if same_file and old.source.has_top:
            self.pairs[-1] = -1
        if same_file and old.source.has_end:
            self.pairs[len(old)] = len(new)
        gaps = [frame or Gap(range(len(old)), range(len(new)))]
        if frame:
            for i in range(frame.old.start):
                self.pairs[i] = i - frame.old.start + frame.new.start
            for i in range(frame.old.stop, len(old)):
                self.pairs[i] = i - frame.old.stop + frame.new.stop
        for _ in range(ROUNDS):
            gaps = [smaller for gap in gaps for smaller in self._split(gap)]

    def _split(self, gap: Gap) -> Iterator[Gap]:
        anchors = _longest_rising(self._unique_pairs(gap))
        if not anchors:
            self._align(self._shrink(gap))
            return
        self.pairs.update(anchors)
        i, j = gap.old.start, gap.new.start
        for next_i, next_j in [*anchors, (gap.old.stop, gap.new.stop)]:
            if i < next_i or j < next_j:
                rest = self._shrink(Gap(range(i, next_i), range(j, next_j)))
                if rest.old and rest.new and self._is_closed(rest):
                    yield rest
                else:
                    self._align(rest)
            i, j = next_i + 1, next_j + 1

    def _is_closed(self, gap: Gap) -> bool:
        """Whether paired lines bound it. At an end of an excerpt, none do."""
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

    def _align(self, gap: Gap) -> None:
        if not gap.old or not gap.new:
            self._slide(gap)
            return
        if not self._is_closed(gap):
            gap = self._near_part(gap)
        if len(gap.old) * len(gap.new) <= EXHAUSTIVE_CELLS:
            old = [self.old.keys[i] for i in gap.old]
            new = [self.new.keys[j] for j in gap.new]
            self.pairs.update((gap.old[i], gap.new[j]) for i, j in common(old, new))

    def _near_part(self, gap: Gap) -> Gap:
        """The least of an open gap that holds its nearby equal lines. Far ones are strangers."""
        if gap.old.start - 1 not in self.pairs:
            if gap.old.stop not in self.pairs:
                return Gap(range(0), range(0))
            gap = Gap(gap.old[::-1], gap.new[::-1])
        old = [self.old.keys[i] for i in gap.old[:OPEN_REACH]]
        new = [self.new.keys[j] for j in gap.new[:OPEN_REACH]]
        most = LCSseq.similarity(old, new)
        size = next(n for n in range(len(new) + 1) if LCSseq.similarity(old, new[:n]) == most)
        return Gap(gap.old[:OPEN_REACH], gap.new[:size])

    def _slide(self, gap: Gap) -> None:
        """Move a pure deletion or insertion up until it ends on a blank line, if it can.

        Otherwise a removed method would hand its `@property` on to the next one.
        """
        keys, block = (self.old.keys, gap.old) if gap.old else (self.new.keys, gap.new)
        if not block or not self._is_closed(gap) or not keys[block[0]]:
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
        if self._frame and line not in self._frame.old:
            return True
        run = self.run(line)
        if run.start < 0 or run.stop > len(self.old) or len(self.old.words(run)) >= FIRM_WORDS:
            return True
        return any(self.is_unique(self.old.keys[i]) for i in run if self.old.line_words(i))

    def is_unique(self, key: str) -> bool:
        return self.old.is_unique(key) and self.new.is_unique(key)

    def gap(self, span: range, reach: int, *, firm: bool) -> Gap | None:
        """What lies between the nearest paired lines outside a span, blank ones aside."""

        def holds(line: int) -> bool:
            if line not in self.pairs or (0 <= line < len(self.old) and not self.old.keys[line]):
                return False
            return not firm or self.is_firm(line)

        above = next(filter(holds, range(span.start - 1, span.start - 2 - reach, -1)), None)
        below = next(filter(holds, range(span.stop, span.stop + reach + 1)), None)
        if above is None or below is None:
            return None
        return Gap(range(above + 1, below), range(self.pairs[above] + 1, self.pairs[below]))


def common(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """The index pairs of a longest common subsequence."""
    for block in LCSseq.editops(old, new).as_matching_blocks():
        yield from ((block.a + step, block.b + step) for step in range(block.size))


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

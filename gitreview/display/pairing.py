"""Match removed lines with added ones, words with words, and a line with where it went."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, zip_longest

from rapidfuzz.distance import Indel, Postfix, Prefix

from gitreview.model.text import LineEdit

Span = tuple[int, int]
_WORD = re.compile(r"\w+|\s+|.")
_ALIKE = 0.55
# Past this many comparisons, lines are paired in order.
_MOST_TRIES = 900
_COMPARED_CHARS = 300
# In a longer line, all from the first difference to the last is marked.
_WORDED_CHARS = 10_000


def aligned(edit: LineEdit, old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The edit's line numbers side by side, with like facing like. Zero stands for none."""
    left, right = edit.old.start, edit.new.start
    if 1 < len(edit.old) * len(edit.new) <= _MOST_TRIES:
        for number in edit.old:
            scores = [
                (_likeness(old[number - 1], new[other - 1]), -other)
                for other in range(right, edit.new.stop)
            ]
            score, other = max(scores, default=(0, 0))
            if score >= _ALIKE:
                yield from zip_longest(range(left, number), range(right, -other), fillvalue=0)
                yield number, -other
                left, right = number + 1, -other + 1
    yield from zip_longest(range(left, edit.old.stop), range(right, edit.new.stop), fillvalue=0)


@lru_cache(maxsize=256)
def changed_words(old: str, new: str) -> tuple[list[Span], list[Span]]:
    """What differs in each line. Nothing, if they are too unlike for that to help."""
    if _likeness(old, new) < _ALIKE:
        return [], []
    if max(len(old), len(new)) > _WORDED_CHARS:
        start = Prefix.similarity(old, new)
        end = Postfix.similarity(old[start:], new[start:])
        return [(start, len(old) - end)], [(start, len(new) - end)]
    words = _WORD.findall(old), _WORD.findall(new)
    changes = [change for change in Indel.opcodes(*words) if change.tag != "equal"]
    return (
        _spans(old, words[0], [(c.src_start, c.src_end) for c in changes]),
        _spans(new, words[1], [(c.dest_start, c.dest_end) for c in changes]),
    )


def follow(edits: Sequence[LineEdit], line: int) -> int:
    """The new number of an old line or, if it is gone, of what stands in its place."""
    index = bisect_right(edits, line, key=lambda edit: edit.old.start)
    if not index:
        return line
    old, new = edits[index - 1]
    if line in old:
        return new.start + min(line - old.start, max(len(new) - 1, 0))
    return line + new.stop - old.stop


def _likeness(old: str, new: str) -> float:
    return Indel.normalized_similarity(old.strip()[:_COMPARED_CHARS], new.strip()[:_COMPARED_CHARS])


def _spans(line: str, words: list[str], changes: list[Span]) -> list[Span]:
    offsets = list(accumulate(map(len, words), initial=0))
    spans: list[Span] = []
    for start, end in ((offsets[a], offsets[b]) for a, b in changes if a < b):
        if spans and not line[spans[-1][1] : start].strip():
            start = spans.pop()[0]
        spans.append((start, end))
    return spans

"""Places in a document that a passage may have gone to. Judging them is left to others."""

from collections import Counter
from collections.abc import Iterator

from gitreview.anchor.diff import Diff, Gap, common
from gitreview.anchor.document import Document
from gitreview.anchor.likeness import Passage, ratio

PROBE_LINES = 3
PROBE_WORDS = 4
HITS_PER_LINE = 6
# A word or line that occurs more often than this says little about where to look.
MAX_OCCURRENCES = 200
NEIGHBOURS = 2
NEIGHBOUR_OCCURRENCES = 8
# How many lines an end may slide past the best place seen so far.
SLIDE_PATIENCE = 4
SLIDE_LINES = 40
MAX_GAP_CHARS = 20_000


def search(passage: Passage, document: Document) -> list[range]:
    """Spans that hold the passage's rarer words, or that lie next to its neighbours."""
    old, span = passage.document, passage.span
    seeds = dict.fromkeys([*_word_hits(passage, document), *_neighbour_hits(passage, document)])
    bounds = range(len(document))
    found = []
    for shift in seeds:
        seed = range(max(0, span.start + shift), min(len(document), span.stop + shift))
        if seed:
            found.append(fit(passage, document, seed, bounds) if old.trim(span) else seed)
    return list(dict.fromkeys(found))


def _word_hits(passage: Passage, document: Document) -> Iterator[int]:
    old, index = passage.document, document.by_word

    def rarest(line: int) -> list[list[int]]:
        places = (index[word] for word in dict.fromkeys(old.line_words(line)) if word in index)
        return sorted((p for p in places if len(p) <= MAX_OCCURRENCES), key=len)[:PROBE_WORDS]

    probes = {line: rarest(line) for line in passage.span}
    lines = sorted(probes, key=lambda line: -sum(1 / len(places) for places in probes[line]))
    for line in lines[:PROBE_LINES]:
        votes = Counter(hit for places in probes[line] for hit in places)
        copies = document.by_key.get(old.keys[line], []) if old.keys[line] else []
        votes.update(copies[:MAX_OCCURRENCES] * PROBE_WORDS)
        shortlist = [hit for hit, _ in votes.most_common(MAX_OCCURRENCES)]
        # The lines on either side tell equal hits apart.
        wide = old.words(range(max(0, line - 1), min(len(old), line + 2)))
        ranks = {
            hit: 2 * ratio(old.line_words(line), document.line_words(hit))
            + ratio(wide, document.words(range(max(0, hit - 1), min(len(document), hit + 2))))
            for hit in shortlist
        }
        for hit in sorted(ranks, key=lambda hit: -ranks[hit])[:HITS_PER_LINE]:
            yield hit - line


def _neighbour_hits(passage: Passage, document: Document) -> Iterator[int]:
    old = passage.document
    for side in (old.above(passage.span), old.below(passage.span)):
        for line in [line for line in side if old.keys[line]][:NEIGHBOURS]:
            places = document.by_key.get(old.keys[line], [])
            if len(places) <= NEIGHBOUR_OCCURRENCES:
                yield from (place - line for place in places)


def paired(passage: Passage, diff: Diff) -> range | None:
    """Where the diff carried the passage, if it carried it in one piece."""
    first = diff.pairs.get(passage.span.start)
    if first is None:
        return None
    there = range(first, first + len(passage.span))
    return there if [diff.pairs.get(line) for line in passage.span] == list(there) else None


def aligned(passage: Passage, diff: Diff, gap: Gap) -> range | None:
    """Where the passage's tokens go when the two sides of a gap are aligned token by token."""
    if max(diff.old.size(gap.old), diff.new.size(gap.new)) > MAX_GAP_CHARS:
        return None
    first = len(diff.old.tokens(range(gap.old.start, passage.span.start)))
    own = range(first, first + len(passage.tokens))
    line_of = [line for line in gap.new for _ in diff.new.line_tokens(line)]
    pairs = common(diff.old.tokens(gap.old), diff.new.tokens(gap.new))
    hits = [line_of[j] for i, j in pairs if i in own]
    if not hits:
        return None
    middle = hits[len(hits) // 2]
    seeds = (range(hits[0], hits[-1] + 1), range(middle, middle + 1))
    spans = [fit(passage, diff.new, seed, gap.new) for seed in seeds]
    return max(spans, key=lambda span: ratio(passage.tokens, diff.new.tokens(span)))


def fit(passage: Passage, document: Document, span: range, bounds: range) -> range:
    """Slide each end of a span to where its tokens are most like the passage's."""
    best = ratio(passage.tokens, document.tokens(span))
    for at_start, step in ((True, 1), (False, -1), (False, 1), (True, -1), (True, 1), (False, -1)):
        trial, misses = span, 0
        for _ in range(SLIDE_LINES):
            if at_start:
                trial = range(trial.start + step, trial.stop)
            else:
                trial = range(trial.start, trial.stop + step)
            if best == 1 or not trial or trial[0] not in bounds or trial[-1] not in bounds:
                break
            score = ratio(passage.tokens, document.tokens(trial))
            if score > best:
                span, best, misses = trial, score, 0
            elif (misses := misses + 1) >= SLIDE_PATIENCE:
                break
    return document.trim(span) or span


def balance(passage: Passage, document: Document, span: range) -> range:
    """Extend a span until its brackets balance as the passage's did, if that is near."""
    wanted = passage.document.depth(passage.span)
    excess = document.depth(span) - wanted
    if excess > 0:
        for line in document.below(span):
            excess += document.depth(range(line, line + 1))
            if excess <= 0:
                return range(span.start, line + 1)
    elif excess < 0 and wanted <= 0:
        for line in document.above(span):
            excess += document.depth(range(line, line + 1))
            if excess >= 0:
                return range(line, span.stop)
    return span

"""Places in a document that a passage may have gone to. Judging them is left to others."""

from collections import Counter
from collections.abc import Iterator

from rapidfuzz.distance import LCSseq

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
    old, index = passage.document, document.by_name

    def rarest(line: int) -> list[list[int]]:
        places = (index[word] for word in dict.fromkeys(old.names[line]) if word in index)
        return sorted((p for p in places if len(p) <= MAX_OCCURRENCES), key=len)[:PROBE_WORDS]

    probes = {line: rarest(line) for line in passage.span}
    lines = sorted(probes, key=lambda line: -sum(1 / len(places) for places in probes[line]))
    for line in lines[:PROBE_LINES]:
        votes = Counter(hit for places in probes[line] for hit in places)
        copies = document.by_key.get(old.keys[line], []) if old.keys[line] else []
        votes.update(copies[:MAX_OCCURRENCES] * PROBE_WORDS)
        most = max(votes.values(), default=0)
        shortlist = [hit for hit, count in votes.most_common(MAX_OCCURRENCES) if 3 * count >= most]
        # The lines on either side tell equal hits apart.
        own, wide = old.names[line], old.names_in(range(line - 1, line + 2))
        ranks = {
            hit: 2 * ratio(own, document.names[hit])
            + ratio(wide, document.names_in(range(hit - 1, hit + 2)))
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
            tokens, size = document.tokens(trial), len(passage.tokens)
            if len(trial) > len(span) and 2 * size <= best * (size + len(tokens)):
                break  # It is too long to do better, even with all the tokens.
            score = ratio(passage.tokens, tokens)
            if score > best:
                span, best, misses = trial, score, 0
            elif (misses := misses + 1) >= SLIDE_PATIENCE:
                break
    return document.trim(span) or span


def widened(passage: Passage, joined: Passage) -> Passage | None:
    """The old lines that a longer line is made of, if the passage gave it half of its words."""
    own = passage.words or passage.tokens
    if len(joined.tokens) <= len(passage.tokens):
        return None
    if 2 * sum(word in joined.tokens for word in own) < len(own):
        return None
    old, span = passage.document, passage.span
    wide = fit(joined, old, span, range(len(old)))
    if len(wide) <= max(len(span), len(joined.span)) or span[0] not in wide or span[-1] not in wide:
        return None
    read = old.words if passage.words else old.tokens
    without = read(range(wide.start, span.start)) + read(range(span.stop, wide.stop))
    given = LCSseq.similarity(read(wide), joined.tokens) - LCSseq.similarity(without, joined.tokens)
    return Passage(old, wide) if 2 * given >= len(own) else None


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

"""Link old lines to the new lines that are most like them, keeping their order.

A diff pairs equal lines only. This also pairs edited ones, so that a line still has neighbours
to go by when a whole block was changed, and the rows of a table each keep their own heir.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from math import log2
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Indel

from gitreview.anchor.document import Document, Gap
from gitreview.anchor.origin import Origin

# Lines that are less alike than this are never linked, and it takes more if they share no term.
LINK_LIKENESS, SAME_FORM = 0.4, 0.55
# A link gains up to 1 if its old line has this many terms, and less with fewer.
TELLING_TERMS = 3
# Equal lines gain more, since sister code has many lines that are nearly equal.
EQUAL_GAIN = 1.15
# What a chain pays each time that the lines added or removed between two links double.
DRIFT_COST = 0.12
# These bound the work: links for one old line, and links tried as the one before another.
MAX_LINKS, LOOK_BACK = 12, 40

# An excerpt is looked for around so many places, and so far from each.
SITES, SITE_REACH = 4, 12
MAX_OCCURRENCES = 60
# What an excerpt's chain must gain, and by how much it must lead one at another place.
SITE_GAIN, SITE_LEAD = 1.5, 0.1
# How much more it gains if it starts at its old line.
NEAR_WEIGHT = 0.8
# Half of that is left so many lines away.
NEAR_LINES = 2

Links = dict[int, int]


class _Chain(NamedTuple):
    """A link, and the best links before it."""

    gain: float
    old: int
    new: int
    before: "_Chain | None" = None
    weight: float = 1
    """What each link's gain is multiplied by, which depends on where the chain starts."""
    joined: bool = False
    """The new line was put together from several old ones, which may all link to it."""

    def links(self) -> Links:
        links = {}
        chain: _Chain | None = self
        while chain:
            links[chain.old], chain = chain.new, chain.before
        return links


def line_likeness(old: Document, i: int, new: Document, j: int) -> float:
    return Indel.normalized_similarity(old.bag(i), new.bag(j))


def telling(document: Document, line: int) -> float:
    """Up to 1, for how much a line says of where it stands."""
    return min(1, (1 + len(document.line_terms(line))) / (1 + TELLING_TERMS))


def within(old: Document, new: Document, gap: Gap, lines: range) -> Links:
    """Link some of a gap's old lines to its new ones."""
    top, end = gap.new.start - gap.old.start, gap.new.stop - gap.old.stop
    found = _links(old, lines, new, gap.new, [top, end])
    chains = _chains(found, lambda shift: (-_cost(shift - top), 1), len(old) + len(new))
    best = max(chains, key=lambda c: c.gain - _cost(c.new - c.old - end), default=None)
    return best.links() if best else {}


def site(origin: Origin, old: Document, new: Document, *, same_file: bool) -> Links:
    """Where an excerpt stands now. Empty if that is nowhere, or in doubt."""
    shifts = [*_likely_shifts(old, new), *[origin.offset] * same_file]
    near = {j for s in shifts for j in range(s - SITE_REACH, s + len(old) + SITE_REACH)}
    columns = sorted(j for j in near if 0 <= j < len(new))
    found = _links(old, range(len(old)), new, columns, shifts)

    def start(shift: int) -> tuple[float, float]:
        return 0, 1 + same_file * NEAR_WEIGHT / (1 + abs(shift - origin.offset) / NEAR_LINES)

    chains = _chains(found, start, 2 * SITE_REACH)
    top = max(chains, key=lambda chain: chain.gain, default=None)
    if top is None:
        return {}
    best = top.links()
    rivals = (chain.links() for chain in chains if chain.gain > top.gain - SITE_LEAD)
    if not all(links.items() & best.items() for links in rivals):
        return {}
    # An edge of the file is a neighbour too, and one that no copy has.
    edges = same_file * (old.source.has_top + old.source.has_end)
    return best if top.gain + edges >= SITE_GAIN * (2 - same_file) else {}


def _likely_shifts(old: Document, new: Document) -> list[int]:
    """How far the excerpt may have moved, going by its rarer words and lines."""
    votes: Counter[int] = Counter()
    for i, key in enumerate(old.keys):
        found = [new.by_name.get(name, []) for name in dict.fromkeys(old.names[i])]
        for places in [*found, new.by_key.get(key, [])]:
            for j in places if len(places) <= MAX_OCCURRENCES else []:
                votes[j - i] += MAX_OCCURRENCES // len(places)
    shifts: list[int] = []
    for shift, _ in votes.most_common(SITES * SITE_REACH):
        if all(abs(shift - other) > SITE_REACH // 2 for other in shifts):
            shifts.append(shift)
    return shifts[:SITES]


def _links(
    old: Document, lines: range, new: Document, columns: Iterable[int], shifts: list[int]
) -> Iterator[_Chain]:
    """Every link worth trying. Of equal ones, those nearest to the likely shifts come first."""
    bags = {j: new.bag(j) for j in columns if new.keys[j]}
    text = "\n".join(map(new.keys.__getitem__, bags))
    for i in filter(old.keys.__getitem__, lines):
        terms = old.line_terms(i)
        weight = telling(old, i)
        alike = process.extract_iter(
            old.bag(i), bags, scorer=Indel.normalized_similarity, score_cutoff=LINK_LIKENESS
        )
        # In a table any row is much like any other, so a link must rest on what sets one apart.
        siblings = [n for n in (i - 1, i + 1) if 0 <= n < len(old)]
        usual = max((line_likeness(old, i, old, n) for n in siblings), default=0)
        own = set(old.line_words(i)).difference(*map(old.line_words, siblings))
        # A head with other names begins another block, however like its form.
        opens = old.opens_block(i)
        enough = 1 if opens else SAME_FORM
        pairs = ["".join(old.keys[min(i, n) : max(i, n) + 1]) for n in siblings if old.keys[n]]
        joined = sorted({j for pair in pairs if pair in text for j in bags if pair in new.keys[j]})
        found = [_Chain(weight, i, j, joined=True) for j in joined]
        for _, likeness, j in alike:
            if j in joined or (likeness <= usual and own and own.isdisjoint(new.line_words(j))):
                continue
            share = (likeness - LINK_LIKENESS) / (1 - LINK_LIKENESS)
            gain = weight * (EQUAL_GAIN if likeness == 1 else share)
            if opens and weight < 1 and j + 1 < len(new):
                # A bare head, such as `try {`, is known by its body.
                gain += DRIFT_COST * line_likeness(old, i + 1, new, j + 1)
            if likeness >= enough or not terms or not terms.isdisjoint(new.line_terms(j)):
                found.append(_Chain(gain, i, j))
        if len(found) > MAX_LINKS:
            found.sort(key=lambda link: (-link.gain, min(abs(link.new - i - s) for s in shifts)))
        yield from found[:MAX_LINKS]


def _chains(
    links: Iterable[_Chain], start: Callable[[int], tuple[float, float]], reach: int
) -> list[_Chain]:
    """For each link, the best chain that ends in it. `start` gives a first gain and weight."""
    chains: list[_Chain] = []
    best: list[_Chain] = []
    for own, i, j, _, _, joined in sorted(links, key=lambda link: (link.new, link.old)):
        gain, weight = start(j - i)
        gain, before = gain + weight * own, None
        for chain in chains[-LOOK_BACK:] + best:
            if chain.old < i and (chain.new < j or (joined and chain.joined)):
                drift = abs(j - i - chain.new + chain.old) if chain.new < j else 0
                total = chain.gain + chain.weight * (own - _cost(drift))
                if drift <= reach and total > gain:
                    gain, before, weight = total, chain, chain.weight
        chains.append(_Chain(gain, i, j, before, weight, joined))
        best = [max(best + chains[-1:], key=lambda chain: chain.gain)]
    return chains


def _cost(drift: int) -> float:
    return DRIFT_COST * log2(1 + abs(drift))

"""Choose the other files worth a closer look, reading a bounded amount."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile

from rapidfuzz.distance import Indel

from gitreview.anchor.document import WORD
from gitreview.anchor.origin import FUZZY_BYTES
from gitreview.model.text import is_binary, split_lines

MAX_FILES = 500
MAX_BYTES = 16 * 1024 * 1024
# The most that one file takes from the budget, so that a large asset cannot end the search.
MAX_CHARGE = MAX_BYTES // 4
# A closer look takes many times a file's size in memory, so a larger one must show cause for it.
SMALL_BYTES = 128 * 1024
MAX_SCANNED_BYTES = 2 * MAX_BYTES
SIZE_FACTOR = 4
SHORTLIST = 6
PROBE_WORDS, PROBE_LINES = 10, 6
MIN_PROBE_CHARS, MAX_PROBE_CHARS = 3, 200
CONTEXT_PROBE_WEIGHT = 0.5
# The share of lines that a file must keep to count as renamed. Git asks for half of the bytes,
# but it does not see past formatting.
RENAME_LIKENESS = 0.4
_FORMATTING = b" \t\r\"',;"


def by_name(path: str, paths: Sequence[str]) -> list[str]:
    """The other paths most like this one, best first."""
    name = path.rpartition("/")[2]
    suffix = "." + name.rpartition(".")[2]

    def distance(other: str) -> tuple[bool, bool, float, str]:
        differs = other.rpartition("/")[2] != name
        return differs, not other.endswith(suffix), Indel.normalized_distance(path, other), other

    return heapq.nsmallest(MAX_FILES, (other for other in paths if other != path), key=distance)


def within_budget(files: Iterable[tuple[str, bytes | None]]) -> dict[str, bytes]:
    """Draw files until enough has been read."""
    chosen = {}
    left = MAX_BYTES
    for path, data in files:
        if data is not None:
            chosen[path] = data
            left -= min(len(data), MAX_CHARGE)
            if left <= 0:
                break
    return chosen


def are_of_a_size(one: int, other: int) -> bool:
    return max(one, other) <= SIZE_FACTOR * min(one, other)


def large_holders(
    sizes: dict[str, int],
    pieces: Callable[[str], Iterable[bytes]],
    text: list[str],
    context: list[str],
) -> Iterator[str]:
    """The large files that hold most of the longest lines.

    A log may quote one line, so a lone line counts only with its neighbours.
    """
    own = set(_longest(map(str.strip, text), PROBE_LINES))
    probes = own | set(_longest(map(str.strip, context), PROBE_LINES))
    left = MAX_SCANNED_BYTES
    for path, size in sizes.items():
        if probes and SMALL_BYTES < size <= left:
            left -= size
            held: set[bytes] = set()
            for piece in takewhile(lambda piece: not is_binary(piece), pieces(path)):
                held |= {probe for probe in probes - held if probe in piece}
            if 2 * len(held) > len(probes) or (len(own) > 1 and 2 * len(own & held) > len(own)):
                yield path


def shortlist(files: dict[str, bytes], text: list[str], context: list[str]) -> list[str]:
    """The text files that hold most of the rarer words and lines, by plain substring tests."""
    texts = {path: data for path, data in files.items() if not is_binary(data)}
    weights = dict.fromkeys(_probes(context), CONTEXT_PROBE_WEIGHT)
    weights.update(dict.fromkeys(_probes(text), 1.0))
    scores: dict[str, float] = dict.fromkeys(texts, 0)
    for probe, weight in weights.items():
        holders = [path for path, data in texts.items() if probe in data]
        for path in holders:
            scores[path] += weight / len(holders) ** 0.5
    return sorted(filter(scores.__getitem__, scores), key=lambda path: -scores[path])[:SHORTLIST]


def _probes(lines: list[str]) -> list[bytes]:
    words = WORD.findall("\n".join(lines))
    return _longest(map(str.strip, lines), PROBE_LINES) + _longest(words, PROBE_WORDS)


def _longest(texts: Iterable[str], count: int) -> list[bytes]:
    distinct = dict.fromkeys(text[:MAX_PROBE_CHARS] for text in texts)
    longest = heapq.nlargest(count, distinct, key=len)
    return [text.encode(errors="replace") for text in longest if len(text) >= MIN_PROBE_CHARS]


def fingerprint(data: bytes) -> frozenset[str]:
    """A file's distinct lines without formatting. Empty if it can only be compared whole."""
    if len(data) > FUZZY_BYTES or is_binary(data):
        return frozenset()
    return frozenset(split_lines(data.translate(None, _FORMATTING))) - {""}


def file_likeness(old: frozenset[str], new: frozenset[str]) -> float:
    """The share of text on common lines. Long lines weigh more, so that `}` proves little."""
    total = sum(map(len, old)) + sum(map(len, new))
    return 2 * sum(map(len, old & new)) / total if total else 0

"""Choose the other files worth a closer look, reading a bounded amount."""

import heapq
from collections.abc import Iterable, Sequence

from rapidfuzz.distance import Indel

from gitreview.anchor.document import WORD
from gitreview.anchor.origin import FUZZY_BYTES
from gitreview.model.text import is_binary, split_lines

MAX_FILES = 500
MAX_BYTES = 16 * 1024 * 1024
# The most that one file takes from the budget, so that a large asset cannot end the search.
MAX_CHARGE = MAX_BYTES // 4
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
    def longest(texts: Iterable[str], count: int) -> list[str]:
        distinct = dict.fromkeys(text[:MAX_PROBE_CHARS] for text in texts)
        return [t for t in heapq.nlargest(count, distinct, key=len) if len(t) >= MIN_PROBE_CHARS]

    probes = longest(map(str.strip, lines), PROBE_LINES)
    probes += longest(WORD.findall("\n".join(lines)), PROBE_WORDS)
    return [probe.encode(errors="replace") for probe in probes]


def fingerprint(data: bytes) -> frozenset[str]:
    """A file's distinct lines without formatting. Empty if it can only be compared whole."""
    if len(data) > FUZZY_BYTES or is_binary(data):
        return frozenset()
    return frozenset(split_lines(data.translate(None, _FORMATTING))) - {""}


def file_likeness(old: frozenset[str], new: frozenset[str]) -> float:
    """The share of text on common lines. Long lines weigh more, so that `}` proves little."""
    total = sum(map(len, old)) + sum(map(len, new))
    return 2 * sum(map(len, old & new)) / total if total else 0

"""The benchmark's small hard cases, which are model-labelled and carry their own texts."""

import json
from pathlib import Path

import pytest

from anchor_support import BLOB, COMMIT, EXCERPT, LANDMARKS, Memory

KINDS = Path(__file__).parents[1] / "benchmarks" / "anchors" / "kinds.jsonl"
CASES = {case["id"]: case for case in map(json.loads, KINDS.read_text("utf-8").splitlines())}

# Seven lines cannot tell a deleted function from its sister, nor vouch for every short line.
MISSED_BY_EXCERPT = {
    "bare-line-1": "lost",
    "false-frame-3": "misplaced",
    "twin-5": "misplaced",
}
MISSED_BY_LANDMARKS = {"bare-line-1": "lost", "false-frame-3": "misplaced"}


def outcome(case, known):
    old, new = ({p: t.encode() for p, t in case["files"][side].items()} for side in ("old", "new"))
    state, path, (start, end), _ = Memory(old, new, known).locate(case["path"], *case["range"])
    expected = case["expected"]
    if state == "outdated":
        return "lost" if expected else "right"
    if expected is None or path != expected["path"]:
        return "misplaced"
    first, last = expected["range"]
    return "right" if start <= last and first <= end else "misplaced"


@pytest.mark.parametrize("name", CASES)
def test_with_the_old_file(name):
    assert outcome(CASES[name], BLOB) == outcome(CASES[name], COMMIT) == "right"


@pytest.mark.parametrize("name", CASES)
def test_with_only_the_excerpt(name):
    assert outcome(CASES[name], EXCERPT) in ("right", MISSED_BY_EXCERPT.get(name))


@pytest.mark.parametrize("name", CASES)
def test_with_the_excerpt_and_landmarks(name):
    assert outcome(CASES[name], LANDMARKS) in ("right", MISSED_BY_LANDMARKS.get(name))

"""What was released keeps working, and what it stored still opens. Never edit the frozen files."""

import json
from pathlib import Path

import pytest

from gitreview.model import events

import interface
from freezing import PRIVATE, thaw
from sandbox import Repo

FROZEN = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.jsonl"))


def cut_to(expected, actual):
    """The answer, less the fields that later releases have added."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        return {key: cut_to(expected[key], actual[key]) for key in expected.keys() & actual.keys()}
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        return list(map(cut_to, expected, actual))
    return actual


def test_nothing_released_has_gone():
    assert sorted(interface.released() - interface.present()) == []


def test_everything_new_is_on_record():
    assert sorted(interface.present() - interface.released()) == [], "run `make docs`"


@pytest.mark.parametrize("folder", FROZEN, ids=lambda folder: folder.name)
def test_a_frozen_repository_gives_the_same_answers(folder, tmp_path):
    repo = thaw(folder, tmp_path / "thawed")
    for words, expected in map(json.loads, (folder / "expected.jsonl").read_bytes().splitlines()):
        assert cut_to(expected, repo.json(*words)) == expected, words
    before = repo.json("db", "stats")
    repo.review("db", "rebuild")
    assert repo.json("db", "stats") == before
    health = repo.json("doctor")
    assert (health["malformed"], health["unknown"]) == (0, 0)


def test_every_kind_of_event_is_frozen(tmp_path):
    def operations(kind):
        below = {op for sub in kind.__subclasses__() for op in operations(sub)}
        return below or {kind.__struct_config__.tag}

    stored = set()
    for folder in FROZEN:
        repo = thaw(folder, tmp_path / folder.name)
        for store in (repo, Repo(repo.path / PRIVATE)):
            lines = store.git("grep", "-h", "", "refs/notes/review").splitlines()
            stored |= {json.loads(line)["op"] for line in lines}
    assert stored == operations(events.Event)

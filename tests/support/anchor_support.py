"""Files in memory, and a notation for commented lines: they end in ` «`."""

from collections import Counter
from textwrap import dedent

import pytest

from gitreview.anchor.origin import Source
from gitreview.anchor.outline import Outline
from gitreview.anchor.tracker import Tracker
from gitreview.anchor.types import Mark
from gitreview.model.text import excerpt

POINTER = " «"

BLOB, COMMIT = "blob and commit", "commit only"
# A thread from an earlier release has no landmarks.
LANDMARKS, EXCERPT = "excerpt and landmarks", "excerpt only"
CLONES = [BLOB, COMMIT, LANDMARKS, EXCERPT]
in_every_clone = pytest.mark.parametrize("known", CLONES)


class Memory:
    """Two states of some files. An old file's path serves as its blob id."""

    def __init__(self, old, new, known=BLOB):
        self.old = {path: plain(text) for path, text in old.items()}
        self.new = {path: plain(text) for path, text in new.items()}
        self.known = known
        self._past = self.old if known in (BLOB, COMMIT) else {}
        self.reads, self.scans = Counter(), Counter()
        self.history_calls = 0

    def read(self, path):
        self.reads[path] += 1
        return self.new.get(path)

    def size(self, path):
        return len(self.new[path]) if path in self.new else None

    def pieces(self, path):
        self.scans[path] += 1
        return [self.new[path]]

    def blob(self, blob):
        return self.old.get(blob) if self.known == BLOB else None

    def read_at(self, commit, path):
        self.history_calls += 1
        return self._past.get(path)

    def changed_since(self, commit):
        self.history_calls += 1
        return [path for path, data in self.new.items() if self._past.get(path) != data]

    def mark(self, path, start, end=None):
        lines = (start, end or start)
        source = Source.from_bytes(self.old[path])
        landmarks = Outline(source).landmarks(lines) if self.known == LANDMARKS else None
        return Mark(path, lines, excerpt(source.lines, *lines), path, "old", landmarks)

    def locate(self, path, start, end=None):
        return Tracker(self).locate(self.mark(path, start, end))


def plain(text):
    if isinstance(text, bytes):
        return text
    return dedent(text.replace(POINTER, "")).removeprefix("\n").encode()


def pointed(files):
    """The path and lines that are pointed at, or None."""
    for path, text in files.items():
        lines = text.removeprefix("\n").split("\n")
        if numbers := [n for n, line in enumerate(lines, 1) if line.endswith(POINTER)]:
            return path, (numbers[0], numbers[-1])
    return None


def check(old, new, state, known):
    """Assert that a mark on the old pointed lines lands on the new ones, in this state."""
    if isinstance(old, str):
        old, new = {"file": old}, {"file": new}
    path, lines = pointed(old)
    placement = Memory(old, new, known).locate(path, *lines)
    assert placement[:3] == (state, *(pointed(new) or (path, lines)))
    return placement


def numbered(count, template="line {}"):
    return [template.format(n, n) for n in range(1, count + 1)]


def text_of(lines):
    return "".join(f"{line}\n" for line in lines)

"""Diffs, renames, replays and digests, in both formats and against libgit2 on whole trees."""

import os
import random

import pygit2
import pytest
from pygit2.enums import DiffOption, MergeFavor

from gitreview.git.repository import Repository
from gitreview.git.trees.snapshots import scratch
from gitreview.model import paths

from sandbox import Repo

PATHS = [b"a", b"a/x", b"a/y/z", b"b", b"c.py", b"d/e.py", b"d/f", b"d-", b"caf\xe9", b"g h"]
FILE, PROGRAM, LINK, SUBMODULE = "100644", "100755", "120000", "160000"
KINDS = {" ": "context", "+": "added", "-": "removed"}


def new_file(dice):
    name = dice.randrange(1000)
    text = b"".join(b"line %d of file %d\n" % (n, name) for n in range(12))
    odd = [(LINK, b"to%d" % name), (SUBMODULE, b"%d" % name), (FILE, b"\0" + text), (FILE, b"")]
    odd += [(FILE, text[:-1]), (PROGRAM, text.replace(b"\n", b"\r\n"))]
    return dice.choice([(FILE, text)] * 9 + odd)


def put(files, path, file):
    for other in list(files):
        if other.startswith(path + b"/") or path.startswith(other + b"/"):
            del files[other]
    files[path] = file


def edited(dice, file):
    mode, data = file
    lines = data.splitlines(keepends=True)
    if len(lines) > 1:
        lines[dice.randrange(len(lines))] = b"edit %d\n" % dice.randrange(3)
    return mode, b"".join(lines)


def changed(dice, files, times):
    files = dict(files)
    for _ in range(times):
        step = dice.choice(["add", "edit", "edit", "edit", "move", "move and edit", "drop", "mode"])
        path = dice.choice(sorted(files)) if files else None
        if step == "add" or path is None:
            put(files, dice.choice(PATHS), new_file(dice))
        elif step == "edit":
            files[path] = edited(dice, files[path])
        elif step == "mode" and files[path][0] == FILE:
            files[path] = PROGRAM, files[path][1]
        elif step == "drop":
            del files[path]
        else:
            file = files.pop(path)
            put(files, dice.choice(PATHS), file if step == "move" else edited(dice, file))
    return files


def histories(seeds):
    """An old base, a new base, and work on the old one."""
    for dice in map(random.Random, seeds):
        old = {}
        for path in dice.sample(PATHS, 5):
            put(old, path, new_file(dice))
        yield old, changed(dice, old, dice.randint(1, 4)), changed(dice, old, dice.randint(1, 4))


class Side:
    """Speaks of contents where git speaks of ids, which differ between the formats."""

    def __init__(self, trees):
        self.trees, self.objects = trees, trees.objects
        self._commits = {}

    def tree(self, files):
        edits = {path: (mode, self._id(mode, data)) for path, (mode, data) in files.items()}
        return self.objects.write_tree(None, edits)

    def _id(self, mode, data):
        if mode != SUBMODULE:
            return self.objects.write_blob(data)
        id = self.objects.format.id_of("commit", data)
        self._commits[id] = data
        return id

    def content(self, id):
        return self._commits.get(id) or self.objects.blob(id)

    def files(self, tree):
        entries = (entry for _, entry in self.objects.differences(None, tree))
        return {entry.path: (entry.mode, self.content(entry.id)) for entry in entries}

    def answers(self, history):
        old, new, work = map(self.tree, history)
        replayed, is_clean = self.trees.replay(work, old, new)
        pairs = [
            [entry and (entry.path, entry.mode, self.content(entry.blob)) for entry in pair[:2]]
            for pair in self.trees.compare(old, work)
        ]
        rows = [
            (path, mode, blob and self.content(blob), [self._line(*line) for line in lines])
            for path, mode, blob, lines in self.trees.digest_rows(old, work)
        ]
        return self.files(replayed), is_clean, pairs, rows

    def _line(self, kind, text):
        return kind, self._commits.get(text.removeprefix("Subproject commit ").strip(), text)


def opened(tmp_path, name):
    return Repository(Repo.init(tmp_path / name, f"--object-format={name}").path, inherit=False)


SEEDS = [range(25), pytest.param(range(25, 200), marks=pytest.mark.soak)]


@pytest.mark.parametrize("seeds", SEEDS, ids=["few", "many"])
def test_both_formats_give_the_same_answers(tmp_path, seeds):
    clean = set()
    with scratch(opened(tmp_path, "sha1")) as one, scratch(opened(tmp_path, "sha256")) as other:
        for history in histories(seeds):
            answers = Side(one).answers(history)
            assert Side(other).answers(history) == answers, history
            clean.add(answers[1])
    assert clean == {True, False}


def merged_whole(library, old, new, work):
    trees = [library[id] for id in (old, new, work)]
    is_clean = library.merge_trees(*trees).conflicts is None
    index = library.merge_trees(*trees, favor=MergeFavor.OURS)
    conflicts = index.conflicts
    for sides in list(conflicts or ()):
        for path in {entry.path for entry in sides if entry}:
            if path in conflicts:
                del conflicts[path]
        if sides[1]:
            index.add(sides[1])
    return str(index.write_tree(library)), is_clean


def rows_of_whole(library, old, new):
    """As the first release makes them, whose digests are in people's repositories."""
    flags = DiffOption.INDENT_HEURISTIC | DiffOption.INCLUDE_TYPECHANGE
    for patch in library[old].diff_to_tree(library[new], flags, 1):
        was, now = patch.delta.old_file, patch.delta.new_file
        every = (line for hunk in patch.hunks for line in hunk.lines)
        lines = [(KINDS[line.origin], line.content) for line in every if line.origin in KINDS]
        lines = [(kind, text.removesuffix("\r")) for kind, text in lines]
        mode = "" if now.mode == was.mode else f"{now.mode:o}" if now.mode else None
        blob = str(now.id) if now.mode and not lines else None
        yield paths.from_bytes(now.raw_path), mode, blob, lines


@pytest.mark.parametrize("seeds", SEEDS, ids=["few", "many"])
def test_the_answers_are_those_of_libgit2_on_whole_trees(tmp_path, seeds):
    repo = opened(tmp_path, "sha1")
    library = pygit2.Repository(os.fspath(repo.git_dir))
    with scratch(repo) as trees:
        side = Side(trees)
        side.objects = repo.objects
        for history in histories(seeds):
            old, new, work = map(side.tree, history)
            assert trees.replay(work, old, new) == merged_whole(library, old, new, work), history
            assert list(trees.digest_rows(old, work)) == list(rows_of_whole(library, old, work))

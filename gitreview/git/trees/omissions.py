"""Changes in a work tree that `git add --all` passes over, and so are in no tree that it makes."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from gitreview.git.process import Git, Result
from gitreview.git.worktree import WorkTree
from gitreview.model import paths

_SKIPPED = re.compile(rb"^(?:error|warning): (?!unable to index file)(.*)", re.MULTILINE)
# In `ls-files -v`, S is for skip-worktree and a small letter for assume-unchanged.
_FLAGGED = re.compile(rb"\0([Sa-z]) (\d+) (\w+) \d\t([^\0]*)")
_SUBMODULE = re.compile(rb"\0. 160000 \w+ \d\t([^\0]*)")


class Omission(NamedTuple):
    reason: str
    path: str | None = None


def skipped(added: Result) -> Iterator[Omission]:
    """What git complained of, such as a file that it may not read."""
    for words in _SKIPPED.findall(added.stderr):
        yield Omission(f"Not shown, as git could not add it: {words.decode(errors='replace')}")


def in_index(git: Git, tree: WorkTree, is_sparse: bool) -> Iterator[Omission]:
    """`git` is aimed at the index to which everything was added."""
    listing = b"\0" + git.run("ls-files", "--stage", "-v", "-z", "--sparse")
    # A sparse checkout marks the files that it leaves out, and git unmarks those that are there.
    flagged = [row for row in _FLAGGED.findall(listing) if not (is_sparse and row[0] == b"S")]
    for path in _edited(tree, flagged):
        yield Omission(
            "Changed but not shown, being marked assume-unchanged or skip-worktree", path
        )
    if submodules := _SUBMODULE.findall(listing):
        status = ("status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=none")
        names = map(os.fsdecode, submodules)
        output = git.attempt("--literal-pathspecs", *status, "--", *names).stdout
        for fields in (record.split(b" ", 8) for record in output.split(b"\0")):
            if fields[0] == b"1" and fields[2][2:] != b"..":
                reason = "Uncommitted changes inside a submodule are not shown"
                yield Omission(reason, paths.from_bytes(fields[8]))


def _edited(tree: WorkTree, flagged: list[tuple[bytes, bytes, bytes, bytes]]) -> Iterator[str]:
    stored = {}
    for flag, mode, id, name in flagged:
        path = paths.from_bytes(name)
        file = tree.locate(path) or ""
        if not os.path.lexists(file):
            yield from [path] if flag.upper() != b"S" else []
        elif mode.startswith(b"100") and os.path.isfile(file) and os.access(file, os.R_OK):
            stored[path] = id.decode()
    now = tree.blob_ids(list(stored))
    yield from (path for path, id in zip(stored, now, strict=True) if id != stored[path])


def staged(git: Git, head: str) -> list[str]:
    """The files that differ between a commit and the user's own index."""
    output = git.run("diff-index", "--cached", "--name-only", "-z", head, "--")
    return [paths.from_bytes(name) for name in output.split(b"\0") if name]

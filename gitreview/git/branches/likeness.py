"""Tell which commits make the same change, for any number of them at once."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gitreview.git.repository import Repository

Span = tuple[str, str]
"""The change from the first commit to the second."""


_Lines = Counter[tuple[bytes, bytes]]
# A commit that reformats everything touches every request's files, and is slow to read.
_MOST_OTHER_FILES = 50


class Like(NamedTuple):
    span: Span
    is_exact: bool
    """If not, it changes more."""


def alike(
    repo: Repository, ours: Collection[Span], theirs: Sequence[Span]
) -> dict[Span, list[Like]]:
    """For each of our changes, those of theirs that change all its lines. Exact ones are first."""
    if not (ours and theirs):
        return {}
    # Names take only trees to compare, and rule out nearly all.
    names = _diffs(repo, {*ours, *theirs}, "--name-only")
    files = {span: set(listed.split(b"\n")) for span, listed in names.items()}
    theirs = [span for span in theirs if span in files]
    near = {
        span: wider
        for span in ours
        if span in files
        and (wider := [other for other in theirs if _covers(files[other], files[span])])
    }
    left = set(near).union(*near.values())
    patches = _diffs(repo, left, "--patch", "--unified=0", "--full-index") if left else {}
    lines = {span: _without_places(patches.get(span, b"")) for span in left}
    return {
        span: _holding(lines[span], {each: lines[each] for each in near[span]}) for span in near
    }


def _covers(theirs: set[bytes], ours: set[bytes]) -> bool:
    return ours <= theirs and len(theirs) - len(ours) <= _MOST_OTHER_FILES


def _holding(wanted: _Lines, others: dict[Span, _Lines]) -> list[Like]:
    exact = [Like(span, True) for span, lines in others.items() if lines == wanted]
    # Any rewrite of a line removes it too, and anyone may add a bracket.
    if not any(re.match(rb"\+(?!\+\+ ).*[\w\x80-\xff]", line) for _, line in wanted):
        return exact
    return exact + [Like(span, False) for span, lines in others.items() if wanted < lines]


def patch_ids(repo: Repository, commits: Collection[str]) -> dict[str, str]:
    """A digest of each commit's changed lines, which a rebase leaves as it is. It may be stored."""
    names = "".join(f"{commit}\n" for commit in commits).encode()
    patches = repo.git.run(
        "diff-tree", "--stdin", "--root", "-p", "-U0", "--no-renames", stdin=names
    )
    rows = map(str.split, repo.git.run("patch-id", "--stable", stdin=patches).decode().splitlines())
    return {commit: patch for patch, commit in rows}


def _diffs(repo: Repository, spans: Collection[Span], *how: str) -> dict[Span, bytes]:
    """A line that names no object is copied to the output, so it can mark where a diff begins."""
    trees = {span: tuple(map(repo.objects.tree_id, span)) for span in spans}
    known = [span for span, pair in trees.items() if all(pair)]
    asked = "".join(f"#/\n{trees[span][0]} {trees[span][1]}\n" for span in known).encode()
    output = repo.git.run("diff-tree", "--stdin", "-r", "--no-renames", *how, stdin=asked)
    parts = (b"\n" + output).split(b"\n#/\n")[1:]
    found = (part.partition(b"\n")[2].rstrip(b"\n") for part in parts)
    return {span: diff for span, diff in zip(known, found, strict=False) if diff}


def _without_places(patch: bytes) -> _Lines:
    found: _Lines = Counter()
    for part in (b"\n" + patch).split(b"\ndiff --git ")[1:]:
        file, *lines = part.split(b"\n")
        dropped = (b"@@",) if b"\nBinary files " in part else (b"@@", b"index ")
        found.update((file, line) for line in lines if not line.startswith(dropped))
    return found

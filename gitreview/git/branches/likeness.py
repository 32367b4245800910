"""Tell which commits make the same change, for any number of them at once."""

from collections.abc import Collection

from gitreview.git.repository import Repository

Span = tuple[str, str]
"""The change from the first commit to the second."""


def alike(repo: Repository, ours: Collection[Span], theirs: Collection[Span]) -> dict[Span, Span]:
    """For each of our changes, the first of theirs that adds and removes the same lines."""
    if not (ours and theirs):
        return {}
    # Names take only trees to compare, and rule out nearly all.
    files = _diffs(repo, {*ours, *theirs}, "--name-only")
    shared = {files.get(span) for span in ours} & {files.get(span) for span in theirs} - {None}
    left = [span for span in {*ours, *theirs} if files.get(span) in shared]
    patches = _diffs(repo, left, "--patch", "--unified=0", "--full-index") if left else {}
    edits = {span: (files[span], _without_places(patch)) for span, patch in patches.items()}
    first = {edits[span]: span for span in reversed(list(theirs)) if span in edits}
    return {span: first[edits[span]] for span in ours if edits.get(span) in first}


def _diffs(repo: Repository, spans: Collection[Span], *how: str) -> dict[Span, bytes]:
    """A line that names no object is copied to the output, so it can mark where a diff begins."""
    trees = {span: tuple(map(repo.objects.tree_id, span)) for span in spans}
    known = [span for span, pair in trees.items() if all(pair)]
    asked = "".join(f"#/\n{trees[span][0]} {trees[span][1]}\n" for span in known).encode()
    output = repo.git.run("diff-tree", "--stdin", "-r", "--no-renames", *how, stdin=asked)
    parts = (b"\n" + output).split(b"\n#/\n")[1:]
    found = (part.partition(b"\n")[2].rstrip(b"\n") for part in parts)
    return {span: diff for span, diff in zip(known, found, strict=False) if diff}


def _without_places(patch: bytes) -> int:
    lines = patch.split(b"\n")
    is_binary = any(line.startswith(b"Binary files ") for line in lines)
    dropped = (b"@@",) if is_binary else (b"@@", b"index ")
    return hash(tuple(line for line in lines if not line.startswith(dropped)))

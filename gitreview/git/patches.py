"""Turn libgit2's patches into our own values."""

from typing import Literal, NamedTuple

import pygit2
from pygit2.enums import DiffFind, DiffOption

from gitreview.git.objects import Objects
from gitreview.model import paths
from gitreview.model.text import LineEdit, decode_line
from gitreview.model.views import DiffLine, FileDiff, Hunk

_STATUS: dict[str, Literal["added", "deleted", "modified", "renamed"]] = {
    "A": "added",
    "D": "deleted",
    "R": "renamed",
}
_KINDS: dict[str, Literal["context", "added", "removed"]] = {
    " ": "context",
    "+": "added",
    "-": "removed",
}


class Entry(NamedTuple):
    path: str
    mode: str
    blob: str


def pairs(objects: Objects, old: str, new: str) -> list[tuple[Entry | None, Entry | None]]:
    """Each file that differs between two trees, before and after, with renames found."""
    before, after = (objects.library[id].peel(pygit2.Tree) for id in (old, new))
    diff = before.diff_to_tree(after, DiffOption.INCLUDE_TYPECHANGE)
    diff.find_similar(DiffFind.FIND_RENAMES)
    return [(_entry(delta.old_file), _entry(delta.new_file)) for delta in diff.deltas]


def line_edits(old: bytes, new: bytes) -> list[LineEdit]:
    """A diff as line numbers alone, which spares a large one an object for every line."""
    flags = DiffOption.INDENT_HEURISTIC | DiffOption.FORCE_TEXT
    patch = pygit2.Patch.create_from(old, new, flag=flags, context_lines=0)
    return [
        LineEdit(_lines(hunk.old_start, hunk.old_lines), _lines(hunk.new_start, hunk.new_lines))
        for hunk in patch.hunks
    ]


def _entry(file: pygit2.DiffFile) -> Entry | None:
    if not file.mode:
        return None
    return Entry(paths.from_bytes(file.raw_path), f"{file.mode:o}", str(file.id))


def _lines(start: int, count: int) -> range:
    # Git numbers an empty side by the line before it.
    return range(start, start + count) if count else range(start + 1, start + 1)


def file_diff(patch: pygit2.Patch) -> FileDiff:
    delta = patch.delta
    old, new = delta.old_file, delta.new_file
    status = _STATUS.get(delta.status_char(), "modified")
    _, additions, deletions = patch.line_stats
    return FileDiff(
        file=paths.from_bytes(new.raw_path),
        old_file=None if status == "added" else paths.from_bytes(old.raw_path),
        status=status,
        old_mode=f"{old.mode:o}" if old.mode else None,
        mode=f"{new.mode:o}" if new.mode else None,
        blob=None if status == "deleted" else str(new.id),
        binary=bool(delta.is_binary),
        additions=additions,
        deletions=deletions,
        viewed=False,
        hunks=[_hunk(hunk) for hunk in patch.hunks],
    )


def _hunk(hunk: pygit2.DiffHunk) -> Hunk:
    lines: list[DiffLine] = []
    for line in hunk.lines:
        # The other origins stand for "no newline at end of file", which `ending` tells.
        if kind := _KINDS.get(line.origin):
            raw = line.raw_content
            text = decode_line(raw.removesuffix(b"\n").removesuffix(b"\r"))
            numbers = (n if n > 0 else None for n in (line.old_lineno, line.new_lineno))
            ending = "\r\n" if raw.endswith(b"\r\n") else "\n" if raw.endswith(b"\n") else ""
            lines.append(DiffLine(kind, next(numbers), next(numbers), text, ending))
    header = f"@@ -{hunk.old_start},{hunk.old_lines} +{hunk.new_start},{hunk.new_lines} @@"
    return Hunk(header, lines)

"""Two versions of a file, and the lines in which they differ."""

from typing import Literal, NamedTuple

import pygit2
from pygit2.enums import DiffOption

from gitreview.model.text import LineEdit, decode_line, is_binary
from gitreview.model.views import DiffLine, Hunk

_AS_TEXT = DiffOption.INDENT_HEURISTIC | DiffOption.FORCE_TEXT
_KINDS: dict[str, Literal["context", "added", "removed"]] = {
    " ": "context",
    "+": "added",
    "-": "removed",
}


class Entry(NamedTuple):
    path: str
    mode: str
    blob: str


class Pair(NamedTuple):
    """A changed file, before and after."""

    old: Entry | None
    new: Entry | None
    marked: Literal["binary", "text"] | None = None
    """What git's attributes say that it is."""
    generated: bool = False
    textconv: str | None = None
    """The command that makes it readable."""

    @property
    def entries(self) -> list[Entry]:
        return [entry for entry in (self.old, self.new) if entry]

    @property
    def path(self) -> str:
        return self.entries[-1].path

    @property
    def status(self) -> Literal["added", "deleted", "modified", "renamed"]:
        if self.old and self.new:
            return "modified" if self.old.path == self.new.path else "renamed"
        return "added" if self.new else "deleted"

    def is_binary(self, old: bytes, new: bytes) -> bool:
        return self.marked == "binary" if self.marked else is_binary(old) or is_binary(new)


def line_edits(old: bytes, new: bytes, ignore_space: bool = False) -> list[LineEdit]:
    """A diff as line numbers alone, which spares a large one an object for every line."""
    patch = _patch(old, new, 0, ignore_space)
    return [
        LineEdit(_lines(hunk.old_start, hunk.old_lines), _lines(hunk.new_start, hunk.new_lines))
        for hunk in patch.hunks
    ]


def _lines(start: int, count: int) -> range:
    # Git numbers an empty side by the line before it.
    return range(start, start + count) if count else range(start + 1, start + 1)


def hunks(old: bytes, new: bytes, context: int, ignore_space: bool = False) -> list[Hunk]:
    return list(map(_hunk_of, _patch(old, new, context, ignore_space).hunks))


def _patch(old: bytes, new: bytes, context: int, ignore_space: bool) -> pygit2.Patch:
    flag = _AS_TEXT | DiffOption.IGNORE_WHITESPACE if ignore_space else _AS_TEXT
    return pygit2.Patch.create_from(old, new, flag=flag, context_lines=context)


def digest_lines(old: bytes, new: bytes) -> list[tuple[str, str]]:
    """A file's lines in a round's `patch`. A binary one has none."""
    patch = pygit2.Patch.create_from(old, new, flag=DiffOption.INDENT_HEURISTIC, context_lines=1)
    return [
        (line.kind, line.text + line.ending if line.ending else line.text.removesuffix("\r"))
        for hunk in patch.hunks
        for line in _hunk_of(hunk).lines
    ]


def _hunk_of(hunk: pygit2.DiffHunk) -> Hunk:
    lines: list[DiffLine] = []
    for line in hunk.lines:
        # The other origins stand for "no newline at end of file", which `ending` tells.
        if kind := _KINDS.get(line.origin):
            raw = line.raw_content
            numbers = (n if n > 0 else None for n in (line.old_lineno, line.new_lineno))
            ending = "\r\n" if raw.endswith(b"\r\n") else "\n" if raw.endswith(b"\n") else ""
            text = decode_line(raw[: len(raw) - len(ending)])
            lines.append(DiffLine(kind, next(numbers), next(numbers), text, ending))
    header = f"@@ -{hunk.old_start},{hunk.old_lines} +{hunk.new_start},{hunk.new_lines} @@"
    return Hunk(header, lines)

"""A file's two versions as lines, decoded when they are first needed."""

import codecs
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property, partial

from gitreview.display.cells import without_tabs
from gitreview.display.differences import drawn, shown, told_apart
from gitreview.display.lexers import language_of
from gitreview.display.syntax import Highlighter, Tint
from gitreview.model.events import Side
from gitreview.model.text import LineEdit, split_lines
from gitreview.service.page import File

_Exact = dict[str, str]


class Version:
    def __init__(self, path: str, data: bytes, marks_cr: bool, exact: Callable[[int], _Exact]):
        """`exact` gives `told_apart` for the edit that a line is in."""
        self._path = path
        self._data = data
        self._marks_cr = marks_cr
        self._exact = exact
        self._drawn: dict[int, str] = {}

    @cached_property
    def lines(self) -> list[str]:
        # To git, a byte order mark alone is a line.
        return split_lines(self._data) or [""] * bool(self._data)

    def line(self, number: int) -> str:
        """With its byte order mark, which may be the very change."""
        has_mark = number == 1 and self._data.startswith(codecs.BOM_UTF8)
        return "\ufeff" * has_mark + self.lines[number - 1]

    def text(self, number: int, changed: bool) -> str:
        """The line as it is drawn. A changed one is whole, and its ending may be the change."""
        if not changed:
            return shown(self.lines[number - 1])
        if number not in self._drawn:
            line = self.line(number)
            self._drawn[number] = (self._exact(number).get(line) or drawn(line)) + self._ending(
                number
            )
        return self._drawn[number]

    def tints(self, number: int, changed: bool) -> list[Tint]:
        is_as_lexed = self.text(number, changed).startswith(self.text(number, changed=False))
        tints = self._highlighter.tints(number - 1) if is_as_lexed else []
        if changed and (ending := self._ending(number)):
            end = len(self.text(number, changed))
            return [*tints, (end - len(ending), end, "dim")]
        return tints

    def wide(self, width: int) -> set[int]:
        """The lines that may need more than one row. It is quicker than measuring each."""
        return {1, len(self.lines)} | {
            number
            for number, line in enumerate(self.lines, 1)
            if len(line) + len("^M") > width or not (line.isascii() and line.isprintable())
        }

    def _ending(self, number: int) -> str:
        if number == len(self.lines) and not self._data.endswith(b"\n"):
            return "^M" * self._data.endswith(b"\r") + " (no newline at the end)"
        return "^M" if self._marks_cr and self._has_cr[number - 1] else ""

    @cached_property
    def _has_cr(self) -> list[bool]:
        return [line.endswith(b"\r") for line in self._data.split(b"\n")]

    @cached_property
    def _highlighter(self) -> Highlighter:
        return Highlighter(self.lines, language_of(self._path))


class Source:
    def __init__(self, file: File) -> None:
        self.file = file
        self.additions = sum(len(edit.new) for edit in file.edits)
        self.deletions = sum(len(edit.old) for edit in file.edits)
        self._by_edit: dict[LineEdit, _Exact] = {}

    @cached_property
    def old(self) -> Version:
        path = self.file.old.path if self.file.old else self.file.path
        return Version(
            path, self.file.old_data, self._has_mixed_endings, partial(self._exact, "old")
        )

    @cached_property
    def new(self) -> Version:
        return Version(
            self.file.path, self.file.new_data, self._has_mixed_endings, partial(self._exact, "new")
        )

    @cached_property
    def searchable(self) -> str:
        """A search lays out only the files in which this matches."""
        removed = (self.old.lines[n - 1] for edit in self.file.edits for n in edit.old)
        return "\n".join(map(without_tabs, (self.file.path, *removed, *self.new.lines)))

    def on(self, side: Side) -> Version:
        return self.old if side == "old" else self.new

    def _exact(self, side: Side, number: int) -> _Exact:
        edits = self.file.edits
        edit = edits[bisect_right(edits, number, key=lambda e: getattr(e, side).start) - 1]
        if edit not in self._by_edit:
            self._by_edit[edit] = told_apart(
                map(self.old.line, edit.old), map(self.new.line, edit.new)
            )
        return self._by_edit[edit]

    @cached_property
    def _has_mixed_endings(self) -> bool:
        both = self.file.old_data + self.file.new_data
        return 0 < both.count(b"\r\n") < both.count(b"\n")

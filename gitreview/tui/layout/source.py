"""A file's two versions as lines, decoded when they are first needed."""

from functools import cached_property

from gitreview.display.lexers import language_of
from gitreview.model.events import Side
from gitreview.model.text import split_lines
from gitreview.service.page import File
from gitreview.tui.layout.syntax import Highlighter
from gitreview.tui.layout.text import TAB, Tint, shown


class Version:
    def __init__(self, path: str, data: bytes, marks_cr: bool) -> None:
        self._path = path
        self._data = data
        self._marks_cr = marks_cr

    @cached_property
    def lines(self) -> list[str]:
        # To git, a byte order mark alone is a line.
        return split_lines(self._data) or [""] * bool(self._data)

    def text(self, number: int, changed: bool) -> str:
        """The line as it is drawn, with an ending that may be the very change."""
        text = shown(self.lines[number - 1])
        return text + self._ending(number) if changed else text

    def tints(self, number: int, changed: bool) -> list[Tint]:
        tints = self._highlighter.tints(number - 1)
        if changed and (ending := self._ending(number)):
            end = len(self.text(number, changed))
            return [*tints, (end - len(ending), end, "dim")]
        return tints

    def wide(self, width: int) -> set[int]:
        """The lines that may need more than one row. It is quicker than measuring each."""
        return {len(self.lines)} | {
            number
            for number, line in enumerate(self.lines, 1)
            if len(line) + len("^M") > width or not (line.isascii() and line.isprintable())
        }

    def _ending(self, number: int) -> str:
        if number == len(self.lines) and not self._data.endswith(b"\n"):
            return " (no newline at the end)"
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

    @cached_property
    def old(self) -> Version:
        path = self.file.old.path if self.file.old else self.file.path
        return Version(path, self.file.old_data, self._has_mixed_endings)

    @cached_property
    def new(self) -> Version:
        return Version(self.file.path, self.file.new_data, self._has_mixed_endings)

    @cached_property
    def searchable(self) -> str:
        """A search lays out only the files in which this matches."""
        removed = (self.old.lines[n - 1] for edit in self.file.edits for n in edit.old)
        return "\n".join((self.file.path, *removed, *self.new.lines)).expandtabs(TAB)

    def on(self, side: Side) -> Version:
        return self.old if side == "old" else self.new

    @cached_property
    def _has_mixed_endings(self) -> bool:
        both = self.file.old_data + self.file.new_data
        return 0 < both.count(b"\r\n") < both.count(b"\n")

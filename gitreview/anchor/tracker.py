"""Place marks in the present files."""

from gitreview.anchor.text import split_lines
from gitreview.anchor.types import Files, Mark, Placement

VERSION = 1
"""Part of the key of cached placements: raise it whenever an answer may change."""


class Tracker:
    """Follows marks into one state of the files, sharing work between them."""

    def __init__(self, files: Files) -> None:
        self._files = files

    def locate(self, mark: Mark) -> Placement:
        data = self._files.read(mark.path)
        if data is not None and mark.lines:
            start, end = mark.lines
            if "\n".join(split_lines(data)[start - 1 : end]) != mark.excerpt.snapshot:
                data = None
        return Placement("outdated" if data is None else "exact", mark.path, mark.lines)

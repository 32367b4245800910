"""Places and columns in a terminal."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from gitreview.cli.terminal import paint
from gitreview.display.words import place, place_of
from gitreview.model import paths
from gitreview.model.views import Thread


def indented(lines: Iterator[str] | Sequence[str], margin: str = "  ") -> Iterator[str]:
    return (margin + line if line else margin.rstrip() for line in lines)


def first_line(text: str) -> str:
    return text.strip().partition("\n")[0]


def joined(*parts: str | None) -> str:
    return paint(" · ", "dim").join(filter(None, parts))


class Places:
    """Spells paths from the current folder, which is what a terminal or an editor can open."""

    def __init__(self, root: Path | None) -> None:
        here = Path.cwd().resolve()
        is_below = root and here != root and here.is_relative_to(root)
        self._prefix = here.relative_to(root) if root and is_below else None

    def path(self, file: str) -> str:
        if self._prefix is None or file.startswith('"') or not paths.is_safe(file):
            return file
        return os.path.relpath(file, self._prefix)

    def of(self, thread: Thread) -> str:
        if thread.commit:
            return place_of(thread)
        return place(thread.file and self.path(thread.file), thread.range)
